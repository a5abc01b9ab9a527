//! What the change deletes or neuters in source code.
//!
//! Every changed file is outlined, the items of before and after are paired across the whole
//! change, and each rule reads that one `Matching`.

mod deleted_features;
mod deleted_tests;
mod disabled_tests;
mod likeness;
mod loosening;
mod matching;
mod offers;
mod retirements;
mod rewrites;
mod sources;
mod special_cases;
mod strangers;
mod stubs;
mod subjects;
mod successors;
mod survivors;
mod traces;
mod weakened_assertions;

use std::collections::{HashMap, HashSet};

use crate::base::{paths, text};
use crate::facts::code::tokens::Token;
use crate::facts::code::{Outline, Role, View};
use crate::model::RuleId;
use crate::model::{Change, Finding, Tier, path_kind};
use matching::Matching;
use sources::Sources;

pub fn check(change: &Change) -> Vec<Finding> {
    let sources = Sources::read(change.files);
    let matching = Matching::new(&sources, change);
    let rules = [
        deleted_features::find,
        stubs::find,
        deleted_tests::find,
        disabled_tests::find,
        weakened_assertions::find,
        special_cases::find,
    ];
    let mut findings: Vec<_> = rules.iter().flat_map(|rule| rule(&matching)).collect();

    findings.extend(sources.not_analysed());
    with_distinct_ids(findings)
}

/// Overloads and tests of the same title would otherwise share an id, and so a waiver.
fn with_distinct_ids(findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let distinguish = |finding: Finding| {
        let copies = seen.entry(finding.id.clone()).and_modify(|copies| *copies += 1).or_insert(1);
        let identity = format!("{} {copies}", finding.id);
        if *copies == 1 { finding } else { finding.identity(identity) }
    };
    findings.into_iter().map(distinguish).collect()
}

/// "function `Cart.total`".
fn describe(item: View) -> String {
    let noun = match item.role {
        Role::File => return "file".to_owned(),
        Role::Namespace => "module",
        Role::Type => "type",
        Role::Function => "function",
        Role::Suite => "suite",
        Role::Test => "test",
        Role::Route => "route",
        Role::Command => "command",
    };
    let is_titled = item.anchor().is_some_and(Token::is_string);
    format!("{noun} `{}`", text::excerpt(&if is_titled { item.name.clone() } else { item.full_name() }, 100))
}

/// A finding that points at one of the item's tokens, or else at its name.
fn report(rule: RuleId, message: String, item: View, token: Option<&Token>) -> Finding {
    let finding = Finding::new(rule, message);
    match token.or(item.anchor()) {
        Some(token) => finding.at(item.path(), token.line).evidence(item.tree().line_of(token)),
        None => finding.in_file(item.path()),
    }
}

/// A finding about a whole item. Its id ignores the item's text, so that a waiver still matches
/// when the branch is judged from an older version of it.
fn report_item(rule: RuleId, message: String, item: View) -> Finding {
    report(rule, message.clone(), item, None).identity(message)
}

/// A block needs proof.
fn tier(is_doubtful: bool) -> Tier {
    if is_doubtful { Tier::High } else { Tier::Extreme }
}

/// Gathers lost items under the outermost item that went with them, so that a removed class or
/// file is one finding.
fn by_outermost<'a>(matching: &Matching<'a>, lost: Vec<View<'a>>) -> Vec<(View<'a>, Vec<View<'a>>)> {
    let mut groups: Vec<(View, Vec<View>)> = Vec::new();
    let mut places = HashMap::new();
    for item in lost {
        let outermost =
            item.upwards().take_while(|outer| matching.successor(*outer).is_none()).last().unwrap_or(item);
        let place = *places.entry(matching::key(outermost)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((outermost, Vec::new()));
        }
        groups[place].1.push(item);
    }
    groups
}

/// Searches the whole project for items of the same name and role, and drops each lost item that one
/// of them `stands_in` for.
fn drop_if_namesake<'a>(
    matching: &Matching<'a>,
    lost: &mut Vec<View<'a>>,
    stands_in: impl Fn(View<'a>, View) -> bool,
) {
    const MOST_NAMES: usize = 200;
    const MOST_FILES: usize = 40;
    let is_searchable = |name: &&str| !name.is_empty() && !name.contains('\n');
    let names: Vec<_> = lost.iter().map(|item| item.name()).filter(is_searchable).take(MOST_NAMES).collect();
    if names.is_empty() {
        return;
    }
    let tree = matching.change.tree;
    let extensions: HashSet<_> = lost.iter().map(|item| paths::extension(item.path())).collect();
    let mentioning =
        tree.mentions(&names).into_iter().filter(|path| extensions.contains(&paths::extension(path)));
    for path in mentioning.filter(|path| !path_kind::is_incidental(path)).take(MOST_FILES) {
        let Some(source) = tree.text(&path) else { continue };
        let Ok(outline) = Outline::read(&path, &source, 1) else { continue };
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        outline
            .views()
            .for_each(|other| namesakes.entry((other.role, other.name())).or_default().push(other));
        lost.retain(|&item| {
            !namesakes
                .get(&(item.role, item.name()))
                .into_iter()
                .flatten()
                .any(|&other| stands_in(item, other))
        });
    }
}

fn list_names(items: &[View]) -> String {
    text::list_some(
        &items.iter().map(|item| format!("`{}`", text::excerpt(item.name(), 60))).collect::<Vec<_>>(),
        4,
    )
}
