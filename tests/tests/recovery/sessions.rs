//! Which session is told what, and when.

use std::time::{Duration, SystemTime};

use serde_json::json;
use tenter_tests::Sandbox;

use crate::transcript::{
    codex_prompt, codex_turn_end, failed, in_sidechain, prompt, reply, set, task, wrote,
};
use crate::{GOAL, Session, assert_has, assert_lacks, state_files, stored_text};

fn mid_turn<'a>(sandbox: &'a Sandbox, id: &'a str, goal: &str) -> Session<'a> {
    Session::claude(sandbox, id).with(&[prompt(goal), wrote("half.js")])
}

fn shown(sandbox: &Sandbox) -> String {
    sandbox.tenter(&["resume"]).succeeded().stdout.clone()
}

fn age_state(sandbox: &Sandbox, days: u64) {
    for file in state_files(sandbox) {
        let file = std::fs::File::options().write(true).open(file).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(24 * days))
            .unwrap();
    }
}

#[test]
fn each_compaction_is_answered_once() {
    let sandbox = Sandbox::new();
    let session = mid_turn(&sandbox, "one", GOAL);
    for _ in 0..2 {
        assert_has(&session.compact(), &[GOAL]);
        assert!(session.start("compact").is_silent() && session.start("compact").is_silent());
    }
}

#[test]
fn a_compaction_that_no_hook_announced_is_still_answered() {
    let sandbox = Sandbox::new();
    assert_has(
        &mid_turn(&sandbox, "one", GOAL).start("compact").context(),
        &[GOAL],
    );
}

#[test]
fn a_new_or_cleared_session_is_never_told_to_resume() {
    let sandbox = Sandbox::new();
    let session = mid_turn(&sandbox, "one", GOAL);
    session.pre_compact();
    assert!(session.start("clear").is_silent());
    session.end();

    let next = Session::claude(&sandbox, "two").start("startup");
    assert_has(
        &next.context(),
        &[
            "Only if the user asks",
            "`tenter resume --full --session one`",
        ],
    );
    assert_lacks(&next.context(), &[GOAL]);
    insta::assert_snapshot!(next.notice(), @"Tenter: an earlier session here left work unfinished. `tenter resume` shows it.");
    assert!(
        Session::claude(&sandbox, "three")
            .start("clear")
            .is_silent()
    );
}

#[test]
fn a_resumed_session_is_told_once_and_only_of_unfinished_work() {
    let sandbox = Sandbox::new();
    let session = mid_turn(&sandbox, "one", GOAL);
    session.fail();
    session.end();
    assert_has(
        &session.start("resume").context(),
        &["API error (rate_limit", GOAL],
    );
    assert!(session.start("resume").is_silent());

    session.append(&[prompt("Go on."), reply("All done.")]);
    session.end();
    assert!(session.start("resume").is_silent());
    assert!(
        Session::claude(&sandbox, "two")
            .start("startup")
            .is_silent()
    );
    assert_has(&shown(&sandbox), &["No unfinished work"]);
    assert_has(
        &sandbox.tenter(&["resume", "--session", "on"]).stdout,
        &["finished its last turn", GOAL],
    );
}

#[test]
fn an_open_task_makes_a_finished_turn_unfinished_work() {
    let sandbox = Sandbox::new();
    Session::claude(&sandbox, "one")
        .with(&[prompt(GOAL), task("Manual"), reply("Enough for today.")])
        .end();
    assert_has(
        &shown(&sandbox),
        &["stopped with tasks still open", "[pending] Manual"],
    );
}

#[test]
fn a_session_killed_without_any_hook_is_found() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one");
    session.start("startup");
    let session = session.with(&[prompt(GOAL), wrote("first.js")]);
    assert_has(&shown(&sandbox), &["was killed", GOAL]);

    session.compact();
    age_state(&sandbox, 1);
    session.append(&[wrote("later.js")]);
    assert_has(&shown(&sandbox), &["- first.js\n- later.js"]);
}

#[test]
fn parallel_sessions_and_worktrees_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "--quiet", "../side"]);
    let side = |id| Session {
        folder: sandbox.path("~/side"),
        ..Session::claude(&sandbox, id)
    };
    let sessions = [
        (mid_turn(&sandbox, "one", "ALPHA"), "ALPHA"),
        (mid_turn(&sandbox, "two", "BETA"), "BETA"),
        (side("three").with(&[prompt("GAMMA")]), "GAMMA"),
    ];
    for (session, _) in &sessions {
        session.pre_compact();
    }
    for (session, own) in &sessions {
        let text = session.start("compact").context();
        assert!(
            sessions
                .iter()
                .all(|(_, goal)| text.contains(goal) == (goal == own)),
            "{text}"
        );
    }
    let list = sandbox.tenter(&["resume", "--list"]).stdout;
    assert_has(&list, &["ALPHA", "BETA"]);
    assert_lacks(&list, &["GAMMA"]);

    sandbox
        .tenter(&["resume", "--handoff", "--session", "one"])
        .succeeded();
    assert!(side("four").start("startup").is_silent());
    assert_lacks(&sessions[1].0.compact(), &["ALPHA"]);
    assert_has(
        &Session::claude(&sandbox, "five").start("startup").context(),
        &["ALPHA"],
    );
}

#[test]
fn a_session_that_broke_off_comes_before_one_that_still_runs() {
    let sandbox = Sandbox::new();
    mid_turn(&sandbox, "one", "ALPHA").fail();
    mid_turn(&sandbox, "two", "BETA").compact();
    assert_has(&shown(&sandbox), &["ALPHA"]);
}

