//! Finds the tests that passed when their own output came between the name and the result.

use super::known::generic::UNNAMED;
use super::{lines, tally};

/// For unittest, `pytest -s` and `cargo test -- --nocapture`. A test's last result is the runner's own.
pub fn passed_names(output: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut running: Option<(String, bool)> = None;
    for raw in output.lines() {
        let shown = lines::shown(raw);
        let line = lines::unlabelled(&shown).trim();
        let name = announced_test(line);
        let is_over = line.starts_with("===") && line.contains(" summary ");
        if name.is_some()
            || is_over
            || tally::read(line).is_some_and(|tally| tally.counts.runner != UNNAMED.name)
        {
            names.extend(running.filter(|(_, passed)| *passed).map(|(name, _)| name));
            running = name.map(|name| (name.to_owned(), false));
        }
        if let Some((test, passed)) = &mut running {
            let rest = name.and_then(|name| line.split_once(name)).map_or(line, |(_, rest)| rest);
            *passed = reports_pass(rest, test.contains(".py::")).unwrap_or(*passed);
        }
    }
    names
}

/// The test that this line announces.
fn announced_test(line: &str) -> Option<&str> {
    let first = line.split(' ').next()?;
    if first.contains(".py::") {
        let end = line.find(']').filter(|_| first.contains('['));
        return Some(end.map_or(first, |end| &line[..=end]));
    }
    let name = line.split(" ...").next()?;
    match name.split(' ').collect::<Vec<_>>()[..] {
        ["test", test] if name != line => Some(test),
        [test, owner] if test.starts_with("test") && owner.starts_with('(') && owner.ends_with(')') => {
            Some(name)
        }
        _ => None,
    }
}

/// Whether the text reports a pass, if it reports anything. Output without a line end runs into it.
fn reports_pass(text: &str, is_pytest: bool) -> Option<bool> {
    let (is_pass, others) = if is_pytest {
        (text.contains("PASSED"), &["FAIL", "SKIPPED"][..])
    } else {
        (text.ends_with("ok"), &["FAIL", "ERROR", "skipped", "ignored", "expected failure"][..])
    };
    (is_pass || others.iter().any(|word| text.contains(word))).then_some(is_pass)
}
