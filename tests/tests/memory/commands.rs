//! The explicit operations fail loudly. What they do on a real server is in `tests/e2e/memory`.

use serde_json::json;
use tenter_tests::memory::{Answer, CREATE, ClosedPort, REMEMBER};

use crate::*;

const WRITES: [&[&str]; 5] = [
    &["remember", FACT],
    &["revise", "art_0", FACT],
    &["forget", "art_0"],
    &["handoff", FACT, "--state", FACT],
    &["flush"],
];
const READS: [&[&str]; 3] = [&["search", PROMPT], &["list"], &["continue"]];

#[test]
fn every_operation_fails_when_the_server_refuses_it() {
    let setup = Setup::with("scope = 'scp_0'");
    for args in WRITES.iter().chain(&READS) {
        setup.server.failing("*", 403, "forbidden");
        let refused = setup.memory(args);
        assert_fails(&refused, "HTTP 403");
        assert_discreet(&setup.sandbox, &[&refused]);

        setup.server.always("*", Answer::Json(200, json!({})));
        assert_fails(&setup.memory(args), "cannot read");
    }
    assert_fails(
        &run_memory(&Sandbox::new(), &["flush"]),
        "tenter memory connect",
    );
}

#[test]
fn a_write_in_doubt_is_not_repeated_and_is_called_doubtful() {
    for (answer, verdict) in [
        (Answer::Raw(String::new()), "may or may not be stored"),
        (
            Answer::Json(200, json!({ "changed": false, "records": [] })),
            "may or may not be stored",
        ),
        (
            Answer::Json(422, json!({ "error": { "code": "invalid_request" } })),
            "nothing was stored",
        ),
    ] {
        let setup = Setup::with("");
        setup.server.always(REMEMBER, answer);
        assert_fails(&setup.memory(&["remember", FACT]), verdict);
        assert_eq!(setup.server.sent(REMEMBER).len(), 1);
    }
}

#[test]
fn text_that_is_blank_too_long_or_secret_is_refused_before_it_is_sent() {
    let setup = Setup::with("");
    let secret = "The password: short-lived";
    assert_fails(&setup.memory(&["remember", " "]), "empty");
    assert_fails(
        &setup.memory(&["remember", &"包".repeat(2731)]),
        "8193 bytes",
    );
    assert_fails(&setup.memory(&["remember", secret]), "--not-secret");
    assert_fails(&setup.memory(&["search", TOKEN]), "--not-secret");
    assert_fails(
        &setup.memory(&["handoff", "Log in", "--state", secret]),
        "--not-secret",
    );
    assert_eq!(setup.memory(&["forget", "../.."]).code, Some(2));
    assert_eq!(setup.server.requests().len(), 0);

    setup
        .memory(&["remember", secret, "--not-secret"])
        .succeeded();
}

