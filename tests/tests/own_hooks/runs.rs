//! What the recipes leave out of `[[run]]`, on every system.

use serde_json::json;
use tenter_tests::on_windows;

use crate::session::{PROJECT, Session, USER, assert_has, assert_refused, assert_silent};

const FORMAT: &str = "[[run]]\non = 'edited'\nrun = 'fmt {files}'\n";
const TEST: &str = "[[run]]\non = 'stop'\nrun = 'tests'\n";

#[test]
fn a_repositorys_command_waits_for_trust_and_the_user_is_told() {
    let session = Session::untrusted(FORMAT).with_tools(&["fmt"]);
    assert_has(&session.start("startup").notice(), "tenter trust");
    assert_has(
        &session.writes("a.ts", "a").notice(),
        "config.toml:2 matched, and did nothing: it waits for `tenter trust`",
    );
    assert!(session.calls().is_empty());
    assert_has(
        &session.tenter(&["trust"]).stdout,
        r#"run = "fmt {files}", on = "edited""#,
    );
    session.writes("a.ts", "bb");
    assert_eq!(session.calls(), ["fmt a.ts"]);

    session.write(
        PROJECT,
        format!("# Moved, and named\n{FORMAT}name = 'format'"),
    );
    assert_eq!(session.listed()[0]["trust"], "trusted");
    session.write(PROJECT, format!("{FORMAT}root = 'vendor'"));
    assert_eq!(session.listed()[0]["trust"], "waiting");
}

#[test]
fn the_users_own_entry_never_takes_a_program_from_the_repository() {
    let session = Session::untrusted("").with_tools(&["fmt"]);
    session.write(USER, FORMAT);
    for planted in ["node_modules/.bin/fmt", "fmt"] {
        session.tool(planted, "planted", 1);
    }
    assert_silent(&session.writes("a.ts", "a"));
    assert_eq!(session.calls(), ["fmt a.ts"]);
}

#[test]
fn a_files_name_is_only_ever_a_name() {
    let names = [
        "$(touch x).ts",
        "-rf",
        "a b&touch x.ts",
        "`touch x`;'.ts",
        "@list",
    ];
    for line in [
        "fmt {file}",
        "fmt {files} && fmt",
        r#"fmt \"{file}\" || fmt"#,
    ] {
        let session = Session::with(&format!("[[run]]\non = 'edited'\nrun = \"{line}\""))
            .with_tools(&["fmt"]);
        for name in names {
            assert_silent(&session.writes(name, "a"));
            let prefix = if name.starts_with('a') { "" } else { "./" };
            assert_eq!(session.calls()[0], format!("fmt {prefix}{name}"), "{line}");
        }
        assert!(!session.path("x").exists() && !session.path("x.ts").exists());
    }
}

#[test]
fn a_failing_check_never_loops_whatever_the_host_says() {
    let session = Session::with(TEST);
    session.tool("~/bin/tests", "red", 1);
    for _ in 0..2 {
        session.prompt("Go.");
        let stops: Vec<_> = (0..5).map(|_| session.stop()).collect();
        let decisions: Vec<_> = stops.iter().map(tenter_tests::Ran::decision).collect();
        assert_eq!(decisions, ["block", "block", "block", "pass", "pass"]);
        assert_eq!(
            stops[3].notice(),
            "Tenter lets the agent stop. This still fails: run.tests"
        );
    }
}

#[test]
fn a_reason_that_comes_back_as_a_prompt_does_not_start_the_count_again() {
    let session = Session::with(TEST);
    session.tool("~/bin/tests", "red", 1);
    let blocks = (0..6).map_while(|_| {
        let reason = session
            .hook("stop", "copilot", &session.payload("copilot", "Stop"))
            .reason();
        let mut prompt = session.payload("copilot", "UserPromptSubmit");
        prompt["prompt"] = reason.clone().into();
        session.hook("prompt-submit", "copilot", &prompt);
        (!reason.is_empty()).then_some(())
    });
    assert_eq!(blocks.count(), 3);
}

#[test]
fn a_stop_is_not_blocked_where_it_cannot_be_counted_or_subagents_still_work() {
    let session = Session::untrusted("");
    session.write(USER, TEST);
    session.tool("~/bin/tests", "red", 1);
    session.write("~/.tenter/state/sessions", "");
    assert_has(&session.stop().notice(), "still fails");
    assert_eq!(session.calls(), ["tests"]);
    session.send("stop", "Stop-background-task", json!({}));
    assert!(session.calls().is_empty());
}

