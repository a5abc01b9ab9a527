//! Tests that had nothing of the project to test even before the change.

use std::collections::HashSet;
use std::rc::Rc;

use super::Excuse;
use super::earlier::Earlier;
use crate::base::paths;
use crate::base::words::{holds_any, is_among};
use crate::checks::diff::pairing::matching::{Matching, PerItem};
use crate::checks::diff::thresholds;
use crate::facts::code::imports::{Import, Origin};
use crate::facts::code::tokens::{Token, callees, plain, starts_call};
use crate::facts::code::{ItemRef, Role, assertion_words, is_named_in, reach};
use crate::model::{Tree, path_kind};

/// Nothing of a project can be reached through these.
const TEST_LIBRARIES: &[&str] = &[
    "vitest", "@jest/globals", "node:test", "bun:test", "assert", "node:assert", "node:assert/strict",
    "chai", "react", "pytest", "unittest", "re", "typing",
];

pub struct OrphanedTests<'a> {
    project: Earlier<'a>,
    after: &'a dyn Tree,
    files: PerItem<'a, Rc<TestFile<'a>>>,
}

#[derive(Default)]
struct TestFile<'a> {
    /// The imported names that the project's source no longer had.
    missing: HashSet<&'a str>,
    could_not_load: bool,
    /// Its own functions, if they are all that it can reach.
    copies: HashSet<&'a str>,
    is_script: bool,
}

impl<'a> OrphanedTests<'a> {
    pub fn new(matching: &Matching<'a>) -> Self {
        OrphanedTests {
            project: Earlier::new(matching.change),
            after: matching.change.tree,
            files: PerItem::default(),
        }
    }

