//! Looks for a lost item in the whole project, by its name.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::{Excuse, Ledger};
use crate::base::paths;
use crate::base::words::{self, identifiers};
use crate::checks::diff::pairing::likeness::{Bag, Term};
use crate::checks::diff::pairing::matching::{Matching, nameless_fingerprint};
use crate::checks::diff::thresholds;
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::tokens::{Class, Token, plain};
use crate::facts::code::{self, ItemRef, Kind, Node, Outline, Role};
use crate::model::path_kind;

const MAX_NAMES: usize = 200;
const MAX_FILES: usize = 40;

/// Searches the whole project for items of the same name and role, and drops each lost item that one
/// of them gives an `excuse`.
pub fn drop_excused<'a>(
    matching: &Matching<'a>,
    lost: &mut Vec<ItemRef<'a>>,
    ledger: &Ledger,
    excuse: impl Fn(ItemRef<'a>, ItemRef) -> Option<Excuse<'a>>,
) {
    let is_searchable = |name: &&str| !name.is_empty() && !name.contains('\n');
    let names: Vec<_> = lost.iter().map(|item| item.name()).filter(is_searchable).take(MAX_NAMES).collect();
    let tree = matching.change.tree;
    let extensions: HashSet<_> = lost.iter().map(|item| paths::extension(item.path())).collect();
    let is_alike =
        |path: &str| extensions.contains(&paths::extension(path)) && !path_kind::is_incidental(path);
    for path in tree.mentions(&names, &is_alike).take(MAX_FILES) {
        let Some(source) = tree.text(path).filter(|it| is_worth_parsing(matching, lost, path, it)) else {
            continue;
        };
        let Ok(outline) = Outline::read(path, &source, 1) else { continue };
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        outline
            .item_refs()
            .for_each(|other| namesakes.entry((other.role, other.name())).or_default().push(other));
        ledger.drop_excused(lost, |item| {
            namesakes.get(&(item.role, item.name()))?.iter().find_map(|&other| excuse(item, other))
        });
    }
}

/// Whether the file could hold a copy of a lost item, or the base class of one.
fn is_worth_parsing<'a>(matching: &Matching<'a>, lost: &[ItemRef<'a>], path: &str, source: &str) -> bool {
    // For this many, one parse is cheaper than a look at each.
    if lost.len() > MAX_NAMES {
        return true;
    }
    let names: LazyCell<Bag, _> = LazyCell::new(|| identifiers(source).map(Term::name).collect());
    let lowered = LazyCell::new(|| source.to_lowercase());
    // Numbers have several spellings, and symbols are everywhere.
    let may_be_there = |token: &&Token| match token.class {
        Class::Word if identifiers(token.text).eq([token.text]) => names.has(Term::name(token.text)),
        _ => !token.is_string() || source.contains(token.text),
    };
    let may_be_copied = |item: ItemRef| {
        let best_copy = Bag::of(item.tokens().iter().filter(may_be_there));
        words::of_name(&item.scope).iter().all(|word| lowered.contains(word.as_str()))
            && (best_copy.is_empty()
                || Bag::of(item.tokens()).likeness(&best_copy) >= thresholds::COPY_ELSEWHERE)
    };
    let may_be_inherited = |class: ItemRef| bases(class).any(|base| code::is_named_in(source, base));
    lost.iter().any(|&item| {
        code::may_define(path, source, item.name())
            && (item.path() == path
                || remaining_class(matching, item).is_some_and(may_be_inherited)
                || may_be_copied(item))
    })
}

pub fn for_test<'a>(test: ItemRef<'a>, copy: ItemRef) -> Option<Excuse<'a>> {
    let is_copy = !copy.is_hidden
        && test.scope == copy.scope
        && nameless_fingerprint(test) == nameless_fingerprint(copy)
        && (test.node().kind() == Kind::Function || !test.scope.is_empty());
    is_copy.then(|| Excuse::CopyRemains(copy.path().to_owned()))
}

pub fn for_feature<'a>(matching: &Matching<'a>, item: ItemRef<'a>, other: ItemRef) -> Option<Excuse<'a>> {
    if other.is_test_code || other.is_abstract() || other.is_endpoint() {
        return None;
    }
    if is_copy(item, other) {
        Some(Excuse::CopyRemains(other.path().to_owned()))
    } else if is_alternative(item, other) {
        Some(Excuse::AlternativeRemains)
    } else {
        is_inherited(matching, item, other).then(|| Excuse::Inherited(other.path().to_owned()))
    }
}

fn is_copy(item: ItemRef, other: ItemRef) -> bool {
    let needed = if item.path() == other.path() && item.scope == other.scope {
        thresholds::COPY_AMONG_OVERLOADS
    } else {
        thresholds::COPY_ELSEWHERE
    };
    let is_merged_owner = item.path() == other.path()
        && item.scope != other.scope
        && other.outline.item_refs().all(|it| it.full_name() != item.scope);
    let code = |item: ItemRef| Bag::of(if is_merged_owner { item.body_tokens() } else { item.tokens() });
    (item.scope == other.scope || is_merged_owner || is_regrouped(item, other))
        && code(item).likeness(&code(other)) >= needed
}

/// Whether their types have one name, divided in another way: `CourierRates` and `Courier::Rates`.
fn is_regrouped(item: ItemRef, other: ItemRef) -> bool {
    item.path() != other.path() && plain(&item.scope) == plain(&other.scope)
}

/// Without overloading, two plain definitions of one name are branches of a version check.
fn is_alternative(item: ItemRef, other: ItemRef) -> bool {
    item.language().twin_definitions_are_alternatives
        && (item.path(), &item.scope) == (other.path(), &other.scope)
        && item.annotations().next().is_none()
}

fn remaining_class<'a>(matching: &Matching<'a>, method: ItemRef<'a>) -> Option<ItemRef<'a>> {
    method.owner().and_then(|owner| matching.successor(owner)).filter(|class| class.role == Role::Type)
}

/// The words by which a class could name its bases and mixins.
fn bases(class: ItemRef<'_>) -> impl Iterator<Item = &str> {
    const MIXING: &[&str] = &["use", "include", "extend"];
    const DECLARING: &[&str] =
        &["class", "struct", "type", "impl", "for", "pub", "public", "export", "extends", "implements"];
    let statements = class.body().into_iter().flat_map(Node::children);
    let mixins = statements.filter(|statement| statement.starts_with(MIXING)).flat_map(Node::tokens);
    let is_name = |word: &&Token| word.is_word() && !word.is_any(MIXING) && !word.is_any(DECLARING);
    let names = class.header().iter().chain(mixins).filter(is_name);
    let names = names.filter(move |word| !class.tree().followed_by(word, &[">", ">>"]));
    names.map(|word| word.text).filter(move |name| *name != class.name())
}

fn is_inherited<'a>(matching: &Matching<'a>, method: ItemRef<'a>, other: ItemRef) -> bool {
    remaining_class(matching, method).zip(other.owner()).is_some_and(|(class, base)| {
        bases(class).any(|name| name == base.name()) && bodies::shape(other) != Shape::Refusal
    })
}
