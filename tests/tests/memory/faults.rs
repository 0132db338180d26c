//! A faulty server never breaks a prompt, never passes for an empty one, and is told of once.

use serde_json::json;
use tenter_tests::memory::{Answer, ClosedPort, PREPARE, RESOLVE, prepared};

use crate::*;

const SLOW_HEADERS: Answer = Answer::Trickle("HTTP/1.1 200 OK\r\nX-Slow: a");
const SLOW_BODY: Answer = Answer::Trickle("HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n");

/// Two prompts: neither gets context, both are journalled under `code`, and the user is told once.
#[track_caller]
fn assert_reported(setup: &Setup, code: &str, cause: &str) {
    let (first, second) = (setup.prompt(PROMPT), setup.prompt(PROMPT));
    assert!(
        first.context().is_empty() && first.notice().contains(cause),
        "{first}"
    );
    assert!(second.is_silent(), "{second}");
    let line = last_prompt_line(&setup.sandbox);
    assert!(
        line.starts_with(&format!("degraded: memory recall ({code})")),
        "{line}"
    );
    assert_discreet(&setup.sandbox, &[&first, &setup.memory(&["status"])]);
}

fn with_recall_answered(answer: Answer) -> Setup {
    let setup = Setup::with("");
    setup.server.always(PREPARE, answer);
    setup
}

fn good_but(field: &str, value: Value) -> Answer {
    let mut reply = prepared(Some(FACT));
    reply[field] = value;
    Answer::Json(200, reply)
}

#[test]
fn a_server_that_is_down_is_told_of_once_and_then_skipped() {
    let (sandbox, closed) = (Sandbox::new(), ClosedPort::default());
    memory::connect(&sandbox, &closed.url(), "");
    let first = prompt(&sandbox, PROMPT);
    assert_eq!(
        first.json(),
        json!({ "systemMessage": "Tenter recalls no memory: the memory server is unreachable (connection refused). `tenter memory status` says more." })
    );
    assert!(prompt(&sandbox, PROMPT).is_silent());
    assert_eq!(
        last_prompt_line(&sandbox),
        "degraded: memory: skipped while the server is down"
    );

    let remembered = run_memory(&sandbox, &["remember", FACT]);
    assert_fails(&remembered, "unreachable");
    assert_discreet(&sandbox, &[&first, &remembered]);
}

#[test]
fn a_refused_token_is_not_an_empty_memory() {
    let empty = Setup::with("");
    assert!(empty.prompt(PROMPT).is_silent());
    assert_eq!(last_prompt_line(&empty.sandbox), "ok: memory: empty");

    for (status, code) in [(401, "unauthorised"), (403, "forbidden")] {
        for path in ["*", RESOLVE, PREPARE] {
            let setup = Setup::with("");
            setup.server.failing(path, status, "unauthorized");
            assert_reported(&setup, code, &format!("HTTP {status}"));
        }
    }
}

#[test]
fn an_unknown_schema_or_route_is_a_wrong_version() {
    for answer in [
        good_but("schema", json!("powercontext.prepared-context.v2")),
        Answer::Json(200, json!({ "content": FACT })),
        Answer::Json(404, json!({ "detail": "Not Found" })),
    ] {
        assert_reported(
            &with_recall_answered(answer),
            "wrong_version",
            "not a version",
        );
    }
}

#[test]
fn a_reply_that_breaks_the_contract_is_not_injected() {
    for answer in [
        good_but("content_bytes", json!(FACT.len() - 1)),
        good_but("status", json!("empty")),
        good_but("content", json!([FACT])),
        good_but("more", json!(1)),
        Answer::Json(200, json!([FACT])),
        Answer::Raw(format!("HTTP/1.1 200 OK\r\n\r\n<html>{FACT}")),
        Answer::Raw(format!("{FACT}\r\n\r\n")),
    ] {
        assert_reported(&with_recall_answered(answer), "malformed", "cannot read");
    }
}