    pub fn excuse(&self, test: ItemRef<'a>) -> Option<Excuse<'a>> {
        let file = self.file_of(test);
        // A suite's set-up may use it on the test's behalf.
        let is_set_up = |item: &ItemRef| item.role == Role::Function;
        let suites = test.upwards().skip(1).filter(|outer| outer.role != Role::File);
        let set_up = suites.flat_map(|suite| suite.members().filter(is_set_up).chain([suite]));
        let mut used = test.tokens().iter().chain(set_up.flat_map(ItemRef::own_tokens));
        if !file.missing.is_empty() && used.any(|token| token.is_word() && file.missing.contains(token.text))
        {
            Some(Excuse::SubjectAlreadyGone)
        } else if test.parameters().is_empty()
            && callees(test.body_tokens()).any(|it| file.copies.contains(it.text))
        {
            Some(Excuse::TestedOwnCopy)
        } else {
            file.is_script.then_some(Excuse::LooseScript)
        }
    }

    /// Whether its file imported something that was not there.
    pub fn could_not_load(&self, test: ItemRef<'a>) -> bool {
        self.file_of(test).could_not_load
    }

    fn file_of(&self, test: ItemRef<'a>) -> Rc<TestFile<'a>> {
        self.files.of(test.outline.item(0), |file| Rc::new(self.read(file)))
    }

    fn read(&self, file: ItemRef<'a>) -> TestFile<'a> {
        let imports = (file.language().imports)(file.outline, &self.project);
        let is_script = !file.path().contains('/')
            && !assertion_words::can_fail(file.tree(), file.tokens())
            && reach::is_loose_script(file.outline, &self.project);
        let mut read = TestFile { copies: copies(file, &imports), is_script, ..TestFile::default() };
        let mut names = Vec::new();
        for import in &imports {
            let absent = self.absent_names(import);
            let is_missing = matches!(import.origin, Origin::Missing);
            read.could_not_load |= is_missing && import.is_at_top;
            if is_missing && import.names.is_empty() {
                read.missing.extend(import.bound.iter().filter(|_| !self.has_moved(&import.module)));
            }
            names.extend(absent);
        }
        read.missing.extend(self.nowhere(names));
        read.missing.extend(self.undeclared(file));
        read
    }

    /// Where a folder is a package, a file calls its neighbours' functions without importing them.
    fn undeclared(&self, file: ItemRef<'a>) -> Vec<&'a str> {
        let (tree, language) = (file.tree(), file.language());
        let has_dot_import = tree.tokens.windows(2).any(|pair| pair[0].is(".") && pair[1].is_string());
        if !language.folders_are_packages || has_dot_import {
            return Vec::new();
        }
        let is_own = |call: &&Token| {
            let is_member = tree.behind(call, 1).is_some_and(Token::is_dot);
            !is_member || call.text.starts_with(char::is_lowercase)
        };
        let mut names: HashSet<_> = callees(file.tokens()).filter(is_own).map(|call| call.text).collect();
        let is_declared = |token: &&Token| {
            !starts_call(&tree.tokens[token.index..])
                || file.outline.item_at(token.index).name() == token.text
        };
        tree.tokens.iter().filter(is_declared).for_each(|token| _ = names.remove(token.text));
        // Only what a test is named after is its subject.
        let tests = file.members().filter(|item| item.role == Role::Test);
        let titles: HashSet<_> = tests.filter_map(|test| test.name().split('_').next()).map(plain).collect();
        names.retain(|name| titles.contains(&format!("test{}", plain(name))));
        if names.is_empty() {
            return Vec::new();
        }
        let rest = self.after.text(file.path()).unwrap_or_default();
        names.retain(|name| !is_named_in(&rest, name));
        let is_neighbour =
            |path: &&String| *path != file.path() && paths::folder(path) == paths::folder(file.path());
        let neighbours: Vec<_> = self.project.paths().iter().filter(is_neighbour).collect();
        for text in neighbours.iter().filter_map(|path| self.project.text(path)) {
            names.retain(|name| !is_named_in(&text, name));
        }
        names.into_iter().filter(|_| neighbours.iter().any(|path| is_product(path))).collect()
    }

    /// The names that the module did not have.
    fn absent_names(&self, import: &Import<'a>) -> Vec<&'a str> {
        match &import.origin {
            Origin::Unknown => Vec::new(),
            Origin::Missing => import.names.clone(),
            Origin::File(path) => {
                let is_whole = |text: &String| !holds_any(text, &["import *", "export *", "__getattr__"]);
                let text =
                    self.project.text(path).filter(is_whole).filter(|_| !path_kind::is_test_code(path));
                let is_absent = |name: &&str| text.as_ref().is_some_and(|text| !is_named_in(text, name));
                import.names.iter().copied().filter(is_absent).filter(|name| !self.has_moved(name)).collect()
            }
        }
    }

    /// Whether a source file or folder is named as the module ends.
    fn has_moved(&self, module: &str) -> bool {
        let name = if module.contains('/') {
            reach::stem(module)
        } else {
            module.rsplit('.').next().unwrap_or(module)
        };
        let mut sources = self.project.paths().iter().filter(|path| is_product(path));
        sources.any(|path| path.split('/').any(|step| reach::stem(step) == name))
    }

    /// Those of the names that did not merely move.
    fn nowhere(&self, mut names: Vec<&'a str>) -> Vec<&'a str> {
        let project: &dyn Tree = &self.project;
        let places: Vec<_> =
            project.mentions(&names, &is_product).take(thresholds::MAX_SEARCHED_FILES + 1).collect();
        if places.len() > thresholds::MAX_SEARCHED_FILES {
            return Vec::new();
        }
        for text in places.iter().filter_map(|path| self.project.text(path)) {
            names.retain(|name| !is_named_in(&text, name));
        }
        names
    }
}

fn is_product(path: &str) -> bool {
    path_kind::is_source(path) && !path_kind::is_test_code(path)
}

/// The functions of a file that imports only its runner, and calls nothing that it does not define.
fn copies<'a>(file: ItemRef<'a>, imports: &[Import]) -> HashSet<&'a str> {
    if imports.is_empty() || !imports.iter().all(|import| is_among(&import.module, TEST_LIBRARIES)) {
        return HashSet::new();
    }
    let tree = file.tree();
    let functions = file.outline.item_refs().filter(|item| item.role == Role::Function);
    // A function that asserts is a helper, and no copy of the source.
    let own: HashSet<_> =
        functions.filter(|it| !assertion_words::can_fail(tree, it.tokens())).map(ItemRef::name).collect();
    let is_known = |callee: &Token| {
        tree.receiver(callee).is_some()
            || tree.behind(callee, 1).is_some_and(Token::is_dot)
            || own.contains(callee.text)
            || file.outline.item_at(callee.index).name() == callee.text
            || imports.iter().any(|import| import.bound.contains(&callee.text))
    };
    if callees(file.tokens()).all(is_known) { own } else { HashSet::new() }
}
