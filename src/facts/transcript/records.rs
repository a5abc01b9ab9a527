//! Splits input into JSON records, holding one at a time: lines, or the messages of a document.

use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::decode;
use crate::base::json;

/// Room for a pasted screenshot or a huge tool result.
const MAX_RECORD_BYTES: u64 = 24 << 20;
/// How much is looked at to tell the layout.
const HEAD_BYTES: u64 = 1 << 20;
const LIST_KEYS: [&str; 2] = ["messages", "events"];

/// The top-level fields that any format uses. The rest, often most of a record, is passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(rename = "type")]
    pub kind: Value,
    pub role: Value,
    pub id: Value,
    pub cwd: Value,
    #[serde(rename = "sessionId")]
    pub camel_session_id: Value,
    pub session_id: Value,
    pub content: Value,
    // Claude Code and Cursor
    pub message: Value,
    pub attachment: Value,
    #[serde(rename = "isMeta")]
    pub is_meta: Value,
    #[serde(rename = "isCompactSummary")]
    pub is_compact_summary: Value,
    #[serde(rename = "isSidechain")]
    pub is_sidechain: Value,
    #[serde(rename = "isApiErrorMessage")]
    pub is_api_error: Value,
    #[serde(rename = "toolDenialKind")]
    pub denial: Value,
    // Codex
    pub payload: Value,
    pub item: Value,
    pub call_id: Value,
    pub arguments: Value,
    // Copilot
    pub data: Value,
    #[serde(rename = "agentId")]
    pub agent_id: Value,
    // Gemini
    #[serde(rename = "projectHash")]
    pub project_hash: Value,
    #[serde(rename = "displayContent")]
    pub display_content: Value,
    #[serde(rename = "$rewindTo")]
    pub rewind_to: Value,
    #[serde(alias = "toolCalls")]
    pub tool_calls: Value,
    // OpenCode
    pub info: Value,
    pub parts: Value,
    // Hermes
    pub tool_call_id: Value,
    // Our own events
    pub text: Value,
    pub name: Value,
    pub command: Value,
    pub folder: Value,
    pub path: Value,
    pub output: Value,
    pub exit_code: Value,
    pub denied: Value,
}

impl Record {
    pub fn conversation_id(&self) -> Option<&str> {
        let meta = if self.kind() == "session_meta" { &self.payload } else { &self.info };
        [&self.camel_session_id, &self.session_id, &self.data["sessionId"], &meta["id"]]
            .into_iter()
            .find_map(Value::as_str)
    }

    pub fn kind(&self) -> &str {
        self.kind.as_str().unwrap_or_default()
    }

    pub fn role(&self) -> &str {
        self.role.as_str().unwrap_or_default()
    }
}

pub enum Input {
    Records { skipped: usize },
    Text(Vec<u8>),
}

enum Layout {
    Lines,
    Documents,
    Text,
}

pub fn split(mut input: impl Read, on_record: &mut dyn FnMut(Record)) -> Result<Input> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.starts_with(b"SQLite format 3") {
        bail!("it is a database; review the output of `opencode export ID` or `hermes sessions export FILE`");
    }
    if decode::is_binary(&head) {
        bail!("it is a binary file; give a transcript or text");
    }
    match Encoding::for_bom(&head) {
        Some((encoding, mark)) if encoding == UTF_8 => drop(head.drain(..mark)),
        // PowerShell redirects in UTF-16.
        Some(_) => head = decode::utf8(&whole(head, &mut input)?).into_owned().into_bytes(),
        None => {}
    }
    if head.trim_ascii().is_empty() {
        bail!("it is empty; give a transcript or text");
    }
    let mut splitter = Splitter { on_record, skipped: 0 };
    let stream = |head, rest| BufReader::with_capacity(1 << 18, Cursor::new(head).chain(rest));
    match layout(head.trim_ascii_start()) {
        Layout::Text => return Ok(Input::Text(whole(head, &mut input)?)),
        Layout::Lines => splitter.lines(stream(head, input))?,
        Layout::Documents => splitter.documents(stream(head, input))?,
    }
    Ok(Input::Records { skipped: splitter.skipped })
}

fn whole(mut head: Vec<u8>, rest: &mut impl Read) -> Result<Vec<u8>> {
    rest.take(decode::MAX_FILE_BYTES).read_to_end(&mut head)?;
    if head.len() as u64 > decode::MAX_FILE_BYTES {
        bail!("it is text over the limit of {} MiB; review a part of it", decode::MAX_FILE_BYTES >> 20);
    }
    Ok(head)
}

