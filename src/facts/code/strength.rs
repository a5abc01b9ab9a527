//! How much an assertion pins down, whichever framework spells it.

use super::tokens::{
    Class, Link, Token, Tokens, bracketed, callees, chain, find, fingerprint, has, is_literal, plain, split,
    unwrapped,
};
use crate::base::words;
use crate::base::words::{holds_any, is_among};

/// Names that a tolerance follows.
const TOLERANCES: &[&str] = &[
    "abs", "rel", "delta", "epsilon", "tolerance", "accuracy", "atol", "rtol", "abs_tol", "rel_tol",
    "within", "Within", "offset", "be_within", "margin", "plusOrMinus",
];

const PARTIAL_MATCHERS: &[&str] = &[
    "contain", "include", "match", "start", "end", "regex", "length", "size", "count", "subset", "member",
    "property", "key",
];

/// Arguments that match many values.
const WILDCARDS: &[&str] = &[
    "ANY", "anything", "Anything", "objectContaining", "arrayContaining", "stringContaining", "Any", "any",
    "anyString", "anyInt", "IsAny", "atLeast", "atLeastOnce",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It cannot fail.
    Vacuous,
    /// Something is there: not null, of a type, any error.
    Presence,
    /// One bit: true, false, empty.
    Truth,
    /// Part of a value: its length, a member, a range, a pattern.
    Partial,
    Exact,
}

/// Expands a local variable to the expression that it was just given.
pub type Resolve<'a, 'r> = &'r dyn Fn(Tokens<'a>) -> Tokens<'a>;

/// Words that frameworks put around a matcher, and that say nothing themselves.
const FILLER: &[&str] = &[
    "assert", "assertions", "asserts", "assume", "debug", "prop", "expect", "require", "check", "verify",
    "that", "should", "must", "xct", "boost", "to", "be", "is", "been", "have", "has", "and", "a", "an",
    "the", "with", "self", "this", "t", "soft", "softly", "poll", "resolves", "strict", "deep", "then",
    "message", "msg", "eventually",
];

/// The strength of a chain such as `expect(a).not.toBe(b)` over its operands.
pub fn of_matchers<'a>(links: &[Link], operands: &[Tokens<'a>], resolve: Resolve<'a, '_>) -> Strength {
    let said: Vec<Vec<String>> = links.iter().map(|link| words::of_name(link.name.text)).collect();
    let is_negation =
        |word: &String| is_among(word, &["not", "refute", "wont", "ne", "neq", "false", "falsy", "no"]);
    let is_negated = said.iter().flatten().filter(|word| is_negation(word)).count() % 2 == 1;
    let meaning = |link: &Vec<String>| -> String {
        link.iter()
            .filter(|word| {
                !is_among(word, FILLER) && !is_among(word, &["not", "refute", "wont", "no", "are"])
            })
            .map(String::as_str)
            .collect()
    };
    let matchers: Vec<String> = said.iter().map(meaning).filter(|matcher| !matcher.is_empty()).collect();
    let is_implied_equality = matchers.is_empty()
        && operands.len() > 1
        && said.iter().flatten().any(|word| is_among(word, &["be", "is"]));
    let is_any_count =
        |operand: &Tokens| operand.len() == 4 && has(operand, &["atLeast"]) && has(operand, &["0"]);
    if operands.iter().any(is_any_count) {
        return Strength::Vacuous;
    }
    if matchers.is_empty()
        && said
            .iter()
            .any(|link| link.len() > 1 && link.last().is_some_and(|word| is_among(word, &["a", "an"])))
    {
        return Strength::Presence;
    }
    if is_implied_equality {
        return of_matcher("equal", operands, is_negated, resolve);
    }
    let strengths = matchers.iter().map(|matcher| of_matcher(matcher, operands, is_negated, resolve));
    strengths.max().unwrap_or_else(|| of_matcher("true", operands, is_negated, resolve))
}

