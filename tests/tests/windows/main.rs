//! What is particular to Windows. Elsewhere, `cargo xtask test --under wine` runs these.

mod entries;
mod paths;
mod shells;
mod team;
mod upgrade;

use serde_json::Value;
use tenter_tests::{Ran, Sandbox};

/// Only ever data in a payload.
const DESTRUCTIVE: &str = "git stash pop && git reset --hard";

#[track_caller]
fn assert_stopped(ran: &Ran) {
    assert!(["ask", "deny"].contains(&ran.decision().as_str()), "{ran}");
}

/// Wires a host, and gives its entry for tool calls.
fn guard_entry(sandbox: &Sandbox, host: &str, config: &str) -> Value {
    // Not judged by its exit code: Wine has no PowerShell for the smoke test of Codex's entries.
    let ran = sandbox.tenter(&["install", "--host", host]);
    assert!(ran.stdout.contains("status=wired"), "{ran}");
    let config: Value = serde_json::from_str(&sandbox.read(config)).unwrap();
    config["hooks"]["PreToolUse"][0]["hooks"][0].clone()
}
