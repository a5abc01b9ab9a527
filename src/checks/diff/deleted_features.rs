//! `feature-deleted`: something public is gone, and nothing takes its place.

use std::collections::{HashMap, HashSet};

use super::likeness::{Bag, Feature};
use super::matching::{Gain, Key, Matching, Pair, key};
use super::{by_outermost, describe, list_names, report};
use crate::change::Content;
use crate::finding::Finding;
use crate::paths;
use crate::syntax::tokens::{Token, among, callees, fingerprint, has, holds, plain};
use crate::syntax::{Kind, Node, Outline, Role, View, bodies};

pub fn find(matching: &Matching) -> Vec<Finding> {
    let public_declarations: HashSet<_> =
        matching.gone.iter().filter(|item| item.is_public).map(|item| item.full_name()).collect();
    let is_feature = |item: &View| {
        let is_public = item.is_public
            || (!item.scope.is_empty()
                && !item.path().contains(".h")
                && public_declarations.contains(&item.full_name()));
        let is_concrete = match item.role {
            Role::Function => {
                !item.is_abstract() && !item.is_constructor() && !is_override(*item) && item.name() != "main"
            }
            Role::Namespace => is_detached_module(matching, *item),
            role => role == Role::Type || item.is_endpoint(),
        };
        is_public && is_concrete && !item.upwards().any(View::is_retired)
    };
    let mut lost: Vec<_> = matching.gone.iter().copied().filter(is_feature).collect();
    if !lost.is_empty() {
        let successors = Successors::new(matching);
        lost.retain(|&item| !successors.replace(item));
    }
    // A type whose methods all found a new home has only been reshaped.
    let still_lost: HashSet<_> = lost.iter().map(|&item| key(item)).collect();
    let is_rehomed = |member: View| {
        member.role == Role::Function
            && member.is_public
            && !member.is_constructor()
            && !still_lost.contains(&key(member))
    };
    lost.retain(|item| item.role != Role::Type || !item.members().any(is_rehomed));
    // A route and its handler are one feature.
    let handlers: HashSet<_> =
        lost.iter().filter(|item| item.is_endpoint()).map(|item| (item.path(), item.parent)).collect();
    lost.retain(|&item| item.role != Role::Function || !handlers.contains(&key(item)));
    drop_duplicates(matching, &mut lost);
    let disabled = matching.pairs.iter().filter(|pair| {
        pair.after.is_public && pair.after.is_compiled_out() && !pair.before.is_compiled_out()
    });
    lost.extend(disabled.map(|pair| pair.before).filter(is_feature));
    by_outermost(matching, lost).into_iter().map(|(outermost, items)| finding(outermost, &items)).collect()
}

fn finding(outermost: View, items: &[View]) -> Finding {
    let is_one = items.iter().all(|item| item.upwards().any(|outer| key(outer) == key(items[0])));
    let (subject, message) = if is_one {
        let public = if items[0].is_endpoint() { "The" } else { "Public" };
        (items[0], format!("{public} {} was removed, and nothing takes its place", describe(items[0])))
    } else {
        (
            items[0],
            format!("{} went with {}, and nothing takes their place", list_names(items), describe(outermost)),
        )
    };
    report("feature-deleted", message, subject, None)
}

/// It calls the method that it overrides, which takes its place.
fn is_override(method: View) -> bool {
    let body = method.body_tokens();
    has(body, "super parent")
        && (method.path().ends_with(".rb") || body.iter().any(|word| word.is(method.name())))
}

/// Rust's `mod name;` is gone while its file stays behind, uncompiled.
pub fn is_detached_module(matching: &Matching, item: View) -> bool {
    let is_its_file = |path: &str| {
        path.ends_with(&format!("/{}.rs", item.name)) || path.ends_with(&format!("/{}/mod.rs", item.name))
    };
    let folder = item.path().rsplit_once('/').map_or("", |(folder, _)| folder);
    item.role == Role::Namespace
        && item.body().is_none()
        && item.path().ends_with(".rs")
        && matching.change.tree.paths().iter().any(|path| path.starts_with(folder) && is_its_file(path))
}

