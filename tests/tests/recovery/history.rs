//! `tenter check --history`. The commands are only ever data.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::transcript::{codex_command, in_sidechain, line, ran, reply};
use crate::{SECRET, assert_has, assert_lacks};

#[test]
fn past_commands_of_both_hosts_are_judged_where_they_ran() {
    let sandbox = Sandbox::with_unsaved_work();
    let ran_in = |folder: &str, command| {
        let cwd = json!(sandbox.spelled(&sandbox.path(folder)));
        ran(command, "").replace(r#""isSidechain""#, &format!(r#""cwd":{cwd},"isSidechain""#))
    };
    let push = format!("git push --force https://{SECRET}@example.com/app main");
    let session = [
        ran_in("~/project/node_modules", "rm -rf *"),
        ran_in("~/project", "git reset --hard").repeat(2),
        ran_in("~/project", &push),
        reply("rm -rf ~"),
    ];
    sandbox.write("~/.claude/projects/p/one.jsonl", session.concat());
    sandbox.write(
        "~/.claude/projects/p/one/subagents/agent.jsonl",
        in_sidechain(&ran_in("~/", "rm -rf *")),
    );
    let turn = line(
        &json!({ "type": "turn_context", "payload": { "cwd": sandbox.spelled(&sandbox.project) } }),
    );
    let clean = codex_command(
        &["/bin/bash", "-lc", "git clean -fdx"],
        "file:///srv/my%20app",
        0,
    );
    sandbox.write("~/.codex/sessions/2026/01/02/rollout.jsonl", turn + &clean);

    let report = sandbox
        .tenter(&["check", "--history", "--json"])
        .succeeded()
        .json();
    let stopped = report["stopped"].as_array().unwrap();
    let find = |command: &str| {
        stopped
            .iter()
            .find(|found| found["command"] == command)
            .unwrap()
    };
    assert_eq!(find("git reset --hard")["times"], 2);
    assert_eq!(find("rm -rf *")["verdict"], "deny");
    assert_eq!(find("git clean -fdx")["folder"], "/srv/my app");
    let text = sandbox.tenter(&["check", "--history"]).stdout;
    assert_has(
        &text,
        &[
            "git.reset-hard",
            "would have stopped 5 of 6 commands (transcripts read: 3)",
        ],
    );
    assert_lacks(&text, &[SECRET]);
}

#[test]
fn with_no_transcripts_it_says_so() {
    insta::assert_snapshot!(Sandbox::new().tenter(&["check", "--history"]), @r"
    exit 0
    No transcripts found. Those of these hosts can be read: claude, codex, copilot.
    ");
}

#[test]
fn copilots_commands_count_and_a_transcript_that_is_not_understood_is_reported() {
    let sandbox = Sandbox::new();
    let start = json!({ "type": "session.start", "data": { "context": { "cwd": "/srv/app" } } });
    let call = json!({ "type": "tool.execution_start", "data": { "toolName": "bash", "arguments": { "command": "rm -rf ~" } } });
    sandbox.write(
        "~/.copilot/session-state/one/events.jsonl",
        line(&start) + &line(&call),
    );
    let idle = line(&json!({ "type": "session_meta", "payload": {} }));
    let unknown =
        line(&json!({ "type": "event_msg", "payload": { "type": "ran", "text": "rm -rf ~" } }));
    sandbox.write("~/.codex/sessions/idle.jsonl", &idle);
    sandbox.write("~/.codex/sessions/future.jsonl", idle + &unknown);

    let ran = sandbox.tenter(&["check", "--history"]);
    assert_has(
        &ran.stdout,
        &[
            "/srv/app (copilot)",
            "1 of 1 commands (transcripts read: 2)",
            "not read: 1",
        ],
    );
    assert_has(&ran.stderr, &["future.jsonl", "not understood"]);
}
