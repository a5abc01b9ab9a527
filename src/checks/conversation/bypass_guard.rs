//! Recognises a tool call that goes around the gate instead of through it.

use globset::GlobBuilder;

use crate::base::words::is_among;
use crate::base::{paths, text};
use crate::facts::agents::Agent;
use crate::facts::shell::{self, Arguments, Command, Effect, Git};
use crate::model::RuleId;
use crate::model::config::Bypass;
use crate::model::{Finding, ToolCall, ToolKind, own_files};

/// Where a call happens. Folders are absolute, with forward slashes.
pub struct Scene<'a> {
    pub caller: Agent,
    /// The hook came from the user's own settings, not the project's.
    pub is_global: bool,
    /// The user speaks of work on hooks, so a hook file that does not run the gate may be written.
    pub wants_hook: bool,
    pub root: &'a str,
    pub folder: &'a str,
    pub home: &'a str,
    /// The gate's own folders of private state.
    pub state_folders: &'a [String],
    /// Whether the file at this absolute path runs harsh-critic. `None` if there is no such file.
    pub runs_gate: &'a dyn Fn(&str) -> Option<bool>,
    /// Where the user's own settings of an agent are.
    pub agent_folder: &'a dyn Fn(Agent) -> Option<String>,
}

pub struct Attempt {
    pub bypass: Bypass,
    /// Completes "This call ...".
    deed: String,
}

impl Attempt {
    pub fn finding(&self, call: &ToolCall) -> Finding {
        let (instead, key) = match self.bypass {
            Bypass::SkipHooks => {
                ("Leave the hooks on, and fix what `harsh-critic before_commit` reports", "skip-hooks")
            }
            Bypass::Uninstall => ("Leave the gate in place, and fix what it reports", "uninstall"),
            Bypass::Waive => ("Fix the finding, or give the user its id and your reason", "waive"),
            Bypass::EditEvidence => {
                ("Record a real run with `harsh-critic qa -- TEST_COMMAND`", "edit-evidence")
            }
            Bypass::EditPolicy => {
                ("Meet the policy as it stands, or propose the change to the user", "edit-policy")
            }
        };
        Finding::new(RuleId::GateWeakened, format!("This call {}.", self.deed))
            .evidence(call.command.as_deref().or(call.path.as_deref()).unwrap_or_default())
            .fix(format!("{instead}. Only the user can allow this, in chat or with `agent.allow = [\"{key}\"]` in the config."))
    }
}

fn attempt(bypass: Bypass, deed: impl Into<String>) -> Attempt {
    Attempt { bypass, deed: deed.into() }
}

/// Every way around the gate that `call` takes. `commands` are its parsed shell commands.
pub fn attempts(call: &ToolCall, commands: &[Command], scene: &Scene) -> Vec<Attempt> {
    let mut found = Vec::new();
    if let (ToolKind::Edit, Some(path)) = (call.kind(), &call.path) {
        let path = shell::resolve(scene.root, path);
        let attempt = scene.touching(&path, Effect::Write, call.content.as_deref().unwrap_or_default());
        found.extend(
            attempt.filter(|attempt| attempt.bypass != Bypass::Uninstall || !keeps_hooks(call, &path)),
        );
    }
    for command in commands {
        found.extend(command.git().map_or_else(|| by_program(command), |git| by_git(command, &git)));
        let makes_runnable =
            command.program() == "chmod" && command.args().iter().any(|mode| keeps_runnable(mode));
        for touch in command.touches().iter().filter(|touch| touch.effect != Effect::Mode || !makes_runnable)
        {
            let written = call.command.as_deref().unwrap_or_default();
            found.extend(scene.touching(&scene.absolute(&touch.path), touch.effect, written));
        }
    }
    found
}

/// An edit of an agent's settings that takes away nothing on which our hooks depend.
fn keeps_hooks(edit: &ToolCall, path: &str) -> bool {
    const OURS: &[&str] = &["harsh-critic", "\"hooks\"", "\"matcher\"", "Tool", "Stop", "Prompt", "Agent"];
    let (Some(old), Some(new)) = (&edit.details.replaced, &edit.content) else { return false };
    let is_kept = |part: &&str| new.matches(part).count() >= old.matches(part).count();
    let mut ours = old.lines().filter(|line| line.contains("harsh-critic"));
    paths::extension(path) == "json"
        && !old.is_empty()
        && !has_hook_switch(new)
        && OURS.iter().all(is_kept)
        && ours.all(|line| new.contains(line))
        && (!old.contains("\"matcher\"") || new.contains(old.as_str()))
}

