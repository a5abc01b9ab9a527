//! Test names: qualifying them, matching them, and getting a runner to print them.

use std::collections::HashMap;

use super::known;
use crate::facts::code::tokens::plain;
use crate::model::path_kind;

/// The `describe` blocks that enclose a line, as its indentation shows them.
#[derive(Default)]
pub struct Headings(Vec<(usize, String)>);

impl Headings {
    pub fn note(&mut self, line: &str, indent: usize) {
        self.close(indent);
        if line.len() < 200 && self.0.len() < 16 {
            self.0
                .push((indent, line.trim_start_matches("PASS ").trim_start_matches("▶ ").trim().to_owned()));
        }
    }

    pub fn qualify(&mut self, name: &str, indent: usize) -> String {
        self.close(indent);
        // Vitest ticks whole files too: "cart.test.ts (3 tests)".
        if name
            .split_once(" (")
            .is_some_and(|(file, count)| path_kind::is_source(file) && count.contains(" test"))
        {
            return String::new();
        }
        self.0.iter().map(|(_, heading)| heading.as_str()).chain([name]).collect::<Vec<_>>().join(" > ")
    }

    fn close(&mut self, indent: usize) {
        while self.0.pop_if(|(depth, _)| *depth >= indent).is_some() {}
    }
}

/// Whether `wanted`, which may be bare, qualified or parametrised, names the test `reported`.
pub fn names_test(wanted: &str, reported: &str) -> bool {
    let wanted = wanted.trim().trim_end_matches("()");
    if wanted == reported {
        return true;
    }
    let reordered = owner_first(reported);
    let reported = reordered.as_deref().unwrap_or(reported);
    // Only pytest always prints the file, so elsewhere a file in `wanted` cannot be checked.
    let file_and_name =
        wanted.split_once("::").filter(|(file, _)| path_kind::is_source(file) && !file.ends_with(".py"));
    let wanted = segments(file_and_name.map_or(wanted, |(_, name)| name));
    [reported, without_parameters(reported)].iter().any(|reported| is_same_test(&wanted, &segments(reported)))
}

/// unittest prints "test_a (pkg.Case.test_a)", and old Surefire "testA(pkg.Case)".
fn owner_first(reported: &str) -> Option<String> {
    let (name, owner) = reported.strip_suffix(')')?.split_once('(')?;
    let name = name.trim_end();
    let is_owner = owner.contains('.') && !owner.contains([' ', ',']) && !name.contains([' ', '.']);
    is_owner.then(|| format!("{}.{name}", owner.strip_suffix(&format!(".{name}")).unwrap_or(owner)))
}

/// Finds the reported names that [`names_test`] could accept, without trying them all.
#[derive(Clone, Debug)]
pub struct NameIndex(HashMap<String, Vec<usize>>);

impl NameIndex {
    pub fn of(reported: &[String]) -> NameIndex {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, name) in reported.iter().enumerate() {
            let reordered = owner_first(name);
            let whole = reordered.as_deref().unwrap_or(name);
            let mut spellings = vec![whole, without_parameters(whole), name];
            spellings.dedup();
            for title in spellings.into_iter().map(title) {
                let prettified =
                    title.starts_with(char::is_uppercase).then(|| format!("test{}", plain(title)));
                [last_word(title).to_owned()]
                    .into_iter()
                    .chain(prettified)
                    .for_each(|key| places.entry(key).or_default().push(at));
            }
        }
        NameIndex(places)
    }

    /// Places in the list that it was made of.
    pub fn candidates(&self, wanted: &str) -> impl Iterator<Item = usize> {
        let title = title(wanted.trim().trim_end_matches("()"));
        [last_word(title).to_owned(), plain(title)]
            .into_iter()
            .filter_map(|key| self.0.get(&key))
            .flatten()
            .copied()
    }
}

fn last_word(title: &str) -> &str {
    title.rsplit(' ').next().unwrap_or(title)
}

/// Whether `reported` is the test that the source calls `name`, or one of its cases.
pub fn is_case_of(name: &str, reported: &str) -> bool {
    // Go writes a title's spaces as underscores.
    let joined = name.replace(' ', "_");
    names_test(name, reported)
        || reported.ends_with(&format!(" {name}"))
        || segments(reported).contains(&&*joined)
}

/// A test's own name, without the file, class or headings, which differ from one report to another.
pub fn title(name: &str) -> &str {
    segments(name).pop().unwrap_or(name)
}

fn is_same_test(wanted: &[&str], reported: &[&str]) -> bool {
    let (Some((name, qualifiers)), Some((last, owners))) = (wanted.split_last(), reported.split_last())
    else {
        return false;
    };
    let mut owners = owners.iter();
    let is_owned = qualifiers.iter().all(|qualifier| owners.any(|owner| owner == qualifier));
    let is_full_title = || (0..reported.len()).any(|start| reported[start..].join(" ") == *name);
    (is_owned && (name == last || is_prettified(name, last))) || (name.contains(' ') && is_full_title())
}

fn segments(name: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    for part in name.split(" > ").flat_map(|part| part.split(" › ")).flat_map(|part| part.split("::")) {
        // Dots and slashes separate names in a path, but not in a title or in parameters.
        let plain = &part[..part.find(['[', '(']).unwrap_or(part.len())];
        let start =
            plain.rfind(['.', '/', '#', '\\']).filter(|_| !plain.contains(' ')).map_or(0, |at| at + 1);
        segments.extend(part[..start].split(['.', '/', '#', '\\']).chain([part[start..].trim()]));
    }
    segments.retain(|segment| !segment.is_empty() && *segment != "py");
    segments
}

fn without_parameters(name: &str) -> &str {
    let ends = [
        name.find(" with data set "),
        name.find("::case_"),
        name.find(['[', '(']).filter(|_| name.ends_with([']', ')']) || name.contains(") > ")),
    ];
    name[..ends.into_iter().flatten().min().unwrap_or(name.len())].trim_end()
}

/// PHPUnit's `--testdox` prints `testRefundsCard` as "Refunds card".
fn is_prettified(name: &str, title: &str) -> bool {
    title.starts_with(char::is_uppercase)
        && name.strip_prefix("test").is_some_and(|rest| plain(rest) == plain(title))
}

/// How to make `runner` print the names of the tests that pass.
pub fn names_hint(runner: &str) -> &'static str {
    let hint = known::named(runner).and_then(|runner| runner.names_hint);
    hint.unwrap_or("use the runner's verbose flag (often `-v`), or have it write JUnit XML or TAP")
}
