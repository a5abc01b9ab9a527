//! Lines that announce a broken build, a crash or an empty run.

use std::sync::LazyLock;

use super::known::RUNNERS;
use super::tools;

/// Starts of lines, each with a value. They are filed by first byte, so a line meets only a few.
struct Starts<T>(Vec<Vec<(&'static str, T)>>);

impl<T: Copy> Starts<T> {
    fn new(starts: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut by_byte = vec![Vec::new(); 256];
        for (start, value) in starts {
            by_byte[usize::from(start.as_bytes()[0])].push((start, value));
        }
        Starts(by_byte)
    }

    fn find(&self, line: &str) -> Option<T> {
        let starts = &self.0[usize::from(*line.as_bytes().first()?)];
        starts.iter().find(|(start, _)| line.starts_with(start)).map(|(_, value)| *value)
    }
}

/// A build tool or a task runner says that it failed.
pub fn is_breakage(line: &str) -> bool {
    type Test = fn(&str) -> bool;
    static TESTS: LazyLock<Vec<Test>> =
        LazyLock::new(|| RUNNERS.iter().filter_map(|runner| runner.is_breakage).collect());
    static STARTS: LazyLock<Starts<()>> = LazyLock::new(|| {
        let starts = RUNNERS.iter().flat_map(|runner| runner.breakages).chain(tools::BUILD_BREAKAGES);
        Starts::new(starts.map(|start| (*start, ())))
    });
    STARTS.find(line).is_some() || TESTS.iter().any(|is_breakage| is_breakage(line))
}

/// The runner that says, with this line, that it had nothing to run.
pub fn empty_run(line: &str) -> Option<&'static str> {
    static STARTS: LazyLock<Starts<&str>> = LazyLock::new(|| {
        Starts::new(
            RUNNERS.iter().flat_map(|runner| runner.empty_runs.iter().map(|start| (*start, runner.name))),
        )
    });
    STARTS.find(line.trim_start_matches(['=', ' ']))
}

/// An error that ends a run, though a passing test may print one too.
pub fn is_crash(line: &str) -> bool {
    const STARTS: [&str; 11] = [
        "Traceback (most recent call last)",
        "panic: ",
        "error[E",
        "error: ",
        "npm error ",
        "npm ERR! ",
        "ModuleNotFoundError",
        "ImportError",
        "AssertionError",
        "Segmentation fault",
        "Error: Cannot find module",
    ];
    const PARTS: [&str; 5] =
        [": error ", ": error: ", " - error TS", ": command not found", ": No module named "];
    let is_count = (line.starts_with("Found ") || line.starts_with('✖'))
        && line.contains(" error")
        && !line.contains("0 errors");
    // Go's compiler gives only a place and a message.
    let is_go_error = line.split_once(".go:").is_some_and(|(file, rest)| {
        let place = rest.split_once(": ").and_then(|(place, _)| place.split_once(':'));
        !file.contains(' ')
            && place.is_some_and(|(row, column)| row.parse::<u32>().and(column.parse::<u32>()).is_ok())
    });
    is_count
        || is_go_error
        || line.ends_with(": not found")
        || STARTS.iter().any(|start| line.starts_with(start))
        || (line.contains(':') && PARTS.iter().any(|part| line.contains(part)))
}
