//! OpenAI's Chat Completions, as compatible servers also speak it, and Anthropic's Messages.

use serde_json::{Value, json};

use super::http::Endpoint;
use super::{Reply, flattened};
use crate::app::critic::model::Api;
use crate::app::critic::prompt::Prompt;
use crate::app::critic::tools::{self, Exchange, MOST_REQUESTS, ToolRequest};
use crate::app::critic::{Caller, Failure};
use crate::base::json::Fields;
use crate::base::text;
use crate::system::environment;

pub fn send(caller: &Caller, api: Api, model: &str, prompt: &Prompt) -> Result<Reply, Failure> {
    let max_tokens = caller.settings.max_output_tokens.map_or(8000, |tokens| tokens.get());
    let mut body = json!({"model": model, "max_tokens": max_tokens, "stream": false});
    let (response, reply): (_, fn(&Value) -> _) = match api {
        Api::OpenAi => {
            add_openai_messages(&mut body, prompt);
            (post_openai(caller, body, prompt)?, read_openai)
        }
        Api::Anthropic => {
            add_anthropic_messages(&mut body, prompt);
            (anthropic_endpoint(caller)?.post(caller, &body)?, read_anthropic)
        }
    };
    ensure_prompt_was_read(&response["usage"], &prompt.text)?;
    reply(&response)
}

/// Servers that speak this protocol differ in what they take, and say so when they refuse.
fn post_openai(caller: &Caller, mut body: Value, prompt: &Prompt) -> Result<Value, Failure> {
    let endpoint = openai_endpoint(caller)?;
    let take = |body: &mut Value, key: &str| body.as_object_mut().and_then(|fields| fields.remove(key));
    loop {
        let refusal = match endpoint.post(caller, &body) {
            Err(Failure::Unavailable(refusal)) => refusal,
            response => return response,
        };
        // Compatible servers know only the old name, and OpenAI's reasoning models only the new.
        if refusal.contains("max_completion_tokens")
            && let Some(limit) = take(&mut body, "max_tokens")
        {
            body["max_completion_tokens"] = limit;
        } else if refusal.contains("HTTP 400")
            && refusal.contains("tool")
            && take(&mut body, "tools").is_some()
        {
            // The model then makes its requests in words, and keeps its reasoning.
            take(&mut body, "tool_choice");
            body["messages"] = json!([{"role": "user", "content": flattened(prompt)}]);
        } else {
            return Err(Failure::Unavailable(refusal));
        }
    }
}

/// Ollama drops the start of a prompt that is longer than its context, and answers as if nothing had happened.
fn ensure_prompt_was_read(usage: &Value, prompt: &str) -> Result<(), Failure> {
    /// No context is smaller, so such a figure is a placeholder.
    const LEAST_CONTEXT: u64 = 256;
    let counts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let tokens = usage["prompt_tokens"].as_u64();
    let tokens = tokens
        .unwrap_or_else(|| counts.iter().filter_map(|it| usage[it].as_u64()).fold(0, u64::saturating_add));
    // Tokenisers divide at least wherever letters meet other signs.
    let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() as u64;
    if (LEAST_CONTEXT..words * 9 / 10).contains(&tokens) {
        return Err(Failure::Unavailable(format!(
            "the model read only {tokens} tokens of a prompt of {words} words; give it a longer context \
             (Ollama: OLLAMA_CONTEXT_LENGTH), or send less"
        )));
    }
    Ok(())
}

fn variable(name: &str) -> Option<String> {
    environment::variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A server of the user's own may need no key. The vendor's does, so nothing is sent there without one.
fn base_url(own: Option<String>, vendors: &str, has_key: bool, prefix: &str) -> Result<String, Failure> {
    let base = own.or_else(|| has_key.then(|| vendors.to_owned())).ok_or_else(|| {
        Failure::Unavailable(format!("set {prefix}_API_KEY, or {prefix}_BASE_URL for a server of your own"))
    })?;
    Ok(base.trim_end_matches('/').to_owned())
}

fn openai_endpoint(caller: &Caller) -> Result<Endpoint, Failure> {
    let key = variable("OPENAI_API_KEY");
    let own = variable("OPENAI_BASE_URL").or_else(|| variable("OPENAI_API_BASE"));
    let own = own.or_else(|| caller.settings.openai_base_url.clone());
    let base = base_url(own, "https://api.openai.com/v1", key.is_some(), "OPENAI")?;
    let headers = key.iter().map(|key| ("authorization", format!("Bearer {key}"))).collect();
    Ok(Endpoint { url: format!("{base}/chat/completions"), headers, key })
}

fn anthropic_endpoint(caller: &Caller) -> Result<Endpoint, Failure> {
    let (key, token) = (variable("ANTHROPIC_API_KEY"), variable("ANTHROPIC_AUTH_TOKEN"));
    let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
    headers.extend(match (&key, &token) {
        (Some(key), _) => Some(("x-api-key", key.clone())),
        (None, token) => token.as_ref().map(|token| ("authorization", format!("Bearer {token}"))),
    });
    let key = key.or(token);
    let own = variable("ANTHROPIC_BASE_URL").or_else(|| caller.settings.anthropic_base_url.clone());
    let base = base_url(own, "https://api.anthropic.com", key.is_some(), "ANTHROPIC")?;
    Ok(Endpoint { url: format!("{}/v1/messages", base.trim_end_matches("/v1")), headers, key })
}

fn tool_choice(exchanges: &[Exchange]) -> &'static str {
    if exchanges.len() < MOST_REQUESTS { "auto" } else { "none" }
}

