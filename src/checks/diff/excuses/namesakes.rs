//! Looks for a lost item in the files that the change does not touch.

use std::collections::{HashMap, HashSet};

use crate::base::paths;
use crate::checks::diff::pairing::matching::Matching;
use crate::facts::code::{ItemRef, Outline};
use crate::model::path_kind;

/// Searches the whole project for items of the same name and role, and drops each lost item that one
/// of them `stands_in` for.
pub fn drop_if_namesake<'a>(
    matching: &Matching<'a>,
    lost: &mut Vec<ItemRef<'a>>,
    stands_in: impl Fn(ItemRef<'a>, ItemRef) -> bool,
) {
    const MAX_NAMES: usize = 200;
    const MAX_FILES: usize = 40;
    let is_searchable = |name: &&str| !name.is_empty() && !name.contains('\n');
    let names: Vec<_> = lost.iter().map(|item| item.name()).filter(is_searchable).take(MAX_NAMES).collect();
    if names.is_empty() {
        return;
    }
    let tree = matching.change.tree;
    let extensions: HashSet<_> = lost.iter().map(|item| paths::extension(item.path())).collect();
    let mentioning =
        tree.mentions(&names).into_iter().filter(|path| extensions.contains(&paths::extension(path)));
    for path in mentioning.filter(|path| !path_kind::is_incidental(path)).take(MAX_FILES) {
        let Some(source) = tree.text(&path) else { continue };
        let Ok(outline) = Outline::read(&path, &source, 1) else { continue };
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        outline
            .item_refs()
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
