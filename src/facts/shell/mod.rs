//! The one shell parser, which serves CI files, transcripts and the pre-tool guard.

mod arguments;
mod budget;
mod builder;
mod effects;
mod flow;
mod git;
mod syntax;
mod words;
mod wrappers;

use std::cell::RefCell;
use std::rc::Rc;

pub use arguments::Arguments;
pub use effects::{Effect, Touch};
pub use flow::{FailureEffect, Mask, Strictness};
pub use git::Git;

/// The simple commands of `text` in order, including those in substitutions and `bash -c`.
pub fn parse(text: &str) -> Vec<Command> {
    Script::parse(text).commands.clone()
}

#[derive(Debug)]
pub struct Script {
    pub commands: Vec<Command>,
    /// False after a syntax error, or past a limit on size, depth or work: commands may be missing.
    pub is_complete: bool,
    flow: flow::Flow,
}

impl Script {
    /// The guard, the judge and the reader of test runs each ask about the same line in turn.
    pub fn parse(text: &str) -> Rc<Self> {
        thread_local!(static LATEST: RefCell<Option<(String, Rc<Script>)>> = const { RefCell::new(None) });
        LATEST.with_borrow_mut(|latest| {
            latest.take_if(|(known, _)| known != text);
            Rc::clone(&latest.get_or_insert_with(|| (text.to_owned(), Rc::new(builder::script(text)))).1)
        })
    }

    /// What becomes of the script's exit status when the command at `index` fails.
    pub fn failure_effect(&self, index: usize, strictness: Strictness) -> FailureEffect {
        flow::failure_effect(self, index, strictness)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The program and its arguments, unquoted and without wrappers. Variables that the script sets
    /// are filled in, and other expansions stay as written. Empty for `A=1` or `> file` alone.
    pub words: Vec<String>,
    /// The words that were taken off the front, such as `sudo -u ci`, `uv run` or `python -m`.
    pub wrappers: Vec<String>,
    /// Set by a prefix, by `env` or by an earlier `export`.
    pub env: Vec<(String, String)>,
    /// The files that its output is redirected to.
    pub redirects: Vec<String>,
    /// The text of its here-document or here-string, or of an `echo` piped into it.
    pub input: Option<String>,
    /// Where earlier `cd` commands led. Empty where the script started.
    pub dir: String,
    /// How it is joined to the command after it.
    pub join: Join,
    /// Counts from 1.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Join {
    /// `;`, a new line or the end.
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

impl Command {
    /// The program's name, without its folder or a Windows extension.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program_name(word))
    }

    pub fn args(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    pub fn git(&self) -> Option<Git<'_>> {
        Git::of(self)
    }

    /// The paths that it writes, removes or changes the mode of, joined to `dir`. Globs stay as written.
    pub fn touches(&self) -> Vec<Touch> {
        effects::touches(self)
    }
}

pub fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

/// `python` for `python3.12`.
pub fn unversioned(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// `path` as seen from `dir`, with `.` and `..` folded. The starting folder itself is "".
pub fn resolve(dir: &str, path: &str) -> String {
    let path =
        ["$PWD/", "${PWD}/", "$(pwd)/"].iter().find_map(|here| path.strip_prefix(here)).unwrap_or(path);
    let dir = if path.starts_with(['/', '~', '$']) { "" } else { dir };
    let mut parts = Vec::new();
    for part in dir.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if dir.starts_with('/') || path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

#[cfg(test)]
mod tests;
