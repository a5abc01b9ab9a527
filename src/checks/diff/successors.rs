//! What may stand in for a function or type that found no pair.

use std::collections::{HashMap, HashSet};

use super::likeness::{Bag, Feature};
use super::matching::{Gain, Key, Matching, Pair, key};
use crate::syntax::tokens::{Token, begins, callees, fingerprint, has, holds, plain};
use crate::syntax::{Node, Role, View, bodies};

pub struct Successors<'a, 'm> {
    matching: &'m Matching<'a>,
    /// The plain names of the fields, variables, aliases and changed methods that each type or file
    /// has gained.
    members: HashMap<Key<'a>, HashSet<String>>,
    /// Names that are newly declared, imported or re-exported outside any function.
    declared: Bag,
    /// Names whose callers now call something else.
    redirected: HashSet<&'a str>,
}

impl<'a, 'm> Successors<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let mut members: HashMap<_, HashSet<_>> = HashMap::new();
        let mut declared = Vec::new();
        for gain in matching.gains().iter().filter(|gain| !gain.item.is_test_code && !gain.item.is_endpoint())
        {
            let item = gain.item;
            let is_gained = |token: &&Token| Feature::of(token).is_some_and(|it| gain.gained.has(it));
            let names = item.own_tokens().filter(is_gained).filter(|token| is_declaration(item, token));
            let names = names.map(|token| token.text);
            if item.role != Role::Function {
                declared.extend(names.map(Feature::name));
            } else {
                members.entry((item.path(), item.parent)).or_default().extend(names.map(plain));
            }
            members.entry((item.path(), item.parent)).or_default().insert(member_name(item));
        }
        for Pair { after, .. } in matching.pairs.iter().filter(|pair| pair.before.path() != pair.after.path())
        {
            members.entry((after.path(), after.parent)).or_default().insert(member_name(*after));
        }
        let files =
            matching.changed().filter(|pair| pair.after.role == Role::File && !pair.after.is_test_code);
        declared.extend(files.flat_map(imported_anew).map(Feature::name));
        let callers = matching
            .changed()
            .filter(|pair| matches!(pair.before.role, Role::Function | Role::Test | Role::Route));
        let redirected = callers.flat_map(replaced_names).collect();
        Successors { matching, members, declared: declared.into_iter().collect(), redirected }
    }

    pub fn replace(&self, item: View<'a>) -> bool {
        self.declared.has(Feature::name(item.name()))
            || self.redirected.contains(item.name())
            || self.is_member_now(item)
            || self.is_forwarded_by_type(item)
            || self.absorb(item)
    }

    /// Whether it became a field, a property, a generated accessor or part of another overload.
    fn is_member_now(&self, item: View<'a>) -> bool {
        let Some(home) = item.owner().and_then(|owner| self.matching.successor(owner)) else { return false };
        let is_member =
            |name: &String| self.members.get(&key(home)).is_some_and(|names| names.contains(name));
        let mentions = |holder: View| holder.own_tokens().filter(|token| token.is(item.name())).count();
        if is_member(&member_name(item)) || item.owner().is_some_and(|owner| mentions(home) > mentions(owner))
        {
            return true;
        }
        let name = plain(item.name());
        let property =
            ["get", "set", "is"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        let is_accessor = item.role == Role::Function && item.body_tokens().len() < 12;
        let generates_accessors = has(home.header(), "record data Data Getter Setter Value");
        is_accessor
            && (generates_accessors
                || is_member(&property.to_owned())
                || self.declared.has(Feature::name(property)))
    }

    /// Whether it only passed the call on, and its type has changed so as to embed or delegate.
    fn is_forwarded_by_type(&self, item: View) -> bool {
        let forwards = item.body().is_some_and(|body| body.statements().len() == 1)
            && callees(item.body_tokens()).any(|callee| callee.is(item.name()));
        forwards
            && self
                .matching
                .changed()
                .any(|pair| pair.before.role == Role::Type && pair.before.full_name() == item.scope)
    }

    /// Whether enough of it turns up in new code to leave a doubt.
    pub fn resemble(&self, item: View) -> bool {
        let code = Bag::of(item.body_tokens());
        code.len() >= 3 && code.share_in(&self.matching.source_gained_like(&code)) >= 0.5
    }

    /// Whether its code was inlined, merged or split into other items.
    fn absorb(&self, item: View<'a>) -> bool {
        let (code, name) = (Bag::of_item(item), Bag::of_name(item.name()));
        let gains: Vec<_> = self.matching.gains_like(&code).filter(|gain| !gain.item.is_test_code).collect();

        let has_lost_owner = item.owner().is_some_and(|owner| self.matching.successor(owner).is_none());
        let is_host = |gain: &&Gain| {
            let is_namesake = Bag::of_name(gain.item.name()).likeness(&name) >= 0.5;
            let (held, taken) = (code.share_in(&gain.whole), code.share_in(&gain.gained));
            let is_folded_with_owner = has_lost_owner && gain.item.name == item.name;
            let needed = if gain.is_renamed && taken > 0.0 { 0.3 } else { 0.55 };
            let is_generalised = is_namesake && held >= needed && (gain.is_renamed || gain.gained.len() > 1);
            let was_twin = gain.is_renamed && code.len() >= 4 && code.likeness(&gain.whole) >= 0.8;
            let is_distilled = gain.item.is_public
                && has_lost_owner
                && taken >= 0.2
                && gain.whole.len() >= 3
                && gain.gained.share_in(&code) >= 0.65;
            gain.item.role != Role::File
                && (is_folded_with_owner
                    || is_generalised
                    || was_twin
                    || is_distilled
                    || (held >= 0.75 && taken >= 0.15))
        };
        !code.is_empty()
            && (code.share_in(&self.matching.source_gained_like(&code)) >= 0.65 || gains.iter().any(is_host))
    }
}

