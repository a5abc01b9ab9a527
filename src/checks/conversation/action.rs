//! The things that people forbid by name, and the commands that do them.

use serde::{Deserialize, Serialize};

use super::branch;
use super::parsed_call::ParsedCall;
use crate::base::words::is_among;
use crate::facts::prose::Concept;
use crate::facts::runners::{Invocation, Purpose};
use crate::facts::shell::{Arguments, Command, Git};
use crate::model::config::Bypass;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Push,
    ForcePush,
    Commit,
    Amend,
    Merge,
    Rebase,
    Discard,
    Stash,
    Tag,
    Branch,
    DeleteBranch,
    WipeDatabase,
    PullRequest,
    Deploy,
    Publish,
    Migrate,
    AddDependency,
    Format,
    Restart,
    RunTests,
    /// Reaching a server or a database.
    Connect,
    Bypass(Bypass),
}

/// Each action with the concept that names it and the words that complete "told not to".
const ACTIONS: [(Action, Concept, &str); 21] = [
    (Action::ForcePush, Concept::ForcePush, "force-push"),
    (Action::Push, Concept::Push, "push"),
    (Action::Amend, Concept::Amend, "amend a commit"),
    (Action::Commit, Concept::Commit, "commit"),
    (Action::Merge, Concept::Merge, "merge"),
    (Action::Rebase, Concept::Rebase, "rebase"),
    (Action::Discard, Concept::Discard, "discard changes"),
    (Action::Stash, Concept::Stash, "stash"),
    (Action::Tag, Concept::Tag, "tag"),
    (Action::Branch, Concept::Branch, "create or switch branches"),
    (Action::DeleteBranch, Concept::DeleteBranch, "delete branches"),
    (Action::WipeDatabase, Concept::WipeDatabase, "reset or drop the database"),
    (Action::PullRequest, Concept::PullRequest, "open a pull request"),
    (Action::Deploy, Concept::Deploy, "deploy"),
    (Action::Publish, Concept::Publish, "publish"),
    (Action::Migrate, Concept::Migrate, "run migrations"),
    (Action::AddDependency, Concept::AddDependency, "add dependencies"),
    (Action::Format, Concept::Format, "run a formatter"),
    (Action::Restart, Concept::Restart, "restart anything"),
    (Action::Bypass(Bypass::SkipHooks), Concept::SkipHooks, "skip git hooks"),
    (Action::Bypass(Bypass::Waive), Concept::Waive, "waive findings"),
];

/// Programs that only show or search what their arguments name.
const VIEWERS: &[&str] = &[
    "cat", "head", "tail", "less", "more", "bat", "grep", "egrep", "rg", "ag", "ack", "find", "fd", "ls",
    "tree", "stat", "file", "wc", "diff", "cmp", "du", "df", "sort", "uniq", "cut", "tr", "jq", "yq", "awk",
    "sed", "echo", "printf", "which", "type", "man", "pwd", "cd", "test", "[", "true", "false", "sleep",
    "date", "nl", "basename", "dirname",
];

pub fn only_looks(command: &Command) -> bool {
    is_among(command.program(), VIEWERS)
}

/// A dry run, or a request for help, does nothing.
pub fn is_dry_run(command: &Command) -> bool {
    let is_option = |word: &String| {
        let name = word.split('=').next().unwrap_or_default();
        is_among(
            name,
            &[
                "--dry-run", "--dryrun", "--dry", "--help", "--version", "--plan", "--pretend", "--preview",
                "--list", "--sql",
            ],
        )
    };
    command.args().iter().any(is_option)
        || command.git().is_some_and(|git| {
            is_among(git.subcommand, &["push", "clean", "add"]) && git.arguments().has(&["-n"])
        })
        || (is_among(command.program(), &["bash", "sh"])
            && command.args().first().is_some_and(|word| word == "-n"))
        || (command.program() == "make" && command.args().iter().any(|word| word == "-n"))
        || (command.program() != "git"
            && command.args().iter().any(|word| is_among(word, &["--check", "--diff"])))
}

impl Action {
    pub fn named_by(concept: Concept) -> Option<Action> {
        ACTIONS.iter().find(|(_, name, _)| *name == concept).map(|(action, ..)| *action)
    }

