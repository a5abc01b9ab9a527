//! Tells a new test that only looks like a removed one, because it tests a new function instead.

use std::collections::HashMap;

use super::likeness::{Bag, Term};
use super::matching::Matching;
use crate::facts::code::tokens::callees;
use crate::facts::code::{ItemRef, Role};

pub struct UnrelatedTests {
    /// The code of each new source function, under its name.
    new_functions: HashMap<Term, Bag>,
    /// The names of the source functions that change or go, which their tests may follow.
    reworked: Bag,
}

impl UnrelatedTests {
    pub fn new(matching: &Matching) -> Self {
        let is_source = |item: &ItemRef| item.role == Role::Function && !item.is_test_code;
        let fresh = matching.fresh.iter().copied().filter(is_source);
        let changed =
            matching.pairs.iter().filter(|pair| pair.is_changed || pair.before.name != pair.after.name);
        let reworked = changed.map(|pair| pair.before).chain(matching.gone.iter().copied()).filter(is_source);
        UnrelatedTests {
            new_functions: fresh.map(|item| (Term::name(item.name()), Bag::of_item(item))).collect(),
            reworked: reworked.map(|item| Term::name(item.name())).collect(),
        }
    }

    /// Whether `code` calls a new function, and reaches nothing that `test` is named after and calls.
    pub fn is_unrelated(&self, test: ItemRef, code: &Bag) -> bool {
        let called: Vec<&Bag> = code.distinct().filter_map(|name| self.new_functions.get(&name)).collect();
        if test.role != Role::Test || called.is_empty() {
            return false;
        }
        let title: Bag =
            test.upwards().flat_map(|outer| Vec::from_iter(Bag::of_name(outer.name()).distinct())).collect();
        let subjects: Bag = callees(test.body_tokens())
            .filter(|callee| Bag::of_name(callee.text).distinct().any(|word| title.has(word)))
            .filter_map(Term::of)
            .collect();
        let is_reached = |subject| {
            self.reworked.has(subject) || code.has(subject) || called.iter().any(|new| new.has(subject))
        };
        !subjects.is_empty() && !subjects.distinct().any(is_reached)
    }
}
