//! What the change deletes or neuters in source code.

use crate::change::{Change, Content};
use crate::finding::Finding;
use crate::{paths, text};

pub fn check(change: &Change) -> Vec<Finding> {
    let large =
        change.files.iter().filter(|file| file.after == Content::TooLarge && paths::is_source(&file.path));
    let names: Vec<_> = large.map(|file| &file.path).collect();
    let finding = || Finding::new("file-not-analysed", format!("Too large: {}", text::list_some(&names, 10)));
    (!names.is_empty()).then(finding).into_iter().collect()
}
