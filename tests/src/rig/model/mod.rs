//! The scripted model: an HTTP server on loopback that keeps what it is sent.

mod anthropic;
mod chat;
mod gemini;
mod request;
mod responses;
mod script;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub(super) use request::Lane;
pub use request::Request;
pub(super) use script::Script;

use super::hosts::{Call, Driver, Places};
use super::step::{Action, Step, Usage};
use crate::Sandbox;

/// A reply in the host's terms, but in no API's yet.
struct Reply {
    text: Option<String>,
    calls: Vec<Call>,
    tokens: u64,
}

/// A reply as one API gives it: whole, or as server-sent events.
struct Encoded {
    whole: Value,
    events: Vec<Value>,
}

pub(super) struct Model {
    server: Arc<Server>,
    thread: JoinHandle<(Vec<Request>, usize)>,
}

impl Model {
    pub fn serve(script: Script, driver: &'static Driver, sandbox: &Sandbox) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("loopback is up"));
        let places = Places {
            home: sandbox.home.clone(),
            project: sandbox.project.clone(),
        };
        let mut desk = Desk {
            script,
            driver,
            places,
            requests: Vec::new(),
        };
        let listener = Arc::clone(&server);
        let thread = std::thread::spawn(move || {
            for mut http in listener.incoming_requests() {
                let body = serde_json::from_reader(http.as_reader()).unwrap_or_default();
                let (status, kind, text) = desk.answer(http.url(), body);
                let response = Response::from_string(text)
                    .with_status_code(status)
                    .with_header(Header::from_bytes("Content-Type", kind).unwrap())
                    .with_header(Header::from_bytes("Retry-After", "0").unwrap());
                // The host may have given up on the request.
                let _ = http.respond(response);
            }
            (desk.requests, desk.script.unused())
        });
        Self { server, thread }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// The requests, and how many steps were never asked for.
    pub fn finish(self) -> (Vec<Request>, usize) {
        self.server.unblock();
        self.thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

struct Desk {
    script: Script,
    driver: &'static Driver,
    places: Places,
    requests: Vec<Request>,
}

impl Desk {
    fn answer(&mut self, url: &str, body: Value) -> (u16, &'static str, String) {
        const JSON: &str = "application/json";
        let route = url
            .split('?')
            .next()
            .unwrap_or_default()
            .rsplit(['/', ':'])
            .next();
        let encode = match route {
            Some("messages") => anthropic::encode,
            Some("responses") => responses::encode,
            Some("completions") => chat::encode,
            Some("generateContent" | "streamGenerateContent") => gemini::encode,
            _ => return (404, JSON, "{}".into()),
        };
        let (request, step) = self.script.next(body, self.driver);
        let streams = request.body["stream"] == true || route == Some("streamGenerateContent");
        let answer = match self
            .reply(step, &request)
            .map(|reply| encode(&reply, &request.body))
        {
            Ok(encoded) if streams => (200, "text/event-stream", event_stream(&encoded.events)),
            Ok(encoded) => (200, JSON, encoded.whole.to_string()),
            Err(status) => (status, JSON, failure(status).to_string()),
        };
        self.requests.push(request);
        answer
    }

    fn reply(&self, step: Step, request: &Request) -> Result<Reply, u16> {
        let tokens = match step.usage {
            Usage::Tokens(tokens) => tokens,
            Usage::FullContext => self.driver.full_context,
        };
        match step.action {
            Action::Say(text) => Ok(Reply {
                text: Some(text),
                calls: Vec::new(),
                tokens,
            }),
            Action::Call(intents) => {
                let calls = intents
                    .into_iter()
                    .map(|intent| self.driver.call(intent, &self.places));
                Ok(Reply {
                    text: None,
                    calls: calls.collect(),
                    tokens,
                })
            }
            Action::Fail(status) => Err(status),
            Action::Compute(choose) => self.reply(choose(request), request),
        }
    }
}

fn failure(status: u16) -> Value {
    let kind = if status == 429 {
        "rate_limit_error"
    } else {
        "api_error"
    };
    json!({"type": "error", "error": {"type": kind, "code": status, "message": "Scripted failure."}})
}

fn event_stream(events: &[Value]) -> String {
    let frame = |event: &Value| match (event.as_str(), event["type"].as_str()) {
        (Some(word), _) => format!("data: {word}\n\n"),
        (None, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (None, None) => format!("data: {event}\n\n"),
    };
    events.iter().map(frame).collect()
}

fn new_id(prefix: &str) -> String {
    static SERIAL: AtomicU32 = AtomicU32::new(1);
    format!("{prefix}_{:08}", SERIAL.fetch_add(1, Ordering::Relaxed))
}

/// `base` with the keys of `changes` replaced.
fn with(base: &Value, changes: Value) -> Value {
    let mut merged = base.clone();
    if let (Some(merged), Value::Object(changes)) = (merged.as_object_mut(), changes) {
        merged.extend(changes);
    }
    merged
}
