//! What a model may ask of the MCP client in the middle of a turn.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::product::Pieces;

/// Requests of either kind in one turn. After that the model must answer.
pub const MOST_REQUESTS: usize = 4;
pub const REQUEST_DOCUMENT: &str = "request_document";
pub const SLASH_COMMAND: &str = "claude_slash_command";
pub const INSTRUCTIONS: &str = include_str!("prompts/tools.md");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolRequest {
    pub tool_name: String,
    pub tool_args: Map<String, Value>,
    #[serde(default)]
    pub tool_use_id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    pub request: ToolRequest,
    /// Already redacted and capped.
    pub result: String,
    /// The model's own message with the request. Some refuse a turn that lacks its signature or its reasoning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Value>,
}

impl ToolRequest {
    /// A request made in the reply's text, as a model without tool calls makes it.
    pub fn written_in(reply: &str) -> Option<ToolRequest> {
        Pieces::of(reply).objects.into_iter().find_map(|(source, _)| serde_json::from_str(source).ok())
    }
}

/// Name, description and JSON Schema of each tool.
pub fn definitions() -> [(&'static str, &'static str, Value); 2] {
    let schema = |keys: &[&str]| {
        let properties: Map<_, _> =
            keys.iter().map(|key| (key.to_string(), json!({"type": "string"}))).collect();
        json!({"type": "object", "properties": properties, "required": ["name"]})
    };
    [
        (
            REQUEST_DOCUMENT,
            "Get the text of a document by its name.",
            schema(&["name", "query", "source_hint"]),
        ),
        (SLASH_COMMAND, "Have the caller run one of its slash commands.", schema(&["name", "args"])),
    ]
}
