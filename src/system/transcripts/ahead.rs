//! Reads a transcript on a thread of its own, so that parsing and judging overlap.

use std::path::Path;
use std::sync::mpsc;
use std::{mem, panic, thread};

use anyhow::Result;

use crate::facts::agents::Source;
use crate::model::Event;

const BATCH_BYTES: usize = 256 << 10;

/// As [`super::read`]. At most two batches of events exist at a time.
pub fn read_ahead(path: &Path, on_event: &mut dyn FnMut(Event)) -> Result<Source> {
    let (sender, batches) = mpsc::sync_channel(0);
    let read = move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let source = super::read(path, &mut |event| {
            bytes += weight(&event);
            batch.push(event);
            if bytes >= BATCH_BYTES {
                let _ = sender.send(mem::take(&mut batch));
                // A huge event has to be gone before the next is read.
                if mem::take(&mut bytes) > 4 * BATCH_BYTES {
                    let _ = sender.send(Vec::new());
                }
            }
        });
        let _ = sender.send(batch);
        source
    };
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, read) {
        Ok(reader) => {
            batches.into_iter().flatten().for_each(on_event);
            reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        }
        Err(_) => super::read(path, on_event),
    })
}

fn weight(event: &Event) -> usize {
    let texts = match event {
        Event::User { text } | Event::Assistant { text } => text.len(),
        Event::Tool(call) => {
            [&call.command, &call.content, &call.output].into_iter().flatten().map(String::len).sum()
        }
    };
    texts + size_of::<Event>()
}
