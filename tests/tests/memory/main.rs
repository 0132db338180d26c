//! Memory, on this machine and against a mock server on loopback. `tests/e2e/memory` has the real one.

mod capture;
mod commands;
mod connect;
mod faults;
mod flush;
#[cfg(unix)]
mod https;
mod local;
mod recall;
mod scopes;
mod settings;
mod transfer;

use std::fs;
use std::path::Path;

use serde_json::Value;
use tenter_tests::memory::{self, CAPTURE, Mock, eventually};
use tenter_tests::{Ran, Sandbox};

const PROMPT: &str = "Which package manager do we use?";
const FACT: &str = "We install with pnpm.";
const TOKEN: &str = "open-sesame";

/// A sandbox that is connected to a mock.
struct Setup {
    sandbox: Sandbox,
    server: Mock,
}

impl Setup {
    /// `settings` are further lines of the user's `[memory]`.
    fn with(settings: &str) -> Self {
        let (mut sandbox, server) = (Sandbox::new(), Mock::start());
        memory::connect(&sandbox, &server.url(), settings);
        set(&mut sandbox, "TENTER_MEMORY_TOKEN", TOKEN);
        Self { sandbox, server }
    }

    fn prompt(&self, text: &str) -> Ran {
        prompt(&self.sandbox, text)
    }

    fn memory(&self, args: &[&str]) -> Ran {
        run_memory(&self.sandbox, args)
    }

    /// The texts captured so far. One more prompt goes after them, so there is something to wait for.
    fn captured(&self) -> Vec<String> {
        const LAST: &str = "The end.";
        self.prompt(LAST);
        eventually("the last capture", || {
            let sent = self.server.sent(CAPTURE);
            let mut texts: Vec<_> = sent.iter().map(|body| text(&body["content"])).collect();
            texts.remove(texts.iter().position(|text| text == LAST)?);
            texts.sort();
            Some(texts)
        })
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn set(sandbox: &mut Sandbox, name: &str, value: &str) {
    sandbox.env.push((name.into(), value.into()));
}

fn run_memory(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.tenter(&[&["memory"], args].concat())
}

fn prompt_payload(sandbox: &Sandbox, host: &str, text: &str) -> Value {
    let mut payload = sandbox.payload(host, "UserPromptSubmit");
    payload["prompt"] = text.into();
    payload
}

fn prompt(sandbox: &Sandbox, text: &str) -> Ran {
    let ran = sandbox.hook(
        "prompt-submit",
        "claude",
        &prompt_payload(sandbox, "claude", text),
    );
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{ran}");
    ran
}

/// The journal's lines of one event, as `status: detail`.
fn journalled(sandbox: &Sandbox, event: &str) -> Vec<String> {
    let lines = sandbox
        .journal()
        .into_iter()
        .filter(|line| line["event"] == event);
    lines
        .map(|line| format!("{}: {}", text(&line["status"]), text(&line["detail"])))
        .collect()
}

fn last_prompt_line(sandbox: &Sandbox) -> String {
    journalled(sandbox, "prompt-submit").pop().unwrap()
}

/// The child's faults, once there are at least `count`.
fn child_faults(sandbox: &Sandbox, count: usize) -> Vec<String> {
    eventually("the child's journal line", || {
        Some(journalled(sandbox, "memory-delivery")).filter(|lines| lines.len() >= count)
    })
}

/// The content of every file under a folder.
fn all_stored(folder: &Path) -> String {
    let read =
        |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| read(&entry.path()) + &all_stored(&entry.path()))
        .collect()
}

/// In what was printed, and in the journal.
#[track_caller]
fn assert_discreet(sandbox: &Sandbox, printed: &[&Ran]) {
    let mut seen = all_stored(&sandbox.path("~/.tenter/log"));
    seen.extend(printed.iter().map(ToString::to_string));
    for private in [PROMPT, FACT, TOKEN, "scp_"] {
        assert!(!seen.contains(private), "{private:?} is in\n{seen}");
    }
}

#[track_caller]
fn assert_fails(ran: &Ran, cause: &str) {
    assert!(
        ran.code == Some(1) && ran.stdout.is_empty() && ran.stderr.contains(cause),
        "no {cause:?} in {ran}"
    );
}
