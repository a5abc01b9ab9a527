//! When a duet stops.

use serde::Serialize;

use crate::app::critic::product::WorkProduct;

const WINDOW: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Strict,
    Stable,
}

/// The gate by which the latest candidate is accepted, if it is.
pub fn accepted(author: &[u32], critic: &[u32], critique: &WorkProduct, threshold: u32) -> Option<Gate> {
    score_gate(author, critic, threshold).filter(|_| critique.blockers().next().is_none())
}

fn score_gate(author: &[u32], critic: &[u32], threshold: u32) -> Option<Gate> {
    let reaches = |scores: &[u32]| scores.last().is_some_and(|last| *last >= threshold);
    let is_steady = |scores: &[u32]| {
        scores.last_chunk::<WINDOW>().is_some_and(|last| {
            last.iter().sum::<u32>() >= threshold * WINDOW as u32
                && last.iter().all(|score| score + 1 >= threshold)
        })
    };
    if reaches(author) && reaches(critic) {
        Some(Gate::Strict)
    } else {
        (is_steady(author) && is_steady(critic)).then_some(Gate::Stable)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::Gate::*;
    use super::*;
    use crate::app::critic::seeded;

    fn critique(items: Value) -> WorkProduct {
        WorkProduct::read(&json!({"role": "critic", "critique_items": items}).to_string()).unwrap()
    }

    fn one_item(id: Value, severity: &str, addressed: bool) -> WorkProduct {
        critique(json!([{"id": id, "severity": severity, "finding": "f", "addressed": addressed}]))
    }

    #[test]
    fn the_score_gates() {
        let table: [(&[u32], &[u32], _); 8] = [
            (&[95], &[95], Some(Strict)),
            (&[10, 10, 95], &[10, 10, 95], Some(Strict)),
            (&[100], &[94], None),
            (&[96, 96, 94], &[95, 95, 95], Some(Stable)),
            (&[95, 95, 94], &[95, 95, 95], None),
            (&[100, 100, 93], &[95, 95, 95], None),
            (&[96, 94], &[96, 96], None),
            (&[], &[], None),
        ];
        for (author, critic, expected) in table {
            assert_eq!(accepted(author, critic, &critique(json!([])), 95), expected, "{author:?} {critic:?}");
        }
    }

    #[test]
    fn the_severity_gate() {
        for (id, severity, addressed, expected) in [
            (json!("a"), "moderate", false, None),
            (json!("a"), "critical", false, None),
            (json!("a"), "Blocker", false, None),
            (json!("a"), "blocker", true, None),
            (json!(1), "major", false, None),
            (json!("a"), "minor", false, Some(Strict)),
            (json!("a"), "nit", false, Some(Strict)),
        ] {
            assert_eq!(
                accepted(&[99], &[99], &one_item(id, severity, addressed), 95),
                expected,
                "{severity}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn stable_means_a_last_score_of_one_below(author in vec(93..=97u32, 1..6), critic in vec(93..=97u32, 1..6)) {
            let lowest = *author.last().min(critic.last()).unwrap();
            match score_gate(&author, &critic, 95) {
                Some(Strict) => prop_assert!(lowest >= 95),
                Some(Stable) => prop_assert!(lowest == 94 && author.len().min(critic.len()) >= 3),
                None => prop_assert!(lowest < 95),
            }
            prop_assert_eq!(score_gate(&author, &critic, 95), score_gate(&critic, &author, 95));
        }

        #[test]
        fn what_passes_also_passes_a_lower_bar(scores in vec(90..=100u32, 0..6), threshold in 90..=100u32) {
            let passes = |threshold| score_gate(&scores, &[100; 3], threshold).is_some();
            prop_assert!(!passes(threshold) || passes(threshold - 1));
        }

        #[test]
        fn no_score_outweighs_an_unknown_severity(severity in "[a-k]{0,9}", addressed: bool) {
            let critique = one_item(json!("a"), &severity, addressed);
            prop_assert_eq!(accepted(&[100; 3], &[100; 3], &critique, 95), None);
        }
    }
}
