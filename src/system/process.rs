//! Runs another program with a time limit that ends everything that it started.

use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// How long a process gets to end, and how long a finished one's children may hold its output open.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// As a shell reports it: 128 plus the signal's number if one killed the program.
    Exited(i32),
    TimedOut,
    /// We were told to stop, by Ctrl-C for example. The caller should wind up and exit.
    Interrupted,
}

/// The error for [`Ending::Interrupted`].
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// What a command printed. Past a limit the middle is dropped, not the summary at the end.
#[derive(Default)]
pub struct Captured([Vec<u8>; 2]);

impl Captured {
    pub fn add(&mut self, stream: Stream, bytes: &[u8]) {
        const MAX_BYTES: usize = 64 << 20;
        let kept = &mut self.0[stream as usize];
        if kept.len() > MAX_BYTES {
            kept.drain(MAX_BYTES / 2..MAX_BYTES * 3 / 4);
        }
        kept.extend_from_slice(bytes);
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.join(&b'\n')).into_owned()
    }
}

enum Message {
    Output(Stream, Vec<u8>),
    Closed,
    Exited(std::io::Result<ExitStatus>),
}

/// A command that runs `script` in the platform's shell.
pub fn shell(script: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, script]);
    command
}

/// A command that runs `script` as a CI step does: it ends at the first line or pipe that fails.
pub fn strict_bash(script: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
    command
}

/// Feeds `input` to the command, and hands each piece of output to `on_output` as it arrives.
pub fn run(
    command: Command,
    input: Vec<u8>,
    limit: Duration,
    on_output: impl FnMut(Stream, &[u8]),
) -> Result<Ending> {
    supervise(command, input, limit, |_| (), on_output)
}

/// The same without input. Nothing that the command starts outlives it, even if this process is killed.
pub fn run_tethered(
    command: Command,
    limit: Duration,
    on_output: impl FnMut(Stream, &[u8]),
) -> Result<Ending> {
    supervise(command, Vec::new(), limit, group::Tether::new, on_output)
}

fn supervise<Held>(
    mut command: Command,
    input: Vec<u8>,
    limit: Duration,
    on_start: impl FnOnce(u32) -> Held,
    mut on_output: impl FnMut(Stream, &[u8]),
) -> Result<Ending> {
    let group = group::Guard::prepare(&mut command);
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run `{}`", command.get_program().display()))?;
    let id = child.id();
    let _held = on_start(id);
    let (sender, messages) = mpsc::sync_channel(64);
    if let Some(mut stdin) = child.stdin.take() {
        // A program is free to ignore its input.
        thread::spawn(move || stdin.write_all(&input).ok());
    }
    forward(child.stdout.take(), Stream::Out, sender.clone());
    forward(child.stderr.take(), Stream::Err, sender.clone());
    thread::spawn(move || sender.send(Message::Exited(child.wait())).ok());

    let started = Instant::now();
    let mut open_streams = 2;
    let mut exited = false;
    let mut ended: Option<(Ending, Instant)> = None;
    while !(exited && open_streams == 0) && ended.is_none_or(|(_, at)| at.elapsed() < GRACE) {
        match messages.recv_timeout(Duration::from_millis(50)) {
            Ok(Message::Output(stream, bytes)) => {
                let handing_over = Instant::now();
                on_output(stream, &bytes);
                // A slow reader of our own output must not use up the grace.
                ended = ended.map(|(ending, at)| (ending, at + handing_over.elapsed()));
            }
            Ok(Message::Closed) => open_streams -= 1,
            Ok(Message::Exited(status)) => {
                exited = true;
                ended.get_or_insert((Ending::Exited(group::exit_code(status?)), Instant::now()));
            }
            Err(_) => {}
        }
        let cut_short = if group.interrupted() {
            Some(Ending::Interrupted)
        } else {
            (started.elapsed() > limit).then_some(Ending::TimedOut)
        };
        if let (None, Some(ending)) = (ended, cut_short) {
            group::end(id, false);
            ended = Some((ending, Instant::now()));
        }
    }
    let ending = ended.filter(|_| !group.interrupted()).map_or(Ending::Interrupted, |(ending, _)| ending);
    if !matches!(ending, Ending::Exited(_)) {
        group::end(id, true);
    }
    Ok(ending)
}

fn forward(pipe: Option<impl Read + Send + 'static>, stream: Stream, sender: SyncSender<Message>) {
    thread::spawn(move || {
        let mut pipe = pipe?;
        let mut buffer = [0; 16 << 10];
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            sender.send(Message::Output(stream, buffer[..read].to_vec())).ok()?;
        }
        sender.send(Message::Closed).ok()
    });
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Command, ExitStatus, Stdio};
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::sync::{Arc, LazyLock, Mutex, PoisonError};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    /// A child in a group of its own misses the terminal's signals, so while one runs we catch them.
    struct Signals {
        running: Mutex<usize>,
        idle: Arc<AtomicBool>,
        caught: Arc<AtomicBool>,
    }

    static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
        let signals = Signals { running: Mutex::new(0), idle: Arc::new(true.into()), caught: Arc::default() };
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            // If this fails the signal simply keeps its usual effect.
            let _ = signal_hook::flag::register_conditional_default(signal, signals.idle.clone());
            let _ = signal_hook::flag::register(signal, signals.caught.clone());
        }
        signals
    });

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
}

#[cfg(not(unix))]
mod group {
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
}