fn add_openai_messages(body: &mut Value, prompt: &Prompt) {
    let mut messages = vec![json!({"role": "user", "content": prompt.text})];
    if let Some(exchanges) = &prompt.exchanges {
        for Exchange { request, result, message } in exchanges {
            let function =
                json!({"name": request.tool_name, "arguments": json!(request.tool_args).to_string()});
            let call = json!({"id": request.tool_use_id, "type": "function", "function": function});
            let rebuilt = json!({"role": "assistant", "content": "", "tool_calls": [call]});
            messages.push(message.clone().unwrap_or(rebuilt));
            messages.push(json!({"role": "tool", "tool_call_id": request.tool_use_id, "content": result}));
        }
        body["tools"] = json!(tools::definitions().map(|(name, description, schema)| {
            json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema}})
        }));
        body["tool_choice"] = tool_choice(exchanges).into();
    }
    body["messages"] = messages.into();
}

fn add_anthropic_messages(body: &mut Value, prompt: &Prompt) {
    let mut messages = vec![json!({"role": "user", "content": prompt.text})];
    if let Some(exchanges) = &prompt.exchanges {
        for Exchange { request, result, message } in exchanges {
            let id = &request.tool_use_id;
            let call =
                json!({"type": "tool_use", "id": id, "name": request.tool_name, "input": request.tool_args});
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": result});
            messages.push(message.clone().unwrap_or(json!({"role": "assistant", "content": [call]})));
            messages.push(json!({"role": "user", "content": [result]}));
        }
        body["tools"] = json!(tools::definitions().map(|(name, description, schema)| {
            json!({"name": name, "description": description, "input_schema": schema})
        }));
        body["tool_choice"] = json!({"type": tool_choice(exchanges)});
    }
    body["messages"] = messages.into();
}

fn read_openai(response: &Value) -> Result<Reply, Failure> {
    let choice = &response["choices"][0];
    let message = &choice["message"];
    if let Some(refusal) = message["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(Failure::Unusable(format!("the model refused: {}", text::excerpt(refusal, 200))));
    }
    let call = &message["tool_calls"][0];
    let arguments = &call["function"]["arguments"];
    let parsed = arguments.as_str().and_then(|encoded| serde_json::from_str(encoded).ok());
    let request = tool_request(&call["id"], &call["function"]["name"], parsed.as_ref().unwrap_or(arguments));
    // Only the first request is answered, and a call without its answer would be refused.
    let own = request.as_ref().filter(|it| !it.tool_use_id.is_empty()).map(|_| {
        let mut own = message.clone();
        own["tool_calls"] = json!([call]);
        own
    });
    Ok(Reply { message: own, ..finished(response, &choice["finish_reason"], &message["content"], request)? })
}

fn read_anthropic(response: &Value) -> Result<Reply, Failure> {
    let content = &response["content"];
    let call = content.as_array().and_then(|blocks| blocks.iter().find(|block| block["type"] == "tool_use"));
    let request = call.and_then(|call| tool_request(&call["id"], &call["name"], &call["input"]));
    let own = request.as_ref().filter(|it| !it.tool_use_id.is_empty()).map(|_| {
        let before = content.items().iter().take_while(|block| block["type"] != "tool_use");
        json!({"role": "assistant", "content": Vec::from_iter(before.chain(call))})
    });
    Ok(Reply { message: own, ..finished(response, &response["stop_reason"], content, request)? })
}

fn tool_request(id: &Value, name: &Value, arguments: &Value) -> Option<ToolRequest> {
    Some(ToolRequest {
        tool_name: name.as_str()?.to_owned(),
        tool_args: arguments.as_object()?.clone(),
        tool_use_id: id.as_str().unwrap_or_default().to_owned(),
    })
}

/// A reply that was stopped early is discarded even if what arrived happens to parse.
fn finished(
    response: &Value,
    stop: &Value,
    content: &Value,
    request: Option<ToolRequest>,
) -> Result<Reply, Failure> {
    match stop.as_str().unwrap_or_default() {
        stop @ ("length" | "max_tokens" | "model_context_window_exceeded" | "pause_turn") => {
            return Err(Failure::Incomplete(format!(
                "the model stopped at `{stop}`; raise `max_output_tokens` in your own config, or send less"
            )));
        }
        stop @ ("content_filter" | "refusal" | "schema_enforcement_failed" | "error") => {
            return Err(Failure::Unusable(format!("the model stopped at `{stop}`")));
        }
        _ => {}
    }
    let text = match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        _ if request.is_some() => String::new(),
        _ => {
            let response = text::excerpt(&response.to_string(), 200);
            return Err(Failure::Unusable(format!("the response holds no message: {response}")));
        }
    };
    Ok(Reply { text, model: response["model"].as_str().map(str::to_owned), request, message: None })
}
