//! "Continue where Claude left off", typed in another session.

use tenter_tests::Sandbox;

use crate::transcript::{codex_prompt, codex_turn_end, prompt, wrote};
use crate::{GOAL, Session, assert_has, assert_lacks};

fn say(session: &Session, text: &str) -> String {
    let mut payload = session.payload("UserPromptSubmit");
    payload["prompt"] = text.into();
    session.send("prompt-submit", &payload).context()
}

/// No hook ran at its end.
fn killed_claude(sandbox: &Sandbox) {
    let session = Session::claude(sandbox, "one");
    session.start("startup");
    session.with(&[prompt(GOAL), wrote("half.js")]);
}

#[test]
fn the_work_arrives_once_and_outlives_a_compaction() {
    let sandbox = Sandbox::new();
    killed_claude(&sandbox);
    let codex = Session::codex(&sandbox, "two");
    codex.start("startup");
    for other in [
        "Finish the Claude adapter",
        "continue where Gemini left off",
    ] {
        assert_eq!(say(&codex, other), "");
    }
    let request = "continue where Claude left off";
    assert_has(
        &say(&codex, request),
        &["a claude session", GOAL, "half.js"],
    );
    assert_eq!(say(&codex, request), "");
    assert_has(
        &codex.with(&[codex_prompt(request)]).compact(),
        &[GOAL, "half.js"],
    );
}

#[test]
fn where_we_left_off_means_a_sessions_own_work_once_it_has_some() {
    let sandbox = Sandbox::new();
    killed_claude(&sandbox);
    let request = "Pick up where we left off.";
    let busy = Session::codex(&sandbox, "two").with(&[
        codex_prompt("Write the manual for the parser."),
        codex_turn_end(),
    ]);
    assert_lacks(&say(&busy, request), &[GOAL]);
    assert_has(&say(&Session::codex(&sandbox, "three"), request), &[GOAL]);
}
