//! HTTP routes and CLI commands, in the shapes that frameworks give them.

use super::outline::{Item, Role, annotation, owner_at};
use super::tokens::{self, Link, Token, chain, has, plain};
use super::tree::{Kind, Node, Tree};
use crate::base::words::{holds_any, is_among, starts_with_any};

const VERBS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

/// Adds the file's routes and commands. They overlap other items, so none lists them as children.
pub fn add(path: &str, tree: &Tree, items: &mut Vec<Item>) {
    if items[0].is_test_code {
        return;
    }
    let mut found = Vec::new();
    for node in tree.root().subtree() {
        match node.kind() {
            Kind::Annotation => found.extend(annotated(node).unwrap_or_default()),
            Kind::Call => {
                found.extend(registered_route(path, node).or_else(|| procedure(node)));
                found.extend(registered_commands(node).unwrap_or_default());
            }
            Kind::Case => found.extend(dispatched(node)),
            Kind::List => found.extend(cobra_command(node).or_else(|| route_record(node))),
            Kind::Other if node.starts_with(&["<"]) => found.extend(route_element(node)),
            Kind::Type => found.extend(clap_commands(node)),
            _ => {}
        }
    }
    for item in found {
        let parent = owner_at(items, item.name_token);
        if !items[parent].is_test_code {
            items.push(Item { parent, is_public: true, ..item });
        }
    }
}

fn route(node: Node, at: &Token, verb: &str, path: &str, handler: Option<Node>) -> Item {
    let (verb, path) = path.split_once(' ').unwrap_or((verb, path));
    let verb =
        if is_among(&verb.to_ascii_lowercase(), VERBS) { verb.to_ascii_uppercase() } else { "ANY".into() };
    let body = handler.and_then(Node::body);
    Item {
        name: format!("{verb} /{}", path.trim_matches(['/', '^', '$'])),
        ..Item::new(Role::Route, node, at, body)
    }
}

fn command(node: Node, name: &Token) -> Item {
    let first_word = name.text.split(' ').next().unwrap_or_default();
    let mut item = Item { name: first_word.to_owned(), ..Item::new(Role::Command, node, name, None) };
    // A call in a chain starts with the calls before it.
    if node.kind() == Kind::Call {
        item.span.start = name.index;
    }
    item
}

/// `@app.get("/a")`, `@GetMapping`, `[HttpPost]`, `@cli.command()`. Each item spans the handler.
fn annotated(node: Node) -> Option<Vec<Item>> {
    let link = annotation(node).pop()?;
    let name = link.name.text.to_ascii_lowercase();
    let verb = name.trim_start_matches("http").trim_end_matches("mapping");
    let arguments = || link.arguments().iter().copied().flatten();
    let path = arguments().find(|token| token.is_string()).map_or("", |token| token.text);
    let is_route =
        is_among(verb, VERBS) || is_among(&name, &["route", "api_route", "websocket", "requestmapping"]);
    let is_mock = link.name.is("patch") && !path.starts_with('/');
    if name != "command" && (!is_route || is_mock) {
        return None;
    }
    let mut later = std::iter::successors(Some(node), |node| node.next());
    let is_definition = |node: &Node| matches!(node.kind(), Kind::Function | Kind::Type);
    let beside = later.find(|next| next.kind() != Kind::Annotation).filter(is_definition);
    let handler = beside
        .or_else(|| node.upwards().take(5).find(is_definition))
        .filter(|it| it.kind() == Kind::Function)?;
    if is_route {
        let listed: Vec<_> = arguments()
            .filter(|token| {
                token.text.starts_with(char::is_uppercase)
                    && is_among(&token.text.to_ascii_lowercase(), VERBS)
            })
            .map(|token| token.text)
            .collect();
        let verbs = if listed.is_empty() { vec![verb] } else { listed };
        return Some(verbs.iter().map(|verb| route(handler, link.name, verb, path, None)).collect());
    }
    let title = link.arguments().iter().find(|argument| argument[0].is_string() || argument[0].is("name"));
    let name = title.and_then(|title| title.last()).or_else(|| handler.field("name")?.tokens().first())?;
    Some(vec![command(handler, name)])
}