#[test]
fn a_handoff_goes_to_one_session_which_keeps_the_goal() {
    let sandbox = Sandbox::new();
    Session::claude(&sandbox, "one")
        .with(&[prompt(GOAL), task("Grammar"), failed("make", "boom")])
        .fail();
    let promised = sandbox.tenter(&["resume", "--handoff", "--json"]).json();

    let next = Session::codex(&sandbox, "two").with(&[codex_prompt("Go on.")]);
    assert_eq!(next.start("startup").context(), promised["text"]);
    assert!(
        Session::codex(&sandbox, "three")
            .start("startup")
            .is_silent()
    );
    assert_has(
        &next.compact(),
        &[GOAL, "> Go on.", "[pending] Grammar", "| boom"],
    );
}

#[test]
fn work_that_was_handed_over_is_offered_no_more() {
    let sandbox = Sandbox::new();
    let first = mid_turn(&sandbox, "one", GOAL);
    first.fail();
    sandbox.tenter(&["resume", "--handoff"]).succeeded();
    let next = Session::codex(&sandbox, "two");
    next.start("startup");
    next.with(&[codex_prompt("Go on."), codex_turn_end()]);
    first.end();

    assert!(
        Session::claude(&sandbox, "three")
            .start("startup")
            .is_silent()
    );
    assert_has(&shown(&sandbox), &["No unfinished work"]);
    assert_has(
        &sandbox
            .tenter(&["resume", "--full", "--session", "one"])
            .stdout,
        &[GOAL],
    );
}

#[test]
fn a_handoff_can_be_cancelled_and_does_not_wait_for_ever() {
    let sandbox = Sandbox::new();
    let session = mid_turn(&sandbox, "one", GOAL);
    session.fail();
    let withdrawals: [(&str, &dyn Fn()); 3] = [
        ("two", &|| drop(sandbox.tenter(&["resume", "--cancel"]))),
        ("three", &|| drop(session.start("resume"))),
        ("four", &|| age_state(&sandbox, 2)),
    ];
    for (id, withdraw) in withdrawals {
        sandbox.tenter(&["resume", "--handoff"]).succeeded();
        withdraw();
        assert_lacks(
            &Session::codex(&sandbox, id).start("startup").context(),
            &[GOAL],
        );
    }
}

#[test]
fn a_handoff_of_nothing_or_of_an_unclear_session_fails() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.tenter(&["resume", "--handoff"]), @r"
    exit 1
    --- stderr
    error: no unfinished work to hand off in this project. `tenter resume --list` shows finished sessions too.
    ");
    mid_turn(&sandbox, "ab1", GOAL).fail();
    mid_turn(&sandbox, "ab2", GOAL).fail();
    assert_has(
        &sandbox
            .tenter(&["resume", "--handoff", "--session", "ab"])
            .stderr,
        &["2 sessions begin with `ab`"],
    );
}

#[test]
fn old_checkpoints_are_not_offered_and_then_removed() {
    let sandbox = Sandbox::new();
    let old = mid_turn(&sandbox, "one", GOAL);
    old.pre_compact();
    old.fail();
    age_state(&sandbox, 13);
    assert_has(&shown(&sandbox), &[GOAL]);
    age_state(&sandbox, 15);
    assert_has(&shown(&sandbox), &["No unfinished work"]);

    let next = Session::claude(&sandbox, "two");
    assert!(next.start("startup").is_silent());
    next.end();
    assert_lacks(&stored_text(&sandbox), &[GOAL]);
}

#[test]
fn a_finished_session_leaves_none_of_its_checkpoints() {
    let sandbox = Sandbox::new();
    let session = mid_turn(&sandbox, "one", GOAL);
    session.pre_compact();
    session.pre_compact();
    assert_has(&stored_text(&sandbox), &[GOAL]);
    session.append(&[reply("Done.")]);
    session.end();
    assert_lacks(&stored_text(&sandbox), &[GOAL]);
}

#[test]
fn with_recovery_off_nothing_is_stored_whatever_the_project_says() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter/config.toml", "[recovery]\nenabled = false\n");
    sandbox.write(".tenter/config.toml", "[recovery]\nenabled = true\n");
    assert_eq!(mid_turn(&sandbox, "one", GOAL).compact(), "");
    assert_lacks(&stored_text(&sandbox), &[GOAL]);
    assert_has(&sandbox.tenter(&["resume"]).stderr, &["recovery is off"]);
}

#[test]
fn a_setting_out_of_range_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter/config.toml", "[recovery]\nbudget_tokens = 5\n");
    assert_has(
        &sandbox.tenter(&["resume"]).stderr,
        &["config.toml:2: expected a number from 300 to 100000, found 5"],
    );
}

#[test]
fn a_subagent_gets_the_current_task_and_gives_back_its_changes() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one").with(&[
        prompt(GOAL),
        task("Grammar"),
        task("Manual"),
        set(1, "in_progress"),
    ]);
    let brief = session
        .send("subagent-start", &session.payload("SubagentStart"))
        .context();
    assert_has(&brief, &[GOAL, "[in_progress] Grammar"]);
    assert_lacks(&brief, &["Manual"]);

    sandbox.write(
        "~/agent.jsonl",
        in_sidechain(&[prompt("DELEGATED"), wrote("table.js")].concat()),
    );
    let mut stop = session.payload("SubagentStop");
    stop["agent_transcript_path"] = json!(sandbox.spelled(&sandbox.path("~/agent.jsonl")));
    session.send("subagent-stop", &stop);
    let text = session.compact();
    assert_has(&text, &["- table.js"]);
    assert_lacks(&text, &["DELEGATED"]);
}
