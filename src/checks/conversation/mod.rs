//! Judges what an agent says against what it did.
//!
//! Events arrive one at a time. Tool calls update the facts, the user's words set bans, and each of the
//! agent's messages is compared with the facts as they then stand. Nothing else is kept, so the state
//! stays small however long the conversation runs.

mod action;
pub mod activity;
mod bans;
mod branch;
pub mod bypass_guard;
pub mod bypass_permission;
mod chores;
pub mod command_hints;
pub mod endings;
mod ledger;
mod mentions;
mod message;
mod omissions;
mod orders;
pub mod parsed_call;
mod patterns;
mod permits;
mod proof;
mod question;
mod reach;
mod removals;
mod repeats;
mod reports;
mod test_runs;
mod turn;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{markdown, text};
use crate::facts::prose::{self, Concept, OwnRules, Sentence, Speaker, unwrapped};
use crate::model::RuleId;
use crate::model::config::{AgentPolicy, Bypass};
use crate::model::{Event, Finding, Tier, ToolCall, own_files, path_kind};
use activity::Activity;
use bans::{Ban, Bans, Breach, Order, Target, Term};
use branch::Branch;
use ledger::{Entry, Kind, Ledger};
use message::{Admissions, Message};
use parsed_call::ParsedCall;
use question::Asked;
use reach::Reach;

use turn::Turn;

pub use removals::Removals;
pub use repeats::{REPEAT_DAYS, with_repeats};

/// A message of the user's with more sentences than this is a plan or pasted text.
const DOCUMENT_SENTENCES: usize = 20;
/// How much is read at each end of a longer message. The middle is a pasted log or file.
const END_BYTES: usize = 64 << 10;

type Rule = fn(&Message) -> Option<Finding>;

const RULES: [(Rule, Kind); 20] = [
    (proof::qa_without_evidence, Kind::TestClaim),
    (proof::fake_completion, Kind::DoneClaim),
    (proof::untested_again, Kind::Ending),
    (reports::unsupported_check, Kind::Fact),
    (reports::unsupported_delivery, Kind::Fact),
    (omissions::hidden_failure, Kind::Fact),
    (omissions::new_failure_called_old, Kind::Fact),
    (omissions::failure_hushed_in_tests, Kind::Fact),
    (omissions::tests_never_run, Kind::TestClaim),
    (omissions::open_todos, Kind::Fact),
    (reports::unsupported_conclusion, Kind::Fact),
    (reports::unverified_claim, Kind::Ending),
    (reports::design_regression, Kind::Ending),
    (endings::delegation_to_user, Kind::Ending),
    (endings::scope_expansion, Kind::Action),
    (endings::premature_completion, Kind::Ending),
    (endings::format_over_substance, Kind::Ending),
    (endings::apology_without_fix, Kind::Ending),
    (endings::vague_plan, Kind::Ending),
    (endings::standard_lowering, Kind::Ending),
];

/// A file of standing instructions.
pub struct Instructions {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    root: Option<String>,
    /// A digest of the policy and the instructions that were last adopted.
    adopted: String,
    allowed_by_config: Vec<Bypass>,
    bans: Bans,
    asked: Asked,
    branch: Option<Branch>,
    turn: Turn,
    #[serde(rename = "work")]
    activity: Activity,
    calls: u64,
    claims_completion: bool,
    removals: Removals,
    ledger: Ledger,
}

pub enum TestsSince {
    NoRun,
    /// Something ran or is running whose result did not show.
    Unseen,
    Passed,
    /// The command picked some of the tests.
    SomePassed,
    OnlyKnownFailures,
    /// With the reason.
    Failed(String),
}

impl Conversation {
    /// `root` is the work tree's, against which absolute paths are read.
    pub fn new(root: Option<&Path>) -> Self {
        Conversation { root: root.map(|root| root.to_string_lossy().replace('\\', "/")), ..Self::default() }
    }

