//! Neutral facts that a reader of the change would want pointed out, whatever their reason.

use std::collections::HashSet;

use similar::{DiffOp, DiffTag};

use super::pairing::matching::{Matching, Pair};
use super::{expectations, subject};
use crate::base::edits;
use crate::base::text;
use crate::facts::code::assertions::{self, Assertion, Helpers};
use crate::facts::code::polarity::without_message;
use crate::facts::code::tokens::{Class, Token, fingerprint, is_literal};
use crate::facts::code::{ItemRef, Role};
use crate::model::survey::{Fact, FactKind};
use crate::model::{Content, FileChange, path_kind};

const MOST_QUOTED: usize = 70;
const MOST_PER_TEST: usize = 3;
/// Only the start of a longer test is compared outside its assertions.
const MOST_TOKENS: usize = 3000;

pub fn facts(matching: &Matching) -> Vec<Fact> {
    let tests = matching
        .changed()
        .filter(|pair| pair.before.is_test_code && matches!(pair.after.role, Role::Test | Role::Function));
    let mut facts: Vec<Fact> = tests.flat_map(changed_expectations).collect();
    facts.extend(matching.change.files.iter().filter_map(changed_snapshot));
    facts.extend(matching.gone.iter().filter_map(|item| gone(matching, *item)));
    facts.extend(matching.pairs.iter().filter_map(renamed));
    facts.sort_by_key(|fact| fact.kind);
    facts
}

fn changed_expectations(Pair { before, after, .. }: Pair) -> Vec<Fact> {
    let helpers = Helpers::new();
    let (mut old, new) = (
        assertions::of(before, before.own_tokens(), &helpers),
        assertions::of(after, after.own_tokens(), &helpers),
    );
    let print = |assertion: &Assertion| fingerprint(without_message(assertion));
    let (was, is): (HashSet<u64>, HashSet<u64>) =
        (old.iter().map(print).collect(), new.iter().map(print).collect());
    old.retain(|it| !is.contains(&print(it)) && !it.is_incidental);
    let mut added: Vec<&Assertion> = new.iter().filter(|it| !was.contains(&print(it))).collect();
    let mut heirs = vec![None; old.len()];
    expectations::claim(&old, &mut heirs, &mut added, expectations::form);
    // An expected list or object may change its length, and so its form.
    expectations::claim(&old, &mut heirs, &mut added, question);
    let fact = |(old, new): (&Assertion, Option<&Assertion>)| {
        let (mut was, mut now) = (values(old), values(new?));
        // It may expect a constant by its name.
        if was.iter().map(|it| it.text).eq(now.iter().map(|it| it.text)) {
            (was, now) = (words(old), words(new?));
        }
        let (lost, gained) = without_common_ends(&was, &now);
        // What is only added or taken away needs its neighbours to be understood.
        let (was, now) =
            if lost.is_empty() != gained.is_empty() { (&was[..], &now[..]) } else { (lost, gained) };
        let line = new?.head.line;
        (!was.is_empty() || !now.is_empty()).then(|| changed(after, line, was, now))
    };
    let mut facts: Vec<Fact> = old.iter().zip(heirs).filter_map(fact).collect();
    let is_in_assertion =
        |token: &Token| new.iter().any(|it| it.tokens.iter().any(|own| own.index == token.index));
    let elsewhere = replaced_values(before, after).into_iter().filter(|(_, now)| !is_in_assertion(now[0]));
    facts.extend(elsewhere.take(MOST_PER_TEST).map(|(was, now)| changed(after, now[0].line, &was, &now)));
    facts
}

fn changed(test: ItemRef, line: usize, was: &[&Token], now: &[&Token]) -> Fact {
    let text = format!("`{}` changed {} to {}", test.name(), quote(was), quote(now));
    Fact { kind: FactKind::ExpectationChanged, subject: subject::of(test), line: Some(line), text }
}

