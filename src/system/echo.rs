//! Shows a command's output on ours without waiting for whoever reads it, so that a pager holds up no test.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};

use super::process::Stream;

/// How far the reader may fall behind. What comes meanwhile is not shown.
const MAX_BACKLOG_BYTES: usize = 64 << 20;

pub struct Echo {
    sender: Sender<(Stream, Vec<u8>)>,
    backlog: Arc<AtomicUsize>,
    writer: JoinHandle<io::Result<()>>,
    left_out: usize,
}

impl Echo {
    pub fn start() -> Echo {
        let (sender, pieces) = mpsc::channel::<(Stream, Vec<u8>)>();
        let backlog = Arc::new(AtomicUsize::new(0));
        let waiting = backlog.clone();
        let writer = thread::spawn(move || {
            let mut outcome = Ok(());
            for (stream, bytes) in pieces {
                let written = match stream {
                    Stream::Out => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush()),
                    Stream::Err => io::stderr().write_all(&bytes),
                };
                waiting.fetch_sub(bytes.len(), Relaxed);
                // A reader that has gone away is no failure.
                if written.as_ref().is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
                    outcome = written;
                }
            }
            outcome
        });
        Echo { sender, backlog, writer, left_out: 0 }
    }

    pub fn show(&mut self, stream: Stream, bytes: &[u8]) {
        if self.backlog.load(Relaxed) > MAX_BACKLOG_BYTES {
            self.left_out += bytes.len();
        } else {
            self.backlog.fetch_add(bytes.len(), Relaxed);
            let _ = self.sender.send((stream, bytes.to_vec()));
        }
    }

    /// Waits until all is written. Returns a note if some was left out.
    pub fn finish(self) -> Result<Option<String>> {
        drop(self.sender);
        let written = self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        written.context("the run was recorded, but its output could not be written")?;
        Ok((self.left_out > 0).then(|| {
            format!("{} bytes of output were not shown, because its reader fell behind", self.left_out)
        }))
    }
}
