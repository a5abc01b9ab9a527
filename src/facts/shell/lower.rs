//! From the syntax tree to simple commands and the flow between them.

use std::mem;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::flow::{Flow, Strictness};
use super::words::{self, Variables, children};
use super::{Command, Join, Script, resolve, wrappers};
use crate::base::words::is_among;

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 100;
const MAX_COMMANDS: usize = 20_000;
const MAX_EXPORTS: usize = 64;
const MAX_TIME: Duration = Duration::from_secs(1);

pub fn script(text: &str) -> Script {
    let mut lowering = Lowering {
        commands: Vec::new(),
        is_complete: true,
        scope: Scope::default(),
        variables: Variables::new(),
        functions: Vec::new(),
        depth: 0,
        outer_line: None,
        deadline: Instant::now() + MAX_TIME,
    };
    let flow = lowering.script(text);
    Script { commands: lowering.commands, is_complete: lowering.is_complete, flow }
}

/// What a subshell keeps to itself.
#[derive(Clone, Default)]
struct Scope {
    dir: String,
    previous_dir: String,
    exports: Vec<(String, String)>,
}

struct Lowering {
    commands: Vec<Command>,
    is_complete: bool,
    scope: Scope,
    variables: Variables,
    functions: Vec<(String, Rc<Flow>)>,
    depth: usize,
    /// The line of the `bash -c` whose script is being read.
    outer_line: Option<usize>,
    deadline: Instant,
}

/// One statement of a chain, and the operator after it.
struct Link<'tree> {
    node: Node<'tree>,
    redirects: Vec<Node<'tree>>,
    join: Join,
}

/// Plain words need no grammar, and most commands are plain words.
fn is_plain(text: &str) -> bool {
    let first = text.split_ascii_whitespace().next().unwrap_or("=");
    text.bytes().all(|c| c.is_ascii_alphanumeric() || b" -_./:,@+=*".contains(&c))
        && !first.contains('=')
        && first != "export"
}

fn syntax_tree(text: &str, deadline: Instant) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut in_time = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut in_time)))
}

