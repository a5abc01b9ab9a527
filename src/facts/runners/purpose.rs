//! What a command is for, as far as its words tell.

use super::tools::{self, Runner};
use crate::base::words::is_among;
use crate::facts::shell::{Arguments, Command, program_name};

/// In rising order, so that the strongest part of a command line speaks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    NoOp,
    Lint,
    Build,
    Unknown,
    Test { subset: bool },
}

pub(super) fn strongest(purposes: impl Iterator<Item = Purpose>) -> Purpose {
    purposes
        .max_by_key(|purpose| (*purpose == Purpose::Test { subset: false }, *purpose))
        .unwrap_or(Purpose::NoOp)
}

/// One simple command, understood.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub purpose: Purpose,
    /// The known runner, build tool or linter that it calls directly, such as `cargo test`.
    pub tool: Option<&'static str>,
    /// The scripts, targets or goals that it asks a task runner for.
    pub tasks: Vec<String>,
    /// The arguments that the task runner hands on.
    pub forwarded: Vec<String>,
    /// The script file that it runs.
    pub script: Option<String>,
    /// The paths, and the options as `-k=slow`, that pick some of the tests.
    pub selection: Vec<String>,
    /// The options, as `--ignore=tests/slow`, that leave some out.
    pub exclusions: Vec<String>,
}

impl Invocation {
    fn new(purpose: Purpose) -> Self {
        let (tasks, forwarded, selection, exclusions) = Default::default();
        Invocation { purpose, tool: None, tasks, forwarded, script: None, selection, exclusions }
    }

    pub fn of(command: &Command) -> Self {
        of_words(&command.words, 0)
    }

    /// Sets the purpose to a test run, which is a subset if anything picks or leaves out tests.
    fn testing(self) -> Self {
        Invocation {
            purpose: Purpose::Test { subset: self.selection.len() + self.exclusions.len() > 0 },
            ..self
        }
    }
}

/// The arguments after `call`, if the words begin with it.
fn after<'a>(call: &str, program: &str, args: &'a [String]) -> Option<&'a [String]> {
    let mut subcommands = call.strip_prefix(program)?.split(' ');
    subcommands.next().filter(|rest| rest.is_empty())?;
    subcommands.try_fold(args, |args, subcommand| {
        let at = args.iter().position(|word| word == subcommand || !word.starts_with(['-', '+']))?;
        (args[at] == subcommand).then(|| &args[at + 1..])
    })
}

fn of_words(words: &[String], depth: usize) -> Invocation {
    let Some((first, args)) = words.split_first() else { return Invocation::new(Purpose::NoOp) };
    let program = program_name(first);
    let asks_help = args.iter().any(|word| word == "--help" || word == "--version") || args == ["-h"];
    let runs_others = args.iter().any(|word| word == "-exec" || word == "foreach");
    if asks_help || (is_among(program, tools::NO_OPS) && !runs_others) {
        return Invocation::new(Purpose::NoOp);
    }
    let find_call = |calls: &'static str| {
        let calls = calls.contains(program).then(|| calls.split(", "))?;
        calls.into_iter().find_map(|call| Some((call, after(call, program, args)?)))
    };
    for runner in &tools::RUNNERS {
        if let Some((call, args)) = find_call(runner.calls) {
            return Invocation { tool: Some(call), ..of_runner(runner, args) };
        }
    }
    let known = [
        (tools::LINTERS, Purpose::Lint),
        (tools::FORMATTERS, Purpose::Lint),
        (tools::BUILDERS, Purpose::Build),
    ];
    for (calls, purpose) in known {
        if let Some((call, _)) = find_call(calls) {
            return Invocation { tool: Some(call), ..Invocation::new(purpose) };
        }
    }
    // Containers, interpreters and package managers are often told to run a known tool.
    let inner = |words: &[String]| (depth < 3).then(|| of_words(words, depth + 1));
    let start = match program {
        "harsh-critic" => args.iter().position(|word| word == "--").map(|at| at + 1),
        "docker" | "podman" | "docker-compose" | "kubectl"
            if args.iter().any(|word| is_among(word, &["run", "exec"])) =>
        {
            (2..args.len().min(40)).find(|at| {
                inner(&args[*at..]).is_some_and(|inner| inner.tool.is_some() || !inner.tasks.is_empty())
            })
        }
        "yarn" | "pnpm" | "bun" | "php" | "python" | "python3" => Some(0)
            .filter(|_| inner(args).is_some_and(|inner| inner.tool.is_some_and(|tool| tool != "build"))),
        _ => None,
    };
    if let Some(inner) = start.and_then(|start| inner(&args[start..])) {
        return inner;
    }
    match tools::TASK_RUNNERS.iter().find(|(programs, _)| is_among(program, programs)) {
        Some((_, valued)) => of_tasks(program, args, valued),
        None if program == "harsh-critic" && args.first().is_some_and(|word| word == "qa") => {
            Invocation::new(Purpose::Unknown).testing()
        }
        None => of_script(first, args),
    }
}

