//! What is stored of a prompt, and the child that stores it.

use std::sync::{Mutex, mpsc};

use serde_json::json;
use tenter_tests::memory::{Answer, PREPARE};

use crate::*;

#[test]
fn a_capture_holds_what_was_typed_up_to_the_cap() {
    let setup = Setup::with("");
    // Larger than a pipe holds, once it is escaped.
    let longest = format!("a{}z", "\u{1}".repeat(32 * 1024 - 2));
    for text in [PROMPT, &longest, &format!("{longest}z")] {
        setup.prompt(text);
    }
    assert!(last_prompt_line(&setup.sandbox).contains("not captured"));
    setup.server.await_sent(CAPTURE, 2);
    assert_eq!(setup.captured(), [PROMPT, &longest]);
    assert_eq!(setup.server.sent(PREPARE).len(), 4);
}

#[test]
fn a_capture_that_a_busy_server_turns_away_is_sent_again() {
    let setup = Setup::with("");
    let busy = "HTTP/1.1 503 Busy\r\nRetry-After: 1\r\nContent-Length: 0\r\n\r\n";
    setup.server.always(CAPTURE, Answer::Raw(busy.into()));
    setup.prompt(PROMPT);
    setup.server.await_sent(CAPTURE, 1);
    setup.server.mend(CAPTURE);
    let sent = setup.server.await_sent(CAPTURE, 2);
    assert_eq!(sent[0], sent[1]);
}

#[test]
fn recalled_text_that_is_pasted_back_is_not_captured() {
    let setup = Setup::with("");
    setup.server.recalling(FACT);
    let recalled = setup.prompt(PROMPT).context();
    setup.prompt(&format!("Why did you get this?\n{recalled}"));
    setup.server.await_sent(CAPTURE, 1);
    assert_eq!(setup.captured(), [PROMPT]);
}

#[test]
fn a_turn_key_that_is_reused_or_out_of_order_loses_and_doubles_nothing() {
    let setup = Setup::with("");
    setup.server.on(PREPARE, |request| {
        Answer::Json(
            200,
            memory::prepared(Some(&format!("About {}", text(&request.body["query"])))),
        )
    });
    let turn = |key: &str, text: &str| {
        let mut payload = prompt_payload(&setup.sandbox, "claude", text);
        payload["prompt_id"] = key.into();
        setup
            .sandbox
            .hook("prompt-submit", "claude", &payload)
            .context()
    };
    assert!(turn("2", "second").ends_with("About second"));
    assert!(turn("1", "first").ends_with("About first"));
    assert_eq!(
        turn("1", "first"),
        "",
        "two config entries delivered one event"
    );
    assert_eq!(setup.server.sent(PREPARE).len(), 2);

    // As when the minute in which repeats are told has passed.
    fs::remove_file(setup.sandbox.path("~/.tenter/state/seen-v1")).unwrap();
    assert!(turn("2", "other").ends_with("About other"));
    assert!(turn("1", "first").ends_with("About first"));
    setup.server.await_sent(CAPTURE, 4);
    let mut stored: Vec<_> = setup
        .server
        .sources()
        .iter()
        .map(|source| text(&source["content"]))
        .collect();
    stored.sort();
    assert_eq!(stored, ["first", "other", "second"]);
}

/// Holds each capture's answer back until the sender is dropped.
fn hold_captures(server: &Mock) -> mpsc::Sender<()> {
    let (release, held) = mpsc::channel();
    let held = Mutex::new(held);
    server.on(CAPTURE, move |_| {
        let _ = held.lock().unwrap().recv();
        Answer::Json(202, json!({ "position": 1 }))
    });
    release
}

#[test]
fn the_hook_ends_and_its_pipes_close_while_the_capture_still_waits() {
    let setup = Setup::with("flush = true");
    let release = hold_captures(&setup.server);
    setup.prompt(PROMPT);
    setup.server.await_sent(CAPTURE, 1);
    drop(release);
    // Only a child that was still alive goes on to this.
    setup.server.await_sent(memory::FLUSH, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn the_child_keeps_no_other_handle_and_outlives_the_hooks_group() {
    use std::io::Write;
    use std::process::Command;

    let setup = Setup::with("flush = true");
    let release = hold_captures(&setup.server);
    let hook = setup.sandbox.command("prompt-submit");
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().args(["-c", r#"exec "$@" 7>&1"#, "sh"]);
    shell.arg(hook.get_program()).args(hook.get_args());
    let mut host = tenter_tests::rig::Group::spawn(&mut setup.sandbox.prepared(shell));
    let payload = prompt_payload(&setup.sandbox, "claude", PROMPT).to_string();
    host.0
        .stdin
        .take()
        .unwrap()
        .write_all(payload.as_bytes())
        .unwrap();
    std::io::read_to_string(host.0.stdout.take().unwrap()).unwrap();
    drop(host);

    drop(release);
    setup.server.await_sent(memory::FLUSH, 1);
}

#[test]
fn an_approval_of_a_name_with_spaces_is_no_memory() {
    let setup = Setup::with("");
    setup.prompt("tenter plan approve 'log in twice' 0123abcd");
    assert_eq!(setup.server.requests().len(), 0);
}