fn of_matcher<'a>(
    matcher: &str,
    operands: &[Tokens<'a>],
    is_negated: bool,
    resolve: Resolve<'a, '_>,
) -> Strength {
    let mut code =
        operands.iter().copied().filter(|operand| !matches!(operand, [message] if message.is_string()));
    let is_wild = operands.iter().any(|operand| has(operand, WILDCARDS));
    if is_among(matcher, &["true", "truthy", "false", "falsy", "ok"]) {
        return code
            .next()
            .or(operands.first().copied())
            .map_or(Strength::Truth, |it| of_condition(it, !is_negated, resolve, 0));
    }
    if holds_any(matcher, &["throw", "raise", "panic", "reject", "exception", "failswith"])
        || is_among(matcher, &["error", "err", "fails"])
    {
        let is_specific = |token: &Token| {
            token.is_word()
                && token.text.starts_with(char::is_uppercase)
                && !token.is_any(&[
                    "Exception", "Error", "Throwable", "BaseException", "StandardError", "Assert",
                    "Assertions",
                ])
        };
        let has_message = operands.iter().any(|operand| {
            (operand.len() <= 3 || has(&operand[..1], &["new", "match"]))
                && operand.iter().any(Token::is_string)
        });
        let has_type = operands.iter().any(|operand| operand.len() <= 5 && operand.iter().any(is_specific));
        return match (is_negated, has_message, has_type) {
            (false, true, _) => Strength::Exact,
            (false, _, true) => Strength::Partial,
            _ => Strength::Presence,
        };
    }
    if operands.len() == 1
        && is_literal(resolve(operands[0]))
        && holds_any(matcher, &["null", "nil", "none", "defined"])
    {
        return Strength::Vacuous;
    }
    if holds_any(matcher, &["null", "nil", "none", "undefined", "empty", "blank", "zero"]) {
        return if is_negated { Strength::Presence } else { Strength::Truth };
    }
    if (holds_any(
        matcher,
        &["defined", "instance", "typeof", "kind", "exist", "present", "respond", "anything"],
    ) && !matcher.contains("same"))
        || is_among(matcher, &["type", "successful"])
    {
        return Strength::Presence;
    }
    if holds_any(matcher, &["greater", "less", "above", "below", "least", "most", "between", "range"])
        || is_among(matcher, &["gt", "ge", "lt", "le", "gte", "lte", "positive"])
    {
        let is_floor =
            holds_any(matcher, &["greater", "above", "least"]) || is_among(matcher, &["gt", "ge", "gte"]);
        let bound = operands.iter().find(|operand| matches!(operand, [zero] if zero.is("0")));
        let allows_zero = holds_any(matcher, &["equal", "least"]) || is_among(matcher, &["ge", "gte"]);
        return match bound {
            Some(_) if is_floor && allows_zero && operands.iter().any(|operand| is_size(operand)) => {
                Strength::Vacuous
            }
            Some(_) if is_floor => Strength::Presence,
            _ => Strength::Partial,
        };
    }
    if holds_any(matcher, &["called", "received", "invoked"]) {
        let is_counted = holds_any(matcher, &["once", "times"]) || is_negated;
        return if operands.len() > 1 && !matcher.contains("times") {
            Strength::Exact
        } else if is_counted {
            Strength::Partial
        } else {
            Strength::Truth
        };
    }
    // One of several values will do.
    if holds_any(matcher, &["oneof", "anyof"])
        || (holds_any(matcher, &["contain", "include"])
            && !is_negated
            && operands
                .first()
                .is_some_and(|it| it[0].is("[") && bracketed(it).is_some_and(|(_, rest)| rest.is_empty())))
    {
        return Strength::Presence;
    }
    let is_partial = holds_any(matcher, PARTIAL_MATCHERS) || is_among(matcher, &["in", "len", "single"]);
    if is_partial && !holds_any(matcher, &["exact", "snapshot", "only", "array", "equal"]) {
        return Strength::Partial;
    }
    match operands {
        [left, right, ..] if holds_any(matcher, &["eq", "same", "identical"]) || matcher == "ne" => {
            let strength = of_equality(left, right, !is_negated, resolve, 0);
            if is_wild { strength.min(Strength::Partial) } else { strength }
        }
        _ if is_wild => Strength::Partial,
        [_] if !matcher.contains("snapshot") => Strength::Truth,
        _ => Strength::Exact,
    }
}

fn is_size(tokens: Tokens) -> bool {
    has(tokens, &["len", "length", "size", "count", "Count", "Length"])
}

