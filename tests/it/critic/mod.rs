//! The review loops, against scripted models. `tests/mcp/run` covers the MCP server.

mod agents;
mod duck;
mod duet;
mod http;
mod receipts;
mod stored;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

/// A `command:` model that gives its replies in order, repeats the last, and keeps its prompts.
struct Scripted {
    folder: PathBuf,
    model: String,
}

impl Scripted {
    fn new(scratch: &Scratch, name: &str, replies: &[String]) -> Scripted {
        let folder = scratch.beside(name);
        fs::create_dir(&folder).unwrap();
        for (number, reply) in (1..).zip(replies) {
            fs::write(folder.join(format!("reply{number}")), reply).unwrap();
        }
        let script = format!(
            "cd {}; n=1; while [ -e prompt$n ]; do n=$((n+1)); done; cat >prompt$n
             if [ -e before$n ]; then . ./before$n; fi
             cat reply$n 2>/dev/null || cat reply{}",
            folder.display(),
            replies.len()
        );
        fs::write(folder.join("script"), script).unwrap();
        Scripted { model: format!("command:. {}/script", folder.display()), folder }
    }

    /// Runs shell code in the given call, before the reply.
    fn before(&self, call: usize, code: &str) {
        fs::write(self.folder.join(format!("before{call}")), code).unwrap();
    }

    fn prompts(&self) -> Vec<String> {
        (1..).map_while(|call| fs::read_to_string(self.folder.join(format!("prompt{call}"))).ok()).collect()
    }
}

fn product(role: &str, draft: Option<&str>, score: Option<u32>, items: &[(&str, &str)]) -> String {
    let item = |(number, (severity, finding)): (u32, &(&str, &str))| json!({"id": format!("c{number}"), "severity": severity, "finding": finding, "suggested_fix": "mend it"});
    let items: Vec<_> = (1..).zip(items).map(item).collect();
    let score = score.map(|value| json!({"value": value, "rationale": "because"}));
    json!({"role": role, "candidate_id": "stale", "counter_draft": draft, "score_of_candidate": score, "critique_items": items})
        .to_string()
}

/// A duck critic's reply, from pairs of severity and finding.
fn findings(items: &[(&str, &str)]) -> String {
    product("critic", None, None, items)
}

/// A repository with a pending change to `src/cart.py`.
fn project() -> Scratch {
    let scratch = Scratch::repo();
    scratch.write("src/cart.py", "def total(items):\n    return 0\n");
    scratch.commit_all();
    scratch.write("src/cart.py", "def total(items):\n    return sum(items)\n");
    scratch
}

fn duck(scratch: &Scratch, args: &[&str]) -> Run {
    scratch.run(&[&["duck", "--goal", "Total the cart", "--format", "json"], args].concat())
}

/// One field of each entry of a list.
fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}
