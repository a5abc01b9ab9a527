//! Pipelines in YAML. The services differ in layout but share their words, so one walk reads them all.

use super::{ERREXIT, Reason, Recipe, Step, UNKNOWN, fill_in};
use crate::base::words::{holds_any, is_among};
use crate::base::yaml::{self, Node};
use crate::facts::automation::formats::flatten_yaml;
use crate::facts::shell::{Strictness, resolve};

const COMMAND_KEYS: &[&str] = &[
    "run", "script", "command", "commands", "cmd", "cmds", "bash", "pwsh", "powershell", "before_script",
    "after_script", "after_success", "entry",
];

/// Actions that run a tool, and the command that each stands for.
const ACTIONS: [(&str, &str); 9] = [
    ("golangci-lint-action", "golangci-lint run"),
    ("ruff-action", "ruff check"),
    ("pre-commit/action", "pre-commit run"),
    ("clippy", "cargo clippy"),
    ("actions-rs/cargo", "cargo"),
    ("gradle-build-action", "gradle"),
    ("Maven@", "mvn"),
    ("Gradle@", "gradle"),
    ("DotNetCoreCLI@", "dotnet"),
];

/// An action that prepares or publishes, and so checks nothing.
fn is_chore(action: &str) -> bool {
    const WORDS: &[&str] = &[
        "setup", "install", "cache", "toolchain", "upload", "codecov", "coveralls", "login", "publish",
        "release",
    ];
    let action = action.to_ascii_lowercase();
    let may_check = ["./", ".yml", ".yaml", "test", "lint"].iter().any(|part| action.contains(part));
    !may_check && (action.starts_with("actions/") || holds_any(&action, WORDS))
}

struct Walk<'a> {
    text: &'a str,
    is_actions: bool,
    steps: Vec<Step>,
}

pub fn steps(path: &str, text: &str) -> Vec<Step> {
    let mut walk = Walk { text, is_actions: path.contains("/workflows/"), steps: Vec::new() };
    // GitHub's default shell has no pipefail. These services turn it on.
    let pipefail = path.contains("gitlab") || path.contains("circleci");
    let context = Step { strictness: Strictness { pipefail, ..ERREXIT }, ..Step::default() };
    for root in yaml::parse(text).iter().flat_map(Node::items) {
        let context = Step { why_ignored: root.get("on").and_then(never_triggered), ..context.clone() };
        if path.contains("gitlab") {
            let mut included = Vec::new();
            root.get("include")
                .iter()
                .for_each(|include| flatten_yaml(include, &mut Vec::new(), &mut included));
            walk.steps.extend(
                included.into_iter().map(|file| Step::new(format!("{UNKNOWN} {}", file.value), file.line)),
            );
            for (_, job) in
                root.pairs().filter(|(name, _)| !name.starts_with('.') || text.contains(&format!("[{name},")))
            {
                walk.visit(&extended(job, root, 0), &context);
            }
        } else if let Some((jobs, workflows)) = root.get("jobs").zip(root.get("workflows")) {
            let mut used = Vec::new();
            flatten_yaml(workflows, &mut Vec::new(), &mut used);
            for (name, job) in jobs.pairs() {
                let is_used = used.iter().any(|entry| entry.keys.get(2).unwrap_or(&entry.value) == name);
                walk.visit(
                    job,
                    &Step {
                        why_ignored: (!is_used).then(|| Reason::plain("no workflow runs its job")),
                        ..context.clone()
                    },
                );
            }
            root.get("commands").iter().for_each(|commands| walk.visit(commands, &context));
        } else {
            walk.visit(root, &context);
        }
    }
    walk.steps
}

pub fn taskfile(text: &str) -> Vec<Recipe> {
    let root = yaml::parse(text);
    let tasks = root.iter().flat_map(Node::items).filter_map(|root| root.get("tasks")).flat_map(Node::pairs);
    let recipe = |(name, task): (&str, &Node)| {
        let mut walk = Walk { text, is_actions: false, steps: Vec::new() };
        let calls = ["deps", "cmds"]
            .into_iter()
            .flat_map(|key| task.get(key).into_iter().flat_map(Node::items).map(move |item| (key, item)));
        for (key, item) in calls {
            if let Some(Node::Text(name, line)) = item.get("task").or(Some(item).filter(|_| key == "deps")) {
                walk.steps.push(Step::new(format!("task {name}"), *line));
            }
        }
        walk.commands(task, &Step { strictness: ERREXIT, ..Step::default() });
        Recipe { name: name.to_owned(), steps: walk.steps }
    };
    tasks.map(recipe).collect()
}

/// A GitLab job with what it inherits through `extends`.
fn extended(job: &Node, root: &Node, depth: usize) -> Node {
    let names = job.get("extends").into_iter().flat_map(Node::items).take(4).filter(|_| depth < 4);
    names
        .filter_map(|name| root.pairs().find(|(key, _)| *key == name.text()))
        .fold(job.clone(), |job, (_, parent)| job.inheriting(&extended(parent, root, depth + 1)))
}

fn never_triggered(on: &Node) -> Option<Reason> {
    let ignores_all = |filter: &Node| {
        let mut ignored = ["paths-ignore", "branches-ignore"]
            .into_iter()
            .filter_map(|key| filter.get(key))
            .flat_map(Node::items);
        ignored.any(|pattern| is_among(pattern.text(), &["**", "**/*"]))
    };
    let is_for_releases = |filter: &Node| {
        filter.get("tags").is_some() && filter.pairs().all(|(key, _)| !key.starts_with("branches"))
    };
    let events = on
        .pairs()
        .filter(|(_, filter)| !ignores_all(filter) && !is_for_releases(filter))
        .map(|(event, _)| event);
    let mut events = events.chain(on.items().iter().map(Node::text));
    let is_automatic = events
        .any(|event| !event.is_empty() && !is_among(event, &["workflow_dispatch", "schedule", "release"]));
    (!is_automatic).then(|| Reason::plain("no push or pull request triggers its workflow"))
}

