//! Lines that count tests, such as `1 failed, 8 passed in 0.3s` and `Tests run: 4, Failures: 0`.
//!
//! One grammar reads them all. A line is a tally only when every word of it belongs to the
//! vocabulary of tallies, which keeps out logs such as `3 failed attempts`.

use super::Summary;
use crate::base::words::is_among;

pub const UNNAMED: &str = "tests";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// A whole run.
    Run,
    /// One figure of a summary that takes several lines.
    Figure,
    /// Files or classes, which a later tally of tests includes.
    Group,
    /// A running total, which replaces the one before.
    Running,
}

#[derive(Debug)]
pub struct Tally {
    pub counts: Summary,
    pub scope: Scope,
    /// Whether it tells how many passed, so that zero means none.
    pub is_conclusive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Passed,
    Failed,
    /// A failure, in a line that is about tests.
    Error,
    Skipped,
    Total,
    /// A count that changes no verdict.
    Aside,
    Unit,
    Filler,
}

fn label(word: &str) -> Option<Label> {
    let mut buffer = [0; 12];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    Some(match str::from_utf8(lower).ok()? {
        "passed" | "passing" | "pass" | "passes" | "succeeded" | "successful" | "xpassed" | "flaky" => {
            Label::Passed
        }
        "failed" | "failing" | "fail" | "failure" | "failures" | "cancelled" | "timed" => Label::Failed,
        "error" | "errors" | "errored" => Label::Error,
        "skipped" | "skip" | "skips" | "ignored" | "pending" | "todo" | "xfailed" | "incomplete"
        | "excluded" | "expected" | "known" | "canceled" => Label::Skipped,
        "total" | "test" | "tests" | "example" | "examples" | "spec" | "specs" | "run" | "runs"
        | "doctest" | "doctests" | "cases" | "property" | "properties" | "completed" => Label::Total,
        "assertion" | "assertions" | "warning" | "warnings" | "deselected" | "measured" | "filtered"
        | "slow" | "leaky" | "rerun" | "subtests" | "deprecations" | "notices" | "risky" | "unexpected"
        | "suites" | "suite" | "files" | "file" | "collected" | "steps" | "step" | "flakes" | "duration"
        | "aborted" => Label::Aside,
        "s" | "ms" | "m" | "sec" | "secs" | "second" | "seconds" | "min" => Label::Unit,
        "in" | "of" | "out" | "ok" | "and" | "with" | "all" | "result" | "results" | "finished"
        | "summary" | "executed" | "ran" | "across" | "occurred" | "outside" | "phpunit" | "successes" => {
            Label::Filler
        }
        _ => return None,
    })
}

#[derive(Clone, Copy)]
enum Token {
    Number(u64),
    Word(Label),
    /// A comma or another mark that ends a figure.
    Break,
    /// `:` or `=`, which ties a label to the number after it.
    Tie,
}

fn tokens(mut text: &str) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let is_part = |c: char| c.is_alphanumeric() || (c == '.' && first.is_ascii_digit());
        let length = text.find(|c| !is_part(c)).unwrap_or(text.len()).max(first.len_utf8());
        let (word, rest) = text.split_at(length);
        text = rest;
        match first {
            ':' | '=' => tokens.push(Token::Tie),
            ',' | ';' | '|' | '(' | ')' => tokens.push(Token::Break),
            '"' | '\'' | '{' | '`' | '<' | '>' => return None,
            // Anything but a whole number is a duration or a share.
            '0'..='9' => match word.trim_end_matches('.').parse::<u32>() {
                Ok(number) if !rest.starts_with('%') => tokens.push(Token::Number(number.into())),
                _ => tokens.push(Token::Break),
            },
            _ if first.is_alphabetic() && first != 'ℹ' => tokens.push(Token::Word(label(word)?)),
            _ => {}
        }
    }
    Some(tokens)
}

/// Each number with what it counts.
fn figures(text: &str) -> Option<Vec<(Label, u64)>> {
    use Token::*;
    let tokens = tokens(text)?;
    let labels = |tokens: &mut dyn Iterator<Item = &Token>| -> Vec<Label> {
        tokens.map_while(|token| if let Word(label) = token { Some(*label) } else { None }).collect()
    };
    // In `2 tests failed`, the word that says most wins.
    let strongest = |labels: Vec<Label>| {
        let mut labels = labels.into_iter().take_while(|label| *label != Label::Filler).peekable();
        let first = *labels.peek()?;
        Some(labels.find(|label| *label != Label::Total).unwrap_or(first))
    };
    // "3/5 passed" and "3 of 5 tests passed" leave the failures unsaid.
    let is_plain = |token: &&Token| !matches!(token, Word(Label::Total | Label::Filler) | Tie | Break);
    if let [Number(part), Number(whole), Word(Label::Passed)]
    | [Word(Label::Passed), Number(part), Number(whole)] =
        tokens.iter().filter(is_plain).copied().collect::<Vec<_>>()[..]
        && (text.contains('/') || text.contains(" of "))
    {
        return Some(vec![(Label::Passed, part), (Label::Failed, whole.saturating_sub(part))]);
    }
    let mut figures = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Number(number) = *token else { continue };
        let after = labels(&mut tokens[at + 1..].iter());
        let is_tied = at > 0 && matches!(tokens[at - 1], Tie);
        let mut before = labels(&mut tokens[..at - usize::from(is_tied)].iter().rev());
        let labels_next = is_tied && matches!(tokens.get(at + 1 + after.len()), Some(Tie));
        if before.starts_with(&[Label::Failed, Label::Skipped]) {
            before.remove(0); // "expected failures=1"
        }
        let is_out_of = before.starts_with(&[Label::Filler, Label::Filler]) && text.contains("out of");
        let label = match strongest(after).filter(|_| !labels_next) {
            Some(label) => Some(label),
            None if is_out_of => Some(Label::Total),
            None => before.first().copied(),
        };
        figures.extend(label.map(|label| (label, number)));
    }
    Some(figures)
}

