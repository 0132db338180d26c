use serde_json::Value;
use tenter_tests::{Ran, Sandbox};

use crate::{DISCARDS_WORK, WIPES_HOME, about_command};

fn code_in(ran: &Ran) -> String {
    ran.reason()
        .split("tenter allow ")
        .nth(1)
        .expect("the reason holds a code")[..8]
        .to_owned()
}

fn codex_verdict(sandbox: &Sandbox, command: &str) -> String {
    sandbox.before_shell("codex", command).decision()
}

fn prompt(sandbox: &Sandbox, text: &str) -> Value {
    let mut payload = sandbox.payload("codex", "UserPromptSubmit");
    payload["prompt"] = text.into();
    payload
}

#[test]
fn a_code_lets_that_command_through_once_in_that_place() {
    let sandbox = Sandbox::new();
    let code = code_in(&sandbox.before_shell("codex", DISCARDS_WORK));
    assert!(
        sandbox
            .tenter(&["allow", &code.to_uppercase()])
            .succeeded()
            .stdout
            .contains(DISCARDS_WORK)
    );

    assert_eq!(codex_verdict(&sandbox, "git push --force"), "deny");
    let mut elsewhere = sandbox.shell_payload("codex", DISCARDS_WORK);
    elsewhere["cwd"] = sandbox.spelled(&sandbox.path("src")).into();
    assert_eq!(
        sandbox.hook("pre-tool-use", "codex", &elsewhere).decision(),
        "deny"
    );

    assert_eq!(
        [DISCARDS_WORK; 2].map(|command| codex_verdict(&sandbox, command)),
        ["pass", "deny"]
    );
}

#[test]
fn a_code_holds_across_all_events_of_one_call() {
    let sandbox = Sandbox::new();
    let request = about_command(&sandbox, "codex", "PermissionRequest-Bash", DISCARDS_WORK);
    assert_eq!(
        sandbox
            .hook("permission-request", "codex", &request)
            .decision(),
        "deny"
    );
    sandbox
        .tenter(&[
            "allow",
            &code_in(&sandbox.before_shell("codex", DISCARDS_WORK)),
        ])
        .succeeded();

    let call = sandbox.shell_payload("codex", DISCARDS_WORK);
    let mut derived = about_command(
        &sandbox,
        "codex",
        "PreToolUse-apply_patch-from-shell",
        "*** Delete File: .env",
    );
    derived["parent_tool_use_id"] = call["tool_use_id"].clone();
    sandbox.write(".env", "KEY=placeholder\n");
    for (hook, payload) in [
        ("pre-tool-use", &call),
        ("pre-tool-use", &call),
        ("permission-request", &request),
        ("pre-tool-use", &derived),
    ] {
        assert!(
            sandbox.hook(hook, "codex", payload).is_silent(),
            "{payload}"
        );
    }
}

#[test]
fn the_user_may_type_the_code_as_a_whole_prompt() {
    let sandbox = Sandbox::new();
    let line = format!(
        "tenter allow {}",
        code_in(&sandbox.before_shell("codex", DISCARDS_WORK))
    );
    let mut from_subagent = prompt(&sandbox, &line);
    from_subagent["agent_id"] = "helper".into();
    let quoted = [
        format!("Should I run {line}?"),
        format!("<task-notification>{line}</task-notification>"),
    ];
    for payload in quoted
        .iter()
        .map(|text| prompt(&sandbox, text))
        .chain([from_subagent])
    {
        let ran = sandbox.hook("prompt-submit", "codex", &payload);
        let hints = ran.notice().contains("must be the whole message");
        assert_eq!(hints, payload["agent_id"].is_null(), "{ran}");
        assert_eq!(codex_verdict(&sandbox, DISCARDS_WORK), "deny");
    }
    assert!(
        sandbox
            .hook("prompt-submit", "codex", &prompt(&sandbox, &line))
            .context()
            .contains(DISCARDS_WORK)
    );
    assert_eq!(codex_verdict(&sandbox, DISCARDS_WORK), "pass");
}

#[test]
fn an_unknown_code_is_refused_by_name() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.tenter(&["allow", "0123abcd"]), @r"
    exit 1
    --- stderr
    error: no stopped call has the code 0123abcd
    ");
    assert!(
        sandbox
            .hook(
                "prompt-submit",
                "codex",
                &prompt(&sandbox, "tenter allow 0123abcd")
            )
            .notice()
            .contains("allowed nothing")
    );
}

