//! Finds out whether a configured test command can start, without running any test.

use std::env;
use std::path::Path;
use std::process;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::base::text::shell_word;
use crate::facts::runners::Invocation;
use crate::facts::shell::{self, Command};
use crate::system::process::{self as programs, Ending};
use crate::system::{environment, files};

const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How deep a package's scripts are followed.
const MAX_DEPTH: usize = 3;
const FIND_MODULE: &str =
    "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)";

pub fn ensure_starts(line: &str, root: &Path) -> Result<()> {
    ensure_line_starts(line, root, 0)
}

fn ensure_line_starts(line: &str, start: &Path, depth: usize) -> Result<()> {
    let mut has_worked = false;
    for command in shell::parse(line) {
        let Some(program) = command.wrappers.first().or(command.words.first()) else { continue };
        // From here on, only running it could tell what it finds.
        let changes_path =
            matches!(command.program(), "source" | ".") || command.env.iter().any(|(name, _)| name == "PATH");
        if changes_path || program.contains('$') || command.dir.contains('$') {
            break;
        }
        let step = Step { command: &command, folder: &start.join(&command.dir), depth };
        // An earlier step may build what a later one runs.
        if !has_worked || !program.contains('/') {
            step.ensure_starts(program)?;
        }
        has_worked |= command.program() != "cd";
    }
    Ok(())
}

struct Step<'a> {
    command: &'a Command,
    folder: &'a Path,
    /// Above 0, it is part of a package's script, which finds the package's own programs too.
    depth: usize,
}

impl Step<'_> {
    fn ensure_starts(&self, program: &str) -> Result<()> {
        let Command { words, wrappers, dir, .. } = self.command;
        ensure!(self.folder.is_dir(), "there is no folder {dir}");
        let find = if cfg!(windows) { "where" } else { "command -v" };
        let is_file = self.folder.join(program).is_file() && program.contains(['/', '\\']);
        let is_found = (is_file && files::is_executable(&self.folder.join(program)))
            || (!is_file
                && self.exit_of(programs::shell(&format!("{find} {}", shell_word(program)))) == Some(0));
        ensure!(is_found, "`{program}` {}", if is_file { "is not executable" } else { "is not found" });
        let invocation = Invocation::of(self.command);
        let probe = |args: &[&str]| {
            let mut probe =
                process::Command::new(if is_file { self.folder.join(program) } else { program.into() });
            probe.args(args);
            self.exit_of(probe)
        };
        if let ([_, .., flag], [module, ..]) = (&wrappers[..], &words[..])
            && flag == "-m"
            && shell::program_name(program).starts_with("py")
        {
            ensure!(probe(&["-c", FIND_MODULE, module]) == Some(0), "`{program}` cannot import {module}");
        } else if wrappers.is_empty() && invocation.tool.is_some() && cfg!(unix) {
            ensure!(!matches!(probe(&["--version"]), None | Some(126 | 127)), "`{program}` does not start");
        }
        if let Some(script) =
            invocation.script.as_ref().filter(|script| *script != program && !script.contains('$'))
        {
            ensure!(self.folder.join(script).exists(), "there is no file {script}");
        }
        self.ensure_package_script_starts(&invocation)
    }

    fn ensure_package_script_starts(&self, invocation: &Invocation) -> Result<()> {
        let is_plain_call = matches!(self.command.program(), "npm" | "pnpm" | "yarn")
            && self
                .command
                .args()
                .iter()
                .take_while(|word| !invocation.tasks.contains(word))
                .all(|word| word == "run")
            && !self
                .command
                .args()
                .iter()
                .any(|word| word.starts_with("-w") || word.starts_with("--workspace"));
        // Yarn may keep the programs in archives.
        let has_archives = self.folder.ancestors().any(|folder| folder.join(".pnp.cjs").exists());
        let task = invocation
            .tasks
            .first()
            .filter(|task| task.contains("test") && is_plain_call && self.depth < MAX_DEPTH);
        let Some(task) = task else { return Ok(()) };
        let manifest =
            files::read_text(&self.folder.join("package.json"))?.context("there is no package.json")?;
        let manifest: Value = serde_json::from_str(&manifest).context("package.json is not valid JSON")?;
        let script = manifest["scripts"][task]
            .as_str()
            .with_context(|| format!("package.json has no script `{task}`"))?;
        if has_archives { Ok(()) } else { ensure_line_starts(script, self.folder, self.depth + 1) }
    }

    /// `None` if it cannot be started. One that is slow has started.
    fn exit_of(&self, mut probe: process::Command) -> Option<i32> {
        let own = self.folder.ancestors().filter(|_| self.depth > 0).map(|it| it.join("node_modules/.bin"));
        probe
            .current_dir(self.folder)
            .env("PATH", env::join_paths(own.chain(environment::program_folders())).ok()?);
        match programs::run(probe, Vec::new(), TIME_LIMIT, |_, _| {}).ok()? {
            Ending::Exited(code) => Some(code),
            Ending::TimedOut | Ending::Interrupted => Some(0),
        }
    }
}
