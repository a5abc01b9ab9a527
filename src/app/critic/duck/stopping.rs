//! When a duck loop stops.

use serde::{Deserialize, Serialize};

const USUAL_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 5;

/// What the rule needs to know of a round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub blockers: usize,
    /// The work was revised before the round, and none of its blockers had been raised earlier.
    pub all_new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Clear,
    Revise,
    Converging,
    Stalled,
    OutOfRounds,
}

impl Standing {
    /// `None` before the first round.
    pub fn after(rounds: &[Tally]) -> Option<Standing> {
        let (last, earlier) = rounds.split_last()?;
        let has_fallen = earlier.last().is_some_and(|previous| last.blockers < previous.blockers);
        Some(match rounds.len() {
            _ if last.blockers == 0 => Standing::Clear,
            ..USUAL_ROUNDS => Standing::Revise,
            MOST_ROUNDS.. => Standing::OutOfRounds,
            _ if has_fallen && last.all_new => Standing::Converging,
            _ => Standing::Stalled,
        })
    }

    /// The loop has ended with blockers open.
    pub fn is_exhausted(self) -> bool {
        matches!(self, Standing::Stalled | Standing::OutOfRounds)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Standing::Clear => "nothing blocks",
            Standing::Revise => "blockers are open; another round is allowed",
            Standing::Converging => "converging; another round is allowed",
            Standing::Stalled => "not converging; no further round is allowed",
            Standing::OutOfRounds => "the limit is reached; no further round is allowed",
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::Standing::*;
    use super::*;
    use crate::app::critic::seeded;

    #[test]
    fn the_stopping_table() {
        let table: [(&[usize], bool, _); 11] = [
            (&[], true, None),
            (&[0], false, Some(Clear)),
            (&[2], false, Some(Revise)),
            (&[2, 5], false, Some(Revise)),
            (&[2, 2, 0], false, Some(Clear)),
            (&[2, 2, 1], true, Some(Converging)),
            (&[3, 2, 1], false, Some(Stalled)),
            (&[3, 1, 1], true, Some(Stalled)),
            (&[4, 3, 2, 1], true, Some(Converging)),
            (&[5, 4, 3, 2, 1], true, Some(OutOfRounds)),
            (&[4, 3, 2, 1, 0], true, Some(Clear)),
        ];
        for (counts, all_new, expected) in table {
            let rounds: Vec<_> = counts.iter().map(|&blockers| Tally { blockers, all_new }).collect();
            assert_eq!(Standing::after(&rounds), expected, "{counts:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_loop_ends_and_only_progress_prolongs_it(script in vec((0..9usize, prop::bool::weighted(0.8)), 6)) {
            let rounds: Vec<_> = script.into_iter().map(|(blockers, all_new)| Tally { blockers, all_new }).collect();
            let standing = |length: usize| Standing::after(&rounds[..length]).unwrap();
            let length = (1..=6).find(|&length| standing(length) == Clear || standing(length).is_exhausted()).unwrap();
            prop_assert!(length <= 5);
            prop_assert_eq!(standing(length) == Clear, rounds[length - 1].blockers == 0);
            prop_assert!(standing(length) == Clear || length >= 3);
            for extended in 2..length - 1 {
                prop_assert!(rounds[extended].all_new && rounds[extended].blockers < rounds[extended - 1].blockers);
            }
        }
    }
}
