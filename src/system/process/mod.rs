//! Runs another program with a time limit that ends everything that it started.

mod cancellation;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod group;
#[cfg(unix)]
mod terminal;

use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub use cancellation::Cancellation;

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
    /// We were told to stop, by Ctrl-C or a [`Cancellation`]. The caller should wind up.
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

/// Feeds `input` to the command, and hands each piece of output to `on_output`, which must not wait.
pub fn run(
    command: Command,
    input: Vec<u8>,
    limit: Duration,
    on_output: impl FnMut(Stream, &[u8]),
) -> Result<Ending> {
    supervise(command, input, limit, |_| (), on_output)
}

/// The same, but nothing that the command starts outlives it, even if this process is killed.
pub fn run_tethered(
    command: Command,
    input: Vec<u8>,
    limit: Duration,
    on_output: impl FnMut(Stream, &[u8]),
) -> Result<Ending> {
    supervise(command, input, limit, group::Tether::new, on_output)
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
    let mut terminal = group::Terminal::for_group(id);
    let cancellation = Cancellation::current();
    let is_interrupted = || group.interrupted() || cancellation.is_cancelled();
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
            Ok(Message::Output(stream, bytes)) => on_output(stream, &bytes),
            Ok(Message::Closed) => open_streams -= 1,
            Ok(Message::Exited(status)) => {
                exited = true;
                let ending = match status? {
                    status if terminal.was_interrupted(status) => Ending::Interrupted,
                    status => Ending::Exited(group::exit_code(status)),
                };
                ended.get_or_insert((ending, Instant::now()));
            }
            Err(_) => terminal.attend(),
        }
        let cut_short = if is_interrupted() {
            Some(Ending::Interrupted)
        } else {
            (started.elapsed() > limit).then_some(Ending::TimedOut)
        };
        if let (None, Some(ending)) = (ended, cut_short) {
            group::end(id, false);
            ended = Some((ending, Instant::now()));
        }
    }
    let ending = ended.filter(|_| !is_interrupted()).map_or(Ending::Interrupted, |(ending, _)| ending);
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