fn of_equality<'a>(
    left: Tokens<'a>,
    right: Tokens<'a>,
    is_equal: bool,
    resolve: Resolve<'a, '_>,
    depth: usize,
) -> Strength {
    let (full_left, full_right) = (resolve(left), resolve(right));
    let is_same = |a: Tokens, b: Tokens| fingerprint(a) == fingerprint(b);
    let is_trivial = is_same(left, right)
        || is_same(full_left, full_right)
        || is_same(left, full_right)
        || is_same(full_left, right);
    if (is_equal && is_trivial) || (is_literal(left) && is_literal(right)) {
        return Strength::Vacuous;
    }
    let truth = |side: Tokens| side.first().filter(|_| side.len() == 1).and_then(Token::truth);
    if let Some((other, truth)) =
        truth(right).map(|truth| (left, truth)).or(truth(left).map(|truth| (right, truth)))
    {
        return of_condition(other, truth == is_equal, resolve, depth + 1);
    }
    let is_nothing =
        |side: Tokens| side.iter().all(|it| it.class == Class::Symbol || it.is_null() || it.text.is_empty());
    let is_zero = |side: Tokens| matches!(side, [zero] if zero.is("0"));
    let is_measured = is_size(left) || is_size(right);
    if !is_equal || left[0].is_any(&["typeof", "type"]) {
        Strength::Presence
    } else if is_nothing(left) || is_nothing(right) || (is_measured && (is_zero(left) || is_zero(right))) {
        Strength::Truth
    } else if is_measured {
        Strength::Partial
    } else {
        Strength::Exact
    }
}

/// The strength of demanding that a boolean expression is `wanted`.
pub fn of_condition<'a>(
    tokens: Tokens<'a>,
    wanted: bool,
    resolve: Resolve<'a, '_>,
    depth: usize,
) -> Strength {
    let tokens = unwrapped(tokens);
    if tokens.is_empty() || depth > 16 {
        return Strength::Truth;
    }
    // Python's `assert (condition, "message")` asserts a tuple.
    if find(tokens, &[","]).is_some()
        && tokens.iter().rfind(|last| !last.is(",")).is_some_and(Token::is_string)
    {
        return Strength::Vacuous;
    }
    let of_part = |part: &Tokens<'a>| of_condition(part, wanted, resolve, depth + 1);
    for (operators, is_choice) in [(&["||", "or"], wanted), (&["&&", "and"], !wanted)] {
        let parts = split(tokens, operators);
        if parts.len() > 1 && is_choice {
            let weakest = parts.iter().map(of_part).min().unwrap_or(Strength::Partial);
            return if are_opposites(parts[0], parts[1]) {
                Strength::Vacuous
            } else {
                weakest.min(Strength::Presence)
            };
        } else if parts.len() > 1 {
            return parts.iter().map(of_part).max().unwrap_or(Strength::Truth);
        }
    }
    if tokens[0].is_any(&["!", "not"]) {
        return of_condition(&tokens[1..], !wanted, resolve, depth + 1);
    }
    let comparison = find(tokens, &["==", "===", "!=", "!==", "is"])
        .or_else(|| find(tokens, &["in", "<", ">", "<=", ">=", "=~"]));
    if let Some(at) = comparison.filter(|&at| at > 0 && at + 1 < tokens.len()) {
        let (left, operator, right) = (&tokens[..at], tokens[at].text, &tokens[at + 1..]);
        let is_not = right.len() > 1 && right[0].is("not");
        return match operator {
            "==" | "===" | "is" => {
                of_equality(left, &right[usize::from(is_not)..], wanted != is_not, resolve, depth)
            }
            "!=" | "!==" => of_equality(left, right, !wanted, resolve, depth),
            _ if is_literal(left) && is_literal(right) => Strength::Vacuous,
            "in" if wanted && has(right, &["True"]) && has(right, &["False"]) => Strength::Vacuous,
            "in" if wanted && right[0].nesting() == 1 && !has(left, &["not"]) => Strength::Presence,
            "<" | "<=" | ">" | ">=" if has(left, &["abs", "Abs", "fabs"]) => Strength::Exact,
            _ if !matches!(right, [zero] if zero.is("0")) => Strength::Partial,
            ">=" | "<" if is_size(left) && wanted == (operator == ">=") => Strength::Vacuous,
            _ => Strength::Presence,
        };
    }
    if is_literal(resolve(tokens)) {
        let is_refuted = tokens[0].truth().is_some_and(|truth| truth != wanted);
        return if is_refuted { Strength::Exact } else { Strength::Vacuous };
    }
    let (links, rest) = chain(tokens);
    let Some(last) = links.last().filter(|_| rest.is_empty()) else { return Strength::Truth };
    match plain(last.name.text).as_str() {
        "isinstance" if has(tokens, &["object"]) => Strength::Vacuous,
        name if is_among(
            name,
            &["isinstance", "hasattr", "callable", "isok", "iserr", "issome", "ispresent", "isarray"],
        ) =>
        {
            Strength::Presence
        }
        "matches" if links.len() == 1 && !has(tokens, &["_", ".."]) => Strength::Exact,
        name if holds_any(name, &["empty"]) && !wanted => Strength::Presence,
        name if holds_any(
            name,
            &["contain", "include", "startswith", "endswith", "prefix", "suffix", "match"],
        ) =>
        {
            Strength::Partial
        }
        name if holds_any(name, &["equal", "close"]) => match last.arguments() {
            [left, right] => of_equality(left, right, wanted, resolve, depth),
            _ => Strength::Exact,
        },
        _ => Strength::Truth,
    }
}