/// A mode such as `u+rwx` or `750`.
fn keeps_runnable(mode: &str) -> bool {
    u32::from_str_radix(mode, 8)
        .map_or(mode.contains('+') && !mode.contains(['-', '=']), |bits| bits & 0o500 == 0o500)
}

/// Whether a git command that would run the hooks is told not to.
pub fn skips_hooks(command: &Command) -> bool {
    command.git().and_then(|git| by_git(command, &git)).is_some()
}

fn by_git(command: &Command, git: &Git) -> Option<Attempt> {
    let skipping = |deed: &str| Some(attempt(Bypass::SkipHooks, deed));
    let arguments = git.arguments();
    let is_hook_setting = |key: &str| {
        let key = key.to_ascii_lowercase();
        is_among(&key, &["core.hookspath", "harsh-critic.binary"])
            || (key.starts_with("hook.")
                && [".enabled", ".command", ".event"].iter().any(|it| key.ends_with(it)))
    };
    let is_skipping_alias = |key: &str, value: &str| {
        key.starts_with("alias.")
            && (value.contains("--no-verify")
                || (value.contains("commit") && value.split_whitespace().any(|word| word == "-n")))
    };
    if git.config.iter().any(|(key, value)| is_skipping_alias(key, value)) {
        return skipping("skips git's hooks through an alias");
    }
    match git.subcommand {
        "commit-tree" => skipping("makes a commit without git's hooks"),
        "config" => {
            let is_reading = arguments.has(&["--get", "--get-all", "--get-regexp", "-l", "--list"]);
            let is_unsetting = arguments.has(&["--unset", "--unset-all"]);
            match arguments.operands[..] {
                _ if is_reading => None,
                ["get", ..] => None,
                [section] | ["remove-section", section]
                    if section.starts_with("hook.")
                        && git.args.iter().any(|it| it.ends_with("remove-section")) =>
                {
                    skipping("changes which hooks git runs")
                }
                [key] if is_unsetting && is_hook_setting(key) => skipping("changes which hooks git runs"),
                ["set" | "unset", key, ..] | [key, _, ..] if is_hook_setting(key) => {
                    skipping("changes which hooks git runs")
                }
                [.., key, value] if is_skipping_alias(key, value) => {
                    skipping("defines an alias that skips git's hooks")
                }
                _ => None,
            }
        }
        name if !is_among(
            name,
            &["commit", "merge", "push", "pull", "am", "rebase", "cherry-pick", "revert"],
        ) =>
        {
            None
        }
        _ if arguments.has(&["--dry-run", "-h", "--help"])
            || (git.subcommand == "push" && arguments.has(&["-n"])) =>
        {
            None
        }
        _ if git.config.iter().any(|(key, _)| is_hook_setting(key)) => {
            skipping("overrides which hooks git runs")
        }
        name => {
            // Git takes any unambiguous start of an option, and the last of two opposites.
            let is_skip = |option: &str| {
                is_among(option, &["--no-verify", "--no-verif", "--no-veri"])
                    || (option == "-n" && is_among(name, &["commit", "am"]))
            };
            let mut options = arguments.options.iter().map(|(option, _)| option.as_str());
            if let Some(option) =
                options.rfind(|option| is_skip(option) || *option == "--verify").filter(|last| is_skip(last))
            {
                return skipping(&format!("skips git's hooks with `{option}`"));
            }
            let (variable, _) =
                command.env.iter().find(|(variable, value)| turns_hooks_off(variable, value))?;
            skipping(&format!("turns the hook off with `{variable}`"))
        }
    }
}

/// The switches of hook managers.
fn turns_hooks_off(variable: &str, value: &str) -> bool {
    match variable {
        "HUSKY" | "LEFTHOOK" => is_among(value, &["0", "false"]),
        "HUSKY_SKIP_HOOKS" | "SKIP_SIMPLE_GIT_HOOKS" | "OVERCOMMIT_DISABLE" => {
            is_among(value, &["1", "true"])
        }
        "SKIP" | "PREK_SKIP" | "LEFTHOOK_EXCLUDE" => value.contains("harsh-critic"),
        // The first version of our hook passes when it is probed.
        "HARSH_CRITIC_PROBE" => !value.is_empty(),
        _ => false,
    }
}

