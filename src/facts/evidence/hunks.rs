//! Tells part of a tested edit from a different edit.

use std::collections::BTreeSet;

use similar::DiffTag;

use crate::base::edits;

fn lines(text: &str) -> Vec<&str> {
    text.lines().collect()
}

/// Whether `staged` is `base` with some of the hunks that lead to `tested`, as `git add -p` makes it.
pub fn is_some_hunks(base: &str, staged: &str, tested: &str) -> bool {
    let (base, staged, tested) = (lines(base), lines(staged), lines(tested));
    // Every line of `staged` that some choice of the hunks so far can lead to.
    let mut reached = BTreeSet::from([0]);
    for op in edits::between(&base, &tested) {
        let choices = [&base[op.old_range()], &tested[op.new_range()]];
        let advance = |at: usize| {
            choices
                .into_iter()
                .filter(|lines| staged[at..].starts_with(lines))
                .map(move |lines| at + lines.len())
                .collect::<Vec<_>>()
        };
        reached = reached.into_iter().flat_map(advance).collect();
    }
    reached.contains(&staged.len())
}

/// Whether `staged` lies on a shortest way from `base` to `tested`, as an edited hunk does.
pub fn is_some_lines(base: &str, staged: &str, tested: &str) -> bool {
    let distance = |old: &str, new: &str| -> usize {
        let edits =
            edits::between(&lines(old), &lines(new)).into_iter().filter(|op| op.tag() != DiffTag::Equal);
        edits.map(|op| op.old_range().len() + op.new_range().len()).sum()
    };
    distance(base, staged) + distance(staged, tested) <= distance(base, tested)
}
