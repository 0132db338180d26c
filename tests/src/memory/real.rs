//! The real server, from `PyPI`, on a port and a database of its own.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Answer, Listener, eventually};
use crate::rig::{self, Group, Package, Source};

const PACKAGE: Package = Package {
    label: "powercontext",
    version: "1.4.1",
    source: Source::PyPi(&["powercontext[cli,server]"]),
};

/// It stops when it is dropped.
pub struct PowerContext {
    process: Group,
    port: u16,
    home: TempDir,
}

impl PowerContext {
    /// Needs the network, so it comes before [`rig::isolate`].
    pub fn install() {
        rig::install(&PACKAGE).expect("the memory server installs; it needs Python 3.11 or later");
    }

    pub fn start(variables: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        let log = File::create(home.path().join("log")).unwrap();
        let free = TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr());
        let port = free.unwrap().port();
        let process = Group::spawn(
            Command::new(PACKAGE.file("bin/powercontext"))
                .args(["server", "run", "--no-env-file", "--host", "127.0.0.1"])
                .args(["--port", &port.to_string()])
                .current_dir(&home)
                .env_clear()
                .envs([("HOME", home.path()), ("POWERCONTEXT_HOME", home.path())])
                .envs(variables.iter().copied())
                .stdin(Stdio::null())
                .stdout(log.try_clone().unwrap())
                .stderr(log),
        );
        let mut server = Self {
            process,
            port,
            home,
        };
        eventually("the memory server to start", || {
            assert!(
                server.process.0.try_wait().unwrap().is_none(),
                "{}",
                server.log()
            );
            let reply = server.exchange("GET /health/ready", "", "").ok()?;
            reply.starts_with("HTTP/1.1 200").then_some(())
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.path().join("log")).unwrap_or_default()
    }

    /// The least that any client must do: connect, one write, read to the end.
    pub fn post(&self, path: &str, token: Option<&str>, body: &Value) -> Value {
        let header = token.map(|token| format!("Authorization: Bearer {token}\r\n"));
        let reply = self.exchange(
            &format!("POST {path}"),
            &header.unwrap_or_default(),
            &body.to_string(),
        );
        let reply = reply.expect("the server answers");
        let (_, body) = reply.split_once("\r\n\r\n").expect("the reply has a body");
        serde_json::from_str(body).expect("the reply is JSON")
    }

    fn exchange(&self, start: &str, headers: &str, body: &str) -> std::io::Result<String> {
        let request = format!(
            "{start} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nConnection: close\r\n{headers}\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            self.port,
            body.len()
        );
        let mut stream = TcpStream::connect(("127.0.0.1", self.port))?;
        stream.write_all(request.as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        Ok(reply)
    }
}

/// A model for the server, which makes a memory of each source that holds `mark`, word for word.
pub fn stub_model(mark: &'static str) -> Listener {
    Listener::start(
        |connection| Box::new(connection),
        move |request| {
            let last = request.body["messages"]
                .as_array()
                .and_then(|all| all.last());
            let task =
                last.and_then(|message| serde_json::from_str(message["content"].as_str()?).ok());
            let content = json!({ "candidates": candidates(&task.unwrap_or_default(), mark) });
            let message = json!({ "role": "assistant", "content": content.to_string() });
            Answer::Json(
                200,
                json!({
                    "id": "stub", "object": "chat.completion", "created": 1, "model": "stub",
                    "choices": [{ "index": 0, "message": message, "finish_reason": "stop" }],
                    "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
                }),
            )
        },
    )
}

fn candidates(task: &Value, mark: &str) -> Vec<Value> {
    let candidate = |evidence: &Value| {
        let text = evidence["content"]["content"]
            .as_str()
            .filter(|text| text.contains(mark))?;
        Some(json!({ "kind": "fact", "text": text, "evidence_ids": [evidence["evidence_id"]] }))
    };
    task["evidence"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(candidate)
        .collect()
}
