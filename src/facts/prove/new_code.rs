//! The tests and the functions that a change adds, as opposed to those that it moves or renames.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::facts::code::rewriting::{self, Signal};
use crate::facts::code::tokens::{Token, callees, fingerprint};
use crate::facts::code::{ItemRef, Outline, Role, bodies};
use crate::facts::runners;

/// A shorter body may be found in the old code by chance.
const FEWEST_MOVED_TOKENS: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AddedTest {
    pub name: String,
    pub path: String,
    pub line: Option<usize>,
    pub passes_on_old_code: bool,
    #[serde(skip)]
    pub words: BTreeSet<String>,
}

impl AddedTest {
    /// Whether a runner means this test, or a case of it.
    pub fn is(&self, reported: &str) -> bool {
        runners::is_case_of(&self.name, reported)
    }
}

pub struct NewFunction {
    pub name: String,
    pub path: String,
    pub line: usize,
    /// Its file with it gutted, and the words for what it then does. `None` if no value fits its type.
    pub gutted: Option<(String, &'static str)>,
    /// Its file, with it failing when it is called.
    pub with_alarm: String,
}

fn items<'a>(files: &[&'a Outline<'a>], role: Role) -> Vec<ItemRef<'a>> {
    files.iter().flat_map(|file| file.item_refs()).filter(|item| item.role == role).collect()
}

pub fn tests<'a>(before: &[&'a Outline<'a>], after: &[&'a Outline<'a>]) -> Vec<AddedTest> {
    let (old, new) = (items(before, Role::Test), items(after, Role::Test));
    let place = |test: &ItemRef<'a>| (test.path(), test.full_name());
    let (old_places, new_places): (HashSet<_>, HashSet<_>) =
        (old.iter().map(place).collect(), new.iter().map(place).collect());
    let gone = || old.iter().filter(|test| !new_places.contains(&place(test)));
    let names: HashSet<_> = gone().map(|test| test.name()).collect();
    let bodies: HashSet<_> = gone().map(|test| fingerprint(test.body_tokens())).collect();
    let is_added = |test: &&ItemRef<'a>| {
        !old_places.contains(&place(test))
            && !names.contains(test.name())
            && !bodies.contains(&fingerprint(test.body_tokens()))
    };
    let describe = |test: &ItemRef| AddedTest {
        name: test.name().to_owned(),
        path: test.path().to_owned(),
        line: test.anchor().map(|name| name.line),
        passes_on_old_code: false,
        words: test.body_tokens().iter().map(|token| token.text.to_owned()).collect(),
    };
    new.iter().filter(is_added).filter(|test| test.body().is_some()).map(describe).collect()
}

/// Those that can be gutted, the public ones and then the longest first.
pub fn functions<'a>(before: &[&'a Outline<'a>], after: &[&'a Outline<'a>]) -> Vec<ItemRef<'a>> {
    let (old, mut new) = (items(before, Role::Function), items(after, Role::Function));
    let place = |function: &ItemRef<'a>| (function.path(), function.full_name());
    let (old_places, new_places): (HashSet<_>, HashSet<_>) =
        (old.iter().map(place).collect(), new.iter().map(place).collect());
    let gone: HashSet<_> =
        old.iter().filter(|it| !new_places.contains(&place(it))).map(|it| it.name()).collect();
    let old_runs: HashSet<u64> = before
        .iter()
        .flat_map(|file| file.tree.tokens.windows(FEWEST_MOVED_TOKENS))
        .map(fingerprint)
        .collect();
    let is_moved = |function: &ItemRef| {
        let is_frame = |token: &&Token| token.is_any(&["{", "}", "return"]);
        let body = function.body_tokens();
        let body = &body[body.iter().take_while(is_frame).count()..];
        let body = &body[..body.len() - body.iter().rev().take_while(is_frame).count()];
        body.len() >= FEWEST_MOVED_TOKENS
            && body.windows(FEWEST_MOVED_TOKENS).all(|run| old_runs.contains(&fingerprint(run)))
    };
    new.retain(|it| {
        !old_places.contains(&place(it)) && !gone.contains(it.name()) && can_be_gutted(*it) && !is_moved(it)
    });
    new.sort_by_key(|function| (!function.is_public, usize::MAX - function.span.len()));
    new
}

fn can_be_gutted(function: ItemRef) -> bool {
    let statements = function.body().map(|body| body.statements()).unwrap_or_default();
    let only_logs =
        statements.iter().all(|it| bodies::is_idle(*it) || it.tokens().iter().all(Token::is_string))
            && callees(function.body_tokens()).next().is_some();
    let is_local = function.upwards().skip(1).any(|outer| outer.role == Role::Function);
    let is_entry_point = function.name() == "main" || function.is_constructor();
    function.language().rewrites.is_some()
        && !(function.is_test_code
            || function.is_abstract()
            || function.is_damaged()
            || function.is_compiled_out())
        && !(only_logs || is_local || is_entry_point)
}

impl NewFunction {
    pub(super) fn of(function: ItemRef, signal: &Signal) -> Option<NewFunction> {
        Some(NewFunction {
            name: function.name().to_owned(),
            path: function.path().to_owned(),
            line: function.anchor()?.line,
            gutted: rewriting::gutted(function),
            with_alarm: rewriting::with_alarm(function, signal)?,
        })
    }
}