/// The ways in which the code after the change may stand in for an item that found no pair.
struct Successors<'a, 'm> {
    matching: &'m Matching<'a>,
    /// For each file, the names of its items, fields and imports.
    declared: HashMap<&'a str, HashSet<(String, String)>>,
    /// Names that appear outside any function where they did not before.
    newly_declared: Bag,
    /// Names whose callers now call something else.
    redirected: HashSet<&'a str>,
}

impl<'a, 'm> Successors<'a, 'm> {
    fn new(matching: &'m Matching<'a>) -> Self {
        let touched = matching.gains().iter().map(|gain| key(gain.item)).collect();
        let declared = matching
            .sources
            .after
            .iter()
            .map(|outline| (outline.path, declared_in(outline, &touched)))
            .collect();
        let outside = matching.gains().iter().filter(|gain| {
            !gain.item.is_test_code && matches!(gain.item.role, Role::File | Role::Type | Role::Namespace)
        });
        let reimported = matching
            .changed()
            .filter(|pair| pair.after.role == Role::File && !pair.after.is_test_code)
            .flat_map(|pair| {
                let old: HashSet<_> = imports(pair.before).collect();
                imports(pair.after)
                    .filter(move |import| !old.contains(import))
                    .map(|(name, _)| Feature::name(name))
            });
        let newly_declared = outside.flat_map(|gain| gain.gained.distinct()).chain(reimported).collect();
        let mut redirected = HashSet::new();
        for pair in matching
            .changed()
            .filter(|pair| matches!(pair.before.role, Role::Function | Role::Test | Role::Route))
        {
            let (old, new) = (Bag::of(pair.before.tokens()), Bag::of(pair.after.tokens()));
            let gained = new.minus(&old);
            let is_new_work = |callee: &Token| {
                let statement = pair.after.tree().node_of(callee).statement();
                Feature::of(callee).is_some_and(|name| gained.has(name))
                    && !bodies::is_idle(statement)
                    && !statement.starts_with("raise throw")
                    && !holds(&plain(callee.text), "error exception skip todo unimplemented panic")
            };
            if callees(pair.after.body_tokens()).any(is_new_work) {
                let words = pair.before.body_tokens().iter().filter(|token| token.is_word());
                redirected
                    .extend(words.filter(|word| !new.has(Feature::name(word.text))).map(|word| word.text));
            }
        }
        Successors { matching, declared, newly_declared, redirected }
    }

