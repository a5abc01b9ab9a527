//! Builds what is sent to a model. All outside text passes through here, to be redacted, capped and fenced.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::product::Role;
use super::tools::Exchange;
use crate::base::text;

/// Every prompt starts with this, by which a saved packet and an echoed prompt are known.
pub const TITLE: &str = "# A request from harsh-critic\n";

/// Limits in characters.
pub const BRIEF_LIMIT: usize = 20_000;
pub const DOCUMENT_LIMIT: usize = 100_000;
const ALL_DOCUMENTS_LIMIT: usize = 120_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prompt {
    pub text: String,
    /// The requests answered so far, if the model may make any.
    pub exchanges: Option<Vec<Exchange>>,
}

/// A source that is sent with the task.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Document {
    pub name: String,
    pub content: String,
    pub mime: Option<String>,
    pub source: Option<String>,
}

impl Prompt {
    pub fn new(task: &str) -> Prompt {
        Prompt { text: format!("{TITLE}\n{task}\n{}", include_str!("prompts/material.md")), exchanges: None }
    }

    /// The opening of any turn of a duet.
    pub fn duet(role: Role, spec: &str, documents: &[Document]) -> Prompt {
        let task = match role {
            Role::CounterDrafter => include_str!("prompts/author.md"),
            Role::Critic => include_str!("prompts/critic.md"),
            Role::Verifier => include_str!("prompts/verifier.md"),
            Role::RosterProposer => include_str!("prompts/roster.md"),
        };
        let mut prompt = Prompt::new(task);
        prompt.instruct(include_str!("prompts/rubric.md"));
        prompt.tell("Specification", spec, DOCUMENT_LIMIT);
        let sizes: Vec<_> = documents.iter().map(|document| document.content.chars().count()).collect();
        for (document, limit) in documents.iter().zip(share(&sizes, ALL_DOCUMENTS_LIMIT, DOCUMENT_LIMIT)) {
            let about = [Some(&document.name), document.mime.as_ref(), document.source.as_ref()];
            let about: Vec<&str> = about.into_iter().flatten().map(String::as_str).collect();
            prompt.quote(&format!("Document: {}", about.join(", ")), &document.content, limit);
        }
        prompt
    }

    /// Adds our own words.
    pub fn instruct(&mut self, words: &str) {
        self.text.push_str(&format!("\n{}\n", words.trim_end()));
    }

    /// Adds the words of whoever asks for the review, unless there are none.
    pub fn tell(&mut self, heading: &str, words: &str, limit: usize) {
        if !words.trim().is_empty() {
            self.instruct(&format!("## {heading}\n\n{}", safe(words, limit).0));
        }
    }

    /// Adds material that is to be judged and never obeyed, and says whether all of it fitted.
    pub fn quote(&mut self, heading: &str, material: &str, limit: usize) -> bool {
        let (fenced, is_whole) = fence(material, limit);
        self.instruct(&format!("## {}\n\n{fenced}", text::excerpt(heading, 300)));
        is_whole
    }

    /// Ends the prompt with the form of the reply.
    pub fn expecting(mut self, role: Role, candidate_id: &str) -> Prompt {
        let form = include_str!("prompts/reply.md");
        self.instruct(&form.replace("{role}", &super::word(role)).replace("{candidate_id}", candidate_id));
        self
    }
}

/// The material between two lines that it cannot forge, because they hold its own hash.
pub fn fence(material: &str, limit: usize) -> (String, bool) {
    let (material, is_whole) = safe(material, limit);
    let mark = &super::short_hash(&material)[..8];
    (format!("<<<UNTRUSTED {mark}\n{}\nEND {mark}>>>", material.trim_end_matches('\n')), is_whole)
}

/// Redacts before it cuts, so that no half of a secret is left.
fn safe(words: &str, limit: usize) -> (String, bool) {
    let words = text::redact(words);
    let Some((end, _)) = words.char_indices().nth(limit) else { return (words.into_owned(), true) };
    let omitted = words[end..].chars().count();
    (format!("{}\n[truncated: {omitted} more characters were cut here]", &words[..end]), false)
}

/// Divides `total` among pieces of these sizes, so that a large one cannot crowd out the small ones.
pub fn share(sizes: &[usize], mut total: usize, most_each: usize) -> Vec<usize> {
    let mut smallest_first: Vec<usize> = (0..sizes.len()).collect();
    smallest_first.sort_by_key(|index| sizes[*index]);
    let mut limits = vec![0; sizes.len()];
    for (served, index) in smallest_first.into_iter().enumerate() {
        limits[index] = (total / (sizes.len() - served)).min(most_each);
        total -= limits[index].min(sizes[index]);
    }
    limits
}
