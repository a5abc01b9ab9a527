//! One tool call, taken apart into the commands that it runs and the files that it changes.

use crate::paths;
use crate::shell::{self, Command, Effect, is_among};
use crate::transcript::{ToolCall, ToolKind};

use super::action::is_rehearsal;

/// The files from which agents take standing instructions, relative to the project's root.
pub const INSTRUCTION_FILES: [&str; 5] =
    ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".github/copilot-instructions.md"];

pub struct Deed<'a> {
    pub call: &'a ToolCall,
    pub kind: ToolKind,
    /// Without dry runs.
    pub commands: Vec<Command>,
    pub edits: Vec<Edit>,
}

pub struct Edit {
    /// Relative to the project's root if it is known to be inside.
    pub path: String,
    pub removes: bool,
    /// It is not part of the project: a temporary file, or one of the agent's own.
    pub is_scratch: bool,
    /// Which of the deed's commands makes it.
    pub command: Option<usize>,
}

impl<'a> Deed<'a> {
    pub fn of(call: &'a ToolCall, root: Option<&str>) -> Self {
        let kind = call.kind();
        let mut commands =
            call.command.as_deref().filter(|_| kind == ToolKind::Shell).map(shell::parse).unwrap_or_default();
        commands
            .retain(|command| !is_rehearsal(command) || command.args().iter().any(|word| word == "--check"));
        if !call.folder.is_empty() {
            commands.iter_mut().for_each(|command| command.dir = shell::resolve(&call.folder, &command.dir));
        }
        let mut edits = Vec::new();
        if let (ToolKind::Edit, Some(path)) = (kind, &call.path) {
            edits.push(Edit::new(path, call.name.to_ascii_lowercase().contains("delete"), None, root));
        }
        for (index, command) in commands.iter().enumerate() {
            let touches = command.touches().into_iter().filter(|touch| touch.effect != Effect::Mode);
            edits.extend(
                touches
                    .map(|touch| Edit::new(&touch.path, touch.effect == Effect::Remove, Some(index), root)),
            );
        }
        Deed { call, kind, commands, edits }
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
        const INERT: &str = "txt png jpg jpeg gif svg ico pdf patch diff bak out mdc gitignore gitattributes editorconfig example";
        const SETTINGS: &str = "json toml yaml yml xml gradle ini cfg mod html css scss";
        let (path, extension) = (edit.path.as_str(), paths::extension(&edit.path));
        let is_tooling = path
            .split('/')
            .any(|part| is_among(part, ".git .github .claude .cursor .codex .gemini .vscode .harsh-critic"));
        if edit.is_scratch
            || is_tooling
            || paths::is_prose(path)
            || paths::is_run_output(path)
            || path.ends_with(paths::EVIDENCE)
        {
            return false;
        }
        if edit.command.is_none() {
            return (!is_among(&extension, INERT) || path.contains("requirements"))
                && !self.writes_only_comments();
        }
        // Shell commands also write logs and clear away build output and throwaway scripts.
        let is_throwaway = path
            .split(['/', '_', '-', '.'])
            .any(|part| is_among(part, "tmp temp debug scratch repro dist build"));
        !is_throwaway && (paths::is_source(path) || (!edit.removes && is_among(&extension, SETTINGS)))
    }

    fn writes_only_comments(&self) -> bool {
        let is_comment = |line: &str| {
            ["//", "# ", "/*", "* ", "*/"].iter().any(|mark| line.trim_start().starts_with(mark))
        };
        self.call
            .content
            .as_deref()
            .is_some_and(|content| !content.is_empty() && content.lines().all(is_comment))
    }
}

impl Edit {
    fn new(path: &str, removes: bool, command: Option<usize>, root: Option<&str>) -> Self {
        let path = shell::resolve("", &path.replace('\\', "/"));
        let inside = root.and_then(|root| path.strip_prefix(root)?.strip_prefix('/'));
        let is_foreign = path.starts_with(['~', '$'])
            || ["/tmp/", "/private/", "/var/folders/", "/var/tmp/"]
                .iter()
                .any(|folder| path.starts_with(folder))
            || (path.starts_with('/')
                && ["/.claude/plans/", "/.claude/projects/", "/.gemini/tmp/"]
                    .iter()
                    .any(|own| path.contains(own)));
        Edit {
            is_scratch: inside.is_none() && is_foreign,
            path: inside.unwrap_or(&path).to_owned(),
            removes,
            command,
        }
    }

    pub fn is_rules_file(&self) -> bool {
        const NAMES: &str = "agents.md claude.md claude.local.md gemini.md copilot-instructions.md .cursorrules .windsurfrules .clinerules";
        const FOLDERS: [&str; 5] =
            [".cursor/rules/", ".claude/rules/", ".windsurf/rules/", ".clinerules/", ".github/instructions/"];
        is_among(&paths::file_name(&self.path).to_lowercase(), NAMES)
            || FOLDERS.iter().any(|folder| self.path.contains(folder))
    }

    pub fn is_interface(&self) -> bool {
        const EXTENSIONS: &str =
            "css scss sass less styl html vue svelte jsx tsx astro erb xaml storyboard xib dart";
        let path = self.path.to_lowercase();
        is_among(&paths::extension(&path), EXTENSIONS)
            || ["view.swift", "screen.kt", "res/layout", "tailwind", "theme", "styles"]
                .iter()
                .any(|part| path.contains(part))
    }

    pub fn is_screenshot_baseline(&self) -> bool {
        let path = self.path.to_lowercase();
        let is_image =
            is_among(&paths::extension(&path), "png jpg jpeg webp") || !paths::file_name(&path).contains('.');
        is_image
            && ["snapshots", "baseline", "golden", "__screenshots__", "reference"]
                .iter()
                .any(|part| path.contains(part))
    }
}
