//! Whether a function's body does work or only stands in for it.

use super::item_ref::ItemRef;
use super::tokens::{Class, Token, Tokens, callees, find, has, plain, starts_call};
use super::tree::{Kind, Node};
use crate::base::words::{holds_any, is_among, starts_with_any};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Working,
    Empty,
    /// It only throws, or reports that it is not implemented.
    Refusal,
    Constant,
    /// Made-up data with a parameter echoed in it.
    Canned,
    /// It hands its argument back.
    Echo,
}

/// Words that build, wrap or send a value without computing one.
const WRAPPERS: &[&str] = &[
    "return", "new", "await", "async", "yield", "const", "let", "var", "val", "auto", "final", "mut", "as",
    "Ok", "Some", "Err", "Self", "vec", "Vec", "String", "string", "str", "bytes", "byte", "int", "int64",
    "float64", "bool", "any", "interface", "map", "make", "dict", "list", "set", "tuple", "of", "from",
    "into", "to_string", "to_owned", "Empty", "asList", "singletonList", "resolve", "FromResult",
    "CompletedTask", "completedFuture", "default", "Default", "array", "json", "JSON", "jsonify", "send",
    "status", "end", "render", "Response", "JsonResponse", "JSONResponse", "ok", "success", "just",
    "nullopt", "std", "to", "freeze", "Decimal", "WriteHeader", "Unit", "pass", "Optional", "Collections",
    "List", "Map", "Set", "Task", "ValueTask", "Promise", "Enumerable", "Array", "ArrayList", "HashMap",
    "HashSet", "BTreeMap", "Dictionary", "Stream", "CompletableFuture", "Object", "Result", "BigDecimal",
    "ZERO", "Zero", "Box", "ResponseEntity", "build", "text", "Write", "Fprint", "Fprintln", "Errorf",
    "Error",
];

/// Objects and packages through which a handler or a Go function gives its answer.
const CHANNELS: &[&str] = &["res", "reply", "response", "c", "ctx", "http", "time", "gin", "errors", "fmt"];

pub fn shape(function: ItemRef) -> Shape {
    let Some(body) = function.body() else { return Shape::Working };
    if body.kind() == Kind::Function {
        return if body.starts_with(&["def"]) { Shape::Empty } else { Shape::Working };
    }
    let mut statements = body.statements();
    // Whatever follows an unconditional exit is dead.
    if let Some(exit) =
        statements.iter().position(|it| it.starts_with(&["return"]) && it.kind() != Kind::If || is_throw(*it))
    {
        let is_hoisted = statements[exit + 1..].iter().any(|later| later.kind() == Kind::Function);
        statements.truncate(if is_hoisted { statements.len() } else { exit + 1 });
    }
    let last = statements.last().map(|last| last.id);
    let is_docstring =
        |it: &Node| it.kind() == Kind::Text && (Some(it.id) != last || function.language().has_docstrings);
    let is_import = |it: &Node| it.name().starts_with("import_") || it.name() == "use_declaration";
    statements.retain(|it| !is_idle(*it) && !is_docstring(it) && !is_import(it));
    let parameters = function.parameters();
    let mut locals = Vec::new();
    let mut shape = Shape::Empty;
    for statement in statements {
        let tokens = statement.tokens();
        if matches!(statement.kind(), Kind::If | Kind::Loop | Kind::Switch) {
            return Shape::Working;
        }
        if is_throw(statement)
            || (tokens.len() < 40 && tokens.iter().any(|token| is_marker(statement, token)))
        {
            return Shape::Refusal;
        }
        let assignment = find(tokens, &["=", ":="]).filter(|_| !statement.starts_with(&["return"]));
        let (target, value) = assignment.map_or((&[][..], tokens), |at| (&tokens[..at], &tokens[at + 1..]));
        let is_stored =
            has(target, &[".", "->", "[", "*"]) || target.iter().any(|name| name.text.starts_with('@'));
        let is_local = assignment.is_none() || (!is_stored && Some(statement.id) != last);
        match value_shape(function, value, &parameters, &locals).filter(|_| is_local) {
            Some(Shape::Echo) if assignment.is_some() => return Shape::Working,
            Some(found) => shape = found,
            None => return Shape::Working,
        }
        locals.extend(target.iter().map(|name| name.text));
    }
    shape
}