    fn replace(&self, item: View<'a>) -> bool {
        if item.is_endpoint() {
            return self.serve(item);
        }
        let name = plain(item.name());
        let property =
            ["get", "set", "is"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        let home = item.owner().and_then(|owner| self.matching.successor(owner));
        let is_declared = |name: &str| {
            let here = home.and_then(|home| self.declared.get(home.path()));
            let scopes = [item.scope.clone(), home.map(|home| home.full_name()).unwrap_or_default()];
            here.is_some_and(|names| {
                scopes.into_iter().any(|scope| names.contains(&(scope, name.to_owned())))
            })
        };
        let is_accessor = property != name && item.body_tokens().len() < 12;
        is_declared(&name)
            || (is_accessor && is_declared(property))
            || self.newly_declared.has(Feature::name(item.name()))
            || self.redirected.contains(item.name())
            || self.absorb(item)
            || self.is_out_of_sight(item)
    }

    /// Whether its code was inlined, merged or split into other items.
    fn absorb(&self, item: View<'a>) -> bool {
        let (code, name) = (Bag::of_item(item), Bag::of_name(item.name()));
        let gains: Vec<_> = self.matching.gains_like(&code).filter(|gain| !gain.item.is_test_code).collect();
        let together: Bag = gains.iter().take(4).flat_map(|gain| gain.gained.distinct()).collect();
        let has_lost_owner = item.owner().is_some_and(|owner| self.matching.successor(owner).is_none());
        let is_host = |gain: &&Gain| {
            let is_namesake = Bag::of_name(gain.item.name()).likeness(&name) >= 0.5;
            let (held, taken) = (code.share_in(&gain.whole), code.share_in(&gain.gained));
            (gain.item.name == item.name && has_lost_owner)
                || (is_namesake && held >= 0.55 && (gain.is_relocated || gain.gained.len() > 1))
                || (held >= 0.75 && taken >= 0.15)
                || (gain.is_relocated && code.len() >= 4 && code.likeness(&gain.whole) >= 0.8)
        };
        !code.is_empty()
            && (code.share_in(&together) >= 0.65
                || gains.iter().filter(|gain| gain.item.role != Role::File).any(is_host))
    }

    /// Whether its name is in code that could not be read, where it may well live on.
    fn is_out_of_sight(&self, item: View) -> bool {
        let is_there = |content: &Content| {
            content.text().map_or(*content == Content::TooLarge, |text| text.contains(item.name()))
        };
        self.matching
            .sources
            .unread
            .iter()
            .any(|(file, _)| is_there(&file.after) && (file.path == item.path() || !is_there(&file.before)))
    }

    /// Whether its file lost nothing but its name to a new one, or not even that.
    fn is_respelled(&self, item: View<'a>, name: Option<Feature>) -> bool {
        let Some(file) = self.matching.successor(item.outline.item(0)) else { return false };
        let lost = Bag::of(&item.tree().tokens).minus(&Bag::of(file.tokens()));
        let is_renamed = lost.len() <= 1
            && self.matching.fresh.iter().any(|new| new.role == item.role && new.path() == file.path());
        is_renamed || (item.node().kind() == Kind::Call && name.is_some_and(|name| !lost.has(name)))
    }

    /// Whether a route or command is still offered under a prefix, from a table or by another framework.
    fn serve(&self, item: View<'a>) -> bool {
        let (verb, address) = item.name().split_once(' ').unwrap_or(("ANY", item.name()));
        let steps = fixed_steps(address);
        let is_same_route = |new: &View| {
            let (new_verb, new_address) = new.name().split_once(' ').unwrap_or(("ANY", new.name()));
            let new_steps = fixed_steps(new_address);
            let is_nested = steps.ends_with(&new_steps) || new_steps.ends_with(&steps);
            new.role == item.role && (verb == new_verb || [verb, new_verb].contains(&"ANY")) && is_nested
        };
        let spelled =
            item.tokens().iter().find(|token| token.is_string()).map(|token| Feature::literal(token.text));
        let handler =
            item.tokens().iter().rev().find(|token| token.is_word()).filter(|_| item.body().is_none());
        let signs = [
            spelled,
            handler.and_then(Feature::of),
            Some(Feature::name(address)),
            Some(Feature::literal(address)),
        ];
        let is_listed = |gain: &Gain| {
            !gain.item.is_test_code && signs.iter().flatten().any(|&sign| gain.gained.has(sign))
        };
        let is_collapsed = |new: &View| {
            new.role == Role::Route
                && steps.first().is_some_and(|first| new.name().contains(first))
                && new.name().starts_with("ANY")
        };
        // A variable that registers a command may just have been renamed.
        let is_reference = item.role == Role::Command
            && item.anchor().is_some_and(Token::is_word)
            && item.node().kind() == Kind::Call;
        let is_offered = |pair: &Pair| {
            pair.after.role == item.role
                && pair.after.name == item.name
                && pair.after.path() == item.path()
                && pair.after.scope == item.scope
                && item.body().is_some()
        };
        self.matching
            .fresh
            .iter()
            .any(|new| is_same_route(new) || is_collapsed(new) || (is_reference && new.role == Role::Command))
            || self.matching.gains().iter().any(is_listed)
            || self.is_respelled(item, spelled)
            || self.matching.pairs.iter().any(is_offered)
            || self.is_out_of_sight(item)
    }
}

/// Each word that a file imports, with a fingerprint of where it comes from.
fn imports(file: View<'_>) -> impl Iterator<Item = (&str, u64)> {
    let statements = file.node().children().filter(|statement| statement.starts_with("import from use"));
    statements.map(Node::tokens).flat_map(|tokens| {
        let quoted = tokens.iter().position(Token::is_string).map(|at| &tokens[at..]);
        let origin = fingerprint(quoted.unwrap_or_else(|| {
            &tokens[..tokens.iter().rposition(|it| it.is_any("import :: .")).unwrap_or(0)]
        }));
        tokens.iter().filter(|token| token.is_word()).map(move |token| (token.text, origin))
    })
}

/// A path's steps, with each placeholder as `*`.
fn fixed_steps(address: &str) -> Vec<&str> {
    let steps = address.split('/').filter(|step| !step.is_empty());
    steps.map(|step| if step.contains([':', '{', '<', '*']) { "*" } else { step }).collect()
}

/// Each name with its scope: items, and words outside functions or given to `self`.
fn declared_in<'a>(outline: &'a Outline<'a>, touched: &HashSet<Key<'a>>) -> HashSet<(String, String)> {
    let tree = &outline.tree;
    let mut names = HashSet::new();
    for item in outline.views().filter(|item| !item.is_endpoint() && !item.is_test_code) {
        // An overload that was there all along takes nobody's place.
        if item.role != Role::Function || touched.contains(&key(item)) {
            names.insert((item.scope.clone(), plain(item.name())));
        }
        let is_field = |token: &&Token| {
            tree.followed_by(token, "=") && tree.receiver(token).is_some_and(|it| it.is_any("self this"))
        };
        let is_naming = |token: &&Token| {
            let statement = tree.node_of(token).statement();
            let is_listed = token.is_string()
                && statement.tokens().first().is_some_and(|first| {
                    first.text.starts_with("attr_")
                        || among(first.text, "alias alias_method delegate def_delegators scope")
                });
            is_listed
                || (token.is_word()
                    && !tree.followed_by(token, "( .")
                    && !statement.starts_with("module __all__")
                    && tree.node_of(token).upwards().all(|outer| outer.kind() != Kind::Call))
        };
        if item.role == Role::Function {
            names.extend(
                item.tokens().iter().filter(is_field).map(|token| (item.scope.clone(), plain(token.text))),
            );
        } else {
            names.extend(
                item.own_tokens().filter(is_naming).map(|token| (item.full_name(), plain(token.text))),
            );
        }
    }
    names
}

