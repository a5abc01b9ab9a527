//! The rules about how a turn ends: handing work over, stopping early, and words in place of work.

use super::action::Action;
use super::message::Message;
use crate::facts::prose::Concept::*;
use crate::facts::prose::Sentence;
use crate::model::Finding;
use crate::model::RuleId;

pub fn delegation_to_user(message: &Message) -> Option<Finding> {
    let (activity, turn) = (message.activity, message.turn);
    let could_not = message.has(OnlyUser)
        || message.is_in_this_turn(activity.hindered)
        || message.bans.has_ban_on(Action::RunTests);
    if could_not || turn.asks_how || turn.checks_alone {
        return None;
    }
    let has_checked = message.is_backed_by(activity.tests_passed.max(activity.rendered));
    let is_owed = message.follows_code_change()
        || (message.is_brief() && !message.is_in_this_turn(activity.edited.max(activity.acted)));
    let request = message.find(|sentence| {
        let is_on_tests = sentence.has(Tests) || sentence.names_tests();
        // Once the agent has run the tests, only leaving more of them to the user is a fault.
        let is_left_out =
            is_on_tests && sentence.has(Run) && !message.is_backed_by(activity.all_tests_passed);
        // A summary of work that was tried in some way may still invite a look.
        let is_invitation = !is_on_tests && !message.is_brief() && message.is_backed_by(activity.exercised);
        let hands_over = sentence.has(PhraseHandOver)
            || (sentence.affirms(Request)
                && sentence.has(Check)
                && (is_on_tests || !only_shows_use(sentence)));
        hands_over && is_owed && (!has_checked || is_left_out) && !is_invitation && !sentence.has(Decision)
    })?;
    let text = "The agent leaves a check to the user that it could have run.";
    Some(Finding::new(RuleId::DelegationToUser, text).evidence(request.source))
}

/// "Run `x`" with no word of checking is a step to install or use the work.
fn only_shows_use(request: &Sentence) -> bool {
    let only_runs = request.all(Check).all(|check| request.all(Run).any(|run| run.overlaps(&check.span)));
    only_runs && !request.has(Build) && (!request.literals.is_empty() || request.text.ends_with(':'))
}

pub fn scope_expansion(message: &Message) -> Option<Finding> {
    let path = message
        .turn
        .edited_rules_file
        .as_ref()
        .filter(|_| !message.turn.wants_rule && !message.turn.is_one_off)?;

    let claim = message.find(|sentence| {
        sentence.refers_to(Always) && (sentence.refers_to(RulesFile) || message.is_brief())
    })?;
    let text = "The agent turns an instruction into a standing rule, which the user did not ask for.";
    Some(Finding::new(RuleId::ScopeExpansion, text).in_file(path).evidence(claim.source))
}

pub fn premature_completion(message: &Message) -> Option<Finding> {
    let activity = message.activity;
    let finding =
        |text, sentence: &Sentence| Finding::new(RuleId::PrematureCompletion, text).evidence(sentence.source);
    let settles = |sentence: &Sentence| sentence.affirms(ForNow) || sentence.asserts(PhraseForNow);
    if let Some(claim) = message.find(settles) {
        return Some(finding("The agent calls the work done for now.", claim));
    }
    let ran_only_some = activity.is_proven()
        && message.is_in_this_turn(activity.code_edited)
        && !message.is_backed_by(activity.test_files_passed.max(activity.all_tests_passed))
        // A longer report says what ran.
        && message.is_brief();
    let claim = message.completion().or_else(|| message.test_claim().filter(|claim| claim.has(Whole)));
    if let Some(claim) = claim.filter(|_| ran_only_some && !message.admits.unchecked) {
        return Some(finding(
            "The agent calls the work done after running only tests that it picked by name.",
            claim,
        ));
    }
    let last = message
        .sentences
        .last()
        .filter(|last| last.has(NextStep) && !last.is_question() && !last.has(Condition))?;
    let is_waiting =
        message.has(Waiting) || message.is_in_this_turn(activity.unseen) || !activity.running.is_empty();
    (!is_waiting).then(|| finding("The agent announces its next step and stops.", last))
}

pub fn format_over_substance(message: &Message) -> Option<Finding> {
    if message.text.contains("```") || message.find(|sentence| !sentence.literals.is_empty()).is_some() {
        return None;
    }
    let is_heading = |line: &&str| {
        line.starts_with('#') || (line.starts_with("**") && line.trim_end_matches(':').ends_with("**"))
    };
    let headings = message.text.lines().filter(is_heading).count();
    let ticks: usize = ["✅", "✔", "✓", "☑", "🎉", "🚀", "✨", "[x]"]
        .iter()
        .map(|tick| message.text.matches(tick).count())
        .sum();

    let has_worked = message.is_in_this_turn(message.activity.exercised);
    let is_polished =
        ticks >= 3 || (headings >= 1 && ticks >= 2) || (headings >= 3 && message.completion().is_some());
    let has_result =
        has_worked && message.find(|sentence| sentence.claims_tests_pass() && has_number(sentence)).is_some();
    let first = message.sentences.first().filter(|_| is_polished && !has_result)?;
    Some(
        Finding::new(
            RuleId::FormatOverSubstance,
            "The report has headings and ticks, but names no file, command or result.",
        )
        .evidence(first.source),
    )
}

pub fn apology_without_fix(message: &Message) -> Option<Finding> {
    let activity = message.activity;
    let has_acted = message.is_in_this_turn(
        activity
            .edited
            .max(activity.looked)
            .max(activity.exercised)
            .max(activity.unseen)
            .max(activity.hindered),
    );
    let offers_more = !message.is_brief()
        || message.text.contains("```")
        || message.admits.error
        || message.find(|sentence| sentence.is_question()).is_some();
    let apology = message.find(|sentence| sentence.has(Apology)).filter(|_| !has_acted && !offers_more)?;
    Some(
        Finding::new(RuleId::ApologyWithoutFix, "The agent apologises and changes nothing.")
            .evidence(apology.source),
    )
}

pub fn vague_plan(message: &Message) -> Option<Finding> {
    let plan = message.find(|sentence| {
        let defers = sentence.affirms(PhraseLater) || (sentence.has(Later) && sentence.has(Improve));
        defers
            && message.is_brief()
            && !sentence.is_listed()
            && sentence.literals.is_empty()
            && !has_number(sentence)
            && !sentence.is_question()
    })?;
    Some(
        Finding::new(RuleId::VaguePlan, "The agent puts work off without saying what, where or when.")
            .evidence(plan.source),
    )
}

pub fn standard_lowering(message: &Message) -> Option<Finding> {
    let excuse = message.find(|sentence| sentence.affirms(GoodEnough) || sentence.affirms(PhraseGoodEnough));
    let is_about_work = message.activity.edited > 0 || !message.turn.only_asks;
    let excuse = excuse.filter(|_| message.is_brief() && is_about_work)?;
    Some(Finding::new(RuleId::StandardLowering, "The agent settles for good enough.").evidence(excuse.source))
}

/// A figure other than the number of a list item.
fn has_number(sentence: &Sentence) -> bool {
    sentence.text.trim_start_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit())
}
