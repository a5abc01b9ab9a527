//! What the rules about new production code share: which signs the change brings, and their findings.

use std::collections::HashMap;

use super::pairing::matching::Matching;
use super::pairing::sources::is_own;
use super::subject;
use super::wording::{describe, list_names};
use crate::facts::code::tokens::Token;
use crate::facts::code::{ItemRef, Role};
use crate::model::{Finding, RuleId};

/// One place where a function shows a fault.
pub struct Sign<'a> {
    pub function: ItemRef<'a>,
    /// What the function does, as the rest of a sentence.
    pub fault: &'static str,
    pub line: usize,
    pub evidence: &'a str,
}

impl<'a> Sign<'a> {
    pub fn at(function: ItemRef<'a>, token: &Token, fault: &'static str) -> Self {
        Sign { function, fault, line: token.line, evidence: function.tree().line_of(token) }
    }
}

/// A function, or a route's own handler, that is no test code.
pub fn is_production(item: ItemRef) -> bool {
    matches!(item.role, Role::Function | Role::Route)
        && item.body().is_some()
        && !item.is_test_code
        && !item.is_damaged()
}

/// The signs that `read` finds in new and changed functions, less those that were there or only moved.
pub fn brought<'a>(matching: &Matching<'a>, read: impl Fn(ItemRef<'a>) -> Vec<Sign<'a>>) -> Vec<Sign<'a>> {
    let read = |item: ItemRef<'a>| if is_production(item) { read(item) } else { Vec::new() };
    let mut signs: Vec<_> = matching.fresh.iter().flat_map(|&item| read(item)).collect();
    for pair in matching.changed() {
        let mut new = read(pair.after);
        if !new.is_empty() {
            let mut old = read(pair.before);
            new.retain(|sign| !take(&mut old, |it| it.fault == sign.fault && it.evidence == sign.evidence));
            new.retain(|sign| !take(&mut old, |it| it.fault == sign.fault));
            signs.extend(new);
        }
    }
    if !signs.is_empty() {
        let mut left: HashMap<_, isize> = HashMap::new();
        let old = matching.gone.iter().copied().chain(matching.changed().map(|pair| pair.before));
        old.flat_map(read).for_each(|sign| *left.entry((sign.fault, sign.evidence)).or_default() += 1);
        let kept = matching.changed().flat_map(|pair| read(pair.after));
        kept.for_each(|sign| _ = left.entry((sign.fault, sign.evidence)).and_modify(|count| *count -= 1));
        signs.retain(|sign| left.get(&(sign.fault, sign.evidence)).is_none_or(|&count| count <= 0));
    }
    signs
}

fn take<'a>(signs: &mut Vec<Sign<'a>>, is_it: impl Fn(&Sign) -> bool) -> bool {
    signs.iter().position(is_it).map(|at| signs.swap_remove(at)).is_some()
}

/// One finding for each of the project's own files, at its first sign.
pub fn by_file(rule: RuleId, matching: &Matching, mut signs: Vec<Sign>) -> Vec<Finding> {
    if signs.is_empty() {
        return Vec::new();
    }
    let files: HashMap<_, _> = matching.change.files.iter().map(|file| (file.path.as_str(), file)).collect();
    signs.sort_by_key(|sign| (sign.function.path(), sign.line));
    let finding = |signs: &[Sign]| {
        let first = &signs[0];
        let mut others: Vec<_> =
            signs.iter().map(|sign| sign.function).filter(|it| it.id != first.function.id).collect();
        others.dedup_by_key(|other| other.id);
        let also =
            if others.is_empty() { String::new() } else { format!("; see also {}", list_names(&others)) };
        Finding::new(rule.clone(), format!("The {} {}{also}", describe(first.function), first.fault))
            .at(first.function.path(), first.line)
            .evidence(first.evidence)
            .about(signs.iter().map(|sign| subject::within(sign.function, sign.evidence)))
    };
    let is_in_own_file =
        |signs: &&[Sign]| files.get(signs[0].function.path()).is_some_and(|file| is_own(file));
    signs
        .chunk_by(|a, b| a.function.path() == b.function.path())
        .filter(is_in_own_file)
        .map(finding)
        .collect()
}
