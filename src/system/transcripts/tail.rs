//! The end of a transcript that is still being written. The cost does not grow with its length.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;
use serde_json::Value;

use crate::base::json::{self};
use crate::facts::agents::descriptor::LoggedExitCode;
use crate::facts::agents::read_transcript;
use crate::model::Event;

/// Enough for the last few records, and then for a very long one among them.
const WINDOWS: [u64; 2] = [64 << 10, 2 << 20];

#[derive(Default)]
pub struct Tail {
    pub events: Vec<Event>,
    /// The file's length, from which the next reading can start.
    pub end: u64,
}

impl Tail {
    /// The latest events after `offset`.
    pub fn read(transcript: &Path, offset: u64) -> Tail {
        let mut tail = Tail::default();
        for window in WINDOWS {
            let Some((lines, end)) = last_lines(transcript, offset, window) else { break };
            tail.end = end;
            // Bookkeeping records alone are in no known format, and hold no events.
            let _ = read_transcript(&lines[..], &mut |event| tail.events.push(event));
            if !tail.events.is_empty() || end <= offset + window {
                break;
            }
        }
        tail
    }

    /// The agent's message, if that is the last thing that happened.
    pub fn last_words(&self) -> Option<&str> {
        match self.events.last()? {
            Event::Assistant { text } => Some(text),
            _ => None,
        }
    }
}

/// The exit code that the transcript has for the command that a hook's payload reports on.
pub fn exit_code(transcript: &Path, payload: &Value, logged: &LoggedExitCode) -> Option<i32> {
    let call_id = (logged.call_id)(payload)?;
    let quoted_id = format!("\"{call_id}\"");
    let in_line = |line: &[u8]| (logged.in_record)(&json::parse(line).ok()?, call_id);
    WINDOWS.into_iter().find_map(|window| {
        let (lines, _) = last_lines(transcript, 0, window)?;
        memmem::rfind_iter(&lines, &quoted_id).find_map(|at| {
            let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |newline| newline + 1);
            in_line(&lines[start..memchr::memchr(b'\n', &lines[at..]).map_or(lines.len(), |end| at + end)])
        })
    })
}

/// The whole lines after `offset` within the last `window` bytes, and the file's length.
fn last_lines(transcript: &Path, offset: u64, window: u64) -> Option<(Vec<u8>, u64)> {
    let end = transcript.metadata().ok().filter(|about| about.is_file())?.len();
    let start = end.saturating_sub(window).max(if offset <= end { offset } else { 0 });
    // The byte before the start tells whether a line begins there.
    let mut file = File::open(transcript).ok()?;
    file.seek(SeekFrom::Start(start.saturating_sub(1))).ok()?;
    let mut bytes = Vec::with_capacity((end - start + 1) as usize);
    file.take(window + 1).read_to_end(&mut bytes).ok()?;
    if start > 0 {
        bytes.drain(..memchr::memchr(b'\n', &bytes).map_or(bytes.len(), |newline| newline + 1));
    }
    Some((bytes, end))
}