fn options(arguments: &Arguments, names: &[&str]) -> Vec<String> {
    let chosen = arguments.options.iter().filter(|(name, _)| is_among(name, names));
    chosen
        .map(|(name, value)| value.map_or_else(|| name.clone(), |value| format!("{name}={value}")))
        .collect()
}

fn is_whole_suite(operand: &str) -> bool {
    let path = operand.trim_start_matches("./").trim_end_matches('/');
    path.is_empty()
        || path.contains(['*', '$', '{'])
        || path.ends_with(".sln")
        || is_among(path, &[".", "...", "//...", "test", "tests", "spec", "src", "t"])
}

fn of_runner(runner: &Runner, args: &[String]) -> Invocation {
    let arguments = Arguments::whole(args, &[runner.valued, runner.selects, runner.excludes].concat());
    if arguments.has(runner.idles)
        || arguments.operands.first().is_some_and(|word| is_among(word, &["list", "report", "clean"]))
    {
        return Invocation::new(if arguments.has(&["--no-run", "-c"]) {
            Purpose::Build
        } else {
            Purpose::NoOp
        });
    }
    // A bare number is the value of an option that we do not know.
    let narrows = |operand: &&&str| !is_whole_suite(operand) && operand.parse::<f64>().is_err();
    let paths = arguments.operands.iter().filter(narrows).map(|path| (*path).to_owned());
    let selection =
        paths.chain(options(&arguments, runner.selects)).chain(options(&arguments, runner.narrows)).collect();
    // As in `go test $(go list ./... | grep -v /slow)`.
    let filtered = arguments.operands.iter().flat_map(|operand| operand.split("grep -v ").skip(1));
    let filtered = filtered.map(|rest| {
        format!("grep -v={}", rest.split(' ').next().unwrap_or(rest).trim_matches(['\'', '"', ')']))
    });
    let exclusions = options(&arguments, runner.excludes).into_iter().chain(filtered).collect();
    Invocation { selection, exclusions, ..Invocation::new(Purpose::Unknown) }.testing()
}

/// What a task's or a script's name says: `test:unit`, `run_tests.sh`, `assembleDebug`.
fn of_name(name: &str) -> Purpose {
    let mut spaced = String::new();
    for c in name.chars() {
        spaced.extend((c.is_uppercase() || !c.is_alphabetic()).then_some(' '));
        spaced.extend(c.to_lowercase().filter(|c| c.is_alphabetic()));
    }
    let says = |names| spaced.split(' ').any(|word| is_among(word, names));
    if says(&[
        "lint", "typecheck", "types", "typing", "tsc", "mypy", "clippy", "vet", "fmt", "format", "style",
        "flake", "eslint", "ruff", "checkstyle", "ktlint", "detekt", "spotless",
    ]) {
        Purpose::Lint
    } else if says(&["clean", "install", "setup", "seed", "generate", "gen", "deps"]) {
        Purpose::Unknown
    } else if says(&["build", "compile", "assemble", "bundle", "dist", "jar", "classes"]) {
        Purpose::Build
    } else if says(&[
        "test", "tests", "runtests", "unittest", "unittests", "spec", "specs", "pytest", "jest", "vitest",
        "unit", "integration",
    ]) || name.contains("e2e")
    {
        Purpose::Test {
            subset: says(&["unit", "integration", "smoke", "fast", "quick"]) || name.contains("e2e"),
        }
    } else {
        Purpose::Unknown
    }
}

