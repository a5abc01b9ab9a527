//! Excuses for what no rule gets to see as lost.

use std::collections::HashSet;

use super::Excuse;
use crate::checks::diff::pairing::matching::{Matching, Pair};
use crate::checks::diff::pairing::sources;
use crate::checks::diff::subject::{self, NOT_COLLECTED};
use crate::facts::code::{self, Role};
use crate::model::{Change, Content, Excused, Finding};

/// The tests and public items that live on under another name or in another place, and are not reported as lost.
pub fn moves(matching: &Matching, findings: &[Finding]) -> Vec<Excused> {
    let reported: HashSet<_> = findings.iter().flat_map(|finding| &finding.subjects).collect();
    let excused = |&Pair { before, after, .. }: &Pair| {
        let excuse = if before.name != after.name {
            Excuse::Renamed(after)
        } else if before.path() != after.path() || before.scope != after.scope {
            Excuse::Moved(after)
        } else {
            return None;
        };
        let subject = subject::of(before);
        let is_lost =
            reported.contains(&subject) || reported.contains(&subject::within(after, NOT_COLLECTED));
        (!is_lost).then(|| excuse.of(subject))
    };
    let matters = |pair: &&Pair| {
        pair.before.role == Role::Test || (pair.before.is_public && pair.before.role != Role::File)
    };
    matching.pairs.iter().filter(matters).filter_map(excused).collect()
}

/// The source files that change or go without being read.
pub fn foreign_files(change: &Change) -> Vec<Excused> {
    let existing =
        change.files.iter().filter(|file| file.before != Content::Absent && file.before != file.after);
    let foreign = existing.filter(|file| code::is_source(&file.path) && !sources::is_own(file));
    foreign.map(|file| Excuse::NotOwnCode.of(subject::of_file(&file.path))).collect()
}
