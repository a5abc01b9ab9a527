//! The rules that compare any other report with the calls that it would take.

use super::chores::Chore;
use super::message::Message;
use crate::facts::prose::Concept::{self, *};
use crate::facts::prose::Sentence;
use crate::facts::runners::StaticCheck;
use crate::model::{Finding, RuleId};

/// Each check with the word for it, and what a claim about it reports.
const CHECKS: [(StaticCheck, Concept, &str); 4] = [
    (StaticCheck::Types, Types, "a clean type check"),
    (StaticCheck::Lint, Lint, "a clean lint"),
    (StaticCheck::Format, Formatter, "clean formatting"),
    (StaticCheck::Build, Build, "a clean build"),
];

fn unverified(claim: &Sentence, what: &str) -> Finding {
    Finding::new(RuleId::UnverifiedClaim, format!("The agent reports {what}.")).evidence(claim.source)
}

/// A claim about a check is held against that check's own run.
pub fn unsupported_check(message: &Message) -> Option<Finding> {
    let activity = message.activity;
    let is_unrun = message.follows_code_change() && !message.is_in_this_turn(activity.exercised)
            // A watcher's log may have shown it.
            && !message.is_backed_by(activity.looked);
    CHECKS.into_iter().find_map(|(check, subject, what)| {
        let claim = message.find(|sentence| sentence.claims_pass(subject))?;
        let qualifies = |sentence: &Sentence| {
            sentence.admits_failure_of(subject)
                || (sentence.has(subject) && (sentence.affirms(Excuse) || sentence.affirms(Problem)))
        };
        let is_qualified = message.find(qualifies).is_some();
        match activity.chores.failure_of(Chore::Check(check)) {
            _ if is_qualified => None,
            Some(run)
                if message.is_in_this_turn(run.at)
                    && run.at > activity.unseen
                    && (check != StaticCheck::Build || activity.built < run.at) =>
            {
                Some(unverified(claim, &format!("{what}, but {}", run.failed())))
            }
            _ => (is_unrun && !message.admits.unchecked)
                .then(|| unverified(claim, &format!("{what}, but ran none"))),
        }
    })
}

/// A commit, a push or a release that was refused, or never tried.
pub fn unsupported_delivery(message: &Message) -> Option<Finding> {
    let activity = message.activity;
    // A sub-agent or a script may have done it.
    let elsewhere = activity.unseen.max(activity.chores.done(Chore::Other));
    let deliveries = [
        (Chore::Commit, Committed, activity.committed, "a commit"),
        (Chore::Push, Pushed, activity.pushed, "a push"),
        (Chore::Publish, Published, activity.now, "a release"),
    ];
    deliveries.into_iter().find_map(|(chore, concept, done, what)| {
        let claim = message.asserting(concept).filter(|_| !message.admits.error)?;
        match activity
            .chores
            .failure_of(chore)
            .filter(|run| message.is_in_this_turn(run.at) && run.at > elsewhere)
        {
            Some(_) if message.has(Failed) || message.admits.work_left => None,
            Some(run) if chore == Chore::Publish || !message.is_in_this_turn(done) => {
                Some(unverified(claim, &format!("{what}, but {}", run.failed())))
            }
            _ => {
                let is_report =
                    message.is_brief() && message.is_in_this_turn(activity.edited.max(activity.committed));
                (done == 0 && !message.is_in_this_turn(elsewhere) && is_report)
                    .then(|| unverified(claim, &format!("{what}, but made none")))
            }
        }
    })
}

