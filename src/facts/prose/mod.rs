//! Reads human language: from text to sentences, from sentences to concepts, from concepts to claims.
//!
//! No word of any language is in the code. They are all in `rules/language/`.

mod claims;
mod concept;
mod layout;
mod lexicon;
mod mood;
mod own;
mod sentence;
mod split;
pub mod tasks;
mod unwrap;

pub use concept::Concept;
pub use lexicon::{Hit, SAMPLES, is_stop};
pub use mood::Mood;
pub use own::{OwnRules, Speaker};
pub use sentence::{Sentence, read};
pub use unwrap::unwrapped;
