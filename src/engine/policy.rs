//! Chooses the policy that judges a change.

use anyhow::Result;

use super::{Submission, comparison, waivers};
use crate::base::paths;
use crate::checks;
use crate::facts::prose::OwnRules;
use crate::model::{Config, Delta, Finding, Snapshot, own_files};
use crate::system::git::Repo;
use crate::system::{environment, files};

pub struct Policy {
    pub config: Config,
    pub own_rules: OwnRules,
    /// How the change loosens the policy. Until these are waived, the old policy is in force.
    pub weakenings: Vec<Finding>,
}

impl Policy {
    pub fn of(repo: &Repo, submission: &Submission, deltas: &[Delta]) -> Result<Policy> {
        let untracked = untracked_config(repo, submission)?;
        let is_touched =
            untracked.is_some() || deltas.iter().any(|delta| paths::is_under(&delta.path, own_files::POLICY));
        let source =
            if untracked.is_some() { untracked } else { repo.text(&submission.after, own_files::CONFIG)? };
        let config = source.as_deref().map(Config::parse).transpose()?.unwrap_or_default();
        let own_rules = own_rules(repo, &submission.after)?;
        config.check_rule_ids(&own_rules)?;
        let mut policy = Policy { config, own_rules, weakenings: Vec::new() };
        if !is_touched {
            return Ok(policy);
        }
        policy.weakenings = comparison::findings(repo, submission, |before, after| {
            let new = if *after == submission.after {
                Some(policy.config.clone())
            } else {
                stored_config(repo, after)
            };
            let old = stored_config(repo, before);
            let mut findings =
                checks::policy::check(old.as_ref(), &new.unwrap_or_default(), &repo.tree(after));
            findings
                .extend(checks::policy::check_rules(&rule_files(repo, before)?, &rule_files(repo, after)?));
            Ok(findings)
        })?;
        if !policy
            .weakenings
            .iter()
            .all(|finding| matches!(waivers::find(repo, submission, finding), Ok(Some(_))))
        {
            policy.config = stored_config(repo, &submission.before).unwrap_or_default();
            policy.own_rules = self::own_rules(repo, &submission.before).unwrap_or(policy.own_rules);
        }
        Ok(policy)
    }
}

/// A config that is broken in an older revision must not stop the commit that mends it.
fn stored_config(repo: &Repo, snapshot: &Snapshot) -> Option<Config> {
    Config::parse(&repo.text(snapshot, own_files::CONFIG).ok()??).ok()
}

/// The config that `init` has written and nobody has added to git yet.
fn untracked_config(repo: &Repo, submission: &Submission) -> Result<Option<String>> {
    if !repo.file(own_files::CONFIG).exists() {
        return Ok(None);
    }
    // Another branch's commit is not governed by the file that HEAD tracks.
    let head = submission.is_committed().then(|| repo.head()).transpose()?;
    for snapshot in [&submission.after, &submission.before].into_iter().chain(&head) {
        if repo.entry(snapshot, own_files::CONFIG)?.is_some() {
            return Ok(None);
        }
    }
    files::read_text(&repo.file(own_files::CONFIG))
}

fn rule_files(repo: &Repo, snapshot: &Snapshot) -> Result<Vec<(String, String)>> {
    let names = repo.list(snapshot, own_files::RULES)?.into_keys().filter(|path| path.ends_with(".toml"));
    names.map(|path| Ok((path.clone(), repo.text(snapshot, &path)?.unwrap_or_default()))).collect()
}

/// The snapshot's rules, those not yet tracked, and the user's personal ones.
fn own_rules(repo: &Repo, snapshot: &Snapshot) -> Result<OwnRules> {
    let mut sources = rule_files(repo, snapshot)?;
    let mut untracked = OwnRules::files_in(&repo.file(own_files::RULES))?;
    untracked
        .retain(|(file, _)| sources.iter().all(|(path, _)| repo.file(path) != std::path::Path::new(file)));
    sources.extend(untracked);
    if let Some(home) = environment::own_folder() {
        sources.extend(OwnRules::files_in(&home.join("rules"))?);
    }
    OwnRules::parse(&sources)
}
