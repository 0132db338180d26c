//! Whatever happens to a write, a checkpoint that opens is left.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;
use tenter_tests::Sandbox;

use crate::transcript::{prompt, wrote};
use crate::{GOAL, Session, assert_has, assert_lacks, state_files};

fn saved(sandbox: &Sandbox) -> (Session<'_>, PathBuf) {
    let session = Session::claude(sandbox, "one").with(&[prompt(GOAL), wrote("first.js")]);
    session.pre_compact();
    let file = state_files(sandbox)
        .into_iter()
        .find(|file| file.ends_with("checkpoint.json"));
    (session, file.unwrap())
}

#[test]
fn killed_at_500_random_moments_it_always_leaves_a_whole_checkpoint() {
    let sandbox = Sandbox::new();
    let (session, file) = saved(&sandbox);
    let started = Instant::now();
    session.pre_compact();
    let mut reach = started.elapsed();
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[5; 32]);
    let (mut killed, mut written, mut last) = (0, 0, "first.js".to_owned());
    while killed < 500 {
        let name = format!("{killed}-{written}.js");
        sandbox.write(&session.transcript(), prompt(GOAL) + &wrote(&name));
        let mut hook = sandbox.command("pre-compact").spawn().unwrap();
        hook.stdin
            .take()
            .unwrap()
            .write_all(session.payload("PreCompact-auto").to_string().as_bytes())
            .unwrap();
        std::thread::sleep(reach * (random.next_u32() % 1000) / 500);
        hook.kill().unwrap();
        killed += u32::from(!hook.wait().unwrap().success());

        let stored: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let found = &stored["data"]["work"]["files"][0]["path"];
        assert!(*found == name || *found == last, "{stored}");
        // Keeps the moments around the write, however fast the machine is.
        if *found == name {
            (written, last, reach) = (written + 1, name, reach * 19 / 20);
        } else {
            reach = reach * 21 / 20;
        }
    }
    assert!(written > 0);
    std::fs::remove_file(sandbox.path(&session.transcript())).unwrap();
    assert_has(&session.start("compact").context(), &[GOAL, &last]);
}

#[test]
fn a_missing_or_empty_transcript_keeps_the_last_checkpoint() {
    let sandbox = Sandbox::new();
    let (session, _) = saved(&sandbox);
    sandbox.write(&session.transcript(), "garbage\n");
    assert_has(&session.compact(), &[GOAL]);
    std::fs::remove_file(sandbox.path(&session.transcript())).unwrap();
    assert_has(&session.compact(), &[GOAL]);
    session.fail();
    session.end();
    assert_has(&sandbox.tenter(&["resume"]).stdout, &["API error", GOAL]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_keeps_the_last_checkpoint_and_the_model_still_gets_the_newest_state() {
    let sandbox = Sandbox::new();
    let (session, file) = saved(&sandbox);
    session.start("compact");
    let before = std::fs::read(&file).unwrap();
    session.append(&[prompt(&"Long words. ".repeat(400)), wrote("second.js")]);

    let mut limited = sandbox.command("/bin/sh");
    limited
        .args(["-c", "ulimit -f 4; exec \"$0\""])
        .arg(sandbox.bin.join("pre-compact"));
    assert!(
        sandbox
            .run(
                &mut limited,
                session.payload("PreCompact-auto").to_string().as_bytes()
            )
            .is_silent()
    );
    assert_eq!(std::fs::read(&file).unwrap(), before);
    assert_eq!(sandbox.journal().last().unwrap()["status"], "failed");
    assert_has(&session.start("compact").context(), &["second.js"]);
}

#[test]
fn a_damaged_checkpoint_is_made_again_or_named() {
    let sandbox = Sandbox::new();
    let (session, file) = saved(&sandbox);
    std::fs::write(file, "{\"v\":1,\"da").unwrap();
    assert_has(&session.start("compact").context(), &[GOAL]);
    assert_has(&sandbox.tenter(&["resume"]).stdout, &[GOAL]);

    std::fs::remove_file(sandbox.path(&session.transcript())).unwrap();
    let ran = sandbox.tenter(&["resume"]);
    assert_has(&ran.stderr, &["cannot read the checkpoint of session one"]);
    assert_lacks(&ran.stdout, &["No unfinished work"]);
}

#[test]
fn a_checkpoint_of_format_1_opens() {
    let sandbox = Sandbox::new();
    let (session, file) = saved(&sandbox);
    std::fs::remove_file(sandbox.path(&session.transcript())).unwrap();
    let work = r#"{"prompts":["Goal"],"tasks":[{"id":"1","subject":"Task","state":"in_progress"}],"files":[{"path":"a.js","deleted":true}],"commands":[{"text":"make","failed":true}],"error":{"source":"make","output":"boom"},"reply":"Said","turn":{"failed":"429"},"dropped":{"prompts":0,"tasks":0,"files":2,"commands":0}}"#;
    let stored = format!(
        r#"{{"v":1,"data":{{"host":"claude","session":"one","time":"2026-01-01T00:00:00.000Z","occasion":"failure","plan":"Streaming, step 2","work":{work},"task_offset":0}}}}"#
    );
    std::fs::write(file, stored).unwrap();
    assert_has(
        &session.start("resume").context(),
        &[
            "API error (429)",
            "> Goal",
            "Active plan:\nStreaming, step 2",
            "#1 [in_progress] Task",
            "a.js (deleted)",
            "[failed] make",
            "| boom",
            "| Said",
            "2 files",
        ],
    );
}
