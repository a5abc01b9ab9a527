//! Names that tell each item of a file from every other of its role.

use std::collections::HashMap;

use super::item_ref::ItemRef;
use super::outline::{Outline, Role};

/// Each item's full name. Only namesakes get more: overloads their parameters, and others a number.
pub(super) fn of<'a>(outline: &'a Outline<'a>) -> Vec<String> {
    let mut names: Vec<_> = outline.items.iter().map(|item| item.full_name()).collect();
    for item in namesakes(outline, &names).into_iter().flatten().filter(|item| item.role == Role::Function) {
        names[item.id] += &format!("({})", item.parameters().join(" "));
    }
    for group in namesakes(outline, &names) {
        for (number, item) in (1..).zip(group) {
            names[item.id] += &format!(" #{number}");
        }
    }
    names
}

/// The groups of items that share a role and one of `names`.
fn namesakes<'a>(outline: &'a Outline<'a>, names: &[String]) -> Vec<Vec<ItemRef<'a>>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for item in outline.item_refs() {
        groups.entry((item.role, &names[item.id])).or_default().push(item);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}
