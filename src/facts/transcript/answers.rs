//! Questions that an agent puts through a tool. The answers are the user's own words.

use serde_json::Value;

use crate::base::json::Fields;
use crate::base::words::is_among;
use crate::model::Event;

/// In lower case, without underscores.
const TOOLS: &[&str] =
    &["askuserquestion", "askuser", "askquestion", "askquestions", "requestuserinput", "question", "clarify"];
/// What stands before a lone answer.
const OPENINGS: [&str; 2] = ["User responded: ", "User selected: "];

#[derive(Clone, Debug)]
pub struct Question {
    text: String,
    id: String,
}

/// What a call of the tool `name` asks.
pub fn questions(name: &str, input: &Value) -> Vec<Question> {
    if !is_among(&name.to_ascii_lowercase().replace('_', ""), TOOLS) {
        return Vec::new();
    }
    let listed = input["questions"].items();
    let question = |asked: &Value| Question {
        text: asked.any(&["question", "message", "prompt"]).text().into_owned(),
        id: asked.any(&["id", "header"]).text().into_owned(),
    };
    if listed.is_empty() { vec![question(input)] } else { listed.iter().map(question).collect() }
}

/// Each question that `output` answers, followed by its answer.
pub fn exchange(questions: &[Question], output: &str) -> Vec<Event> {
    let given = Value::from(output).unquoted().into_owned();
    let events = |(index, question): (usize, &Question)| {
        let answer = in_fields(&given, index, question).or_else(|| in_words(output, question))?;
        Some([Event::Assistant { text: question.text.clone() }, Event::User { text: answer }])
    };
    questions.iter().enumerate().filter_map(events).flatten().collect()
}

fn in_fields(given: &Value, index: usize, question: &Question) -> Option<String> {
    let by_key = given["answers"].any(&[&question.text, &question.id, &index.to_string()]);
    let answer = if by_key.is_null() { &given["user_response"] } else { by_key };
    let answer = if answer.is_object() { answer.any(&["answers", "freeText", "selected"]) } else { answer };
    let choices: Vec<_> =
        answer.as_str().into_iter().chain(answer.items().iter().filter_map(Value::as_str)).collect();
    (!choices.is_empty()).then(|| choices.join("\n"))
}

/// `"Question"="Answer", …` or a lone answer.
fn in_words(output: &str, question: &Question) -> Option<String> {
    let paired = || {
        let (_, rest) = output.split_once(&format!("\"{}\"=\"", question.text))?;
        let end = ["\", \"", "\". ", "\" selected preview", "\" user notes"]
            .iter()
            .filter_map(|end| rest.find(end));
        Some(&rest[..end.min().or_else(|| rest.rfind('"'))?])
    };
    OPENINGS.iter().find_map(|opening| output.strip_prefix(opening)).or_else(paired).map(str::to_owned)
}
