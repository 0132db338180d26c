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
        assert!(sandbox.hook("prompt-submit", "codex", &payload).is_silent());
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
