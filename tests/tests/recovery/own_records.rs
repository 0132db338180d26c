//! Recovery from the hooks' own records, where a transcript cannot be read.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::transcript::{codex_command, codex_prompt, prompt};
use crate::{GOAL, SECRET, Session, assert_has, assert_lacks, stored_text};

#[test]
fn a_session_without_a_transcript_is_recovered_from_its_events() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one");
    let send = |hook, name, text: &str| {
        let mut payload = session.payload(name);
        payload["transcript_path"].take();
        payload["prompt"] = json!(text);
        session.send(hook, &payload)
    };
    send(
        "prompt-submit",
        "UserPromptSubmit",
        &format!("{GOAL} {SECRET}"),
    );
    send(
        "prompt-submit",
        "UserPromptSubmit",
        "<task-notification>MACHINE",
    );
    send("post-tool-use", "PostToolUse-TaskCreate", "");
    send("post-tool-use", "PostToolUse-Write", "");
    send("post-tool-use-failure", "PostToolUseFailure-Bash", "");
    send("pre-compact", "PreCompact-auto", "");
    let text = send("session-start", "SessionStart-compact", "").context();

    assert_has(
        &text,
        &[
            GOAL,
            "#1 [pending]",
            "Files changed",
            "[failed] echo out",
            "| Exit code 3",
        ],
    );
    assert_lacks(&stored_text(&sandbox), &[SECRET, "MACHINE"]);
}

#[test]
fn a_host_that_starts_no_session_after_compacting_is_told_at_its_next_event() {
    let sandbox = Sandbox::new();
    let send = |hook, name: &str| {
        let mut payload = json!({ "hook_event_name": name, "timestamp": "2026-01-01T00:00:00.000Z", "session_id": "one" });
        payload["cwd"] = json!(sandbox.spelled(&sandbox.project));
        payload["prompt"] = json!(GOAL);
        sandbox.hook(hook, "copilot", &payload).stdout
    };
    assert_eq!(send("prompt-submit", "UserPromptSubmit"), "");
    assert_eq!(send("pre-compact", "PreCompact"), "");
    assert_has(
        &send("prompt-submit", "UserPromptSubmit"),
        &["was compacted", GOAL],
    );
    assert_eq!(send("prompt-submit", "UserPromptSubmit"), "");
}

#[test]
fn with_a_transcript_no_prompt_or_command_is_copied() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one").with(&[prompt(GOAL)]);
    session.send("prompt-submit", &session.payload("UserPromptSubmit"));
    session.send("post-tool-use", &session.payload("PostToolUse-Bash"));
    assert_lacks(&stored_text(&sandbox), &["step"]);
}

#[test]
fn the_plan_of_codex_takes_its_place_among_the_transcripts_items() {
    let sandbox = Sandbox::new();
    let session = Session::codex(&sandbox, "one").with(&[codex_prompt(GOAL)]);
    for (states, command) in [
        (["in_progress", "pending"], "make tokens"),
        (["completed", "in_progress"], "make grammar"),
    ] {
        let mut update = session.payload("PostToolUse-update_plan");
        update["tool_input"]["plan"] = json!([{ "step": "Tokens", "status": states[0] }, { "step": "Grammar", "status": states[1] }]);
        session.send("post-tool-use", &update);
        session.append(&[codex_command(&["/bin/zsh", "-lc", command], "", 0)]);
    }
    let text = session.compact();
    assert_has(
        &text,
        &[
            "[completed] Tokens\n- [in_progress] Grammar",
            "make grammar",
        ],
    );
    assert_lacks(&text, &["make tokens"]);
}