fn is_wrapper(word: &Token) -> bool {
    word.is_any(WRAPPERS)
        || word.text.starts_with("empty")
        || (word.text.ends_with("Of") && !holds_any(word.text, &["ndexOf", "sumOf", "maxOf", "minOf"]))
}

fn is_throw(statement: Node) -> bool {
    let is_exit = statement.starts_with(&[
        "raise", "throw", "panic", "todo", "unimplemented", "TODO", "fatalError", "preconditionFailure",
    ]);
    is_exit && statement.kind() != Kind::If && find(statement.tokens(), &["=", ":="]).is_none()
}

/// Logging, `pass`, and statements that only silence a warning about an unused name.
pub fn is_idle(statement: Node) -> bool {
    let tokens = statement.tokens();
    let is_unused =
        tokens.len() <= 5 && has(tokens, &["_", "void", "del"]) && callees(tokens).next().is_none();
    let is_nothing = tokens.iter().all(|token| token.is_any(&["pass", "...", "return", "(", ")", "{", "}"]));
    // Middleware that only calls the next one does nothing of its own.
    let hands_on = tokens.len() <= 5
        && matches!(tokens, [.., next, _, close] if next.is_any(&["next", "Next"]) && close.is(")") && (tokens.len() < 5 || next.is("Next")));
    match statement.kind() {
        Kind::If => statement.is_ruled_out() && statement.field("alternative").is_none(),
        Kind::Loop | Kind::Switch => false,
        _ => is_logging(tokens) || is_unused || is_nothing || hands_on,
    }
}

fn is_logging(statement: Tokens) -> bool {
    const LOGGERS: &[&str] = &[
        "log", "logger", "logging", "console", "print", "println", "eprintln", "printf", "puts", "Console",
        "Log", "LOG", "LOGGER", "Logger", "_logger", "slog", "tracing", "warn", "warnings", "debug", "info",
        "NSLog", "System", "Println", "Printf",
    ];
    const LEVELS: &[&str] = &[
        "log", "debug", "info", "warn", "error", "exception", "trace", "print", "eprint", "puts",
        "writeline", "nslog",
    ];
    let mut calls = callees(statement);
    let is_level = |call: &Token| starts_with_any(&call.text.to_ascii_lowercase(), LEVELS);
    find(statement, &["=", ":=", "return"]).is_none()
        && calls.next().is_some_and(is_level)
        && calls.all(|inner| inner.is_any(&["len", "format", "str", "stringify", "repr"]))
        && has(&statement[..statement.len().min(3)], LOGGERS)
}

/// Whether the token, within `node`, says that the code is not implemented.
pub fn is_marker(node: Node, token: &Token) -> bool {
    let tree = node.tree;
    let is_status =
        token.is_any(&["Unimplemented", "UNIMPLEMENTED", "StatusNotImplemented", "NOT_IMPLEMENTED"]);
    if token.is_string() || is_status {
        let text = token.text.to_ascii_lowercase().replace("yet ", "");
        let says_so = is_status
            || ["not implemented", "unimplemented"].iter().any(|it| text.contains(it))
            || starts_with_any(&text, &["todo", "stub"]);
        let is_failing = |it: &Token| {
            it.is_any(&[
                "raise", "throw", "panic", "fatalError", "Err", "Errorf", "errors", "Error", "error",
                "reject", "bail", "501",
            ])
        };
        return says_so && tree.node_of(token).statement().tokens().iter().any(is_failing);
    }
    let is_call = token.is_any(&["todo", "unimplemented", "TODO"])
        && starts_call(&tree.tokens[token.index..])
        && tree.receiver(token).is_none();
    let is_error = token.is_any(&["NotImplementedError", "NotImplementedException", "ErrNotImplemented"]);
    is_call || (is_error && tree.node_of(token).statement().starts_with(&["raise", "throw", "return"]))
}

