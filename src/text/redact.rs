//! Removes tokens, keys and passwords from text that is stored or sent.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::{Captures, Regex};

/// A kind of secret. The pattern is compiled only when the lower-cased text holds one of the hints,
/// which keeps regex compilation off the path of an ordinary hook call.
struct Secret {
    hints: &'static [&'static str],
    /// The group `keep` is context that stays; the rest of the match goes.
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

const fn secret(hints: &'static [&'static str], pattern: &'static str) -> Secret {
    Secret { hints, pattern, compiled: OnceLock::new() }
}

static SECRETS: [Secret; 9] = [
    secret(&["curl", "--user"], r"(?<keep> (?:-u|--user) +[^\s:]+:)[^\s$]{4,}"),
    secret(
        &["private key"],
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    ),
    secret(
        &[
            "sk-",
            "k_live_",
            "k_test_",
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
        ],
        r"(?-u:\b)(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[A-Za-z0-9_-]{16,}",
    ),
    secret(
        &["akia", "asia", "aiza", "npm_", "hf_", "pypi-"],
        r"(?-u:\b)(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[A-Za-z0-9_-]{40,})",
    ),
    secret(&["eyj"], r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*"),
    secret(&["://"], r"(?<keep>://[^\s/:@]*:)[^\s/@]+(?<after>@)"),
    secret(
        &["bearer ", "authorization"],
        r#"(?<keep>(?i-u:authorization["']?:\s*["']?(?:basic|token|bearer) |bearer ))[A-Za-z0-9._~+/=-]{12,}"#,
    ),
    // A quoted value after any separator, or a bare one in the manner of shells, URLs and YAML.
    secret(
        &["passw", "passphrase", "secret", "token", "key", "credential"],
        r#"(?<keep>(?i-u:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_-]?key|credentials?)["']?)(?:(?<quoted>\s*(?:[:=]|:=|=>)\s*)(?:"[^"\n]{4,}"|'[^'\n]{4,}')|(?<bare>=)[^\s"'&$=(),;]{4,}|(?<spaced>: +| += +| is )[^\s"'(),;<.\[]*[0-9!@#][^\s"'(),;<]{2,})"#,
    ),
    secret(
        &["--passw", "--token", "--secret", "--api"],
        r#"(?<keep>--(?:passw(?:or)?d|token|secret|api-?key) +)(?:"[^"\n]+"|'[^'\n]+'|[^\s$-]\S{3,})"#,
    ),
];

pub fn redact(text: &str) -> Cow<'_, str> {
    let lower = text.to_ascii_lowercase();
    let mut text = Cow::Borrowed(text);
    for secret in SECRETS.iter().filter(|secret| secret.hints.iter().any(|hint| lower.contains(hint))) {
        let pattern = secret.compiled.get_or_init(|| Regex::new(secret.pattern).expect("a tested pattern"));
        let masked = pattern.replace_all(&text, |found: &Captures| {
            let part = |name| found.name(name).map_or("", |part| part.as_str());
            [part("keep"), part("quoted"), part("bare"), part("spaced"), "[redacted]", part("after")].concat()
        });
        if let Cow::Owned(masked) = masked {
            text = Cow::Owned(masked);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn secrets_go_and_their_context_stays() {
        let filler = "a1B2c3D4".repeat(5);
        let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{filler}\n-----END RSA PRIVATE KEY-----");
        for (before, secret, after) in [
            ("use ", format!("ghp_{filler}"), " here"),
            ("", format!("sk-ant-api03-{filler}"), ""),
            ("id ", format!("AKIA{}", "Q7".repeat(8)), ""),
            ("", format!("eyJ{filler}.{filler}.{filler}"), ""),
            ("postgres://app:", "hunter2".into(), "@db/app"),
            ("Authorization: Bearer ", filler.clone(), ""),
            ("DB_PASSWORD=", "hunter".into(), " pytest"),
            ("\"api_key\": ", "\"two words\"".into(), ","),
            ("password: ", "hunter2024".into(), ""),
            ("deploy --token ", "abcdef".into(), " now"),
            ("a\n", key, "\nb"),
        ] {
            assert_eq!(redact(&format!("{before}{secret}{after}")), format!("{before}[redacted]{after}"));
        }
    }

    #[test]
    fn ordinary_code_is_left_alone() {
        for code in [
            "let token = lexer.next();",
            "fn check(password: &str, token: Token)",
            "TOKEN=$TOKEN make test",
            "if token == other",
            "https://example.com:8080/a@b",
            "the task-runner-with-a-long-name",
        ] {
            assert_eq!(redact(code), code);
        }
    }
}
