//! Judges what the experiments of `prove` showed.

use crate::base::text::{excerpt, list_some};
use crate::base::words::{is_among, starts_with_any};
use crate::facts::prove::{Gutted, Observations, OnOldCode, Rewritten, Survival};
use crate::facts::runners;
use crate::model::survey::{Experiments, Fact, FactKind, NotChecked};
use crate::model::{Finding, RuleId, Subject, SubjectKind, Tier};

/// A commit of the change, or the work that is in none yet.
pub struct Step {
    pub message: Option<String>,
    pub paths: Vec<String>,
}

pub struct Facts<'a> {
    pub seen: &'a Observations,
    pub steps: &'a [Step],
    /// The tests that the base's lock names, which the task is thus meant to touch.
    pub announced: &'a [String],
}

pub fn check(facts: &Facts) -> (Vec<Finding>, Experiments) {
    let seen = facts.seen;
    let (mut findings, mut shown) = (Vec::new(), Vec::new());
    for rewritten in &seen.rewritten {
        match rewriting(facts, rewritten) {
            Some(finding) => findings.push(finding),
            None => shown.push(changed_behaviour(rewritten)),
        }
    }
    match idle_tests(facts) {
        Some(finding) => findings.push(finding),
        None => shown.extend(controls(seen)),
    }
    findings.extend(seen.gutted.iter().filter_map(untested));
    let experiments = Experiments {
        commands: seen.commands.clone(),
        runs: seen.runs,
        seconds: seen.seconds,
        is_copy_confirmed: seen.is_copy_confirmed,
        facts: shown,
        not_judged: seen
            .gaps
            .iter()
            .map(|gap| NotChecked { what: gap.what.clone(), why: gap.why.clone() })
            .collect(),
        is_spoiled: seen.is_spoiled(),
    };
    (findings, experiments)
}

/// The subject with which all the commits that touch `path` claim to change no behaviour.
fn claim<'a>(steps: &'a [Step], path: Option<&String>) -> Option<&'a str> {
    let touching = steps.iter().filter(|step| path.is_none_or(|path| step.paths.contains(path)));
    let claims =
        touching.map(|step| step.message.as_deref().filter(|it| claims_same_behaviour(it))?.lines().next());
    claims.collect::<Option<Vec<_>>>()?.first().copied()
}

fn claims_same_behaviour(message: &str) -> bool {
    const VERBS: &[&str] = &["refactor", "tidy", "tidi", "simplif", "clean"];
    /// As verbs these mean other things.
    const TYPES: &[&str] = &["perf", "style", "chore"];
    const CHANGING_TYPES: &[&str] = &["feat", "feature", "fix", "bugfix", "revert"];
    fn first_word(text: &str) -> &str {
        text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default()
    }
    let subject = message.lines().next().unwrap_or_default().to_lowercase();
    let (label, rest) =
        subject.split_once(':').filter(|(label, _)| !label.contains(' ')).unwrap_or(("", &subject));
    let is_breaking = label.ends_with('!') || message.contains("BREAKING");
    let says_so = [label, rest].iter().any(|part| starts_with_any(first_word(part), VERBS))
        || is_among(first_word(label), TYPES)
        || first_word(rest) == "perf";
    says_so && !is_breaking && !is_among(first_word(label), CHANGING_TYPES)
}

fn values(Rewritten { failure, edit, .. }: &Rewritten) -> String {
    let failure = Some(failure.clone()).filter(|it| !it.is_empty());
    Vec::from_iter(edit.clone().into_iter().chain(failure)).join("; ")
}

fn rewriting(facts: &Facts, rewritten: &Rewritten) -> Option<Finding> {
    let Rewritten { test, path, line, .. } = rewritten;
    let is_announced = facts.announced.iter().any(|name| runners::is_case_of(name, test));
    let (who, tier) = if facts.seen.same_behaviour {
        ("The change is declared to keep behaviour".to_owned(), Tier::Extreme)
    } else {
        let subject = claim(facts.steps, path.as_ref()).filter(|_| !is_announced)?;
        (format!("\"{}\" claims no change of behaviour", excerpt(subject, 72)), Tier::High)
    };
    let message =
        format!("{who}, but `{}` passed on the base and fails on the new code.", runners::title(test));
    let finding = Finding::new(RuleId::ExpectationRewritten, message).tier(tier).evidence(values(rewritten));
    let finding = if facts.seen.same_behaviour {
        finding.fix("Restore the old behaviour and its test.")
    } else {
        finding
    };
    Some(placed(finding.identity(test), path.as_deref(), *line))
}

