//! YAML as a tree of text with line numbers, bounded in depth and in what aliases may add.

use std::collections::HashMap;
use std::rc::Rc;

use yaml_rust2::parser::{Event, Parser};

const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 200_000;

#[derive(Clone, Debug)]
pub enum Node {
    Text(Rc<str>, usize),
    List(Rc<[Node]>),
    Map(Rc<[(Rc<str>, Node)]>),
}

/// The documents of `text` as a list.
pub fn parse(text: &str) -> Option<Node> {
    let mut parser = Parser::new_from_str(text);
    let mut anchors: HashMap<usize, (Node, usize)> = HashMap::new();
    // Each open collection: its anchor, the count of nodes at its start, and its items.
    let mut open = vec![(0, 0, Vec::new())];
    let mut count = 0;
    while open.len() <= MAX_DEPTH && count <= MAX_NODES {
        let (event, marker) = parser.next_token().ok()?;
        let (anchor, start, node) = match event {
            Event::StreamEnd => return Some(Node::List(open.pop()?.2.into())),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, count, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, start, items) = open.pop()?;
                (
                    anchor,
                    start,
                    if event == Event::MappingEnd { map(&items) } else { Node::List(items.into()) },
                )
            }
            Event::Scalar(value, _, anchor, _) => (anchor, count, Node::Text(value.into(), marker.line())),
            Event::Alias(anchor) => {
                let (node, size) = anchors.get(&anchor)?;
                count += size;
                (0, count, node.clone())
            }
            _ => continue,
        };
        count += 1;
        if anchor > 0 {
            anchors.insert(anchor, (node.clone(), count - start));
        }
        open.last_mut()?.2.push(node);
    }
    None
}

/// Keys and values in turn, with `<<` merged in after the map's own keys.
fn map(items: &[Node]) -> Node {
    let pairs = items.as_chunks::<2>().0.iter().map(|[key, value]| (Rc::from(key.text()), value.clone()));
    let (merged, own): (Vec<_>, Vec<_>) = pairs.partition(|(key, _): &(Rc<str>, _)| &**key == "<<");
    merged
        .iter()
        .flat_map(|(_, parents)| parents.items())
        .fold(Node::Map(own.into()), |map, parent| map.inheriting(parent))
}

impl Node {
    /// Empty for a collection.
    pub fn text(&self) -> &str {
        if let Node::Text(text, _) = self { text } else { "" }
    }

    /// A list's items. Anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        if let Node::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &Node)> {
        let pairs = if let Node::Map(pairs) = self { &pairs[..] } else { &[] };
        pairs.iter().map(|(key, value)| (&**key, value))
    }

    pub fn get(&self, wanted: &str) -> Option<&Node> {
        self.pairs().find(|(key, _)| *key == wanted).map(|(_, value)| value)
    }

    pub fn text_at(&self, key: &str) -> &str {
        self.get(key).map_or("", Node::text)
    }

    /// Every scalar is a string.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Node::Text(text, _) => text.to_string().into(),
            Node::List(items) => items.iter().map(Node::to_json).collect(),
            Node::Map(_) => self.pairs().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }

    /// This map, with the keys of `parent` that it lacks.
    pub fn inheriting(&self, parent: &Node) -> Node {
        let inherited = parent.pairs().filter(|(key, _)| self.pairs().all(|(own, _)| own != *key));
        Node::Map(self.pairs().chain(inherited).map(|(key, value)| (key.into(), value.clone())).collect())
    }
}
