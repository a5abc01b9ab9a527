//! Floors on coverage that a script keeps itself: `MIN_COVERAGE=70`, or `[ "$COVERAGE" -lt 70 ]`.

use crate::base::words::{self, is_among};

pub struct Floor<'a> {
    /// The variable that holds it, or that is compared with it.
    pub name: &'a str,
    pub value: f64,
    pub line: usize,
    pub text: &'a str,
}

pub fn in_script(text: &str) -> impl Iterator<Item = Floor<'_>> {
    let lines = text.lines().map(str::trim).zip(1..);
    lines
        .filter(|(text, _)| words::holds_any(text, &["cov", "COV", "Cov"]) && !text.starts_with('#'))
        .filter_map(floor)
}

fn floor((text, line): (&str, usize)) -> Option<Floor<'_>> {
    let is_part = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let parts: Vec<_> =
        text.split(|c| !is_part(c)).filter(|part| !part.is_empty() && *part != "-lt").collect();
    parts.windows(2).find_map(|pair| {
        // `${MIN_COVERAGE:-70}` has a default.
        let (name, value) = (pair[0], pair[1].trim_start_matches('-').parse().ok()?);
        let said = words::of_name(name);
        let says = |list| said.iter().any(|word| is_among(word, list));
        let is_compared = text.starts_with("if ") && words::holds_any(text, &[" < ", " -lt "]);
        let is_floor = is_compared || says(&["min", "minimum", "threshold", "floor", "required"]);
        // Options and the keys of known tools are in `knobs`.
        let is_variable = !name.contains('-');
        (is_variable && is_floor && says(&["cov", "coverage"]) && !says(&["warn", "warning"]))
            .then_some(Floor { name, value, line, text })
    })
}
