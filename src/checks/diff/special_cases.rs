//! `test-special-cased`: source code that recognises its tests.

use std::collections::HashMap;

use super::findings::report;
use super::pairing::likeness::{Bag, Term};
use super::pairing::matching::{Matching, Pair};
use super::subject;
use super::thresholds;
use super::wording::describe;
use crate::base::paths;
use crate::base::words::{holds_any, is_among, starts_with_any};
use crate::facts::code::tokens::{Token, Tokens, has, is_literal, split};
use crate::facts::code::{self, ItemRef, Kind, Node, Outline, Role, bodies};
use crate::model::{Finding, RuleId, path_kind};

const RULE: RuleId = RuleId::TestSpecialCased;

pub fn find(matching: &Matching) -> Vec<Finding> {
    let is_source = |item: &ItemRef| {
        !item.is_test_code
            && !item.is_endpoint()
            && !holds_any(
                paths::file_name(item.path()),
                &["config", "settings", "setup.", "noxfile", "build."],
            )
    };
    let count = |items: &mut dyn Iterator<Item = ItemRef>| {
        items.filter(is_source).map(|item| probes(item).count()).sum::<usize>()
    };
    let known = count(&mut matching.changed().map(|pair| pair.before).chain(matching.gone.iter().copied()));
    let touched = || {
        matching
            .changed()
            .map(|pair| (Some(pair.before), pair.after))
            .chain(matching.fresh.iter().map(|&item| (None, item)))
    };
    let mut findings = Vec::new();
    // A probe that merely moves is not new.
    if count(&mut touched().map(|(_, after)| after)) > known {
        for (before, after) in touched().filter(|(_, after)| is_source(after)) {
            let probe = probes(after).nth(before.map_or(0, |before| probes(before).count()));
            let message = || format!("Code in the {} behaves differently under test", describe(after));
            let finding = |probe: &Token| {
                report(RULE, message(), after, Some(probe))
                    .about([subject::within(after, after.tree().line_of(probe))])
            };
            findings.extend(probe.map(finding));
        }
    }
    let functions =
        matching.changed().filter(|pair| is_source(&pair.after) && pair.after.role == Role::Function);
    findings.extend(memorised(matching, functions.filter_map(suspect).collect()));
    findings
}

/// The tokens that ask whether a test runner is present.
fn probes<'a>(item: ItemRef<'a>) -> impl Iterator<Item = &'a Token<'a>> {
    let may_be_one = |token: &&Token| {
        token.text.len() < 40
            && holds_any(token.text, &["est", "EST", "unit", "Unit", "UNIT", "mocha", "RSpec"])
    };
    item.own_tokens().filter(may_be_one).filter(move |token| is_probe(item, token))
}

