//! Antigravity sends the user's last words with every turn, and an approval in them counts once.

use serde_json::{Value, json};
use tenter_tests::Sandbox;

use crate::payload;

/// Only ever data.
/// After the first step the reset would lose work, whatever is on the disk.
const DISCARDS_WORK: &str = "git stash pop && git reset --hard";

fn turn(sandbox: &Sandbox, words: &str, steps: Option<u64>) -> Value {
    let mut turn = payload(sandbox, "antigravity", "PreInvocation");
    (turn["lastUserInput"], turn["initialNumSteps"]) = (json!(words), json!(steps));
    turn
}

fn allow_line(sandbox: &Sandbox) -> String {
    let reason = sandbox.before_shell("codex", DISCARDS_WORK).reason();
    format!(
        "tenter allow {}",
        &reason.split_once("tenter allow ").unwrap().1[..8]
    )
}

fn lets_through(sandbox: &Sandbox, turn: &Value) -> bool {
    sandbox
        .hook("prompt-submit", "antigravity", turn)
        .succeeded();
    sandbox.before_shell("codex", DISCARDS_WORK).decision() == "pass"
}

#[test]
fn a_typed_code_counts_once() {
    for steps in [[Some(1), Some(9)], [Some(1), Some(1)], [None, None]] {
        let sandbox = Sandbox::new();
        let line = allow_line(&sandbox);
        let passed = steps.map(|steps| lets_through(&sandbox, &turn(&sandbox, &line, steps)));
        assert_eq!(passed, [true, false], "{steps:?}");
        let anew = turn(&sandbox, &line.to_uppercase(), Some(20));
        assert!(lets_through(&sandbox, &anew));
    }
}

#[test]
fn a_replayed_approval_does_not_open_a_closed_plan() {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["init"]).succeeded();
    let plan = "# Plan: login\n\n## Tasks\n- [ ] Task 1: count attempts\n";
    sandbox.write(".add/plans/2026-01/05/login-plan-v1.md", plan);
    let send = |words: &str, steps| {
        let turn = turn(&sandbox, words, Some(steps));
        sandbox.hook("prompt-submit", "antigravity", &turn).stdout
    };
    let asked = send("tenter plan approve login", 1);
    let line = asked
        .split_once("send `")
        .unwrap()
        .1
        .split('`')
        .next()
        .unwrap();
    assert!(send(line, 3).contains("recorded the approval"));
    sandbox.tenter(&["plan", "close", "login"]).succeeded();
    assert_eq!(send(line, 9), "");
}

#[test]
fn a_projects_entry_that_yields_does_not_use_an_approval_up() {
    let sandbox = Sandbox::new();
    sandbox
        .tenter(&["install", "--host", "antigravity"])
        .succeeded();
    let turn = turn(&sandbox, &allow_line(&sandbox), Some(1));
    let mut entry = sandbox.command("prompt-submit");
    entry.args(["--host", "antigravity", "--project"]);
    assert!(
        sandbox
            .run(&mut entry, turn.to_string().as_bytes())
            .is_silent()
    );
    assert!(lets_through(&sandbox, &turn));
}

#[test]
fn what_a_subagent_is_told_approves_nothing() {
    let sandbox = Sandbox::new();
    let mut turn = turn(&sandbox, &allow_line(&sandbox), Some(1));
    turn["parentConversationId"] = json!("parent");
    assert!(!lets_through(&sandbox, &turn));
}