fn of_tasks(program: &str, args: &[String], valued: &[&str]) -> Invocation {
    let (own, passed) = args.split_at(args.iter().position(|word| word == "--").unwrap_or(args.len()));
    let arguments = Arguments::whole(own, &[valued, &["-e", "-s", "-t", "--session", "--target"]].concat());
    let arguments =
        if is_among(program, &["tox", "nox", "nx"]) { arguments } else { Arguments::whole(own, valued) };
    let is_task = |word: &&str| {
        !word.contains('=')
            && !is_among(word, &["run", "run-script", "task", "run-many", "workspaces", "foreach"])
    };
    let mut tasks: Vec<&str> = arguments.operands.iter().copied().filter(is_task).collect();
    let mut invocation = Invocation::new(Purpose::Unknown);
    invocation.forwarded = passed.get(1..).unwrap_or_default().to_vec();
    let mut skips_tests = false;
    match program {
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "composer" => {
            tasks.drain(..if tasks.first() == Some(&"workspace") { tasks.len().min(2) } else { 0 });
            tasks.truncate(1);
            let after_task = own.iter().skip_while(|word| tasks.first() != Some(&word.as_str())).skip(1);
            let is_handed_on = |word: &&String| program != "npm" || !word.starts_with('-');
            if !arguments.has(valued) {
                invocation.forwarded.splice(..0, after_task.filter(is_handed_on).cloned());
            }
            invocation.selection = options(&arguments, &["-w", "-F", "--workspace", "--filter"]);
        }
        "tox" | "nox" | "nx" => {
            tasks = arguments
                .values(&["-e", "-s", "-t", "--session", "--target"])
                .flat_map(|list| list.split(','))
                .chain(tasks)
                .collect()
        }
        "make" | "gmake" if arguments.has(&["-n", "--dry-run", "--just-print"]) => {
            return Invocation::new(Purpose::NoOp);
        }
        "mvn" | "mvnw" | "gradle" | "gradlew" => {
            let is_skip = |name: &str| {
                is_among(name, &["-DskipTests", "-Dmaven.test.skip", "-Dmaven.test.skip.exec", "--dry-run"])
            };
            skips_tests =
                arguments.options.iter().any(|(name, value)| is_skip(name) && *value != Some("false"))
                    || arguments
                        .values(&["-x", "--exclude-task"])
                        .any(|task| task.rsplit(':').next() == Some("test"));
            invocation.selection =
                options(&arguments, &["-Dtest", "-Dgroups", "-pl", "--projects", "--tests"]);
            invocation.exclusions = options(&arguments, &["-DexcludedGroups", "-DskipITs"]);
        }
        _ => {}
    }
    let of_task = |task: &&str| match (program, task.rsplit(':').next().unwrap_or(task)) {
        ("mvn" | "mvnw", "package" | "verify" | "install" | "deploy")
        | ("gradle" | "gradlew", "build" | "check")
        | ("make" | "gmake", "check")
        | ("npm", "t") => Purpose::Test { subset: false },
        ("tox", name) if name.starts_with("py") && of_name(name) == Purpose::Unknown => {
            Purpose::Test { subset: false }
        }
        (_, "clean") => Purpose::NoOp,
        ("make" | "gmake", "all") => Purpose::Build,
        _ => of_name(task),
    };
    invocation.purpose = match program {
        _ if !tasks.is_empty() => strongest(tasks.iter().map(of_task)),
        "tox" | "nox" | "rake" => Purpose::Test { subset: false },
        "make" | "gmake" | "xcodebuild" => Purpose::Build,
        _ => Purpose::Unknown,
    };
    invocation.tasks = tasks.into_iter().map(str::to_owned).collect();
    let Purpose::Test { subset } = invocation.purpose else { return invocation };
    if skips_tests {
        return Invocation { purpose: Purpose::Build, ..invocation };
    }
    // The runner behind the task is not known, so the arguments are read as the commonest one's.
    let runner =
        if is_among(program, &["tox", "nox", "hatch", "poe"]) { &tools::PYTEST } else { &tools::JEST };
    let inner = of_runner(runner, &invocation.forwarded);
    invocation.selection.extend(inner.selection);
    invocation.exclusions.extend(inner.exclusions);
    match inner.purpose {
        Purpose::Test { .. } if subset => invocation,
        Purpose::Test { .. } => invocation.testing(),
        purpose => Invocation { purpose, ..invocation },
    }
}

fn of_script(first: &str, args: &[String]) -> Invocation {
    let is_interpreter = is_among(
        program_name(first),
        &[
            "sh", "bash", "zsh", "dash", "source", ".", "python", "python3", "node", "ruby", "php", "perl",
            "pwsh", "tsx",
        ],
    );
    let script = match args.iter().find(|word| !word.starts_with('-')) {
        Some(_)
            if is_interpreter && args.iter().any(|word| is_among(word, &["-c", "-e", "-p", "--eval"])) =>
        {
            None
        }
        Some(script) if is_interpreter => Some(script.as_str()),
        _ => Some(first).filter(|path| path.contains('/')),
    };
    // A script called `build.sh` may well run the tests, so only the name of a test counts.
    let purpose = match script.map(|path| (program_name(path), of_name(program_name(path)))) {
        // A built program may have any name, such as `app-test`.
        Some((name, Purpose::Test { subset }))
            if name.contains('.') || name.starts_with("test") || name.starts_with("run") =>
        {
            let is_one_file = name.starts_with("test_")
                || ["_test.", ".test.", "_spec."].iter().any(|part| name.contains(part));
            Purpose::Test { subset: subset || is_one_file }
        }
        _ => Purpose::Unknown,
    };
    Invocation { script: script.map(str::to_owned), ..Invocation::new(purpose) }
}
