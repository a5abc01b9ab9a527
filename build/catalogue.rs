//! Turns `rules/*.toml` into the type `RuleId` and the table of rules, for `src/model/rules.rs`.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use toml::{Table, Value};

use crate::{camel_case, fail};

/// In the order in which `rules list` shows them.
const FILES: &[&str] = &[
    "rules/lock.toml", "rules/evidence.toml", "rules/diff.toml", "rules/conversation.toml",
    "rules/prove.toml",
];
const TEXTS: &[&str] = &["summary", "explanation", "remedy", "fires", "passes"];
const OTHER_KEYS: &[&str] = &["id", "check", "tier", "lowest_tier", "advice"];
const FLAGS: &[&str] = &["is_about_new_work", "asks_for_a_run"];

pub fn compile(out: &Path) {
    let (mut variants, mut names, mut rules) = (String::new(), String::new(), String::new());
    for path in FILES.iter().map(Path::new) {
        let file: Table = fs::read_to_string(path).unwrap().parse().unwrap_or_else(|error| fail(path, error));
        for rule in file["rule"].as_array().into_iter().flatten().filter_map(Value::as_table) {
            let id = text(path, rule, "id");
            let variant = camel_case(id);
            write!(variants, "{variant},").unwrap();
            write!(names, "RuleId::{variant} => {id:?},").unwrap();
            write!(rules, "Rule {{ id: RuleId::{variant}, {} }},", fields(path, rule)).unwrap();
        }
    }
    let source = format!(
        "/// Names a rule: one of the catalogue, or one that a project or a person declares.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum RuleId {{ {variants} Own(String) }}

        impl RuleId {{
            pub fn name(&self) -> &str {{ match self {{ {names} RuleId::Own(name) => name }} }}
        }}

        static CATALOGUE: &[Rule] = &[{rules}];"
    );
    fs::write(out.join("catalogue.rs"), source).unwrap();
}

fn fields(path: &Path, rule: &Table) -> String {
    if let Some(key) =
        rule.keys().find(|key| !TEXTS.iter().chain(OTHER_KEYS).chain(FLAGS).any(|known| known == key))
    {
        fail(path, format!("`{}` has the unknown key `{key}`", text(path, rule, "id")));
    }
    let variant = |key| camel_case(&text(path, rule, key).to_lowercase());
    let lowest = variant(if rule.contains_key("lowest_tier") { "lowest_tier" } else { "tier" });
    let mut fields = format!(
        "check: Check::{}, tier: Tier::{}, lowest_tier: Tier::{lowest},",
        variant("check"),
        variant("tier")
    );
    for key in TEXTS {
        write!(fields, "{key}: Cow::Borrowed({:?}),", text(path, rule, key)).unwrap();
    }
    for key in FLAGS {
        write!(fields, "{key}: {},", rule.get(*key).and_then(Value::as_bool) == Some(true)).unwrap();
    }
    let advice = rule.get("advice").and_then(Value::as_str);
    fields
        + &format!(
            "advice: {}",
            advice.map_or("None".to_owned(), |line| format!("Some(Cow::Borrowed({line:?}))"))
        )
}

fn text<'a>(path: &Path, rule: &'a Table, key: &str) -> &'a str {
    rule.get(key)
        .and_then(Value::as_str)
        .unwrap_or_else(|| fail(path, format!("a rule has no `{key}`:\n{rule}")))
}
