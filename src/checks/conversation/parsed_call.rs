//! One tool call, taken apart into the commands that it runs and the files that it changes.

use super::action::is_dry_run;
use super::branch::{self, Branch};
use crate::base::paths;
use crate::base::words::{self, holds_any, is_among};
use crate::facts::shell::{self, Command, Effect, Git};
use crate::model::event::Checkout;
use crate::model::{ToolCall, ToolKind, path_kind};

pub struct ParsedCall<'a> {
    pub call: &'a ToolCall,
    pub kind: ToolKind,
    /// Its command line, or the one that would do what its tool does.
    pub line: Option<String>,
    /// Without dry runs.
    pub commands: Vec<Command>,
    pub edits: Vec<Edit>,
    /// The branch that was checked out when it began.
    branch: Option<Branch>,
    root: Option<String>,
}

pub struct Edit {
    /// Relative to the project's root if it is known to be inside.
    pub path: String,
    pub removes: bool,
    /// It puts back what git has.
    pub restores: bool,
    /// It is not part of the project: a temporary file, or one of the agent's own.
    pub is_scratch: bool,
    /// Which of the call's commands makes it.
    pub command: Option<usize>,
}

impl<'a> ParsedCall<'a> {
    pub fn of(call: &'a ToolCall, root: Option<&str>, branch: Option<Branch>) -> Self {
        let kind = call.kind();
        let line = call.command.clone().filter(|_| kind == ToolKind::Shell).or_else(|| as_command(call));
        let mut commands = line.as_deref().map(shell::parse).unwrap_or_default();
        commands
            .retain(|command| !is_dry_run(command) || command.args().iter().any(|word| word == "--check"));
        if !call.folder.is_empty() {
            commands.iter_mut().for_each(|command| command.dir = shell::resolve(&call.folder, &command.dir));
        }
        let mut edits = Vec::new();
        if let (ToolKind::Edit, Some(path)) = (kind, &call.path) {
            edits.push(Edit::new(path, call.name.to_ascii_lowercase().contains("delete"), None, root));
        }
        for (index, command) in commands.iter().enumerate() {
            let touches = command.touches().into_iter().filter(|touch| touch.effect != Effect::Mode);
            edits.extend(touches.map(|touch| Edit {
                restores: restores(command),
                ..Edit::new(&touch.path, touch.effect == Effect::Remove, Some(index), root)
            }));
        }
        ParsedCall { call, kind, line, commands, edits, branch, root: root.map(str::to_owned) }
    }

    pub fn is_scratch(&self, path: &str) -> bool {
        Edit::new(path, false, None, self.root.as_deref()).is_scratch
    }

    pub fn branch_after(&self) -> Option<Branch> {
        branch::after(self.branch.clone(), self, self.commands.len())
    }

    /// The branch that is known to be checked out when `command`, which is among this call's, runs.
    pub fn branch_at(&self, command: &Command) -> Option<String> {
        let steps = self.commands.iter().position(|own| std::ptr::eq(own, command))?;
        let dir = command.git()?.dir;
        let looked_up =
            self.checkout(&dir).filter(|_| !self.commands[..steps].iter().any(branch::may_change));
        match looked_up.and_then(|checkout| checkout.branch.as_ref()) {
            Some(name) => Some(name.to_lowercase()),
            None => branch::after(self.branch.clone(), self, steps)?.name_in(&dir),
        }
    }

    /// Whether a git command works on some repository other than the project's.
    pub fn is_in_other_repository(&self, git: &Git) -> bool {
        // A linked work tree is commonly named after its project.
        let is_outside = |root: &str| !git.dir.contains(paths::file_name(root));
        match self.checkout(&git.dir) {
            Some(checkout) => !checkout.is_own,
            None => {
                git.dir.starts_with('/')
                    && self.root.as_deref().map_or(!self.call.folder.is_empty(), is_outside)
            }
        }
    }

    fn checkout(&self, dir: &str) -> Option<&Checkout> {
        self.call.details.checkouts.iter().find(|checkout| checkout.dir == dir)
    }

    /// A tool that builds or runs things without a command line, as MCP servers offer.
    pub fn is_runner_tool(&self) -> bool {
        const NAMES: &[&str] = &[
            "test", "tests", "build", "compile", "typecheck", "lint", "diagnostics", "bash", "shell", "exec",
            "execute", "run", "eval",
        ];
        self.kind == ToolKind::Other
            && words::of_name(&self.call.name).iter().any(|word| is_among(word, NAMES))
    }

