//! One general reader for evidence that other tools or agents wrote: status fields and counts only.

use serde_json::{Map, Value};

use crate::base::words;

const STATUS_KEYS: [&str; 7] =
    ["status", "verdict", "result", "outcome", "decision", "conclusion", "overall"];
const PASS_KEYS: [&str; 8] = ["pass", "passed", "passes", "passing", "success", "ok", "met", "approved"];
const FAILURE_KEYS: [&str; 10] =
    ["fail", "failed", "failing", "failure", "failures", "error", "errors", "blocked", "blockers", "pending"];
/// These hold earlier attempts, or file names, and say nothing about the result.
const IGNORED_KEYS: [&str; 13] = [
    "git", "rounds", "history", "previous", "prior", "attempts", "baseline", "before", "expected", "notes",
    "content", "known", "fixed",
];
const FREE_TEXT_KEYS: [&str; 6] = ["command", "tool", "details", "summary", "note", "notes"];
const PASS_WORDS: [&str; 18] = [
    "pass", "passed", "passes", "passing", "ok", "success", "successful", "succeeded", "green", "approve",
    "approved", "complete", "completed", "delivered", "verified", "done", "checked", "✅",
];
const NEUTRAL_WORDS: [&str; 5] = ["n/a", "na", "skip", "skipped", "not applicable"];
const FAIL_WORDS: [&str; 9] =
    ["fail", "failed", "failing", "failures", "errors", "partial", "pending", "blocked", "deferred"];

#[derive(Debug, Default)]
pub struct Statement {
    /// Why this is not a pass.
    pub failure: Option<String>,
    pub skipped: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Pass,
    Neutral,
    Fail,
}

#[derive(Default)]
struct Tally {
    contradiction: Option<String>,
    overall_pass: bool,
    entry_passes: usize,
    check_passes: usize,
    skipped: u64,
}

pub fn read(value: &Value) -> Statement {
    let mut tally = Tally::default();
    tally.visit(value, "");
    let lists_checks = value.get("checks").is_some_and(|checks| {
        checks.get(0).is_some() || checks.as_object().is_some_and(|named| !named.is_empty())
    });
    let failure = tally.contradiction.or_else(|| {
        if !tally.overall_pass && tally.entry_passes == 0 {
            Some("it states no verdict".to_owned())
        } else {
            (lists_checks && tally.check_passes == 0).then(|| "none of its checks passed".to_owned())
        }
    });
    Statement { failure, skipped: tally.skipped }
}

impl Tally {
    /// The depth is bounded by the JSON parser's own limit.
    fn visit(&mut self, value: &Value, place: &str) {
        match value {
            Value::Array(entries) => {
                entries
                    .iter()
                    .enumerate()
                    .for_each(|(index, entry)| self.visit(entry, &format!("{place}[{index}]")));
            }
            Value::Object(fields) => {
                if let Some(shortfall) = shortfall(fields) {
                    self.contradiction.get_or_insert(shortfall);
                }
                for (key, value) in fields {
                    let words = words::of_name(key);
                    let is_check = place == "checks" && !FREE_TEXT_KEYS.contains(&key.as_str());
                    if is_check || !words.iter().any(|word| IGNORED_KEYS.contains(&word.as_str())) {
                        let place = if place.is_empty() { key.clone() } else { format!("{place}.{key}") };
                        self.field(&words, value, &place, is_check);
                        self.visit(value, &place);
                    }
                }
            }
            _ => {}
        }
    }

