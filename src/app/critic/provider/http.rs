//! Posts JSON, with a time limit and a few retries.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::{HeaderMap, Response};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, Error};

use super::MAX_REPLY_BYTES;
use crate::app::critic::{Caller, Failure};
use crate::base::decode;
use crate::base::text;
use crate::system::process::Cancellation;

/// The pause before each retry, when the server names none.
const BACKOFF: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];
/// A server that asks for a longer wait is given up on, never asked again early.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Endpoint {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    /// Kept out of error messages, since some servers quote it.
    pub key: Option<String>,
}

enum Setback {
    /// Worth another try, after the wait that the server asked for.
    Passing(String, Option<Duration>),
    Final(Failure),
}

impl Endpoint {
    pub fn post(&self, caller: &Caller, body: &Value) -> Result<Value, Failure> {
        let mut pauses = BACKOFF.into_iter();
        loop {
            let (cause, asked) = match self.post_once(caller.timeout(), body) {
                Ok(response) => return Ok(response),
                Err(Setback::Final(failure)) => return Err(failure),
                Err(Setback::Passing(cause, asked)) => (cause, asked),
            };
            let Some(wait) = pauses.next().map(|pause| asked.unwrap_or(pause)) else {
                return Err(Failure::Unavailable(format!("{cause} (tried {} times)", BACKOFF.len() + 1)));
            };
            if wait > LONGEST_WAIT.min(caller.time_left()) {
                return Err(Failure::Unavailable(format!("{cause}; try again in {} s", wait.as_secs())));
            }
            thread::sleep(wait);
            if Cancellation::current().is_cancelled() {
                return Err(Failure::Interrupted);
            }
        }
    }

    fn post_once(&self, timeout: Duration, body: &Value) -> Result<Value, Setback> {
        let mut request = self.agent(timeout).post(&self.url).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let setback = |error| match error {
            Error::Timeout(_) | Error::BodyStalled => Setback::Final(Failure::Timeout(timeout)),
            Error::BodyExceedsLimit(_) => Setback::Final(super::too_large()),
            Error::Io(_) | Error::ConnectionFailed | Error::Protocol(_) => {
                Setback::Passing(self.describe(&format!("the connection failed or was cut: {error}")), None)
            }
            _ => Setback::Final(Failure::Unavailable(self.describe(&format!("{error}; check the base URL")))),
        };
        let mut response = request.send(body.to_string()).map_err(setback)?;
        let bytes = response.body_mut().with_config().limit(MAX_REPLY_BYTES as u64).read_to_vec();
        if !response.status().is_success() {
            return Err(self.refusal(&response, &bytes.unwrap_or_default()));
        }
        serde_json::from_slice(&bytes.map_err(setback)?).map_err(|error| {
            Setback::Final(if error.is_eof() {
                Failure::Incomplete("the response ends in the middle".to_owned())
            } else {
                Failure::Unusable(self.describe("the response is not JSON; check the base URL"))
            })
        })
    }

    fn refusal(&self, response: &Response<Body>, body: &[u8]) -> Setback {
        let status = response.status();
        let explained = serde_json::from_slice::<Value>(body).ok();
        let message = explained.as_ref().and_then(|body| body["error"]["message"].as_str());
        let cause = self.describe(&format!("HTTP {status}: {}", message.unwrap_or(&decode::utf8(body))));
        match status.as_u16() {
            408 | 409 | 429 | 500.. => Setback::Passing(cause, retry_after(response.headers())),
            401 | 403 => Setback::Final(Failure::Unavailable(format!("{cause}; check the API key"))),
            _ => Setback::Final(Failure::Unavailable(cause)),
        }
    }

    fn describe(&self, problem: &str) -> String {
        // Placeholders for servers that need no key, such as "x", would match ordinary words.
        let key = self.key.as_deref().filter(|key| key.len() >= 8);
        let problem = key.map_or_else(|| problem.to_owned(), |key| problem.replace(key, "[redacted]"));
        text::excerpt(&format!("{}: {problem}", self.url), 400)
    }

    fn agent(&self, timeout: Duration) -> Agent {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography).build())
            .proxy(super::proxy::for_url(&self.url))
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            // A redirect would take the key and the work to a place that the user did not name.
            .max_redirects(0)
            .user_agent(concat!("harsh-critic/", env!("CARGO_PKG_VERSION")))
            .build()
            .new_agent()
    }
}

/// `Retry-After` holds seconds or a date. OpenAI adds a header in milliseconds.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    };
    let seconds =
        number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Some(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX))
}