fn layout(head: &[u8]) -> Layout {
    let opens = |text: &[u8], bracket: &[u8], next: &[u8]| {
        let rest = text.strip_prefix(bracket).map(<[u8]>::trim_ascii_start);
        rest.and_then(<[u8]>::first).is_some_and(|byte| next.contains(byte))
    };
    let mut lines = head.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let first = lines.next().unwrap_or_default();
    let is_record = |line: &[u8]| opens(line, b"{", b"\"}");
    if opens(head, b"[", b"{") || (is_record(head) && !is_record(first)) || has_list(first) {
        Layout::Documents
    } else if is_record(first) {
        Layout::Lines
    } else {
        // What `tail -c` leaves, or a program's banner above its JSON.
        let mut rest = lines.take(3).peekable();
        if rest.peek().is_some() && rest.all(is_record) { Layout::Lines } else { Layout::Text }
    }
}

/// Whether the object that starts here, perhaps cut short, has a list of messages among its own keys.
fn has_list(object: &[u8]) -> bool {
    struct Probe<'a>(&'a mut bool);
    impl<'de> Visitor<'de> for Probe<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<(), Map::Error> {
            while let Some(key) = map.next_key::<String>()? {
                *self.0 |= LIST_KEYS.contains(&key.as_str());
                map.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }
    let mut found = false;
    let _ = de::Deserializer::deserialize_map(
        &mut serde_json::Deserializer::from_slice(object),
        Probe(&mut found),
    );
    found
}

struct Splitter<'a> {
    on_record: &'a mut dyn FnMut(Record),
    skipped: usize,
}

impl Splitter<'_> {
    fn take(&mut self, bytes: &[u8]) {
        let is_object = bytes.trim_ascii_start().starts_with(b"{");
        match is_object.then(|| json::parse(bytes)) {
            Some(Ok(record)) => (self.on_record)(record),
            // Joined files leave two records on one line.
            _ if is_object => {
                for record in serde_json::Deserializer::from_slice(bytes).into_iter() {
                    match record {
                        Ok(record) => (self.on_record)(record),
                        Err(_) => return self.skipped += 1,
                    }
                }
            }
            _ => self.skipped += usize::from(!bytes.trim_ascii().is_empty()),
        }
    }

    fn lines(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        loop {
            line.clear();
            match input.by_ref().take(MAX_RECORD_BYTES).read_until(b'\n', &mut line)? as u64 {
                0 => return Ok(()),
                MAX_RECORD_BYTES if !line.ends_with(b"\n") => {
                    input.skip_until(b'\n')?;
                    self.skipped += 1;
                }
                _ => self.take(&line),
            }
        }
    }

    fn documents(&mut self, input: BufReader<impl Read>) -> Result<()> {
        let mut parser = serde_json::Deserializer::from_reader(input);
        while parser.end().is_err() {
            match (&mut *self).deserialize(&mut parser) {
                Ok(()) => {}
                Err(error) if error.is_eof() => {
                    self.skipped += 1;
                    break;
                }
                Err(error) if error.is_io() => return Err(error.into()),
                Err(error) => bail!("its JSON is damaged ({error}); export the conversation again"),
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Splitter<'_> {
    type Value = ();

    fn deserialize<Parser: de::Deserializer<'de>>(self, parser: Parser) -> Result<(), Parser::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Splitter<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a conversation or a list of messages")
    }

    fn visit_seq<List: SeqAccess<'de>>(self, mut list: List) -> Result<(), List::Error> {
        while let Some(message) = list.next_element::<Box<RawValue>>()? {
            self.take(message.get().as_bytes());
        }
        Ok(())
    }

    /// The fields around the list of messages form records of their own, which name the folder.
    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<(), Map::Error> {
        let mut fields = Vec::new();
        let object = |fields: &mut Vec<String>| format!("{{{}}}", std::mem::take(fields).join(","));
        while let Some(key) = map.next_key::<String>()? {
            if LIST_KEYS.contains(&key.as_str()) {
                self.take(object(&mut fields).as_bytes());
                map.next_value_seed(&mut *self)?;
            } else {
                fields.push(format!("{}:{}", Value::from(key), map.next_value::<Box<RawValue>>()?));
            }
        }
        self.take(object(&mut fields).as_bytes());
        Ok(())
    }
}
