//! Lost code that nothing in the project used, and that nothing outside it could.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::earlier::Earlier;
use crate::base::paths;
use crate::base::words::{is_among, starts_with_any};
use crate::checks::diff::pairing::matching::{Key, Matching, key};
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::Token;
use crate::facts::code::{ItemRef, Outline, Role, is_named_in, reach};
use crate::model::{Tree, path_kind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Nothing,
    /// Only tests, which the change takes away from it.
    Tests,
    Live,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Open,
    Closed,
    SetAside,
    Script,
}

/// What goes as a whole: a file, a function, or a type with its methods.
struct Unit<'a> {
    items: Vec<ItemRef<'a>>,
    names: Vec<&'a str>,
    reach: Reach,
    used: Use,
}

pub struct DeadCode<'a>(HashMap<Key<'a>, Use>);

impl<'a> DeadCode<'a> {
    pub fn new(matching: &Matching<'a>, lost: &[ItemRef<'a>]) -> Self {
        let mut units = if lost.is_empty() { Vec::new() } else { units(matching) };
        let keys: HashSet<_> = units.iter().flat_map(|unit| &unit.items).map(|&item| key(item)).collect();
        let is_suspect = |item: &ItemRef| item.upwards().any(|outer| keys.contains(&key(outer)));
        if units.len() > thresholds::MAX_DEAD_UNITS || !lost.iter().any(is_suspect) {
            return DeadCode(HashMap::new());
        }
        note_old_users(matching, &mut units, &keys);
        note_remaining_users(matching, &mut units);
        pass_on(&mut units);
        DeadCode(
            units.iter().flat_map(|unit| unit.items.iter().map(|&item| (key(item), unit.used))).collect(),
        )
    }

    /// Whether only the project itself could have used it.
    pub fn is_closed(&self, item: ItemRef<'a>) -> bool {
        item.upwards().any(|outer| self.0.contains_key(&key(outer)))
    }

    pub fn use_of(&self, item: ItemRef<'a>) -> Use {
        item.upwards().find_map(|outer| self.0.get(&key(outer)).copied()).unwrap_or(Use::Live)
    }
}

/// The lost code that only the project itself could have used, and only by name.
fn units<'a>(matching: &Matching<'a>) -> Vec<Unit<'a>> {
    let project = Earlier::new(matching.change);
    let is_gone = |item: ItemRef<'a>| matching.successor(item).is_none();
    let gone = || matching.gone.iter().copied().filter(|item| !item.is_test_code && !item.is_endpoint());
    let types: HashSet<_> =
        gone().filter(|it| it.role == Role::Type).map(|it| (it.path(), it.name())).collect();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in gone().filter(|item| !item.owner().is_some_and(is_gone)) {
        // Go writes methods beside their type.
        let scope = item.outline.items[item.id].scope.as_str();
        let name = if types.contains(&(item.path(), scope)) { scope } else { item.name() };
        groups.entry((item.path(), name)).or_default().push(item);
    }
    let serving: HashSet<_> =
        matching.gone.iter().filter(|it| it.is_endpoint()).flat_map(|it| it.upwards().map(key)).collect();
    let mut reaches = HashMap::new();
    let unit = |((path, name), items): ((&'a str, &'a str), Vec<ItemRef<'a>>)| {
        let is_file = items[0].role == Role::File;
        let reach = *reaches.entry(path).or_insert_with(|| reach_of(items[0].outline, is_file, &project));
        let tops: Vec<_> = if is_file { items[0].members().collect() } else { items.clone() };
        let is_own_method = |item: &ItemRef| types.contains(&(path, item.scope.as_str()));
        let tops = tops.into_iter().filter(|item| !is_own_method(item) && !item.is_test_code);
        let is_open = match reach {
            Reach::Open => true,
            Reach::Closed => {
                tops.clone().any(reach::may_be_called_unnamed)
                    || items.iter().any(|&it| serving.contains(&key(it)))
            }
            Reach::SetAside | Reach::Script => false,
        };
        let names = if is_file { tops.map(ItemRef::name).collect() } else { vec![name] };
        (!is_open).then_some(Unit { items, names, reach, used: Use::Nothing })
    };
    groups.into_iter().filter_map(unit).collect()
}

fn reach_of(file: &Outline, is_deleted: bool, project: &dyn Tree) -> Reach {
    if reach::is_set_aside(file, project) {
        Reach::SetAside
    } else if is_deleted && reach::is_loose_script(file, project) {
        Reach::Script
    } else if (file.tree.language.is_closed)(file, project) {
        Reach::Closed
    } else {
        Reach::Open
    }
}

