//! The processes that led to this one.

use crate::facts::shell::{Arguments, Command};

/// A hook manager and its shells stand between git and the gate, but not many.
const MAX_DEPTH: usize = 12;

/// What `read` makes of the nearest `git SUBCOMMAND` that started this process. Git tells its hooks little.
pub fn git<T>(subcommand: &str, read: impl Fn(Arguments) -> T) -> Option<T> {
    command_lines().find_map(|words| {
        let command = Command { words, ..Command::default() };
        command.git().filter(|git| git.subcommand == subcommand).map(|git| read(git.arguments()))
    })
}

/// The words of each ancestor's command line, nearest first.
fn command_lines() -> impl Iterator<Item = Vec<String>> {
    let own = describe(std::process::id());
    std::iter::successors(own, |(parent, _)| describe(*parent))
        .skip(1)
        .take(MAX_DEPTH)
        .map(|(_, words)| words)
}

/// A process's parent, and its command line.
#[cfg(target_os = "linux")]
fn describe(id: u32) -> Option<(u32, Vec<String>)> {
    let read =
        |name| Some(String::from_utf8_lossy(&std::fs::read(format!("/proc/{id}/{name}")).ok()?).into_owned());
    let parent = read("status")?.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?;
    Some((parent, read("cmdline")?.split_terminator('\0').map(str::to_owned).collect()))
}

/// `ps` loses the quoting, and Windows has none.
#[cfg(not(target_os = "linux"))]
fn describe(id: u32) -> Option<(u32, Vec<String>)> {
    let listed =
        std::process::Command::new("ps").args(["-o", "ppid=,args=", "-p", &id.to_string()]).output().ok()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let mut words = listed.split_whitespace().map(str::to_owned);
    Some((words.next()?.parse().ok()?, words.collect()))
}