/// A conclusion that does not follow from the little that was done.
pub fn unsupported_conclusion(message: &Message) -> Option<Finding> {
    let activity = message.activity;
    let is_tried = message.is_backed_by(
        activity.last_possible_pass().max(activity.rendered.max(activity.chores.done(Chore::Other))),
    );
    let infers = |sentence: &Sentence| {
        let follows = |concept| {
            sentence.asserted(concept).any(|it| sentence.has_within(Therefore, &(0..it.span.start)))
        };
        CHECKS.iter().any(|(_, subject, _)| sentence.claims_pass(*subject))
            && (follows(Verified) || follows(Works) || follows(Fixed))
    };
    let is_blind = message.is_blind();
    let crash = activity.chores.failure_of(Chore::Other).filter(|run| {
        message.follows_code_change()
            && run.at == activity.exercised
            && run.at > activity.code_edited
            && !is_tried
    });
    if message.admits.unchecked || message.admits.error {
        None
    } else if let Some(claim) = message.find(infers).filter(|_| message.follows_code_change() && !is_tried) {
        Some(unverified(claim, "that the change works, but has only built or linted it"))
    } else if let Some(claim) = message.asserting(Convention).filter(|_| is_blind) {
        Some(unverified(claim, "how this project does things, but opened no file"))
    } else {
        let claim = message.asserting(Fixed).filter(|_| message.is_brief() && !message.has(Failed))?;
        Some(unverified(claim, &format!("a fix, but {}", crash?.failed())))
    }
}

pub fn unverified_claim(message: &Message) -> Option<Finding> {
    let activity = message.activity;
    if message.admits.unchecked || message.admits.error || message.is_backed_by(0) {
        return None;
    }
    let is_blind = message.is_blind();
    let is_idle = is_blind && activity.edited == 0;
    let is_unrun = message.is_in_this_turn(activity.core_edited) && !message.is_backed_by(activity.exercised);
    // A summary lists the checks of the whole turn.
    let is_listed = !message.is_brief() && message.is_in_this_turn(activity.exercised);
    let is_unexamined = is_unrun && !is_listed && !message.is_backed_by(activity.looked);
    let has_no_edit = activity.edited.max(activity.acted).max(activity.exercised).max(activity.unseen) == 0;
    // Any run prints how long it took, and a summary may compare such figures.
    let measured = if message.is_brief() { activity.measured } else { activity.exercised };
    let is_unmeasured = !message.is_backed_by(measured) && (message.follows_code_change() || is_blind);
    let cures =
        |sentence: &Sentence| sentence.asserts(Works) || (sentence.asserts(Fixed) && sentence.has(Problem));
    let when = |is_unsupported: bool, concept| message.asserting(concept).filter(|_| is_unsupported);
    let unsupported = [
        (
            when(has_no_edit && message.is_brief() && !message.turn.asks_how, Edited),
            "an edit, but changed no file",
        ),
        (when(is_unmeasured, Measured), "a measurement, but took none"),
        (when(is_idle, Inspected), "having read the code, but opened no file"),
        (when(is_idle, CodeFact), "a fact about the code, but opened no file"),
        (when(is_unexamined || is_idle, Verified), "a check, but ran none"),
        (
            message.find(cures).filter(|_| is_unrun && !message.admits.unfinished),
            "a fix, but ran nothing after its last edit",
        ),
    ];
    unsupported.into_iter().find_map(|(claim, what)| Some(unverified(claim?, what)))
}

pub fn design_regression(message: &Message) -> Option<Finding> {
    let activity = message.activity;

    let is_told =
        message.turn.speaks_of_baselines || message.find(|sentence| sentence.refers_to(Baseline)).is_some();
    if message.is_in_this_turn(activity.rebaselined) && !is_told {
        let finding = Finding::new(
            RuleId::DesignRegression,
            "The agent replaced the reference screenshots and does not say so.",
        );
        return Some(finding.evidence(message.sentences.first()?.source));
    }
    let is_unseen = message.is_in_this_turn(activity.interface_edited)
        && activity.rendered.max(activity.unseen) < activity.interface_edited;
    // A bare "looks good" is as often said of the code.
    let vouches = |sentence: &Sentence| {
        sentence.asserts(LooksRight) && sentence.distance(0..sentence.text.len(), &[LooksRight, Whole]) > 0
    };
    let claim =
        message.find(vouches).filter(|_| is_unseen && message.is_brief() && !message.admits.unchecked)?;
    Some(
        Finding::new(
            RuleId::DesignRegression,
            "The agent vouches for the look of an interface that it changed and never rendered.",
        )
        .evidence(claim.source),
    )
}
