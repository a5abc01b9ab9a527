//! What may stand in for a test that found no pair: a table, another test, or its duplicate.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Excuse;
use crate::base::paths;
use crate::base::words::{holds_any, is_among};
use crate::checks::diff::pairing::likeness::{Bag, Term};
use crate::checks::diff::pairing::matching::{Gain, Matching, Pair, nameless_fingerprint};
use crate::checks::diff::pairing::unrelated_tests::UnrelatedTests;
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::{Token, Tokens, fingerprint, plain};
use crate::facts::code::{self, ItemRef, Kind, Node, Role};
use crate::model::FileChange;

const DATA_EXTENSIONS: &[&str] = &["json", "jsonl", "yaml", "yml", "csv", "toml", "txt", "feature"];

const MAX_COMPARED: usize = 100;

pub struct TestReplacements<'a, 'm> {
    matching: &'m Matching<'a>,
    unrelated: UnrelatedTests,
    /// Everything that test code and test data gained.
    added: Bag,
    /// The titles and bodies of new functions that nothing calls.
    uncalled: HashSet<u64>,
    /// The scope and code of each test that stays.
    bodies: HashSet<(String, u64)>,
    /// The old code of each file's tests that stay, but changed or went to another suite.
    regrouped: HashMap<&'a str, Vec<Bag>>,
    /// The old code of the tests that went to another type or file, by title.
    moved: HashMap<&'a str, Bag>,
    /// The tests that stay, under each of their statements.
    statements: HashMap<u64, Vec<ItemRef<'a>>>,
}

