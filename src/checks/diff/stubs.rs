//! `feature-stubbed`: a working body now only stands in for the work.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::excuses::{Excuse, Ledger};
use super::findings::{report, tier};
use super::pairing::likeness::{Bag, Term};
use super::pairing::matching::{Gain, Matching, Pair, key};
use super::stubbed_parts;
use super::subject;
use super::thresholds;
use super::wording::describe;
use crate::base::words::{holds_any, is_among, starts_with_any};
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::tokens::{Token, callees, fingerprint, has, plain};
use crate::facts::code::{Comment, ItemRef, Node, Role};
use crate::model::{Finding, RuleId};

const RELEASING_METHODS: &[&str] =
    &["close", "flush", "dispose", "destroy", "cleanup", "teardown", "shutdown", "release", "drop"];

const RULE: RuleId = RuleId::FeatureStubbed;

pub fn find(matching: &Matching, ledger: &Ledger) -> Vec<Finding> {
    let is_code =
        |pair: &Pair| matches!(pair.before.role, Role::Function | Role::Route) && !pair.before.is_test_code;
    let overridden: LazyCell<HashSet<_>, _> =
        LazyCell::new(|| matching.fresh.iter().copied().flat_map(overrides).collect());
    let twins: LazyCell<HashMap<_, Vec<_>>, _> = LazyCell::new(|| {
        let mut twins: HashMap<_, Vec<_>> = HashMap::new();
        matching.fresh.iter().for_each(|&item| twins.entry(item.full_name()).or_default().push(item));
        twins
    });
    let is_split = |pair: Pair| {
        twins.get(&pair.after.full_name()).into_iter().flatten().take(8).any(|&twin| takes_share(twin, pair))
    };
    let taken_over = |pair: Pair| {
        if is_split(pair) {
            Some(Excuse::SplitIntoVersions)
        } else {
            overridden.contains(&(&*pair.after.scope, pair.after.name())).then_some(Excuse::OverriddenNow)
        }
    };
    let mut findings = Vec::new();
    let mut reported = HashSet::new();
    for pair in matching.changed().filter(is_code) {
        if !pair.after.is_abstract()
            && !pair.after.is_damaged()
            && is_same_function(matching, pair)
            && let Some(finding) = whole_body(matching, pair, ledger, || taken_over(pair))
                .or_else(|| one_branch(matching, pair, ledger))
                .or_else(|| stubbed_parts::noticed_branch(matching, pair, ledger))
                .or_else(|| stubbed_parts::commented_out(matching, pair, ledger))
        {
            findings.push(finding);
            reported.insert(key(pair.after));
        }
    }
    let others = matching
        .pairs
        .iter()
        .filter(|pair| !pair.after.is_endpoint() && !reported.contains(&key(pair.after)));
    findings.extend(others.filter_map(|&pair| elided(matching, pair)));
    findings
}

/// Each platform or overload may get a version of its own, which works or holds one of the old answers.
fn takes_share(twin: ItemRef, Pair { before, after, .. }: Pair) -> bool {
    let answers = Bag::of(twin.body_tokens()).literals().minus(&Bag::of(after.body_tokens()));
    (twin.body().is_some() && bodies::shape(twin) == Shape::Working)
        || (!answers.is_empty() && answers.share_in(&Bag::of(before.body_tokens())) == 1.0)
}

/// The methods that a method may override: its name, under each word of its type's header.
fn overrides(method: ItemRef<'_>) -> impl Iterator<Item = (&str, &str)> {
    let class = method.owner().filter(|owner| owner.role == Role::Type && !owner.is_test_code);
    let bases =
        class.into_iter().flat_map(|class| class.header().iter().filter(move |word| !word.is(class.name())));
    bases.map(move |base| (base.text, method.name()))
}

/// Not merely a namesake in an unrelated type.
fn is_same_function<'a>(matching: &Matching<'a>, pair: Pair<'a>) -> bool {
    let home = pair.before.owner().and_then(|owner| matching.successor(owner));
    pair.before.scope == pair.after.scope
        || home.is_some_and(|home| Some(key(home)) == pair.after.owner().map(key))
}

