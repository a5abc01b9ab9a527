//! `feature-stubbed` for part of a body: a branch that is now a notice, or code that is now a comment.

use std::collections::{HashMap, HashSet};

use super::excuses::{Excuse, Ledger};
use super::findings::{report, tier};
use super::pairing::likeness::Bag;
use super::pairing::matching::{Matching, Pair};
use super::wording::describe;
use super::{subject, thresholds};
use crate::base::words::holds_any;
use crate::facts::code::statements::{self, Answer};
use crate::facts::code::tokens::{Token, callees, fingerprint};
use crate::facts::code::{ItemRef, Kind, Node, bodies};
use crate::model::{Finding, RuleId};

/// What a notice says of work that is only put off.
const PUT_OFF: &[&str] =
    &["temporarily", "for now", "not implemented", "not yet", "coming soon", "currently disabled"];

/// A branch that did the work of a command or a case now only prints.
pub fn noticed_branch(
    matching: &Matching,
    Pair { before, after, .. }: Pair,
    ledger: &Ledger,
) -> Option<Finding> {
    let mut notices = branches(after).filter_map(|branch| Some((branch, notice(after, branch)?))).peekable();
    notices.peek()?;
    let mut old: HashMap<_, Vec<_>> = HashMap::new();
    branches(before).for_each(|branch| old.entry(label(branch)).or_default().push(branch));
    let gone = Bag::of(before.body_tokens()).minus(&Bag::of(after.body_tokens()));
    notices.find_map(|(branch, notice)| {
        let is_put_off =
            branch.tokens().iter().any(|it| it.is_string() && holds_any(&it.text.to_lowercase(), PUT_OFF));
        let [old] = old.get(&label(branch))?[..] else { return None };
        let work = statements::of_branch(old)
            .into_iter()
            .filter(|&it| !is_talk(before, it) && !statements::is_refusal(it));
        let lost = Bag::of(work.flat_map(Node::tokens)).names();
        let is_dropped = lost.len() >= thresholds::LOST_BODY_TERMS
            && lost.share_in(&gone) >= thresholds::BRANCH_CODE_LOST
            && (is_put_off
                || (branch.kind() == Kind::Case
                    && callees(old.tokens()).count() > callees(branch.tokens()).count()));
        let subject = || subject::within(after, &subject::spelled(branch.condition()));
        let message =
            format!("A working branch of the {} was replaced: it now only prints a notice", describe(after));
        (is_dropped && (is_put_off || !ledger.accepts(subject, moved(matching, &lost)))).then(|| {
            report(RuleId::FeatureStubbed, message, after, Some(notice))
                .about([subject()])
                .tier(tier(!is_put_off))
        })
    })
}

fn branches(function: ItemRef<'_>) -> impl Iterator<Item = Node<'_>> {
    statements::own_nodes(function).filter(|node| matches!(node.kind(), Kind::Case | Kind::If))
}

/// What selects the branch. A case's fields are left out, as a stub no longer names them.
fn label(branch: Node) -> u64 {
    let is_name = |token: &&Token| branch.kind() == Kind::If || !token.is_any(&["{", "("]);
    fingerprint(branch.condition().iter().take_while(is_name))
}

/// Output, or a way to leave that carries no result.
fn is_talk(function: ItemRef, statement: Node) -> bool {
    statements::is_output(statement)
        || bodies::is_idle(statement)
        || statement.starts_with(&["break"])
        || (statement.starts_with(&["return", "Ok"])
            && statements::fixed_answer(function, statement.tokens()) == Some(Answer::Blank))
}

fn notice<'a>(function: ItemRef, branch: Node<'a>) -> Option<&'a Token<'a>> {
    let all = statements::of_branch(branch);
    let first = all.first().filter(|&&first| statements::is_output(first))?;
    all.iter().all(|&it| is_talk(function, it)).then_some(first.tokens().first()?)
}

fn moved<'a>(matching: &Matching<'a>, lost: &Bag) -> Option<Excuse<'a>> {
    let mut gains = matching.gains_like(lost).filter(|gain| !gain.item.is_test_code);
    gains
        .find(|gain| lost.share_in(&gain.gained) >= thresholds::STUB_MOVED_CODE)
        .map(|gain| Excuse::Inlined(gain.item))
}

/// Lines of work that are still there, but as comments, with nothing in their place.
pub fn commented_out(
    matching: &Matching,
    Pair { before, after, .. }: Pair,
    ledger: &Ledger,
) -> Option<Finding> {
    let comments = after.tree().comments_at(after.span.start + 1..after.span.end + 1);
    if comments.is_empty() || after.body_tokens().len() >= before.body_tokens().len() {
        return None;
    }
    let lines = |function: ItemRef<'_>| {
        function
            .body_tokens()
            .chunk_by(|a, b| a.line == b.line)
            .map(|line| function.tree().line_of(&line[0]).to_owned())
            .collect::<HashSet<_>>()
    };
    let said: HashMap<_, _> = comments
        .iter()
        .flat_map(|comment| {
            comment
                .text
                .lines()
                .map(move |line| (line.trim_start_matches(['/', '*', '#', ' ', '\t']).trim_end(), comment))
        })
        .collect();
    let live = lines(after);
    let is_shelved = |line: &&[Token]| {
        let text = before.tree().line_of(&line[0]);
        let statement = before.tree().node_of(&line[0]).statement();
        said.contains_key(text)
            && !live.contains(text)
            && line.iter().any(Token::is_word)
            && !is_talk(before, statement)
    };
    let shelved: Vec<_> = before.body_tokens().chunk_by(|a, b| a.line == b.line).filter(is_shelved).collect();
    let lost = Bag::of(shelved.iter().copied().flatten()).names();
    if shelved.len() < thresholds::COMMENTED_LINES
        || shelved.iter().all(|line| callees(line).next().is_none())
    {
        return None;
    }
    let code = before.tree().line_of(&shelved[0][0]);
    let subject = || subject::within(after, code);
    let finding = Finding::new(
        RuleId::FeatureStubbed,
        format!("Working code in the {} was commented out", describe(after)),
    );
    (!ledger.accepts(subject, moved(matching, &lost)))
        .then(|| finding.at(after.path(), said[code].line).evidence(code).about([subject()]).tier(tier(true)))
}
