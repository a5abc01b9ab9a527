//! The numbers in a line such as `1 failed, 8 passed in 0.3s` or `Tests run: 4, Failures: 0`.
//!
//! One grammar reads every runner's. A line has figures only when every word of it belongs to the
//! vocabulary of tallies, which keeps out logs such as `3 failed attempts`.

pub struct Figures(Vec<(Label, u64)>);

impl Figures {
    pub fn read(line: &str) -> Option<Figures> {
        // After the time come names, which are in no vocabulary.
        let before = |text, end| str::split_once(text, end).map_or(text, |(head, _)| head);
        figures(before(before(line, ", Time elapsed"), ", Duration:")).map(Figures)
    }

    pub fn sum(&self, wanted: Label) -> Option<u64> {
        self.0.iter().filter(|(label, _)| *label == wanted).map(|(_, number)| *number).reduce(|a, b| a + b)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether anything is said to have passed, failed or been skipped.
    pub fn has_results(&self) -> bool {
        self.0.iter().any(|(label, _)| matches!(label, Label::Passed | Label::Failed | Label::Skipped))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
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