/// The grammar nests `a && b > f | c` by where the redirection falls, not by precedence, and hangs the
/// rest of a line under its here-document. This restores the order in which things were written.
fn links(statement: Node<'_>) -> Vec<Link<'_>> {
    let mut links: Vec<Link> = Vec::new();
    let mut pending = vec![statement];
    while let Some(node) = pending.pop() {
        match (node.kind(), links.last_mut()) {
            ("comment", _) => {}
            ("list" | "pipeline", _) => pending.extend(children(node).into_iter().rev()),
            ("redirected_statement", _) if node.child_by_field_name("body").is_some() => {
                pending.extend(children(node).into_iter().rev());
            }
            ("&&", Some(last)) => last.join = Join::And,
            ("||", Some(last)) => last.join = Join::Or,
            ("|" | "|&", Some(last)) => last.join = Join::Pipe,
            ("file_redirect" | "herestring_redirect", Some(last)) => last.redirects.push(node),
            ("heredoc_redirect", Some(last)) => {
                last.redirects.push(node);
                let right = node.child_by_field_name("right");
                let goes_on =
                    |part: &Node| Some(*part) == right || is_among(part.kind(), &["pipeline", "&&", "||"]);
                pending.extend(children(node).into_iter().filter(goes_on).rev());
            }
            _ => links.push(Link { node, redirects: Vec::new(), join: Join::Then }),
        }
    }
    links
}

fn is_word(node: Node) -> bool {
    const KINDS: &[&str] = &[
        "word", "string", "raw_string", "ansi_c_string", "concatenation", "number", "command_name",
        "expansion", "simple_expansion", "command_substitution", "process_substitution",
        "arithmetic_expansion", "brace_expression", "translated_string", "variable_name",
    ];
    is_among(node.kind(), KINDS)
}

fn one_or(mut flows: Vec<Flow>, many: fn(Vec<Flow>) -> Flow) -> Flow {
    if flows.len() == 1 { flows.remove(0) } else { many(flows) }
}

impl Lowering {
    fn script(&mut self, text: &str) -> Flow {
        self.is_complete &= text.len() <= MAX_BYTES;
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        if is_plain(text) {
            let words = text.split_ascii_whitespace().map(str::to_owned).collect();
            return self.deeper(|this| this.finish(Command { words, ..this.blank_command(1) }));
        }
        let Some(tree) = syntax_tree(text, self.deadline) else {
            self.is_complete = false;
            return Flow::Unknown;
        };
        self.is_complete &= !tree.root_node().has_error();
        self.block(&children(tree.root_node()), text)
    }

    fn deeper(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.depth >= MAX_DEPTH || self.commands.len() >= MAX_COMMANDS || Instant::now() > self.deadline {
            self.is_complete = false;
            return Flow::Unknown;
        }
        self.depth += 1;
        let flow = lower(self);
        self.depth -= 1;
        flow
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Box<Flow> {
        let scope = self.scope.clone();
        let flow = self.deeper(lower);
        self.scope = scope;
        Box::new(flow)
    }

    fn block(&mut self, nodes: &[Node], source: &str) -> Flow {
        let mut flows = Vec::new();
        // Words lie loose only where the grammar gave up, and may still be a command.
        for run in nodes
            .chunk_by(|a, b| is_word(*a) && is_word(*b) && a.end_position().row == b.start_position().row)
        {
            let node = run[0];
            if is_word(node) {
                flows.push(self.deeper(|this| this.simple(run, source)));
            } else if node.kind() == "&" {
                let job = flows.pop().unwrap_or(Flow::NOTHING);
                flows.push(Flow::Background(Box::new(job)));
            } else if node.is_named() && node.kind() != "comment" {
                flows.push(self.deeper(|this| this.chain(node, source)));
            }
        }
        Flow::Sequence(flows)
    }

    fn chain(&mut self, statement: Node, source: &str) -> Flow {
        let (mut chain, mut stages, mut join) = (Vec::new(), Vec::new(), Join::Then);
        for link in links(statement) {
            let count = self.commands.len();
            stages.push(self.deeper(|this| this.link(&link, source)));
            if let Some(last) = self.commands[count..].last_mut() {
                last.join = link.join;
            }
            if link.join != Join::Pipe {
                chain.push((
                    mem::replace(&mut join, link.join),
                    one_or(mem::take(&mut stages), Flow::Pipeline),
                ));
            }
        }
        Flow::Chain(chain)
    }

    fn link(&mut self, link: &Link, source: &str) -> Flow {
        let node = link.node;
        let parts = children(node);
        match node.kind() {
            "command"
            | "declaration_command"
            | "unset_command"
            | "variable_assignments"
            | "redirected_statement" => self.simple(&[parts, link.redirects.clone()].concat(), source),
            "variable_assignment" | "file_redirect" => self.simple(&[node], source),
            "negated_command" if parts.len() == 2 => {
                let inner = Link { node: parts[1], redirects: link.redirects.clone(), join: link.join };
                Flow::Not(Box::new(self.deeper(|this| this.link(&inner, source))))
            }
            _ => {
                // A group's redirections are listed as a command without words.
                if !link.redirects.is_empty() {
                    self.simple(&link.redirects, source);
                }
                self.compound(node, &parts, source)
            }
        }
    }

    fn compound(&mut self, node: Node, parts: &[Node], source: &str) -> Flow {
        let body = |this: &mut Self| this.block(node.child_by_field_name("body").as_slice(), source);
        match node.kind() {
            "subshell" => Flow::Subshell(self.scoped(|this| this.block(parts, source))),
            "if_statement" => self.conditional(parts, source),
            "compound_statement" if parts.first().is_some_and(|first| first.kind() == "((") => Flow::Unknown,
            "test_command" => {
                self.substitutions(parts, source);
                Flow::Unknown
            }
            "for_statement" | "c_style_for_statement" => {
                self.substitutions(&parts[..parts.len().saturating_sub(1)], source);
                // The body is read once, so the variable of a loop over files stands for all of them.
                let name = node.child_by_field_name("variable").map_or("", |name| words::text(name, source));
                let mut cursor = node.walk();
                let values = node.children_by_field_name("value", &mut cursor);
                let values: Vec<_> =
                    values.map(|value| words::value(value, source, &self.variables)).collect();
                if !values.is_empty()
                    && values.iter().all(|value| value.contains('.') && !value.contains(['$', '`']))
                {
                    self.variables.insert(name.to_owned(), values.join(" "));
                }
                let flow = body(self);
                self.variables.remove(name);
                flow
            }
            "while_statement" => {
                let condition = self.block(&parts[..parts.len().saturating_sub(1)], source);
                let (tested, body) =
                    (Flow::If(Box::new([condition, Flow::NOTHING, Flow::NOTHING])), body(self));
                // An `until` loop ends only once its condition holds.
                let is_until = parts.first().is_some_and(|first| first.kind() == "until");
                Flow::Sequence(vec![tested, body, if is_until { Flow::Unknown } else { Flow::NOTHING }])
            }
            "case_statement" => {
                let items = parts.iter().filter(|part| part.kind() == "case_item").map(|item| {
                    let parts = children(*item);
                    let start = parts.iter().position(|part| part.kind() == ")").unwrap_or_default();
                    self.block(&parts[start..], source)
                });
                Flow::AnyOf(items.chain([Flow::NOTHING]).collect())
            }
            "function_definition" => {
                let name = node.child_by_field_name("name").map_or("", |name| words::text(name, source));
                let body = self.scoped(body);
                self.functions.push((name.to_owned(), body.into()));
                Flow::NOTHING
            }
            _ => self.block(parts, source),
        }
    }

    fn conditional(&mut self, parts: &[Node], source: &str) -> Flow {
        let end_of =
            |parts: &[Node], kinds| parts.iter().take_while(|part| !is_among(part.kind(), kinds)).count();
        let (condition, rest) = parts.split_at(end_of(parts, &["then"]));
        let (consequence, rest) = rest.split_at(end_of(rest, &["elif_clause", "else_clause"]));
        let (condition, consequence) = (self.block(condition, source), self.block(consequence, source));
        let alternative = self.deeper(|this| match rest.split_first() {
            Some((clause, later)) if clause.kind() == "elif_clause" => {
                this.conditional(&[&children(*clause), later].concat(), source)
            }
            _ => this.block(rest, source),
        });
        Flow::If(Box::new([condition, consequence, alternative]))
    }

    /// The commands inside `$(…)`, backticks and `<(…)` anywhere under `nodes`.
    fn substitutions(&mut self, nodes: &[Node], source: &str) -> Vec<Flow> {
        let mut flows = Vec::new();
        let mut pending: Vec<Node> = nodes.iter().rev().copied().collect();
        while let Some(node) = pending.pop() {
            match node.kind() {
                "command_substitution" | "process_substitution" | "subshell" => {
                    flows.push(Flow::Subshell(self.scoped(|this| this.block(&children(node), source))));
                }
                "heredoc_redirect" => {
                    pending.extend(children(node).iter().filter(|part| part.kind() == "heredoc_body"))
                }
                _ if node.child_count() > 0 => pending.extend(children(node).into_iter().rev()),
                _ => {}
            }
        }
        flows
    }

    fn blank_command(&self, line: usize) -> Command {
        let (dir, env) = (self.scope.dir.clone(), self.scope.exports.clone());
        Command { dir, env, line: self.outer_line.unwrap_or(line), ..Command::default() }
    }

    fn simple(&mut self, parts: &[Node], source: &str) -> Flow {
        let mut flows = self.substitutions(parts, source);
        let mut command = self.blank_command(parts.first().map_or(0, |part| part.start_position().row) + 1);
        for part in parts {
            self.add_part(&mut command, *part, source);
        }
        if command.words.is_empty() {
            for (name, value) in command.env.iter().skip(self.scope.exports.len()) {
                // A variable that is set twice may hold either value.
                let value =
                    if self.variables.contains_key(name) { format!("${name}") } else { value.clone() };
                self.variables.insert(name.clone(), value);
            }
        }
        // An assignment alone has the status of its substitution, and so has `time (…)`.
        let keeps_status = !flows.is_empty() && matches!(command.program(), "" | "time");
        let run = self.finish(command);
        if keeps_status {
            return Flow::Sequence(flows);
        }
        flows =
            flows.into_iter().map(|flow| Flow::If(Box::new([flow, Flow::NOTHING, Flow::NOTHING]))).collect();
        flows.push(run);
        one_or(flows, Flow::Sequence)
    }

    fn add_part(&self, command: &mut Command, part: Node, source: &str) {
        let value = |node| words::value(node, source, &self.variables);
        match part.kind() {
            "comment" | "subshell" => {}
            // A status is counted up in ways that are not followed, so its variable stays unknown.
            _ if is_word(part) && is_among(command.program(), &["exit", "return"]) => {
                command.words.push(words::text(part, source).to_owned())
            }
            "variable_assignment" if command.words.is_empty() => {
                let assigned = value(part);
                command.env.extend(
                    assigned.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
                );
            }
            "file_redirect" => {
                let parts = children(part);
                let operator =
                    parts.iter().find(|part| !part.is_named()).map_or("", |operator| operator.kind());
                let mut words = parts.into_iter().filter(|part| is_word(*part)).map(value);
                let is_file =
                    |path: &String| operator.contains('>') && !(operator == ">&" && path.len() == 1);
                let path = words.next().filter(is_file).filter(|path| !path.starts_with(">("));
                command.redirects.extend(path);
                command.words.extend(words);
            }
            "herestring_redirect" => command.input = children(part).pop().map(value),
            "heredoc_redirect" => {
                for inner in children(part) {
                    if inner.kind() == "heredoc_body" {
                        command.input = Some(words::text(inner, source).to_owned());
                    } else if inner.kind() == "file_redirect" || is_word(inner) {
                        self.add_part(command, inner, source);
                    }
                }
            }
            _ => {
                let (written, word) = (words::text(part, source), value(part));
                if written.starts_with('$') && !written.contains(['\'', '"', '(']) && word != written {
                    command.words.extend(word.split_whitespace().map(str::to_owned));
                } else {
                    command.words.push(word);
                }
            }
        }
    }

    fn finish(&mut self, mut command: Command) -> Flow {
        wrappers::unwrap(&mut command);
        if let Some(feeder) =
            self.commands.last().filter(|last| last.join == Join::Pipe && command.input.is_none())
        {
            command.input = match feeder.program() {
                "echo" | "printf" => Some(feeder.args().join(" ")),
                "cat" => feeder.input.clone(),
                _ => None,
            };
        }
        self.follow_builtin(&command);
        let run = Flow::Run(self.commands.len());
        let inner = wrappers::inner_script(&command)
            .map(|(text, options)| (text, Strictness::default().with(options)));
        if let Some((text, strictness)) = inner {
            return self.inner_shell(command, &text, strictness);
        }
        let name = command.words.first().map_or("", String::as_str);
        let call = |(_, body): &(String, Rc<Flow>)| Flow::Call(Rc::clone(body));
        let flow = match self.functions.iter().rfind(|function| function.0 == name) {
            Some(function) => Flow::Sequence(vec![run, call(function)]),
            // A name that is computed may be that of any function.
            None if name.contains('$') => {
                Flow::AnyOf(self.functions.iter().take(MAX_DEPTH).map(call).chain([run]).collect())
            }
            None => run,
        };
        let side = wrappers::side_script(&command).map(|text| (command.clone(), text));
        self.commands.push(command);
        match side {
            Some((outer, text)) => {
                let outer = Command { redirects: Vec::new(), ..outer };
                Flow::Sequence(vec![flow, self.inner_shell(outer, &text, Strictness::default())])
            }
            None => flow,
        }
    }

    fn inner_shell(&mut self, mut shell: Command, text: &str, strictness: Strictness) -> Flow {
        let (outer_line, first) = (self.outer_line.replace(shell.line), self.commands.len());
        let flow = self.scoped(|this| {
            this.scope.dir = mem::take(&mut shell.dir);
            this.scope.exports = mem::take(&mut shell.env);
            this.script(text)
        });
        self.outer_line = outer_line;
        shell.wrappers.push(shell.program().to_owned());
        if let Some(first) = self.commands.get_mut(first) {
            first.wrappers.splice(..0, shell.wrappers);
        }
        if let Some(last) = self.commands[first..].last_mut() {
            last.redirects.append(&mut shell.redirects);
        }
        Flow::Shell(strictness, flow)
    }

    fn follow_builtin(&mut self, command: &Command) {
        let scope = &mut self.scope;
        let operand =
            command.args().iter().map(String::as_str).find(|word| *word == "-" || !word.starts_with('-'));
        match (command.program(), operand) {
            ("cd", Some("-")) | ("popd", _) => mem::swap(&mut scope.dir, &mut scope.previous_dir),
            ("cd" | "pushd", target) => {
                let dir = resolve(&scope.dir, target.unwrap_or("~"));
                scope.previous_dir = mem::replace(&mut scope.dir, dir);
            }
            ("export", _) => {
                for (name, value) in command.args().iter().filter_map(|word| wrappers::assignment(word)) {
                    self.variables.insert(name.to_owned(), value.to_owned());
                    if scope.exports.len() < MAX_EXPORTS {
                        scope.exports.push((name.to_owned(), value.to_owned()));
                    }
                }
            }
            _ => {}
        }
    }
}
