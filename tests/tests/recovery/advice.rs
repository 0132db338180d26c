//! The advice after a rate limit, and the warning of a full context.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::transcript::{captured, in_sidechain, line, prompt, ran, reply_at};
use crate::{GOAL, Session, assert_has};

fn after_error(session: &Session, error: &str, agent: Option<&str>) -> String {
    let mut payload = session.payload("PostToolUseFailure-Bash");
    (payload["error"], payload["agent_id"]) = (json!(error), json!(agent));
    session.send("post-tool-use-failure", &payload).context()
}

#[test]
fn errors_are_classified_in_the_journal_and_only_a_rate_limit_is_answered() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one");
    for (error, kind) in [
        ("Exit code 1\n429 passed, 1 failed", "command failed"),
        ("bash: make: command not found", "not found"),
        ("curl: (7) Connection refused", "network"),
        ("Command timed out after 2m", "timeout"),
        ("mkdir: /x: Permission denied", "permission"),
    ] {
        assert_eq!(after_error(&session, error, None), "");
        assert_eq!(sandbox.journal().last().unwrap()["detail"], kind);
    }
}

#[test]
fn a_tests_title_is_no_rate_limit() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one");
    for error in [
        "FAIL should return 429 Too Many Requests when limited",
        "  api should return 429 Too Many Requests",
        "  \u{1b}[31m✕\u{1b}[0m answers Too Many Requests (4 ms)",
        "not ok 3 - says rate limit exceeded",
        "  2) gives status 429",
        "> 12 | it('gives HTTP 429', () => {",
    ] {
        assert_eq!(after_error(&session, error, None), "", "{error}");
    }
    let real = "✕ loads the feed\nRate limit exceeded, you should wait";
    assert_has(&after_error(&session, real, None), &["Go serial"]);
}

#[test]
fn each_agent_is_slowed_down_once_and_again_after_a_compaction() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one").with(&[prompt(GOAL)]);
    let is_told =
        |agent| after_error(&session, "429 Too Many Requests", agent).contains("Go serial");
    assert_eq!(
        [Some("helper"), None, Some("helper"), None].map(is_told),
        [true, true, false, false]
    );
    session.compact();
    assert!(is_told(None));
}

#[test]
fn a_nearly_full_context_is_warned_of_once_for_each_compaction() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one").with(&[prompt(GOAL), reply_at("Hm.", 790_000)]);
    let stop = || session.send("stop", &session.payload("Stop"));
    // This payload names no window: the one from the stop holds.
    let notify = || {
        session.send(
            "notification",
            &session.payload("Notification-permission_prompt"),
        )
    };
    session.append(&[in_sidechain(&reply_at("Hm.", 990_000))]);
    assert!(stop().is_silent() && notify().is_silent());

    let long_output = ran("cat log", &"line\n".repeat(30_000));
    session.append(&[reply_at("Hm.", 810_000), long_output]);
    assert_has(&notify().notice(), &["810k tokens, 81% of its window"]);
    assert!(stop().is_silent() && notify().is_silent());

    session.compact();
    session.append(&[line(
        &json!({ "type": "system", "subtype": "compact_boundary" }),
    )]);
    assert!(stop().is_silent());
    session.append(&[reply_at("Hm.", 900_000)]);
    let warned = stop();
    assert_has(&warned.notice(), &["90%"]);
    assert_eq!(
        (warned.context(), warned.decision()),
        (String::new(), "pass".into())
    );
}

#[test]
fn codex_names_its_window_in_the_transcript() {
    let sandbox = Sandbox::new();
    let count = captured("codex")
        .lines()
        .find(|line| line.contains(r#""token_count""#))
        .unwrap()
        .replace(":110", ":210000");
    let session = Session::codex(&sandbox, "one").with(&[count]);
    let stop = || session.send("stop", &session.payload("Stop"));
    sandbox.write("~/.tenter/config.toml", "[recovery]\nwarn_at_percent = 0\n");
    assert!(stop().is_silent());
    sandbox.write("~/.tenter/config.toml", "");
    assert_has(&stop().notice(), &["81%"]);
}
