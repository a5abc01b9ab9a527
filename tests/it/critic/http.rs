//! The two HTTP providers, against servers on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{duck, findings, project};
use crate::support::Run;

const HANG: &str = "";
const KEY: &str = "plain-looking-value";

struct Received {
    head: String,
    body: Value,
    at: Instant,
}

fn response(status: &str, body: &Value) -> String {
    format!(
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.to_string().len()
    )
}

fn refusal(status: &str, message: &str) -> String {
    response(status, &json!({"error": {"message": message}}))
}

fn completion(finish: &str) -> String {
    response(
        "200 OK",
        &json!({"choices": [{"finish_reason": finish, "message": {"content": findings(&[])}}]}),
    )
}

fn message(stop: &str, model: &str) -> String {
    let content = json!([{"type": "thinking", "thinking": "{"}, {"type": "text", "text": findings(&[])}]);
    response("200 OK", &json!({"model": model, "stop_reason": stop, "content": content}))
}

/// Runs a duck round against a server that sends these responses in order, and then repeats the last.
fn round(critic: &str, responses: &[String]) -> (Run, Vec<Received>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    let timeout = if responses[0] == HANG { "1" } else { "60" };
    let (sender, received) = mpsc::channel();
    let responses = responses.to_vec();
    thread::spawn(move || {
        for (number, stream) in listener.incoming().enumerate() {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let body = serde_json::from_reader(stream.by_ref().take(length.parse().unwrap())).unwrap();
            sender.send(Received { head: head.join("\n"), body, at: Instant::now() }).unwrap();
            match responses[number.min(responses.len() - 1)].as_str() {
                HANG => io::copy(&mut stream, &mut io::sink()).map(drop).unwrap_or_default(),
                response => stream.get_mut().write_all(response.as_bytes()).unwrap(),
            }
        }
    });
    let mut scratch = project();
    scratch.set_env("OPENAI_BASE_URL", &format!("{base}/v1/"));
    scratch.set_env("ANTHROPIC_BASE_URL", &base);
    scratch.set_env("OPENAI_API_KEY", KEY);
    scratch.set_env("ANTHROPIC_API_KEY", KEY);
    (duck(&scratch, &["--critic", critic, "--timeout", timeout]), received.try_iter().collect())
}

#[test]
fn requests_follow_each_protocol() {
    for (critic, reply, expected) in [
        (
            "openai:m:7b",
            completion("stop"),
            ["POST /v1/chat/completions ", "authorization: Bearer plain-", "application/json"],
        ),
        (
            "anthropic:m:7b",
            message("end_turn", "m"),
            ["POST /v1/messages ", "x-api-key: plain-", "anthropic-version: 2023-06-01"],
        ),
    ] {
        let (run, requests) = round(critic, &[reply]);
        run.exits(0);
        let Received { head, body, .. } = &requests[0];
        assert!(expected.iter().all(|part| head.contains(part)), "{head}");
        assert_eq!((&body["model"], &body["max_tokens"]), (&json!("m:7b"), &json!(8000)));
        assert!(body["messages"][0]["content"].as_str().unwrap().contains("sum(items)"));
    }
}

#[test]
fn a_429_waits_as_long_as_it_is_told() {
    let (run, requests) =
        round("openai:m", &[refusal("429 Slow\r\nretry-after: 2", "slow"), completion("stop")]);
    run.exits(0);
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(2));
    for long in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let (run, requests) =
            round("openai:m", &[refusal(&format!("429 Slow\r\nretry-after: {long}"), "slow")]);
        run.exits(1).says("try again in");
        assert_eq!(requests.len(), 1);
    }
}

#[test]
fn server_errors_are_retried_a_few_times() {
    round("anthropic:m", &[refusal("529 Overloaded", "busy"), message("end_turn", "m")]).0.exits(0);
    let (run, requests) = round("openai:m", &[refusal("500 Broken\r\nretry-after-ms: 1", "on fire")]);
    run.exits(1).says("BLOCKED").says("on fire");
    assert_eq!(requests.len(), 4);
}

