//! Pins the names in stored state. They are Rust's, and `#[serde(default)]` would hide the loss of one.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Conversation;
use super::action::Action;
use super::bans::Target;

/// As version 0.1.0 stored it. Never write it anew.
const RELEASED: &str = include_str!("../../../tests/fixtures/hook-state/conversation.json");

/// New keys are allowed.
fn assert_kept(old: &Value, new: Option<&Value>, place: &str) {
    match (old, new) {
        (Value::Object(fields), Some(new)) => {
            for (key, field) in fields {
                assert_kept(field, new.get(key), &format!("{place}/{key}"));
            }
        }
        (Value::Array(items), Some(Value::Array(new))) if items.len() == new.len() => {
            for (index, item) in items.iter().enumerate() {
                assert_kept(item, new.get(index), &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(Some(old), new, "at {place}"),
    }
}

fn assert_survives_as<T: Serialize + DeserializeOwned>(stored: &Value) {
    let loaded = T::deserialize(stored).unwrap();
    assert_kept(stored, Some(&serde_json::to_value(loaded).unwrap()), "");
}

#[test]
fn a_released_conversation_loses_no_key_and_no_value() {
    assert_survives_as::<Conversation>(&serde_json::from_str(RELEASED).unwrap());
}

#[test]
fn the_variants_that_it_lacks_keep_their_names() {
    assert_survives_as::<Target>(&json!({"edit-outside": "src/"}));
    assert_survives_as::<Vec<Action>>(&json!([
        "push", "force-push", "commit", "amend", "merge", "rebase", "discard", "stash", "tag", "branch",
        "delete-branch", "wipe-database", "pull-request", "deploy", "publish", "migrate", "add-dependency",
        "format", "restart", "run-tests", "connect", {"bypass": "waive"},
    ]));
}
