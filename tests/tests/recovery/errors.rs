//! Which error is the last one that matters.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::transcript::{call, failed, in_sidechain, prompt, ran, reply, wrote};
use crate::{GOAL, Session, after_compacting, assert_has, assert_lacks};

fn missed_edit() -> String {
    call("Edit", &json!({ "file_path": "a.js" }), "No match", true)
}

#[test]
fn only_an_error_that_says_as_much_displaces_a_commands() {
    let after = |later| after_compacting(&[prompt(GOAL), failed("npm test", "boom"), later]);
    for lesser in [
        failed("grep foo x", "Exit code 1"),
        missed_edit(),
        missed_edit() + &wrote("a.js"),
        call("Read", &json!({ "file_path": "b.js" }), "No file", true),
    ] {
        assert_has(&after(lesser), &["| npm test\n| boom"]);
    }
    assert_has(
        &after(failed("make", "Exit code 2\nno rule")),
        &["| no rule"],
    );
    assert_lacks(&after(failed("npm test", "Exit code 1")), &["boom"]);
}

#[test]
fn a_file_tools_error_ends_when_that_file_is_written() {
    let after = |path| after_compacting(&[prompt(GOAL), missed_edit(), wrote(path)]);
    assert_has(&after("b.js"), &["| No match"]);
    assert_lacks(&after("a.js"), &["Last error"]);
}

#[test]
fn a_command_in_the_background_has_no_result() {
    let input = json!({ "command": "npm test", "run_in_background": true });
    let moved = ran("npm test", "Command was manually backgrounded").replace(
        r#""type":"user""#,
        r#""type":"user","toolUseResult":{"backgroundTaskId":"b1"}"#,
    );
    for started in [call("Bash", &input, "", false), moved] {
        let text = after_compacting(&[prompt(GOAL), failed("npm test", "boom"), started]);
        assert_has(&text, &["[no result] npm test", "| boom"]);
    }
}

#[test]
fn a_subagents_failed_command_comes_with_its_error() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one").with(&[prompt(GOAL)]);
    sandbox.write("~/agent.jsonl", in_sidechain(&failed("npm test", "boom")));
    let mut stop = session.payload("SubagentStop");
    stop["agent_transcript_path"] = json!(sandbox.spelled(&sandbox.path("~/agent.jsonl")));
    session.send("subagent-stop", &stop);
    assert_has(&session.compact(), &["[failed] npm test", "| boom"]);
}

fn reads(count: usize) -> String {
    (0..count)
        .map(|number| ran(&format!("cat part{number}"), ""))
        .collect()
}

#[test]
fn an_error_that_was_mended_or_left_behind_is_not_shown() {
    let failing = failed(
        "go test -run TestOne ./cmd 2>&1",
        "Exit code 1\n--- FAIL: TestOne boom",
    );
    for history in [
        failing.clone() + &ran("cd /app && go test ./... | tail -5", "ok  \tapp/cmd"),
        failing.clone() + &wrote("a.go") + &ran("git commit -am fix", ""),
        failing.clone() + &wrote("a.go") + &reads(20),
        failing.clone() + &wrote("a.go") + &reply("Fixed.") + &prompt("Now write the manual."),
        failed("go build", "./a.go:3:1: undefined: x") + &wrote("/app/a.go"),
        failed("./deploy.sh", "boom") + &reads(20),
        failed("./deploy.sh", "boom")
            + &reply("It cannot be done.")
            + &prompt("Then write the manual."),
        failed("ls gone", "boom") + &reads(1),
        call("Read", &json!({ "file_path": "b.js" }), "boom", true) + &reads(3),
        failed(
            "make",
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
        ),
    ] {
        assert_lacks(&after_compacting(&[prompt(GOAL), history]), &["Last error"]);
    }
    let listed = ran("go test --list ./...", "");
    assert_has(
        &after_compacting(&[prompt(GOAL), failing.clone(), listed]),
        &["boom"],
    );
    let narrower = ran("go test -run TestTwo ./cmd", "ok");
    assert_has(
        &after_compacting(&[prompt(GOAL), failing.clone(), narrower]),
        &["boom"],
    );
    assert_has(
        &after_compacting(&[prompt(GOAL), failing, wrote("a.go")]),
        &["edited since", "boom"],
    );
}

#[test]
fn a_failure_behind_a_pipe_is_kept_and_the_passing_lines_are_cut() {
    let passing = "test parser::reads_a_row ... ok\n".repeat(200);
    let output = format!(
        "{passing}test sums ... FAILED\n  left: 3, right: 4\n{passing}test result: FAILED. 400 passed; 1 failed"
    );
    let text = after_compacting(&[prompt(GOAL), ran("cargo test 2>&1 | tail -500", &output)]);
    assert_has(
        &text,
        &[
            "[failed] cargo test",
            "sums ... FAILED",
            "left: 3, right: 4",
            "1 failed",
        ],
    );
    assert_lacks(&text, &["[ok]", "reads_a_row"]);

    let only_read = after_compacting(&[prompt(GOAL), ran("cat old.log | tail", &output)]);
    assert_lacks(&only_read, &["[failed]", "Last error"]);
}
