//! Whether a banned path or command is the one that a call names.

use super::action::only_looks;
use super::parsed_call::Edit;
use crate::base::globs::Globs;
use crate::base::paths::{file_name, is_under};
use crate::base::words::is_among;
use crate::facts::shell::{Arguments, Command};

/// Patterns apply at any depth and in any case, since people name files loosely.
pub fn is_match(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_start_matches("./").trim_matches('/').replace('\u{a0}', " ").to_lowercase();
    let path = path.to_lowercase();
    if !pattern.contains(['*', '?', '[', '{']) {
        return format!("/{path}/").contains(&format!("/{pattern}/"));
    }
    fits_glob(&format!("**/{pattern}"), &path)
}

/// A pattern from the config works as in `.gitignore`, and also keeps the folders above it from removal.
pub fn is_protected(pattern: &str, edit: &Edit) -> bool {
    let name = pattern.trim_start_matches("./").trim_start_matches('/');
    (!edit.is_scratch || pattern.starts_with('~'))
        && ((edit.removes && is_under(name, &edit.path)) || fits_glob(pattern, &edit.path))
}

/// Outside the project, only a full path or the name of a dotfile at home can mean `path`.
pub fn reaches_outside(pattern: &str, path: &str) -> bool {
    let full = if pattern.starts_with('.') { format!("~/{pattern}") } else { pattern.to_owned() };
    full.starts_with(['/', '~', '$'])
        && path.to_lowercase().starts_with(full.split('*').next().unwrap_or_default().trim_end_matches('/'))
}

fn fits_glob(pattern: &str, path: &str) -> bool {
    // Building a matcher costs more than a whole hook call, so first look for the pattern's plain parts.
    let plain = pattern.trim_start_matches("./").split(['[', '{', '\\']).next().unwrap_or_default();
    plain.split(['*', '?', '/']).all(|part| path.contains(part))
        && Globs::new(&[pattern]).is_ok_and(|globs| globs.matches(path.trim_start_matches('/')))
}

pub fn is_run_by(words: &str, command: &Command) -> bool {
    // These handle a script without running it.
    const HANDLERS: &[&str] = &[
        "git", "gh", "cp", "mv", "rm", "chmod", "mkdir", "touch", "command", "shellcheck", "ruff", "mypy",
        "flake8", "pylint", "py_compile", "black", "eslint", "prettier",
    ];
    let wanted: Vec<&str> = words.split(' ').collect();
    let given: Vec<String> =
        command.wrappers.iter().chain(&command.words).map(|word| word.to_lowercase()).collect();
    let switches = Arguments::getopt(&given, &[]);
    let is_given = |word: &&str| match word.strip_prefix('-') {
        Some(letters) if !letters.starts_with('-') && letters.len() < 4 => {
            letters.chars().all(|letter| switches.has(&[&format!("-{letter}")]))
        }
        _ => given.iter().any(|other| is_same_word(word, other)),
    };
    let is_program = given.iter().take(command.wrappers.len() + 1).any(|word| is_same_word(wanted[0], word));
    if let Some(git) = command.git().filter(|_| is_program && wanted.len() > 1) {
        let is_forced =
            || git.arguments().has(&["-f", "--force"]) || git.args.iter().any(|it| it.starts_with('+'));
        let is_meant = |word: &&str| match (git.subcommand, *word) {
            ("push", "-f" | "--force") => is_forced(),
            ("commit", "-n" | "--no-verify") => git.arguments().has(&["-n", "--no-verify"]),
            _ => is_given(word) || is_given(&format!("+{word}").as_str()),
        };
        return git.subcommand == wanted[1] && wanted[2..].iter().all(is_meant);
    }
    if is_program && wanted.get(1).is_some_and(|verb| is_mere_name(verb, command.args())) {
        return false;
    }
    // An option, a task or a script may be an argument, but not of a program that merely reads it.
    let is_argument = !only_looks(command)
        && (wanted[0].starts_with('-')
            || (!is_among(command.program(), HANDLERS) && words.contains(|c: char| !c.is_alphabetic())));
    (is_program || is_argument) && wanted.iter().all(is_given)
}

/// The verb is what another subcommand works on, as in `terraform plan -out apply`.
fn is_mere_name(verb: &str, args: &[String]) -> bool {
    let Some(at) = args.iter().position(|word| word == verb) else { return false };
    let follows_option = |at: usize| at > 0 && args[at - 1].starts_with('-') && !args[at - 1].contains('=');
    let subcommand = (0..at).find(|at| !args[*at].starts_with('-') && !follows_option(*at));
    verb.chars().all(char::is_alphabetic)
        && subcommand.is_some_and(|subcommand| {
            is_among(
                &args[subcommand],
                &["plan", "show", "help", "get", "describe", "logs", "explain", "view", "info", "search"],
            ) || (follows_option(at) && args[at - 1].len() > 3)
        })
}

fn is_same_word(wanted: &str, given: &str) -> bool {
    const SYNONYMS: [&[&str]; 3] = [&["install", "i", "add"], &["pip", "pip3"], &["python", "python3"]];
    wanted == given.split('=').next().unwrap_or(given)
        || wanted == given
        || (!given.contains(' ') && !file_name(wanted).is_empty() && file_name(wanted) == file_name(given))
        || SYNONYMS.iter().any(|words| is_among(wanted, words) && is_among(given, words))
}