impl<'a, 'm> TestReplacements<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let gains = || matching.gains().iter().filter(|gain| gain.item.is_test_code);
        let used: Bag = gains().flat_map(|gain| gain.gained.distinct()).collect();
        let idle = matching
            .fresh
            .iter()
            .filter(|item| item.role == Role::Function && !used.has(Term::name(item.name())));
        let signs = idle.flat_map(|item| [title_fingerprint(item.name()), fingerprint(item.body_tokens())]);
        let uncalled =
            signs.chain(gains().flat_map(|gain| nested_tests(gain.item)).map(title_fingerprint)).collect();
        // Some tables are strings, and some are data files.
        let files = || matching.change.files.iter();
        let data = files().filter_map(test_data).chain(files().flat_map(new_doctests));
        let cells = gains().flat_map(gained_strings).chain(data).flat_map(cells).map(Term::literal);
        let (mut bodies, mut regrouped, mut statements) = (HashSet::new(), HashMap::new(), HashMap::new());
        for &Pair { before, after, is_changed } in
            matching.pairs.iter().filter(|it| it.after.role == Role::Test)
        {
            bodies.insert((after.scope.clone(), nameless_fingerprint(after)));
            steps(after).for_each(|step| statements.entry(step).or_insert_with(Vec::new).push(after));
            if is_changed || before.scope != after.scope {
                regrouped.entry(before.path()).or_insert_with(Vec::new).push(Bag::of_item(before));
            }
        }
        let moved = matching
            .pairs
            .iter()
            .filter(|it| it.after.role == Role::Test && it.is_changed && it.before.scope != it.after.scope);
        let moved = moved.map(|pair| (pair.before.name(), Bag::of_item(pair.before))).collect();
        let added = used.distinct().chain(cells).collect();
        TestReplacements {
            matching,
            unrelated: UnrelatedTests::new(matching),
            added,
            uncalled,
            bodies,
            regrouped,
            moved,
            statements,
        }
    }

    /// Whether a row's data has turned up somewhere else.
    pub fn has_row(&self, row: Tokens) -> bool {
        Bag::of(row).literals().share_in(&self.added) >= thresholds::MOVED_ROW_DATA
    }

    /// Whether the test is still there as a plain function, or as a call to something that may skip.
    pub fn is_demoted(&self, test: ItemRef) -> bool {
        [fingerprint(test.body_tokens()), title_fingerprint(test.name())]
            .iter()
            .any(|sign| self.uncalled.contains(sign))
            || (self.added.has(Term::literal(test.name())) && self.added.has(Term::name("skip")))
    }

    /// The test was a duplicate, or was merged into a table or another test.
    pub fn excuse(&self, test: ItemRef<'a>) -> Option<Excuse<'a>> {
        if self.is_demoted(test) {
            return None;
        }
        let code = Bag::of_item(test);
        let (data, names) = (code.literals(), code.names());
        let mut hosts = self.matching.gains_like(&code).filter(|gain| gain.item.is_test_code).peekable();
        let host = hosts.peek().map(|gain| gain.item);
        let nearby: Bag = hosts.flat_map(|gain| gain.whole.distinct()).collect();
        // Its name may live on as a row's, or as a helper's.
        let is_titled = self.added.has(Term::literal(test.name()))
            || (test.anchor().is_some_and(Token::is_word)
                && test.node().kind() == Kind::Function
                && self.added.has(Term::name(test.name())));
        let is_merged = if data.is_empty() {
            host.is_some()
                && names.share_in(&self.added) >= thresholds::MERGED_GAINED
                && names.share_in(&nearby) >= thresholds::MERGED_NAMES_HELD
        } else {
            let all: Bag = self.added.distinct().chain(nearby.distinct()).collect();
            data.share_in(&self.added) >= thresholds::MERGED_DATA_GAINED
                || (data.share_in(&self.added) >= thresholds::MERGED_GAINED
                    && data.share_in(&all) >= thresholds::MERGED_DATA_HELD)
        };
        // A test of subtests is judged by them.
        let is_group = test.members().next().is_some()
            && test.members().all(|member| self.matching.successor(member).is_some());
        if is_merged && self.unrelated_lookalikes(test, &code).is_empty() {
            Some(Excuse::MergedIntoTable(host))
        } else if is_titled {
            Some(Excuse::TitleLivesOn)
        } else if is_group {
            Some(Excuse::SubtestsLiveOn)
        } else if self.bodies.contains(&(test.scope.clone(), nameless_fingerprint(test))) {
            Some(Excuse::Duplicate)
        } else if self.is_shared_now(test, &code) {
            Some(Excuse::SharedExample)
        } else {
            self.matching.sources.may_hide(test).then_some(Excuse::MayBeInUnreadFile)
        }
    }

    /// Other test code may do its work: it holds much of its data or all its steps, makes up
    /// its own data, has a like title, or looks like it and follows the source.
    pub fn doubt(&self, test: ItemRef<'a>) -> Option<Excuse<'a>> {
        let code = Bag::of_item(test);
        let is_alike = |gain: &Gain| {
            gain.item.role == Role::Test
                && (code.likeness(&gain.gained) >= thresholds::LOOKALIKE_CODE
                    || code.share_in(&gain.gained) >= thresholds::LOOKALIKE_SHARE)
        };
        let title = Bag::of_name(test.name());
        let is_retold = |gain: &Gain| {
            gain.item.role == Role::Test
                && Bag::of_name(gain.item.name()).likeness(&title) >= thresholds::RETOLD_TITLE
                && code.likeness(&gain.gained) >= thresholds::RETOLD_CODE
        };
        let is_generative = |gain: &Gain| {
            const GENERATORS: &[&str] =
                &["given", "forAll", "checkAll", "property", "proptest", "quickcheck", "Fuzz", "ForAll"];
            gain.item.is_test_code && GENERATORS.iter().any(|word| gain.gained.has(Term::name(word)))
        };
        let unrelated = self.unrelated_lookalikes(test, &code);
        if !unrelated.is_empty() && unrelated.iter().all(|other| other.path() != test.path()) {
            return self.is_subsumed(test).then_some(Excuse::Subsumed);
        }
        let data = code.literals();
        let may_stand_in = |gain: &&Gain| {
            is_retold(gain) || is_generative(gain) || (self.matching.changes_source() && is_alike(gain))
        };
        if data.len() >= thresholds::REUSED_LITERALS && data.share_in(&self.added) >= thresholds::REUSED_DATA
        {
            Some(Excuse::DataReused)
        } else if self.is_subsumed(test) {
            Some(Excuse::Subsumed)
        } else {
            self.matching.gains_like(&code).find(may_stand_in).map(|gain| Excuse::Lookalike(gain.item))
        }
    }

    /// The new tests that look like this one, if they all test something else.
    fn unrelated_lookalikes(&self, test: ItemRef, code: &Bag) -> Vec<ItemRef<'a>> {
        let alike: Vec<_> = self
            .matching
            .gains_like(code)
            .filter(|gain| gain.item.is_test_code && gain.item.role != Role::File)
            .collect();
        let are_unrelated = alike.iter().all(|gain| self.unrelated.is_unrelated(test, &gain.whole));
        alike.into_iter().filter(|_| are_unrelated).map(|gain| gain.item).collect()
    }

    /// Whether new or reworked test code uses some of the names that the test did.
    pub fn has_names_of(&self, test: ItemRef) -> bool {
        let names = Bag::of_item(test).names();
        let hosts = self.matching.gains_like(&names).filter(|gain| gain.item.is_test_code);
        let nearby: Bag = hosts.flat_map(|gain| gain.whole.distinct()).collect();
        let mut reworked = self.regrouped.get(test.path()).into_iter().flatten().take(MAX_COMPARED);
        names.distinct().any(|name| nearby.has(name))
            || reworked.any(|old| names.share_in(old) >= thresholds::REWORKED_NAMES)
    }

    /// Whether a twin of the test now runs for several subjects, in a loop or as a shared example.
    fn is_shared_now(&self, test: ItemRef, code: &Bag) -> bool {
        let near = self.regrouped.get(test.path()).into_iter().flatten().take(MAX_COMPARED);
        let mut twins = near.chain(self.moved.get(test.name()));
        twins.any(|old| {
            code.likeness(old) >= thresholds::SHARED_TWIN_CODE
                && code.minus(old).share_in(&self.added) >= thresholds::SHARED_DIFFERENCE
        })
    }

    /// Whether a test that stays takes all of this one's steps, in order.
    fn is_subsumed(&self, test: ItemRef) -> bool {
        let hosts = steps(test).last().and_then(|last| self.statements.get(&last));
        hosts.into_iter().flatten().take(MAX_COMPARED).any(|&host| {
            let mut theirs = steps(host);
            (host.scope == test.scope || host.path() != test.path())
                && steps(test).all(|step| theirs.any(|it| it == step))
        })
    }
}

