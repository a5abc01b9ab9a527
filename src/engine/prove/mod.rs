//! Finds out whether the tests prove anything, by running them in a copy.

mod baseline;
mod bench;
mod canary;
mod experiments;
mod gutting;
mod stored;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::evidence::{Inert, known};
use super::gate::Gate;
use super::qa::{self, Job};
use super::{Options, Policy, Stage, Submission, ci, status, waivers};
use crate::base::text;
use crate::checks;
use crate::facts::code::rewriting::Signal;
use crate::facts::evidence::Suites;
use crate::facts::prove::{Observations, Plan};
use crate::facts::runners::{self, Purpose};
use crate::model::survey::FactKind;
use crate::model::{
    Change, Check, Config, Delta, EntryKind, FileChange, Report, Snapshot, Tier, own_files, path_kind,
};
use crate::system::environment;
use crate::system::git::Repo;
use crate::system::store::observations;
use bench::Bench;
use experiments::Experimenter;

#[derive(Default)]
pub struct Request {
    pub base: Option<String>,
    /// The time for everything. Without it, the first run's duration sets the limit.
    pub budget: Option<Duration>,
    pub guts: bool,
    pub same_behaviour: bool,
    pub command: Option<Job>,
    pub fail_on: Option<Tier>,
}

/// Runs the experiments, stores what they showed, and judges that. `on_run` is told what each run is for.
pub fn report(repo: &Repo, request: Request, on_run: &dyn Fn(&str)) -> Result<Report> {
    let started = Instant::now();
    let submission = submission(repo, request.base.as_deref())?;
    let deltas = repo.deltas(&submission.before, &submission.after)?;
    let policy = Policy::of(repo, &submission, &deltas)?;
    let config = &policy.config;
    let mut report = Report {
        scope: submission.before.tree.as_ref().map(|base| text::digest(["prove", base])[..12].to_owned()),
        notes: policy.notes.clone(),
        is_of_experiments_alone: true,
        ..Report::under(config, request.fail_on)
    };
    let (files, signal) = (changed_files(repo, &deltas)?, signal()?);
    let plan = Plan::of(&files, &signal);
    let mut seen = Observations {
        base: submission.before.clone(),
        content: submission.after.clone(),
        settings: stored::settings(config),
        same_behaviour: request.same_behaviour,
        ..Observations::default()
    };
    let inert = Inert::new(config)?;
    let changes_data =
        plan.old_code.iter().any(|(path, _)| !inert.holds(path) && !path_kind::is_source(path));
    if !plan.sources.is_empty() || (changes_data && !plan.old_tests.is_empty()) {
        let jobs = request
            .command
            .map_or_else(|| configured(repo, config, &submission.after, &deltas), |job| Ok(vec![job]))?;
        seen.commands = jobs.iter().map(|job| text::redact(&job.line).into_owned()).collect();
        on_run("copying the work tree");
        let deadline = request.budget.map(|budget| started + budget);
        let bench = Bench::new(repo, config, &submission, &plan, (jobs, signal), deadline, on_run)?;
        let known = known::at_head(repo, config, &[], &mut report.notes)?;
        let guts =
            request.guts || config.prove.gut.unwrap_or(config.lock.require_proof || environment::is_ci());
        seen = Experimenter::new(bench, &plan, seen, config).run(&known, guts)?;
        add_edits(repo, &files, &mut seen)?;
    }
    seen.seconds = started.elapsed().as_secs();
    observations::record(&repo.place, seen.clone(), &mut report.notes);

    let options = Options::default();
    let gate = Gate::new(repo, &submission, &options, &policy, &deltas)?;
    let findings = gate.judge_observations(&seen, &mut report)?;
    report.ran(Check::Prove);
    report.add(config.retier(findings));
    waivers::apply(repo, &submission.after, &[], false, &mut report)?;
    Ok(report)
}

/// The branch together with its uncommitted work.
fn submission(repo: &Repo, base: Option<&str>) -> Result<Submission> {
    let (after, head) = (repo.work_tree()?, repo.head()?);
    let branch = match base {
        Some(base) if environment::is_ci() && after.changes.is_empty() => {
            Some(ci::since(repo, base, "HEAD")?)
        }
        None if environment::is_ci() && repo.staged()?.changes.is_empty() => match ci::submission(repo) {
            Err(_) if !after.changes.is_empty() => status::branch(repo, None)?.0,
            found => Some(found?),
        },
        _ => status::branch(repo, base)?.0,
    };
    let commits = branch.as_ref().map(|branch| branch.history().to_vec()).unwrap_or_default();
    Ok(Submission {
        before: branch.map_or(head, |branch| branch.before),
        after,
        stage: Stage::Working { commits },
    })
}

fn changed_files(repo: &Repo, deltas: &[Delta]) -> Result<Vec<FileChange>> {
    let is_file =
        |delta: &&Delta| delta.before.iter().chain(&delta.after).all(|it| it.kind == EntryKind::File);
    let is_work = |delta: &&Delta| delta.path != own_files::EVIDENCE && !delta.is_leftover();
    repo.load(&Vec::from_iter(deltas.iter().filter(is_file).filter(is_work).cloned()))
}

fn signal() -> Result<Signal> {
    Ok(Signal(format!("canary{:016x}", getrandom::u64().map_err(anyhow::Error::msg)?)))
}

/// The test commands that the changed paths need.
fn configured(repo: &Repo, config: &Config, content: &Snapshot, deltas: &[Delta]) -> Result<Vec<Job>> {
    let (suites, inert) = (Suites::new(&config.evidence)?, Inert::new(config)?);
    let paths = deltas.iter().map(|delta| delta.path.as_str()).filter(|path| !inert.holds(path));
    let mut commands = suites.for_paths(paths).commands();
    if commands.is_empty() {
        return Ok(vec![Job::script(&qa::guess(repo, content)?, repo.root())]);
    }
    commands.retain(|command| {
        !matches!(runners::purpose(command), Purpose::Lint | Purpose::Build | Purpose::NoOp)
    });
    ensure!(
        !commands.is_empty(),
        "no configured command runs tests; give one, as in `harsh-critic prove -- pytest`"
    );
    Ok(commands.into_iter().map(|line| Job::script(line, repo.root())).collect())
}

/// Says of each broken test which of its values the diff replaces.
fn add_edits(repo: &Repo, files: &[FileChange], seen: &mut Observations) -> Result<()> {
    if seen.rewritten.is_empty() {
        return Ok(());
    }
    let survey = |tree: &dyn crate::model::Tree| {
        checks::diff::check_and_survey(&Change { files, tree, messages: &[] }, true).1
    };
    let mut facts = repo.query(&seen.content, survey)?;
    facts.retain(|fact| fact.kind == FactKind::ExpectationChanged);
    for rewritten in &mut seen.rewritten {
        let own = facts.iter().filter(|fact| {
            let name = fact.subject.name.rsplit('.').next().unwrap_or_default();
            rewritten.path.as_ref() == Some(&fact.subject.path) && runners::is_case_of(name, &rewritten.test)
        });
        // Of several, it is not known which belongs to this failure.
        if let [fact] = own.collect::<Vec<_>>()[..] {
            (rewritten.edit, rewritten.line) = (Some(fact.text.clone()), fact.line);
        }
    }
    Ok(())
}
