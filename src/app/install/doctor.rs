//! Examines every part of the wiring.

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use super::agents::{self, Scope, Status};
use super::managers::Manager;
use super::{Hook, Hooks, configured, is_shim, launcher, probe, test_commands};
use crate::base::text::{count, excerpt};
use crate::engine::Policy;
use crate::engine::conversation;
use crate::facts::agents::Agent;
use crate::facts::runners::workspace;
use crate::model::own_files;
use crate::system::files::{self, is_executable};
use crate::system::git::Repo;
use crate::system::store::log;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Note,
    Broken,
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub name: String,
    pub status: Health,
    pub detail: String,
    pub fix: Option<String>,
}

/// A part that works if `outcome` is `Ok`.
fn diagnose(name: &str, outcome: Result<String>, fix: impl Into<String>) -> Diagnosis {
    let name = name.to_owned();
    match outcome {
        Ok(detail) => Diagnosis { name, status: Health::Ok, detail, fix: None },
        Err(error) => Diagnosis {
            name,
            status: Health::Broken,
            detail: excerpt(&format!("{error:#}"), 600),
            fix: Some(fix.into()),
        },
    }
}

pub fn examine(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let hooks = Hooks::of(repo)?;
    let mut results: Vec<_> = Hook::ALL.into_iter().filter_map(|hook| git_hook(&hooks, hook)).collect();
    if Policy::in_force(repo.root()).is_ok_and(|policy| policy.config.trial) {
        results.push(Diagnosis {
            status: Health::Note,
            fix: Some(format!("to end it, remove `trial = true` from {}", own_files::CONFIG)),
            ..diagnose(
                "trial",
                Ok("this is a trial, so findings are logged and shown, and nothing is blocked".to_owned()),
                "",
            )
        });
    }
    let own = Policy::draft_rules(repo.root());
    results.push(diagnose(
        "config",
        config(repo, own.is_ok()),
        format!("correct {}, and stage it", own_files::CONFIG),
    ));
    results.push(diagnose(
        "rules",
        own.map(|own| format!("{} of your own", count(own.iter().count(), "rule"))),
        "correct that file",
    ));
    results.extend(test_commands(repo));
    let writable =
        log::file().and_then(|file| files::lock(&file).map(|_| format!("{} is writable", file.display())));
    results.push(diagnose("log", writable, "correct its permissions, or move it with HARSH_CRITIC_HOME"));
    results.extend(Agent::all().flat_map(|agent| agent_hooks(repo, agent)));
    Ok(results)
}

fn config(repo: &Repo, has_valid_rules: bool) -> Result<String> {
    let (in_force, draft) = (Policy::in_force(repo.root())?, Policy::draft(repo.root())?);
    if has_valid_rules {
        draft.check_rule_ids()?;
    }
    let state = if in_force.config != draft.config {
        "valid; the gate ignores its edits until they are staged, and waived if they loosen it"
    } else if repo.file(own_files::CONFIG).exists() {
        "valid"
    } else {
        "none, so the defaults apply"
    };
    Ok([state.to_owned()].into_iter().chain(draft.notes).collect::<Vec<_>>().join("; "))
}

fn test_commands(repo: &Repo) -> Vec<Diagnosis> {
    let config = Policy::draft(repo.root()).map(|policy| policy.config).unwrap_or_default();
    let examine = |line: &String| {
        let starts =
            test_commands::ensure_starts(line, repo.root()).with_context(|| format!("`{line}` cannot start"));
        let fix =
            format!("install the project's dependencies, or correct the command in {}", own_files::CONFIG);
        diagnose("test command", starts.map(|()| format!("`{line}` can start")), fix)
    };
    let outdated = repo
        .staged()
        .and_then(|staged| repo.query(&staged, |tree| workspace::outdated(&config.evidence.suites, tree)));
    let advise = |advice| Diagnosis { status: Health::Note, ..diagnose("suites", Ok(advice), "") };
    let results =
        config.evidence.all_commands().map(examine).chain(outdated.into_iter().flatten().map(advise));
    results.filter(|_| config.checks.evidence).collect()
}