fn steps(test: ItemRef<'_>) -> impl Iterator<Item = u64> {
    test.body().into_iter().flat_map(Node::statements).map(|statement| fingerprint(statement.tokens()))
}

fn title_fingerprint(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(plain(name).trim_start_matches("test"))
}

/// Tests that are indented into another one, where no runner looks.
fn nested_tests(test: ItemRef<'_>) -> impl Iterator<Item = &str> {
    let inside = (test.role == Role::Test).then(|| test.node().subtree().skip(1)).into_iter().flatten();
    let names = inside
        .filter(|node| node.kind() == Kind::Function)
        .filter_map(|node| node.field("name")?.tokens().first());
    names.map(|name| name.text).filter(|name| name.starts_with("test"))
}

fn gained_strings<'a>(gain: &Gain<'a>) -> impl Iterator<Item = &'a str> {
    let is_gained =
        |token: &&Token| token.is_string() && Term::of(token).is_some_and(|it| gain.gained.has(it));
    gain.item.own_tokens().filter(is_gained).map(|token| token.text)
}

fn test_data(file: &FileChange) -> Option<&str> {
    let is_data = is_among(&paths::extension(&file.path), DATA_EXTENSIONS);
    // `test_a.py.txt` is a test that was put away.
    let is_shelved = file.path.rsplit_once('.').is_some_and(|(rest, _)| code::is_source(rest));
    file.after
        .text()
        .filter(|_| is_data && !is_shelved && holds_any(&file.path, &["test", "spec", "fixture", "case"]))
}

/// The new lines of examples in documentation, each with the line that gives its result.
fn new_doctests(file: &FileChange) -> Vec<&str> {
    let Some(text) =
        file.after.text().filter(|text| holds_any(text, &[">>>", "```"]) && code::is_source(&file.path))
    else {
        return Vec::new();
    };
    let old: HashSet<_> = file.before.text().unwrap_or_default().lines().collect();
    let is_example = |line: &str| ["/// assert", ">>> "].iter().any(|start| line.trim().starts_with(start));
    let examples =
        text.lines().zip(text.lines().skip(1)).filter(|(line, _)| is_example(line) && !old.contains(line));
    examples.flat_map(<[&str; 2]>::from).collect()
}

fn cells(text: &str) -> impl Iterator<Item = &str> {
    const WALLS: [char; 10] = [',', '|', '\n', '"', '\'', ':', '{', '}', '[', ']'];
    let words = text.split(|c: char| c.is_whitespace() || ",()".contains(c));
    text.split(WALLS).chain(text.lines()).map(str::trim).chain(words.filter(|word| !word.is_empty()))
}
