//! The evidence file in the work tree.

use std::path::Path;

use crate::facts::evidence::Evidence;
use crate::model::own_files;
use crate::system::files;

pub fn read(root: &Path) -> Evidence {
    match files::read_text(&root.join(own_files::EVIDENCE)) {
        Ok(None) => Evidence::Missing,
        Ok(Some(text)) => Evidence::parse(&text),
        Err(error) => Evidence::Unreadable(format!("{error:#}")),
    }
}