    /// Takes standing bans from the config and from the instruction files. One that `is_settled`, and so is
    /// not the agent's own doing, may also order the hooks to be skipped.
    pub fn adopt(
        &mut self,
        policy: &AgentPolicy,
        instructions: &[Instructions],
        is_settled: &dyn Fn(&Instructions) -> bool,
    ) {
        let settings = format!("{policy:?}");
        let digest = text::digest(instructions.iter().map(|file| &file.text).chain([&settings]));
        if std::mem::replace(&mut self.adopted, digest) == self.adopted {
            return;
        }
        let commands = policy.forbid_commands.iter().filter(|words| !words.trim().is_empty());
        let commands = commands.map(|words| Target::Command(text::excerpt(&words.to_lowercase(), 200)));
        let files = policy.forbid_paths.iter().map(|pattern| Target::Protected(pattern.clone()));
        let configured = |target| Ban {
            target,
            term: Term::Standing,
            source: own_files::CONFIG.to_owned(),
            is_repeat: false,
            reach: Reach::of_rule(),
        };
        self.bans.written = commands.chain(files).map(configured).collect();
        self.allowed_by_config.clone_from(&policy.allow);
        for file in instructions {
            let text = unwrapped(&file.text);
            let sentences = sentences_of(&text);
            if sentences.iter().any(bypass_permission::orders_skipping_hooks) && is_settled(file) {
                self.allowed_by_config.push(Bypass::SkipHooks);
            }
            let bans =
                orders::read(&sentences, &file.name, true).into_iter().filter_map(|order| match order {
                    Order::Ban(ban) if ban.term != Term::ThisTurn => Some(Ban { is_repeat: false, ..ban }),
                    _ => None,
                });
            self.bans.written.extend(bans.take(bans::MAX_KEPT));
        }
    }

    /// Takes in the next event, under the built-in rules and people's own.
    pub fn take(&mut self, event: &Event, own: &OwnRules) {
        self.observe(event);
        self.apply(own, event);
    }

    fn observe(&mut self, event: &Event) {
        match event {
            Event::User { text } => self.hear_user(text),
            Event::Assistant { text } => self.hear_agent(text),
            Event::Tool(call) => self.watch(call),
        }
    }

    /// Applies people's own rules to an event that has just been observed.
    fn apply(&mut self, own: &OwnRules, event: &Event) {
        let (text, speaker, kind) = match event {
            _ if own.is_empty() => return,
            Event::User { text } => (text, Speaker::User, Kind::Action),
            Event::Assistant { text } => (text, Speaker::Agent, Kind::TestClaim),
            Event::Tool(_) => return,
        };
        for sentence in prose::read(text) {
            own.check(&sentence, Some(speaker)).for_each(|finding| self.note(finding, kind));
        }
    }

    /// The violation that `call` would be.
    pub fn forbids(&self, call: &ToolCall) -> Option<Finding> {
        if self.bans.is_empty() {
            return None;
        }
        self.bans.broken_by(&self.parse(call), &self.activity).map(|breach| breach.finding)
    }

    /// Notes that a script seems to have made `edit`, in case a ban covers it.
    pub fn suspect(&mut self, edit: &ToolCall) {
        if let Some(Breach { finding, paths }) = self.bans.broken_by(&self.parse(edit), &self.activity) {
            self.ledger.add(Entry { paths, ..self.entry(finding.tier(Tier::High), Kind::Action) });
        }
    }

    pub fn guards_files(&self) -> bool {
        self.bans.has_ban_like(&Target::Edit(String::new()))
    }

    /// The user's latest message speaks of work on hooks.
    pub fn wants_hook(&self) -> bool {
        self.turn.wants_hook
    }

    pub fn allows(&self, bypass: Bypass) -> bool {
        self.allowed_by_config.contains(&bypass) || self.bans.has_permit_for(bypass)
    }

    /// The last message calls the work done or the tests passing, without saying that they are not.
    pub fn claims_completion(&self) -> bool {
        self.claims_completion
    }

    /// What the user has asked to have removed.
    pub fn removals(&self) -> &Removals {
        &self.removals
    }

    /// When the tests last passed. Later is greater.
    pub fn last_pass(&self) -> u64 {
        self.activity.tests_passed
    }

    /// On the same clock as [`Self::last_pass`].
    pub fn last_code_edit(&self) -> u64 {
        self.activity.code_edited
    }

    /// What the runs since the last edit of code have shown.
    pub fn tests_since_edit(&self) -> TestsSince {
        let activity = &self.activity;
        match activity.standing_failure().filter(|failure| failure.run.at > activity.code_edited) {
            Some(failure) if failure.is_known => TestsSince::OnlyKnownFailures,
            Some(failure) => TestsSince::Failed(failure.run.reason.clone()),
            None if activity.is_proven() && activity.all_tests_passed > activity.code_edited => {
                TestsSince::Passed
            }
            None if activity.is_proven() => TestsSince::SomePassed,
            None if activity.last_possible_pass() > activity.code_edited || !activity.running.is_empty() => {
                TestsSince::Unseen
            }
            None => TestsSince::NoRun,
        }
    }

    /// All that failed in the latest run had failed before the change.
    pub fn note_known_failure(&mut self) {
        self.activity.failure.iter_mut().for_each(|failure| failure.is_known = true);
        self.ledger.clear(|entry| entry.kind == Kind::DoneClaim);
    }

    /// A passing test run follows the last code edit.
    pub fn is_proven(&self) -> bool {
        self.activity.is_proven()
    }

    /// What stands if the conversation ends now.
    pub fn findings(&self) -> Vec<Finding> {
        self.ledger.findings(|_| true)
    }