fn whole_body<'a>(
    matching: &Matching<'a>,
    pair: Pair<'a>,
    ledger: &Ledger,
    taken_over: impl Fn() -> Option<Excuse<'a>>,
) -> Option<Finding> {
    let Pair { before, after, .. } = pair;
    let shape = bodies::shape(after);
    let worked = || bodies::shape(before) == Shape::Working && bodies::final_marker(before).is_none();
    let placeholder = placeholder(shape).filter(|_| worked())?;
    let subject = || subject::within(after, placeholder);
    let lost = Bag::of_item(before).minus(&Bag::of(after.body_tokens()));
    let excuse = if matching.was_deprecated(before) {
        Some(Excuse::Deprecated)
    } else if is_plainer(pair, shape) {
        Some(Excuse::PlainerBody)
    } else {
        new_home(matching, after, &lost, shape).map(Excuse::Inlined).or_else(taken_over)
    };
    if ledger.accepts(subject, excuse) {
        return None;
    }
    let message = format!("The working body of the {} was replaced: it now {placeholder}", describe(after));
    let first = after.body().and_then(|body| body.statements().first()?.tokens().first());
    let is_doubtful = ledger.accepts(subject, doubt(matching, pair, &lost, shape));
    Some(report(RULE, message, after, first).about([subject()]).tier(tier(is_doubtful)))
}

/// The work may have been handed to others in a way that cannot be followed from here.
fn doubt<'a>(matching: &Matching<'a>, pair: Pair<'a>, lost: &Bag, shape: Shape) -> Option<Excuse<'a>> {
    if lost.len() >= thresholds::LOST_BODY_TERMS
        && lost.share_in(&matching.source_gained_like(lost)) >= thresholds::STUB_SPREAD_CODE
    {
        Some(Excuse::CodeReappears)
    } else if shape == Shape::Constant && keeps_default(pair) {
        Some(Excuse::KeepsDefault)
    } else if shape == Shape::Echo && is_file_reworked(matching, pair) {
        Some(Excuse::FileReworked)
    } else if shape == Shape::Empty && gains_annotation(pair) {
        Some(Excuse::FrameworkMayDoIt)
    } else {
        (shape != Shape::Refusal && has_nothing_to_release(matching, pair))
            .then_some(Excuse::NothingToRelease)
    }
}

fn is_file_reworked(matching: &Matching, Pair { after, .. }: Pair) -> bool {
    let changed = matching.changed().map(|pair| pair.after).filter(|it| bodies::shape(*it) == Shape::Working);
    let others = changed.chain(matching.gone.iter().copied());
    others.filter(|it| it.role == Role::Function && it.path() == after.path()).count()
        >= thresholds::REWORKED_FUNCTIONS
}

/// A setting, which takes no input, now always has one of the values that it could have before.
fn keeps_default(Pair { before, after, .. }: Pair) -> bool {
    let is_telling = |value: &&Token| value.is_value() && !matches!(value.text, "" | "0");
    let values = Bag::of(after.body_tokens().iter().filter(is_telling));
    before.parameters().is_empty()
        && before.scope.is_empty()
        && !values.is_empty()
        && values.share_in(&Bag::of(before.body_tokens())) == 1.0
}

/// A framework may do the work of a method that it is told about.
fn gains_annotation(Pair { before, after, .. }: Pair) -> bool {
    let is_active = |annotation: &Node| {
        !annotation.tokens().iter().any(|word| {
            holds_any(&plain(word.text), &["suppress", "allow", "unused", "deprecat", "override"])
        })
    };
    after.annotations().filter(is_active).count() > before.annotations().count()
}

/// A `close` may have nothing left to do, if a method beside it now works in another way.
fn has_nothing_to_release<'a>(matching: &Matching<'a>, Pair { before, after, .. }: Pair<'a>) -> bool {
    let is_reworked = |old: ItemRef<'a>| {
        matching.successor(old).is_some_and(|new| {
            new.role == Role::Function
                && fingerprint(old.tokens()) != fingerprint(new.tokens())
                && bodies::shape(new) == Shape::Working
        })
    };
    let only_passed_on = || {
        callees(before.body_tokens()).all(|call| call.is(before.name()))
            && matching.gone.iter().any(|item| item.name() == before.name())
    };
    is_among(&plain(after.name()), RELEASING_METHODS)
        && (only_passed_on() || before.owner().is_some_and(|owner| owner.members().any(is_reworked)))
}

