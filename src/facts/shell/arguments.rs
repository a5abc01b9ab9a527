//! A command's arguments, sorted into options and operands.

use crate::base::words::is_among;

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// Each option with its dashes, and its value if it has one.
    pub options: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Reads options as `getopt` does, so `-rf` is `-r` and `-f`. `valued` lists
    /// the options that take a value. One written `-u?` takes a value only if it is attached.
    pub fn getopt(words: &'a [String], valued: &[&str]) -> Self {
        let mut arguments = Arguments::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                arguments.operands.extend(words.by_ref());
            } else if let Some(letters) = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
                for (at, letter) in letters.char_indices() {
                    let (name, rest) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
                    if is_among(&name, valued) {
                        arguments
                            .options
                            .push((name, if rest.is_empty() { words.next() } else { Some(rest) }));
                        break;
                    }
                    if is_among(&format!("{name}?"), valued) {
                        arguments.options.push((name, Some(rest)));
                        break;
                    }
                    arguments.options.push((name, None));
                }
            } else {
                arguments.push(word, &mut words, valued);
            }
        }
        arguments
    }

    /// Reads each option whole, as in `go test -run X`, and goes on reading options after `--`.
    pub fn whole(words: &'a [String], valued: &[&str]) -> Self {
        let mut arguments = Arguments::default();
        let mut words = words.iter().map(String::as_str).filter(|word| *word != "--");
        while let Some(word) = words.next() {
            arguments.push(word, &mut words, valued);
        }
        arguments
    }

    fn push(&mut self, word: &'a str, rest: &mut impl Iterator<Item = &'a str>, valued: &[&str]) {
        if !word.starts_with('-') {
            self.operands.push(word);
        } else if let Some((name, value)) = word.split_once('=') {
            self.options.push((name.to_owned(), Some(value)));
        } else {
            self.options.push((word.to_owned(), is_among(word, valued).then(|| rest.next()).flatten()));
        }
    }

    /// Whether one of `names` is given.
    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| is_among(name, names))
    }

    pub fn values(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(name, _)| is_among(name, names)).filter_map(|(_, value)| *value)
    }
}

/// The number of words before the first operand.
pub fn leading_options(words: &[String], valued: &[&str]) -> usize {
    let mut count = 0;
    while let Some(word) = words.get(count).filter(|word| word.starts_with('-')) {
        count += if is_among(word, valued) { 2 } else { 1 };
        if word == "--" {
            break;
        }
    }
    count.min(words.len())
}
