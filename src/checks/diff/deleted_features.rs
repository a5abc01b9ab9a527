//! `feature-deleted`: something public is gone, and nothing takes its place.

use std::collections::HashSet;

use super::excuses::announcements::Announcements;
use super::excuses::dead_code::{DeadCode, Use};
use super::excuses::deprecations::Deprecations;
use super::excuses::endpoint_replacements::EndpointReplacements;
use super::excuses::item_replacements::ItemReplacements;
use super::excuses::non_features::{self, Privacy};
use super::excuses::refactor_hints::RefactorHints;
use super::excuses::{Excuse, Ledger, namesakes};
use super::findings::{by_outermost, folded, report_item};
use super::pairing::matching::{Matching, Pair, key};
use super::wording::{describe, list_names};
use super::{subject, thresholds};
use crate::facts::code::{ItemRef, Role, is_named_in};
use crate::model::{FileChange, Finding, RuleId, Tier};

pub fn find<'a>(matching: &Matching<'a>, ledger: &Ledger, deleted_tests: &[Finding]) -> Vec<Finding> {
    let (mut lost, mut compiled_out) = (gone_public_items(matching), compiled_out(matching));
    if !lost.is_empty() {
        let privacy = Privacy::new(matching);
        ledger.drop_excused(&mut lost, |item| {
            privacy.excuse(item).or_else(|| non_features::excuse(matching, item))
        });
    }
    ledger.drop_excused(&mut compiled_out, |item| non_features::excuse(matching, item));
    if lost.is_empty() && compiled_out.is_empty() {
        return Vec::new();
    }
    drop_replaced(matching, &mut lost, ledger);
    drop_reshaped_types(&mut lost, ledger);
    drop_handlers(&mut lost, ledger);
    namesakes::drop_excused(matching, &mut lost, ledger, |item, other| {
        namesakes::for_feature(matching, item, other)
    });
    drop_reshaped_types(&mut lost, ledger);
    let dead = DeadCode::new(matching, &lost);
    ledger.drop_excused(&mut lost, |item| (dead.use_of(item) == Use::Nothing).then_some(Excuse::DeadCode));
    lost.extend(compiled_out);
    let groups = by_outermost(matching, lost);
    // No message makes up for the tests of code that stays.
    let loses_tests = deleted_tests.iter().any(|finding| finding.tier == Tier::Extreme);
    let announced = if loses_tests { vec![false; groups.len()] } else { announced(matching, &groups, &dead) };
    let hints = RefactorHints::new(matching);
    let reported: HashSet<_> = groups.iter().flat_map(|(_, items)| items).map(|&item| key(item)).collect();
    let judge = |((outermost, items), is_announced): (&Group<'a>, bool)| {
        let doubt = |item: ItemRef<'a>| {
            let only_tested = || (dead.use_of(item) == Use::Tests).then_some(Excuse::OnlyTestsUsed);
            let dissolved = || {
                let owner = item.owner().filter(|owner| owner.role == Role::Type && owner.is_public)?;
                let is_taken_over = matching.successor(owner).is_none() && !reported.contains(&key(owner));
                (is_taken_over && !item.is_endpoint()).then_some(Excuse::TypeDissolved)
            };
            let inner = || {
                let stays = matching.successor(item.outline.item(0)).is_some();
                (stays && dead.is_closed(item) && matching.reworks_source())
                    .then_some(Excuse::InnerCodeReworked)
            };
            let declared = || {
                let is_named =
                    |file: &FileChange| file.after.text().is_some_and(|it| is_named_in(it, item.name()));
                let is_spare = has_no_code(item)
                    && matching.reworks_source()
                    && !matching.change.files.iter().any(is_named);
                is_spare.then_some(Excuse::HadNoCode)
            };
            let weak = || only_tested().or_else(dissolved).or_else(inner).or_else(declared);
            match hints.doubt(item) {
                Some(Excuse::NameReappears) if !is_announced => Some((Excuse::NameReappears, Tier::High)),
                Some(excuse) => Some((excuse, Tier::Medium)),
                None if is_announced => {
                    Some(only_tested().map_or((Excuse::Announced, Tier::High), |it| (it, Tier::Medium)))
                }
                None => weak().map(|excuse| (excuse, Tier::High)),
            }
        };
        finding(*outermost, items).tier(ledger.tier_of(items, doubt))
    };
    folded(groups.iter().zip(announced).map(judge).collect(), "public item")
}

