//! Our section of a hook file, which other tools may add lines around.

use super::{Hook, launcher};
use crate::base::text;

const TEMPLATE: &str = include_str!("../../../hooks/git-hook.sh");
pub const FIRST_LINE: &str = "#!/bin/sh\n";
const SIGNATURE: &str = "# harsh-critic git hook, version";
const END: &str = "# End of the harsh-critic git hook. Lines below run when it passes.\n";
/// The lines that differ from one installation to the next.
const SETTINGS: [&str; 4] = ["hook=", "binary=", "opt_in=", "search="];

/// Version 1 has no last line of its own, and never returns to lines below it.
const FIRST_VERSION_END: &str = "exec \"$binary\" before_commit ;;\nesac\n";
const FIRST_VERSION_DIGEST: &str = "7c9b4f933a5a47ae599acd82716266f2068dcf38ada1bce1280d1334f08f6900";

/// `binary` is this machine's program. With `opt_in`, it runs only in repositories that name one.
pub fn section(hook: Hook, binary: Option<&str>, opt_in: bool) -> String {
    let binary = text::shell_word(binary.unwrap_or_default());
    template_section()
        .replacen("hook=pre-commit", &format!("hook={}", hook.name()), 1)
        .replacen("search=\"$PATH\"", &format!("search=\"{}\"", launcher::search_path(&[""])), 1)
        .replacen("opt_in=''", if opt_in { "opt_in=yes" } else { "opt_in=''" }, 1)
        .replacen("binary=''", &format!("binary={binary}"), 1)
}

fn template_section() -> &'static str {
    TEMPLATE.split_once('\n').unwrap_or_default().1
}

/// A hook file that holds our section.
pub struct Parts<'a> {
    before: &'a str,
    ours: &'a str,
    after: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(file: &'a str) -> Option<Parts<'a>> {
        let (before, rest) = file.split_at(file.find(SIGNATURE)?);
        let end = [END, FIRST_VERSION_END].iter().find_map(|end| Some(rest.find(end)? + end.len()));
        let (ours, after) = rest.split_at(end.unwrap_or(rest.len()));
        Some(Parts { before, ours, after })
    }

    pub fn is_first_version(&self) -> bool {
        self.ours.ends_with(FIRST_VERSION_END)
    }

    pub fn has_others_lines(&self) -> bool {
        let mut lines = self.before.lines().chain(self.after.lines());
        lines.any(|line| !line.trim().is_empty() && !line.starts_with("#!"))
    }

    /// Whether someone has written inside our section.
    pub fn is_edited(&self) -> bool {
        let digest = |section: &str| {
            text::digest(section.lines().filter(|line| !SETTINGS.iter().any(|it| line.starts_with(it))))
        };
        ![FIRST_VERSION_DIGEST, &digest(template_section())].contains(&digest(self.ours).as_str())
    }

    /// The file with this in place of our section.
    pub fn with(&self, section: &str) -> String {
        [self.before, section, self.after].concat()
    }
}
