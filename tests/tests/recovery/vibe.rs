//! A project with a `.vibe` folder, its scripts removed.

use serde_json::{Value, json};
use tenter_tests::Sandbox;

use crate::transcript::{call, captured, marked_prompt, prompt, ran, set, task};
use crate::{GOAL, SECRET, Session, assert_has, assert_lacks};

const CONTEXT: &str = ".vibe/last_task_context.jsonl";
const PROMPT: &str = ".vibe/session-start-prompt.txt";

fn vibe_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(PROMPT, "\u{feff}先读 session.yml。\r\nThen go on.\r\n");
    sandbox
}

fn records(sandbox: &Sandbox) -> Vec<Value> {
    sandbox
        .read(CONTEXT)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn the_tail_since_the_last_completed_task_is_written_and_kept_out_of_git() {
    let sandbox = vibe_project();
    let session = Session::claude(&sandbox, "one").with(&[
        prompt(GOAL),
        task("Tokenizer"),
        ran("make BEFORE", ""),
        set(1, "completed"),
        ran(
            "make AFTER",
            &format!("{SECRET}<system-reminder>RECALLED</system-reminder>"),
        ),
        marked_prompt("RECALLED", "isMeta"),
        call(
            "mcp__db__login",
            &json!({ "password": "hunter2abc" }),
            "welcome",
            false,
        ),
    ]);
    assert_has(
        &session.compact(),
        &[GOAL, "\n先读 session.yml。\nThen go on."],
    );

    assert_eq!(records(&sandbox).len(), 4);
    assert_eq!(
        records(&sandbox)[0]["message"]["content"][0]["input"]["command"],
        "make AFTER"
    );
    assert_lacks(
        &sandbox.read(CONTEXT),
        &["BEFORE", "RECALLED", SECRET, "hunter2abc"],
    );
    assert_eq!(
        sandbox.git(&["status", "--short", "-uall"]),
        format!("?? {PROMPT}\n")
    );
    let fresh = Session::claude(&sandbox, "two").start("startup");
    assert_lacks(&fresh.stdout, &[GOAL, "Then go on."]);
}

#[test]
fn hooks_context_stays_out_of_the_tail_of_captured_transcripts() {
    let sandbox = vibe_project();
    for session in [
        Session::claude(&sandbox, "one"),
        Session::codex(&sandbox, "two"),
    ] {
        let transcript = captured(session.host);
        session.with(&[transcript]).pre_compact();
        assert_has(&sandbox.read(CONTEXT), &["Carry on."]);
        assert_lacks(&sandbox.read(CONTEXT), &["a hook", "docs remain"]);
    }
}

#[test]
fn a_long_tail_keeps_its_newest_lines_and_says_so() {
    let sandbox = vibe_project();
    let lines: Vec<_> = (0..400)
        .map(|number| ran(&format!("make part{number}"), &"out ".repeat(2_000)))
        .collect();
    Session::claude(&sandbox, "one").with(&lines).pre_compact();
    assert!(sandbox.read(CONTEXT).len() < 50_000);
    assert_has(&sandbox.read(CONTEXT), &["part399"]);
    assert_eq!(records(&sandbox)[0]["type"], "omitted");
}

#[test]
fn each_session_finds_its_own_tail() {
    let sandbox = vibe_project();
    let first = Session::claude(&sandbox, "one").with(&[prompt("ALPHA")]);
    first.pre_compact();
    Session::claude(&sandbox, "two")
        .with(&[prompt("BETA")])
        .pre_compact();
    first.start("compact");
    assert_eq!(records(&sandbox)[0]["message"]["content"], "ALPHA");
}

#[test]
fn a_long_prompt_goes_out_beside_a_full_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.write(PROMPT, "read this. ".repeat(500) + "PROMPT-END");
    let mut lines = vec![prompt(GOAL)];
    lines.extend((0..15).map(|number| prompt(&format!("{number} {}", "more words ".repeat(100)))));
    let text = Session::claude(&sandbox, "one").with(&lines).compact();
    assert_has(&text, &[GOAL, "Left out for room", "PROMPT-END"]);
}

#[test]
fn other_projects_get_no_file() {
    let sandbox = Sandbox::new();
    Session::claude(&sandbox, "one")
        .with(&[prompt(GOAL)])
        .compact();
    assert_eq!(sandbox.git(&["status", "--short", "--ignored"]), "");
}

#[cfg(unix)]
#[test]
fn a_cloned_repositorys_links_are_not_followed() {
    let sandbox = Sandbox::new();
    sandbox.write("~/diary", "PRIVATE");
    sandbox.write(".vibe/session.yml", "");
    for name in [PROMPT, CONTEXT] {
        std::os::unix::fs::symlink(sandbox.path("~/diary"), sandbox.path(name)).unwrap();
    }
    assert_lacks(
        &Session::claude(&sandbox, "one")
            .with(&[prompt(GOAL)])
            .compact(),
        &["PRIVATE"],
    );
    assert_eq!(sandbox.read("~/diary"), "PRIVATE");
}