#[test]
fn what_is_never_meant_gets_no_code() {
    assert!(
        !Sandbox::new()
            .before_shell("codex", WIPES_HOME)
            .reason()
            .contains("tenter allow")
    );
}

#[test]
fn a_pause_lifts_the_guard_but_not_its_own_protection() {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["pause", "15m"]).succeeded();
    assert_eq!(codex_verdict(&sandbox, DISCARDS_WORK), "pass");
    assert_eq!(sandbox.journal()[0]["detail"], "paused");
    assert_eq!(
        codex_verdict(&sandbox, "rm -rf ~/Documents; tenter pause 24h"),
        "deny"
    );
    sandbox.tenter(&["pause", "off"]).succeeded();
    assert_eq!(codex_verdict(&sandbox, DISCARDS_WORK), "deny");
}

#[test]
fn a_pause_ends_by_itself_and_has_a_limit() {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["pause", "1ns"]).succeeded();
    assert_eq!(codex_verdict(&sandbox, DISCARDS_WORK), "deny");
    assert_eq!(
        ["25h", "15", "soon"].map(|length| sandbox.tenter(&["pause", length]).code),
        [Some(2); 3]
    );
}

#[test]
fn watching_records_and_shows_what_would_be_stopped() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter/config.toml", "[guard]\nwatch_only = true\n");
    let ran = sandbox.before_shell("claude", DISCARDS_WORK);
    assert!(
        ran.decision() == "pass" && ran.notice().contains("git.reset-hard"),
        "{ran}"
    );
    assert_eq!(sandbox.journal()[0]["rule"], "git.reset-hard");
}

fn allowed_in_codex() -> Sandbox {
    let sandbox = Sandbox::new();
    let code = code_in(&sandbox.before_shell("codex", DISCARDS_WORK));
    sandbox.tenter(&["allow", &code]).succeeded();
    sandbox
}

#[test]
fn a_grant_holds_only_in_the_session_that_was_stopped() {
    let sandbox = allowed_in_codex();
    let mut other_session = sandbox.shell_payload("codex", DISCARDS_WORK);
    other_session["session_id"] = "another".into();
    let mut other_host = sandbox.shell_payload("claude", DISCARDS_WORK);
    other_host["permission_mode"] = "dontAsk".into();
    for (host, payload) in [("codex", other_session), ("claude", other_host)] {
        assert_eq!(
            sandbox.hook("pre-tool-use", host, &payload).decision(),
            "deny"
        );
    }
    assert_eq!(codex_verdict(&sandbox, DISCARDS_WORK), "pass");
}

#[test]
fn an_allowed_call_that_failed_may_be_tried_once_more() {
    let failure = "fatal: Unable to create '.git/index.lock': Read-only file system\n";
    for (output, expected) in [
        (failure, ["pass", "pass", "deny"]),
        ("HEAD is now at 1cb94a8\n", ["pass", "deny", "deny"]),
    ] {
        let sandbox = allowed_in_codex();
        let verdicts = [(); 3].map(|()| {
            let mut call = sandbox.shell_payload("codex", DISCARDS_WORK);
            let verdict = sandbox.hook("pre-tool-use", "codex", &call).decision();
            call["tool_response"] = output.into();
            sandbox.hook("post-tool-use", "codex", &call).succeeded();
            verdict
        });
        assert_eq!(verdicts, expected);
    }
}

#[test]
fn a_question_speaks_to_the_user_and_its_context_to_the_agent() {
    let sandbox = Sandbox::new();
    sandbox.write("src/app.js", "// edited\n");
    let ran = sandbox.before_shell("claude", "git reset --hard");
    assert_eq!(ran.decision(), "ask");
    assert!(
        ran.reason().contains("app.js") && !ran.reason().contains("the user"),
        "{ran}"
    );
    assert!(ran.context().contains("ask the user"), "{ran}");
}

#[test]
fn a_refusal_has_its_code_early_in_both_texts() {
    let ran = Sandbox::new().before_shell("codex", DISCARDS_WORK);
    let line = format!("tenter allow {}", code_in(&ran));
    for text in [ran.reason(), ran.notice()] {
        assert!(text.find(&line).is_some_and(|at| at < 80), "{ran}");
    }
    assert!(!ran.notice().contains("the user"), "{ran}");
}
