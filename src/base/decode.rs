//! Turns bytes into text.

use std::borrow::Cow;
use std::fmt;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// The most that is read of a lock, a config, evidence, settings or a source file.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// Source code, and what programs write: UTF-8, unless a byte-order mark says otherwise.
pub fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Git's own test, a NUL near the start, except that a byte-order mark shows text.
pub fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some() && Encoding::for_bom(bytes).is_none()
}

/// A file that people write by hand, in whichever encoding their editor chose. A guess can be wrong, so
/// anything but UTF-8 adds a note.
pub fn handwritten(name: &str, bytes: &[u8], notes: &mut Vec<String>) -> Result<String, NotText> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') {
        return Err(NotText(name.to_owned()));
    }
    if encoding != UTF_8 || is_damaged {
        let read_as = encoding.name();
        notes.push(format!("{name} is not valid UTF-8, and may be misread as {read_as}; save it as UTF-8"));
    }
    Ok(text.into_owned())
}

/// The file of this name holds a NUL.
#[derive(Debug)]
pub struct NotText(String);

impl fmt::Display for NotText {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} holds a NUL character, as text in UTF-16 does (PowerShell's `>>` writes that); save it as UTF-8",
            self.0
        )
    }
}

impl std::error::Error for NotText {}