#[test]
fn a_bad_key_is_neither_retried_nor_shown() {
    let (run, requests) = round("openai:m", &[refusal("401 No", &format!("{KEY} is wrong"))]);
    run.exits(1).says("check the API key").never_says(KEY);
    assert_eq!(requests.len(), 1);
}

#[test]
fn a_hang_times_out() {
    round("openai:m", &[HANG.to_owned()]).0.exits(1).says("timed out");
}

#[test]
fn a_cut_reply_is_discarded_even_if_it_parses() {
    round("openai:m", &[completion("length")]).0.exits(1).says("truncated");
    round("openai:m", &[completion("content_filter")]).0.exits(1).says("content_filter");
    round("anthropic:m", &[message("max_tokens", "m")]).0.exits(1).says("truncated");
    let whole = completion("stop");
    let (run, requests) = round("openai:m", &[whole[..whole.len() - 9].to_owned(), whole]);
    run.exits(0);
    assert_eq!(requests.len(), 2);
}

#[test]
fn the_newer_token_limit_is_used_where_the_server_asks_for_it() {
    let (run, requests) =
        round("openai:m", &[refusal("400 Bad", "Use 'max_completion_tokens' instead."), completion("stop")]);
    run.exits(0);
    let body = &requests[1].body;
    assert_eq!((body.get("max_tokens"), &body["max_completion_tokens"]), (None, &json!(8000)));
}

#[test]
fn an_answer_from_another_family_is_discarded() {
    round("anthropic:claude-x", &[message("end_turn", "gpt-x")]).0.exits(1).says("answered in place of");
}

#[test]
fn a_model_that_read_only_part_of_the_prompt_passes_nothing() {
    for (usage, exit) in [
        (json!({"prompt_tokens": 260}), 1),
        (json!({"prompt_tokens": 4000}), 0),
        (json!({"prompt_tokens": 0}), 0),
    ] {
        let choice = json!({"finish_reason": "stop", "message": {"content": findings(&[])}});
        let (run, _) =
            round("openai:m", &[response("200 OK", &json!({"choices": [choice], "usage": usage}))]);
        assert_eq!(run.exits(exit).stdout.contains("read only 260 tokens"), exit == 1);
    }
}

#[test]
fn what_stands_before_the_end_of_a_thought_is_no_answer() {
    let said =
        format!("{} would be clean.</think>{}", findings(&[]), findings(&[("major", "it prints </think>")]));
    let choice = json!({"finish_reason": "stop", "message": {"content": said}});
    round("openai:m", &[response("200 OK", &json!({"choices": [choice]}))]).0.exits(2);
}

#[test]
#[cfg(target_os = "linux")]
fn the_proxy_is_chosen_by_scheme_and_by_the_exemptions() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let (sender, calls) = mpsc::channel();
    thread::spawn(move || proxy.incoming().for_each(|_| sender.send(()).unwrap_or_default()));
    // The gate does not take this address for its own machine's.
    let server = TcpListener::bind("127.0.0.2:0").unwrap();
    let base = format!("http://{}", server.local_addr().unwrap());
    thread::spawn(move || server.incoming().for_each(drop));
    for (variable, exempt, is_used) in [
        ("HTTPS_PROXY", "", false),
        ("http_proxy", "a.example, 127.0.0.0/30", false),
        ("ALL_PROXY", "127.0.1.0/24,7.0.0.2", true),
    ] {
        let mut scratch = project();
        [("OPENAI_BASE_URL", &*base), (variable, &address), ("NO_PROXY", exempt)]
            .iter()
            .for_each(|(name, value)| scratch.set_env(name, value));
        duck(&scratch, &["--critic", "openai:m"]).exits(1);
        assert_eq!(calls.try_iter().count() > 0, is_used, "{variable} {exempt}");
    }
}
