//! Which branch is checked out, as far as the conversation shows.

use serde::{Deserialize, Serialize};

use super::parsed_call::ParsedCall;
use crate::base::words::is_among;
use crate::facts::shell::Command;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    name: String,
    /// The folder in which it was seen, as the command spelled it.
    dir: String,
}

/// The branch after the first `steps` commands of `parsed`, given the one before them.
pub fn after(mut branch: Option<Branch>, parsed: &ParsedCall, steps: usize) -> Option<Branch> {
    for command in parsed.commands.iter().take(steps) {
        let Some(git) = command.git() else {
            let may_leave = is_among(command.program(), &["cd", "pushd", "popd", "gt", "jj"])
                || command.text().starts_with("gh pr");
            branch = branch.filter(|_| !may_leave);
            continue;
        };
        let arguments = git.arguments();
        let name = match git.subcommand {
            "checkout" | "switch" if !command.touches().is_empty() => continue,
            "checkout" | "switch" if parsed.call.exit_code.is_none_or(|code| code == 0) => {
                let created = arguments.values(&["-b", "-B", "-c", "-C", "--orphan"]).next();
                created.or(arguments.operands.first().copied().filter(|_| arguments.operands.len() == 1))
            }
            "checkout" | "switch" | "rebase" | "bisect" | "worktree" => None,
            "branch" if arguments.has(&["-m", "-M", "--move"]) => None,
            _ => match shown_by(command, parsed.output()) {
                None => continue,
                name => name,
            },
        };
        branch = name
            .filter(|name| name.len() < 100)
            .map(|name| Branch { name: name.to_lowercase(), dir: git.dir });
    }
    branch
}

impl Branch {
    pub fn name_in(self, dir: &str) -> Option<String> {
        (self.dir == dir).then_some(self.name)
    }
}

/// Whether another branch may be checked out after `command`.
pub fn may_change(command: &Command) -> bool {
    match command.git() {
        Some(git) => is_among(git.subcommand, &["checkout", "switch", "rebase", "bisect", "branch"]),
        None => is_among(command.program(), &["gt", "jj", "gh"]),
    }
}

/// Whether `command` pushes whichever branch is checked out.
pub fn pushes_current(command: &Command) -> bool {
    command.git().filter(|git| git.subcommand == "push").is_some_and(|git| {
        let arguments = git.arguments();
        matches!(arguments.operands[..], [] | [_] | [_, "HEAD"]) && !arguments.has(&["--tags"])
    })
}

fn shown_by<'a>(command: &Command, output: &'a str) -> Option<&'a str> {
    let git = command.git()?;
    let after =
        |mark: &str| output.lines().find_map(|line| line.strip_prefix(mark)?.split([' ', ']']).next());
    match git.subcommand {
        "status" => after("On branch ").or_else(|| after("## ")?.split("...").next()),
        "commit" => after("["),
        _ if git.arguments().has(&["--show-current", "--abbrev-ref"]) => {
            Some(output.trim()).filter(|name| !name.is_empty() && !name.contains(char::is_whitespace))
        }
        "branch" => after("* "),
        _ => None,
    }
}
