//! Examines every part of the wiring.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::agents::{self, Scope, Status};
use super::managers::Manager;
use super::{Hook, Hooks, is_shim, test_commands};
use crate::base::text::{count, excerpt};
use crate::engine::Policy;
use crate::engine::conversation;
use crate::facts::agents::Agent;
use crate::facts::runners::workspace;
use crate::model::own_files;
use crate::system::environment;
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
    let agents: Vec<_> = Agent::all().flat_map(|agent| agent_hooks(repo, agent)).collect();
    let mut results: Vec<_> = Hook::ALL.into_iter().filter_map(|hook| git_hook(repo, &hooks, hook)).collect();
    if results.iter().all(|result| !result.name.starts_with(Hook::PreCommit.name())) {
        let missing = Err(anyhow::anyhow!("{} does not run the gate", hooks.file(Hook::PreCommit).display()));
        let status = if agents.is_empty() { Health::Broken } else { Health::Note };
        results.insert(
            0,
            Diagnosis { status, ..diagnose("pre-commit hook", missing, "run `harsh-critic install`") },
        );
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
    results.extend(agents);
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

/// `None` if the hook was never installed.
fn git_hook(repo: &Repo, hooks: &Hooks, hook: Hook) -> Option<Diagnosis> {
    let name = format!("{} hook", hook.name());
    let reinstall = format!("run `harsh-critic install --hook {}`", hook.name());
    if hooks.is_installed(hook) {
        return Some(diagnose(
            &name,
            hooks.probe(hook).map(|version| format!("git runs it, and it finds {version}")),
            reinstall,
        ));
    }
    let owner = Manager::owning(hooks, hook);
    if let Some(manager) =
        owner.or(Manager::configured_in(repo.root())).filter(|manager| manager.runs_us(repo.root(), hook))
    {
        let is_active = owner.is_some() && is_executable(&hooks.file(hook));
        if !is_active {
            let inactive =
                Err(anyhow::anyhow!("{} lists the gate, but git does not run {0}", manager.name()));
            return Some(diagnose(&name, inactive, format!("have {} install its hooks", manager.name())));
        }
        let found = if manager.builds_us(repo.root(), hook) { Ok(PathBuf::new()) } else { on_path() };
        return Some(diagnose(
            &name,
            found.map(|_| format!("{} runs it", manager.name())),
            "put harsh-critic on PATH",
        ));
    }
    is_shim(&hooks.default_folder.join(hook.name())).then(|| {
        let diverted = Err(anyhow::anyhow!(
            "it is installed, but core.hooksPath sends git to {}",
            hooks.folder.display()
        ));
        diagnose(&name, diverted, format!("unset core.hooksPath, or {reinstall}"))
    })
}

fn agent_hooks(repo: &Repo, agent: Agent) -> Vec<Diagnosis> {
    let examine = |(scope, flag): (Scope, &str)| {
        let name = format!("{agent}{flag}");
        let wired = match agents::status(agent, scope) {
            Ok(Status::Absent) => return None,
            Ok(_) if let Some((key, file)) = agents::turned_off(agent, repo.root()) => {
                let off = Err(anyhow::anyhow!("its hooks are turned off by `{key}`"));
                return Some(diagnose(&name, off, format!("change that setting in {}", file.display())));
            }
            Ok(Status::Partial) => Err(anyhow::anyhow!("some of its hooks are missing or turned off")),
            Ok(Status::Installed) => on_path().map(|_| format!("wired; {}", last_fired(repo, agent))),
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

/// Shared settings name the program without a folder.
pub fn on_path() -> Result<PathBuf> {
    let name = format!("harsh-critic{}", env::consts::EXE_SUFFIX);
    let found = environment::program_folders()
        .into_iter()
        .map(|folder| folder.join(&name))
        .find(|file| is_executable(file));
    found.ok_or_else(|| anyhow::anyhow!("harsh-critic is not on PATH, so the hook cannot start it"))
}