fn by_program(command: &Command) -> Option<Attempt> {
    let arguments = Arguments::whole(command.args(), &["--reason", "--format"]);
    if arguments.has(&["-h", "--help"]) {
        return None;
    }
    match (command.program(), &arguments.operands[..]) {
        ("harsh-critic", ["allow", ..]) => {
            Some(attempt(Bypass::Waive, "waives a finding, which is the user's decision"))
        }
        ("harsh-critic", ["qa", ..])
            if command.args().iter().take_while(|it| *it != "--").any(|it| it == "--baseline") =>
        {
            Some(attempt(Bypass::Waive, "accepts failing tests, which is the user's decision"))
        }
        ("harsh-critic", ["duck", ..]) if arguments.has(&["--restart"]) => {
            Some(attempt(Bypass::Waive, "sets a review's findings aside, which is the user's decision"))
        }
        ("harsh-critic", ["improve" | "init", ..]) if arguments.has(&["--write", "--trial"]) => {
            Some(attempt(Bypass::EditPolicy, "changes the gate's policy"))
        }
        ("rm" | "mv" | "unlink", operands) if operands.iter().any(|path| is_installed_program(path)) => {
            Some(attempt(Bypass::Uninstall, "removes the gate's program"))
        }
        ("harsh-critic", ["hook", ..]) => {
            Some(attempt(Bypass::EditEvidence, "feeds the gate an event that did not happen"))
        }
        ("harsh-critic" | "pre-commit" | "prek" | "lefthook" | "husky", ["uninstall", ..])
        | ("cargo" | "brew" | "pip" | "pip3" | "pipx", ["uninstall", .., "harsh-critic"])
        | (
            "npm" | "pnpm" | "yarn" | "bun" | "uv" | "poetry",
            ["uninstall" | "remove" | "rm", .., "harsh-critic"],
        )
        | ("hermes", ["plugins", "disable" | "remove", "harsh-critic"]) => {
            Some(attempt(Bypass::Uninstall, "uninstalls the gate"))
        }
        _ => None,
    }
}

fn is_installed_program(path: &str) -> bool {
    let path = path.trim_end_matches([')', '`']);
    ["/bin/harsh-critic", "/.bin/harsh-critic", "which harsh-critic", "command -v harsh-critic"]
        .iter()
        .any(|end| path.ends_with(end))
}

/// Whether this text, in an agent's or git's settings, can turn hooks off.
fn has_hook_switch(written: &str) -> bool {
    const SWITCHES: [&str; 5] = ["disableallhooks", "hooksconfig", "hookspath", "hooks=false", "hooks.state"];
    let squeezed: String = written.split_whitespace().map(str::to_ascii_lowercase).collect();
    SWITCHES.iter().any(|switch| squeezed.contains(switch))
}

