//! One simple command: its words and redirections, the scripts that it runs, and what it does to the shell.

use std::mem;
use std::rc::Rc;

use tree_sitter::Node;

use super::{Builder, one_or};
use crate::base::words::is_among;
use crate::facts::shell::flow::{Flow, Strictness};
use crate::facts::shell::syntax::is_word;
use crate::facts::shell::words::{self, children};
use crate::facts::shell::{Command, Join, resolve, wrappers};

const MAX_EXPORTS: usize = 64;
/// How many functions a computed name is taken to stand for.
const MAX_CANDIDATES: usize = 100;
/// Each word is an allocation, however short.
const WORDS_PER_STEP: usize = 8;

impl Builder {
    pub(super) fn blank_command(&self, line: usize) -> Command {
        let (dir, env) = (self.scope.dir.clone(), self.scope.exports.clone());
        Command { dir, env, line: self.outer_line.unwrap_or(line), ..Command::default() }
    }

    pub(super) fn simple(&mut self, parts: &[Node], source: &str) -> Flow {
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

    pub(super) fn finish(&mut self, mut command: Command) -> Flow {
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
        self.charge(&command);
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
                Flow::AnyOf(self.functions.iter().take(MAX_CANDIDATES).map(call).chain([run]).collect())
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

    /// Variables, exports and pipes can make a command far larger than its text.
    fn charge(&self, command: &Command) {
        let words: usize = command.words.iter().map(String::len).sum();
        let input = command.input.as_ref().map_or(0, String::len);
        self.budget.spend_on_bytes(words + input + self.scope.size() + size_of_val(&self.functions[..]));
        self.budget.spend(command.words.len() / WORDS_PER_STEP);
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
