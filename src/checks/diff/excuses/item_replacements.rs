//! What may stand in for a function or type that found no pair.

use std::collections::{HashMap, HashSet};

use super::Excuse;
use crate::base::words::{holds_any, starts_with_any};
use crate::checks::diff::pairing::likeness::{Bag, Term};
use crate::checks::diff::pairing::matching::{Gain, Key, Matching, Pair, key};
use crate::checks::diff::thresholds;
use crate::facts::code::tokens::{Token, Tokens, callees, fingerprint, has, plain};
use crate::facts::code::{ItemRef, Node, Role, bodies};

/// How the calls start that define methods from symbols.
const DEFINING_MACROS: &[&str] =
    &["attr_", "alias", "delegate", "def_delegator", "scope", "define_method", "enum", "has_"];

pub struct ItemReplacements<'a, 'm> {
    matching: &'m Matching<'a>,
    /// The plain names of the fields, variables, aliases and changed methods that each type or file
    /// has gained.
    members: HashMap<Key<'a>, HashSet<String>>,
    /// Names that are newly declared, imported or re-exported outside any function.
    declared: Bag,
    /// Names whose callers now call something else.
    redirected: HashSet<&'a str>,
    changed_types: HashSet<String>,
    /// Each file's plain names of public fields and properties in the items that change.
    exposed: HashSet<(&'a str, String)>,
    /// The full names of the functions whose signature changes, and which may so cover an overload.
    widened: HashSet<String>,
}

impl<'a, 'm> ItemReplacements<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let mut members: HashMap<_, HashSet<_>> = HashMap::new();
        let mut declared = Vec::new();
        for gain in matching.gains().iter().filter(|gain| !gain.item.is_test_code && !gain.item.is_endpoint())
        {
            let item = gain.item;
            let is_gained = |token: &&Token| Term::of(token).is_some_and(|it| gain.gained.has(it));
            let names = item.own_tokens().filter(is_gained).filter(|token| is_declaration(item, token));
            let names = names.map(|token| token.text);
            if item.role != Role::Function {
                declared.extend(names.map(Term::name));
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
        declared.extend(files.flat_map(imported_anew).map(Term::name));
        let callers =
            matching.changed().filter(|pair| !matches!(pair.before.role, Role::Type | Role::Command));
        let redirected = callers.flat_map(replaced_names).collect();
        let exposed = matching.changed().flat_map(|pair| exposed_names(pair.after)).collect();
        let is_widened = |Pair { before, after, .. }: &Pair| {
            after.role == Role::Function && before.parameters() != after.parameters()
        };
        let widened = matching.changed().filter(is_widened).map(|pair| pair.after.full_name()).collect();
        let types = matching.changed().filter(|pair| pair.before.role == Role::Type);
        let changed_types = types.map(|pair| pair.before.full_name()).collect();
        ItemReplacements {
            matching,
            members,
            declared: declared.into_iter().collect(),
            redirected,
            changed_types,
            exposed,
            widened,
        }
    }

    pub fn excuse(&self, item: ItemRef<'a>) -> Option<Excuse<'a>> {
        if self.declared.has(Term::name(item.name())) {
            Some(Excuse::DeclaredAnew)
        } else if self.redirected.contains(item.name()) {
            Some(Excuse::CallersRedirected)
        } else if item.owner().is_some_and(|owner| self.is_generated_now(owner)) {
            Some(Excuse::TypeGenerated)
        } else if self.widened.contains(&item.full_name()) {
            Some(Excuse::CoveredByOverload)
        } else if self.is_member_now(item) {
            Some(Excuse::BecameMember)
        } else if self.is_forwarded_by_type(item) {
            Some(Excuse::ForwardedByType)
        } else {
            self.absorption(item)
        }
    }

    /// Whether it became a field, a property, a generated accessor or part of another overload.
    fn is_member_now(&self, item: ItemRef<'a>) -> bool {
        let name = plain(item.name());
        let property =
            ["get", "set", "is"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        let is_accessor =
            item.role == Role::Function && item.body_tokens().len() < thresholds::ACCESSOR_TOKENS;
        if is_accessor && self.exposed.contains(&(item.path(), property.to_owned())) {
            return true;
        }
        let Some(home) = item.owner().and_then(|owner| self.matching.successor(owner)) else { return false };
        let is_member =
            |name: &String| self.members.get(&key(home)).is_some_and(|names| names.contains(name));
        if is_member(&member_name(item)) {
            return true;
        }
        let generates_accessors =
            has(home.header(), &["record", "data", "Data", "Getter", "Setter", "Value"]);
        is_accessor
            && (generates_accessors
                || is_member(&property.to_owned())
                || self.declared.has(Term::name(property)))
    }

    /// Whether a type gave way to a value of its name, such as `Struct.new` or a named tuple.
    fn is_generated_now(&self, owner: ItemRef<'a>) -> bool {
        owner.role == Role::Type
            && self.matching.successor(owner).is_none()
            && self.declared.has(Term::name(owner.name()))
    }

    /// Whether it only passed the call on, and its type has changed so as to embed or delegate.
    fn is_forwarded_by_type(&self, item: ItemRef) -> bool {
        let forwards = item.body().is_some_and(|body| body.statements().len() == 1)
            && callees(item.body_tokens()).any(|callee| callee.is(item.name()));
        forwards && self.changed_types.contains(&item.scope)
    }

    /// Its code was inlined, merged or split into other items.
    fn absorption(&self, item: ItemRef<'a>) -> Option<Excuse<'a>> {
        let (code, name) = (Bag::of_item(item), Bag::of_name(item.name()));
        if code.is_empty() {
            return None;
        }

        let has_lost_owner = item.owner().is_some_and(|owner| self.matching.successor(owner).is_none());
        let is_host = |gain: &&Gain| {
            let is_namesake = Bag::of_name(gain.item.name()).likeness(&name) >= thresholds::SIMILAR_NAME;
            let (held, taken) = (code.share_in(&gain.whole), code.share_in(&gain.gained));
            let is_folded_with_owner = has_lost_owner && gain.item.name == item.name;
            let needed = if gain.is_renamed && taken > 0.0 {
                thresholds::HELD_BY_RENAMED_NAMESAKE
            } else {
                thresholds::HELD_BY_NAMESAKE
            };
            let is_generalised = is_namesake && held >= needed && (gain.is_renamed || gain.gained.len() > 1);
            let was_twin = gain.is_renamed
                && code.len() >= thresholds::TWIN_TERMS
                && code.likeness(&gain.whole) >= thresholds::TWIN_CODE;
            let is_distilled = gain.item.is_public
                && has_lost_owner
                && taken >= thresholds::DISTILLED_TAKEN
                && gain.whole.len() >= thresholds::DISTILLED_TERMS
                && gain.gained.share_in(&code) >= thresholds::DISTILLED_ORIGIN;
            gain.item.role != Role::File
                && (is_folded_with_owner
                    || is_generalised
                    || was_twin
                    || is_distilled
                    || (held >= thresholds::INLINED_HELD && taken >= thresholds::INLINED_TAKEN))
        };
        let is_spread = || code.share_in(&self.matching.source_gained_like(&code)) >= thresholds::SPREAD_CODE;
        let host = self.matching.gains_like(&code).filter(|gain| !gain.item.is_test_code).find(is_host);
        host.map(|host| Excuse::Inlined(host.item)).or_else(|| is_spread().then_some(Excuse::SpreadOut))
    }
}

/// Go and C++ define methods outside their type, so there the type is part of the name.
fn member_name(item: ItemRef) -> String {
    plain(&if item.parent == 0 { item.full_name() } else { item.name.clone() })
}

/// The words of `pub name: T` and `public readonly T $name`.
fn exposed_names(item: ItemRef<'_>) -> impl Iterator<Item = (&str, String)> {
    let declared = move |keyword: &Token| {
        let words = item.tree().tokens[keyword.index..].iter().take_while(|token| token.is_word()).take(5);
        words.last().filter(|name| !item.tree().followed_by(name, &["(", "<"]))
    };
    let names = item.own_tokens().filter(|token| token.is_any(&["pub", "public"])).filter_map(declared);
    names.map(move |name| (item.path(), plain(name.text)))
}

/// Whether the token names something for others to use: a field, variable, alias or import.
fn is_declaration(holder: ItemRef, token: &Token) -> bool {
    let tree = holder.tree();
    if holder.role == Role::Function {
        return tree.followed_by(token, &["="])
            && tree.receiver(token).is_some_and(|it| it.is_any(&["self", "this"]));
    }
    let statement = tree.node_of(token).statement();
    let is_macro = |first: &Token| starts_with_any(first.text, DEFINING_MACROS);
    token.is_word() || statement.tokens().first().is_some_and(is_macro)
}

/// The words that a file now imports from another place.
fn imported_anew(Pair { before, after, .. }: Pair<'_>) -> Vec<&str> {
    let old: HashSet<_> = imports(before).collect();
    imports(after).filter(|import| !old.contains(import)).map(|(name, _)| name).collect()
}

/// Each word that a file imports, with a fingerprint of where it comes from.
fn imports(file: ItemRef<'_>) -> impl Iterator<Item = (&str, u64)> {
    let statements =
        file.node().children().filter(|statement| statement.starts_with(&["import", "from", "use"]));
    statements.map(Node::tokens).flat_map(|tokens| {
        let quoted = tokens.iter().position(Token::is_string).map(|at| &tokens[at..]);
        let module = &tokens[..tokens.iter().rposition(|it| it.is_any(&["import", "::", "."])).unwrap_or(0)];
        let origin = fingerprint(quoted.unwrap_or(module));
        tokens.iter().filter(|token| token.is_word()).map(move |token| (token.text, origin))
    })
}

/// The names that a caller has stopped using, if it does new work instead. Giving up is not work.
fn replaced_names(pair: Pair<'_>) -> Vec<&str> {
    let Pair { before, after, .. } = pair;
    let (old, new) = (Bag::of(before.own_tokens()), Bag::of(after.own_tokens()));
    let gained = new.minus(&old);
    let is_new_work = |callee: &Token| {
        let statement = after.tree().node_of(callee).statement();
        let gives_up = statement.starts_with(&["raise", "throw"])
            || holds_any(
                &plain(callee.text),
                &["error", "exception", "skip", "todo", "unimplemented", "panic"],
            );
        Term::of(callee).is_some_and(|name| gained.has(name)) && !gives_up && !bodies::is_idle(statement)
    };
    // A file or suite holds unrelated statements, so new work in one says nothing about another.
    let is_one_job = matches!(before.role, Role::Function | Role::Test | Role::Route);
    let mut names = substituted_names(pair);
    if is_one_job && callees(after.body_tokens()).any(is_new_work) {
        names.extend(before.body_tokens().iter().filter(|token| token.is_word()).map(|token| token.text));
    }
    names.retain(|name| !new.has(Term::name(name)));
    names
}

/// The names that give way to another one in a statement that otherwise stays as it was.
fn substituted_names<'a>(Pair { before, after, .. }: Pair<'a>) -> Vec<&'a str> {
    const MAX_STATEMENTS: usize = 50;
    let own = |item: ItemRef<'a>, other: ItemRef| {
        let known: HashSet<_> = statements(other).map(fingerprint).collect();
        let changed = statements(item).filter(move |tokens| !known.contains(&fingerprint(*tokens)));
        changed.take(MAX_STATEMENTS).collect::<Vec<_>>()
    };
    let substituted = |old: Tokens<'a>, new: Tokens| {
        let mut differences = old.iter().zip(new).filter(|(old, new)| old.text != new.text);
        let (was, now) = differences
            .next()
            .filter(|_| old.len() == new.len() && old.len() > thresholds::MAX_TRIVIAL_STATEMENT_TOKENS)?;
        let is_name = |token: &Token| token.is_word() && !token.is_literal();
        let is_stand_in = holds_any(
            &plain(now.text),
            &["notimplemented", "unimplemented", "todo", "stub", "noop", "fake", "dummy"],
        );
        (is_name(was) && is_name(now) && !is_stand_in && differences.next().is_none()).then_some(was.text)
    };
    let new = own(after, before);
    own(before, after)
        .into_iter()
        .filter_map(|old| new.iter().find_map(|new| substituted(old, new)))
        .collect()
}

/// The item's own short statements, other than imports.
fn statements<'a>(item: ItemRef<'a>) -> impl Iterator<Item = Tokens<'a>> {
    let led_by = move |token: &Token| {
        let statement = item.tree().node_of(token).statement();
        Some(statement.tokens()).filter(|tokens| {
            statement.span().start == token.index && tokens.len() < thresholds::SHORT_STATEMENT_TOKENS
        })
    };
    item.own_tokens().filter(|token| !token.is_any(&["import", "from", "use"])).filter_map(led_by)
}
