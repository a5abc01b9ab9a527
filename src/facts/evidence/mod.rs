//! The evidence file: a run that `qa` recorded, or a file that only states a result.

pub mod freshness;
pub mod hunks;
mod known;
mod record;
pub mod sameness;
mod scope;
pub mod self_reported;
pub mod succession;

use serde_json::Value;

pub use freshness::Freshness;
pub use known::{AcceptedFailures, FailureSet, Known};
pub use record::{Record, Result as RunResult, Run, is_same_command};
pub use scope::{Scope, Suites};
pub use self_reported::Statement;

pub enum Evidence {
    Missing,
    /// With the cause.
    Unreadable(String),
    Recorded(Box<Record>),
    /// Written by something else, or edited since `qa` wrote it.
    Stated {
        statement: Statement,
        edited: bool,
    },
}

impl Evidence {
    pub fn into_record(self) -> Option<Record> {
        if let Evidence::Recorded(record) = self { Some(*record) } else { None }
    }

    pub fn parse(text: &str) -> Evidence {
        let value: Value = match serde_json::from_str(text) {
            Ok(value) => value,
            Err(_) if text.trim().is_empty() => return Evidence::Unreadable("the file is empty".to_owned()),
            Err(error) => return Evidence::Unreadable(format!("it is not valid JSON: {error}")),
        };
        let edited = value["tool"] == record::TOOL;
        if edited && value["version"].as_u64() > Some(record::VERSION.into()) {
            return Evidence::Unreadable("a newer harsh-critic wrote it; upgrade this one".to_owned());
        }
        match Record::unseal(&value) {
            Some(record) => Evidence::Recorded(Box::new(record)),
            None => Evidence::Stated { statement: self_reported::read(&value), edited },
        }
    }
}