    fn field(&mut self, words: &[String], value: &Value, place: &str, is_check: bool) {
        let counted =
            words.iter().map(String::as_str).rfind(|word| !["count", "tests", "total"].contains(word));
        let subject = counted.unwrap_or_default();
        let is_negated = words
            .first()
            .is_some_and(|word| ["no", "zero", "allow", "max", "ignore"].contains(&word.as_str()));
        let is_exit_status = words.first().is_some_and(|word| word == "exit" || word == "returncode");
        let reading = match value {
            Value::String(text) if is_check || STATUS_KEYS.contains(&subject) => reading(text),
            // A bare word under any key is a status too: {"lint": "FAIL"}.
            Value::String(text) if ["fail", "failed"].contains(&text.to_lowercase().as_str()) => {
                Reading::Fail
            }
            _ if FAILURE_KEYS.contains(&subject) && !is_negated && size(value) > 0 => Reading::Fail,
            _ if FAILURE_KEYS.contains(&subject) && !is_negated => return,
            Value::Bool(true)
                if is_check || PASS_KEYS.contains(&subject) || STATUS_KEYS.contains(&subject) =>
            {
                Reading::Pass
            }
            Value::Bool(false)
                if is_check || PASS_KEYS.contains(&subject) || STATUS_KEYS.contains(&subject) =>
            {
                Reading::Fail
            }
            Value::Number(code) if is_exit_status && code.as_i64() != Some(0) => Reading::Fail,
            Value::Number(_) if PASS_KEYS.contains(&subject) && size(value) > 0 && !place.contains('.') => {
                Reading::Pass
            }
            Value::Number(_) if subject == "skipped" => {
                return self.skipped = self.skipped.saturating_add(size(value));
            }
            _ => return,
        };
        match reading {
            Reading::Fail => drop(self.contradiction.get_or_insert_with(|| format!("`{place}` is {value}"))),
            Reading::Neutral => {}
            Reading::Pass => {
                self.overall_pass |=
                    !place.trim_start_matches("summary.").trim_start_matches("result.").contains(['.', '[']);
                self.entry_passes += usize::from(place.contains('['));
                self.check_passes += usize::from(place.starts_with("checks"));
            }
        }
    }
}

/// How many things a count, a flag or a list stands for.
fn size(value: &Value) -> u64 {
    match value {
        Value::Number(number) => number.as_f64().unwrap_or_default().ceil() as u64,
        Value::String(text) => match text.split_whitespace().next().map(str::to_lowercase).as_deref() {
            None | Some("none" | "no" | "n/a" | "false" | "-") => 0,
            Some(first) => first.parse().unwrap_or(1),
        },
        Value::Bool(flag) => (*flag).into(),
        Value::Array(entries) => entries.len() as u64,
        Value::Object(fields) => fields.values().map(size).max().unwrap_or_default(),
        Value::Null => 0,
    }
}

/// Reads "PASS", "3/3 PASS (home, quote)" or "12 passed, 0 failed". Anything unknown is no pass.
fn reading(status: &str) -> Reading {
    let status = status.split(['(', '—']).next().unwrap_or_default().trim().to_lowercase().replace('_', " ");
    let words: Vec<&str> =
        status.split([' ', ',', ':', ';', '.', '!', '-']).filter(|word| !word.is_empty()).collect();
    let is_short = |word: &&str| {
        word.split_once('/').is_some_and(|(done, all)| done.parse::<u64>().is_ok() && done != all)
    };
    let is_denied = |index: usize| index > 0 && ["0", "no", "not", "without"].contains(&words[index - 1]);
    let says = |known: &[&str]| {
        words.iter().enumerate().any(|(index, word)| known.contains(word) && !is_denied(index))
    };
    if NEUTRAL_WORDS
        .iter()
        .any(|word| status.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphabetic)))
    {
        Reading::Neutral
    } else if says(&PASS_WORDS) && !says(&FAIL_WORDS) && !words.iter().any(is_short) {
        Reading::Pass
    } else {
        Reading::Fail
    }
}

/// Counts that fall short of their own total.
fn shortfall(fields: &Map<String, Value>) -> Option<String> {
    let number = |key: &str| fields.get(key)?.as_u64();
    let first = |keys: &[&str]| keys.iter().find_map(|key| number(key));
    if let (Some(total), Some(passed)) = (number("total"), first(&["passed", "pass"])) {
        let excused = first(&["skipped", "skip", "ignored"]).unwrap_or_default();
        let is_neutral = fields
            .get("status")
            .and_then(Value::as_str)
            .is_some_and(|status| reading(status) == Reading::Neutral);
        if !is_neutral && (passed.saturating_add(excused) < total || total == 0) {
            return Some(format!("{passed} of {total} passed"));
        }
    }
    fields.keys().filter_map(|key| key.strip_suffix("_total")).find_map(|what| {
        let total = number(&format!("{what}_total"))?;
        let verified = first(&[&format!("{what}_verified"), &format!("{what}_tested")])?;
        (verified < total).then(|| format!("only {verified} of {total} {what} were verified"))
    })
}