/// Leaves out a copy whose original stays, and an override whose base class has the method.
fn drop_duplicates<'a>(matching: &Matching<'a>, lost: &mut Vec<View<'a>>) {
    const MOST_FILES: usize = 40;
    let names: Vec<_> = lost.iter().filter(|item| !item.is_endpoint()).map(|item| item.name()).collect();
    if names.is_empty() {
        return;
    }
    let tree = matching.change.tree;
    let extensions: HashSet<_> = lost.iter().map(|item| paths::extension(item.path())).collect();
    let mentioning =
        tree.mentions(&names).into_iter().filter(|path| extensions.contains(&paths::extension(path)));
    for path in mentioning.take(MOST_FILES) {
        let Some(source) = tree.text(&path) else { continue };
        let Ok(outline) = Outline::read(&path, &source, 1) else { continue };
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        outline
            .views()
            .filter(|other| !other.is_test_code && !other.is_abstract())
            .for_each(|other| namesakes.entry(other.name()).or_default().push(other));
        lost.retain(|&item| {
            !namesakes.get(item.name()).into_iter().flatten().any(|&other| stands_in(matching, item, other))
        });
    }
}

fn stands_in<'a>(matching: &Matching<'a>, item: View<'a>, other: View) -> bool {
    let owner = item.owner().and_then(|owner| matching.successor(owner));
    let base = other.owner().filter(|base| base.id != 0);
    let is_inherited = owner
        .zip(base)
        .is_some_and(|(owner, base)| owner.id != 0 && owner.own_tokens().any(|token| token.is(base.name())));
    let is_copy = item.scope == other.scope
        && Bag::of(item.tokens()).likeness(&Bag::of(other.tokens()))
            >= if item.path() == other.path() { 0.9 } else { 0.6 };
    item.role == other.role
        && (is_inherited || is_copy)
        && (item.role != Role::Function || bodies::shape(other) != bodies::Shape::Refusal)
}
