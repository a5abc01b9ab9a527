//! How `prove` makes a file fail as it loads, and a function return or fail at once.
//!
//! Code is only ever inserted. A replaced body would leave unused names, which some compilers refuse.

use crate::facts::code::item_ref::ItemRef;
use crate::facts::code::tokens::{Token, Tokens, has};
use crate::facts::code::tree::{Kind, Node};

/// The signal is given in two halves, so that a quoted source line never holds it.
type Signal<'a> = [&'a str; 2];

pub struct Rewrites {
    /// What fails with the signal when it is added to the end of a file.
    pub canary: fn(Signal) -> String,
    /// A statement that fails with the signal.
    pub alarm: fn(Signal) -> String,
    /// A statement that returns nothing of worth, and the words for that.
    pub early_return: fn(ItemRef) -> Option<(String, &'static str)>,
    /// Where to insert what, so that the statement runs first in this body.
    pub first_in: fn(Node, &str) -> Option<(usize, String)>,
}

pub const PYTHON: Rewrites = Rewrites {
    canary: |[one, other]| format!("\n\nraise RuntimeError('{one}' + '{other}')\n"),
    // `except Exception` lets this through.
    alarm: |[one, other]| format!("raise BaseException('{one}' + '{other}')"),
    early_return: |_| Some(("return".to_owned(), "returns `None`")),
    first_in: in_indented_block,
};

pub const JAVASCRIPT: Rewrites = Rewrites {
    canary: |[one, other]| format!("\n;if (''.length === 0) throw new Error('{one}' + '{other}');\n"),
    alarm: |[one, other]| format!("throw (console.error('{one}' + '{other}'), new Error());"),
    early_return: |function| {
        let is_typed = !function.language().extensions.contains(&"js");
        Some((
            if is_typed { "return undefined as never;" } else { "return;" }.to_owned(),
            "returns `undefined`",
        ))
    },
    first_in: |body, statement| {
        // TypeScript cannot tell that this always holds, and so finds no dead code.
        let (at, always) = (end_of(before(body)?), "''.length === 0");
        Some(match body.kind() {
            Kind::Block => (end_of(body.tokens().first()?), format!(" if ({always}) {statement} ")),
            _ => (at, format!(" {always} ? (() => {{ {statement} }})() :")),
        })
    },
};

pub const GO: Rewrites = Rewrites {
    canary: |[one, other]| format!("\nfunc init() {{ panic(\"{one}\" + \"{other}\") }}\n"),
    alarm: |[one, other]| format!("panic(\"{one}\" + \"{other}\")"),
    early_return: go_return,
    first_in: |body, statement| {
        Some((end_of(body.tokens().first()?), format!(" if true {{ {statement} }}; ")))
    },
};

pub const RUST: Rewrites = Rewrites {
    canary: |[one, other]| format!("\ncompile_error!(concat!(\"{one}\", \"{other}\"));\n"),
    alarm: |[one, other]| format!("panic!(concat!(\"{one}\", \"{other}\"));"),
    early_return: rust_return,
    first_in: |body, statement| {
        let brace = body.tokens().first().filter(|first| first.is("{"))?;
        Some((end_of(brace), format!(" if true {{ {statement} }} ")))
    },
};

fn end_of(token: &Token) -> usize {
    token.offset + token.text.len()
}

fn before<'a>(node: Node<'a>) -> Option<&'a Token<'a>> {
    node.tree.behind(node.tokens().first()?, 1)
}

/// Below the docstring, which may hold tests or help texts.
fn in_indented_block(body: Node, statement: &str) -> Option<(usize, String)> {
    let (colon, statements) = (before(body)?, body.statements());
    let first =
        statements.iter().find(|it| it.kind() != Kind::Text).or(statements.first())?.tokens().first()?;
    if first.line == colon.line {
        return Some((end_of(colon), format!(" {statement};")));
    }
    let start = body.tree.source[..first.offset].rfind('\n')? + 1;
    let indent = &body.tree.source[start..start + body.tree.indent_of(first)];
    Some((start, format!("{indent}{statement}\n")))
}

fn go_return(function: ItemRef) -> Option<(String, &'static str)> {
    let Some(result) = function.node().field("result") else {
        return Some(("return".to_owned(), "does nothing"));
    };
    let results = if result.kind() == Kind::Parameters { result.children().collect() } else { vec![result] };
    let zero = |tokens: Tokens| {
        Some(format!("*new({})", function.tree().source.get(tokens.first()?.offset..end_of(tokens.last()?))?))
    };
    let is_named = result.kind() == Kind::Parameters && results.iter().any(|it| it.field("name").is_some());
    let zeros: Option<Vec<_>> = results.iter().filter(|_| !is_named).map(|it| zero(it.tokens())).collect();
    Some((format!("return {}", zeros?.join(", ")), "returns zero values"))
}

fn rust_return(function: ItemRef) -> Option<(String, &'static str)> {
    let Some(result) = function.node().field("return_type").map(Node::tokens) else {
        return Some(("return;".to_owned(), "does nothing"));
    };
    let outer = result.iter().take_while(|token| !token.is("<")).last()?;
    let (value, words) = if outer.text.ends_with("Result") {
        ("Ok(Default::default())", "returns `Ok` with a default value")
    } else {
        ("Default::default()", "returns a default value")
    };
    (!has(result, &["impl", "!"])).then(|| (format!("return {value};"), words))
}
