//! Runs the `git` program for one repository.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::system::environment;

/// Git gives these to its hooks. They would misdirect a command that is meant for another repository.
pub const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"];

#[derive(Clone, Debug)]
pub struct Git {
    folder: PathBuf,
    /// Whether the repository was found through git's variables, which then still apply.
    inherits: bool,
    git_dir: Option<PathBuf>,
}

impl Git {
    /// For the repository that holds `folder`, whatever the environment says.
    pub fn at(folder: &Path) -> Git {
        Git { folder: folder.to_owned(), inherits: false, git_dir: None }
    }

    /// For the repository that git itself would use in `folder`.
    pub(super) fn inherited(folder: &Path) -> Git {
        Git { inherits: true, ..Git::at(folder) }
    }

    /// The same repository from its root. Git's variables may be relative, so they are restated.
    pub(super) fn rooted(self, root: &Path, git_dir: &Path) -> Git {
        let restate = self.inherits && ["GIT_DIR", "GIT_WORK_TREE"].iter().any(|name| environment::has(name));
        Git { folder: root.to_owned(), git_dir: restate.then(|| git_dir.to_owned()), ..self }
    }

    pub(super) fn inherits(&self) -> bool {
        self.inherits
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_LITERAL_PATHSPECS", "1");
        command.env("GIT_TERMINAL_PROMPT", "0");
        if !self.inherits {
            for name in REPOSITORY_VARIABLES {
                command.env_remove(name);
            }
        }
        if let Some(git_dir) = &self.git_dir {
            command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", &self.folder);
        }
        command
    }

    /// Standard output, or an error that quotes git.
    pub fn run<Arg: AsRef<OsStr>>(&self, args: &[Arg]) -> Result<Vec<u8>> {
        self.feed(args, &[])
    }

    pub fn feed<Arg: AsRef<OsStr>>(&self, args: &[Arg], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = self.command();
        // Git runs the file monitor whenever it loads the index, but only a scan of the work tree gains by it.
        if args.first().is_none_or(|name| name.as_ref() != "status") {
            command.args(["-c", "core.fsmonitor=false"]);
        }
        command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
        let mut child = command.spawn().context("cannot run git; install it, or put it on PATH")?;
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take() {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(input).ok());
            }
            child.wait_with_output()
        })?;
        if !output.status.success() {
            let name = args.first().map(|arg| arg.as_ref().to_string_lossy()).unwrap_or_default();
            bail!("`git {name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output.stdout)
    }

    /// The output as trimmed text, or `None` if git fails or prints nothing.
    pub fn ask(&self, args: &[&str]) -> Option<String> {
        let answer = crate::base::path_text::from_bytes(self.run(args).ok()?.trim_ascii());
        (!answer.is_empty()).then_some(answer)
    }
}

/// The fields of `-z` output.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}