/// `a || !a`, `a == b || a != b`, `a.is_ok() || a.is_err()`.
fn are_opposites(left: Tokens, right: Tokens) -> bool {
    let core = |side: Tokens| -> (Vec<String>, bool) {
        let is_negative =
            |token: &&Token| token.is_any(&["!", "not", "!=", "!==", "is_err", "is_none", "isEmpty"]);
        let is_operator = |token: &&Token| {
            is_negative(token) || token.is_any(&["==", "===", "is_ok", "is_some", "isPresent", "(", ")"])
        };
        let rest =
            side.iter().filter(|token| !is_operator(token)).map(|token| token.text.to_owned()).collect();
        (rest, side.iter().filter(is_negative).count() % 2 == 1)
    };
    let (left, right) = (core(left), core(right));
    left.0 == right.0 && left.1 != right.1
}

/// How far a number may be from the expected one, or the bound that it must stay under.
pub fn slack(tokens: Tokens, operands: &[Tokens]) -> Option<f64> {
    let number_after = |list: &[&str]| {
        let at = tokens.iter().rposition(|token| token.is_any(list))?;
        tokens[at + 1..].iter().take(2).find_map(Token::number)
    };
    let number = |operand: &Tokens| operand.first().filter(|_| operand.len() == 1).and_then(Token::number);
    let from_digits = |digits: f64| 10f64.powf(-digits) / 2.0;
    let called = |list: &[&str]| callees(tokens).any(|callee| holds_any(&plain(callee.text), list));
    let third = operands.get(2).and_then(number);
    let is_digits =
        called(&["closeto", "almostequal"]) && tokens.iter().all(|token| !token.is_any(&["closeTo"]));

    let bound = || number_after(&["<", "<=", "toBeLessThan", "toBeLessThanOrEqual", "isLessThan", "below"]);
    let floor = || {
        number_after(&[">", ">=", "toBeGreaterThan", "toBeGreaterThanOrEqual", "isGreaterThan", "above"])
            .map(|floor| -floor)
    };
    let choices = || Some(split(bracketed(&tokens[find(tokens, &["in"])? + 1..])?.0, &[","]).len() as f64);
    let is_absolute_value = tokens.windows(2).any(|pair| pair[0].is("abs") && pair[1].is("("));
    (number_after(&["places", "decimal", "precision"]).map(from_digits))
        .or_else(|| number_after(TOLERANCES).filter(|_| !is_absolute_value))
        .or_else(|| {
            third
                .map(|third| if is_digits { from_digits(third) } else { third })
                .filter(|_| called(&["equal", "near", "delta", "close", "epsilon"]))
        })
        .or_else(bound)
        .or_else(choices)
        .or_else(floor)
        .or_else(|| called(&["approx", "closeto", "almostequal"]).then_some(0.005))
}
