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

static SECRETS: [Secret; 13] = [
    secret(&["curl", "--user"], r#"(?<keep> (?:-u|--user) +[^\s:]+:)[^\s$'"]{2,}"#),
    // For other programs, `-u` is as often a user and a group.
    secret(&[" -u "], r#"(?<keep> -u +[^\s:]+:)[A-Za-z]+[0-9!@#][^\s'"]*"#),
    secret(&["_pass", "pwd="], r#"(?<keep>[A-Z]_(?:PASS|PWD)=["']?|; ?(?i-u:pwd)=)[^\s"'&$=(),;]{4,}"#),
    // Most keys are no secret, so the value has to look like one.
    secret(
        &["_key="],
        r#"(?<keep>[A-Z]_KEY=["']?)[A-Za-z0-9_+/-]*(?:[0-9][A-Za-z]|[A-Za-z][0-9]{2})[A-Za-z0-9_+/=-]*"#,
    ),
    secret(&["://"], r"(?<keep>https?://)[A-Za-z0-9_-]{20,}(?<after>(?::[^\s/@]*)?@)"),
    secret(
        &["private key"],
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    ),
    secret(
        &[
            "sk-", "k_live_", "k_test_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
            "xox",
        ],
        r"(?-u:\b)(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[A-Za-z0-9_-]{16,}",
    ),
    secret(
        &["akia", "asia", "aiza", "npm_", "hf_", "pypi-"],
        r"(?-u:\b)(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[A-Za-z0-9_-]{40,})",
    ),
    secret(&["eyj"], r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*"),
    secret(&["://"], r#"(?<keep>://[^\s/:@]*:)[^\s/@]+(?:@[^\s/@"',]+)*(?<after>@)"#),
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
            let before = ["keep", "quoted", "bare", "spaced"].map(part).concat();
            let value = &found[0][before.len()..found[0].len() - part("after").len()];
            [before.as_str(), if is_harmless(&before, value) { value } else { "[redacted]" }, part("after")]
                .concat()
        });
        if let Cow::Owned(masked) = masked {
            text = Cow::Owned(masked);
        }
    }
    text
}

/// A placeholder, or the next word of a sentence about bearer tokens.
fn is_harmless(before: &str, value: &str) -> bool {
    const STAND_INS: &[&str] = &[
        "password", "pass", "passwd", "secret", "token", "key", "api", "access", "auth", "bearer", "your",
        "my", "the", "here", "goes", "insert", "example", "placeholder", "changeme", "redacted", "true",
        "false", "none", "null",
    ];
    let is_stand_in = |word: &str| word.bytes().all(|letter| letter == b'x') || STAND_INS.contains(&word);
    let is_word = value.chars().skip(1).all(|c| c.is_ascii_lowercase() || matches!(c, '-' | '.'));
    value.to_lowercase().split(['_', '-', ' ', '"', '\'', '<', '>', '*', '.']).all(is_stand_in)
        || (before.eq_ignore_ascii_case("bearer ") && is_word)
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
            ("DB_PASS=", "hunter".into(), " pytest"),
            ("MYSQL_PWD='", "hunter".into(), "' pytest"),
            ("STRIPE_KEY=", "hunter2z9".into(), " pytest"),
            ("curl -u bob:", "pw".into(), " localhost"),
            ("http -u bob:", "hunter2".into(), ""),
            ("Server=x;Pwd=", "hunter".into(), ";"),
            ("https://", filler.clone(), "@example.com/a.git"),
            ("postgres://app:", "p@ss".into(), "@db/app"),
            ("Bearer ", filler.clone(), ""),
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
            "Bearer authentication works",
            "Authorization: Bearer YOUR_TOKEN_HERE",
            "API_KEY=<your-api-key> make",
            "postgres://user:password@localhost/app",
            "https://someone@example.com/a.git",
            "docker run -u 1000:1000 app",
            "PWD=/srv/app SORT_KEY=name CACHE_KEY=v2 SHOULD_PASS=true make",
            "the task-runner-with-a-long-name",
        ] {
            assert_eq!(redact(code), code);
        }
    }
}
