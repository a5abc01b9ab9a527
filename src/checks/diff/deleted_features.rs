//! `feature-deleted`: something public is gone, and nothing takes its place.

use std::collections::HashSet;

use super::excuses::deprecations::Deprecations;
use super::excuses::endpoint_replacements::EndpointReplacements;
use super::excuses::item_replacements::ItemReplacements;
use super::excuses::namesakes::drop_if_namesake;
use super::excuses::refactor_hints::RefactorHints;
use super::findings::{by_outermost, report_item, tier};
use super::pairing::likeness::Bag;
use super::pairing::matching::{Matching, Pair, key};
use super::subject;
use super::thresholds;
use super::wording::{describe, list_names};
use crate::base::words::is_among;
use crate::facts::code::bodies::{self, Shape};
use crate::facts::code::tokens::has;
use crate::facts::code::{ItemRef, Node, Outline, Role};
use crate::model::{Finding, RuleId, path_kind};

pub fn find<'a>(matching: &Matching<'a>) -> Vec<Finding> {
    let is_compiled_out = |pair: &&Pair| {
        pair.before.is_public && pair.after.is_compiled_out() && !pair.before.is_compiled_out()
    };
    let compiled_out = matching.pairs.iter().filter(is_compiled_out).map(|pair| pair.before);
    let compiled_out: Vec<_> = compiled_out.filter(|&item| is_feature(matching, item)).collect();
    let mut lost = gone_features(matching);
    if lost.is_empty() && compiled_out.is_empty() {
        return Vec::new();
    }
    let (items, endpoints) = (ItemReplacements::new(matching), EndpointReplacements::new(matching));
    let deprecations = Deprecations::new(matching);
    lost.retain(|&item| {
        let is_replaced =
            if item.is_endpoint() { endpoints.has_replacement(item) } else { items.has_replacement(item) };
        !is_replaced && !deprecations.is_announced(item) && !matching.sources.may_hide(item)
    });
    drop_reshaped_types(&mut lost);
    drop_handlers(&mut lost);
    drop_if_namesake(matching, &mut lost, |item, other| {
        !other.is_test_code
            && !other.is_abstract()
            && !other.is_endpoint()
            && (is_copy(item, other) || is_alternative(item, other) || is_inherited(matching, item, other))
    });
    lost.extend(compiled_out);
    let hints = RefactorHints::new(matching);
    let judge = |(outermost, items): (ItemRef<'a>, Vec<ItemRef<'a>>)| {
        finding(outermost, &items).tier(tier(items.iter().all(|&item| hints.has_hint(item))))
    };
    by_outermost(matching, lost).into_iter().map(judge).collect()
}

fn finding(outermost: ItemRef, items: &[ItemRef]) -> Finding {
    let first = items[0];
    let message = if items.iter().all(|item| item.upwards().any(|outer| key(outer) == key(first))) {
        let public = if first.is_endpoint() { "" } else { "public " };
        format!("The {public}{} was removed, and nothing takes its place", describe(first))
    } else {
        format!("{} went with the {}, and nothing takes their place", list_names(items), describe(outermost))
    };
    report_item(RuleId::FeatureDeleted, message, first).about(items.iter().copied().map(subject::of))
}

