//! The `init` command.

use anyhow::Result;

use super::{Exit, say};
use crate::app::install::{Hook, Hooks, Installed, project};
use crate::base::paths;
use crate::base::text::{list_some, shell_word};
use crate::engine::Policy;
use crate::engine::evidence::Inert;
use crate::facts::evidence::Suites;
use crate::facts::lock::task_lists;
use crate::facts::runners::{test_command, workspace};
use crate::model::{Config, own_files};
use crate::system::environment;
use crate::system::git::Repo;

/// Set this repository up: the config, an empty lock and the pre-commit hook
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic init
  harsh-critic init --trial
  harsh-critic init --test-command \"make check\"")]
pub struct Args {
    /// What a bare `qa` runs, if the guess is wrong
    #[arg(long, value_name = "CMD")]
    test_command: Option<String>,
    /// Also gate the task lists that it finds, such as spec-kit's, Kiro's or Task Master's
    #[arg(long)]
    task_lists: bool,
    /// Log and show everything, and block nothing, until you remove `trial` from the config
    #[arg(long)]
    trial: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    let content = repo.work_tree()?;
    let (detected, suites, lists) = repo.query(&content, |tree| {
        let suites = if args.test_command.is_some() { Vec::new() } else { workspace::suites(tree) };
        let detected = if suites.is_empty() || workspace::has_tests_outside(&suites, tree) {
            test_command::detect(tree, &|path| repo.file(path).exists())
        } else {
            workspace::whole_command(tree)
        };
        (detected, suites, task_lists::found_in(tree))
    })?;
    let patterns: Vec<&str> = lists.iter().map(|(_, pattern)| pattern.as_str()).collect();
    let plan = project::Plan {
        test_command: args.test_command.as_deref().or(detected.as_deref()),
        suites: &suites,
        task_lists: &patterns,
        gates_task_lists: args.task_lists,
        is_trial: args.trial,
    };
    say(project::set_up(&repo, &plan)?);
    let installed = Hooks::of(&repo)?.install(Hook::PreCommit)?;
    say(installed.said.clone());

    let config = Policy::draft(repo.root())?.config;
    let commit = next_command(&repo, &config, &installed)?;
    let Config { checks, evidence, lock, trial, .. } = config;
    say(match (trial, args.trial) {
        (true, _) => Some(
            "This is a trial: nothing is blocked. See what would have been with `harsh-critic stats`."
                .to_owned(),
        ),
        (false, true) => Some(format!(
            "Did not start a trial, because the config exists. Set `trial = true` in {}, and waive its `gate-weakened`.",
            own_files::CONFIG
        )),
        (false, false) => None,
    });
    say(lists.iter().map(|(tool, pattern)| match lock.files.contains(pattern) {
        true => format!("Gating the task lists of {tool}: {pattern}"),
        false => format!(
            "Found task lists of {tool}. To gate them, add \"{pattern}\" to `lock.files` in {}",
            own_files::CONFIG
        ),
    }));
    if let Some(given) = args.test_command.filter(|given| evidence.default_command.as_ref() != Some(given)) {
        say([format!(
            "Did not save `{given}`, because the config exists; set `evidence.default_command` in {}",
            own_files::CONFIG
        )]);
    }
    let whole = Suites::new(&evidence)?;
    let commands = whole
        .whole()
        .commands()
        .into_iter()
        .cloned()
        .chain(detected.filter(|_| evidence.all_commands().next().is_none()));
    let commands: Vec<String> = commands.map(|command| format!("`{command}`")).collect();
    let configured = (!commands.is_empty()).then(|| list_some(&commands, 3));
    say([String::new()]);
    say(match (checks.evidence, configured) {
        (true, Some(command)) => [
            match evidence.suites.len() {
                0 => format!("Test command: {command}"),
                _ => format!("Test commands, each run when its paths change: {command}"),
            },
            format!("Next: {commit}"),
            "Then run `harsh-critic qa`: once now, so that old failures are known, and before each commit of code.".to_owned(),
        ],
        (true, None) => [
            "No tests were found.".to_owned(),
            format!("Next: {commit}"),
            "Then run `harsh-critic qa -- YOUR TEST COMMAND` before each commit of code.".to_owned(),
        ],
        (false, found) => [
            found.map_or("No tests were found, so the evidence check is off.".to_owned(), |_| {
                "The evidence check is off.".to_owned()
            }),
            format!("Next: {commit}"),
            format!("To turn it on, remove `evidence = false` from {}.", own_files::CONFIG),
        ],
    });
    Ok(Exit::Pass)
}

/// Commits the set-up and nothing else, from the folder that the user is in.
fn next_command(repo: &Repo, config: &Config, installed: &Installed) -> Result<String> {
    let written =
        [own_files::POLICY, own_files::LOCK, ".gitignore"].into_iter().chain(installed.written.as_deref());
    // Git refuses to add what it ignores, and to commit nothing.
    let is_changed =
        |path: &&str| repo.git.ask(&["status", "--porcelain", "--untracked-files=all", "--", path]).is_some();
    let paths: Vec<&str> = written.filter(is_changed).chain(installed.to_edit.as_deref()).collect();
    let is_at_root = environment::current_folder()?.canonicalize()? == repo.root().canonicalize()?;
    let from_here =
        |path: &&str| shell_word(&format!("{}{path}", if is_at_root { "" } else { ":/" })).into_owned();
    let listed = paths.iter().map(from_here).collect::<Vec<_>>().join(" ");
    let is_listed =
        |staged: &String| paths.iter().any(|path| staged == path || paths::is_under(staged, path));
    let only =
        if repo.staged()?.changes.keys().all(is_listed) { String::new() } else { format!(" -- {listed}") };

    let inert = Inert::new(config)?;
    let is_exempt = config.evidence.exempt_prose
        && paths.iter().all(|path| *path == own_files::POLICY || inert.holds(path));
    let is_gated = config.checks.evidence && !config.trial && installed.activation.is_none();
    let steps = [
        (is_gated && !is_exempt).then(|| "harsh-critic qa".to_owned()),
        paths.first().map(|_| format!("git add {listed} && git commit -m \"Add harsh-critic\"{only}")),
        installed.activation.clone(),
    ];
    let steps: Vec<String> = steps.into_iter().flatten().collect();
    Ok(if steps.is_empty() { "harsh-critic doctor".to_owned() } else { steps.join(" && ") })
}
