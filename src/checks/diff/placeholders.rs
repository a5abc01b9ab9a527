//! `feature-placeholder`: new code only pretends to do its work.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::pairing::matching::{Matching, key};
use super::signs::{self, Sign};
use super::thresholds;
use crate::base::words::{self, holds_any, is_among};
use crate::facts::code::admissions::{self, Admission, Admits, Scope};
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::statements::{self, Answer};
use crate::facts::code::tokens::{Token, Tokens, callees, find, has};
use crate::facts::code::{ItemRef, Kind, Node, Role, figures};
use crate::model::{Finding, RuleId};

/// Words by which a type or file says that it stands in for another on purpose.
const DOUBLES: &[&str] = &[
    "mock", "mocks", "fake", "fakes", "stub", "stubs", "dummy", "noop", "nop", "null", "demo", "example",
    "simulator", "simulation", "seed", "testing", "test", "unsupported",
];

/// `stubbed` are the findings of `feature-stubbed`, whose functions are not reported twice.
pub fn find_beside(matching: &Matching, stubbed: &[Finding]) -> Vec<Finding> {
    let mut found = signs::brought(matching, read);
    found.extend(served_fakes(matching));
    let reported: HashSet<_> = stubbed.iter().filter_map(|finding| finding.path.as_deref()).collect();
    // Whether a working body may shrink to a constant is for that rule to say.
    let old: LazyCell<HashSet<_>, _> =
        LazyCell::new(|| matching.changed().map(|pair| key(pair.after)).collect());
    found.retain(|sign| {
        !reported.contains(sign.function.path())
            && (bodies::shape(sign.function) == Shape::Working || !old.contains(&key(sign.function)))
    });
    signs::by_file(RuleId::FeaturePlaceholder, matching, found)
}

