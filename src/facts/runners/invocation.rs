//! One simple command, understood as far as its words tell.

use super::descriptor::Options;
use super::known::RUNNERS;
use super::purpose::{Purpose, StaticCheck, of_name};
use super::{task_call, tools};
use crate::base::words::is_among;
use crate::facts::shell::{Arguments, Command, program_name};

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
    pub(super) fn new(purpose: Purpose) -> Self {
        let (tasks, forwarded, selection, exclusions) = Default::default();
        Invocation { purpose, tool: None, tasks, forwarded, script: None, selection, exclusions }
    }

    pub fn of(command: &Command) -> Self {
        of_words(&command.words, 0)
    }

    /// The check short of tests that it makes.
    pub fn static_check(&self) -> Option<StaticCheck> {
        match (self.purpose, self.tool) {
            (_, Some(tool)) if tool == "tsc" || is_among(tool, tools::TYPE_CHECKERS) => {
                Some(StaticCheck::Types)
            }
            (_, Some(tool)) if is_among(tool, tools::FORMATTERS) => Some(StaticCheck::Format),
            (Purpose::Lint, None) => Some(StaticCheck::of_lint_task(&self.tasks.join(" "))),
            (Purpose::Lint, Some(_)) => Some(StaticCheck::Lint),
            (Purpose::Build, _) => Some(StaticCheck::Build),
            _ => None,
        }
    }

    /// Sets the purpose to a test run, which is a subset if anything picks or leaves out tests.
    pub(super) fn testing(self) -> Self {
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
    let find_call = |calls: &'static [&'static str]| {
        // Every command is held against every call, and the first letter rules out most.
        let mut calls = calls.iter().filter(|call| call.as_bytes().first() == program.as_bytes().first());
        calls.find_map(|call| Some((*call, after(call, program, args)?)))
    };
    for runner in RUNNERS {
        if let Some((call, args)) = find_call(runner.calls) {
            return Invocation { tool: Some(call), ..of_runner(&runner.options, args) };
        }
    }
    let known = [
        (tools::TYPE_CHECKERS, Purpose::Lint),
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
    let mut task_runners = RUNNERS.iter().flat_map(|runner| runner.task_runners);
    match task_runners.find(|task_runner| is_among(program, task_runner.programs)) {
        Some(task_runner) => task_call::read(task_runner, args),
        None if program == "harsh-critic" && args.first().is_some_and(|word| word == "qa") => {
            Invocation::new(Purpose::Unknown).testing()
        }
        None => of_script(first, args),
    }
}

pub(super) fn options(arguments: &Arguments, names: &[&str]) -> Vec<String> {
    let chosen = arguments.options.iter().filter(|(name, _)| is_among(name, names));
    chosen
        .map(|(name, value)| value.map_or_else(|| name.clone(), |value| format!("{name}={value}")))
        .collect()
}

const WHOLE_SUITES: &[&str] = &[".", "...", "//...", "test", "tests", "spec", "src", "t"];

fn is_whole_suite(operand: &str) -> bool {
    let path = operand.trim_start_matches("./").trim_end_matches('/');
    path.is_empty()
        || path.contains(['*', '$', '{'])
        || path.ends_with(".sln")
        || is_among(path, WHOLE_SUITES)
}

pub(super) fn of_runner(known: &Options, args: &[String]) -> Invocation {
    let arguments = Arguments::whole(args, &[known.valued, known.selects, known.excludes].concat());
    if arguments.has(known.idles)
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
        paths.chain(options(&arguments, known.selects)).chain(options(&arguments, known.narrows)).collect();
    // As in `go test $(go list ./... | grep -v /slow)`.
    let filtered = arguments.operands.iter().flat_map(|operand| operand.split("grep -v ").skip(1));
    let filtered = filtered.map(|rest| {
        format!("grep -v={}", rest.split(' ').next().unwrap_or(rest).trim_matches(['\'', '"', ')']))
    });
    let exclusions = options(&arguments, known.excludes).into_iter().chain(filtered).collect();
    Invocation { selection, exclusions, ..Invocation::new(Purpose::Unknown) }.testing()
}

const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "source", ".", "python", "python3", "node", "ruby", "php", "perl", "pwsh",
    "tsx",
];

fn of_script(first: &str, args: &[String]) -> Invocation {
    let is_interpreter = is_among(program_name(first), INTERPRETERS);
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