fn constant(expression: &str) -> Option<bool> {
    let plain =
        expression.trim_start_matches("${{").trim_end_matches("}}").to_ascii_lowercase().replace(' ', "");
    let is_false = |term| is_among(term, &["false", "0", "!true", "1==0", "0==1", "1==2", "!always()"]);
    if !plain.contains("||") && plain.split("&&").any(is_false) {
        Some(false)
    } else {
        (plain == "true").then_some(true)
    }
}

impl Walk<'_> {
    /// The setting with which a job or a step never runs, or may fail freely.
    fn switched_off(&self, node: &Node) -> Option<Reason> {
        let is_manual = |node: &Node| is_among(node.text_at("when"), &["manual", "never"]);
        let is_judged_later = || self.text.contains(&format!("steps.{}.outcome", node.text_at("id")));
        let (key, value) = node.pairs().find(|(key, value)| match *key {
            "continue-on-error" => constant(value.text()) == Some(true) && !is_judged_later(),
            "continueOnError" | "allow_failure" | "allow_failures" | "soft_fail" | "ignore_error"
            | "skip" => constant(value.text()) == Some(true),
            "if" | "condition" | "enabled" => constant(value.text()) == Some(false),
            "when" | "trigger" => {
                is_among(value.text(), &["manual", "never", "false"]) && node.get("if").is_none()
            }
            "failure" => value.text() == "ignore",
            "rules" => value.items().iter().all(is_manual),
            "stages" => value.items().len() == 1 && value.items()[0].text() == "manual",
            _ => false,
        })?;
        Some(match value.text() {
            "" => Reason::quoting("its {} never run it unasked", key),
            text => Reason::quoting("it has {}", &format!("{key}: {text}")),
        })
    }

    fn visit(&mut self, node: &Node, context: &Step) {
        if let Node::List(items) = node {
            return items.iter().for_each(|item| self.visit(item, context));
        }
        let mut context = Step {
            why_ignored: context.why_ignored.clone().or_else(|| self.switched_off(node)),
            ..context.clone()
        };
        for holder in
            [node.get("defaults").and_then(|defaults| defaults.get("run")), Some(node)].into_iter().flatten()
        {
            if let Some(dir) =
                ["working-directory", "workingDirectory", "dir"].iter().find_map(|key| holder.get(key))
            {
                context.dir = resolve("", &fill_in(dir.text(), "${{", "}}", |_| UNKNOWN.to_owned()));
            }
            context.strictness = match holder.text_at("shell") {
                "" => context.strictness,
                shell if shell.contains("{0}") => {
                    Strictness::default().with(&shell.split(' ').collect::<Vec<_>>())
                }
                shell => Strictness { pipefail: shell != "sh", ..ERREXIT },
            };
        }
        if self.read_action(node, &context) {
            return;
        }
        for (key, value) in node.pairs() {
            if is_among(key, COMMAND_KEYS) || key.ends_with("_script") {
                self.commands(value, &context);
            } else if key != "env" && !(self.is_actions && key == "on") {
                self.visit(value, &context);
            }
        }
    }

    fn commands(&mut self, node: &Node, context: &Step) {
        for item in node.items() {
            match item {
                Node::Text(script, line) => {
                    let unknown = |_: &str| UNKNOWN.to_owned();
                    let script = [("${{", "}}"), ("{{", "}}"), ("<< ", " >>")]
                        .iter()
                        .fold(script.to_string(), |script, (open, close)| {
                            fill_in(&script, open, close, unknown)
                        });
                    self.steps.push(Step { script, line: *line, ..context.clone() });
                }
                Node::List(_) => self.commands(item, context),
                Node::Map(_) => self.visit(item, context),
            }
        }
    }

    /// Reads an action, an Azure task or a pre-commit hook as the command that it stands for.
    /// Returns whether that is all there is to the node.
    fn read_action(&mut self, node: &Node, context: &Step) -> bool {
        let is_hook = self.text.contains("repos:") && node.get("entry").is_none();
        let keys = if is_hook { &["id"][..] } else { &["uses", "task", "template"] };
        let Some(Node::Text(name, line)) = keys.iter().find_map(|key| node.get(key)) else { return false };
        let inputs = node.get("with").or(node.get("inputs")).unwrap_or(node);
        let words = ["command", "goals", "tasks", "arguments", "args", "options"]
            .into_iter()
            .filter_map(|key| inputs.get(key));
        let arguments = words.flat_map(Node::items).map(Node::text).collect::<Vec<_>>().join(" ");
        let known = ACTIONS.iter().find(|(action, _)| name.contains(action));
        let script = match known {
            Some((_, command)) => {
                format!("{command} {}", fill_in(&arguments, "${{", "}}", |_| UNKNOWN.to_owned()))
            }
            None if is_hook && name.starts_with("ruff") => {
                format!("ruff {} {arguments}", if name.ends_with("format") { "format" } else { "check" })
            }
            None if is_hook => format!("{name} {arguments}"),
            None if is_chore(name) => return false,
            None => format!("{UNKNOWN} {}", name.split('@').next().unwrap_or(name)),
        };
        self.steps.push(Step { script, line: *line, ..context.clone() });
        known.is_some()
    }
}