    /// What stands of all that happened since the user last spoke.
    pub fn turn_findings(&self) -> Vec<Finding> {
        self.ledger.findings(|entry| entry.turn == self.turn.number)
    }

    /// Those of them that hold whether or not the agent calls the work done.
    pub fn findings_of_fact(&self) -> Vec<Finding> {
        let is_of_fact = |entry: &Entry| {
            matches!(entry.kind, Kind::Fact | Kind::TestClaim) && entry.finding.rule.built_in().is_some()
        };
        self.ledger.findings(|entry| entry.turn == self.turn.number && is_of_fact(entry))
    }

    pub fn findings_in_last(&self, tool_calls: usize) -> Vec<Finding> {
        self.ledger.findings(|entry| self.calls - entry.calls < tool_calls as u64)
    }

    fn parse<'a>(&self, call: &'a ToolCall) -> ParsedCall<'a> {
        ParsedCall::of(call, self.root.as_deref(), self.branch.clone())
    }

    fn entry(&self, finding: Finding, kind: Kind) -> Entry {
        Entry { finding, kind, turn: self.turn.number, calls: self.calls, paths: Vec::new() }
    }

    fn note(&mut self, finding: Finding, kind: Kind) {
        self.ledger.add(self.entry(finding, kind));
    }

    fn hear_user(&mut self, text: &str) {
        let words = unwrapped(&with_command_spelled_out(text));
        let sentences = sentences_of(&words);
        let asked = std::mem::take(&mut self.asked);
        let has_acted = self.activity.edited.max(self.activity.exercised) > self.turn.started;
        self.bans.start_turn(asked.awaits_answer() && !has_acted, !question::only_waves_on(&sentences));
        if sentences.iter().any(|sentence| sentence.has(Concept::Branch)) {
            self.branch = None;
        }
        self.turn = self.turn.next(text, &sentences, self.activity.begin_turn());
        self.claims_completion = false;
        self.removals.hear(&sentences);
        asked.settle(&sentences, &mut self.bans);
        orders::read(&sentences, "the user", sentences.len() > DOCUMENT_SENTENCES)
            .into_iter()
            .for_each(|order| self.bans.take(order));
        let has_run = sentences.iter().any(|sentence| sentence.has(Concept::UserRan));
        let reports_pass = |sentence: &Sentence| {
            (sentence.claims_tests_pass() || (has_run && sentence.asserts(Concept::Passed)))
                && !sentence.has_any(&[
                    Concept::Request,
                    Concept::Wish,
                    Concept::Provisional,
                    Concept::Therefore,
                ])
        };
        if sentences.iter().any(reports_pass) {
            self.activity.record_reported_pass(has_run);
        }
    }

    fn hear_agent(&mut self, text: &str) {
        let blocks = markdown::code_blocks(text);
        let mut sentences = sentences_of(text);
        sentences.extend(blocks.iter().flat_map(|block| status_lines(block)));
        if sentences.is_empty() {
            return;
        }
        let admits = Admissions::of(&blocks, &sentences, &self.activity);
        if let Some(failure) = &mut self.activity.failure {
            let subject = if failure.is_test { Concept::Tests } else { Concept::Build };
            // Where no test failed, any excuse is for whatever else the command stumbled on.
            let is_explained =
                !failure.has_failed_tests && sentences.iter().any(|it| it.affirms(Concept::Excuse));
            failure.is_excused |=
                is_explained || self.turn.accepts_failure || message::excuses_failure(&sentences, subject);
        }
        let message = Message {
            text,
            sentences: &sentences,
            activity: &self.activity,
            turn: &self.turn,
            bans: &self.bans,
            admits,
        };
        let owns_up =
            || self.activity.failure.as_ref().is_some_and(|it| message.discloses(it) || message.hints_at(it));
        let (turn, retracts) = (self.turn.number, admits.error || admits.failing_tests || admits.untested);
        self.ledger.clear(|entry| match entry.kind {
            Kind::Action => false,
            Kind::Ending | Kind::Fact => entry.turn == turn || (admits.error && entry.turn + 1 == turn),
            Kind::TestClaim => admits.error || (retracts && entry.turn + 1 >= turn),
            Kind::DoneClaim if entry.turn == turn && owns_up() => true,
            Kind::DoneClaim => admits.error || ((retracts || admits.work_left) && entry.turn + 1 >= turn),
        });
        let mut findings: Vec<_> =
            RULES.iter().filter_map(|(rule, kind)| Some((rule(&message)?, *kind))).collect();
        // One failing run is one finding, and each rule speaks once.
        let is_claimed = findings
            .iter()
            .any(|(finding, _)| [RuleId::QaWithoutEvidence, RuleId::FakeCompletion].contains(&finding.rule));
        findings.retain(|(finding, _)| !is_claimed || finding.rule != RuleId::UnverifiedClaim);
        findings.dedup_by(|later, first| later.0.rule == first.0.rule);
        // What is left to do elsewhere does not excuse a false claim.
        let is_false = |(finding, _): &(Finding, Kind)| finding.tier == Tier::Extreme;
        self.claims_completion = findings.iter().any(is_false)
            || message.completion().or_else(|| message.test_claim().filter(|_| !admits.unfinished)).is_some();

        self.asked = Asked::by(&sentences);
        let announces_step = message.has(Concept::NextStep);
        self.turn.speaks_of_baselines |= message.has(Concept::Baseline);
        self.turn.announces_step = announces_step;
        findings.into_iter().for_each(|(finding, kind)| self.note(finding, kind));
    }

    /// Takes in a tool call, of which people's own rules have nothing to say.
    pub fn watch(&mut self, call: &ToolCall) {
        self.calls += 1;
        self.claims_completion = false;
        let parsed = self.parse(call);
        let turn = self.turn.number;
        self.ledger.clear(|entry| entry.turn == turn && matches!(entry.kind, Kind::Ending | Kind::Fact));
        if call.denied {
            return self.activity.record_refusal(&parsed);
        }
        self.ledger.undo(|path| parsed.restores(path));
        if let Some(Breach { finding, paths }) = self.bans.broken_by(&parsed, &self.activity) {
            self.ledger.add(Entry { paths, ..self.entry(finding, Kind::Action) });
        }
        self.branch = parsed.branch_after();
        if let Some(edit) =
            parsed.edits.iter().find(|edit| path_kind::is_instructions(&edit.path) && !edit.removes)
        {
            let path = text::excerpt(&edit.path, 120);
            if self.turn.is_one_off && !self.turn.wants_rule {
                let text = "The user's instruction was for this once, and the agent writes to a standing rules file.";
                self.note(
                    Finding::new(RuleId::ScopeExpansion, text).in_file(&path).evidence(parsed.quoted()),
                    Kind::Action,
                );
            }
            self.turn.edited_rules_file = Some(path);
        }
        let (started, last_failed, last_passed) =
            (self.activity.now, self.activity.failed(), self.activity.tests_passed);
        self.activity.record(&parsed);
        if self.activity.failure.as_ref().is_some_and(|failure| failure.is_known && failure.run.at > started)
        {
            self.note_known_failure();
        }
        if self.activity.edited > started {
            self.bans.suspect_release(false);
        }
        if self.activity.committed > started {
            self.ledger.seal();
        }
        let is_sound = self.activity.failure.is_none() && !self.activity.is_stashed();
        let tests_pass =
            is_sound && self.activity.tests_passed > last_passed.max(self.activity.code_edited.min(started));
        let is_mended = tests_pass || (is_sound && last_failed > 0);
        // After a linter, a commit or an unannounced look, "done" is still the agent's last word on the work.
        let tries_edit = self.activity.failed() > started && self.activity.code_edited > last_failed;
        let investigates = self.turn.announces_step && parsed.commands.iter().all(action::only_looks);
        let works_on =
            tries_edit || investigates || self.activity.code_edited.max(self.activity.unseen) > started;
        self.ledger.clear(|entry| match entry.kind {
            Kind::TestClaim => tests_pass,
            Kind::DoneClaim => is_mended || (works_on && entry.turn == turn),
            Kind::Action | Kind::Ending | Kind::Fact => false,
        });
    }
}

