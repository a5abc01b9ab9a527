//! Reads one list item of a lock.

use super::Priority;
use super::line::{self, find_tag, leading_box};

/// What follows a list marker, if it has a box or a tag.
pub struct Parts {
    pub ticked: Option<bool>,
    pub priority: Option<Priority>,
    /// It has a tag of the kind that ranks a whole list, and not just a remark such as "(optional)".
    pub is_tagged: bool,
    pub text: String,
}

impl Parts {
    pub fn is_open_and_not_optional(&self) -> bool {
        self.ticked != Some(true)
            && self.priority != Some(Priority::Optional)
            && (self.ticked.is_some() || self.is_tagged)
    }
}

pub fn list_item(text: &str) -> Option<Parts> {
    let boxed = leading_box(text).or_else(|| leading_box(line::without_label(text)));
    let (mut ticked, rest) = boxed.map_or((None, text), |(ticked, rest)| (Some(ticked), rest));
    // Kiro marks an optional task with a star on its box.
    if let Some(rest) = rest.strip_prefix("* ").filter(|rest| ticked.is_some() && find_tag(rest).is_none()) {
        return Some(Parts {
            ticked,
            priority: Some(Priority::Optional),
            is_tagged: false,
            text: rest.to_owned(),
        });
    }
    let rest = rest.trim_start();
    let Some(tag) = find_tag(rest) else {
        return ticked.map(|_| Parts { ticked, priority: None, is_tagged: false, text: rest.to_owned() });
    };
    let mut text = tag.rest.as_str();
    if let Some((after_tag, rest)) = leading_box(line::without_label(text)).filter(|_| ticked.is_none()) {
        (ticked, text) = (Some(after_tag), rest);
    }
    let says_must = rest.to_lowercase().contains("must");
    let is_tagged = match ticked {
        Some(_) => tag.leads || says_must,
        // Prose bullets say "Required: Node 20" and "`[MUST]` blocks" without meaning a requirement.
        None => {
            says_must
                && (tag.leads || tag.ends)
                && tag.priority == Priority::Required
                && !rest.starts_with('`')
        }
    };
    Some(Parts { ticked, priority: Some(tag.priority), is_tagged, text: text.to_owned() })
}

pub fn is_struck_out(line: &str) -> bool {
    let line = line.replace("<del>", "~~").replace("</del>", "~~").replace("<s>", "~~").replace("</s>", "~~");
    let struck: usize = line.split("~~").skip(1).step_by(2).map(str::len).sum();
    line.matches("~~").count() >= 2 && struck * 3 > line.len()
}
