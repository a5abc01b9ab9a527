//! Task Master's `tasks.json`, Ralph's `prd.json`, `feature_list.json` and their variants.
//!
//! A task is an object in a list, with a title and a state, wherever that list lies.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Item, State, item, state_of};

const TITLES: &[&str] = &["title", "name", "description", "feature", "story", "task"];
const SWITCHES: &[&str] = &["passes", "complete", "completed", "done"];
const MAX_DEPTH: usize = 16;

#[derive(Default)]
struct Reader {
    items: Vec<Item>,
    line_ends: Vec<usize>,
    has_empty_list: bool,
    has_other_list: bool,
}

pub fn items(text: &str) -> Result<Vec<Item>, String> {
    // This parser bounds the depth, and the other one knows the places.
    serde_json::from_str::<serde_json::Value>(text)
        .map_err(|error| format!("it is not valid JSON ({error})"))?;
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let mut reader =
        Reader { line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), ..Reader::default() };
    parsed.map_err(|error| error.to_string())?.value.iter().for_each(|root| reader.walk(root, "", "", 0));
    if reader.items.is_empty() && (reader.has_other_list || !reader.has_empty_list) {
        return Err("it has no list of tasks with a title, and with `passes` or `status`".to_owned());
    }
    Ok(reader.items)
}

fn state(task: &Object) -> Option<State> {
    let switch = SWITCHES.iter().find_map(|key| task.get_boolean(key));
    let by_switch = switch.map(|switch| if switch.value { State::Done } else { State::Open });
    let by_status = task.get_string("status").map(|status| state_of(&status.value));
    by_status.filter(|state| *state == State::StruckOut).or(by_switch).or(by_status)
}

fn id<'a>(task: &'a Object) -> Option<&'a str> {
    task.get_string("id").map(|id| &*id.value).or_else(|| task.get_number("id").map(|id| id.value))
}

impl Reader {
    /// `section` is the tag or the task that holds the value, and `number` that task's own.
    fn walk(&mut self, value: &Value, section: &str, number: &str, depth: usize) {
        match value {
            _ if depth > MAX_DEPTH => {}
            Value::Object(object) => {
                for property in &object.properties {
                    let is_tag = depth == 0 && matches!(property.value, Value::Object(_));
                    self.walk(
                        &property.value,
                        if is_tag { property.name.as_str() } else { section },
                        number,
                        depth + 1,
                    );
                }
            }
            Value::Array(list) => {
                let objects = || list.elements.iter().filter_map(|it| Some((it, it.as_object()?)));
                // Beside tasks that have a state, one without is open.
                let holds_tasks = objects().any(|(_, object)| state(object).is_some());
                self.has_empty_list |= list.elements.is_empty();
                self.has_other_list |= objects().next().is_some();
                for (element, object) in objects() {
                    let title = TITLES.iter().find_map(|key| object.get_string(key)).filter(|_| holds_tasks);
                    let Some(title) = title else {
                        self.walk(element, section, number, depth + 1);
                        continue;
                    };
                    let (label, own_number) = match id(object) {
                        Some(id) if id.parse::<u64>().is_ok() => {
                            (format!("{number}{id}. "), format!("{number}{id}."))
                        }
                        Some(id) => (format!("{id} "), String::new()),
                        None => Default::default(),
                    };
                    let line = self.line_ends.partition_point(|end| *end < title.range.start) + 1;
                    let text = format!("{label}{}", title.value);
                    self.items.push(item(line, text, state(object).unwrap_or(State::Open), section));
                    self.walk(element, &title.value, &own_number, depth + 1);
                }
            }
            _ => {}
        }
    }
}
