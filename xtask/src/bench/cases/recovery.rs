//! Checkpoints of large transcripts, against `cat` of the same file, and what recovery adds to
//! the hooks of every prompt and tool call.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;
use tenter_tests::{Sandbox, workspace_root};

use super::Case;

const TRANSCRIPT: &str = "~/transcript.jsonl";
const MEGABYTE: usize = 1_000_000;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (megabytes, milliseconds) in [(10, 25.0), (100, 250.0)] {
        let rows: [(_, _, fn() -> String); 3] = [
            ("Claude Code", "claude", || captured("claude")),
            ("Codex", "codex", || captured("codex")),
            ("nothing but calls", "claude", calls),
        ];
        for (name, host, unit) in rows {
            let name = format!("recovery/{megabytes} MB, {name}");
            let text = move || unit().repeat((megabytes * MEGABYTE).div_ceil(unit().len()));
            cases.push(checkpoint(&name, host, text).within_milliseconds(milliseconds));
        }
    }
    cases.extend([
        checkpoint("recovery/one 20 MB line", "claude", huge_line).within_milliseconds(50.0),
        recorded(
            "recovery/prompt recorded",
            "prompt-submit",
            "UserPromptSubmit",
        ),
        recorded(
            "recovery/command recorded",
            "post-tool-use",
            "PostToolUse-Bash",
        ),
        on_transcript("recovery/context size at a stop", "stop", "claude", "Stop")
            .setup(|sandbox| sandbox.write(TRANSCRIPT, captured("claude").repeat(200)))
            .within_ratio(2.0),
    ]);
    cases
}

fn on_transcript(
    name: &str,
    hook: &'static str,
    host: &'static str,
    payload: &'static str,
) -> Case {
    let payload = move |sandbox: &Sandbox| {
        let mut payload = sandbox.payload(host, payload);
        payload["transcript_path"] = json!(sandbox.path(TRANSCRIPT));
        payload
    };
    Case::new(name, hook, payload).host(host)
}

/// Every run reads the whole file: nothing is kept from the one before.
fn checkpoint(name: &str, host: &'static str, text: impl Fn() -> String + 'static) -> Case {
    let case = on_transcript(name, "pre-compact", host, "PreCompact-auto");
    case.setup(move |sandbox| {
        sandbox.write(TRANSCRIPT, text());
        let mut payload = sandbox.payload(host, "PreCompact-auto");
        payload["transcript_path"] = json!(sandbox.path(TRANSCRIPT));
        sandbox.hook("pre-compact", host, &payload).succeeded();
        assert_eq!(sandbox.journal()[0]["detail"], "checkpoint written");
    })
    .against_program("cat", |sandbox| {
        let mut cat = Command::new("cat");
        cat.arg(sandbox.path(TRANSCRIPT))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        cat
    })
    .runs(30)
    .within_ratio(None)
    .within_megabytes(32.0)
}

/// A session without a transcript, whose steps the hooks record.
fn recorded(name: &str, hook: &'static str, payload: &'static str) -> Case {
    Case::new(name, hook, move |sandbox| {
        let mut payload = sandbox.payload("claude", payload);
        payload["transcript_path"].take();
        payload
    })
}

/// It has lost its long texts, which makes it denser in lines that matter than any real one.
fn captured(host: &str) -> String {
    let file = workspace_root().join(format!("tests/payloads/{host}/transcript.jsonl"));
    fs::read_to_string(file).expect("the captured transcript is there")
}

/// The captured shell call and its result, with 50 different commands.
fn calls() -> String {
    let sample = captured("claude");
    let call: Vec<_> = sample
        .lines()
        .filter(|line| line.contains("toolu_97828007"))
        .collect();
    let numbered = |number| {
        call.join("\n")
            .replace("echo hi", &format!("cargo test case_{number}"))
            + "\n"
    };
    (0..50).map(numbered).collect()
}

/// A failed command's output, of which both ends are needed.
fn huge_line() -> String {
    let output = "warning: unused variable \"total\" in src/prices.rs\n".repeat(20 * MEGABYTE / 53);
    let failure = format!(r#""content":{},"is_error":true"#, json!(output));
    calls().replacen(r#""content":"hi","is_error":false"#, &failure, 1)
}
