//! A call of a task runner, such as `npm test` or `make check`.

use super::descriptor::{Operands, TaskRunner};
use super::invocation::{Invocation, of_runner, options};
use super::purpose::{Purpose, of_name, strongest};
use crate::base::words::is_among;
use crate::facts::shell::Arguments;

/// Subcommands that come before the task.
const SUBCOMMANDS: &[&str] = &["run", "run-script", "task", "run-many", "workspaces", "foreach"];

pub fn read(runner: &TaskRunner, args: &[String]) -> Invocation {
    let (own, passed) = args.split_at(args.iter().position(|word| word == "--").unwrap_or(args.len()));
    let arguments = Arguments::whole(own, &[runner.valued, runner.task_options].concat());
    if arguments.has(runner.idles) {
        return Invocation::new(Purpose::NoOp);
    }
    let tasks = tasks(runner, &arguments);
    let mut forwarded = Vec::new();
    if let Operands::Script { gets_options } = runner.operands
        && !arguments.has(runner.valued)
    {
        let after_script = own.iter().skip_while(|word| tasks.first() != Some(&word.as_str())).skip(1);
        forwarded.extend(after_script.filter(|word| gets_options || !word.starts_with('-')).cloned());
    }
    forwarded.extend(passed.iter().skip(1).cloned());
    let purpose = match tasks[..] {
        [] => runner.default_purpose,
        _ => strongest(tasks.iter().map(|task| purpose_of_task(runner, task))),
    };
    let mut invocation = Invocation {
        tasks: tasks.into_iter().map(str::to_owned).collect(),
        forwarded,
        selection: options(&arguments, runner.selects),
        exclusions: options(&arguments, runner.excludes),
        ..Invocation::new(purpose)
    };
    let Purpose::Test { subset } = purpose else { return invocation };
    if (runner.skips_tests)(&arguments) {
        return Invocation { purpose: Purpose::Build, ..invocation };
    }
    let inner = of_runner(runner.forwards_to, &invocation.forwarded);
    invocation.selection.extend(inner.selection);
    invocation.exclusions.extend(inner.exclusions);
    match inner.purpose {
        Purpose::Test { .. } if subset => invocation,
        Purpose::Test { .. } => invocation.testing(),
        purpose => Invocation { purpose, ..invocation },
    }
}

fn tasks<'a>(runner: &TaskRunner, arguments: &Arguments<'a>) -> Vec<&'a str> {
    let is_task = |word: &&str| !word.contains('=') && !is_among(word, SUBCOMMANDS);
    let operands: Vec<&str> = arguments.operands.iter().copied().filter(is_task).collect();
    match runner.operands {
        Operands::Tasks => {
            arguments.values(runner.task_options).flat_map(|list| list.split(',')).chain(operands).collect()
        }
        Operands::Script { .. } => {
            // As in `yarn workspace web test`.
            let at = if operands.first() == Some(&"workspace") { 2 } else { 0 };
            operands.get(at).copied().into_iter().collect()
        }
    }
}

fn purpose_of_task(runner: &TaskRunner, task: &str) -> Purpose {
    let name = task.rsplit(':').next().unwrap_or(task);
    (runner.purpose_of_task)(name)
        .unwrap_or_else(|| if name == "clean" { Purpose::NoOp } else { of_name(task) })
}
