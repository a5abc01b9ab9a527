//! Where the rules note the excuses that they accept.

use std::cell::RefCell;

use super::Excuse;
use crate::checks::diff::subject;
use crate::facts::code::ItemRef;
use crate::model::{Excused, Subject, Tier};

pub struct Ledger(Option<RefCell<Vec<Excused>>>);

impl Ledger {
    pub fn recording() -> Self {
        Ledger(Some(RefCell::default()))
    }

    /// For when nobody asks why. It builds no subject and no sentence.
    pub fn discarding() -> Self {
        Ledger(None)
    }

    pub fn note(&self, subject: impl FnOnce() -> Subject, excuse: &Excuse) {
        if let Some(noted) = &self.0 {
            noted.borrow_mut().push(excuse.of(subject()));
        }
    }

    /// Whether there is an excuse, which is then noted.
    pub fn accepts(&self, subject: impl FnOnce() -> Subject, excuse: Option<Excuse>) -> bool {
        excuse.inspect(|excuse| self.note(subject, excuse)).is_some()
    }

    pub fn drop_excused<'a>(
        &self,
        lost: &mut Vec<ItemRef<'a>>,
        excuse: impl Fn(ItemRef<'a>) -> Option<Excuse<'a>>,
    ) {
        lost.retain(|&item| !self.accepts(|| subject::of(item), excuse(item)));
    }

    /// The highest tier that the items' doubts leave. An item without one blocks, and then none is noted.
    pub fn tier_of<'a>(
        &self,
        items: &[ItemRef<'a>],
        doubt: impl Fn(ItemRef<'a>) -> Option<(Excuse<'a>, Tier)>,
    ) -> Tier {
        let Some(doubts) = items.iter().map(|&item| doubt(item)).collect::<Option<Vec<_>>>() else {
            return Tier::Extreme;
        };
        for (&item, (excuse, _)) in items.iter().zip(&doubts) {
            self.note(|| subject::of(item), excuse);
        }
        doubts.iter().map(|(_, tier)| *tier).max().unwrap_or(Tier::Extreme)
    }

    pub fn into_excused(self) -> Vec<Excused> {
        self.0.unwrap_or_default().into_inner()
    }
}
