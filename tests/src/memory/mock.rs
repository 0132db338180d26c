//! A small stand-in for the server. Any of its routes can be replaced by a faulty one.

use std::collections::HashMap;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Answer, Listener, Request, Stream, eventually};

pub const RESOLVE: &str = "/v1/scope-bindings/resolve";
pub const BIND: &str = "/v1/scope-bindings";
pub const CREATE: &str = "/v1/scopes";
pub const PREPARE: &str = "/v1/context/prepare";
pub const CAPTURE: &str = "/v1/sources/content";
pub const FLUSH: &str = "/v1/memory/flush";
pub const REMEMBER: &str = "/v1/memory/remember";
const SCHEMA: &str = "powercontext.prepared-context.v1";

type Route = Arc<dyn Fn(&Request) -> Answer + Send + Sync>;

#[derive(Default)]
struct Books {
    requests: Vec<Request>,
    replaced: HashMap<&'static str, Route>,
    /// Scope ids by binding key, and by the key that they were created with.
    scopes: HashMap<String, Value>,
    sources: Vec<Value>,
    memories: Vec<Value>,
}

pub struct Mock {
    listener: Listener,
    books: Arc<Mutex<Books>>,
}

/// A good reply to a recall.
pub fn prepared(content: Option<&str>) -> Value {
    json!({
        "schema": SCHEMA,
        "status": if content.is_some() { "ready" } else { "empty" },
        "content": content,
        "content_bytes": content.map_or(0, str::len),
    })
}

impl Mock {
    pub fn start() -> Self {
        Self::wrapped(|connection| Box::new(connection))
    }

    pub fn wrapped(wrap: impl Fn(TcpStream) -> Box<dyn Stream> + Send + 'static) -> Self {
        let books = Arc::<Mutex<Books>>::default();
        let shared = books.clone();
        let listener = Listener::start(wrap, move |request| {
            let mut books = shared.lock().unwrap();
            books.requests.push(request.clone());
            let replaced = &books.replaced;
            let Some(route) = replaced
                .get(request.path.as_str())
                .or(replaced.get("*"))
                .cloned()
            else {
                return books.answer(request);
            };
            drop(books);
            route(request)
        });
        Self { listener, books }
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port())
    }

    /// `*` stands for every path.
    pub fn on(
        &self,
        path: &'static str,
        route: impl Fn(&Request) -> Answer + Send + Sync + 'static,
    ) {
        self.books
            .lock()
            .unwrap()
            .replaced
            .insert(path, Arc::new(route));
    }

    pub fn always(&self, path: &'static str, answer: Answer) {
        self.on(path, move |_| answer.clone());
    }

    pub fn failing(&self, path: &'static str, status: u16, code: &'static str) {
        self.on(path, move |request| Answer::error(status, code, request));
    }

    pub fn recalling(&self, content: &str) {
        self.always(PREPARE, Answer::Json(200, prepared(Some(content))));
    }

    pub fn mend(&self, path: &str) {
        self.books.lock().unwrap().replaced.remove(path);
    }

    pub fn bind(&self, key: &Value, scope: &str) {
        self.books
            .lock()
            .unwrap()
            .scopes
            .insert(key.to_string(), scope.into());
    }

    pub fn requests(&self) -> Vec<Request> {
        self.books.lock().unwrap().requests.clone()
    }

    /// The bodies that this path was sent.
    pub fn sent(&self, path: &str) -> Vec<Value> {
        let requests = self
            .requests()
            .into_iter()
            .filter(|request| request.path == path);
        requests.map(|request| request.body).collect()
    }

    /// The same, once there are at least `count`.
    #[track_caller]
    pub fn await_sent(&self, path: &str, count: usize) -> Vec<Value> {
        eventually(path, || {
            Some(self.sent(path)).filter(|sent| sent.len() >= count)
        })
    }

    /// The captures that were accepted, without repeats.
    pub fn sources(&self) -> Vec<Value> {
        self.books.lock().unwrap().sources.clone()
    }
}

impl Books {
    fn answer(&mut self, request: &Request) -> Answer {
        let body = &request.body;
        let reply = match request.path.as_str() {
            "/v1/server-info" => json!({
                "product": "powercontext",
                "package_version": "1.4.1",
                "api_contract_version": { "major": 1, "minor": 4 },
            }),
            "/v1/capabilities" => {
                json!({ "memory_extraction": true, "context_versions": [SCHEMA] })
            }
            RESOLVE => return self.resolve(request),
            CREATE => {
                let new = json!(format!("scp_{}", self.scopes.len()));
                let key = body["idempotency_key"].to_string();
                json!({ "scope_id": self.scopes.entry(key).or_insert(new) })
            }
            BIND => {
                self.scopes
                    .insert(body["key"].to_string(), body["scope_id"].clone());
                body.clone()
            }
            PREPARE => prepared(None),
            CAPTURE => return self.capture(request),
            FLUSH => {
                json!({ "current_cursor": self.sources.len(), "high_watermark": self.sources.len() })
            }
            REMEMBER => {
                let artifact = json!({ "artifact_id": format!("art_{}", self.memories.len()) });
                let record = json!({ "artifact": artifact, "kind": body["kind"], "text": body["text"], "state": "active" });
                self.memories.push(record.clone());
                json!({ "changed": true, "records": [record] })
            }
            "/v1/memory/entries/list" => json!({ "entries": self.memories }),
            _ => return Answer::Json(404, json!({ "detail": "Not Found" })),
        };
        Answer::Json(200, reply)
    }

    fn resolve(&self, request: &Request) -> Answer {
        let mut keys = request.body["binding_keys"]
            .as_array()
            .into_iter()
            .flatten();
        match keys.find_map(|key| self.scopes.get(&key.to_string())) {
            Some(scope) => Answer::Json(200, json!({ "scope_id": scope })),
            None if request.body["allow_default"] == false => {
                Answer::error(404, "scope_not_found", request)
            }
            None => Answer::Json(200, json!({ "scope_id": "scp_default" })),
        }
    }

    fn capture(&mut self, request: &Request) -> Answer {
        let has_its_id = |source: &Value| source["source_id"] == request.body["source_id"];
        let index = self.sources.iter().position(has_its_id).unwrap_or_else(|| {
            self.sources.push(request.body.clone());
            self.sources.len() - 1
        });
        if self.sources[index] != request.body {
            return Answer::error(409, "source_conflict", request);
        }
        Answer::Json(202, json!({ "status": "accepted", "position": index + 1 }))
    }
}
