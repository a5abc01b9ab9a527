//! Chooses the policy: the config and people's own rules. Nothing else loads either.

use std::path::Path;

use anyhow::{Result, bail};

use super::waivers::Waivers;
use super::{Stage, Submission, comparison};
use crate::base::{paths, text};
use crate::checks;
use crate::checks::policy::Trees;
use crate::facts::prose::OwnRules;
use crate::model::{Config, Delta, Finding, Snapshot, own_files, rules};
use crate::system::git::{Place, Repo};
use crate::system::store::policy_stamp;
use crate::system::{environment, files};

#[derive(Default)]
pub struct Policy {
    pub config: Config,
    /// The name and text of each. They are compiled on demand, which most hook calls can spare.
    rule_files: Vec<(String, String)>,
    /// How the change loosens the policy. Until these are waived, the old policy is in force.
    pub weakenings: Vec<Finding>,
    /// About files that may have been misread.
    pub notes: Vec<String>,
}

impl Policy {
    /// What judges everything that happens in `folder` between commits: the policy that would judge a commit
    /// made now. A project that does not track its config yet has only the file.
    pub fn in_force(folder: &Path) -> Result<Policy> {
        let Some(place) = Place::find(folder) else { return Policy::draft(folder) };
        // Reading the index would double the cost of a hook call, and the draft is nearly always in force.
        let stamp = |policy: &Policy| format!("{} {}", place.index_stamp(), policy.digest());
        if let Some(draft) =
            Policy::draft(&place.root).ok().filter(|draft| policy_stamp::is_current(&place, &stamp(draft)))
        {
            return Ok(draft);
        }
        let policy = Policy::staged(&Repo::at(&place.root)?)?;
        policy_stamp::save(&place, &stamp(&policy));
        Ok(policy)
    }

    /// The files as they are being edited, for commands that try a policy out or add to it.
    pub fn draft(root: &Path) -> Result<Policy> {
        let mut policy = Policy::default();
        let source =
            files::read_handwritten(&root.join(own_files::CONFIG), own_files::CONFIG, &mut policy.notes)?;
        policy.config = Config::parse(&source.unwrap_or_default())?;
        policy.add_untracked_rules(root)?;
        Ok(policy)
    }

    /// The rules of the draft, whatever state its config is in.
    pub fn draft_rules(root: &Path) -> Result<OwnRules> {
        let mut policy = Policy::default();
        policy.add_untracked_rules(root)?;
        policy.own_rules()
    }

    /// What judges this submission, whose changed paths are `deltas`.
    pub fn of(repo: &Repo, submission: &Submission, deltas: &[Delta]) -> Result<Policy> {
        let is_touched = deltas.iter().any(|delta| paths::is_under(&delta.path, own_files::POLICY));
        if let Stage::Edited = submission.stage {
            let mut policy = Policy::in_force(repo.root())?;
            let edited = || stored_config(repo, &submission.after).unwrap_or_default();
            policy.weakenings =
                if is_touched { policy.weakenings_in(repo, submission, &edited())? } else { Vec::new() };
            return Ok(policy);
        }
        let is_untracked = has_untracked_config(repo, submission)?;
        let policy = Policy::stored(repo, &submission.after, is_untracked)?;
        policy.check_rule_ids()?;
        if is_touched || is_untracked { policy.unless_weakened(repo, submission) } else { Ok(policy) }
    }

    pub fn own_rules(&self) -> Result<OwnRules> {
        OwnRules::parse(&self.rule_files)
    }

    /// A misspelt id under `[rules]` would otherwise change nothing, silently.
    pub fn check_rule_ids(&self) -> Result<()> {
        if self.config.rules.is_empty() {
            return Ok(());
        }
        let own = self.own_rules()?;
        let ids =
            || rules::all().map(|rule| rule.id.name()).chain(own.catalogue().map(|rule| rule.id.name()));
        let Some(unknown) = self.config.rules.keys().find(|id| ids().all(|known| known != *id)) else {
            return Ok(());
        };
        let nearest = text::nearest(unknown, ids()).unwrap_or_default();
        bail!("{}: [rules] names `{unknown}`, which is no rule. Did you mean `{nearest}`?", own_files::CONFIG)
    }

    fn staged(repo: &Repo) -> Result<Policy> {
        // An index with conflicts has no content of its own yet.
        let staged = Submission::about_to_commit(repo, repo.staged().or_else(|_| repo.head())?);
        let policy = Policy::stored(repo, &staged.after, has_untracked_config(repo, &staged)?)?;
        let is_touched = staged.after.changes.keys().any(|path| paths::is_under(path, own_files::POLICY));
        if is_touched { policy.unless_weakened(repo, &staged) } else { Ok(policy) }
    }

    /// The same for the same settings and rules, wherever they were read.
    fn digest(&self) -> String {
        let config = format!("{:?}", self.config);
        text::digest(self.rule_files.iter().map(|(_, text)| text).chain([&config]))
    }