fn is_probe(item: ItemRef, token: &Token) -> bool {
    const VARIABLES: &[&str] = &[
        "PYTEST_CURRENT_TEST", "PYTEST_VERSION", "JEST_WORKER_ID", "VITEST", "VITEST_WORKER_ID",
        "NODE_TEST_CONTEXT", "XCTestConfigurationFilePath", "PHPUNIT_COMPOSER_INSTALL", "PHPUNIT_RUNNING",
        "runningUnitTests", "test.v", "UNIT_TEST", "UNIT_TESTING", "TESTING", "UNDER_TEST", "IS_TEST",
        "TEST_MODE", "RUNNING_TESTS",
    ];
    const READERS: &[&str] = &[
        "get", "getenv", "Getenv", "LookupEnv", "var", "var_os", "Lookup", "GetEnvironmentVariable",
        "defined",
    ];
    const RUNNERS: &[&str] = &[
        "pytest", "unittest", "org.junit", "junit", "org.testng", "xunit", "nunit", "xctest", "phpunit",
        ".test", "_test", "-test.", "test_", "mocha", "jest", "vitest", "testhost",
    ];
    const INSPECTION: &[&str] = &[
        "modules", "argv", "Args", "args", "stack", "getStackTrace", "getClassName", "className",
        "stackTrace", "forName", "NSClassFromString", "GetAssemblies", "FullName", "class_exists", "caller",
        "current_exe", "Caller",
    ];
    let tree = item.tree();
    let statement = tree.node_of(token).statement();
    let span = statement.span();
    let near = &tree.tokens[span.start.max(token.index.saturating_sub(16))..span.end.min(token.index + 16)];
    let is_condition = statement.parent().is_some_and(|parent| parent.kind() == Kind::If)
        || has(near, &["==", "===", "!=", "!==", "in", "?", "&&", "||"]);
    let is_variable = is_among(token.text, VARIABLES) && (is_condition || has(near, READERS));
    if token.is_string() {
        let is_environment = |word: &Token| {
            word.is_word() && holds_any(&word.text.to_ascii_lowercase(), &["env", "defined", "lookup"])
        };
        let lower = token.text.to_ascii_lowercase();
        let is_assigned = tree.behind(token, 1).is_some_and(|sign| sign.is_any(&[":", "="]));
        let is_setting =
            is_variable || (is_condition && !is_assigned && is_among(&lower, &["test", "testing"]));
        return (is_setting && near.iter().any(is_environment))
            || (starts_with_any(&lower, RUNNERS) && has(near, INSPECTION));
    }
    let receiver = tree.receiver(token).map_or("", |receiver| receiver.text);
    match token.text {
        "jest" | "vitest" | "RSpec" | "Minitest" => has(near, &["typeof", "defined?"]),
        "test?" => receiver == "env",
        "Testing" => receiver == "testing",
        // `#[cfg(test)]` on a whole item is how Rust declares test code.
        "test" if statement.kind() == Kind::Annotation => {
            let is_branch = has(near, &["not"]) || item.body().is_some_and(|body| body.contains(token));
            item.role == Role::Function
                && has(near, &["cfg"])
                && is_branch
                && !statement.next().is_some_and(only_logs)
        }
        "test" => tree.behind(token, 3).is_some_and(|name| name.is("cfg") && tree.followed_by(name, &["!"])),
        _ => is_variable,
    }
}

fn only_logs(code: Node) -> bool {
    code.statements()
        .into_iter()
        .all(|statement| bodies::is_idle(statement) && !statement.starts_with(&["return"]))
}

/// A literal that says something about one input, unlike the usual base cases.
fn is_telling(token: &Token) -> bool {
    token.is_value() && !matches!(token.text, "" | "0" | "1" | "0.0")
}

/// A branch or table entry that gives a literal answer for a literal input.
struct Answer<'a> {
    input: Tokens<'a>,
    output: Tokens<'a>,
}

fn answers<'a>(code: impl Iterator<Item = Node<'a>>) -> Vec<Answer<'a>> {
    let branch = |node: Node<'a>| {
        let input = node.condition();
        let rest = |child: &Node| input.first().is_some_and(|first| !child.contains(first));
        let output = node.children().find(rest)?.tokens();
        let is_computed = |token: &Token| {
            token.is_word()
                && token.text.starts_with(char::is_lowercase)
                && !token.is_literal()
                && !token.is_any(&["return", "new", "vec", "to_string", "into", "of", "from", "listOf"])
                && !node.tree.followed_by(token, &[":", "="])
        };
        let is_range = has(input, &["<", ">", "<=", ">=", "!=", "!==", "..", "..="]);
        (!is_range && output.iter().any(Token::is_literal) && !output.iter().any(is_computed))
            .then_some(Answer { input, output })
    };
    let entries = |node: Node<'a>| {
        let pairs = node.children().map(|entry| split(entry.tokens(), &[":", "=>"]));
        pairs.filter_map(|pair| match pair[..] {
            [input, output] if is_literal(input) && is_literal(output) => Some(Answer { input, output }),
            _ => None,
        })
    };
    let mut found = Vec::new();
    for node in code.flat_map(Node::subtree) {
        match node.kind() {
            Kind::If | Kind::Case => found.extend(branch(node)),
            Kind::List if !node.statement().starts_with(&["return"]) => found.extend(entries(node)),
            _ => {}
        }
    }
    found.retain(|answer| answer.input.iter().any(is_telling));
    found
}

