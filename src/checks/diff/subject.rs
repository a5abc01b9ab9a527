//! Items as the subjects of findings, on which waivers and merges are matched.

use crate::facts::code::tokens::Tokens;
use crate::facts::code::{ItemRef, Role};
use crate::model::{Subject, SubjectKind};

/// The part of a test that still exists, but that its runner passes over.
pub const NOT_COLLECTED: &str = "no longer collected";
/// The part of a new test that proves nothing.
pub const VACUOUS: &str = "proves nothing";
/// The part of a new test that has one empty assertion beside real ones.
pub const PARTLY_VACUOUS: &str = "one assertion cannot fail";

/// The item as a whole.
pub fn of(item: ItemRef) -> Subject {
    let kind = match item.role {
        Role::File => return of_file(item.path()),
        Role::Namespace => SubjectKind::Module,
        Role::Type => SubjectKind::Type,
        Role::Function => SubjectKind::Function,
        Role::Suite => SubjectKind::Suite,
        Role::Test => SubjectKind::Test,
        Role::Route => SubjectKind::Route,
        Role::Command => SubjectKind::Command,
    };
    Subject::new(item.path(), kind, item.unique_name())
}

pub fn of_file(path: &str) -> Subject {
    Subject::new(path, SubjectKind::File, path)
}

/// One fault within the item.
pub fn within(item: ItemRef, part: &str) -> Subject {
    of(item).part(part)
}

/// Code as the part of a subject, the same in any layout.
pub fn spelled(code: Tokens) -> String {
    // A part is cut short anyway.
    const MAX_TOKENS: usize = 300;
    code.iter().take(MAX_TOKENS).map(|token| token.text).collect::<Vec<_>>().join(" ")
}
