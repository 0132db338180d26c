//! Whatever followed the manual of the first release (commit 039fb0f) still works.
//!
//! `tests/fixtures/first-release` holds a home and a project that its executables wrote, and what
//! its commands printed there. With `TENTER_TEST_BIN` set to a build of that commit, every test
//! here passes too, except the one that renews its entries. So they ask for nothing newer.
#![cfg(unix)]

mod commands;
mod home;
mod hosts;
mod record;
mod settings;

use std::path::PathBuf;

use serde_json::json;
use tenter_tests::{Ran, Sandbox};

const PLAN: &str = ".add/plans/2026-01/05/login-plan-v1.md";
const PLAN_TEXT: &str = "# Plan: login\n\n## Overview\nLimit logins.\n\n## Scope\n- `src/app.js`\n\n\
    ## Tasks\n- [ ] Task 1: count attempts\n\n## Handoff\n\n\
    ## Acceptance criteria\nThe sixth fails.\n\n## Related\nNone.\n";
const TRANSCRIPT: &str = "~/.claude/projects/project/session.jsonl";
const HOSTS: &str =
    "claude,codex,gemini,copilot,opencode,pi,dsh,cursor,vscode,qoder,trae,antigravity,kiro";
/// What the user had in Claude Code's settings before Tenter.
const USERS_OWN: &str = "{\n  \"model\": \"opus\"\n}\n";

/// Sends a Claude Code event of the session `session`, with the transcript that `write_transcript` made.
fn with_transcript(sandbox: &Sandbox, hook: &str, captured: &str) -> Ran {
    let mut payload = sandbox.payload("claude", captured);
    payload["transcript_path"] = json!(sandbox.path(TRANSCRIPT));
    sandbox.hook(hook, "claude", &payload)
}

/// A turn that broke off: the prompt, and a call without a result. The command is only data.
fn write_transcript(sandbox: &Sandbox, prompt: &str) {
    let input = json!({ "command": "git push --force" });
    let call = json!([{ "type": "tool_use", "id": "call", "name": "Bash", "input": input }]);
    let lines = [("user", json!(prompt)), ("assistant", call)].map(|(role, content)| {
        let message = json!({ "role": role, "content": content });
        let line = json!({ "type": role, "isSidechain": false, "cwd": sandbox.project, "message": message });
        format!("{line}\n")
    });
    sandbox.write(TRANSCRIPT, lines.concat());
}

fn fixture(name: &str) -> PathBuf {
    let folder = tenter_tests::workspace_root().join("tests/fixtures/first-release");
    folder.join(name)
}