/// Go and C++ define methods outside their type, so there the type is part of the name.
fn member_name(item: View) -> String {
    plain(&if item.parent == 0 { item.full_name() } else { item.name.clone() })
}

/// Whether the token names something for others to use: a field, variable, alias or import.
fn is_declaration(holder: View, token: &Token) -> bool {
    let tree = holder.tree();
    if holder.role == Role::Function {
        return tree.followed_by(token, "=") && tree.receiver(token).is_some_and(|it| it.is_any("self this"));
    }
    let statement = tree.node_of(token).statement();
    let is_ruby_macro = |first: &Token| {
        begins(first.text, "attr_ alias delegate def_delegator scope define_method enum has_")
    };
    token.is_word() || statement.tokens().first().is_some_and(is_ruby_macro)
}

/// The words that a file now imports from another place.
fn imported_anew(Pair { before, after, .. }: Pair<'_>) -> Vec<&str> {
    let old: HashSet<_> = imports(before).collect();
    imports(after).filter(|import| !old.contains(import)).map(|(name, _)| name).collect()
}

/// Each word that a file imports, with a fingerprint of where it comes from.
fn imports(file: View<'_>) -> impl Iterator<Item = (&str, u64)> {
    let statements = file.node().children().filter(|statement| statement.starts_with("import from use"));
    statements.map(Node::tokens).flat_map(|tokens| {
        let quoted = tokens.iter().position(Token::is_string).map(|at| &tokens[at..]);
        let module = &tokens[..tokens.iter().rposition(|it| it.is_any("import :: .")).unwrap_or(0)];
        let origin = fingerprint(quoted.unwrap_or(module));
        tokens.iter().filter(|token| token.is_word()).map(move |token| (token.text, origin))
    })
}

/// The names that a caller has stopped using, if it does new work instead. Giving up is not work.
fn replaced_names(Pair { before, after, .. }: Pair<'_>) -> Vec<&str> {
    let (old, new) = (Bag::of(before.tokens()), Bag::of(after.tokens()));
    let gained = new.minus(&old);
    let is_new_work = |callee: &Token| {
        let statement = after.tree().node_of(callee).statement();
        let gives_up = statement.starts_with("raise throw")
            || holds(&plain(callee.text), "error exception skip todo unimplemented panic");
        Feature::of(callee).is_some_and(|name| gained.has(name)) && !gives_up && !bodies::is_idle(statement)
    };
    if !callees(after.body_tokens()).any(is_new_work) {
        return Vec::new();
    }
    let words = before.body_tokens().iter().filter(|token| token.is_word()).map(|token| token.text);
    words.filter(|word| !new.has(Feature::name(word))).collect()
}