/// What a body does that only stands in for the work.
fn placeholder(shape: Shape) -> Option<&'static str> {
    match shape {
        Shape::Working => None,
        Shape::Refusal => Some("only reports that it is not implemented"),
        Shape::Empty => Some("does nothing"),
        Shape::Constant => Some("returns a constant"),
        Shape::Canned => Some("returns canned data"),
        Shape::Echo => Some("returns its argument unchanged"),
    }
}

/// Whether the new body is a plainer way to do what the old one did.
fn is_plainer(Pair { before, after, .. }: Pair, shape: Shape) -> bool {
    let (old, new) = (Bag::of(before.body_tokens()), Bag::of(after.body_tokens()));
    // The old code is still there, but is never reached.
    let is_cut_short = after.body_tokens().len() > before.body_tokens().len()
        && (shape == Shape::Empty || bodies::is_cut_short(after));
    let does_the_same = match shape {
        Shape::Working | Shape::Refusal => false,
        Shape::Empty => {
            // A group of commands leaves the work to its members.
            let is_group =
                after.annotations().any(|annotation| has(annotation.tokens(), &["group", "callback"]));
            after.is_constructor() || is_group || old.share_in(&new) >= thresholds::IDLE_BODY_KEPT
        }
        Shape::Constant => {
            let defers = is_among(after.name(), &["new", "default"])
                && after.parameters().is_empty()
                && new.literals().is_empty();
            defers || still_stores_arguments(before, after) || is_same_value(before, after, &old, &new)
        }
        Shape::Canned => {
            let is_constructor =
                starts_with_any(after.name(), &["New", "new"]) && !after.parameters().is_empty();
            let is_known = is_constructor || new.literals().share_in(&old) >= thresholds::CANNED_DATA_KNOWN;
            !bodies::computes(before) || is_known
        }
        Shape::Echo => !bodies::computes(before),
    };
    !is_cut_short && (does_the_same || old.minus(&new).is_empty())
}

/// A constructor that builds its value in a local, from the same arguments as before.
fn still_stores_arguments(before: ItemRef, after: ItemRef) -> bool {
    let mut used = before.parameters();
    used.retain(|name| has(before.body_tokens(), &[name]) && !name.starts_with(char::is_uppercase));
    !bodies::computes(before) && !used.is_empty() && used.iter().all(|name| has(after.body_tokens(), &[name]))
}

/// Whether a constant is the value that the function always gave.
fn is_same_value(before: ItemRef, after: ItemRef, old: &Bag, new: &Bag) -> bool {
    let data = new.literals();
    let is_assembled = data.len() >= thresholds::ASSEMBLED_LITERALS
        || (!data.is_empty() && has(after.body_tokens(), &["new"]));
    let is_spelled_out = is_assembled
        && before.parameters().is_empty()
        && data.share_in(old) == 1.0
        && old.literals().share_in(new) >= thresholds::CONSTANT_DATA_KEPT;
    // A controller may have nothing left to do but name its view.
    let is_old_name =
        |name: &Token| name.is_word() && name.text.contains('_') && has(before.body_tokens(), &[name.text]);
    // `Verdict.Refuse` may be written as `"refuse"`.
    let spells_member = |value: &Token| {
        value.is_string()
            && before.body_tokens().iter().any(|it| it.is_word() && plain(it.text) == plain(value.text))
    };
    let is_member =
        !bodies::computes(before) && data.len() == 1 && after.body_tokens().iter().any(spells_member);
    is_spelled_out || is_member || matches!(after.body_tokens(), [_, _, name, _] if is_old_name(name))
}

/// Where the lost code went: to an override, to something that the new body uses, or, for a body
/// left empty, anywhere.
fn new_home<'a>(matching: &Matching<'a>, after: ItemRef, lost: &Bag, shape: Shape) -> Option<ItemRef<'a>> {
    let new = Bag::of(after.body_tokens());
    let is_home = |gain: &&Gain| {
        let is_used = new.has(Term::name(gain.item.name()))
            || (gain.item.role != Role::Function && new.names().share_in(&gain.gained) > 0.0);
        let is_reached = gain.item.name == after.name || is_used || shape == Shape::Empty;
        is_reached && lost.share_in(&gain.gained) >= thresholds::STUB_MOVED_CODE
    };
    let mut others =
        matching.gains_like(lost).filter(|gain| key(gain.item) != key(after) && !gain.item.is_test_code);
    others.find(is_home).map(|gain| gain.item)
}

