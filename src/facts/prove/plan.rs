//! Divides a change into its tests and its code, so that either can be taken back alone.

use std::collections::{HashMap, HashSet};

use super::new_code::{self, AddedTest, NewFunction};
use crate::base::paths;
use crate::base::words::identifiers;
use crate::facts::code::rewriting::{self, Signal};
use crate::facts::code::tokens::fingerprint;
use crate::facts::code::{self, Outline, Role};
use crate::facts::evidence::sameness;
use crate::facts::runners;
use crate::model::{Content, FileChange, path_kind};

/// Each costs a run or two.
const MOST_GUTTED: usize = 6;

#[derive(Clone, Debug)]
pub enum Version {
    /// As the base has it, which may be not at all.
    Base,
    Text(String),
}

/// A path, and what it holds in an experiment.
pub type Edit = (String, Version);

#[derive(Default)]
pub struct Plan {
    /// What puts the old tests beside the new code. Empty if the change leaves them as they were.
    pub old_tests: Vec<Edit>,
    /// What puts the old code beside the new tests.
    pub old_code: Vec<Edit>,
    pub base: Vec<Edit>,
    /// The source files whose code has changed. A deleted one counts.
    pub sources: Vec<String>,
    /// The files in which tests have changed.
    pub test_files: Vec<String>,
    pub added_tests: Vec<AddedTest>,
    pub functions: Vec<NewFunction>,
    /// New functions past the limit.
    pub functions_left: Vec<String>,
    /// Words that only the new code has, and that only the old code has.
    pub new_words: HashSet<String>,
    pub lost_words: HashSet<String>,
    /// The new words that name something in the new code's outline.
    pub new_names: HashSet<String>,
    /// The name, the file and the present line of each test that the changed files had.
    old_test_places: Vec<(String, String, Option<usize>)>,
}

fn is_for_tests(path: &str) -> bool {
    path_kind::is_test_code(path) || path_kind::is_fixture(path) || path_kind::is_snapshot(path)
}

pub fn is_source_of_product(path: &str) -> bool {
    code::is_source(path)
        && !is_for_tests(path)
        && !path_kind::is_incidental(path)
        && !path_kind::is_tool_config(path)
}

type Outlines<'a> = [Option<Outline<'a>>; 2];

impl Plan {
    pub fn of(files: &[FileChange], signal: &Signal) -> Plan {
        let outlines: Vec<Outlines> = files
            .iter()
            .map(|file| {
                [&file.before, &file.after].map(|side| Outline::read(&file.path, side.text()?, 1).ok())
            })
            .collect();
        let mut plan = Plan::default();
        for (file, sides) in files.iter().zip(&outlines) {
            plan.divide(file, sides);
        }
        // Tests that are added in files of their own cannot have disturbed the old ones.
        let is_apart = |file: &FileChange| {
            !plan.test_files.contains(&file.path)
                || (file.before == Content::Absent && holds_tests(&file.path, &outlines))
        };
        if files.iter().all(is_apart) {
            plan.old_tests.clear();
        }
        let side = |at: usize| Vec::from_iter(outlines.iter().filter_map(|sides| sides[at].as_ref()));
        let (before, mut after) = (side(0), side(1));
        plan.added_tests = new_code::tests(&before, &after);
        plan.old_test_places = old_test_places(&before, &after);
        let generated = |file: &&FileChange| file.after.text().is_some_and(code::is_generated);
        let generated: HashSet<&str> =
            files.iter().filter(generated).map(|file| file.path.as_str()).collect();
        after.retain(|file| is_source_of_product(file.path) && !generated.contains(file.path));
        let mut functions = new_code::functions(&before, &after).into_iter();
        plan.functions =
            functions.by_ref().filter_map(|it| NewFunction::of(it, signal)).take(MOST_GUTTED).collect();
        plan.functions_left = functions.map(|function| function.name().to_owned()).collect();
        plan.find_words(files, &outlines);
        plan
    }

