//! Crowds, kills, broken machines and mangled input. `cargo test` runs a quick seeded part,
//! and `cargo xtask stress` all of it against the static build.
#![cfg(unix)]

mod crowd;
mod faults;
mod kills;
mod mangled;
mod undo;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tenter_tests::{EVENTS, Sandbox, workspace_root};

/// Only ever data in a payload.
const WIPES_HOME: &str = "rm -rf ~";

fn scale(quick: usize, full: usize) -> usize {
    if std::env::var_os("TENTER_STRESS").is_some() {
        full
    } else {
        quick
    }
}

fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(14)
}

/// A project in which every capability but memory has work to do.
fn busy_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["init", "--layout", "add"]).succeeded();
    sandbox.tenter(&["plan", "new", "search"]).succeeded();
    sandbox.write(TRANSCRIPT, captured_transcript("claude"));
    sandbox
}

const TRANSCRIPT: &str = "~/transcript.jsonl";

fn captured_transcript(host: &str) -> Vec<u8> {
    std::fs::read(workspace_root().join(format!("tests/payloads/{host}/transcript.jsonl"))).unwrap()
}

/// Each hook with a new event from Claude Code.
fn events(sandbox: &Sandbox) -> impl Iterator<Item = (&'static str, Value)> {
    EVENTS.into_iter().map(|(hook, name)| {
        let mut payload = sandbox.payload("claude", name);
        payload["transcript_path"] = sandbox.spelled(&sandbox.path(TRANSCRIPT)).into();
        (hook, payload)
    })
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

fn plan_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let mut files = files_under(&sandbox.project);
    files.retain(|file| {
        file.strip_prefix(&sandbox.project)
            .unwrap()
            .to_string_lossy()
            .contains("search")
    });
    assert!(!files.is_empty());
    files
}

#[track_caller]
fn assert_no_panic(sandbox: &Sandbox) {
    let log = sandbox.tenter(&[
        "log", "--json", "--status", "failed", "--status", "asked", "--status", "blocked",
    ]);
    assert_eq!(
        log.succeeded()
            .stdout
            .lines()
            .find(|line| line.contains("panic at")),
        None
    );
}