/// The runner, how its line starts, something that it holds (or ends with, given `$`), and what it covers.
const SHAPES: [(&str, &str, &str, Scope); 36] = [
    ("cargo test", "test result:", "", Scope::Run),
    ("nextest", "Summary [", " run:", Scope::Run),
    ("maven", "Tests run:", "Time elapsed", Scope::Group),
    ("maven", "Tests run:", "", Scope::Run),
    ("phpunit", "OK (", " assertion", Scope::Run),
    ("phpunit", "Tests:", "Assertions:", Scope::Run),
    ("sbt", "Tests: succeeded", "", Scope::Run),
    ("jest", "Test Suites:", "", Scope::Group),
    ("jest", "Tests:", " total", Scope::Run),
    ("vitest", "Test Files ", "", Scope::Group),
    ("vitest", "Tests  ", "(", Scope::Run),
    ("dotnet", "", "!  - Failed:", Scope::Run),
    ("dotnet", "Skipped! - ", "", Scope::Run),
    ("dotnet", "Test summary:", "", Scope::Run),
    ("unittest", "Ran ", " in ", Scope::Run),
    ("unittest", "OK (", "=", Scope::Figure),
    ("unittest", "FAILED (", "=", Scope::Figure),
    ("bun", "Ran ", " across ", Scope::Group),
    ("xctest", "Executed ", ", with ", Scope::Running),
    ("node:test", "# ", "", Scope::Figure),
    ("node:test", "ℹ ", "", Scope::Figure),
    ("googletest", "[  ", " test", Scope::Figure),
    ("gradle", "", " completed, ", Scope::Run),
    ("ctest", "", "% tests passed", Scope::Run),
    ("rspec", "", " example", Scope::Run),
    ("minitest", "", " assertions, ", Scope::Run),
    ("jasmine", "", " spec", Scope::Run),
    ("mocha", "", " passing", Scope::Figure),
    ("mocha", "", " failing", Scope::Figure),
    ("mocha", "", " pending$", Scope::Figure),
    ("bun", "", " pass$", Scope::Figure),
    ("bun", "", " skip$", Scope::Figure),
    ("bun", "", " fail$", Scope::Figure),
    ("deno", "", " passed | ", Scope::Run),
    ("pytest", "", " in ", Scope::Run),
    (UNNAMED, "", "", Scope::Figure),
];

pub fn read(line: &str) -> Option<Tally> {
    if line.len() > 300 || !line.bytes().any(|c| c.is_ascii_digit()) {
        return None;
    }
    if line.as_bytes().get(2) == Some(&b':') {
        return dart(line);
    }
    let before = |text, end| str::split_once(text, end).map_or(text, |(head, _)| head);
    let figures = figures(before(before(line, ", Time elapsed"), ", Duration:"))?;
    let fits =
        |part: &str| part.strip_suffix('$').map_or_else(|| line.contains(part), |end| line.ends_with(end));
    let &(runner, _, _, scope) =
        SHAPES.iter().find(|(_, start, part, _)| line.starts_with(start) && fits(part))?;
    // In TAP, what a test prints becomes a comment too.
    if runner == "node:test" && !line.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let sum = |wanted| {
        figures.iter().filter(|(label, _)| *label == wanted).map(|(_, number)| *number).reduce(|a, b| a + b)
    };
    let (passed, failures, skipped) = (sum(Label::Passed), sum(Label::Failed), sum(Label::Skipped));
    let total = sum(Label::Total).filter(|_| runner != "node:test");
    let is_about_tests = passed.or(failures).or(skipped).is_some()
        || (is_among(runner, &["unittest", "phpunit", "jest", "bun"]) && !figures.is_empty())
        || (runner == "pytest" && line.trim_end_matches([' ', '=']).ends_with('s') && is_idle_pytest(line));
    if !is_about_tests {
        return None;
    }
    let (failed, skipped) = (failures.unwrap_or(0) + sum(Label::Error).unwrap_or(0), skipped.unwrap_or(0));
    let is_conclusive = scope == Scope::Run || passed.or(total).is_some();
    let passed = passed.unwrap_or(total.unwrap_or(0).saturating_sub(failed + skipped));
    Some(Tally {
        counts: Summary { runner, passed, failed, skipped, ..Summary::default() },
        scope,
        is_conclusive,
    })
}

/// pytest's last line when no test ran.
fn is_idle_pytest(line: &str) -> bool {
    [" error", " deselected", " collected", " warning"].iter().any(|word| line.contains(word))
        && !line.ends_with("files")
}

/// `00:06 +41 ~1 -2: Some tests failed.`
fn dart(line: &str) -> Option<Tally> {
    let (head, _) = line
        .split_once(": ")
        .filter(|(_, end)| end.starts_with("All tests ") || end.starts_with("Some tests "))?;
    let count =
        |sign| head.split(' ').find_map(|word| word.strip_prefix(sign)?.parse::<u32>().ok()).map(u64::from);
    let (passed, failed, skipped) = (count('+')?, count('-').unwrap_or(0), count('~').unwrap_or(0));
    let counts = Summary { runner: "dart", passed, failed, skipped, ..Summary::default() };
    Some(Tally { counts, scope: Scope::Run, is_conclusive: true })
}