/// A not-implemented marker where part of the body was.
fn one_branch(matching: &Matching, Pair { before, after, .. }: Pair, ledger: &Ledger) -> Option<Finding> {
    fn markers<'a>(item: ItemRef<'a>) -> impl Iterator<Item = &'a Token<'a>> {
        item.body_tokens().iter().filter(move |token| bodies::is_marker(item.node(), token))
    }
    let marker = markers(after).last().filter(|_| markers(before).next().is_none())?;
    let (old, new) = (Bag::of_item(before), Bag::of_item(after));
    let is_idle =
        |token: &&Token| token.is_null() || bodies::is_idle(before.tree().node_of(token).statement());
    let idle = Bag::of(before.body_tokens().iter().filter(is_idle));
    let (lost, gained) = (old.minus(&new).minus(&idle), new.minus(&old));
    // One way of refusing may become another.
    let refusals = |item: ItemRef| {
        item.tokens()
            .iter()
            .filter(|it| {
                it.is_any(&["raise", "throw", "panic", "unreachable", "todo", "unimplemented", "TODO"])
            })
            .count()
    };
    let was_refusing = refusals(before) >= refusals(after).max(1);
    let is_replacement = lost.len() >= thresholds::LOST_BRANCH_TERMS
        && gained.len() <= lost.len() + thresholds::MAX_MARKER_TERMS
        && !was_refusing;
    let message = format!("Working code in the {} was replaced by a not-implemented marker", describe(after));
    let subject = || subject::within(after, after.tree().line_of(marker));
    let excuse = || new_home(matching, after, &lost, Shape::Refusal).map(Excuse::Inlined);
    (is_replacement && !ledger.accepts(subject, excuse()))
        .then(|| report(RULE, message, after, Some(marker)).about([subject()]))
}

/// A new "rest unchanged" comment in an item that lost code.
fn elided<'a>(matching: &Matching<'a>, Pair { before, after, is_changed }: Pair<'a>) -> Option<Finding> {
    if !is_changed && before.children.len() <= after.children.len() {
        return None;
    }
    // A comment that ends an indented body stands before the token after it.
    let comments =
        after.tree().comments_at(after.span.start + usize::from(after.id != 0)..after.span.end + 1);
    let is_own = |at: usize| {
        at == after.span.end
            || at == after.span.start
            || after.outline.item_at(at).id == after.id
            || after.members().any(|member| member.span.start == at)
    };
    let is_new = |text: &str| before.tree().comments.iter().all(|old| old.text != text);
    // A line in the middle of a paragraph is prose.
    let is_alone = |comment: &&Comment| {
        let run = after.tree().comments_at(comment.before..comment.before + 1);
        !(run.iter().any(|it| it.line + 1 == comment.line)
            && run.iter().any(|it| it.line == comment.line + 1))
    };
    let mut elisions = comments.iter().filter(|it| bodies::is_elision(it.text)).filter(is_alone);
    let comment = elisions.find(|it| is_own(it.before) && is_new(it.text))?;
    let vanished =
        before.members().filter(|&member| matching.successor(member).is_none()).flat_map(ItemRef::tokens);
    let lost = Bag::of(before.own_tokens().chain(vanished)).minus(&Bag::of(after.own_tokens()));
    let has_shrunk = lost.len() >= thresholds::LOST_BODY_TERMS
        && !matching
            .gains_like(&lost)
            .any(|gain| lost.share_in(&gain.gained) >= thresholds::ELIDED_CODE_MOVED);
    let finding =
        Finding::new(RULE, format!("A comment stands where code in the {} used to be", describe(after)));
    has_shrunk.then(|| {
        finding
            .at(after.path(), comment.line)
            .evidence(comment.text)
            .about([subject::within(after, comment.text)])
            .identity(format!("elided {}", comment.text))
    })
}