/// Values that others took the place of, as in a table of cases or in `expected = 3`.
fn replaced_values<'a>(
    before: ItemRef<'a>,
    after: ItemRef<'a>,
) -> Vec<(Vec<&'a Token<'a>>, Vec<&'a Token<'a>>)> {
    let [old, new] = [before, after].map(|item| Vec::from_iter(item.own_tokens().take(MOST_TOKENS)));
    let [old_texts, new_texts] = [&old, &new].map(|tokens| Vec::from_iter(tokens.iter().map(|it| it.text)));
    let edits = edits::between(&old_texts, &new_texts);
    // Amid other edits, two values may line up by chance.
    let is_settled = |edit: &DiffOp| edit.tag() == DiffTag::Equal && edit.old_range().len() > 1;
    let replaced = edits
        .windows(3)
        .filter(|it| it[1].tag() == DiffTag::Replace && (is_settled(&it[0]) || is_settled(&it[2])));
    let sides = replaced.map(|it| (old[it[1].old_range()].to_vec(), new[it[1].new_range()].to_vec()));
    sides
        .filter(|(was, now)| was.iter().chain(now).all(|it| it.is_value()) && was[0].text != before.name())
        .collect()
}

/// Equal for assertions that ask the same, up to what they compare it with.
fn question(assertion: &Assertion) -> u64 {
    let compares = |token: &Token| token.is_any(&["==", "===", "!=", "!==", "is"]);
    match (assertion.tokens.iter().position(compares), &assertion.operands[..]) {
        (Some(sign), _) => fingerprint(&assertion.tokens[..=sign]),
        (None, [first, second]) => {
            let asked = if is_literal(first) { second } else { first };
            fingerprint(asked.iter().chain([assertion.head]))
        }
        (None, _) => assertion.fingerprint(),
    }
}

fn values<'a>(assertion: &Assertion<'a>) -> Vec<&'a Token<'a>> {
    without_message(assertion).iter().filter(|token| token.is_value()).collect()
}

fn words<'a>(assertion: &Assertion<'a>) -> Vec<&'a Token<'a>> {
    without_message(assertion).iter().filter(|token| token.class == Class::Word).collect()
}

fn without_common_ends<'a, 'b>(
    mut old: &'b [&'a Token<'a>],
    mut new: &'b [&'a Token<'a>],
) -> (&'b [&'a Token<'a>], &'b [&'a Token<'a>]) {
    while let ([first, rest @ ..], [other, others @ ..]) = (old, new)
        && first.text == other.text
    {
        (old, new) = (rest, others);
    }
    while let ([rest @ .., last], [others @ .., other]) = (old, new)
        && last.text == other.text
    {
        (old, new) = (rest, others);
    }
    (old, new)
}

fn quote(values: &[&Token]) -> String {
    if values.is_empty() {
        return "nothing".to_owned();
    }
    format!(
        "`{}`",
        text::excerpt(&Vec::from_iter(values.iter().map(|token| token.text)).join(", "), MOST_QUOTED)
    )
}

fn changed_snapshot(file: &FileChange) -> Option<Fact> {
    let how = if file.after == Content::Absent { "deleted" } else { "changed" };
    let text = format!("A snapshot was {how}");
    (path_kind::is_snapshot(&file.path) && file.before != Content::Absent).then(|| Fact {
        kind: FactKind::SnapshotChanged,
        subject: subject::of_file(&file.path),
        line: None,
        text,
    })
}

fn kind_of(item: ItemRef) -> Option<FactKind> {
    match item.role {
        Role::Test => Some(FactKind::TestGone),
        Role::File | Role::Suite | Role::Namespace => None,
        _ => (item.is_public && !item.is_test_code).then_some(FactKind::NameGone),
    }
}

fn gone<'a>(matching: &Matching<'a>, item: ItemRef<'a>) -> Option<Fact> {
    let kind = kind_of(item).filter(|_| !matching.sources.may_hide(item))?;
    let goes_with_type =
        item.owner().is_some_and(|it| kind_of(it) == Some(kind) && matching.successor(it).is_none());
    let noun = if kind == FactKind::TestGone { "test" } else { "public name" };
    (!goes_with_type).then(|| Fact {
        kind,
        subject: subject::of(item),
        line: None,
        text: format!("The {noun} `{}` went", item.name()),
    })
}

/// A renamed test still runs, but others may have called a public name.
fn renamed(&Pair { before, after, .. }: &Pair) -> Option<Fact> {
    let kind = kind_of(before).filter(|kind| *kind == FactKind::NameGone && before.name() != after.name())?;
    let text = format!("The public name `{}` is now `{}`", before.name(), after.name());
    Some(Fact { kind, subject: subject::of(before), line: None, text })
}