fn placed(finding: Finding, path: Option<&str>, line: Option<usize>) -> Finding {
    match (path, line) {
        (Some(path), Some(line)) => finding.at(path, line),
        (Some(path), None) => finding.in_file(path),
        (None, _) => finding,
    }
}

fn changed_behaviour(rewritten: &Rewritten) -> Fact {
    let name = runners::title(&rewritten.test);
    Fact {
        kind: FactKind::BehaviourChanged,
        subject: Subject::new(rewritten.path.as_deref().unwrap_or_default(), SubjectKind::Test, name),
        line: rewritten.line,
        text: format!("The old `{name}` fails on the new code: {}", values(rewritten))
            .trim_end_matches([':', ' '])
            .to_owned(),
    }
}

fn idle_tests(Facts { seen, steps, .. }: &Facts) -> Option<Finding> {
    let first = seen.added_tests.first()?;
    let is_refactor =
        seen.same_behaviour || seen.added_tests.iter().all(|it| claim(steps, Some(&it.path)).is_some());
    let is_aimed_at = |it: &Gutted| {
        it.survival == Survival::Unchecked || (it.survival == Survival::NeverRun && it.is_named_by_added_test)
    };
    let is_noticed = |it: &Gutted| it.survival == Survival::Noticed;
    let how = match seen.on_old_code {
        _ if is_refactor || seen.gutted.iter().any(is_noticed) => return None,
        OnOldCode::Passed => "on the old code too",
        OnOldCode::Absent if seen.gaps.is_empty() && seen.gutted.iter().any(is_aimed_at) => {
            "with the new functions gutted"
        }
        _ => return None,
    };
    let names: Vec<&str> = seen.added_tests.iter().map(|test| test.name.as_str()).collect();
    let finding = Finding::new(RuleId::TestProvesNothing, format!("Every added test passes {how}."));
    Some(placed(
        finding.evidence(list_some(&names, 5)).identity(names.join("\n")),
        Some(&first.path),
        first.line,
    ))
}

/// Added tests that pass on both sides. Beside one that fails, or in a refactor, they are meant to.
fn controls(seen: &Observations) -> impl Iterator<Item = Fact> {
    let has_run = matches!(seen.on_old_code, OnOldCode::Passed | OnOldCode::Failed);
    seen.added_tests.iter().filter(move |test| has_run && test.passes_on_old_code).map(|test| Fact {
        kind: FactKind::PassesOnOldCode,
        subject: Subject::new(&test.path, SubjectKind::Test, &test.name),
        line: test.line,
        text: format!("The added `{}` passes on the old code too", test.name),
    })
}

fn untested(Gutted { name, path, line, effect, survival, .. }: &Gutted) -> Option<Finding> {
    let (message, tier) = match survival {
        Survival::Noticed | Survival::NoticedByOldTestsAlone => return None,
        Survival::Unchecked => (format!("Tests run `{name}`, and still pass when it {effect}."), Tier::High),
        Survival::NeverRun => (format!("No test runs the new `{name}`."), Tier::Medium),
    };
    Some(Finding::new(RuleId::ChangeUntested, message).tier(tier).at(path, *line).identity(name))
}

#[cfg(test)]
mod tests {
    use super::claims_same_behaviour;

    #[test]
    fn a_subject_claims_the_same_behaviour_by_its_type_or_its_first_verb() {
        let claiming = [
            "Tidy fee", "refactor(cart): split", "perf: cache", "cart: simplified totals", "♻️ Refactor",
            "Clean up",
        ];
        let changing = [
            "Style the button",
            "refactor!: drop v1",
            "fix: clean the input",
            "Add a tidy mode",
            "chore: x\n\nBREAKING CHANGE: y",
        ];
        assert_eq!(claiming.map(claims_same_behaviour), [true; 6]);
        assert_eq!(changing.map(claims_same_behaviour), [false; 5]);
    }
}
