//! Forgiving access to JSON that other programs wrote.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Parses `bytes`, even if a program that cut a string short left half a character in it.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes).or_else(|_| {
        let text = String::from_utf8_lossy(bytes);
        serde_json::from_str(&without_surrogates(text.trim_start_matches('\u{feff}')))
    })
}

fn without_surrogates(text: &str) -> String {
    let is_surrogate = |digits: &str| u16::from_str_radix(digits, 16).is_ok_and(|unit| unit >> 11 == 0x1b);
    let mut repaired = text.to_owned();
    for (at, _) in text.match_indices("\\u") {
        if text.get(at + 2..at + 6).is_some_and(is_surrogate) {
            repaired.replace_range(at + 2..at + 6, "fffd");
        }
    }
    repaired
}

pub trait Fields {
    /// The string at `key`, or an empty one.
    fn str(&self, key: &str) -> &str;
    /// The first of `keys` that is present and not null.
    fn any(&self, keys: &[&str]) -> &Value;
    /// The elements of an array; anything else has none.
    fn items(&self) -> &[Value];
    fn exit_code(&self) -> Option<i32>;
    /// A string, or the text of a list of content blocks.
    fn text(&self) -> Cow<'_, str>;
    /// The object that a string spells out, as in many tools' arguments; otherwise the value itself.
    fn unquoted(&self) -> Cow<'_, Value>;
}

impl Fields for Value {
    fn str(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn any(&self, keys: &[&str]) -> &Value {
        keys.iter().map(|key| &self[*key]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn exit_code(&self) -> Option<i32> {
        // Windows reports codes above i32::MAX, which stay non-zero when wrapped.
        self.as_i64().map(|code| code as i32).or_else(|| self.as_str()?.parse().ok())
    }

    fn text(&self) -> Cow<'_, str> {
        match self {
            Value::String(text) => Cow::Borrowed(text),
            Value::Object(_) if self["thought"] != true => Cow::Borrowed(self.str("text")),
            Value::Array(blocks) => {
                let mut texts: Vec<_> =
                    blocks.iter().map(Fields::text).filter(|text| !text.is_empty()).collect();
                if texts.len() == 1 { texts.remove(0) } else { Cow::Owned(texts.join("\n")) }
            }
            _ => Cow::Borrowed(""),
        }
    }

    fn unquoted(&self) -> Cow<'_, Value> {
        // Hooks may append their own words to a tool's result, so only the leading value is read.
        let object = self.as_str().filter(|text| text.trim_start().starts_with('{'));
        let parsed =
            object.and_then(|text| serde_json::Deserializer::from_str(text).into_iter().next()?.ok());
        parsed.map_or(Cow::Borrowed(self), Cow::Owned)
    }
}