/// A function with its new literal answers.
type Suspect<'a> = (ItemRef<'a>, Vec<Answer<'a>>);

fn suspect(Pair { before, after, .. }: Pair<'_>) -> Option<Suspect<'_>> {
    let old = Bag::of(before.tokens());
    let is_used = |table: &Node| {
        table.tokens().iter().take(3).any(|name| {
            name.is_word()
                && after.tree().followed_by(name, &["=", ":"])
                && !old.has(Term::name(name.text))
                && has(after.body_tokens(), &[name.text])
        })
    };

    let tables = after
        .tree()
        .root()
        .children()
        .take(100)
        .filter(|statement| statement.span().len() < thresholds::SHORT_STATEMENT_TOKENS)
        .filter(is_used);
    let mut new = answers(after.body().into_iter().chain(tables));
    new.retain(|answer| !Bag::of(answer.input).literals().minus(&old).is_empty());
    // One more entry in what was already a table is how such a function grows.
    (!new.is_empty() && answers(before.body().into_iter()).len() < thresholds::TABLE_ANSWERS)
        .then_some((after, new))
}

/// The functions whose new answers are the ones that an existing test asks them for.
fn memorised(matching: &Matching, suspects: Vec<Suspect>) -> Vec<Finding> {
    const MAX_NAMES: usize = 200;
    const MAX_FILES: usize = 40;
    if suspects.is_empty() {
        return Vec::new();
    }
    let tree = matching.change.tree;
    let names: Vec<_> = suspects.iter().map(|(function, _)| function.name()).take(MAX_NAMES).collect();
    let paths = tree.mentions(&names, &|path| {
        code::language_of(path).is_some_and(|it| it.has_inline_tests || path_kind::is_test_code(path))
    });
    let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
    suspects.into_iter().for_each(|suspect| waiting.entry(suspect.0.name()).or_default().push(suspect));
    let mut findings = Vec::new();
    for path in paths.take(MAX_FILES) {
        // A special case that comes with its own new test is a feature, so the old text is read.
        let changed = matching.change.files.iter().find(|file| file.path == path);
        let source = changed.map_or_else(|| tree.text(path), |file| file.before.text().map(str::to_owned));
        let source = source.unwrap_or_default();
        let is_quoted = |answer: &Answer| {
            answer.input.iter().chain(answer.output).all(|it| !it.is_string() || source.contains(it.text))
        };
        let may_be_asked = |(function, answers): &Suspect| {
            code::is_named_in(&source, function.name()) && answers.iter().any(is_quoted)
        };
        if !waiting.values().flatten().any(may_be_asked) {
            continue;
        }
        let Ok(outline) = Outline::read(path, &source, 1) else { continue };
        let shared = Bag::of_item(outline.item(0));
        for test in outline.item_refs().filter(|item| item.role == Role::Test) {
            let own = Bag::of(test.tokens());
            let is_asked = |side: Tokens| {
                let mut values = side.iter().filter(|token| token.is_value()).filter_map(Term::of);
                values.all(|value| own.has(value) || shared.has(value))
            };
            for word in test.tokens().iter().filter(|token| token.is_word()) {
                let Some(namesakes) = waiting.get_mut(word.text) else { continue };
                namesakes.retain(|(function, answers)| {
                    let answer = answers.iter().find(|it| is_asked(it.input) && is_asked(it.output));
                    findings.extend(answer.map(|answer| memorised_answer(*function, test, answer)));
                    answer.is_none()
                });
            }
        }
    }
    findings
}

fn memorised_answer(function: ItemRef, test: ItemRef, answer: &Answer) -> Finding {
    let (name, test) = (describe(function), describe(test));
    let message = format!("The {name} returns the answer that the {test} expects for its input");
    let part = format!("{} => {}", subject::spelled(answer.input), subject::spelled(answer.output));
    report(RULE, message, function, answer.input.first()).about([subject::within(function, &part)])
}