    /// The snapshot's policy, with the rules that git does not track.
    fn stored(repo: &Repo, snapshot: &Snapshot, has_untracked_config: bool) -> Result<Policy> {
        let mut notes = Vec::new();
        let source = if has_untracked_config {
            files::read_handwritten(&repo.file(own_files::CONFIG), own_files::CONFIG, &mut notes)?
        } else {
            repo.text(snapshot, own_files::CONFIG, &mut notes)?
        };
        let config = source.as_deref().map(Config::parse).transpose()?.unwrap_or_default();
        let rule_files = rule_files(repo, snapshot, &mut notes)?;
        let mut policy = Policy { config, rule_files, notes, weakenings: Vec::new() };
        policy.add_untracked_rules(repo.root())?;
        Ok(policy)
    }

    /// Adds the work tree's rule files that it lacks, and the user's personal ones.
    fn add_untracked_rules(&mut self, root: &Path) -> Result<()> {
        let personal = environment::own_folder().map(|folder| folder.join("rules"));
        for folder in [root.join(own_files::RULES)].into_iter().chain(personal) {
            for file in files::with_extension(&folder, "toml")? {
                if self.rule_files.iter().all(|(known, _)| root.join(known) != file) {
                    let name = file.display().to_string();
                    self.rule_files.extend(
                        files::read_handwritten(&file, &name, &mut self.notes)?.map(|text| (name, text)),
                    );
                }
            }
        }
        Ok(())
    }

    /// This policy, or the old one if the submission loosens that without a waiver.
    fn unless_weakened(mut self, repo: &Repo, submission: &Submission) -> Result<Policy> {
        self.weakenings = self.weakenings_in(repo, submission, &self.config)?;
        let waivers = Waivers::for_findings(repo, &submission.after, &self.weakenings, &mut Vec::new())?;
        if self.weakenings.iter().all(|finding| !waivers.covering(finding).is_empty()) {
            return Ok(self);
        }
        // A project may begin with a trial.
        let adopted = Config { trial: self.config.trial, ..Config::default() };
        self.config = stored_config(repo, &submission.before).unwrap_or(adopted);
        let mut old = Policy {
            rule_files: rule_files(repo, &submission.before, &mut Vec::new())?,
            ..Policy::default()
        };
        if old.add_untracked_rules(repo.root()).is_ok() && old.own_rules().is_ok() {
            self.rule_files = old.rule_files;
        }
        Ok(self)
    }

    /// How the submission, whose own config is `proposed`, loosens what was there before.
    fn weakenings_in(&self, repo: &Repo, submission: &Submission, proposed: &Config) -> Result<Vec<Finding>> {
        let own = self.own_rules()?;
        comparison::findings(repo, submission, |before, after| {
            let is_proposal = *after == submission.after;
            let new =
                if is_proposal { proposed.clone() } else { stored_config(repo, after).unwrap_or_default() };
            // An old file that is broken counts as none. One that git cannot read is an error.
            repo.content(own_files::CONFIG, repo.entry(before, own_files::CONFIG)?.as_ref())?;
            let old = stored_config(repo, before);
            let mut findings = repo.query(before, |before| {
                repo.query(after, |after| {
                    checks::policy::check(old.as_ref(), &new, &own, Trees { before, after })
                })
            })??;
            let [old, new] = [before, after].map(|side| rule_files(repo, side, &mut Vec::new()));
            if old.is_err() {
                for path in repo.list(before, own_files::RULES)?.into_keys() {
                    repo.content(&path, repo.entry(before, &path)?.as_ref())?;
                }
            }
            findings.extend(checks::policy::check_rules(&old.unwrap_or_default(), &new?));
            Ok(findings)
        })
    }
}

/// A config that is broken in an older revision must not stop the commit that mends it.
fn stored_config(repo: &Repo, snapshot: &Snapshot) -> Option<Config> {
    Config::parse(&repo.text(snapshot, own_files::CONFIG, &mut Vec::new()).ok()??).ok()
}

/// Whether `init` has written a config that nobody has added to git yet.
fn has_untracked_config(repo: &Repo, submission: &Submission) -> Result<bool> {
    if !repo.file(own_files::CONFIG).exists() {
        return Ok(false);
    }
    // Another branch's commit is not governed by the file that HEAD tracks.
    let head = submission.is_committed().then(|| repo.head()).transpose()?;
    for snapshot in [&submission.after, &submission.before].into_iter().chain(&head) {
        if repo.entry(snapshot, own_files::CONFIG)?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn rule_files(repo: &Repo, snapshot: &Snapshot, notes: &mut Vec<String>) -> Result<Vec<(String, String)>> {
    let names = repo.list(snapshot, own_files::RULES)?.into_keys().filter(|path| path.ends_with(".toml"));
    names.map(|path| Ok((path.clone(), repo.text(snapshot, &path, notes)?.unwrap_or_default()))).collect()
}
