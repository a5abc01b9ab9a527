//! The limit that an assertion sets, through the calls, arithmetic and variables that spell it.

use std::collections::HashMap;

use super::assertion_words::is_failure;
use super::assertions::{Assertion, failing_if};
use super::item_ref::ItemRef;
use super::outline::Outline;
use super::tokens::{Token, Tokens, chain, find, fingerprint, plain, split, unwrapped};
use crate::base::words::{self, is_among};

const MAX_DEPTH: usize = 8;
/// A longer expression is no limit.
const MAX_TOKENS: usize = 60;
const MAX_ASSIGNMENTS: usize = 3;

/// Units of time, in seconds, as the last word of a name.
const UNITS: &[(&str, f64)] =
    &[("nano", 1e-9), ("micro", 1e-6), ("milli", 1e-3), ("sec", 1.0), ("minute", 60.0)];

/// `subject < limit` or `subject > limit`.
pub struct Bound<'a> {
    subject: u64,
    is_upper: bool,
    limit: Amount<'a>,
}

impl Bound<'_> {
    /// Whether it bounds the same thing, from the same side and in the same terms.
    pub fn is_like(&self, old: &Bound) -> bool {
        (self.subject, self.is_upper, &self.limit.unknowns)
            == (old.subject, old.is_upper, &old.limit.unknowns)
    }

    pub fn is_wider_than(&self, old: &Bound) -> bool {
        let exceeds = |more: f64, less: f64| more - less > less.abs() * 1e-9;
        self.is_like(old)
            && if self.is_upper {
                exceeds(self.limit.most, old.limit.most)
            } else {
                exceeds(old.limit.least, self.limit.least)
            }
    }
}

/// What an expression may come to, with each unknown taken as one.
struct Amount<'a> {
    least: f64,
    most: f64,
    has_number: bool,
    unknowns: Vec<&'a str>,
}

impl<'a> Amount<'a> {
    fn of(value: f64, has_number: bool, unknowns: Vec<&'a str>) -> Self {
        Amount { least: value, most: value, has_number, unknowns }
    }

    fn joined(mut self, other: Self, join: impl Fn(f64, f64) -> [f64; 2]) -> Self {
        let ends = [self.least, self.most].map(|a| [join(a, other.least), join(a, other.most)]);
        let ends = ends.as_flattened().as_flattened().iter().copied();
        (self.least, self.most) = (ends.clone().fold(f64::MAX, f64::min), ends.fold(f64::MIN, f64::max));
        self.has_number |= other.has_number;
        self.unknowns.extend(other.unknowns);
        self.unknowns.sort_unstable();
        self.unknowns.dedup();
        self
    }

    fn or(self, other: Self) -> Self {
        self.joined(other, |a, b| [a, b])
    }
}

/// The values that a file's test code assigns, by the item that does so and the name.
#[derive(Default)]
pub struct Variables<'a>(HashMap<(usize, &'a str), Vec<Tokens<'a>>>);

impl<'a> Variables<'a> {
    pub fn of(outline: &'a Outline<'a>) -> Self {
        let mut values: HashMap<_, Vec<_>> = HashMap::new();
        for item in outline.item_refs().filter(|item| item.is_test_code) {
            assignments(item)
                .for_each(|(name, value)| values.entry((item.id, name)).or_default().push(value));
        }
        Variables(values)
    }