/// The last link of the call that `node` is, unless it is part of an annotation.
fn last_link<'a>(node: Node<'a>, names: impl Fn(&str) -> bool) -> Option<Link<'a>> {
    let callee = match node.field("arguments") {
        Some(list) => node.tree.behind(list.tokens().first()?, 1),
        None => node.tokens().iter().take(4).find(|token| node.tree.followed_by(token, &["("])),
    };
    let callee = callee.filter(|callee| names(&callee.text.to_ascii_lowercase()))?;
    let mut links = chain(node.tree.tokens.get(callee.index..node.span().end)?).0;
    let is_annotation = node.upwards().take(2).any(|outer| outer.kind() == Kind::Annotation);
    links.pop().filter(|_| links.is_empty() && !is_annotation)
}

/// `app.get("/a", handler)`, `path("a/", view)`.
fn registered_route(path: &str, node: Node) -> Option<Item> {
    const OTHERS: &[&str] = &[
        "route", "handle", "handlefunc", "add_url_rule", "add_api_route", "path", "re_path", "resources",
        "resource", "apiresource",
    ];
    let link =
        last_link(node, |name| is_among(name.trim_start_matches("map"), VERBS) || is_among(name, OTHERS))?;
    let handler =
        node.subtree().find(|inner| inner.kind() == Kind::Lambda && inner.span().start > link.name.index);
    let target = link
        .title()
        .filter(|_| is_served(path, node, &link, handler.is_some()))
        .or_else(|| chained_path(node))?;
    let mut item = route(node, link.name, link.name.text.trim_start_matches("Map"), target, handler);
    item.span.start = link.name.index;
    Some(item)
}

/// `commands.add_parser("a")`, `program.command("a")`, `root.AddCommand(a, b)`.
fn registered_commands(node: Node) -> Option<Vec<Item>> {
    let link = last_link(node, |name| {
        is_among(name, &["command", "add_parser", "addcommand", "add_command", "subcommand"])
    })?;
    if link.name.is("AddCommand") {
        let names = link.arguments().iter().filter_map(|argument| Some(chain(argument).0.pop()?.name));
        return Some(names.filter(|name| !name.is("Command")).map(|name| command(node, name)).collect());
    }
    let is_declaration =
        node.tree.language.command_call_declares && !node.statement().starts_with(&["await"]);
    let first =
        link.arguments().first().filter(|_| is_declaration || !link.name.is_any(&["command", "Command"]))?;
    let variable = || first.last().filter(|word| word.is_word() && link.name.is("add_command"));
    Some(vec![command(node, first.iter().find(|token| token.is_string()).or_else(variable)?)])
}

/// Tells a route from a client's request or a map lookup, which are spelled alike.
fn is_served(path: &str, node: Node, link: &Link, has_lambda: bool) -> bool {
    let (language, path) = (node.tree.language, path.to_ascii_lowercase());
    let in_route_file = holds_any(&path, &["routes", "router"]) || holds_any(&path, language.route_files);
    let is_path =
        link.title().is_some_and(|title| title.is_empty() || title.starts_with('/') || title.contains(" /"));
    let receiver = node.tree.receiver(link.name).map(|receiver| plain(receiver.text));
    let Some(receiver) = receiver else {
        return (in_route_file && (link.arguments().len() > 1 || language.calls_without_brackets))
            || (is_path && has_lambda);
    };
    if starts_with_any(link.name.text, &["Map", "Handle", "add_"]) || receiver == "route" {
        return true;
    }
    let is_client = holds_any(
        &receiver,
        &["client", "http", "axios", "request", "session", "fetch", "cache", "headers", "params"],
    );
    let is_awaited = node.statement().starts_with(&["await", "const", "let", "var"]) && !has_lambda;
    let last = link.arguments().last().filter(|_| link.arguments().len() > 1);
    let has_handler = has_lambda
        || last.is_some_and(|last| {
            last[0].is_word()
                && !has(
                    last,
                    &["=", "options", "opts", "config", "data", "payload", "body", "params", "headers"],
                )
        });
    let is_router = receiver.len() <= 2
        || link.name.is_any(&["GET", "POST", "PUT", "PATCH", "DELETE"])
        || holds_any(
            &receiver,
            &["app", "rout", "mux", "server", "api", "group", "fastify", "admin", "auth"],
        );
    let is_used = node.statement().starts_with(&["return"]) && receiver == "api";
    has_handler
        && !is_client
        && !is_awaited
        && !is_used
        && ((is_path && (is_router || has_lambda || in_route_file))
            || (has_lambda && is_among(&receiver, &["app", "routes"])))
}