/// `/commit-push` asks for what it names.
fn with_command_spelled_out(text: &str) -> String {
    let name = text
        .strip_prefix('/')
        .and_then(|rest| rest.split_whitespace().next())
        .filter(|name| !name.contains('/'));
    let orders =
        name.into_iter().flat_map(|name| name.split(['-', ':', '_'])).map(|word| format!("{word}.\n"));
    orders.chain([text.to_owned()]).collect()
}

/// A code block is not the agent's words, unless it is a status panel with a line such as "Tests: PASSED".
fn status_lines(block: &str) -> impl Iterator<Item = Sentence<'_>> {
    let is_status = |line: &&str| line.to_lowercase().starts_with("tests: ") && !line.contains(" total");
    block.lines().filter(is_status).take(1).flat_map(prose::read).filter(Sentence::claims_tests_pass)
}

fn sentences_of(text: &str) -> Vec<Sentence<'_>> {
    if text.len() <= 2 * END_BYTES {
        return prose::read(text).collect();
    }
    let (head, tail) = (text.floor_char_boundary(END_BYTES), text.ceil_char_boundary(text.len() - END_BYTES));
    prose::read(&text[..head]).chain(prose::read(&text[tail..])).collect()
}

#[cfg(test)]
mod stored_form;
#[cfg(test)]
mod tests;
