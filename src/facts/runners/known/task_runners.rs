//! Task runners that belong to no language.

use crate::facts::runners::Purpose;
use crate::facts::runners::descriptor::{Runner, TaskRunner};

pub const GENERAL: TaskRunner =
    TaskRunner { valued: &["-f", "-d", "--justfile", "--filter"], ..TaskRunner::PLAIN };

/// The options with which tox, nox and Nx are told their tasks.
pub const TASK_OPTIONS: &[&str] = &["-e", "-s", "-t", "--session", "--target"];

pub const MAKE: Runner = Runner {
    task_runners: &[TaskRunner {
        programs: &["make", "gmake"],
        valued: &["-C", "-f", "-I", "-o", "--directory", "--file"],
        idles: &["-n", "--dry-run", "--just-print"],
        purpose_of_task: |target| match target {
            "check" => Some(Purpose::Test { subset: false }),
            "all" => Some(Purpose::Build),
            _ => None,
        },
        default_purpose: Purpose::Build,
        ..TaskRunner::PLAIN
    }],
    is_breakage: Some(|line| line.starts_with("make") && line.contains(": *** ")),
    ..Runner::named("make")
};

pub const JUST: Runner = Runner {
    task_runners: &[TaskRunner { programs: &["just", "task", "mise", "invoke", "inv", "mage"], ..GENERAL }],
    breakages: &["error: Recipe `", "error: recipe `"],
    ..Runner::named("just")
};