#[test]
fn a_missing_program_is_told_to_both_and_closes_its_gate() {
    let session = Session::with(
        "[[run]]\ncommand = 'git push *'\nrun = 'no-such-check'\nsay = 'Run make setup.'",
    );
    let ran = session.shell("git push");
    assert_refused(
        &ran,
        "`no-such-check` was not found, or cannot be run.\nRun make setup.",
    );
    assert_has(&ran.notice(), "config.toml:2 could not start");
}

#[test]
fn no_check_runs_for_a_call_that_is_refused_anyway() {
    let session = Session::with(
        "[[run]]\ncommand = 'git *'\nrun = 'check'\n[[rule]]\ncommand = 'git push *'\ndo = 'deny'",
    )
    .with_tools(&["check"]);
    assert_eq!(session.shell("git push").decision(), "deny");
    assert!(session.calls().is_empty());
}

#[test]
fn a_checkout_or_a_deletion_gives_the_formatter_nothing() {
    let session = Session::with(FORMAT).with_tools(&["fmt"]);
    session.write("src/app.js", "edited by the user");
    session.runs("git stash", &[("src/app.js", "// app\n")]);
    let fields = json!({ "tool_input": { "command": "rm src/app.js" }, "tool_use_id": "deleting" });
    session.send("pre-tool-use", "PreToolUse-Bash", fields.clone());
    std::fs::remove_file(session.path("src/app.js")).unwrap();
    assert_silent(&session.send("post-tool-use", "PostToolUse-Bash", fields));
    assert_eq!(session.calls(), [""; 0]);
}

#[test]
fn many_files_are_passed_in_batches() {
    let session = Session::with(FORMAT).with_tools(&["fmt"]);
    let names: Vec<_> = (0..600)
        .map(|number| format!("gen/{number:090}.ts"))
        .collect();
    let changes: Vec<_> = names.iter().map(|name| (name.as_str(), "a")).collect();
    assert_silent(&session.runs("make-api", &changes));
    let calls = session.calls();
    let passed: Vec<_> = calls
        .iter()
        .flat_map(|call| call.split(' ').skip(1))
        .collect();
    assert!(calls.len() > 1 && passed == names);
}

#[test]
fn an_event_that_two_entries_deliver_runs_once() {
    let session =
        Session::with("[[run]]\ncommand = 'git push *'\nrun = 'check'").with_tools(&["check"]);
    let payload = session.shell_payload("claude", "git push");
    for _ in 0..2 {
        session.hook("pre-tool-use", "claude", &payload);
    }
    assert_eq!(session.calls(), ["check"]);
}

#[test]
fn a_run_at_the_end_outlives_its_hook() {
    let session = Session::with("[[run]]\non = 'end'\nrun = 'tidy'").with_tools(&["tidy"]);
    assert_silent(&session.send("session-end", "SessionEnd-other", json!({})));
    assert_eq!(
        session.finished("run.tidy")["last_match"]["result"],
        "passed"
    );
}

#[test]
fn a_command_of_the_shell_itself_runs_on_every_system() {
    let session = Session::with(
        "[[run]]\non = 'start'\nrun = ['echo one', 'echo two&& echo three']\noutput = 'context'\nsay = 'Counts:'",
    );
    assert_eq!(
        session.start("startup").context(),
        "Counts:\none\ntwo\nthree"
    );
}

#[test]
fn a_hung_command_is_stopped_and_named() {
    let hangs = if on_windows() {
        "for /l %i in (1,1,2000000000) do @rem"
    } else {
        "sleep 600"
    };
    let session = Session::with(&format!(
        "[[run]]\non = 'prompt'\nrun = '{hangs}'\ntimeout = 1"
    ));
    let ran = session.prompt("Go.");
    assert_has(&ran.context(), "did not finish in 1 s and was stopped");
    assert_has(&ran.notice(), "did not finish in 1 s and was stopped");
}

#[test]
fn a_check_that_cannot_start_sends_the_agent_back_only_once() {
    let session = Session::with(TEST);
    assert_eq!(
        [session.stop().decision(), session.stop().decision()],
        ["block", "pass"]
    );
}

#[test]
fn trust_in_an_entry_does_not_cover_its_copy_in_a_package() {
    let mut session = Session::with(FORMAT);
    session.write("web/.tenter/config.toml", FORMAT);
    session.0.project.push("web");
    let rows = session.listed();
    assert_eq!(
        [&rows[0]["trust"], &rows[1]["trust"]],
        ["trusted", "waiting"]
    );
}