/// The not-implemented marker in which every call of the function ends.
pub fn final_marker(function: ItemRef<'_>) -> Option<&Token<'_>> {
    let last = *function.body()?.statements().last()?;
    let is_plain = !matches!(last.kind(), Kind::If | Kind::Loop | Kind::Switch | Kind::Function)
        && last
            .subtree()
            .all(|inner| !matches!(inner.kind(), Kind::Block | Kind::Lambda) || inner.id == last.id);
    let marker = last.tokens().iter().find(|token| is_plain && is_marker(last, token))?;
    let earlier = function.tree().tokens.get(function.body()?.span().start..last.span().start)?;
    (!has(earlier, &["return", "yield"])).then_some(marker)
}

/// Whether a statement of the body itself leaves it, with code still to come.
pub fn is_cut_short(function: ItemRef) -> bool {
    let statements = function.body().map_or_else(Vec::new, Node::statements);
    statements.iter().rev().skip(1).any(|&it| it.starts_with(&["return"]) || is_throw(it))
}

/// Whether the function takes something that it never names again.
pub fn ignores_a_parameter(function: ItemRef) -> bool {
    let is_used = |name: &str| {
        function.body_tokens().iter().any(|it| it.text == name || (it.is_string() && it.text.contains(name)))
    };
    let tree = function.tree();
    let is_name = |word: &&Token| {
        word.is_word()
            && !word.text.starts_with(char::is_uppercase)
            && !word.is_any(&["ctx", "context", "_"])
            && tree.behind(word, 1).is_some_and(|before| before.is_any(&["(", ","]))
    };
    let parameters = function.parameters();
    function
        .header()
        .iter()
        .filter(is_name)
        .any(|name| parameters.contains(&name.text) && !is_used(name.text))
}

/// Whether a value is written out, with at most a parameter echoed in it.
pub fn is_fixed(function: ItemRef, value: Tokens) -> bool {
    matches!(value_shape(function, value, &function.parameters(), &[]), Some(Shape::Constant | Shape::Canned))
}

/// What a token adds to a value.
#[derive(PartialEq)]
enum Part {
    Fixed,
    /// A parameter, or a string that is filled in.
    Echo,
    Computed,
}

fn part(function: ItemRef, token: &Token, parameters: &[&str]) -> Part {
    let tree = function.tree();
    if !token.is_word() || token.is_literal() {
        return if token.class == Class::Template { Part::Echo } else { Part::Fixed };
    }
    let is_function = || (tree.language.is_capitalised_function)(function, token);
    let (is_call, receiver) = (starts_call(&tree.tokens[token.index..]), tree.receiver(token));
    let is_new = tree.behind(token, 1).is_some_and(|word| word.is("new"));
    let is_type = token.text.starts_with(char::is_uppercase) && (!is_call || is_new || !is_function());
    let is_key = receiver.is_none() && tree.followed_by(token, &[":", "="]);
    let is_channel = (token.is_any(CHANNELS) && tree.followed_by(token, &["."])) || token.is("w");
    if is_type || is_key || is_channel || token.is_any(&["string", "int", "bool"]) {
        Part::Fixed
    } else if parameters.contains(&token.text) && receiver.is_none() && !is_call {
        Part::Echo
    } else if is_wrapper(token) || receiver.is_some_and(|package| package.is("errors")) {
        Part::Fixed
    } else {
        Part::Computed
    }
}

/// An operator applied to a name, or a component that is given its properties.
fn is_operation(tokens: Tokens) -> bool {
    const OPERATORS: &[&str] = &[
        "+", "-", "*", "/", "%", "**", "==", "!=", "===", "!==", "<=", ">=", "&&", "||", "&", "|", "^", "<<",
    ];
    let [left, sign, right] = tokens else { return false };
    let is_name = |token: &Token| token.is_word() && !token.is_literal() && !token.is_any(&["return", "mut"]);
    let is_operand = |token: &Token| is_name(token) || token.is_literal();
    let is_bound = sign.is_any(&["<", ">"]) && right.class == Class::Number && is_name(left);
    let is_component = left.is("<") && sign.text.starts_with(char::is_uppercase) && right.is_word();
    is_bound
        || is_component
        || (sign.is_any(OPERATORS)
            && is_operand(left)
            && is_operand(right)
            && (is_name(left) || is_name(right)))
}

/// What an expression is, unless it computes something.
fn value_shape(function: ItemRef, value: Tokens, parameters: &[&str], locals: &[&str]) -> Option<Shape> {
    let tree = function.tree();
    if value.windows(3).any(is_operation) {
        return None;
    }
    let literals =
        value.iter().filter(|token| token.is_literal() && !tree.followed_by(token, &[":", "=>"])).count();
    // Made-up records often carry the time or a random id.
    let is_filler = |token: &Token| {
        literals >= 2
            && token
                .is_any(&["now", "Now", "toISOString", "datetime", "utcnow", "isoformat", "uuid", "uuid4"])
    };
    let mut echoes = 0;
    for token in value.iter().filter(|token| !is_filler(token) && !locals.contains(&token.text)) {
        match part(function, token, parameters) {
            Part::Fixed => {}
            Part::Echo => echoes += 1,
            Part::Computed => return None,
        }
    }
    let words = || value.iter().filter(|token| token.is_word() && !token.is_any(&["return", "Ok", "nil"]));
    // `return text` reads a field that happens to be named like a wrapper.
    if matches!(value, [_, last] | [last] if last.is_any(&["text", "status", "response", "list", "map", "set", "json", "bytes", "success"]))
        && echoes == 0
        && !words().any(|word| locals.contains(&word.text))
    {
        return None;
    }
    let has_operator = value.iter().any(|token| {
        token.is_any(&["+", "*", "/", "%", "==", "!=", "&&", "||", "?", "??", "and", "or", "<<", "|", "..."])
    });
    if echoes == 0 {
        // A named constant is an answer only if the function has arguments to ignore.
        let is_named = literals == 0
            && words().any(|word| {
                !is_wrapper(word) && !locals.contains(&word.text) && !tree.followed_by(word, &[">", ">>"])
            });
        let is_fake = words().any(|word| {
            holds_any(
                &plain(word.text),
                &["fake", "mock", "dummy", "stub", "sample", "canned", "placeholder"],
            )
        });
        let is_constant = !is_named
            || is_fake
            || (!parameters.is_empty()
                && callees(value).all(|callee| {
                    callee.is_any(&["resolve", "json", "send", "ok", "FromResult"]) || !has(value, &["."])
                }));
        return is_constant.then_some(Shape::Constant);
    }
    let is_canned = literals >= 2 && literals > echoes / 2 && !has_operator;
    let is_echo =
        words().count() == 1 && value.iter().all(|token| token.is_word() || token.is_any(&["(", ")", ","]));
    if is_canned { Some(Shape::Canned) } else { is_echo.then_some(Shape::Echo) }
}

/// Whether the body branches, or calls something that is more than a wrapper.
pub fn computes(function: ItemRef) -> bool {
    let is_control = |node: Node| matches!(node.kind(), Kind::If | Kind::Loop | Kind::Switch);
    function.body().is_some_and(|body| {
        body.subtree().any(is_control) || callees(body.tokens()).any(|name| !is_wrapper(name))
    })
}

/// Whether a comment stands in for code: "... rest unchanged ...".
pub fn is_elision(comment: &str) -> bool {
    const PHRASES: &[&str] = &[
        "rest unchanged", "rest is unchanged", "for brevity", "same as before", "remains the same",
        "remain the same", "remains unchanged", "remain unchanged", "stays the same", "goes here",
        "existing code", "existing implementation", "existing logic",
    ];
    let text = comment.to_lowercase();
    let text = text.trim_matches(|c: char| c.is_whitespace() || "/*#()[]{}<>-".contains(c));
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says = |list| words.iter().any(|word| is_among(word, list));
    let trails_off = starts_with_any(text, &["...", "…"]) || text.ends_with("...") || text.ends_with('…');
    let is_about_code = says(&[
        "code", "implementation", "function", "method", "methods", "file", "class", "logic", "cases",
        "handlers", "routes", "tests",
    ]);
    let is_the_rest = words
        .iter()
        .find(|word| **word != "the")
        .is_some_and(|first| is_among(first, &["rest", "remaining", "other", "previous"]));
    let is_spoken_of =
        words.windows(2).any(|it| is_among(it[0], &["with", "for", "to", "by"]) && it[1] == "existing");
    words.len() <= 12
        && !is_spoken_of
        && ((PHRASES.iter().any(|phrase| text.contains(phrase))
            && (words.len() <= 5 || is_about_code || is_the_rest || trails_off))
            || (trails_off
                && says(&[
                    "rest", "existing", "unchanged", "remaining", "other", "same", "previous", "omitted",
                    "before", "original",
                ]))
            || (is_the_rest
                && (says(&["unchanged", "omitted"]) || (is_about_code && text.contains("rest of")))))
}