/// The path of `router.route("/a").get(show)`.
fn chained_path(node: Node<'_>) -> Option<&str> {
    let links = chain(node.tokens()).0;
    let (last, earlier) = links.split_last()?;
    earlier.iter().find(|link| link.name.is("route") && last.name.is_any(VERBS))?.title()
}

/// `case "prune":` in a switch over the program's arguments.
fn dispatched(case: Node) -> Option<Item> {
    let switch = case.upwards().take(4).find(|outer| outer.kind() == Kind::Switch)?;
    let is_argument = |word: &Token| {
        word.is_word() && is_among(&plain(word.text), &["argv", "args", "cmd", "command", "subcommand"])
    };
    let name = case.condition().iter().find(|token| token.is_string())?;
    (switch.condition().iter().any(is_argument) && !name.text.starts_with('-')).then(|| command(case, name))
}

/// `cobra.Command{Use: "prune"}` and `cli.Command{Name: "prune"}`.
fn cobra_command(fields: Node) -> Option<Item> {
    fields.tree.behind(fields.tokens().first()?, 1).filter(|name| name.is("Command"))?;
    let name = fields
        .children()
        .map(Node::tokens)
        .find(|field| field.len() == 3 && field[0].is_any(&["Use", "Name"]))?;
    name[2].is_string().then(|| command(fields, &name[2]))
}

/// `{ method: "GET", url: "/a", handler }` and `{ path: "/a", component }`.
fn route_record(record: Node) -> Option<Item> {
    let field = |keys| record.children().find(|field| field.starts_with(keys));
    let text = |keys| field(keys)?.tokens().get(2).filter(|value| value.is_string());
    let handler = field(&["handler", "Handler", "HandlerFunc", "component", "element", "loadComponent"])?;
    let path = text(&["url", "path", "Path", "Pattern"])?;
    Some(route(
        record,
        path,
        text(&["method", "Method"]).map_or("", |verb| verb.text),
        path.text,
        handler.child(Kind::Lambda),
    ))
}

/// tRPC's `name: procedure.query(handler)`.
fn procedure(call: Node) -> Option<Item> {
    let name = call.parent().filter(|entry| entry.name() == "pair")?.tokens().first()?;
    call.tokens().iter().take(3).find(|word| word.text.to_ascii_lowercase().ends_with("procedure"))?;
    Some(route(call, name, "", name.text, call.field("arguments")?.child(Kind::Lambda)))
}

/// React Router's `<Route path="/a">`.
fn route_element(tag: Node) -> Option<Item> {
    tag.tokens().get(1).filter(|name| name.is("Route") && tag.name() != "jsx_element")?;
    let path = tag.children().find(|attribute| attribute.starts_with(&["path"]))?.tokens().get(2)?;
    Some(route(tag, path, "", path.text, None))
}

/// The variants of an enum with `#[derive(Subcommand)]`.
fn clap_commands(node: Node) -> Vec<Item> {
    let earlier = std::iter::successors(node.previous(), |node| node.previous());
    let mut attributes = earlier.take_while(|node| node.kind() == Kind::Annotation);
    if node.name() != "enum_item"
        || !attributes.any(|it| tokens::has(it.tokens(), &["Subcommand", "Parser", "StructOpt"]))
    {
        return Vec::new();
    }
    let variants = node.subtree().filter(|inner| inner.name() == "enum_variant");
    variants.filter_map(|variant| Some(command(variant, variant.tokens().first()?))).collect()
}
