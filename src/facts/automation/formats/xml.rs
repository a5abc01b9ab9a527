//! XML, with attributes and text alike as values.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::{Entry, MAX_DEPTH};

pub fn entries(text: &str) -> Option<Vec<Entry>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut entries, mut keys) = (Vec::new(), Vec::<String>::new());
    let (mut line, mut counted) = (1, 0);
    loop {
        let event = reader.read_event().ok()?;
        let position = usize::try_from(reader.buffer_position()).ok()?;
        line += memchr::memchr_iter(b'\n', text.as_bytes().get(counted..position)?).count();
        counted = position;
        match event {
            Event::Start(_) if keys.len() == MAX_DEPTH => return None,
            Event::Start(element) => {
                keys.push(element.local_name().as_ref().to_owned());
                for attribute in element.attributes().flatten() {
                    let keys = [&keys[..], &[attribute.key.as_ref().to_owned()]].concat();
                    entries.push(Entry { keys, value: attribute.value.into_owned(), line });
                }
            }
            Event::Text(content) if !content.trim().is_empty() => {
                let value = content.trim().to_owned();
                // Maven's plugins differ only by this child, so it becomes their key.
                if let [.., parent, last] = &mut keys[..]
                    && parent == "plugin"
                    && last == "artifactId"
                {
                    parent.clone_from(&value);
                }
                entries.push(Entry { keys: keys.clone(), value, line });
            }
            Event::End(_) => drop(keys.pop()),
            Event::Eof => return Some(entries),
            _ => {}
        }
    }
}