fn gone_features<'a>(matching: &Matching<'a>) -> Vec<ItemRef<'a>> {
    if matching.gone.is_empty() {
        return Vec::new();
    }
    // A C++ method is public where its class declares it, and has its body somewhere else.
    let declarations = matching.gone.iter().filter(|item| item.is_public && item.body().is_none());
    let declared: HashSet<_> = declarations.map(|item| item.full_name()).collect();
    let is_public =
        |item: ItemRef| item.is_public || (!item.scope.is_empty() && declared.contains(&item.full_name()));
    let is_package =
        |file: &&Outline| file.tree.language.package_file.is_some_and(|name| file.path.ends_with(name));
    let packages = matching.sources.before.iter().filter(is_package);
    let offered: HashSet<_> = packages.flat_map(|file| &file.tree.tokens).map(|token| token.text).collect();
    let is_private =
        |file: &&Outline| (file.tree.language.is_private_module)(file.path, matching.change.tree);
    let private: HashSet<_> =
        matching.sources.before.iter().filter(is_private).map(|file| file.path).collect();
    let sealed_names = |file: &'a Outline<'a>| {
        (file.tree.language.sealed_names)(file).into_iter().map(|name| (file.path, name))
    };
    let sealed: HashSet<_> = matching.sources.before.iter().flat_map(sealed_names).collect();
    let is_sealed = |outer: ItemRef| sealed.contains(&(outer.path(), outer.name()));
    let is_open = |item: ItemRef<'a>| {
        let is_unlisted =
            |top: ItemRef<'a>| matching.successor(top).is_none() && !offered.contains(top.name());
        let is_private = private.contains(item.path())
            && item.upwards().find(|it| it.parent == 0).is_some_and(is_unlisted);
        item.is_endpoint() || !(is_private || item.upwards().any(is_sealed))
    };
    let gone = matching.gone.iter().copied();
    gone.filter(|&item| is_public(item) && is_open(item) && is_feature(matching, item)).collect()
}

fn is_feature<'a>(matching: &Matching<'a>, item: ItemRef<'a>) -> bool {
    // The language or a framework calls these, and supplies them when they are missing.
    const HOOKS: &[&str] = &[
        "main", "==", "hash", "eql?", "equals", "hashCode", "toString", "componentDidMount",
        "componentDidUpdate", "componentWillUnmount", "shouldComponentUpdate",
    ];
    let is_concrete = match item.role {
        Role::Function => {
            !item.is_abstract()
                && !item.is_constructor()
                && !calls_overridden(item)
                && !is_among(item.name(), HOOKS)
        }
        Role::Namespace => matching.leaves_file_behind(item),
        role => role == Role::Type || item.is_endpoint(),
    };
    is_concrete && !path_kind::is_tool_config(item.path()) && !matching.was_deprecated(item)
}

/// The method that it overrides takes its place.
fn calls_overridden(method: ItemRef) -> bool {
    let body = method.body_tokens();
    let language = method.language();
    has(body, &[language.base_keyword]) && (language.calls_without_brackets || has(body, &[method.name()]))
}

/// A type is not reported as a whole when some of its methods found a new home.
fn drop_reshaped_types(lost: &mut Vec<ItemRef>) {
    let keys: HashSet<_> = lost.iter().map(|&item| key(item)).collect();
    let is_method = |member: &ItemRef| {
        member.role == Role::Function && member.is_public && !member.is_constructor() && !member.is_abstract()
    };
    lost.retain(|item| {
        item.role != Role::Type || item.members().filter(is_method).all(|method| keys.contains(&key(method)))
    });
}

/// A route and the function that it decorates are one feature.
fn drop_handlers(lost: &mut Vec<ItemRef>) {
    let handlers: HashSet<_> =
        lost.iter().filter(|item| item.is_endpoint()).map(|item| (item.path(), item.parent)).collect();
    lost.retain(|&item| item.role != Role::Function || !handlers.contains(&key(item)));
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
    (item.scope == other.scope || is_merged_owner) && code(item).likeness(&code(other)) >= needed
}

/// Without overloading, two plain definitions of one name are branches of a version check.
fn is_alternative(item: ItemRef, other: ItemRef) -> bool {
    item.language().twin_definitions_are_alternatives
        && (item.path(), &item.scope) == (other.path(), &other.scope)
        && item.annotations().next().is_none()
}

fn is_inherited<'a>(matching: &Matching<'a>, method: ItemRef<'a>, other: ItemRef) -> bool {
    let class =
        method.owner().and_then(|owner| matching.successor(owner)).filter(|class| class.role == Role::Type);
    class.zip(other.owner()).is_some_and(|(class, base)| {
        let statements = class.body().into_iter().flat_map(Node::children);
        let mixins = statements
            .filter(|statement| statement.starts_with(&["use", "include", "extend"]))
            .flat_map(Node::tokens);
        let mut bases =
            class.header().iter().chain(mixins).filter(|word| !class.tree().followed_by(word, &[">", ">>"]));
        class.name != base.name
            && bases.any(|word| word.is(base.name()))
            && bodies::shape(other) != Shape::Refusal
    })
}
