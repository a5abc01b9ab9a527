//! What stands in for process groups on Windows.

use std::process::{Command, ExitStatus};

/// Ctrl-C reaches every process of the console, so there is nothing to pass on.
pub struct Guard;

impl Guard {
    pub fn prepare(_: &mut Command) -> Guard {
        Guard
    }

    pub fn interrupted(&self) -> bool {
        false
    }
}

pub struct Tether;

impl Tether {
    pub fn new(_leader: u32) -> Tether {
        Tether
    }
}

pub fn end(leader: u32, _by_force: bool) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// The console is shared, so there is nothing to lend.
pub struct Terminal;

impl Terminal {
    pub fn for_group(_leader: u32) -> Terminal {
        Terminal
    }

    pub fn attend(&mut self) {}

    pub fn was_interrupted(&self, _status: ExitStatus) -> bool {
        false
    }
}
