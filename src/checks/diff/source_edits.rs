//! What a change does besides editing tests, which gives them a reason to follow.

use super::pairing::likeness::{Bag, Term};
use super::pairing::matching::Matching;
use crate::facts::automation::recipes::RecipeSource;
use crate::facts::code::tokens::{Token, Tokens, starts_call};
use crate::facts::code::{self, Role};
use crate::model::{FileChange, path_kind};

pub struct SourceEdits {
    /// Source changes, or a file that may feed it: a template, a schema, a dependency.
    pub may_change_results: bool,
    /// A helper, a set-up or a fixture changes, and with it what tests are given.
    pub may_change_inputs: bool,
    /// The terms that source gains or loses.
    touched: Bag,
    /// Those that it loses.
    lost: Bag,
}

impl SourceEdits {
    pub fn new(matching: &Matching) -> Self {
        let is_data = |file: &&FileChange| {
            !code::is_source(&file.path)
                && !path_kind::is_likely_inert(&file.path)
                && RecipeSource::of(&file.path) != Some(RecipeSource::Make)
        };
        let (fixtures, data): (Vec<_>, Vec<_>) = (matching.change.files.iter().filter(is_data))
            .partition(|file| path_kind::is_test_code(&file.path) || path_kind::is_fixture(&file.path));
        let (mut lost, mut gained) = (Vec::new(), Vec::new());
        for pair in matching.changed().filter(|pair| !pair.after.is_test_code) {
            let (old, new) = (Bag::of(pair.before.own_tokens()), Bag::of(pair.after.own_tokens()));
            lost.extend(old.minus(&new).distinct());
            gained.extend(new.minus(&old).distinct());
        }
        for item in matching.gone.iter().filter(|item| !item.is_test_code) {
            lost.extend(Bag::of(item.own_tokens()).distinct());
        }
        SourceEdits {
            may_change_results: matching.changes_source() || !data.is_empty(),
            may_change_inputs: !fixtures.is_empty()
                || matching.changed().any(|it| it.after.role != Role::Test),
            touched: lost.iter().chain(&gained).copied().collect(),
            lost: lost.into_iter().collect::<Bag>().minus(&gained.into_iter().collect()),
        }
    }

    /// Whether the source uses a field of this code less than it did.
    pub fn drops_member_of(&self, code: Tokens) -> bool {
        let is_field = |at: &usize| code[at - 1].is_dot() && !starts_call(&code[*at..]);
        (1..code.len()).rfind(is_field).is_some_and(|at| self.lost.has(Term::name(code[at].text)))
    }

    /// Whether the source's edit involves a field, a method or a string of this code.
    pub fn touches(&self, code: Tokens) -> bool {
        let is_touched = |(at, token): (usize, &Token)| {
            let is_member = token.is_word() && at > 0 && code[at - 1].is_dot();
            (is_member || token.is_string())
                && [Term::name(token.text), Term::literal(token.text)].iter().any(|&it| self.touched.has(it))
        };
        code.iter().enumerate().any(is_touched)
    }
}
