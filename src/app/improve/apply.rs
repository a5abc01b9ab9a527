//! Writes proposals into the project, keeping all that its files held.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table};

use super::Proposals;
use crate::model::own_files;
use crate::system::files::{self, Access};

const HEADING: &str = "## Lessons from harsh-critic";

/// Returns the files that changed. None is written unless all can be read.
pub fn apply(root: &Path, proposals: &Proposals) -> Result<Vec<&'static str>> {
    let mut edits = Vec::new();
    let mut edit = |path: &'static str, change: &dyn Fn(String) -> Result<String>| {
        // AGENTS.md is often a link to CLAUDE.md, which then is the file to change.
        let target = root.join(path).canonicalize().ok().zip(root.canonicalize().ok());
        let linked = target.and_then(|(target, root)| Some(target.strip_prefix(root).ok()?.to_owned()));
        let file = files::inside(root, linked.as_deref().unwrap_or(path.as_ref()))?;
        edits.push((path, change(files::read_to_edit(&file)?.unwrap_or_default())?, file));
        anyhow::Ok(())
    };
    if !proposals.forbid_commands.is_empty() || !proposals.forbid_paths.is_empty() {
        edit(own_files::CONFIG, &|config| with_prohibitions(&config, proposals))?;
    }
    if !proposals.instructions.is_empty() {
        edit(own_files::INSTRUCTIONS, &|old| Ok(with_instructions(old, &proposals.instructions)))?;
    }
    edits
        .into_iter()
        .map(|(path, text, file)| files::write(&file, text, Access::Shared).map(|()| path))
        .collect()
}

fn with_prohibitions(config: &str, proposals: &Proposals) -> Result<String> {
    let mut config: DocumentMut = config.parse()?;
    let agent = config
        .entry("agent")
        .or_insert(Item::Table(Table::new()))
        .as_table_like_mut()
        .context("`agent` is no table")?;
    for (key, added) in
        [("forbid_commands", &proposals.forbid_commands), ("forbid_paths", &proposals.forbid_paths)]
    {
        if !added.is_empty() {
            let list = agent.entry(key).or_insert(toml_edit::value(Array::new()));
            list.as_array_mut().with_context(|| format!("`{key}` is no list"))?.extend(added);
        }
    }
    Ok(config.to_string())
}

fn with_instructions(mut text: String, lines: &[String]) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let heading = format!("{HEADING}{newline}{newline}");
    if !text.contains(&heading) {
        let gap = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
        text.extend([newline.repeat(gap), heading.clone()]);
    }
    let list: String = lines.iter().map(|line| format!("- {line}{newline}")).collect();
    text.replacen(&heading, &format!("{heading}{list}"), 1)
}
