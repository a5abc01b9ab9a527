//! Figures that code presents as measured.

use super::item_ref::ItemRef;
use super::tokens::{Token, Tokens, top_level};
use crate::base::words::{self, is_among};

/// A value given to a field or variable that is named for a measurement.
pub struct Figure<'a> {
    pub name: &'a Token<'a>,
    pub value: Tokens<'a>,
    /// It is a field of a record, and no variable that may change later.
    pub is_field: bool,
}

/// Whether a name is for something that is found out, rather than chosen.
pub fn is_measurement(name: &str) -> bool {
    const MEASURED: &[&str] = &[
        "usage", "utilization", "latency", "throughput", "accuracy", "uptime", "efficiency", "coverage",
        "cpu", "average", "avg", "score", "confidence", "speedup", "precision", "recall", "loss", "counter",
    ];
    const CHOSEN: &[&str] = &[
        "max", "min", "limit", "threshold", "target", "default", "weight", "timeout", "interval", "budget",
        "expected", "estimated", "jitter", "delay", "random", "noise", "cores", "factor", "initial", "base",
    ];
    let words = words::of_name(name);
    let says = |list| words.iter().any(|word| is_among(word, list));
    (says(MEASURED) || (says(&["rate"]) && says(&["success", "error", "hit", "failure"]))) && !says(CHOSEN)
}

pub fn of(function: ItemRef<'_>) -> impl Iterator<Item = Figure<'_>> {
    let tree = function.tree();
    let body = function.body().map_or(0..0, |body| body.span());
    let is_given = move |name: &&Token| {
        body.contains(&name.index)
            && tree.followed_by(name, &[":", "=", ":=", "=>"])
            && is_measurement(name.text)
    };
    function.own_tokens().filter(is_given).map(move |name| {
        let rest = tree.tokens.get(name.index + 2..function.span.end).unwrap_or_default();
        let line = &rest[..rest.iter().take_while(|token| token.line == name.line).count()];
        let end = top_level(line).find(|&at| line[at].is(",") || line[at].nesting() < 0);
        let is_field = tree.behind(name, 1).is_some_and(|before| before.is_any(&["{", "(", ",", "["]))
            && tree.node_of(name).statement().span().start != name.index;
        Figure { name, value: &line[..end.unwrap_or(line.len())], is_field }
    })
}
