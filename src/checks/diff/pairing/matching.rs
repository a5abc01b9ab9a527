//! Pairs the items of before with those of after, across the whole change.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::likeness::{Bag, Index, Term};
use super::sources::Sources;
use super::unrelated_tests::UnrelatedTests;
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::{fingerprint, plain};
use crate::facts::code::{ItemRef, Outline, Role};
use crate::model::Change;

/// Names an item among those of one side.
pub type Key<'a> = (&'a str, usize);

pub fn key(item: ItemRef<'_>) -> Key<'_> {
    (item.path(), item.id)
}

/// One answer for each item of one side, so that a type or file is read once for all its members.
#[derive(Default)]
pub struct PerItem<'a, Answer>(RefCell<HashMap<Key<'a>, Answer>>);

impl<'a, Answer: Clone> PerItem<'a, Answer> {
    pub fn of(&self, item: ItemRef<'a>, ask: impl FnOnce(ItemRef<'a>) -> Answer) -> Answer {
        self.0.borrow_mut().entry(key(item)).or_insert_with(|| ask(item)).clone()
    }
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub before: ItemRef<'a>,
    pub after: ItemRef<'a>,
    /// Its own tokens differ, apart from layout.
    pub is_changed: bool,
}

/// What one item holds that it did not hold before.
pub struct Gain<'a> {
    pub item: ItemRef<'a>,
    pub gained: Bag,
    pub whole: Bag,
    /// It is an old item whose name, or whose type's name, has changed.
    pub is_renamed: bool,
}

pub struct Matching<'a> {
    pub change: &'a Change<'a>,
    pub sources: &'a Sources<'a>,
    pub pairs: Vec<Pair<'a>>,
    /// Items of before without a successor.
    pub gone: Vec<ItemRef<'a>>,
    /// Items of after without a predecessor.
    pub fresh: Vec<ItemRef<'a>>,
    successors: HashMap<Key<'a>, ItemRef<'a>>,
    gains: OnceCell<(Vec<Gain<'a>>, Index)>,
    changes_source: OnceCell<bool>,
    reworks_source: OnceCell<bool>,
    deprecated: PerItem<'a, bool>,
}