/// Lost items, after the outermost item that went with them.
type Group<'a> = (ItemRef<'a>, Vec<ItemRef<'a>>);

/// For each group, whether a commit's subject announces its removal.
fn announced<'a>(matching: &Matching<'a>, groups: &[Group<'a>], dead: &DeadCode<'a>) -> Vec<bool> {
    let announcements = Announcements::new(matching);
    let named: Vec<_> =
        groups.iter().map(|(_, items)| items.iter().any(|&item| announcements.has_feature(item))).collect();
    let share = named.iter().filter(|is_named| **is_named).count() as f64 / groups.len().max(1) as f64;
    if groups.len() >= thresholds::SWEEP_GROUPS && share >= thresholds::ANNOUNCED_SWEEP {
        return vec![true; groups.len()];
    }
    // Inner code goes with the feature that it served, under whatever name.
    let is_inner =
        |(_, items): &Group<'a>| announcements.has_any() && items.iter().all(|&it| dead.is_closed(it));
    groups.iter().zip(named).map(|(group, is_named)| is_named || is_inner(group)).collect()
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

/// An interface or a plain record.
fn has_no_code(item: ItemRef) -> bool {
    let is_code =
        |member: ItemRef| member.is_endpoint() || (member.role == Role::Function && !member.is_abstract());
    item.role == Role::Type && !item.members().any(is_code)
}

fn may_be_feature(item: ItemRef) -> bool {
    !matches!(item.role, Role::File | Role::Suite | Role::Test)
}

fn gone_public_items<'a>(matching: &Matching<'a>) -> Vec<ItemRef<'a>> {
    // A C++ method is public where its class declares it, and has its body somewhere else.
    let declarations = matching.gone.iter().filter(|item| item.is_public && item.body().is_none());
    let declared: HashSet<_> = declarations.map(|item| item.full_name()).collect();
    let is_public =
        |item: ItemRef| item.is_public || (!item.scope.is_empty() && declared.contains(&item.full_name()));
    matching.gone.iter().copied().filter(|&item| may_be_feature(item) && is_public(item)).collect()
}

fn compiled_out<'a>(matching: &Matching<'a>) -> Vec<ItemRef<'a>> {
    let is_compiled_out = |&&Pair { before, after, .. }: &&Pair| {
        before.is_public && may_be_feature(before) && after.is_compiled_out() && !before.is_compiled_out()
    };
    matching.pairs.iter().filter(is_compiled_out).map(|pair| pair.before).collect()
}

fn drop_replaced<'a>(matching: &Matching<'a>, lost: &mut Vec<ItemRef<'a>>, ledger: &Ledger) {
    let (items, endpoints) = (ItemReplacements::new(matching), EndpointReplacements::new(matching));
    let deprecations = Deprecations::new(matching);
    ledger.drop_excused(lost, |item| {
        let replacement = if item.is_endpoint() { endpoints.excuse(item) } else { items.excuse(item) };
        replacement
            .or_else(|| deprecations.is_announced(item).then_some(Excuse::Deprecated))
            .or_else(|| matching.sources.may_hide(item).then_some(Excuse::MayBeInUnreadFile))
    });
}

/// A type is not reported as a whole when some of its methods found a new home.
fn drop_reshaped_types(lost: &mut Vec<ItemRef>, ledger: &Ledger) {
    let keys: HashSet<_> = lost.iter().map(|&item| key(item)).collect();
    let is_method = |member: &ItemRef| {
        member.role == Role::Function && member.is_public && !member.is_constructor() && !member.is_abstract()
    };
    ledger.drop_excused(lost, |item| {
        let mut methods = item.members().filter(is_method);
        (item.role == Role::Type && methods.any(|method| !keys.contains(&key(method))))
            .then_some(Excuse::MethodsLiveOn)
    });
}

/// A route and the function that it decorates are one feature.
fn drop_handlers(lost: &mut Vec<ItemRef>, ledger: &Ledger) {
    let handlers: HashSet<_> =
        lost.iter().filter(|item| item.is_endpoint()).map(|item| (item.path(), item.parent)).collect();
    ledger.drop_excused(lost, |item| {
        (item.role == Role::Function && handlers.contains(&key(item))).then_some(Excuse::ReportedAsEndpoint)
    });
}
