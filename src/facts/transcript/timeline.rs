//! Joins each tool call to its result and passes events on in the order in which they began.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde_json::Value;

use super::call::{CallResult, Request};
use super::jobs::Jobs;
use crate::model::Event;

/// How many entries may wait behind a call before its result is given up on.
const MAX_WAITING: usize = 64;

enum Entry {
    Ready(Event),
    Open { id: String, request: Request },
}

pub struct Timeline<'a> {
    on_event: &'a mut dyn FnMut(Event),
    waiting: VecDeque<Entry>,
    jobs: Jobs,
    /// Where the conversation started. Paths are given from here.
    folder: Option<PathBuf>,
}

impl<'a> Timeline<'a> {
    pub fn new(on_event: &'a mut dyn FnMut(Event)) -> Self {
        Timeline { on_event, waiting: VecDeque::new(), jobs: Jobs::default(), folder: None }
    }

    pub fn started_in(&mut self, folder: &Value) {
        if self.folder.is_none() {
            self.folder = folder.as_str().map(PathBuf::from);
        }
    }

    /// A user-role message, which may hold nothing that the user typed.
    pub fn user(&mut self, message: &str) {
        for call in self.jobs.announced(message) {
            self.push(Event::Tool(call));
        }
        if let Some(text) = self.jobs.typed(message) {
            self.push(Event::User { text });
        }
    }

    pub fn assistant(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(Event::Assistant { text: text.to_owned() });
        }
    }

    pub fn push(&mut self, event: Event) {
        self.waiting.push_back(Entry::Ready(event));
        self.release(MAX_WAITING);
    }

    pub fn open(&mut self, id: &str, request: Request) {
        let request = self.localise(request);
        self.waiting.push_back(Entry::Open { id: id.to_owned(), request });
        self.release(MAX_WAITING);
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.position(id).is_some()
    }

    /// Gives an open call its result. The result of any other call is dropped.
    pub fn close(&mut self, id: &str, result: CallResult) {
        let Some(at) = self.position(id) else { return };
        if let Some(Entry::Open { request, .. }) = self.waiting.remove(at) {
            for (offset, event) in request.answered(result, &mut self.jobs).into_iter().enumerate() {
                self.waiting.insert(at + offset, Entry::Ready(event));
            }
        }
        self.release(MAX_WAITING);
    }

    pub fn drop_if_named(&mut self, id: &str, name: &str) {
        if let Some(Entry::Open { request, .. }) = self.position(id).and_then(|at| self.waiting.get_mut(at)) {
            request.calls.retain(|call| call.name != name);
        }
    }

    /// A call whose record holds its result too.
    pub fn call(&mut self, request: Request, result: CallResult) {
        for event in self.localise(request).answered(result, &mut self.jobs) {
            self.push(event);
        }
    }

    pub fn flush(&mut self) {
        self.release(0);
    }

    fn localise(&self, request: Request) -> Request {
        match &self.folder {
            Some(folder) => request.relative_to(folder),
            None => request,
        }
    }

    fn position(&self, wanted: &str) -> Option<usize> {
        self.waiting.iter().position(|entry| matches!(entry, Entry::Open { id, .. } if id == wanted))
    }

    fn release(&mut self, keep: usize) {
        while self.waiting.len() > keep || matches!(self.waiting.front(), Some(Entry::Ready(_))) {
            match self.waiting.pop_front() {
                Some(Entry::Ready(event)) => (self.on_event)(event),
                Some(Entry::Open { request, .. }) => {
                    request.calls.into_iter().map(Event::Tool).for_each(&mut *self.on_event);
                }
                None => return,
            }
        }
    }
}