#[test]
fn reading_makes_no_scope_and_a_memory_cannot_drive_the_terminal() {
    let setup = Setup::with("");
    assert_eq!(
        setup.memory(&["list"]).stdout,
        "This project has no memories.\n"
    );
    assert_eq!(
        setup.memory(&["search", "pnpm", "--json"]).json(),
        json!([])
    );
    assert_eq!(setup.server.sent(CREATE).len(), 0);

    setup
        .memory(&["remember", "Use", "pnpm.\n\u{1b}[2J", "--kind", "decision"])
        .succeeded();
    insta::assert_snapshot!(setup.memory(&["list"]), @r"
    exit 0
    art_0 decision
      Use pnpm.
      \u{1b}[2J
    ");
}

#[test]
fn status_and_doctor_tell_the_states_apart() {
    let mut setup = Setup::with("");
    let assert_state = |sandbox: &Sandbox, words: &str, code| {
        let status = run_memory(sandbox, &["status", "--json"]);
        assert_eq!(
            (text(&status.json()["state"]), status.code),
            (words.replace(' ', "_"), Some(code))
        );
        let doctor = sandbox.tenter(&["doctor"]);
        assert!(doctor.stdout.contains(&format!("{words}: ")), "{doctor}");
        assert_discreet(sandbox, &[&status, &doctor]);
    };
    let mut unset = Sandbox::new();
    assert_state(&unset, "empty", 0);
    set(&mut unset, "TENTER_MEMORY", "off");
    assert_state(&unset, "not configured", 1);
    assert_state(&setup.sandbox, "empty", 0);
    setup.memory(&["remember", FACT]).succeeded();
    assert_state(&setup.sandbox, "ready", 0);

    let newer = json!({ "product": "powercontext", "api_contract_version": { "major": 2 } });
    for (path, answer, words) in [
        ("/v1/server-info", Answer::Json(200, newer), "wrong version"),
        (
            "/v1/capabilities",
            Answer::Json(200, json!({ "context_versions": ["v2"] })),
            "wrong version",
        ),
        (
            "*",
            Answer::Raw("HTTP/1.1 200 OK\r\n\r\n<html>".into()),
            "wrong version",
        ),
        ("*", Answer::Json(401, json!({})), "unauthorised"),
        (
            memory::RESOLVE,
            Answer::Json(403, json!({})),
            "unauthorised",
        ),
        ("*", Answer::Json(500, json!({})), "failing"),
    ] {
        setup.server.always(path, answer);
        assert_state(&setup.sandbox, words, 1);
        setup.server.mend(path);
    }
    let closed = ClosedPort::default();
    set(
        &mut setup.sandbox,
        "POWERCONTEXT_CLIENT_SERVER_URL",
        &closed.url(),
    );
    assert_state(&setup.sandbox, "unreachable", 1);
}

#[test]
fn the_guard_asks_before_the_agent_writes_and_denies_where_nobody_can_answer() {
    let sandbox = Sandbox::new();
    let verdicts = |operation: &str| {
        let command = format!("cd src && tenter memory {operation}");
        ["claude", "codex"].map(|host| sandbox.before_shell(host, &command).decision())
    };
    for operation in [
        "remember 'Use pnpm.'",
        "revise art_0 'Use yarn.'",
        "forget art_0",
        "handoff Login --state Done",
        "flush",
        "connect",
        "disconnect",
        "deliver < job.json",
    ] {
        assert_eq!(verdicts(operation), ["ask", "deny"], "{operation}");
    }
    for operation in [
        "search remember",
        "list --all",
        "continue",
        "status",
        "scope",
    ] {
        assert_eq!(verdicts(operation), ["pass", "pass"], "{operation}");
    }
}

#[test]
fn the_skill_installs_and_spares_an_edited_copy() {
    let sandbox = Sandbox::new();
    let file = "skills/tenter-memory/SKILL.md";
    run_memory(&sandbox, &["skill", "skills"]).succeeded();
    assert!(sandbox.read(file).starts_with("---\nname: tenter-memory\n"));
    assert_eq!(sandbox.read(file), run_memory(&sandbox, &["skill"]).stdout);

    sandbox.write(file, "Mine");
    assert_fails(&run_memory(&sandbox, &["skill", "skills"]), "--force");
    assert_eq!(sandbox.read(file), "Mine");
}

#[test]
fn doctor_gives_the_warnings_and_advice_that_status_gives() {
    let setup = Setup::with("");
    let assert_both_say = |words: &str| {
        for ran in [setup.memory(&["status"]), setup.sandbox.tenter(&["doctor"])] {
            assert!(ran.stdout.contains(words), "{ran}");
        }
    };
    assert_both_say("only at `tenter memory flush`");
    for (status, advice) in [
        (401, "--token-stdin"),
        (403, "`server.admin`"),
        (307, "redirects to"),
    ] {
        setup.server.always("*", Answer::Json(status, json!({})));
        assert_both_say(advice);
    }
}

#[test]
fn a_worker_whose_schedule_is_unknown_is_not_said_to_be_idle() {
    let setup = Setup::with("");
    for (schedule, is_idle) in [
        (json!(false), true),
        (json!(true), false),
        (Value::Null, false),
    ] {
        let abilities = json!({
            "memory_extraction": true,
            "context_versions": [tenter_lib::memory::CONTEXT_SCHEMA],
            "extraction": { "background": { "automatic_processing_enabled": schedule } },
        });
        setup
            .server
            .always("/v1/capabilities", Answer::Json(200, abilities));
        assert_eq!(
            setup.memory(&["status"]).stdout.contains("only at"),
            is_idle
        );
    }
}

#[test]
fn a_query_is_measured_in_characters() {
    let setup = Setup::with("");
    setup.memory(&["search", &"包".repeat(8192)]).succeeded();
    assert_fails(
        &setup.memory(&["search", &"包".repeat(8193)]),
        "8193 characters",
    );
}