    fn divide(&mut self, file: &FileChange, [before, after]: &Outlines) {
        let edit = |version| (file.path.clone(), version);
        self.base.push(edit(Version::Base));
        if is_for_tests(&file.path) {
            self.old_tests.push(edit(Version::Base));
            self.test_files.push(file.path.clone());
            return;
        }
        let tests = |side: &Option<Outline>| {
            Vec::from_iter(
                side.iter().flat_map(rewriting::inline_tests).map(|item| fingerprint(item.tokens())),
            )
        };
        let mut is_same = file
            .before
            .text()
            .zip(file.after.text())
            .is_some_and(|(old, new)| sameness::is_same_to_tests(&file.path, old, new));
        if tests(before) == tests(after) {
            self.old_code.push(edit(Version::Base));
        } else {
            let splice = |code: &Outline, tests: &Option<Outline>| {
                Version::Text(rewriting::spliced(code, tests.as_ref()))
            };
            self.test_files.push(file.path.clone());
            self.old_tests.extend(after.as_ref().map(|code| edit(splice(code, before))));
            self.old_code.push(edit(before.as_ref().map_or(Version::Base, |code| splice(code, after))));
            is_same = before.as_ref().map(code_without_tests) == after.as_ref().map(code_without_tests);
        }
        self.sources.extend((is_source_of_product(&file.path) && !is_same).then(|| file.path.clone()));
    }

    /// File by file, since a name that moves is missing where it was.
    fn find_words(&mut self, files: &[FileChange], outlines: &[Outlines]) {
        for (file, sides) in files.iter().zip(outlines).filter(|(file, _)| !is_for_tests(&file.path)) {
            let words_of = |content: &Content, outline: &Option<Outline>| -> HashSet<String> {
                let Some(text) = content.text() else { return HashSet::new() };
                // A method may be new although other code already had its word.
                let declared = outline.iter().flat_map(Outline::item_refs).map(|item| item.full_name());
                let stem = paths::file_name(&file.path).split('.').next();
                identifiers(text)
                    .chain(stem)
                    .map(str::to_owned)
                    .chain(declared.map(|name| format!(".{name}")))
                    .collect()
            };
            let (old, new) = (words_of(&file.before, &sides[0]), words_of(&file.after, &sides[1]));
            let last_part = |name: &String| name.rsplit('.').next().unwrap_or_default().to_owned();
            self.new_words.extend(new.difference(&old).map(last_part));
            self.new_names.extend(new.difference(&old).filter(|word| word.starts_with('.')).map(last_part));
            self.lost_words.extend(old.difference(&new).map(last_part));
        }
    }

    /// The file and the line of an old test that a runner has named.
    pub fn place_of(&self, reported: &str) -> Option<(&str, Option<usize>)> {
        let named = || self.old_test_places.iter().filter(|(name, ..)| runners::is_case_of(name, reported));
        let in_named_file = named().find(|(_, path, _)| reported.contains(paths::file_name(path)));
        let only_file = self.test_files.first().filter(|_| self.test_files.len() == 1);
        let place = in_named_file.or_else(|| named().next()).map(|(_, path, line)| (path.as_str(), *line));
        place.or_else(|| Some((only_file?.as_str(), None)))
    }
}

fn holds_tests(path: &str, outlines: &[Outlines]) -> bool {
    let mut files = outlines.iter().filter_map(|[_, after]| after.as_ref());
    files.any(|file| file.path == path && file.item_refs().any(|item| item.role == Role::Test))
}

fn code_without_tests(file: &Outline) -> u64 {
    let tests: Vec<_> = rewriting::inline_tests(file).map(|item| item.span.clone()).collect();
    fingerprint(file.tree.tokens.iter().filter(|token| tests.iter().all(|span| !span.contains(&token.index))))
}

fn old_test_places(before: &[&Outline], after: &[&Outline]) -> Vec<(String, String, Option<usize>)> {
    let tests = |files: &[&Outline]| {
        let tests = files.iter().flat_map(|file| file.item_refs()).filter(|item| item.role == Role::Test);
        Vec::from_iter(
            tests.map(|it| ((it.name().to_owned(), it.path().to_owned()), it.anchor().map(|name| name.line))),
        )
    };
    let lines: HashMap<_, _> = tests(after).into_iter().rev().collect();
    let with_line = |(key, _)| {
        let line = lines.get(&key).copied().flatten();
        let (name, path) = key;
        (name, path, line)
    };
    tests(before).into_iter().map(with_line).collect()
}
