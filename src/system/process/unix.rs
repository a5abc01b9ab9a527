//! A child in a process group of its own, and the signals that it would otherwise miss.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub use super::terminal::Terminal;

/// A child in a group of its own misses the terminal's signals, so while one runs we catch them.
struct Signals {
    running: Mutex<usize>,
    idle: Arc<AtomicBool>,
    caught: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { running: Mutex::new(0), idle: Arc::new(true.into()), caught: Arc::default() };
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|signal| !is_ignored(*signal)) {
        // If this fails the signal simply keeps its usual effect.
        let _ = signal_hook::flag::register_conditional_default(signal, signals.idle.clone());
        let _ = signal_hook::flag::register(signal, signals.caught.clone());
    }
    signals
});

/// As `nohup` arranges for a hang-up.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: without a new action this only reads the present one, into plain data.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn count_children(change: isize) {
    let mut running = SIGNALS.running.lock().unwrap_or_else(PoisonError::into_inner);
    *running = running.saturating_add_signed(change);
    SIGNALS.idle.store(*running == 0, SeqCst);
}

pub struct Guard;

impl Guard {
    pub fn prepare(command: &mut Command) -> Guard {
        command.process_group(0);
        count_children(1);
        Guard
    }

    pub fn interrupted(&self) -> bool {
        SIGNALS.caught.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        count_children(-1);
    }
}

/// A shell that ends a group when its input closes, as that does however this process ends.
pub struct Tether(Option<Child>);

impl Tether {
    pub fn new(leader: u32) -> Tether {
        let mut shell = super::shell(&format!("read -r _; kill -s KILL -- -{leader}"));
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Tether(shell.spawn().ok())
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

pub fn end(leader: u32, by_force: bool) {
    // SAFETY: this only sends a signal, to the group that was made for our own child.
    unsafe { libc::killpg(leader as libc::pid_t, if by_force { libc::SIGKILL } else { SIGTERM }) };
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}
