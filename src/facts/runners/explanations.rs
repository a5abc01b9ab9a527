//! What a run's output says about each test that failed.
//!
//! Every runner prints a failure below a line that names the test, so one reader serves them all.

use std::collections::{HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{failures, title};
use crate::base::text;
use crate::base::words::{holds_any, starts_with_any};
use crate::model::path_kind;

const MOST_LINES: usize = 200;
const MOST_QUOTED: usize = 200;
/// How the lines start in which runners give the two values apart.
const VALUE_LABELS: &[&str] = &["expected:", "actual:", "received:", "left:", "right:", "got:", "want:"];
const WHOLE_FILE_MARKS: &[&str] = &["Test suite failed to run", "_FailedTest"];

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// A file or a package failed as a whole, so that its tests never ran.
    pub is_of_whole_file: bool,
    pub lines: Vec<String>,
}

impl Explanation {
    /// The few words that best tell what was expected, and what came.
    pub fn gist(&self) -> String {
        let has_value = |line: &&String| {
            starts_with_any(&line.to_ascii_lowercase(), VALUE_LABELS) && !line.ends_with([':', '-'])
        };
        let values: Vec<&str> = self.lines.iter().filter(has_value).take(2).map(String::as_str).collect();
        let message = || {
            let mut lines = self.lines.iter();
            let by_pytest = lines.clone().find_map(|line| line.strip_prefix("E "));
            let by_go =
                || lines.clone().find_map(|line| Some(line.split_once("_test.go:")?.1.split_once(": ")?.1));
            by_pytest.or_else(by_go).or_else(|| lines.find(|line| is_complaint(line)).map(String::as_str))
        };
        let gist =
            if values.len() == 2 { values.join(", ") } else { message().unwrap_or_default().to_owned() };
        text::excerpt(gist.trim(), MOST_QUOTED)
    }
}

fn is_complaint(line: &str) -> bool {
    holds_any(
        line,
        &["Error:", "error:", "error[", "Exception:", "panic:", "assertion ", "not found", "No module named"],
    )
}

pub fn first_complaint(output: &str) -> Option<String> {
    failures::plain_lines(output)
        .find(|line| is_complaint(line))
        .map(|line| text::excerpt(&line, MOST_QUOTED))
}

/// One for each of the `failed` tests.
pub fn of(failed: &[String], output: &str) -> Vec<Explanation> {
    let titles: Vec<&str> = failed.iter().map(|name| title(name)).collect();
    let mut lines_by_title = vec![Vec::new(); failed.len()];
    if let Ok(finder) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&titles) {
        let (mut current, mut was_heading) = (Vec::new(), false);
        for line in failures::plain_lines(output).filter(|line| !line.is_empty()) {
            let named = finder.find_iter(&line).filter(|it| text::is_whole_word(&line, it.range())).last();
            // Vitest lists the tests that failed alike, and then says why once.
            let is_heading = line.starts_with("FAIL  ");
            if let Some(named) = named {
                current.retain(|_| is_heading && was_heading);
                current.push(named.pattern().as_usize());
            }
            was_heading = is_heading;
            if is_about_a_pass(&line) {
                current.clear();
            }
            for &at in &current {
                let kept: &mut Vec<String> = &mut lines_by_title[at];
                kept.extend((kept.len() < MOST_LINES).then(|| line.clone()));
            }
        }
    }
    // The finder gives equal titles the place of the first.
    let places: HashMap<&str, usize> =
        titles.iter().copied().enumerate().rev().map(|(at, it)| (it, at)).collect();
    let go_packages: HashSet<&str> =
        output.lines().filter_map(|line| line.strip_prefix("FAIL\t")?.split_whitespace().next()).collect();
    let explain = |name: &String| Explanation {
        is_of_whole_file: go_packages.contains(name.as_str()) || is_file(name),
        lines: lines_by_title[places[title(name)]].clone(),
    };
    failed.iter().map(explain).collect()
}

fn is_about_a_pass(line: &str) -> bool {
    starts_with_any(line, &["--- PASS", "ok ", "PASS", "✓", "✔"])
}

fn is_file(name: &str) -> bool {
    let last_word = name.trim_end_matches([']', ' ']).rsplit(' ').next().unwrap_or(name);
    (path_kind::may_hold_tests(last_word) && !holds_any(name, &["::", " > ", " › "]))
        || holds_any(name, WHOLE_FILE_MARKS)
}
