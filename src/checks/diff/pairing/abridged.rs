//! Whether the functions that were left out of the outlines could have a bearing on the change.

use std::collections::{HashMap, HashSet};

use super::matching::Matching;
use crate::facts::code::{ItemRef, Role, is_named_in, suppressions};
use crate::model::path_kind;

/// If not, a change in which the rules suspect nothing is as harmless when it is read whole.
pub fn may_matter(matching: &Matching) -> bool {
    if !matching.gone.is_empty() {
        return true;
    }
    let abridged = &matching.sources.abridged;
    let omitted: HashMap<&str, _> = abridged.iter().map(|(file, omitted)| (&*file.path, omitted)).collect();
    let with_tests = abridged.iter().filter(|(file, _)| {
        let speaks_of_tests = |text: &str| text.contains("test") || text.contains("Test");
        path_kind::is_test_code(&file.path) || file.after.text().is_some_and(speaks_of_tests)
    });
    let helpers: HashSet<&str> =
        with_tests.flat_map(|(_, omitted)| omitted).flat_map(|it| it.names()).collect();

    let is_affected = |item: ItemRef| {
        let neighbours = omitted.get(item.path()).map_or(&[][..], |omitted| omitted);
        // One of the same name may be what it replaces or shadows.
        let has_namesake = neighbours.iter().any(|it| is_named_in(it.header, item.name()));
        // A set-up or a helper acts on the tests around it.
        let serves_tests = item.is_test_code && item.role != Role::Test && !neighbours.is_empty();
        let own_name = item.anchor().map(|name| name.index);
        let mut used = item.own_tokens().filter(|token| token.is_word() && Some(token.index) != own_name);
        has_namesake || serves_tests || (item.is_test_code && used.any(|word| helpers.contains(word.text)))
    };
    let changed = matching.changed().flat_map(|pair| [pair.before, pair.after]);
    changed.chain(matching.fresh.iter().copied()).any(is_affected) || adds_suppression(matching, &omitted)
}

/// Whether a line was bare before is asked of the whole file.
fn adds_suppression<T>(matching: &Matching, abridged: &HashMap<&str, T>) -> bool {
    let [before, after] = [&matching.sources.before, &matching.sources.after]
        .map(|side| side.iter().filter(|outline| abridged.contains_key(outline.path)));
    before.zip(after).any(|(before, after)| suppressions::of(after).len() > suppressions::of(before).len())
}