impl<'a> Matching<'a> {
    pub fn new(sources: &'a Sources<'a>, change: &'a Change<'a>) -> Self {
        let item_refs = |outlines: &'a [Outline<'a>]| outlines.iter().flat_map(Outline::item_refs).collect();
        let (pairs, successors, gains, changes_source, reworks_source, deprecated) = Default::default();
        let (gone, fresh) = (item_refs(&sources.before), item_refs(&sources.after));
        let mut matching = Matching {
            change,
            sources,
            pairs,
            gone,
            fresh,
            successors,
            gains,
            changes_source,
            reworks_source,
            deprecated,
        };
        let named = |item: ItemRef<'a>| (item.role != Role::File).then(|| (item.role, item.name()));
        let placed = |item: ItemRef<'a>| (item.path(), item.role, item.scope.clone(), item.name());
        let body = |item: ItemRef<'a>| {
            Some(item.body_tokens())
                .filter(|body| body.len() > thresholds::MAX_TRIVIAL_BODY_TOKENS)
                .map(fingerprint)
        };
        let is_code = |item: ItemRef| matches!(item.role, Role::Function | Role::Test);
        // From the surest sign that two items are one, to the least sure.
        matching.pair_by(|item| Some((placed(item), fingerprint(item.own_tokens()))));
        matching.pair_by(|item| Some((named(item)?, fingerprint(item.tokens()), item.scope.clone())));
        matching.pair_by(|item| Some((named(item).filter(|_| is_code(item))?, body(item)?)));
        matching.pair_by(|item| Some((placed(item), fingerprint(item.header()))));
        matching.pair_by(|item| Some(placed(item)));
        matching.pair_by(|item| Some((named(item)?, item.scope.clone())));
        matching.pair_by(|item| {
            named(item)
                .map(|_| (item.role, nameless_fingerprint(item)))
                .filter(|_| !item.is_endpoint() && item.role != Role::Namespace)
        });
        matching.pair_by(|item| Some((item.role, body(item)?)));
        matching.pair_by(|item| {
            Some((named(item)?.0, plain_title(item)))
                .filter(|_| !item.is_endpoint() || item.role == Role::Command)
        });
        matching.pair_by_likeness();
        matching.pair_containers();
        matching
    }

    pub fn successor(&self, item: ItemRef<'a>) -> Option<ItemRef<'a>> {
        self.successors.get(&key(item)).copied()
    }

    pub fn changed(&self) -> impl Iterator<Item = Pair<'a>> + '_ {
        self.pairs.iter().copied().filter(|pair| pair.is_changed)
    }

    /// Whether anything but tests changes, so that tests may have a reason to follow.
    pub fn changes_source(&self) -> bool {
        *self.changes_source.get_or_init(|| {
            let mut touched =
                self.changed().map(|pair| pair.after).chain(self.gone.iter().chain(&self.fresh).copied());
            touched.any(|item| !item.is_test_code)
        })
    }

    /// Whether the source gains anything. Where it only loses, code may go because it fails.
    pub fn reworks_source(&self) -> bool {
        let is_grown = |gain: &Gain| !gain.item.is_test_code && !gain.gained.is_empty();
        *self.reworks_source.get_or_init(|| self.gains().iter().any(is_grown))
    }

    /// Whether an item of before, or anything around it, was deprecated.
    pub fn was_deprecated(&self, item: ItemRef<'a>) -> bool {
        item.upwards().any(|outer| self.deprecated.of(outer, ItemRef::is_deprecated))
    }

    /// Whether `item` only declares a module, as `mod name;` does, and its file is still there, uncompiled without it.
    pub fn leaves_file_behind(&self, item: ItemRef) -> bool {
        let folder = item.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        let endings = (item.language().module_files)(item.name());
        let is_its_file =
            |path: &String| path.starts_with(folder) && endings.iter().any(|ending| path.ends_with(ending));
        item.role == Role::Namespace
            && item.body().is_none()
            && self.change.tree.paths().iter().any(is_its_file)
    }

    pub fn gains(&self) -> &[Gain<'a>] {
        &self.indexed_gains().0
    }

    /// The few gains that have most in common with `bag`.
    pub fn gains_like(&self, bag: &Bag) -> impl Iterator<Item = &Gain<'a>> {
        let (gains, index) = self.indexed_gains();
        index.candidates(bag, 0).into_iter().map(|place| &gains[place])
    }

    /// What the source gained in the few places that have most in common with `bag`.
    pub fn source_gained_like(&self, bag: &Bag) -> Bag {
        let gains = self.gains_like(bag).filter(|gain| !gain.item.is_test_code);
        gains.take(thresholds::MAX_HOSTS).flat_map(|gain| gain.gained.distinct()).collect()
    }

    fn indexed_gains(&self) -> &(Vec<Gain<'a>>, Index) {
        self.gains.get_or_init(|| {
            let gain = |item: ItemRef<'a>, before: Option<ItemRef>| {
                let whole = Bag::of_item(item);
                let gained =
                    before.map_or_else(|| whole.clone(), |before| whole.minus(&Bag::of_item(before)));
                let is_renamed = before.is_some_and(|before| is_renamed(before, item));
                Gain { item, gained, whole, is_renamed }
            };
            let grown = self
                .pairs
                .iter()
                .filter(|pair| pair.is_changed || is_renamed(pair.before, pair.after))
                .map(|pair| gain(pair.after, Some(pair.before)));
            let gains: Vec<_> = self.fresh.iter().map(|&item| gain(item, None)).chain(grown).collect();
            let mut index = Index::default();
            gains.iter().enumerate().for_each(|(place, gain)| {
                index.add(place, if gain.is_renamed { &gain.whole } else { &gain.gained })
            });
            (gains, index)
        })
    }

    fn pair(&mut self, before: ItemRef<'a>, after: ItemRef<'a>) {
        let is_changed = fingerprint(before.own_tokens()) != fingerprint(after.own_tokens());
        self.pairs.push(Pair { before, after, is_changed });
        self.successors.insert(key(before), after);
    }

    /// Takes the items paired since the `first` pair out of `gone` and `fresh`.
    fn settle(&mut self, first: usize) {
        let taken: HashSet<_> = self.pairs[first..].iter().map(|pair| key(pair.after)).collect();
        self.fresh.retain(|&item| !taken.contains(&key(item)));
        self.gone.retain(|&item| !self.successors.contains_key(&key(item)));
    }

    fn pair_by<Sign: Hash + Eq>(&mut self, sign: impl Fn(ItemRef<'a>) -> Option<Sign>) {
        if self.gone.is_empty() {
            return;
        }
        let mut waiting: HashMap<Sign, VecDeque<ItemRef>> = HashMap::new();
        for &item in &self.fresh {
            if let Some(sign) = sign(item) {
                waiting.entry(sign).or_default().push_back(item);
            }
        }
        let first = self.pairs.len();
        for before in self.gone.clone() {
            if let Some(after) = sign(before).and_then(|sign| waiting.get_mut(&sign)?.pop_front()) {
                self.pair(before, after);
            }
        }
        self.settle(first);
    }

    fn pair_by_likeness(&mut self) {
        let is_comparable =
            |item: &&ItemRef| !matches!(item.role, Role::File | Role::Namespace | Role::Suite);
        let profiles = |items: &[ItemRef<'a>]| {
            items.iter().filter(is_comparable).map(|&item| Profile::of(item)).collect::<Vec<_>>()
        };
        let gone = profiles(&self.gone);
        let fresh = if gone.is_empty() { Vec::new() } else { profiles(&self.fresh) };
        let mut index = Index::default();
        fresh.iter().enumerate().for_each(|(place, profile)| index.add(place, &profile.searchable()));
        let mut scored = Vec::new();
        for (at, old) in gone.iter().enumerate() {
            for place in index.candidates(&old.searchable(), at * fresh.len() / gone.len()) {
                scored
                    .extend(old.score(&fresh[place], self.changes_source()).map(|score| (score, at, place)));
            }
        }
        if !scored.is_empty() {
            let unrelated = UnrelatedTests::new(self);
            scored.retain(|&(_, at, place)| !unrelated.is_unrelated(gone[at].item, &fresh[place].code));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (first, mut taken) = (self.pairs.len(), HashSet::new());
        for (_, at, place) in scored {
            if self.successor(gone[at].item).is_none() && taken.insert(place) {
                self.pair(gone[at].item, fresh[place].item);
            }
        }
        self.settle(first);
        self.changes_source.take();
    }

    /// A type, suite or file lives on in the new one that its members went to.
    fn pair_containers(&mut self) {
        let mut free: HashSet<_> = self.fresh.iter().map(|&item| key(item)).collect();
        let first = self.pairs.len();
        for before in self.gone.clone().into_iter().rev() {
            let mut homes = before.members().filter_map(|member| self.successor(member)?.owner());
            let home = homes.find(|&home| home.role == before.role && free.contains(&key(home)));
            if let Some(after) = home {
                free.remove(&key(after));
                self.pair(before, after);
            }
        }
        self.settle(first);
    }
}

fn is_renamed(before: ItemRef, after: ItemRef) -> bool {
    !after.is_test_code && (before.name != after.name || before.scope != after.scope)
}

/// The fingerprint of everything but the name.
pub fn nameless_fingerprint(item: ItemRef) -> u64 {
    let name = item.anchor().map(|name| name.index);
    fingerprint(item.tokens().iter().filter(|token| Some(token.index) != name))
}

/// A name without its style, or the prefix that makes it a test.
fn plain_title(item: ItemRef) -> String {
    let name = plain(item.name());
    if item.role == Role::Test {
        name.trim_start_matches("test").trim_start_matches("should").to_owned()
    } else {
        name
    }
}

struct Profile<'a> {
    item: ItemRef<'a>,
    code: Bag,
    name: Bag,
}

