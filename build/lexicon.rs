//! Compiles the word lists in `rules/language/` into one trie, so that the program reads them with no
//! start-up cost. `src/facts/prose/lexicon.rs` walks it; `docs/architecture.md` explains the notation.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use toml::{Table, Value};

use crate::{camel_case, fail};

#[path = "../src/facts/prose/layout.rs"]
mod layout;

/// The bytes to match, and what a match means: concept, language and flags.
type Term = (Vec<u8>, [u8; layout::ENTRY_BYTES]);

pub fn compile(out: &Path) {
    println!("cargo::rerun-if-changed=rules/language");
    let mut files: Vec<_> =
        fs::read_dir("rules/language").unwrap().map(|file| file.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    // English comes first, because it is read beside every other language.
    files.sort_by_key(|path| (!path.ends_with("en.toml"), path.clone()));

    let (mut concepts, mut terms, mut samples) = (Vec::new(), Vec::new(), String::new());
    for (language, path) in files.iter().enumerate() {
        let file: Table = fs::read_to_string(path).unwrap().parse().unwrap_or_else(|error| fail(path, error));
        let respellings = respellings(&file);
        for (name, lines) in table(&file, "words") {
            if !concepts.contains(name) {
                concepts.push(name.clone());
            }
            let concept = concepts.iter().position(|known| known == name).unwrap();
            for line in strings(Some(lines)) {
                let (pattern, flags) =
                    line.strip_prefix('!').map_or((line, 0), |rest| (rest, layout::EXCEPTION));
                let mut rest = pattern.chars();
                let spellings = expand(&mut rest);
                let is_balanced = pattern.matches('(').count() == pattern.matches(')').count();
                if !is_balanced || line != line.to_lowercase() || spellings.contains(&String::new()) {
                    fail(
                        path,
                        format!("`{line}` must be in lower case, with paired brackets and no empty term"),
                    );
                }
                for spelling in spellings.iter().flat_map(|spelling| respell(spelling, &respellings)) {
                    let (bytes, anchors) = encode(&spelling);
                    if bytes.iter().any(|byte| b"^<>$*".contains(byte)) {
                        fail(path, format!("in `{spelling}`, a mark is not at the start or the end"));
                    }
                    terms.push((bytes, [concept as u8, language as u8, flags | anchors]));
                }
            }
        }
        for (rule, lists) in table(&file, "samples") {
            for (list, fires) in [("fires", true), ("passes", false)] {
                for text in strings(lists.get(list)) {
                    write!(
                        samples,
                        "Sample {{ rule: RuleId::{}, text: {text:?}, fires: {fires} }},",
                        camel_case(rule)
                    )
                    .unwrap();
                }
            }
        }
    }

    terms.sort_unstable();
    terms.dedup();
    let mut trie = Trie::default();
    let root = trie.add(&terms, 0);
    let variants: Vec<_> = concepts.iter().map(|name| format!("Concept::{}", camel_case(name))).collect();
    let tables = format!(
        "const ROOT: usize = {root};\nconst LANGUAGES: usize = {};\nconst CONCEPTS: &[Concept] = &[{}];\n\
         pub const SAMPLES: &[Sample] = &[{samples}];",
        files.len(),
        variants.join(", "),
    );

    fs::write(out.join("lexicon.bin"), trie.bytes).unwrap();
    fs::write(out.join("lexicon.rs"), tables).unwrap();
}

fn table<'a>(file: &'a Table, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    file.get(key).and_then(Value::as_table).into_iter().flatten()
}

fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = list.map(|list| list.as_array().expect("a list of strings"));
    items.into_iter().flatten().map(|item| item.as_str().expect("a string"))
}

/// Every spelling of `a(b|c)|d`, read up to the bracket that closes it.
fn expand(pattern: &mut std::str::Chars) -> Vec<String> {
    let (mut finished, mut open) = (Vec::new(), vec![String::new()]);
    while let Some(c) = pattern.next() {
        match c {
            ')' => break,
            '|' => finished.append(&mut std::mem::replace(&mut open, vec![String::new()])),
            '(' => open = product(&open, &expand(pattern)),
            _ => open.iter_mut().for_each(|spelling| spelling.push(c)),
        }
    }
    finished.append(&mut open);
    finished
}

fn product(heads: &[String], tails: &[String]) -> Vec<String> {
    heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))).collect()
}

/// `respell = "é=e 复=復/複"`: how the language's second orthography writes each character.
fn respellings(file: &Table) -> HashMap<char, Vec<String>> {
    let pairs = file.get("respell").and_then(Value::as_str).unwrap_or_default().split_whitespace();
    pairs
        .map(|pair| pair.split_once('=').expect("a pair such as é=e"))
        .map(|(from, to)| (from.chars().next().unwrap(), to.split('/').map(str::to_owned).collect()))
        .collect()
}

fn respell(spelling: &str, respellings: &HashMap<char, Vec<String>>) -> Vec<String> {
    let mut spellings = vec![String::new()];
    for c in spelling.chars() {
        match respellings.get(&c) {
            Some(others) => spellings = product(&spellings, others),
            None => spellings.iter_mut().for_each(|spelling| spelling.push(c)),
        }
    }
    spellings.push(spelling.to_owned());
    spellings
}

/// Turns a term's marks into flags and wildcard bytes, and drops the spaces that matching skips.
fn encode(spelling: &str) -> (Vec<u8>, u8) {
    let (mut body, mut flags) = (spelling.trim(), 0);
    for (mark, flag) in [('^', layout::OPENS_CLAUSE), ('<', layout::OPENS_WORD)] {
        if let Some(rest) = body.strip_prefix(mark) {
            (body, flags) = (rest.trim(), flags | flag);
        }
    }
    for (mark, flag) in [('$', layout::CLOSES_CLAUSE), ('>', layout::CLOSES_WORD), ('*', layout::STEM)] {
        if let Some(rest) = body.strip_suffix(mark) {
            (body, flags) = (rest.trim(), flags | flag);
        }
    }
    let wildcard = |byte: u8| char::from(byte).to_string();
    let body = body.replace(" ... ", &wildcard(layout::LONG_GAP)).replace(" .. ", &wildcard(layout::GAP));
    let mut joined = String::new();
    for word in body.replace('#', &wildcard(layout::NUMBER)).split_whitespace() {
        if joined.ends_with(|c| !layout::is_unspaced(c)) && !word.starts_with(layout::is_unspaced) {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    (joined.into_bytes(), flags)
}

/// Equal subtrees are stored once, so the many endings that terms share cost almost nothing.
#[derive(Default)]
struct Trie {
    bytes: Vec<u8>,
    known: HashMap<Vec<u8>, u32>,
}

impl Trie {
    /// Stores the node of `terms`, which are sorted and share `depth` bytes, and returns its offset.
    fn add(&mut self, terms: &[Term], depth: usize) -> u32 {
        let (ended, longer) = terms.split_at(terms.partition_point(|(bytes, _)| bytes.len() == depth));
        let branches: Vec<_> = longer.chunk_by(|a, b| a.0[depth] == b.0[depth]).collect();
        let mut node = vec![u8::try_from(ended.len()).unwrap(), u8::try_from(branches.len()).unwrap()];
        node.extend(ended.iter().flat_map(|(_, entry)| entry));
        node.extend(branches.iter().map(|branch| branch[0].0[depth]));
        for branch in branches {
            node.extend(self.add(branch, depth + 1).to_le_bytes());
        }
        *self.known.entry(node).or_insert_with_key(|node| {
            self.bytes.extend(node);
            (self.bytes.len() - node.len()) as u32
        })
    }
}