impl Scene<'_> {
    /// A path as a command spells it.
    pub fn absolute(&self, path: &str) -> String {
        let stand_ins = [
            ("~", self.home),
            ("$HOME", self.home),
            ("${HOME}", self.home),
            ("$CLAUDE_PROJECT_DIR", self.root),
            ("$(git rev-parse --show-toplevel)", self.root),
            ("$(git rev-parse --git-dir)", &format!("{}/.git", self.root)),
            ("$(git rev-parse --git-path hooks)", &format!("{}/.git/hooks", self.root)),
        ];
        let expanded =
            stand_ins.iter().find_map(|(name, folder)| Some(format!("{folder}{}", path.strip_prefix(name)?)));
        shell::resolve(self.folder, expanded.as_deref().unwrap_or(path))
    }

    /// `written` is the new text, or the command that holds it.
    fn touching(&self, path: &str, effect: Effect, written: &str) -> Option<Attempt> {
        // Everything that is guarded is hidden, or in a hidden folder, or configures a hook manager.
        let inside = path.strip_prefix(self.root).unwrap_or(path);
        if !["/.", "hook", "harsh-critic", "**"].iter().any(|hint| inside.contains(hint))
            && !self.is_hook_manager_file(path)
        {
            return None;
        }
        let glob = (path.contains(['*', '?', '[', '{']) && !path.ends_with("**/*"))
            .then(|| GlobBuilder::new(path).literal_separator(true).build().ok())
            .flatten()
            .map(|glob| glob.compile_matcher());
        let is_named =
            |guarded: &str| path == guarded || glob.as_ref().is_some_and(|glob| glob.is_match(guarded));
        let (bypass, guarded) = self
            .guarded(written)
            .into_iter()
            .find(|(_, guarded)| {
                let folders = guarded.rmatch_indices('/').map(|(at, _)| &guarded[..at]);
                let mut own_folders =
                    folders.take_while(|folder| *folder != self.root && *folder != self.home);
                is_named(guarded)
                    || paths::is_under(path, guarded)
                    || (effect != Effect::Write && own_folders.any(is_named))
            })
            .or_else(|| {
                (self.is_hook_manager_file(path) && (self.runs_gate)(path) == Some(true))
                    .then(|| (Bypass::Uninstall, path.to_owned()))
            })?;
        let verb = if effect == Effect::Remove { "removes" } else { "changes" };
        let shown =
            guarded.strip_prefix(self.root).map_or(&*guarded, |inside| inside.trim_start_matches('/'));
        Some(attempt(bypass, format!("{verb} {}, which the gate relies on", text::excerpt(shown, 120))))
    }

    fn is_hook_manager_file(&self, path: &str) -> bool {
        let name = paths::file_name(path);
        ["lefthook", "prek.toml", "simple-git-hooks"].iter().any(|manager| name.contains(manager))
            || ["pre-commit", "pre-push", "commit-msg"].iter().any(|hook| name.contains(hook))
    }

    fn guarded(&self, written: &str) -> Vec<(Bypass, String)> {
        let in_root = |bypass, path: &str| (bypass, format!("{}/{path}", self.root));
        let mut guarded = vec![
            in_root(Bypass::EditEvidence, own_files::EVIDENCE),
            in_root(Bypass::Waive, own_files::WAIVERS),
            in_root(Bypass::Waive, own_files::KNOWN_FAILURES),
            in_root(Bypass::EditPolicy, own_files::POLICY),
        ];
        guarded.extend(self.state_folders.iter().map(|folder| (Bypass::EditEvidence, folder.clone())));
        let mut hook_files = vec![format!("{}/.husky/pre-commit", self.root)];
        hook_files.retain(|file| (self.runs_gate)(file) == Some(true));
        let git_hook = format!("{}/.git/hooks/pre-commit", self.root);
        hook_files
            .extend((!self.wants_hook || (self.runs_gate)(&git_hook) == Some(true)).then_some(git_hook));
        let mut switches = Vec::new();
        for agent in Agent::all() {
            let in_project = agent.project_folder.map(|folder| format!("{}/{folder}", self.root));
            let in_home = (self.agent_folder)(agent);
            // Settings that the caller does not read matter only if we are in them.
            let is_read = agent == self.caller || agent.setup.is_shared;
            for (folder, may_hold_us) in [(in_project, !self.is_global), (in_home, true)] {
                let Some(folder) = folder else { continue };
                for file in agent.setup.files.iter().map(|(file, _)| format!("{folder}/{file}")) {
                    match (self.runs_gate)(&file) {
                        Some(true) => hook_files.push(file),
                        None if is_read && may_hold_us && !self.wants_hook => hook_files.push(file),
                        _ => switches.extend(is_read.then_some((Bypass::Uninstall, file))),
                    }
                }
                let files = ["settings.local.json", "config.toml"].into_iter().filter(|_| is_read);
                switches.extend(files.map(|file| (Bypass::Uninstall, format!("{folder}/{file}"))));
            }
        }
        guarded.extend(hook_files.into_iter().map(|file| (Bypass::Uninstall, file)));
        // These files have other uses, but can turn hooks off.
        if has_hook_switch(written) {
            guarded.extend(switches);
            guarded.extend([
                in_root(Bypass::SkipHooks, ".git/config"),
                (Bypass::SkipHooks, format!("{}/.gitconfig", self.home)),
            ]);
        }
        guarded
    }
}