#[test]
fn an_oversized_reply_is_not_injected() {
    let padded = format!("{}{}", prepared(Some(FACT)), " ".repeat(1 << 20));
    for answer in [
        Answer::Json(200, prepared(Some(&format!("{FACT:6001}")))),
        Answer::Raw(format!("HTTP/1.1 200 OK\r\n\r\n{padded}")),
        Answer::Raw(format!(
            "HTTP/1.1 200 OK\r\nX-Long: {}\r\n\r\n",
            "a".repeat(100_000)
        )),
    ] {
        assert_reported(&with_recall_answered(answer), "too_large", "size limit");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::start();
    for status in [301, 302, 307, 308] {
        let setup = Setup::with("");
        let location = format!("Location: {}{PREPARE}", elsewhere.url());
        let reply = format!("HTTP/1.1 {status} Moved\r\n{location}\r\nContent-Length: 0\r\n\r\n");
        setup.server.always("*", Answer::Raw(reply));
        assert_reported(&setup, "redirect", "redirect");
    }
    assert_eq!(elsewhere.requests().len(), 0);
}

#[test]
fn a_reply_that_never_ends_is_cut_off_and_two_in_a_row_rest_the_server() {
    for endless in [SLOW_HEADERS, SLOW_BODY] {
        let setup = with_recall_answered(endless);
        // The default deadline.
        let settings = format!(
            "memory = {{ server = '{}', scope = 'scp_0' }}",
            setup.server.url()
        );
        setup.sandbox.write("~/.tenter/config.toml", settings);

        assert!(setup.prompt(PROMPT).is_silent());
        assert!(last_prompt_line(&setup.sandbox).contains("(timeout)"));
        let second = setup.prompt(PROMPT);
        assert!(
            second.notice().contains("did not answer in time"),
            "{second}"
        );
        assert!(setup.prompt(PROMPT).is_silent());
        assert_eq!(setup.server.await_sent(PREPARE, 2).len(), 2);
        assert_discreet(&setup.sandbox, &[&second]);

        setup.server.recalling(FACT);
        setup.memory(&["status"]).succeeded();
        assert!(
            setup.prompt(PROMPT).context().contains(FACT),
            "an answer ends the rest"
        );
    }
}

#[test]
fn timeouts_with_an_answer_between_them_rest_nothing() {
    let mut setup = Setup::with("scope = 'scp_0'");
    for _ in 0..2 {
        setup.server.always(PREPARE, SLOW_HEADERS);
        set(
            &mut setup.sandbox,
            "POWERCONTEXT_CLAUDE_REQUEST_TIMEOUT_SECONDS",
            "0.05",
        );
        assert!(setup.prompt(PROMPT).is_silent());
        setup.sandbox.env.pop();
        setup.server.recalling(FACT);
        assert!(setup.prompt(PROMPT).context().contains(FACT));
    }
}

#[test]
fn capture_works_while_recall_fails() {
    let setup = Setup::with("");
    // A code is the server's text too, and this one gives the token away.
    setup.server.failing(PREPARE, 500, TOKEN);
    assert_reported(&setup, "refused", "HTTP 500");
    assert_eq!(setup.server.await_sent(CAPTURE, 2)[0]["content"], PROMPT);

    let slow = with_recall_answered(SLOW_HEADERS);
    memory::connect(&slow.sandbox, &slow.server.url(), "");
    slow.sandbox
        .write(".tenter/config.toml", "memory.deadline_ms = 1");
    assert!(slow.prompt(PROMPT).is_silent());
    assert_eq!(slow.server.await_sent(CAPTURE, 1)[0]["content"], PROMPT);
}

#[test]
fn recall_works_while_capture_is_refused_and_the_user_hears_of_it_once() {
    let setup = Setup::with("");
    setup.server.recalling(FACT);
    setup.server.failing(CAPTURE, 403, "forbidden");
    let mut notices = Vec::new();
    for count in 1..=3 {
        let ran = setup.prompt(PROMPT);
        assert!(ran.context().contains(FACT));
        notices.push(ran.notice());
        assert!(
            child_faults(&setup.sandbox, count)[count - 1].contains("memory capture (forbidden)")
        );
    }
    assert_eq!(
        notices.concat(),
        "Tenter could not capture a prompt: the memory server does not allow this token to do that (HTTP 403). `tenter memory status` says more."
    );
    let status = setup.memory(&["status"]);
    assert!(status.stdout.contains("could not capture"), "{status}");
    assert_discreet(&setup.sandbox, &[&status]);
}

#[test]
fn damaged_state_costs_no_recall() {
    let setup = Setup::with("capture = false");
    setup.server.failing(PREPARE, 500, "internal_error");
    setup.prompt(PROMPT);
    for file in fs::read_dir(setup.sandbox.path("~/.tenter/state/memory")).unwrap() {
        fs::write(file.unwrap().path(), "{\"v\":1,\"da").unwrap();
    }
    setup.server.recalling(FACT);
    assert!(setup.prompt(PROMPT).context().contains(FACT));
}
