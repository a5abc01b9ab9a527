//! Gates a commit before the command runs, for an agent whose shell turns git's hooks off.

use std::path::Path;

use anyhow::Result;

use super::session::Session;
use crate::base::globs::Globs;
use crate::base::paths;
use crate::checks::conversation::bypass_guard;
use crate::engine::TurnSource;
use crate::engine::conversation::JudgedTurn;
use crate::engine::conversation::running;
use crate::engine::{self, Options, Submission};
use crate::facts::shell::{Command, Effect, Git, Join};
use crate::model::{Check, Snapshot, own_files, path_kind};
use crate::output::feedback;
use crate::system::git::{Place, Repo};
use crate::system::store::log::Origin;

impl Session<'_> {
    /// The reason to deny these commands, if one of them makes a commit that the gate would refuse.
    pub fn gate_commit(&mut self, commands: &[Command]) -> Result<Option<String>> {
        for (at, command) in commands.iter().enumerate() {
            let commit = command.git().filter(|git| git.subcommand == "commit");
            // Skipping has been denied already, unless the user allows it.
            let Some(commit) = commit.filter(|git| {
                !git.arguments().has(&["--dry-run", "-h", "--help"]) && !bypass_guard::skips_hooks(command)
            }) else {
                continue;
            };
            let Some(place) = Place::find(Path::new(&self.folder_of(&commit))) else { continue };
            if self.is_global && !uses_gate(&place) {
                continue;
            }
            if commands[..at].iter().any(|earlier| self.edits(earlier, &place)) {
                if self.policy.config.trial {
                    continue;
                }
                return Ok(Some(feedback::line(
                    "The call was denied: it changes files and then commits, so the commit cannot be checked \
                     beforehand. Make the changes first, then run `git commit` in a call of its own.",
                )));
            }
            let repo = Repo::at(&place.root)?;
            let mut submission = Submission::staged(&repo)?;
            for staging in &commands[..=at] {
                self.stage(&repo, staging, &mut submission.after)?;
            }
            let messages: Vec<_> = commit.arguments().values(&["-m", "--message"]).collect();
            let mut options = Options { message: Some(messages.join("\n\n")), ..Options::default() };
            options.wip = command.env.iter().any(|(name, value)| name == "HARSH_CRITIC_WIP" && value == "1");
            // Evidence that the same line is about to record cannot be seen yet.
            options.skip.extend(records_evidence_first(&commands[..at]).then_some(Check::Evidence));
            // This process is not the agent's shell, so the gate could not find the conversation itself.
            let own = self.own_rules();
            let conversation = running::with_latest_words(&self.memory, &own);
            let (findings, removals) = (self.turn_findings(&conversation), conversation.removals().clone());
            options.turn = TurnSource::Judged(JudgedTurn { findings, removals });
            options.amends = commit.arguments().has(&["--amend"]);
            let mut report = engine::judge(&repo, &submission, &options)?;
            engine::conclude(&mut report, Some(&place), &Origin { scope: None, ..self.origin.clone() });
            if report.has_blockers() {
                let closing =
                    "Fix this, then commit again. `harsh-critic before_commit` checks what is staged.";
                return Ok(self.objection("The commit was denied.", &report.findings, closing));
            }
        }
        Ok(None)
    }

    fn folder_of(&self, git: &Git) -> String {
        self.absolute(&self.tool_folder(), &git.dir)
    }

    /// Whether the command changes the work tree in a way that [`Self::stage`] cannot foresee.
    fn edits(&self, command: &Command, place: &Place) -> bool {
        let is_removal = command.git().is_some_and(|git| git.subcommand == "rm");
        command.touches().iter().any(|touch| {
            let path = self.absolute(&self.tool_folder(), &touch.path);
            let is_content = Path::new(&path).starts_with(&place.root)
                && !path.contains("/.git/")
                && !path_kind::is_run_output(&path);
            is_content && touch.effect != Effect::Mode && !is_removal
        })
    }

    /// Plays `git add`, `rm`, `reset`, `restore` or the staging part of `git commit` on a snapshot of the index.
    fn stage(&self, repo: &Repo, command: &Command, staged: &mut Snapshot) -> Result<()> {
        let Some(git) = &command.git() else { return Ok(()) };
        let arguments = git.arguments();
        let is_fed_paths =
            command.wrappers.iter().any(|word| word == "xargs") || arguments.has(&["--pathspec-from-file"]);
        let (takes_all, takes_untracked) = match git.subcommand {
            "add" | "stage" if !arguments.has(&["-n", "--dry-run", "-N", "--intent-to-add"]) => {
                (arguments.has(&["-A", "--all", "-u", "--update"]), !arguments.has(&["-u", "--update"]))
            }
            "commit" => (arguments.has(&["-a", "--all"]), false),
            "rm" => (false, false),
            "reset" if !arguments.has(&["--soft", "-p", "--patch"]) => (true, false),
            "restore" if arguments.has(&["-S", "--staged"]) => (false, false),
            _ => return Ok(()),
        };
        if arguments.operands.is_empty() && !takes_all && !is_fed_paths {
            return Ok(());
        }
        let from_root = |operand: &&str| {
            let path = self.absolute(&self.folder_of(git), operand);
            let inside = Path::new(&path).strip_prefix(repo.root()).ok().map(crate::base::paths::slashed);
            // What only the shell or git can work out may be anything.
            inside.filter(|inside| !inside.is_empty() && !operand.contains(['$', '`', ':']))
        };
        let operands =
            arguments.operands.iter().filter(|operand| git.subcommand != "reset" || **operand != "HEAD");
        let named: Option<Vec<String>> = operands.map(from_root).collect();
        let named = named.filter(|paths| !paths.is_empty() && !is_fed_paths);
        // In a pathspec `*` crosses folders.
        let patterns = named
            .iter()
            .flatten()
            .filter(|path| path.contains(['*', '?', '[', '{']))
            .map(|path| format!("/{}", path.replacen('*', "**/*", 1)));
        let globs = Globs::new(&patterns.collect::<Vec<_>>()).unwrap_or_default();
        let is_named = |path: &str| {
            let is_listed =
                |named: &Vec<String>| named.iter().any(|name| name == path || paths::is_under(path, name));
            named.as_ref().is_none_or(is_listed) || globs.matches(path)
        };
        if matches!(git.subcommand, "reset" | "restore") {
            staged.changes.retain(|path, _| !is_named(path));
            return Ok(());
        }
        if git.subcommand == "rm" {
            let removed = repo.list(staged, "")?.into_keys().filter(|path| named.is_some() && is_named(path));
            staged.changes.extend(removed.map(|path| (path, None)));
            return Ok(());
        }
        let mut deltas = repo.deltas(staged, &repo.work_tree()?)?;
        deltas.retain(|delta| is_named(&delta.path) && (takes_untracked || delta.before.is_some()));
        staged.changes.extend(deltas.into_iter().map(|delta| (delta.path, delta.after)));
        // `git commit PATH` leaves out whatever else is staged.
        if git.subcommand == "commit" && !arguments.has(&["-i", "--include"]) {
            staged.changes.retain(|path, _| is_named(path));
        }
        Ok(())
    }
}

/// `harsh-critic qa && …` commits only after a passing run.
fn records_evidence_first(earlier: &[Command]) -> bool {
    let is_qa = |command: &Command| {
        command.program() == "harsh-critic" && command.args().first().is_some_and(|word| word == "qa")
    };
    earlier.iter().rev().take_while(|command| command.join == Join::And).any(is_qa)
}

/// The user's own hooks run in every repository, and most have never asked for a gate.
pub fn uses_gate(place: &Place) -> bool {
    let hook = std::fs::read_to_string(place.git_dir.join("hooks/pre-commit")).unwrap_or_default();
    hook.contains("harsh-critic")
        || [own_files::POLICY, own_files::LOCK].iter().any(|path| place.root.join(path).exists())
}