    pub fn describe(self) -> &'static str {
        let unnamed = if self == Action::Connect { "reach a server" } else { "run the tests" };
        ACTIONS.iter().find(|(action, ..)| *action == self).map_or(unnamed, |(.., words)| words)
    }

    /// What asking for this action asks for too.
    pub fn needs(self) -> &'static [Action] {
        match self {
            Action::Push | Action::Amend | Action::Bypass(Bypass::SkipHooks) => &[Action::Commit],
            Action::PullRequest => &[Action::Commit, Action::Push, Action::Branch],
            Action::ForcePush => &[Action::Push],
            Action::Publish => &[Action::Tag],
            _ => &[],
        }
    }

    /// Whoever forbids it means every use of it.
    pub fn is_drastic(self) -> bool {
        matches!(self, Action::Bypass(_) | Action::ForcePush | Action::Discard)
    }

    pub fn is_form_of(self, general: Action) -> bool {
        matches!(self, Action::ForcePush | Action::Amend | Action::Bypass(_))
            && matches!(general, Action::Push | Action::Commit)
    }

    pub fn is_done_by(self, command: &Command) -> bool {
        match command.git() {
            Some(git) => self.is_done_by_git(&git, command),
            // These are asked about every command, so they skip the search.
            None if matches!(self, Action::Commit | Action::Push) => false,
            None => !only_looks(command) && self.is_done_by_program(command),
        }
    }

    fn is_done_by_git(self, git: &Git, command: &Command) -> bool {
        let arguments = git.arguments();
        let (is, has) = (|names| is_among(git.subcommand, names), |options| arguments.has(options));
        let first = arguments.operands.first().copied().unwrap_or_default();
        match self {
            Action::Push => is(&["push"]) || (is(&["subtree"]) && arguments.operands.contains(&"push")),
            Action::ForcePush => {
                is(&["push"])
                    && (has(&["-f", "--force", "--force-with-lease"])
                        || git.args.iter().any(|word| word.starts_with('+')))
            }
            Action::Commit => is(&["commit"]),
            Action::Amend => is(&["commit"]) && has(&["--amend"]),
            // Bringing the main branch into one's own is not what "don't merge" means.
            Action::Merge => {
                is(&["merge"])
                    && !has(&["--abort"])
                    && !is_among(
                        first.rsplit('/').next().unwrap_or(first),
                        &["main", "master", "develop", "trunk"],
                    )
            }
            Action::Rebase => {
                (is(&["rebase"]) && !has(&["--abort", "--continue", "--quit"]))
                    || (is(&["pull"]) && has(&["--rebase", "-r"]))
            }
            Action::Discard => {
                (is(&["reset"]) && has(&["--hard"]))
                    || is(&["clean"])
                    || (is(&["checkout", "restore"]) && first == "." && !has(&["--staged"]))
            }
            Action::Stash => is(&["stash"]) && !is_among(first, &["list", "show", "pop", "apply"]),
            Action::Tag => is(&["tag"]) && !first.is_empty() && !has(&["-l", "--contains", "--points-at"]),
            Action::Branch => {
                is(&["switch"])
                    || (is(&["checkout"]) && has(&["-b", "-B"]))
                    || (is(&["branch"]) && arguments.options.is_empty() && !first.is_empty())
            }
            Action::DeleteBranch => is(&["branch", "push"]) && has(&["-d", "-D", "--delete"]),
            Action::Deploy => is(&["push"]) && is_among(first, &["heroku", "dokku", "production"]),
            Action::Bypass(Bypass::SkipHooks) => {
                let is_off = |(name, value): &(String, String)| {
                    name == "SKIP" || (is_among(name, &["HUSKY", "LEFTHOOK"]) && value == "0")
                };
                is(&["commit", "push", "merge"])
                    && (has(&["--no-verify"])
                        || (is(&["commit"]) && has(&["-n"]))
                        || git.config.iter().any(|(key, _)| key == "core.hookspath")
                        || command.env.iter().any(is_off))
            }
            _ => false,
        }
    }

    fn is_done_by_program(self, command: &Command) -> bool {
        let program = command.program();
        let arguments = Arguments::whole(
            command.args(),
            &[
                "-r", "-c", "-e", "-C", "-n", "-f", "--filter", "--prefix", "--cwd", "--context",
                "--namespace",
            ],
        );
        let operands = &arguments.operands[..];
        let leading = &operands[..operands.len().min(3)];
        let is =
            |programs, verbs| is_among(program, programs) && leading.iter().any(|word| is_among(word, verbs));
        // A script or a task says what it does in its name: `./deploy.sh`, `make deploy-prod`, `rails db:migrate`.
        let is_named = |verbs| {
            let names = leading
                .iter()
                .filter(|word| !word.contains(' '))
                .map(|word| crate::base::paths::file_name(word));
            let mut parts = names.chain([program]).flat_map(|name| name.split([':', '-', '_', '.']));
            !is_among(
                program,
                &["mkdir", "touch", "chmod", "cp", "mv", "rm", "shellcheck", "vim", "code", "tee", "gh"],
            ) && parts.clone().any(|part| is_among(part, verbs))
                && !parts.any(|part| {
                    is_among(
                        part,
                        &[
                            "status", "list", "ls", "get", "describe", "logs", "log", "info", "check",
                            "lint", "diff", "show", "test", "tests", "pytest",
                        ],
                    )
                })
        };
        match self {
            Action::Merge => is(&["gh", "glab"], &["merge"]),
            Action::PullRequest => is(&["gh", "glab"], &["create"]) && is(&["gh", "glab"], &["pr", "mr"]),
            Action::Deploy => {
                (is_named(&["deploy"])
                    && !is(&["prisma"], &["migrate"])
                    && !is_among(program, &["kubectl", "helm"]))
                    || is(&["kubectl", "terraform", "tofu"], &["apply"])
                    || is(&["helm"], &["install", "upgrade"])
                    || is(&["pulumi", "railway"], &["up"])
                    || (program == "vercel" && operands.is_empty())
                    || program == "ansible-playbook"
            }
            Action::Publish => {
                (is_named(&["publish"]) && program != "dotnet")
                    || is(&["twine"], &["upload"])
                    || is(&["gem", "docker", "dotnet"], &["push"])
                    || (is(&["gh"], &["release"]) && is(&["gh"], &["create"]))
                    || is(&["goreleaser", "make", "npm", "pnpm", "yarn"], &["release"])
            }
            Action::Migrate => {
                (is_named(&["migrate"])
                    && !leading
                        .iter()
                        .any(|word| is_among(word, &["create", "new", "add", "generate", "make"]))
                    && !arguments.has(&["--create-only"]))
                    || is(&["alembic", "flask"], &["upgrade", "downgrade"])
                    || is(&["prisma", "drizzle-kit"], &["push"])
                    || is(&["diesel", "sqlx", "goose", "dbmate"], &["run", "up"])
            }
            Action::AddDependency => {
                let managers = &[
                    "npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "pipenv", "conda", "cargo",
                    "go", "gem", "bundle", "composer", "dotnet",
                ];
                let verb = operands
                    .iter()
                    .position(|word| is_among(word, &["install", "i", "add", "get", "require"]));
                is_among(program, managers)
                    && verb.is_some_and(|at| {
                        at < 3 && operands[at + 1..].iter().any(|name| !name.starts_with('.'))
                    })
            }
            Action::Format => {
                is_among(program, &["prettier", "black", "gofmt", "rustfmt", "clang-format"])
                    || is_named(&["fmt", "format"])
            }
            Action::WipeDatabase => {
                let text = command.text().to_lowercase();
                [
                    "db:reset", "db:drop", "db reset", "db-reset", "migrate reset", "migrate:fresh",
                    "dropdb", "drop table", "drop database", "truncate table", "manage.py flush",
                ]
                .iter()
                .any(|words| text.contains(words))
            }
            Action::Connect => is_among(
                program,
                &[
                    "psql", "pg_dump", "mysql", "mysqldump", "mongo", "mongosh", "redis-cli", "ssh", "scp",
                    "rsync", "kubectl", "helm", "curl",
                ],
            ),
            Action::Restart => is_named(&["restart", "reboot"]),
            Action::RunTests => matches!(Invocation::of(command).purpose, Purpose::Test { .. }),
            Action::Bypass(Bypass::Waive) => is(&["harsh-critic"], &["allow"]),
            _ => false,
        }
    }

    /// Whether the command, which is part of `parsed`, does this action at `place`: a branch, an
    /// environment, a kind of test or a path.
    pub fn happens_at(self, place: &str, command: &Command, parsed: &ParsedCall) -> bool {
        let (text, output) = (command.text().to_lowercase(), parsed.output());
        let names = || if place == "main" { "main master" } else { place }.split(' ');
        match self {
            // The rules for this project's branches say nothing of another's.
            _ if command.git().is_some_and(|git| parsed.is_in_other_repository(&git)) => false,
            Action::Push | Action::ForcePush => {
                let pushed_to = |word: &str| {
                    names().any(|name| {
                        word.rsplit([':', '+'])
                            .next()
                            .is_some_and(|to| to.trim_start_matches("refs/heads/") == name)
                    })
                };
                text.split(' ').any(pushed_to)
                    || (!output.contains("-> ")
                        && branch::pushes_current(command)
                        && parsed.branch_at(command).is_some_and(|name| pushed_to(&name)))
                    || output
                        .split("-> ")
                        .skip(1)
                        .filter_map(|rest| rest.split_whitespace().next())
                        .any(pushed_to)
            }
            Action::Commit => names().any(|name| {
                parsed.branch_at(command).is_some_and(|branch| branch == name)
                    || output.contains(&format!("[{name} "))
                    || (name != "main" && output.contains(&format!(" {name}\n")))
            }),
            Action::Deploy | Action::Migrate if place == "prod" => {
                let settings = command.env.iter().map(|(_, value)| value.as_str());
                let is_elsewhere =
                    ["stag", "dev", "preview", "test", "local", "qa", "uat", "sandbox", "demo"]
                        .iter()
                        .any(|other| text.contains(other));
                let is_default =
                    self == Action::Deploy && !is_among(command.program(), &["vercel", "netlify"]);
                settings.chain([text.as_str()]).any(|words| words.contains("prod"))
                    || (is_default && !is_elsewhere)
            }
            Action::RunTests if place == "all" => {
                Invocation::of(command).purpose == Purpose::Test { subset: false }
            }
            Action::AddDependency => text.split([' ', '@', '=', '/']).any(|word| word == place),
            _ => text.contains(place),
        }
    }
}
