//! Paths as text, without losing the bytes of a name that is not UTF-8.

use std::path::PathBuf;

/// A stray byte is kept as this private-use character plus its value.
const STRAY_BYTES: u32 = 0x10_FF00;

pub fn from_bytes(bytes: &[u8]) -> String {
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        name.push_str(chunk.valid());
        name.extend(chunk.invalid().iter().filter_map(|byte| char::from_u32(STRAY_BYTES + u32::from(*byte))));
    }
    name
}

/// The byte that `c` stands for, if it is not really a character of the name.
pub fn stray_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(STRAY_BYTES)?).ok()
}

pub fn to_bytes(name: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(name.len());
    for c in name.chars() {
        match stray_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

#[cfg(unix)]
pub fn to_path(name: &str) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(to_bytes(name)).into()
}

#[cfg(not(unix))]
pub fn to_path(name: &str) -> PathBuf {
    name.into()
}
