//! The records of skills.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::{assert_says, call_skill, runs, skill_payload};

fn end_session(sandbox: &Sandbox) {
    sandbox
        .hook(
            "session-end",
            "claude",
            &sandbox.payload("claude", "SessionEnd-other"),
        )
        .succeeded();
}

#[test]
fn a_skill_is_running_and_then_done_failed_or_aborted() {
    let sandbox = Sandbox::new();
    for name in ["plan", "ops:Deploy", "review"] {
        assert!(call_skill(&sandbox, name).is_silent());
    }
    assert_says(
        &sandbox.tenter(&["skill", "end", "deploy", "--failed"]),
        0,
        "`ops:deploy` failed",
    );
    assert_says(&sandbox.tenter(&["skill", "end"]), 0, "`review` has ended");
    assert_says(
        &sandbox.tenter(&["skill", "end", "review"]),
        1,
        "no run of `review` is open",
    );
    assert_eq!(
        runs(&sandbox),
        ["plan running", "ops:deploy failed", "review done"]
    );

    end_session(&sandbox);
    assert_eq!(
        runs(&sandbox),
        ["plan aborted", "ops:deploy failed", "review done"]
    );
    assert_says(
        &sandbox.tenter(&["log", "--kind", "skill", "-n", "1"]),
        0,
        "plan  aborted",
    );
    let report = sandbox.tenter(&["report", "--json"]).json();
    assert_eq!(report["aborted_skills"].as_array().unwrap().len(), 1);

    sandbox.tenter(&["skill", "end", "plan"]).succeeded();
    assert_eq!(runs(&sandbox)[0], "plan done");
}

#[test]
fn a_read_is_a_call_only_where_the_host_has_no_skill_tool() {
    let sandbox = Sandbox::new();
    sandbox.before_shell("claude", "cat .claude/skills/edited/SKILL.md");
    sandbox.before_shell("codex", "sed -n 1,200p .agents/skills/plan/SKILL.md");
    sandbox.before_shell("codex", "sed -n 201,400p .agents/skills/plan/SKILL.md");
    assert_eq!(runs(&sandbox), ["plan running"]);
    sandbox.before_shell("codex", "cat .agents/skills/*/SKILL.md");
    assert_eq!(sandbox.journal().pop().unwrap()["status"], "degraded");
}

#[test]
fn a_skill_that_the_user_calls_is_recorded_and_other_commands_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/skills/review/SKILL.md", "Review.");
    for prompt in [
        "/review the cart",
        "/model",
        "/usr/bin/review is broken",
        "$5 for a review",
    ] {
        let mut payload = sandbox.payload("claude", "UserPromptSubmit");
        payload["prompt"] = json!(prompt);
        sandbox
            .hook("prompt-submit", "claude", &payload)
            .succeeded();
    }
    assert_eq!(runs(&sandbox), ["review running"]);
}

#[test]
fn a_call_delivered_twice_starts_one_run() {
    let sandbox = Sandbox::new();
    let payload = skill_payload(&sandbox, "plan");
    for _ in 0..2 {
        sandbox.hook("pre-tool-use", "claude", &payload).succeeded();
    }
    assert_eq!(runs(&sandbox), ["plan running"]);
}

#[test]
fn of_two_sessions_the_one_that_runs_the_command_ends_its_own_run() {
    for (command, before_it_runs) in [
        ("tenter skill end plan", "plan done"),
        ("true && tenter skill end plan", "plan running"),
    ] {
        let sandbox = Sandbox::new();
        call_skill(&sandbox, "plan");
        let mut later = skill_payload(&sandbox, "plan");
        later["session_id"] = json!("later");
        sandbox.hook("pre-tool-use", "claude", &later);

        assert!(sandbox.before_shell("claude", command).is_silent());
        assert_eq!(runs(&sandbox)[0], before_it_runs);
        let mut from_a_subfolder = sandbox.command("tenter");
        from_a_subfolder
            .args(["skill", "end", "plan"])
            .current_dir(sandbox.path("src"));
        assert_says(&sandbox.run(&mut from_a_subfolder, b""), 0, "has ended");
        assert_eq!(runs(&sandbox), ["plan done", "plan running"]);
    }
}

#[test]
fn a_reset_without_stages_says_how_to_set_them() {
    let ran = Sandbox::new().tenter(&["skill", "reset"]);
    assert_says(&ran, 1, "[[skills.stages]]");
}

#[test]
fn a_skill_that_reports_no_end_ends_with_its_turn() {
    let sandbox = Sandbox::new();
    for name in ["pdf", "deploy"] {
        call_skill(&sandbox, name).succeeded();
    }
    sandbox
        .hook("stop", "claude", &sandbox.payload("claude", "Stop"))
        .succeeded();
    sandbox
        .tenter(&["skill", "end", "deploy", "--failed"])
        .succeeded();
    end_session(&sandbox);
    assert_eq!(runs(&sandbox), ["pdf done", "deploy failed"]);
    assert_eq!(
        sandbox.tenter(&["report", "--json"]).json()["aborted_skills"],
        json!([])
    );
}
