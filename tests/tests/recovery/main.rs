//! Checkpoints through the real executables, on transcripts in the hosts' own shapes.

mod advice;
mod codex_legacy;
mod content;
mod continuing;
mod durability;
mod errors;
mod files;
mod history;
mod own_records;
mod requests;
mod resuming;
mod sessions;
mod tasks;
mod transcript;
mod vibe;
mod words;

use std::path::PathBuf;

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox};

const GOAL: &str = "Port the invoice parser to streaming.";
/// Shaped like a token, and put together here so that no scanner takes it for one.
const SECRET: &str = concat!("ghp_", "0123456789abcdefghijABCDEFGHIJ012345");

/// One session of a host, with its transcript in the sandbox.
struct Session<'a> {
    sandbox: &'a Sandbox,
    host: &'a str,
    id: &'a str,
    folder: PathBuf,
}

impl<'a> Session<'a> {
    fn claude(sandbox: &'a Sandbox, id: &'a str) -> Self {
        Self {
            sandbox,
            host: "claude",
            id,
            folder: sandbox.project.clone(),
        }
    }

    fn codex(sandbox: &'a Sandbox, id: &'a str) -> Self {
        Self {
            host: "codex",
            ..Self::claude(sandbox, id)
        }
    }

    fn transcript(&self) -> String {
        format!("~/transcripts/{}.jsonl", self.id)
    }

    fn with(self, lines: &[String]) -> Self {
        self.sandbox.write(&self.transcript(), lines.concat());
        self
    }

    fn append(&self, lines: &[String]) {
        let earlier = self.sandbox.read(&self.transcript());
        self.sandbox
            .write(&self.transcript(), earlier + &lines.concat());
    }

    fn payload(&self, name: &str) -> Value {
        let mut payload = self.sandbox.payload(self.host, name);
        payload["session_id"] = json!(self.id);
        payload["cwd"] = json!(self.sandbox.spelled(&self.folder));
        payload["transcript_path"] =
            json!(self.sandbox.spelled(&self.sandbox.path(&self.transcript())));
        payload
    }

    #[track_caller]
    fn send(&self, hook: &str, payload: &Value) -> Ran {
        let ran = self.sandbox.hook(hook, self.host, payload);
        ran.succeeded();
        ran
    }

    fn start(&self, source: &str) -> Ran {
        self.send(
            "session-start",
            &self.payload(&format!("SessionStart-{source}")),
        )
    }

    fn pre_compact(&self) {
        assert!(
            self.send("pre-compact", &self.payload("PreCompact-auto"))
                .is_silent()
        );
    }

    /// What the model is told after a compaction.
    fn compact(&self) -> String {
        self.pre_compact();
        self.start("compact").context()
    }

    fn fail(&self) {
        self.send("stop-failure", &self.payload("StopFailure-rate_limit"));
    }

    fn end(&self) {
        self.send("session-end", &self.payload("SessionEnd-other"));
    }
}

fn after_compacting(lines: &[String]) -> String {
    Session::claude(&Sandbox::new(), "one")
        .with(lines)
        .compact()
}

/// The part of a checkpoint under the heading that begins so. Empty if there is none.
fn part<'a>(text: &'a str, heading: &str) -> &'a str {
    let found = text.split("\n\n").find(|part| part.starts_with(heading));
    found.unwrap_or_default()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` in:\n{text}");
    }
}

/// Every file under the Tenter home's `state`.
fn state_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let (mut folders, mut files) = (vec![sandbox.path("~/.tenter/state")], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder).into_iter().flatten() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                &mut folders
            } else {
                &mut files
            }
            .push(path);
        }
    }
    files
}

fn stored_text(sandbox: &Sandbox) -> String {
    let bytes = state_files(sandbox)
        .into_iter()
        .flat_map(|file| std::fs::read(file).unwrap());
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into()
}
