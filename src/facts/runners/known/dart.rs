//! `dart test` and `flutter test`.

use super::others;
use crate::facts::runners::Summary;
use crate::facts::runners::descriptor::{OwnTally, Runner};
use crate::facts::runners::tally::{Scope, Tally};

pub const DART: Runner = Runner {
    calls: &["flutter test", "dart test"],
    options: others::OPTIONS,
    own_tally: Some(OwnTally { claims: |line| line.as_bytes().get(2) == Some(&b':'), read: tally }),
    ..Runner::named("dart")
};

/// `00:06 +41 ~1 -2: Some tests failed.`
fn tally(line: &str) -> Option<Tally> {
    let (head, _) = line
        .split_once(": ")
        .filter(|(_, end)| end.starts_with("All tests ") || end.starts_with("Some tests "))?;
    let count =
        |sign| head.split(' ').find_map(|word| word.strip_prefix(sign)?.parse::<u32>().ok()).map(u64::from);
    let (passed, failed, skipped) = (count('+')?, count('-').unwrap_or(0), count('~').unwrap_or(0));
    let counts = Summary { runner: DART.name, passed, failed, skipped, ..Summary::default() };
    Some(Tally { counts, scope: Scope::Run, is_conclusive: true })
}