    fn amount(&self, item: ItemRef, tokens: Tokens<'a>, depth: usize) -> Amount<'a> {
        let tokens = unwrapped(tokens);
        let unknown = || Amount::of(1.0, false, tokens.iter().map(|token| token.text).collect());
        if depth > MAX_DEPTH || tokens.len() > MAX_TOKENS {
            return unknown();
        }
        let amount = |part| self.amount(item, part, depth + 1);
        if let Some((one, other)) = alternatives(tokens) {
            return amount(one).or(amount(other));
        }
        for signs in [&["+", "-"][..], &["*", "/", "//"]] {
            let parts = split(tokens, signs);
            if let [.., _, last] = parts[..] {
                let at = last[0].index - tokens[0].index - 1;
                return amount(&tokens[..at]).joined(amount(last), |a, b| match tokens[at].text {
                    "+" => [a + b; 2],
                    "-" => [a - b; 2],
                    "*" => [a * b; 2],
                    _ => [a / b; 2],
                });
            }
        }
        match tokens {
            [minus, rest @ ..] if minus.is("-") => {
                amount(rest).joined(Amount::of(0.0, false, Vec::new()), |a, _| [-a; 2])
            }
            [name] if name.is_word() => {
                let values = item.upwards().find_map(|outer| self.0.get(&(outer.id, name.text)));
                let values = values.filter(|values| values.len() <= MAX_ASSIGNMENTS).into_iter().flatten();
                // Each variable costs more depth, since it may branch.
                let amounts = values.map(|value| self.amount(item, value, depth + 3));
                amounts.reduce(Amount::or).filter(|it| it.has_number).unwrap_or_else(unknown)
            }
            [number] => number.number().map_or_else(unknown, |it| Amount::of(it, true, Vec::new())),
            _ => {
                let (links, rest) = chain(tokens);
                let Some(last) = links.last().filter(|_| rest.is_empty()) else { return unknown() };
                let scale = unit(last.name).map_or_else(
                    || Amount::of(1.0, false, vec![last.name.text]),
                    |it| Amount::of(it, false, vec![]),
                );
                match last.arguments() {
                    // `timedelta(seconds=5)`.
                    [[name, sign, value @ ..]] if sign.is("=") => {
                        amount(value).joined(Amount::of(1.0, false, vec![name.text]), |a, _| [a; 2])
                    }
                    [only] => amount(only).joined(scale, |a, b| [a * b; 2]),
                    [] if last.arguments.is_none() && scale.unknowns.is_empty() => scale,
                    _ => unknown(),
                }
            }
        }
    }

    /// The bounds that one of the item's assertions sets.
    pub fn bounds(&self, item: ItemRef, assertion: &Assertion<'a>) -> Vec<Bound<'a>> {
        let bound = |(left, right, is_less): (Tokens<'a>, Tokens<'a>, bool)| {
            let is_reversed = matches!(left, [only] if only.number().is_some());
            let (subject, limit) = if is_reversed { (right, left) } else { (left, right) };
            let limit = Some(self.amount(item, limit, 0)).filter(|limit| limit.has_number)?;
            Some(Bound { subject: fingerprint(subject), is_upper: is_less != is_reversed, limit })
        };
        comparisons(item, assertion).into_iter().filter_map(bound).collect()
    }
}

/// Each short `name = value` in the item's own code.
pub fn assignments(item: ItemRef<'_>) -> impl Iterator<Item = (&str, Tokens<'_>)> {
    let tree = item.tree();
    item.own_tokens().filter(|sign| sign.is_any(&["=", ":="])).filter_map(move |sign| {
        let node = Some(tree.node_of(sign)).filter(|node| !node.name().contains("argument"))?;
        let target = tree.tokens.get(node.span().start..sign.index)?;
        let name = target[..find(target, &[":"]).unwrap_or(target.len())].last()?;
        let value = tree.tokens.get(sign.index + 1..node.span().end)?;
        (name.is_word() && value.len() <= MAX_TOKENS).then_some((name.text, value))
    })
}

fn unit(name: &Token) -> Option<f64> {
    let word = words::of_name(name.text).pop()?;
    let rest = |start: &str| word.strip_prefix(start).map(|rest| rest.trim_end_matches('s'));
    UNITS
        .iter()
        .find(|(start, _)| matches!(rest(start), Some("" | "second" | "ond")))
        .map(|(_, seconds)| *seconds)
}

/// The two values of `c ? a : b`, `a if c else b` and `if c { a } else { b }`.
fn alternatives(tokens: Tokens) -> Option<(Tokens, Tokens)> {
    let middle = find(tokens, &["else", ":"])?;
    let (first, second) = (&tokens[..middle], &tokens[middle + 1..]);
    if tokens[0].is("if") {
        let inside = |block: std::ops::Range<usize>| tokens.get(block.start + 1..block.end.checked_sub(1)?);
        return inside(find(first, &["{"])?..middle).zip(inside(middle + 1..tokens.len()));
    }
    let at = find(first, &["?", "if"])?;
    Some((if first[at].is("?") { &first[at + 1..] } else { &first[..at] }, second))
}

/// Each `(a, b, true)` for which the assertion demands `a < b`, and `(a, b, false)` for `a > b`.
fn comparisons<'a>(item: ItemRef, assertion: &Assertion<'a>) -> Vec<(Tokens<'a>, Tokens<'a>, bool)> {
    let Some(&first) = assertion.operands.first() else { return Vec::new() };
    let links = chain(assertion.tokens).0;
    let said: Vec<_> = links.iter().flat_map(|link| words::of_name(link.name.text)).collect();
    let says = |list| said.iter().any(|word| is_among(word, list));
    let is_less = says(&["less", "below", "most", "lt", "le", "lte"]);
    let mut is_denied = says(&["not", "false", "falsy", "refute"]);
    if let [left, right, ..] = assertion.operands[..]
        && (is_less || says(&["greater", "above", "least", "gt", "ge", "gte"]))
    {
        return vec![(left, right, is_less != is_denied)];
    }
    if let [left, [.., sign], right, ..] = assertion.operands[..]
        && plain(assertion.head.text) == "assertoperator"
    {
        return vec![(left, right, sign.text.starts_with('<'))];
    }
    let mut condition = first;
    if is_failure(item.tree(), assertion.head) {
        let Some(guard) = failing_if(item.tree().node_of(assertion.head).statement()) else {
            return Vec::new();
        };
        condition = &first[first.len().saturating_sub(guard.condition().len())..];
        is_denied = !guard.name().starts_with("unless")
            && !guard.field("alternative").is_some_and(|other| other.contains(assertion.head));
    }
    let comparison = |part: Tokens<'a>| {
        let part = unwrapped(part);
        let at = find(part, &["<", "<=", ">", ">="])?;
        Some((&part[..at], &part[at + 1..], part[at].text.starts_with('<') != is_denied))
    };
    split(unwrapped(condition), &["&&", "and", "||", "or"]).into_iter().filter_map(comparison).collect()
}