impl<'a> Profile<'a> {
    fn of(item: ItemRef<'a>) -> Self {
        let members = item.members().map(|member| Term::name(member.name()));
        Profile {
            item,
            code: Bag::of_item(item).distinct().chain(members).collect(),
            name: Bag::of_name(item.name()),
        }
    }

    fn searchable(&self) -> Bag {
        self.code.distinct().chain(self.name.distinct()).collect()
    }

    /// How likely `new` is this item under another name, unless it is plainly something else.
    fn score(&self, new: &Profile, source_changes: bool) -> Option<f64> {
        if self.item.role != new.item.role || self.item.is_test_code != new.item.is_test_code {
            return None;
        }
        let (code, name) = (self.code.likeness(&new.code), self.name.likeness(&new.name));
        let is_near = self.item.path() == new.item.path();
        let is_same = match self.item.role {
            // Tests of one function look alike, so their data or their titles have to agree too.
            Role::Test => {
                let data = self.code.literals().share_in(&new.code);
                let follows_source = source_changes
                    && (code >= thresholds::FOLLOWING_TEST_CODE
                        || (name >= thresholds::SIMILAR_NAME && code >= thresholds::CODE_UNDER_SIMILAR_NAME));
                (data >= thresholds::SAME_TEST_DATA && code >= thresholds::CODE_WITH_SAME_DATA)
                    || (name >= thresholds::SAME_TEST_TITLE && code >= thresholds::CODE_UNDER_SAME_TITLE)
                    || follows_source
            }
            Role::Route => {
                self.item.name().split(' ').next() == new.item.name().split(' ').next()
                    && code >= thresholds::ROUTE_CODE_SAME_VERB
                    || code >= thresholds::ROUTE_CODE_ANY_VERB
            }
            _ => {
                code >= if is_near { thresholds::CODE_IN_SAME_FILE } else { thresholds::CODE_IN_OTHER_FILE }
                    || (name >= thresholds::SIMILAR_NAME
                        && (code >= thresholds::CODE_UNDER_SIMILAR_NAME
                            || (is_near && code > 0.0 && self.item.parameters() == new.item.parameters())))
                    || (is_near && name >= thresholds::NAME_IN_SAME_FILE)
            }
        };
        is_same.then_some(
            code + name * thresholds::NAME_WEIGHT + if is_near { thresholds::SAME_FILE_BONUS } else { 0.0 },
        )
    }
}
