//! Migrates the log lines of the first release, which name a broken ban only in their wording.

use crate::facts::shell::{self, Command};
use crate::model::{LogLine, Subject, SubjectKind};

/// The text names the ban, in backticks or in words; the evidence is the call that broke it.
pub fn read(line: &LogLine) -> Vec<Subject> {
    let quoted = line.text.split('`').skip(1).step_by(2);
    if line.text.contains("to change `") {
        return quoted.map(|pattern| Subject::new("", SubjectKind::BannedPath, pattern)).collect();
    }
    let banned = |words: &str| Subject::new("", SubjectKind::BannedCommand, words);
    if line.text.contains("to use `") {
        return quoted.take(1).map(banned).collect();
    }
    let is_named = |word: &str| line.text.split(|c: char| !c.is_alphanumeric()).any(|said| said == word);
    let named = |command: &Command| {
        let subcommand =
            command.git().map(|git| git.subcommand).or(command.args().first().map(String::as_str))?;
        (is_named(subcommand) && !line.text.contains("force"))
            .then(|| banned(&format!("{} {subcommand}", command.program())))
    };
    shell::parse(line.evidence.as_deref().unwrap_or(&line.text)).iter().filter_map(named).collect()
}
