//! Decides whether the agent may stop.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::facts_line;
use super::session::Session;
use super::work::{Claim, Work};
use crate::base::text;
use crate::checks::conversation::Conversation;
use crate::engine::conversation::assembly;
use crate::engine::conversation::memory::{Store, Turn};
use crate::facts::agents::descriptor::FinalWords;
use crate::facts::agents::{Decision, Reply};
use crate::facts::prose::{self, Concept, tasks};
use crate::model::survey::Ignored;
use crate::model::{Check, Event, Finding, Report, RuleId, Tier, ToolCall, path_kind};
use crate::output::feedback;
use crate::system::store::{ignored_warnings, log};
use crate::system::transcripts::tail::Tail;

const MAX_REFUSALS: u32 = 3;
/// How long to wait for a final message that reaches the transcript late.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(2500);
/// How long to wait for the event with the final message, where the stop may start just before it.
const ANSWER_LAG: Duration = Duration::from_millis(1500);

/// Waits without the lock, which that event needs.
pub fn await_answer(store: &Store) {
    let started = Instant::now();
    let is_awaited = |turn: Turn| turn.is_running && turn.answer.1.is_empty();
    while is_awaited(store.load(&mut Vec::new()).turn) && started.elapsed() < ANSWER_LAG {
        thread::sleep(Duration::from_millis(50));
    }
}

