//! What the tools do, apart from the turns of a duet.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::arguments;
use crate::app::critic::duck::Duck;
use crate::app::critic::duet::{self, Duet, Journal};
use crate::app::critic::{self, Caller, Failure, Model, Settings};
use crate::engine::Policy;
use crate::engine::conversation::review::{self, Input, Reviewed};
use crate::engine::{self, Options, Submission};
use crate::model::Report;
use crate::output;
use crate::system::git::{Place, Repo};
use crate::system::store::log::Origin;
use crate::system::transcripts;

pub struct Tools {
    pub settings: Settings,
    pub folder: PathBuf,
    pub transport: &'static str,
}

impl Tools {
    fn folder(&self, directory: Option<PathBuf>) -> PathBuf {
        directory.map_or_else(|| self.folder.clone(), |directory| self.folder.join(directory))
    }

    pub fn critic(&self) -> Result<Model> {
        self.settings.critic_for(&self.folder, self.settings.author.as_ref())
    }

    pub fn health(&self) -> Result<Value> {
        let critic = self.critic();
        let model = critic.as_ref().ok().map(Model::to_string);
        Ok(json!({
            "ok": true,
            "model": model,
            "gpt_api": model.as_ref().and_then(|model| model.split(':').next()),
            "gpt_reasoning_effort": null,
            "transport": self.transport,
            "state_dir": critic::own_dir().ok(),
            "opus_model": self.settings.author.as_ref().map(Model::to_string),
            "duet_run_available": critic.is_ok() && self.settings.author.is_some(),
            "problem": critic.err().map(|error| format!("{error:#}")),
        }))
    }

    pub fn duet(&self, run: arguments::RunDuet) -> Result<Value> {
        let caller = Caller::new(&self.settings, &self.folder);
        let or_usual = |given: Option<u32>, usual| given.filter(|given| *given > 0).unwrap_or(usual);
        let (threshold, cap) =
            (or_usual(run.threshold, duet::THRESHOLD), or_usual(run.iteration_cap, duet::CAP));
        let result = Duet::new(&caller, run.spec, run.documents.unwrap_or_default())
            .and_then(|duet| Duet { threshold, cap, ..duet }.run(&caller, Journal::default()));
        match result {
            Ok(report) => Ok(json!(report)),
            Err(error) if Failure::is_interruption(&error) => Err(error),
            Err(error) => Ok(duet::error_report(&error)),
        }
    }

    pub fn gate(&self, gate: arguments::Gate) -> Result<Value> {
        let repo = Repo::at(&self.folder(gate.directory))?;
        let submission = match &gate.base {
            Some(base) => Submission::range(&repo, base, "HEAD")?,
            None => Submission::staged(&repo)?,
        };
        let options = Options { only: gate.only, skip: gate.skip, ..Options::default() };
        Ok(logged(engine::judge(&repo, &submission, &options)?, Some(&repo.place), None))
    }

    pub fn status(&self, given: arguments::Status) -> Result<Value> {
        let report =
            engine::status::report(&Repo::at(&self.folder(given.directory))?, given.base.as_deref())?;
        let mut page = output::status::json(&report);
        page["markdown"] = output::status::markdown(&report).into();
        Ok(page)
    }

    pub fn prove(&self, given: arguments::Prove) -> Result<Value> {
        let repo = Repo::at(&self.folder(given.directory))?;
        let request = engine::prove::Request {
            base: given.base,
            budget: Some(Duration::from_secs(given.budget_seconds.unwrap_or(60).into())),
            guts: given.gut,
            same_behaviour: given.same_behaviour,
            ..Default::default()
        };
        Ok(logged(engine::prove::report(&repo, request, &|_| {})?, Some(&repo.place), None))
    }

    pub fn review(&self, given: arguments::Review) -> Result<Value> {
        let folder = self.folder(given.directory);
        let place = Place::find(&folder);
        let root = place.as_ref().map_or(&folder, |place| &place.root);
        let file;
        let input = match &given.text {
            Some(text) => Input::Text(text),
            None => {
                let found = given.path.map(|path| folder.join(path)).or_else(|| transcripts::latest(root));
                file =
                    found.context("no agent has a conversation about this folder; give `text` or `path`")?;
                Input::File(&file)
            }
        };
        let policy = Policy::in_force(root)?;
        let span = given.last.map_or(review::Span::Whole, review::Span::LastCalls);
        let Reviewed { mut report, conversation, .. } = review::judge(input, span, place.as_ref(), &policy)?;
        report.notes.extend(policy.notes);
        Ok(logged(report, place.as_ref(), conversation))
    }

    pub fn duck(&self, duck: arguments::Duck) -> Result<Value> {
        let named = duck.critic.as_deref().map(Model::from_untrusted).transpose()?;
        let insists = named.is_some();
        let settings =
            Settings { critic: named.or_else(|| self.settings.critic.clone()), ..self.settings.clone() };
        let caller = Caller::new(&settings, &self.folder(duck.directory));
        let reply = duck.reply.as_deref();
        Ok(Duck { request: &duck.request, caller: &caller, reply, insists, restart: false }.run()?.to_json())
    }
}

fn logged(mut report: Report, place: Option<&Place>, conversation: Option<String>) -> Value {
    let origin =
        Origin { command: "mcp", repository: place.map(Place::name), conversation, ..Origin::default() };
    engine::conclude(&mut report, place, &origin);
    output::json::report(&report)
}