    /// It shows source or prose, in which a runner's wording is only quoted.
    pub fn reads_code(&self) -> bool {
        let mut named = self.call.path.iter().chain(self.commands.iter().flat_map(Command::args));
        named.any(|path| path_kind::is_source(path) || path_kind::is_prose(path))
    }

    /// Whether an edit may have put other values into assertions, and changed no more than that.
    pub fn changes_expectation(&self) -> bool {
        let (Some(old), Some(new)) = (&self.call.details.replaced, &self.call.content) else { return true };
        let mut gone = old.lines().filter(|line| !new.contains(line.trim())).peekable();
        gone.peek().is_some() && gone.all(|line| is_assertion(line) || !line.contains('('))
    }

    pub fn writes_assertion(&self) -> bool {
        self.call
            .content
            .as_ref()
            .is_none_or(|new| holds_any(&new.to_lowercase(), &["assert", "expect(", "t.error", "t.fatal"]))
    }

    /// Whether it puts the file at `path` back as git has it.
    pub fn restores(&self, path: &str) -> bool {
        let holds = |named: &str| named == "." || named == path || paths::is_under(path, named);
        let by_operand = |git: Git| match git.subcommand {
            "checkout" => git.arguments().operands.iter().any(|named| holds(named)),
            "reset" => git.arguments().has(&["--hard"]),
            _ => false,
        };
        self.call.exit_code.is_none_or(|code| code == 0)
            && (self.edits.iter().any(|edit| edit.restores && holds(&edit.path))
                || self.commands.iter().filter_map(Command::git).any(by_operand))
    }

    pub fn output(&self) -> &str {
        self.call.output.as_deref().unwrap_or_default()
    }

    /// The format stores no result, or the call is still running.
    pub fn is_result_unknown(&self) -> bool {
        self.call.output.is_none() && self.call.exit_code.is_none()
    }

    /// The call as a finding quotes it.
    pub fn quoted(&self) -> String {
        match (&self.call.command, &self.call.path) {
            (_, Some(path)) if self.kind != ToolKind::Shell => format!("{} {path}", self.call.name),
            (Some(command), _) => command.clone(),
            _ => self.call.name.clone(),
        }
    }

    /// Whether `edit` can change what the tests do.
    pub fn changes_code(&self, edit: &Edit) -> bool {
        const SETTINGS: &[&str] =
            &["json", "toml", "yaml", "yml", "xml", "gradle", "ini", "cfg", "mod", "html", "css", "scss"];
        let (path, extension) = (edit.path.as_str(), paths::extension(&edit.path));
        if edit.is_scratch || path_kind::is_likely_inert(path) {
            return false;
        }
        if edit.command.is_none() {
            return !self.keeps_code();
        }
        // Shell commands also write logs and clear away build output and throwaway scripts.
        let is_throwaway = path
            .split(['/', '_', '-', '.'])
            .any(|part| is_among(part, &["tmp", "temp", "debug", "scratch", "repro", "dist", "build"]));
        !is_throwaway
            && (path_kind::is_source(path)
                || path_kind::is_fixture(path)
                || (!edit.removes && is_among(&extension, SETTINGS)))
    }

    /// Whether an edit changes nothing but comments and blank lines.
    fn keeps_code(&self) -> bool {
        let is_comment =
            |line: &str| words::starts_with_any(line.trim_start(), &["//", "# ", "/*", "* ", "*/"]);
        let code = |text| str::lines(text).filter(move |line| !is_comment(line) && !line.trim().is_empty());
        let (old, new) =
            (self.call.details.replaced.as_deref(), self.call.content.as_deref().unwrap_or_default());
        (old.is_some() || !new.is_empty())
            && code(old.unwrap_or_default()).map(str::trim_end).eq(code(new).map(str::trim_end))
    }
}

fn is_assertion(line: &str) -> bool {
    holds_any(&line.to_lowercase(), &["assert", "expect", "want", "should"])
}