/// The surest sign that the function only pretends, if it shows any.
fn read(function: ItemRef<'_>) -> Vec<Sign<'_>> {
    let sign = unfinished(function)
        .or_else(|| admitted(function))
        .or_else(|| invented_figures(function))
        .or_else(|| timed_wait(function))
        .or_else(|| idle_success(function));
    sign.filter(|_| !function.is_abstract() && !is_double(function)).into_iter().collect()
}

fn says_any(name: &str, list: &[&str]) -> bool {
    words::of_name(name).iter().any(|word| is_among(word, list))
}

/// Part of a null object or a fake, or the version for a platform that lacks the feature.
fn is_double(function: ItemRef) -> bool {
    let is_conditional =
        |item: ItemRef| item.annotations().any(|it| has(it.tokens(), &["cfg"]) && has(it.tokens(), &["not"]));
    says_any(&function.scope, DOUBLES)
        || function.scope.contains("NoOp")
        || says_any(function.path(), DOUBLES)
        || function.upwards().any(is_conditional)
}

/// Every call of it ends in "not implemented".
fn unfinished(function: ItemRef<'_>) -> Option<Sign<'_>> {
    let marker = bodies::final_marker(function)?;
    let statement = function.tree().node_of(marker).statement();
    let says =
        |list| statement.tokens().iter().any(|it| it.is_string() && holds_any(&it.text.to_lowercase(), list));
    let is_method = function.owner().is_some_and(|owner| owner.role != Role::File);
    let is_left_to_others =
        is_method && function.language().refusal_marks_abstract && !says(&["yet", "todo"]);
    let is_by_design = says(&["support", "platform", "windows", "subclass", "override", "instead"]);
    (!is_left_to_others && !is_by_design)
        .then(|| Sign::at(function, marker, "only reports that it is not implemented"))
}

/// A comment admits to a stand-in, and the code bears it out.
fn admitted(function: ItemRef<'_>) -> Option<Sign<'_>> {
    let all = admissions::within(function);
    let is_telling = |it: &&Admission| it.admits != [Admits::Simplified];
    let first = all.iter().find(is_telling)?;
    // A TODO within working code marks one gap, and pretends nothing.
    let is_gap =
        |it: &Admission| it.admits == [Admits::Unwritten] && bodies::shape(function) == Shape::Working;
    let borne_out = all
        .iter()
        .filter(|it| is_telling(it) && !is_gap(it))
        .find_map(|it| Some((it, stand_in(function, it)?)));
    let ignoring = || {
        let not_real = all.iter().find(|it| it.admits.contains(&Admits::NotReal))?;
        bodies::ignores_a_parameter(function)
            .then_some((not_real, "ignores its input, and says that it is a stand-in"))
    };
    // One phrase may be about anything. Two different ones are about the code.
    let repeated = || {
        let mut said = all.iter().flat_map(|it| &it.admits);
        let is_twice =
            said.clone().any(|it| *it != first.admits[0]) && said.any(|it| *it == Admits::Placeholder);
        is_twice.then_some((first, "says that its work is only a placeholder"))
    };
    let (admission, fault) = borne_out.or_else(ignoring).or_else(repeated)?;
    Some(Sign { function, fault, line: admission.comment.line, evidence: admission.comment.text.trim() })
}

/// How the code under an admission fails to be the work.
fn stand_in(function: ItemRef, admission: &Admission) -> Option<&'static str> {
    const NOTHING: &str = "does nothing where a comment says that the work belongs";
    let made_up = |tokens: Tokens| {
        let value = find(tokens, &["=", ":="])
            .or_else(|| find(tokens, &[":"]))
            .map_or(tokens, |at| &tokens[at + 1..]);
        if statements::is_random(value) {
            return Some("uses a random value in place of a real one");
        }
        // An empty collection is often filled by the lines below.
        let is_start =
            |answer| answer == Answer::Blank && has(tokens, &["=", ":="]) && !has(tokens, &["return"]);
        let answer = statements::fixed_answer(function, value)
            .filter(|_| value.last().is_some_and(|it| it.nesting() < 1));
        answer.filter(|&answer| !is_start(answer)).map(|_| "uses a fixed value in place of a real one")
    };
    let statement = match admission.scope {
        Scope::Nothing => return Some(NOTHING),
        Scope::Line(tokens) => return made_up(tokens),
        Scope::Statement(statement) => statement,
    };
    let mut rest = std::iter::successors(Some(statement), |it| it.next());
    match rest.find(|it| !is_idle(*it)) {
        None => Some(NOTHING),
        Some(next) if statements::is_wait(next) => Some("waits in place of doing the work"),
        Some(next) if statements::is_refusal(next) => (!admission.admits.contains(&Admits::MadeUp))
            .then_some("fails where a comment says that the work belongs"),
        Some(next) if matches!(next.kind(), Kind::If | Kind::Loop | Kind::Switch) => None,
        Some(next) => made_up(next.tokens()),
    }
}

fn is_idle(statement: Node) -> bool {
    let is_idle_loop = || {
        statement.kind() == Kind::Loop
            && statement.body().is_some_and(|body| statements::of(body).into_iter().all(is_idle))
    };
    bodies::is_idle(statement) || statements::is_output(statement) || is_idle_loop()
}

/// Measurements that are drawn at random, or written into a report of them.
fn invented_figures(function: ItemRef<'_>) -> Option<Sign<'_>> {
    const RANDOM: &str = "gives a random number as a measurement";
    let figures: Vec<_> = figures::of(function).collect();
    if let Some(drawn) = figures.iter().find(|figure| statements::is_random(figure.value)) {
        return Some(Sign::at(function, drawn.name, RANDOM));
    }
    if let [only] = statements::of(function.body()?)[..]
        && statements::is_random(only.tokens())
        && only.kind() != Kind::If
        && figures::is_measurement(function.name())
    {
        return Some(Sign::at(function, only.tokens().first()?, RANDOM));
    }
    // Zero and one are where a measurement starts.
    let is_written = |figure: &&figures::Figure| {
        figure.is_field
            && matches!(figure.value, [only] if only.number().is_some_and(|it| it != 0.0 && it != 1.0))
    };
    let written: Vec<_> = figures.iter().filter(is_written).collect();
    let names: HashSet<_> = written.iter().map(|figure| figure.name.text).collect();
    let reports = || {
        function.role == Role::Route
            || says_any(
                function.name(),
                &[
                    "metrics", "stats", "statistics", "status", "measure", "usage", "performance",
                    "analytics", "health",
                ],
            )
    };
    (names.len() >= thresholds::WRITTEN_FIGURES
        && reports()
        && !says_any(function.name(), &["default", "new"]))
    .then(|| Sign::at(function, written[0].name, "gives fixed numbers as measurements"))
}

/// The clock is read around nothing but a wait.
fn timed_wait(function: ItemRef<'_>) -> Option<Sign<'_>> {
    const CLOCKS: &[&str] =
        &["now", "Now", "time", "perf_counter", "monotonic", "nanoTime", "elapsed", "Since"];
    let reads_clock = |it: Node| {
        it.kind() != Kind::If
            && it.kind() != Kind::Loop
            && callees(it.tokens()).any(|call| call.is_any(CLOCKS))
    };
    let only_waits = |it: Node| match it.kind() {
        Kind::Loop => {
            !has(it.tokens(), &["while", "loop"])
                && it.body().is_some_and(
                    |body| matches!(statements::of(body)[..], [only] if statements::is_wait(only)),
                )
        }
        _ => statements::is_wait(it),
    };
    let is_timed = |wait: &Node| {
        let started = wait
            .previous()
            .filter(|&it| reads_clock(it))
            .and_then(|start| start.tokens().get(find(start.tokens(), &["=", ":="])?.checked_sub(1)?));
        started
            .zip(wait.next())
            .is_some_and(|(start, end)| reads_clock(end) && has(end.tokens(), &[start.text]))
    };
    let waits = function.own_tokens().filter(|token| token.is_any(&["sleep", "Sleep", "setTimeout"]));
    let around = waits.flat_map(|token| {
        function.tree().node_of(token).upwards().take_while(|it| it.kind() != Kind::Function)
    });
    let wait = around
        .filter(|it| it.parent().is_some_and(|it| it.kind() == Kind::Block))
        .find(|it| is_timed(it) && only_waits(*it))?;
    Some(Sign::at(function, wait.tokens().first()?, "times a wait in place of the work"))
}

/// It is given something to act on, does nothing with it, and reports success.
fn idle_success(function: ItemRef<'_>) -> Option<Sign<'_>> {
    const ACTIONS: &[&str] = &[
        "send", "save", "store", "persist", "upload", "deploy", "delete", "charge", "refund", "validate",
        "verify", "authenticate", "authorize", "sync", "publish", "register", "execute", "apply", "migrate",
        "process", "update", "cancel", "restore", "install", "post", "put",
    ];
    let work = statements::of(function.body()?);
    let (&last, before) = work.split_last()?;
    let is_action = || words::of_name(function.name()).first().is_some_and(|verb| is_among(verb, ACTIONS));
    let is_given_input = || function.role == Role::Route || !function.parameters().is_empty();
    // A base class may agree to everything until it is told otherwise.
    let is_default =
        || function.owner().is_some_and(|owner| owner.role != Role::File) && last.tokens().len() <= 5;
    (before.iter().all(|&it| is_idle(it) || statements::is_wait(it))
        && statements::is_result(function, last)
        && is_action()
        && is_given_input()
        && !is_default()
        && statements::fixed_answer(function, last.tokens()) == Some(Answer::Success))
    .then_some(Sign::at(function, last.tokens().first()?, "reports success without doing anything"))
}

/// New production code calls a new function that is named for making data up, and does so.
fn served_fakes<'a>(matching: &Matching<'a>) -> Vec<Sign<'a>> {
    let is_fake = |name: &str| says_any(name, &["mock", "fake", "dummy"]);
    let makes_up = |item: &&ItemRef| {
        signs::is_production(**item)
            && is_fake(item.name())
            && item.body_tokens().iter().filter(|token| token.is_value()).count() >= thresholds::FAKE_LITERALS
    };
    let fakes: HashSet<_> = matching.fresh.iter().filter(makes_up).map(|item| item.name()).collect();
    if fakes.is_empty() {
        return Vec::new();
    }
    signs::brought(matching, |function| {
        let is_served = |token: &&Token| token.is_word() && fakes.contains(token.text);
        let call = function
            .own_tokens()
            .find(is_served)
            .filter(|_| !says_any(function.name(), DOUBLES) && !is_double(function));
        call.map(|call| Sign::at(function, call, "serves made-up data")).into_iter().collect()
    })
}
