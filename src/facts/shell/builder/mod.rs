//! Walks the syntax tree, and builds the list of commands and the flow between them.

mod simple;

use std::mem;
use std::rc::Rc;

use tree_sitter::Node;

use super::budget::Budget;
use super::flow::Flow;
use super::syntax::{Link, is_plain, is_word, links, syntax_tree};
use super::words::{self, Variables, children};
use super::{Command, Join, Script};
use crate::base::words::is_among;

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 100;
const MAX_COMMANDS: usize = 20_000;

pub fn script(text: &str) -> Script {
    let mut builder = Builder {
        commands: Vec::new(),
        is_complete: true,
        scope: Scope::default(),
        variables: Variables::new(),
        functions: Vec::new(),
        depth: 0,
        outer_line: None,
        budget: Budget::default(),
    };
    let flow = builder.script(text);
    Script { commands: builder.commands, is_complete: builder.is_complete, flow }
}

/// What a subshell keeps to itself.
#[derive(Clone, Default)]
struct Scope {
    dir: String,
    previous_dir: String,
    exports: Vec<(String, String)>,
}

impl Scope {
    /// In bytes. Each command and each subshell gets a copy.
    fn size(&self) -> usize {
        let exports: usize = self.exports.iter().map(|(name, value)| name.len() + value.len()).sum();
        self.dir.len() + self.previous_dir.len() + exports
    }
}

struct Builder {
    commands: Vec<Command>,
    is_complete: bool,
    scope: Scope,
    variables: Variables,
    functions: Vec<(String, Rc<Flow>)>,
    depth: usize,
    /// The line of the `bash -c` whose script is being read.
    outer_line: Option<usize>,
    budget: Budget,
}

fn one_or(mut flows: Vec<Flow>, many: fn(Vec<Flow>) -> Flow) -> Flow {
    if flows.len() == 1 { flows.remove(0) } else { many(flows) }
}

impl Builder {
    fn script(&mut self, text: &str) -> Flow {
        self.is_complete &= text.len() <= MAX_BYTES;
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        if is_plain(text) {
            let words = text.split_ascii_whitespace().map(str::to_owned).collect();
            return self.deeper(|this| this.finish(Command { words, ..this.blank_command(1) }));
        }
        let Some(tree) = syntax_tree(text, &self.budget) else {
            self.is_complete = false;
            return Flow::Unknown;
        };
        self.is_complete &= !tree.root_node().has_error();
        self.block(&children(tree.root_node()), text)
    }

    fn deeper(&mut self, build: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.depth >= MAX_DEPTH || self.commands.len() >= MAX_COMMANDS || self.budget.is_spent() {
            self.is_complete = false;
            return Flow::Unknown;
        }
        self.depth += 1;
        let flow = build(self);
        self.depth -= 1;
        flow
    }

    fn scoped(&mut self, build: impl FnOnce(&mut Self) -> Flow) -> Box<Flow> {
        self.budget.spend_on_bytes(self.scope.size());
        let scope = self.scope.clone();
        let flow = self.deeper(build);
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
}