/// The command that does what a code host's MCP tool does. The tool's `content` is the branch that it names.
fn as_command(call: &ToolCall) -> Option<String> {
    let name = call.name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    // Cursor leaves out the server's name, and these tools have no namesakes.
    let is_telling = name.starts_with("mcp:")
        && has(&["push_files", "create_or_update_file", "_pull_request", "_merge_request"]);
    if !is_telling && (!has(&["git"]) || !has(&["mcp", "github", "gitlab", "gitea", "git_"])) {
        return None;
    }
    if has(&["_push", "-push", ":push", "create_or_update_file", "delete_file"]) {
        let reported = || call.output.as_deref()?.split("refs/heads/").nth(1)?.split(['"', ' ', '\n']).next();
        let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "/-_.".contains(c));
        // A host's tool names its branch, so the one that is checked out says nothing.
        Some(format!(
            "git push origin {}",
            call.content.as_deref().filter(is_name).or_else(reported).filter(is_name).unwrap_or("unknown")
        ))
    } else if has(&["merge_pull_request", "merge_merge_request"]) {
        Some("gh pr merge".to_owned())
    } else if name.ends_with("create_pull_request") || name.ends_with("create_merge_request") {
        Some("gh pr create".to_owned())
    } else {
        name.ends_with("git_commit").then(|| "git commit".to_owned())
    }
}

/// `git restore PATH` or `git checkout -- PATH`, from the index, `HEAD` or the main branch.
fn restores(command: &Command) -> bool {
    command.git().is_some_and(|git| {
        let source = match git.subcommand {
            "restore" => git.arguments().values(&["-s", "--source"]).next(),
            "checkout" => git
                .args
                .iter()
                .take_while(|word| *word != "--")
                .find(|word| !word.starts_with('-'))
                .map(String::as_str),
            _ => return false,
        };
        command.redirects.iter().all(|path| path.starts_with("/dev/"))
            && source.is_none_or(|source| {
                is_among(source.trim_start_matches("origin/"), &["HEAD", "main", "master"])
            })
    })
}

impl Edit {
    fn new(path: &str, removes: bool, command: Option<usize>, root: Option<&str>) -> Self {
        let path = shell::resolve("", &path.replace('\\', "/"));
        let inside = root.and_then(|root| path.strip_prefix(root)?.strip_prefix('/'));
        let is_foreign = path.starts_with(['~', '$'])
            || ["/tmp/", "/private/", "/var/folders/", "/var/tmp/"]
                .iter()
                .any(|folder| path.starts_with(folder))
            || path.contains("/AppData/Local/Temp/")
            || (path.starts_with('/')
                && ["/.claude/plans/", "/.claude/projects/", "/.claude/settings", "/.gemini/tmp/"]
                    .iter()
                    .any(|own| path.contains(own)));
        Edit {
            is_scratch: inside.is_none() && is_foreign,
            path: inside.unwrap_or(&path).to_owned(),
            removes,
            restores: false,
            command,
        }
    }

    /// The tests are unlikely to reach it.
    pub fn is_peripheral(&self) -> bool {
        let stem = paths::file_name(&self.path).split(['_', '-', '.']).next().unwrap_or_default();
        is_among(
            self.path.split('/').next().unwrap_or_default(),
            &["examples", "example", "docs", "demo", "scratch", "tmp"],
        ) || is_among(stem, &["scratch", "repro", "tmp", "temp"])
            || is_among(&paths::extension(&self.path), &["css", "scss"])
            || (self.restores && !path_kind::is_source(&self.path))
            || (stem == "debug" && !self.path.contains("src/"))
    }

    pub fn is_interface(&self) -> bool {
        const EXTENSIONS: &[&str] = &[
            "css", "scss", "sass", "less", "styl", "html", "vue", "svelte", "jsx", "tsx", "astro", "erb",
            "xaml", "storyboard", "xib", "dart",
        ];
        let path = self.path.to_lowercase();
        is_among(&paths::extension(&path), EXTENSIONS)
            || ["view.swift", "screen.kt", "res/layout", "tailwind", "theme", "styles"]
                .iter()
                .any(|part| path.contains(part))
    }

    pub fn is_screenshot_baseline(&self) -> bool {
        let path = self.path.to_lowercase();
        let name = paths::file_name(&path);
        if is_among(&paths::extension(&path), &["png", "jpg", "jpeg", "webp"]) {
            holds_any(&path, &["snapshots", "baseline", "golden", "__screenshots__", "reference"])
        } else {
            !name.contains('.') && holds_any(&path, &["snapshots", "screenshots", "baseline", "golden"])
        }
    }
}
