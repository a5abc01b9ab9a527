//! BMAD's `sprint-status.yaml`.

use super::{Item, item, state_of};
use crate::base::yaml::{self, Node};

pub fn items(text: &str) -> Result<Vec<Item>, String> {
    let documents = yaml::parse(text).ok_or("it is not valid YAML")?;
    let statuses = documents.items().iter().find_map(|root| root.get("development_status"));
    let story = |(key, status): (&str, &Node)| {
        let Node::Text(status, line) = status else { return Err(format!("`{key}` has no plain status")) };
        Ok(item(*line, key.to_owned(), state_of(status), ""))
    };
    // An epic follows its stories, and its retrospective is optional.
    let stories = statuses
        .ok_or("it has no `development_status`")?
        .pairs()
        .filter(|(key, _)| !key.starts_with("epic-"));
    stories.map(story).collect()
}
