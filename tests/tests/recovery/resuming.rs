//! Which session `tenter resume` offers once sessions have gone on.

use std::time::{Duration, SystemTime};

use tenter_tests::Sandbox;

use crate::transcript::{line, prompt, reply, wrote};
use crate::{GOAL, Session, assert_has};

/// Dated ahead, since file times may be too coarse to tell it from the hook before.
fn goes_on(session: &Session, lines: &[String]) {
    session.append(lines);
    let path = session.sandbox.path(&session.transcript());
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_mins(1))
        .unwrap();
}

fn handed_off(sandbox: &Sandbox) -> String {
    sandbox
        .tenter(&["resume", "--handoff"])
        .succeeded()
        .stdout
        .clone()
}

#[test]
fn a_session_that_was_retried_gives_way_to_one_that_is_still_broken() {
    for retry in [reply("All done."), wrote("more.js")] {
        let sandbox = Sandbox::new();
        Session::claude(&sandbox, "one")
            .with(&[prompt("BROKEN")])
            .fail();
        let retried = Session::claude(&sandbox, "two").with(&[prompt(GOAL)]);
        retried.fail();
        goes_on(&retried, &[prompt("Try again."), retry]);
        assert_has(&handed_off(&sandbox), &["BROKEN"]);
    }
}

#[test]
fn a_session_that_was_compacted_and_finished_gives_way_to_one_that_was_killed() {
    let sandbox = Sandbox::new();
    Session::claude(&sandbox, "one")
        .with(&[prompt("KILLED")])
        .start("startup");
    let finished = Session::claude(&sandbox, "two").with(&[prompt(GOAL)]);
    finished.compact();
    goes_on(&finished, &[reply("All done.")]);
    assert_has(&handed_off(&sandbox), &["KILLED"]);
}

#[test]
fn a_failure_is_mentioned_unless_the_session_got_over_it() {
    let bookkeeping = line(&serde_json::json!({ "type": "system" }));
    let recovery = prompt("Try again.") + &reply("All done.");
    for (later, is_silent) in [(bookkeeping, false), (recovery, true)] {
        let sandbox = Sandbox::new();
        let session = Session::claude(&sandbox, "one").with(&[prompt(GOAL)]);
        session.fail();
        goes_on(&session, &[later]);
        let next = Session::claude(&sandbox, "two").start("startup");
        assert_eq!(next.is_silent(), is_silent);
    }
}

#[test]
fn a_session_that_never_does_anything_does_not_use_a_handoff_up() {
    let sandbox = Sandbox::new();
    Session::claude(&sandbox, "one")
        .with(&[prompt(GOAL)])
        .fail();
    for idle in [
        Session::claude(&sandbox, "two"),
        Session::claude(&sandbox, "three").with(&[]),
    ] {
        assert_has(&handed_off(&sandbox), &["session one", GOAL]);
        assert_has(&idle.start("startup").context(), &[GOAL]);
        idle.end();
    }
    assert_has(&handed_off(&sandbox), &["session one", GOAL]);
}
