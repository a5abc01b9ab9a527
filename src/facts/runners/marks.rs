//! Lines about one test, and lines that announce a broken build or an empty run.

use super::Status;

#[derive(Debug)]
pub struct Mark<'a> {
    pub runner: &'static str,
    pub status: Status,
    pub name: &'a str,
}

/// A tick or a cross, which many programs print that are not test runners.
pub const TICK: &str = "tick";

pub fn read(line: &str) -> Option<Mark<'_>> {
    let (runner, status, name) = leading(line).or_else(|| trailing(line))?;
    Some(Mark { runner, status, name: without_duration(name.trim()) })
}

fn status(word: &str) -> Option<Status> {
    match word.trim_end_matches([':', ',']) {
        "ok" | "OK" | "PASS" | "PASSED" | "Passed" | "passed" | "XPASS" | "LEAK" | "." => {
            Some(Status::Passed)
        }
        "FAIL" | "FAILED" | "Failed" | "failed" | "ERROR" | "F" | "E" => Some(Status::Failed),
        "SKIP" | "SKIPPED" | "Skipped" | "skipped" | "ignored" | "XFAIL" | "S" => Some(Status::Skipped),
        _ => None,
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim_start().split_once([' ', '\t']).unwrap_or((text.trim_start(), ""));
    (word, rest.trim_start())
}

/// The result comes before the name.
fn leading(line: &str) -> Option<(&'static str, Status, &str)> {
    let (word, rest) = first_word(line);
    let (next, after_next) = first_word(rest);
    match word {
        "✓" | "✔" | "√" | "(pass)" if rest.contains(" # SKIP") || rest.contains(" # TODO") => None,
        "✓" | "✔" | "√" | "(pass)" => Some((TICK, Status::Passed, rest)),
        "✕" | "×" | "✖" | "✗" | "✘" | "(fail)" => Some((TICK, Status::Failed, rest)),
        "---" if next.ends_with(':') => Some(("go test", status(next)?, after_next)),
        "ok" => tap(Status::Passed, rest),
        "not" if next == "ok" => tap(Status::Failed, after_next),
        "[" => Some((
            "googletest",
            status(next)?,
            after_next.strip_prefix("] ").filter(|name| !name.contains(" test"))?,
        )),
        "Test" if next == "Case" || next == "case" => {
            let (name, result) = after_next.strip_prefix('\'')?.split_once("' ")?;
            Some(("xctest", status(first_word(result).0)?, name.trim_matches(['-', '[', ']'])))
        }
        _ => {
            let status = status(word).filter(|_| word.len() > 2)?;
            if rest.starts_with('[') && next.len() < 12 && rest.contains("s] ") {
                Some(("nextest", status, rest.rsplit(' ').next()?))
            } else if next.contains(".py::")
                || (next.ends_with(".py") && word == "ERROR" && after_next.is_empty())
            {
                Some(("pytest", status, rest.split(" - ").next()?))
            } else if word.ends_with("ed") && (rest.ends_with("s]") || status == Status::Skipped) {
                Some(("dotnet", status, rest))
            } else {
                let is_test = next.starts_with("test")
                    || [".test.", ".spec.", "__tests__"].iter().any(|part| next.contains(part));
                (is_test && word.starts_with("FAIL")).then_some((super::tally::UNNAMED, status, rest))
            }
        }
    }
}

fn tap(status: Status, rest: &str) -> Option<(&'static str, Status, &str)> {
    let (number, title) = first_word(rest);
    let title = if number == "-" || number.parse::<u32>().is_ok() { title } else { return None };
    let (title, directive) = title.split_once("# ").unwrap_or((title, ""));
    let is_skipped =
        directive.get(..4).is_some_and(|word| ["skip", "todo"].contains(&&*word.to_ascii_lowercase()));
    Some(("TAP", if is_skipped { Status::Skipped } else { status }, title.trim_start_matches("- ")))
}

/// The result comes after the name.
fn trailing(line: &str) -> Option<(&'static str, Status, &str)> {
    if let Some((name, result)) = line.rsplit_once(" ... ") {
        let status = status(first_word(result).0)?;
        return Some(match name.strip_prefix("test ") {
            Some(name) => ("cargo test", status, name.trim_end_matches(" - should panic")),
            None => ("unittest", status, name),
        });
    }
    if line.contains(".py::") {
        let result = |(at, _)| {
            Some(("pytest", status(first_word(&line[at..]).0).filter(|_| at + 3 < line.len())?, &line[..at]))
        };
        return line
            .rmatch_indices(' ')
            .filter(|(at, _)| line[at + 1..].starts_with(char::is_uppercase))
            .find_map(result);
    }
    if let Some((name, time)) = line.split_once(" Time elapsed: ").filter(|_| !line.starts_with("Tests run"))
    {
        let status = time
            .split_once("<<< ")
            .map_or(Status::Passed, |(_, why)| status(why.trim_end_matches('!')).unwrap_or(Status::Failed));
        return Some(("maven", status, name.trim_end_matches([' ', '-'])));
    }
    if let Some((_, test)) =
        line.split_once(" Test ").filter(|(_, test)| line.ends_with(" sec") && test.contains('#'))
    {
        let status = if test.contains(" Passed ") { Status::Passed } else { Status::Failed };
        return Some(("ctest", status, first_word(test.split_once(": ")?.1).0));
    }
    let (name, result) = line.rsplit_once(' ')?;
    if name.ends_with(" s =") {
        return Some(("minitest", status(result)?, name.split(" = ").next()?));
    }
    let is_gradle = result.ends_with("ED") && name.contains(" > ") && !name.starts_with('>');
    Some(("gradle", status(result).filter(|_| is_gradle)?, name))
}

fn without_duration(name: &str) -> &str {
    let is_duration = |text: &str| {
        let text = text.trim_matches(['(', ')', '[', ']', '<', ' ']);
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        unit.len() < text.len() && ["ms", "s", "µs"].contains(&unit.trim_start())
    };
    let start = if name.ends_with([')', ']']) {
        name.rfind(['(', '['])
    } else {
        name.rfind(' ').filter(|_| name.ends_with("ms"))
    };
    start.filter(|at| is_duration(&name[*at..])).map_or(name, |at| name[..at].trim_end())
}

/// A build tool or a task runner says that it failed.
pub fn is_breakage(line: &str) -> bool {
    const STARTS: [&str; 22] = [
        "error: could not compile",
        "error: test failed",
        "error: test run failed",
        "error: Recipe `",
        "error: recipe `",
        "error Command failed with exit code",
        "error during build",
        "BUILD FAILURE",
        "BUILD FAILED",
        "Build FAILED",
        "Failed to compile",
        "npm error Lifecycle script",
        "npm ERR! Test failed",
        "ELIFECYCLE",
        "ninja: build stopped",
        "** TEST FAILED **",
        "** BUILD FAILED **",
        "Test Run Failed",
        "FAILURES!",
        "Result: FAIL",
        "FAIL Required test coverage",
        "Bail out!",
    ];
    let is_make = line.starts_with("make") && line.contains(": *** ");
    let is_unhandled = line.starts_with("Vitest caught ") || line.starts_with("Jest: \"global\" coverage");
    is_make || is_unhandled || STARTS.iter().any(|start| line.starts_with(start))
}

/// An error that ends a run, though a passing test may print one too.
pub fn is_crash(line: &str) -> bool {
    const STARTS: [&str; 11] = [
        "Traceback (most recent call last)",
        "panic: ",
        "error[E",
        "error: ",
        "npm error ",
        "npm ERR! ",
        "ModuleNotFoundError",
        "ImportError",
        "AssertionError",
        "Segmentation fault",
        "Error: Cannot find module",
    ];
    const PARTS: [&str; 5] =
        [": error ", ": error: ", " - error TS", ": command not found", ": No module named "];
    let is_count = (line.starts_with("Found ") || line.starts_with('✖'))
        && line.contains(" error")
        && !line.contains("0 errors");
    // Go's compiler gives only a place and a message.
    let is_go_error = line.split_once(".go:").is_some_and(|(file, rest)| {
        let place = rest.split_once(": ").and_then(|(place, _)| place.split_once(':'));
        !file.contains(' ')
            && place.is_some_and(|(row, column)| row.parse::<u32>().and(column.parse::<u32>()).is_ok())
    });
    is_count
        || is_go_error
        || line.ends_with(": not found")
        || STARTS.iter().any(|start| line.starts_with(start))
        || (line.contains(':') && PARTS.iter().any(|part| line.contains(part)))
}

/// The runner that says, with this line, that it had nothing to run.
pub fn empty_run(line: &str) -> Option<&'static str> {
    const STARTS: [(&str, &str); 14] = [
        ("no tests ran", "pytest"),
        ("no tests collected", "pytest"),
        ("No tests found", "jest"),
        ("No test files found", "vitest"),
        ("Error: No test files found", "mocha"),
        ("No tests to run", "maven"),
        ("Tests are skipped", "maven"),
        ("No tests executed", "phpunit"),
        ("No test is available", "dotnet"),
        ("No test matches the given", "dotnet"),
        ("No tests were found", "ctest"),
        ("No specs found", "jasmine"),
        ("running 0 tests", "cargo test"),
        ("1..0", "TAP"),
    ];
    let line = line.trim_start_matches(['=', ' ']);
    STARTS.iter().find(|(start, _)| line.starts_with(start)).map(|(_, runner)| *runner)
}