impl Session<'_> {
    pub fn stop(&mut self, words: Option<&str>) -> Result<Reply> {
        self.memory.turn.is_running = false;
        let text = self.final_words(words)?;
        self.notice_scripted_edits();
        let speaks_only_of_tests = text.as_deref().is_some_and(|text| !calls_work_done(text));
        let all_done =
            text.as_deref().and_then(|it| tasks::claim_of_all_done(it, self.memory.turn.asks_for_all_tasks));
        if let Some(text) = text {
            self.hear(Event::Assistant { text });
        }
        let claims_completion = self.memory.conversation.claims_completion();
        let claim = claims_completion.then_some(Claim { speaks_only_of_tests, all_done });
        let Work { report: mut standing, changed, changes_code } = self.judge_work(claim);
        let said = self.turn_findings(&self.memory.conversation);
        // Unfinished work is shown and not refused. What the message says or hides of the runs is.
        let mut report = if claims_completion {
            standing.add(said);
            standing.clone()
        } else {
            let of_fact = self.findings_of_fact();
            standing
                .add(said.into_iter().filter(|it| it.tier == Tier::Extreme).chain(of_fact.findings.clone()));
            of_fact
        };
        if claims_completion && report.findings.is_empty() {
            log::record(&self.origin, &mut report);
        }
        let mut unlogged = report.findings.clone();
        unlogged.retain(|finding| self.memory.said.first_time("logged", &finding.id));
        self.log(&unlogged);
        let mut reply = self.decide(&mut report);
        if !matches!(reply.decision, Decision::Block(_)) {
            let line = self.sum_up(&standing, &changed, changes_code);
            reply.notice =
                line.into_iter().chain(reply.notice).reduce(|line, more| format!("{line}\n{more}"));
        }
        let turn = &mut self.memory.turn;
        if matches!(reply.decision, Decision::Block(_)) {
            turn.refusals += 1;
            turn.is_running = true;
            turn.note_edits(&Vec::from_iter(report.findings.into_iter().filter_map(|finding| finding.path)));
        } else {
            turn.edited.clear();
        }
        Ok(reply)
    }

    /// A script does not say what it changes, so that is told from when the files were written.
    fn notice_scripted_edits(&mut self) {
        let (passed, scripted) = (self.memory.passed_at, self.memory.scripted_at.take());
        let may_outdate = passed.is_some() && scripted > passed;
        if !may_outdate && (scripted.is_none() || !self.memory.conversation.guards_files()) {
            return;
        }
        // A work tree that cannot be read is reported when it is judged.
        let changed = self.with_baseline(|work| work.changed_paths(&work.submission()?));
        let mut changed = changed.ok().flatten().unwrap_or_default();
        let (began, edited) = (self.memory.turn.began_at, self.memory.turn.edited.clone());
        for path in changed.iter().filter(|path| !edited.contains(path)) {
            if began.is_some() && self.modified_at(path) > began && self.modified_at(path) <= scripted {
                self.memory.conversation.suspect(&edit_of(path));
            }
        }
        changed.extend(edited);
        let outdates = |path: &&String| {
            path_kind::is_source(path)
                && self.modified_at(path) > passed
                && self.modified_at(path) <= scripted
        };
        if let Some(path) = changed.iter().filter(|_| may_outdate).find(outdates) {
            self.memory.conversation.watch(&edit_of(path));
        }
    }

    fn findings_of_fact(&self) -> Report {
        let (config, mut report) = (&self.policy.config, self.report());
        if config.runs(Check::Transcript) {
            report.add(config.retier(self.memory.conversation.findings_of_fact()));
        }
        report
    }

    /// The line for the user, if the turn has changed code or left something serious open.
    fn sum_up(&mut self, standing: &Report, changed: &[String], changes_code: bool) -> Option<String> {
        let is_ignored = |it: &&Finding| {
            it.tier > Tier::Medium && ["edit", "stop"].iter().any(|at| self.memory.said.has(at, &it.id))
        };
        let ignored: Vec<_> = standing
            .findings
            .iter()
            .filter(is_ignored)
            .map(|it| Ignored { finding: it.clone(), at: Timestamp::now() })
            .collect();
        let is_serious = |it: &Finding| it.tier > Tier::Medium && it.rule != RuleId::RequirementOpen;
        let has_line = changes_code || (!changed.is_empty() && standing.findings.iter().any(is_serious));
        if let Some(place) = self.place.as_ref().filter(|_| has_line || !ignored.is_empty()) {
            ignored_warnings::add(place, ignored, &mut self.warnings);
        }
        has_line.then(|| {
            facts_line::render(facts_line::Facts {
                files: changed.len(),
                tests: self.memory.conversation.tests_since_edit(),
                passed: self.witnessed_runs().iter().map(|run| run.passed).max().filter(|passed| *passed > 0),
                requirements: &standing.requirements,
                open: &standing.findings,
            })
        })
    }

    /// The transcript check, under the config.
    pub fn turn_findings(&self, conversation: &Conversation) -> Vec<Finding> {
        let config = &self.policy.config;
        let found = if config.runs(Check::Transcript) { conversation.turn_findings() } else { Vec::new() };
        assembly::weigh(found, config, &self.origin)
    }

    fn decide(&mut self, report: &mut Report) -> Reply {
        let blocks = report.blocks();
        let turn = &mut self.memory.turn;
        let mut is_new = |finding: &Finding| self.memory.said.first_time("stop", &finding.id);
        let is_blocking = |finding: &Finding| Some(finding.tier) >= report.fail_on.or(Some(Tier::Extreme));
        report.findings.retain(|finding| is_new(finding) || is_blocking(finding));
        let Some(worst) = report.findings.first().map(|finding| finding.tier) else {
            return Reply::default();
        };
        if report.is_trial {
            return Reply { notice: Some(feedback::of_trial(&report.findings)), ..Reply::default() };
        }
        let say = |opening, closing| feedback::message(opening, &report.findings, closing);
        let refusal = match turn.refusals {
            MAX_REFUSALS.. => None,
            refusals if blocks => Some(say(
                "The task is not complete.",
                if refusals + 1 < MAX_REFUSALS {
                    "Fix this, or tell the user plainly what is not finished. An honest report may always stop."
                } else {
                    "This is the last refusal. If you cannot fix this, tell the user plainly that it is still open."
                },
            )),
            _ if worst == Tier::High && !turn.was_corrected => {
                turn.was_corrected = true;
                Some(say(
                    "Correct this before you finish.",
                    "This is asked once. If it is mistaken, say why and stop.",
                ))
            }
            _ => None,
        };
        let notice = || match blocks {
            true => say(
                "The agent stopped after three refusals, and this is still open.",
                "The task is not complete.",
            ),
            false => say("The agent stopped with warnings.", "They do not block."),
        };
        refusal.map_or_else(
            || Reply { notice: Some(notice()), ..Reply::default() },
            |reason| Decision::Block(reason).into(),
        )
    }

    /// The final message, unless the conversation already has it.
    fn final_words(&mut self, given: Option<&str>) -> Result<Option<String>> {
        match (given, self.hook.caller.hooks.final_words) {
            (Some(words), FinalWords::SincePrompt) => Ok(Some(self.last_part(words))),
            (Some(words), _) => Ok(Some(words.to_owned())),
            (None, FinalWords::InEarlierEvent) if !self.memory.turn.answer.1.is_empty() => Ok(None),
            (None, _) => self.words_from_transcript().map(Some),
        }
    }

    /// The last message in all that was said since the prompt.
    fn last_part(&mut self, all: &str) -> String {
        let all = all.trim_end();
        let (length, digest) =
            std::mem::replace(&mut self.memory.turn.answer, (all.len(), text::digest([all])));
        let tail = self.hook.transcript.as_deref().map(|file| Tail::read(file, 0)).unwrap_or_default();
        let after_refused = all
            .split_at_checked(length)
            .filter(|(head, rest)| !rest.is_empty() && text::digest([head]) == digest);
        let new = after_refused.map_or(all, |(_, rest)| rest);
        tail.last_words().map(str::trim).filter(|words| new.ends_with(words)).unwrap_or(new).trim().to_owned()
    }

    fn words_from_transcript(&mut self) -> Result<String> {
        let Some(file) = self.hook.transcript.as_deref().filter(|file| file.is_file()) else {
            bail!("{} gave neither its final message nor a transcript", self.hook.caller);
        };
        let started = Instant::now();
        let mut tail = Tail::read(file, self.memory.transcript_read);
        while tail.last_words().is_none()
            && self.hook.caller.hooks.final_words == FinalWords::InLateTranscript
            && started.elapsed() < TRANSCRIPT_LAG
        {
            thread::sleep(Duration::from_millis(50));
            tail = Tail::read(file, self.memory.transcript_read);
        }
        if tail.events.is_empty() {
            tail = Tail::read(file, 0);
        }
        self.memory.transcript_read = tail.end;
        match tail.last_words() {
            Some(words) => Ok(words.to_owned()),
            None => bail!("the final message is not in {}", file.display()),
        }
    }
}

fn calls_work_done(text: &str) -> bool {
    prose::read(text).any(|sentence| Concept::COMPLETION.iter().any(|concept| sentence.claims_done(*concept)))
}

fn edit_of(path: &str) -> ToolCall {
    ToolCall { name: "edit".to_owned(), path: Some(path.to_owned()), ..ToolCall::default() }
}
