//! Output that many runners share.

use crate::facts::runners::Status;
use crate::facts::runners::descriptor::{Counting, Runner, TallyLine, TestLine};
use crate::facts::runners::marks::{Opening, first_word, names_test_code};
use crate::facts::runners::tally::Scope;

pub const TAP: Runner = Runner {
    test_lines: &[TestLine::ResultFirst(tap_line)],
    counting: Counting::ByPlan,
    breakages: &["Bail out!"],
    empty_runs: &["1..0"],
    ..Runner::named("TAP")
};

/// A tick or a cross, which many programs print that are not test runners.
pub const TICK: Runner = Runner {
    test_lines: &[TestLine::ResultFirst(tick_line)],
    counting: Counting::Nothing,
    ..Runner::named("tick")
};

/// Whatever prints counts or failures in no known runner's words.
pub const UNNAMED: Runner = Runner {
    tallies: &[TallyLine::vague("", Scope::Figure)],
    test_lines: &[TestLine::ResultFirst(failure_line)],
    ..Runner::named("tests")
};

/// Whatever its title says, such a line is about one test.
pub fn is_tap_result(line: &str) -> bool {
    let rest = line.strip_prefix("ok ").or_else(|| line.strip_prefix("not ok "));
    rest.is_some_and(|rest| first_word(rest).0.parse::<u32>().is_ok())
}

/// `not ok 2 - refunds # TODO`
fn tap_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    let (result, rest) = match line.word {
        "ok" => (Status::Passed, line.rest),
        "not" if line.next == "ok" => (Status::Failed, line.after_next),
        _ => return None,
    };
    let (number, title) = first_word(rest);
    let title = if number == "-" || number.parse::<u32>().is_ok() { title } else { return None };
    let (title, directive) = title.split_once("# ").unwrap_or((title, ""));
    let is_skipped =
        directive.get(..4).is_some_and(|word| ["skip", "todo"].contains(&&*word.to_ascii_lowercase()));
    Some((if is_skipped { Status::Skipped } else { result }, title.trim_start_matches("- ")))
}

fn tick_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    let is_skipped = || line.rest.contains(" # SKIP") || line.rest.contains(" # TODO");
    match line.word {
        "✓" | "✔" | "√" | "(pass)" if !is_skipped() => Some((Status::Passed, line.rest)),
        "↓" | "(skip)" => Some((Status::Skipped, line.rest)),
        "○" if line.next == "skipped" => Some((Status::Skipped, line.after_next)),
        "✕" | "×" | "✖" | "✗" | "✘" | "(fail)" => Some((Status::Failed, line.rest)),
        _ => None,
    }
}

/// `FAIL src/cart.test.js`
fn failure_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    let result = line.status?;
    (line.word.starts_with("FAIL") && names_test_code(line.next)).then_some((result, line.rest))
}
