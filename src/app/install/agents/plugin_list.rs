//! Lists the plugin under `plugins.enabled` in Hermes's `config.yaml`.
//!
//! No YAML library keeps comments and layout, so likely edits of the text are tried in turn. One is
//! taken only if the result reads as the old config with exactly the intended change.

use anyhow::{Context, Result, anyhow};
use yaml_rust2::{Yaml, YamlLoader};

const NAME: &str = "harsh-critic";

/// The enabled plugins, and everything else.
#[derive(PartialEq)]
struct Meaning {
    enabled: Vec<Yaml>,
    rest: Yaml,
}

pub fn enable(old: &str) -> Result<String> {
    let mut wanted = read(old)?;
    if wanted.enabled.contains(&name()) {
        return Ok(old.to_owned());
    }
    wanted.enabled.insert(0, name());
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edits = Vec::new();
    for (at, key) in old.match_indices("enabled:").chain(old.match_indices("plugins:")) {
        let after_key = at + key.len();
        let line_end = old[after_key..].find(['\r', '\n']).map_or(old.len(), |end| after_key + end);
        let line = &old[after_key..line_end];
        let item = if key == "enabled:" { format!("- {NAME}") } else { format!("enabled: [{NAME}]") };
        for indent in [2, 4, 6, 8, 3, 1] {
            edits.push((line_end, format!("{newline}{}{item}", " ".repeat(indent))));
        }
        if let Some(bracket) = line.find(['[', '{']) {
            let item = item.trim_start_matches("- ");
            let is_empty = line[bracket + 1..].trim_start().starts_with([']', '}']);
            edits.push((after_key + bracket + 1, format!("{item}{}", if is_empty { "" } else { ", " })));
        }
    }
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { newline };
    edits.push((old.len(), format!("{gap}plugins:{newline}  enabled: [{NAME}]{newline}")));
    let edited = edits.into_iter().map(|(at, added)| format!("{}{added}{}", &old[..at], &old[at..]));
    first_meaning(edited, &wanted)
        .context("its `plugins` has an unusual form; run `hermes plugins enable harsh-critic` first")
}

/// `None` if nothing else is in the file.
pub fn disable(old: &str) -> Result<Option<String>> {
    let mut wanted = read(old)?;
    if !wanted.enabled.contains(&name()) {
        return Ok(Some(old.to_owned()));
    }
    wanted.enabled.retain(|plugin| *plugin != name());
    let mut cuts = Vec::new();
    for (at, _) in old.match_indices(NAME) {
        let line_start = |at: usize| old[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let (start, end) = (line_start(at), at + NAME.len());
        let line_end = old[end..].find('\n').map_or(old.len(), |newline| end + newline + 1);
        let above = line_start(start.saturating_sub(1));
        let comma = if old[end..].starts_with(", ") { 2 } else { 0 };
        if old[above..start].trim() == "plugins:" {
            cuts.push(above..line_end);
        }
        cuts.extend(
            [start..line_end, at..end + comma]
                .into_iter()
                .skip(usize::from(old[start..at].contains("plugins:"))),
        );
    }
    let edited = cuts.into_iter().map(|cut| format!("{}{}", &old[..cut.start], &old[cut.end..]));
    let new = first_meaning(edited, &wanted);
    let new = new.context("its `plugins` has an unusual form; run `hermes plugins disable harsh-critic`")?;
    Ok((!new.trim().is_empty()).then_some(new))
}

fn name() -> Yaml {
    Yaml::String(NAME.to_owned())
}

fn first_meaning(mut texts: impl Iterator<Item = String>, wanted: &Meaning) -> Option<String> {
    texts.find(|text| read(text).is_ok_and(|meaning| meaning == *wanted))
}

fn read(text: &str) -> Result<Meaning> {
    let documents = YamlLoader::load_from_str(text)
        .map_err(|error| anyhow!("it is not valid YAML ({error}); correct it"))?;
    let mapping = |node: Option<Yaml>| match node {
        None | Some(Yaml::Null | Yaml::BadValue) => Ok(Default::default()),
        Some(node) => node.into_hash().context("it, or its `plugins`, is not a mapping; correct it"),
    };
    let key = |name: &str| Yaml::String(name.to_owned());
    let mut config = mapping(documents.into_iter().next())?;
    let mut plugins = mapping(config.remove(&key("plugins")))?;
    let enabled = plugins.remove(&key("enabled")).and_then(Yaml::into_vec).unwrap_or_default();
    Ok(Meaning { enabled, rest: Yaml::Array(vec![Yaml::Hash(config), Yaml::Hash(plugins)]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_is_edited_and_restored() {
        for old in [
            "model: x # mine\n",
            "tts:\n  enabled: true\nplugins:\n  enabled:\n  - other\nz: 1\n",
            "plugins:\r\n    enabled:\r\n        - other\r\n",
            "plugins:\n  disabled: [a]\n",
            "plugins:\n  enabled: [other] # mine\n",
            "plugins: {enabled: []}\n",
        ] {
            let new = enable(old).unwrap();
            assert_eq!(read(&new).unwrap().enabled[0], name(), "{new}");
            assert_eq!(enable(&new).unwrap(), new);
            assert_eq!(disable(&new).unwrap().as_deref(), Some(old));
        }
        assert_eq!(disable(&enable("").unwrap()).unwrap(), None);
        assert!(enable("plugins: [").is_err());
    }
}