impl Unit<'_> {
    fn path(&self) -> &str {
        self.items[0].path()
    }

    /// A word that each of its users has to hold.
    fn signs(&self) -> Vec<&str> {
        let is_module = self.items[0].role == Role::File && !self.items[0].language().folders_are_packages;
        match self.reach {
            Reach::SetAside => self.path().split('/').take(1).collect(),
            _ if is_module => vec![reach::stem(self.path())],
            _ => self.names.clone(),
        }
    }

    fn is_used_by(&self, path: &str, text: &str) -> bool {
        let (file, stem) = (self.items[0], reach::stem(self.path()));
        let has_name = || self.names.iter().any(|name| is_named_in(text, name));
        // Documents tell people to run a script. Of other code they only speak.
        if is_document(path) {
            return self.reach == Reach::Script && is_named_in(text, paths::file_name(self.path()));
        }
        if !self.signs().iter().any(|sign| is_named_in(text, sign)) {
            false
        } else if file.role != Role::File || file.language().folders_are_packages {
            has_name()
        } else {
            let is_loaded = || ["'", "\"", " "].iter().any(|end| text.contains(&format!("/{stem}{end}")));
            is_named_in(text, paths::file_name(self.path()))
                || is_named_in(text, &format!("{stem}.js"))
                || is_loaded()
                || (is_named_in(text, stem) && has_name())
        }
    }
}

fn is_document(path: &str) -> bool {
    path_kind::is_prose(path)
        || path_kind::is_run_output(path)
        || is_among(&paths::extension(path), &["jsonl", "txt"])
}

fn note(units: &mut [Unit], path: &str, text: &str, used: Use) {
    let users = units.iter_mut().filter(|unit| unit.used < used && unit.is_used_by(path, text));
    users.for_each(|unit| unit.used = used);
}

fn spelled<'a>(tokens: impl Iterator<Item = &'a Token<'a>>) -> String {
    tokens.flat_map(|token| [token.text, " "]).collect()
}

/// The changed files as they were, without the units themselves.
fn note_old_users<'a>(matching: &Matching<'a>, units: &mut [Unit], keys: &HashSet<Key<'a>>) {
    for file in &matching.sources.before {
        let (tests, source): (Vec<_>, Vec<_>) = file.item_refs().partition(|item| item.is_test_code);
        let is_outside = |item: &ItemRef| !item.upwards().any(|outer| keys.contains(&key(outer)));
        let source = source.into_iter().filter(is_outside).flat_map(ItemRef::own_tokens);
        note(units, file.path, &spelled(source), Use::Live);
        note(units, file.path, &spelled(tests.into_iter().flat_map(ItemRef::own_tokens)), Use::Tests);
    }
    let outlined: HashSet<_> = matching.sources.before.iter().map(|file| file.path).collect();
    for file in matching.change.files.iter().filter(|file| !outlined.contains(file.path.as_str())) {
        note(units, &file.path, file.before.text().unwrap_or_default(), Use::Live);
    }
}

fn note_remaining_users(matching: &Matching, units: &mut [Unit]) {
    let tree = matching.change.tree;
    let signs: Vec<_> = units.iter().filter(|unit| unit.used < Use::Live).flat_map(Unit::signs).collect();
    let has_script = units.iter().any(|unit| unit.reach == Reach::Script);
    let paths = tree.mentions(&signs, &|path| has_script || !is_document(path));
    for (count, path) in paths.enumerate() {
        if count == thresholds::MAX_SEARCHED_FILES {
            units.iter_mut().for_each(|unit| unit.used = Use::Live);
        }
        let text = tree.text(path).unwrap_or_default();
        let code = text.lines().filter(|line| !starts_with_any(line.trim_start(), &["//", "* ", "/*"]));
        note(units, path, &code.flat_map(|line| [line, "\n"]).collect::<String>(), Use::Live);
        if units.iter().all(|unit| unit.used == Use::Live) {
            return;
        }
    }
}

/// What is in use keeps in use all that it names.
fn pass_on(units: &mut [Unit]) {
    let mut passed = vec![Use::Nothing; units.len()];
    while let Some(at) = (0..units.len()).find(|&at| units[at].used > passed[at]) {
        let (first, used) = (units[at].items[0], units[at].used);
        let text = spelled(units[at].items.iter().flat_map(|item| item.tokens()));
        passed[at] = used;
        note(units, first.path(), &text, used);
    }
}