/// `None` for an optional hook that nobody has asked for.
fn git_hook(hooks: &Hooks, hook: Hook) -> Option<Diagnosis> {
    let name = format!("{} hook", hook.name());
    let reinstall = format!("run `harsh-critic install --hook {}`", hook.name());
    let broken = |cause: String, fix: String| Some(diagnose(&name, Err(anyhow!(cause)), fix));
    let owner = Manager::owning(hooks, hook);
    let is_wired = hooks.is_installed(hook) || configured::gate(&hooks.repo.git, hook).is_some();
    let listing = Manager::configured(hooks, hook).filter(|manager| manager.lists_gate(hook));
    let is_listed = owner.as_ref().is_some_and(|manager| manager.lists_gate(hook));
    let is_diverted = !is_wired && is_shim(&hooks.default_folder.join(hook.name()));
    if hook != Hook::PreCommit && !is_wired && !is_listed && !is_diverted && listing.is_none() {
        return None;
    }
    let can_run = is_wired || is_executable(&hooks.file(hook)) || (is_listed && !hooks.file(hook).exists());
    let outcome = can_run.then(|| probe::run(hooks, hook, owner.as_ref()));
    let activate = |manager: &Manager| manager.activation(hook).map(|command| format!("run `{command}`"));
    match (outcome, &owner, &listing) {
        (Some(Ok(version)), ..) if hooks.is_first_version(hook) => Some(Diagnosis {
            status: Health::Note,
            fix: Some(reinstall),
            ..diagnose(
                &name,
                Ok(format!("it finds {version}, but lines that other tools add below it never run")),
                "",
            )
        }),
        (Some(Ok(version)), ..) => {
            let through = owner.map(|manager| format!(" from {}", manager.file)).unwrap_or_default();
            Some(diagnose(&name, Ok(format!("git runs it{through}, and it finds {version}")), ""))
        }
        (Some(Err(error)), Some(manager), _) if is_listed => {
            let also = activate(manager).map(|it| format!(", {it}")).unwrap_or_default();
            let fix =
                format!("install harsh-critic{also}, and check that {} reaches its entry", manager.file);
            Some(diagnose(&name, Err(error), fix))
        }
        (Some(Err(error)), ..) if is_wired => Some(diagnose(&name, Err(error), reinstall)),
        (_, _, Some(manager)) => broken(
            format!("{} lists the gate, but git does not run {}", manager.file, manager.name()),
            activate(manager).unwrap_or(reinstall),
        ),
        _ if is_diverted => broken(
            format!("it is installed, but core.hooksPath sends git to {}", hooks.folder.display()),
            format!("unset core.hooksPath, or {reinstall}"),
        ),
        _ => broken(
            format!("{} does not run the gate", hooks.file(hook).display()),
            "run `harsh-critic install`".to_owned(),
        ),
    }
}

fn agent_hooks(repo: &Repo, agent: Agent) -> Vec<Diagnosis> {
    let examine = |(scope, flag): (Scope, &str)| {
        let name = format!("{agent}{flag}");
        let wired = match agents::status(agent, scope) {
            Ok(Status::Absent) => return None,
            Ok(_) if let Some((key, file)) = agents::turned_off(agent, repo.root()) => {
                let off = Err(anyhow!("its hooks are turned off by `{key}`"));
                return Some(diagnose(&name, off, format!("change that setting in {}", file.display())));
            }
            Ok(Status::Partial) => Err(anyhow!("some of its hooks are missing, out of date or turned off")),
            Ok(Status::Unguarded) if reachable(agent, scope).is_ok() => {
                let harm =
                    Ok("wired, but its entries stop the agents of teammates who lack the program".to_owned());
                let fix = Some(format!("run `harsh-critic install --agent {agent}{flag}`"));
                return Some(Diagnosis { status: Health::Note, fix, ..diagnose(&name, harm, "") });
            }
            Ok(Status::Installed | Status::Unguarded) => {
                reachable(agent, scope).map(|()| format!("wired; {}", last_fired(repo, agent)))
            }
            Err(error) => Err(error),
        };
        let fix = format!("with harsh-critic on PATH, run `harsh-critic install --agent {agent}{flag}`");
        Some(diagnose(&name, wired, fix))
    };
    [(Scope::Project(repo.root()), ""), (Scope::Global, " --global")]
        .into_iter()
        .filter_map(examine)
        .collect()
}

fn last_fired(repo: &Repo, agent: Agent) -> String {
    match conversation::last_fired(agent, &repo.place).and_then(|time| jiff::Timestamp::try_from(time).ok()) {
        Some(time) => format!("last fired {time:.0}"),
        None => "never fired here, so check that the agent has approved its hooks".to_owned(),
    }
}

/// Settings name the program without a folder.
pub fn reachable(agent: Agent, scope: Scope) -> Result<()> {
    let root = match scope {
        Scope::Project(root) if agent.project_folder.is_some() => Some(root),
        _ => None,
    };
    launcher::find(root).map(drop).context("harsh-critic is not on PATH, so the hook cannot start it")
}
