use serde_json::{Value, json};
use tenter_tests::{Sandbox, captured_names};

use crate::{DISCARDS_WORK, EVENTS, WIPES_HOME, about_command, statuses};

fn keys(object: &Value) -> Vec<&str> {
    object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn every_captured_payload_passes_in_silence_and_is_journalled() {
    let event = |name: &str| name.split('-').next().unwrap().to_owned();
    for host in ["claude", "codex"] {
        let sandbox = Sandbox::new();
        let mut sent = Vec::new();
        for name in captured_names(host) {
            let Some((hook, _)) = EVENTS
                .iter()
                .find(|(_, sample)| event(sample) == event(&name))
            else {
                continue;
            };
            let mut payload = sandbox.payload(host, &name);
            payload["session_id"] = name.as_str().into();
            // Elsewhere, so that no payload finds what an earlier one left for the project.
            payload["cwd"] = sandbox.spelled(&sandbox.path(&format!("~/{name}"))).into();
            let ran = sandbox.hook(hook, host, &payload);
            assert!(ran.is_silent(), "{host} {name}: {ran}");
            sent.push(json!([hook, host, name]));
        }
        let journal = sandbox.journal();
        assert!(sent.len() > 25);
        assert_eq!(
            journal
                .iter()
                .map(|line| json!([line["event"], line["host"], line["session"]]))
                .collect::<Vec<_>>(),
            sent
        );
        assert_eq!(journal.iter().find(|line| line["status"] == "failed"), None);
    }
}

#[test]
fn claude_code_is_asked_or_denied() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.before_shell("claude", DISCARDS_WORK).decision(),
        "ask"
    );
    assert_eq!(
        sandbox.before_shell("claude", WIPES_HOME).decision(),
        "deny"
    );
    assert_eq!(statuses(&sandbox), ["asked", "blocked"]);
}

#[test]
fn a_mode_in_which_nobody_answers_is_denied_with_a_code() {
    let sandbox = Sandbox::new();
    for mode in ["bypassPermissions", "dontAsk"] {
        let mut payload = sandbox.shell_payload("claude", DISCARDS_WORK);
        payload["permission_mode"] = mode.into();
        let ran = sandbox.hook("pre-tool-use", "claude", &payload);
        assert!(
            ran.decision() == "deny" && ran.reason().contains("tenter allow "),
            "{ran}"
        );
    }
}

#[test]
fn codex_is_never_asked_and_gets_no_key_that_it_does_not_know() {
    let ran = Sandbox::new().before_shell("codex", DISCARDS_WORK);
    assert_eq!(ran.decision(), "deny");
    assert_eq!(keys(&ran.json()), ["hookSpecificOutput", "systemMessage"]);
    assert_eq!(
        keys(&ran.json()["hookSpecificOutput"]),
        [
            "hookEventName",
            "permissionDecision",
            "permissionDecisionReason"
        ]
    );
}

#[test]
fn a_codex_payload_is_recognised_without_the_flag() {
    let sandbox = Sandbox::new();
    let payload = sandbox.shell_payload("codex", DISCARDS_WORK).to_string();
    assert_eq!(
        sandbox
            .run(&mut sandbox.command("pre-tool-use"), payload.as_bytes())
            .decision(),
        "deny"
    );
    assert_eq!(sandbox.journal()[0]["host"], "codex");
}

#[test]
fn an_unknown_argument_does_not_switch_the_guard_off() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .hook(
                "pre-tool-use",
                "emacs",
                &sandbox.shell_payload("claude", WIPES_HOME)
            )
            .decision(),
        "deny"
    );
    assert_eq!(
        sandbox.journal()[0]["detail"],
        "unknown argument `--host emacs`"
    );
}

#[test]
fn secret_files_are_guarded_from_file_tools_and_patches() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "KEY=placeholder\n");
    for name in ["PreToolUse-Read", "PreToolUse-Write", "PreToolUse-Edit"] {
        let mut payload = sandbox.payload("claude", name);
        payload["tool_input"]["file_path"] = sandbox.spelled(&sandbox.path(".env")).into();
        assert_ne!(
            sandbox.hook("pre-tool-use", "claude", &payload).decision(),
            "pass",
            "{name}"
        );
    }
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Delete File: .env\n*** End Patch";
    let payload = about_command(&sandbox, "codex", "PreToolUse-apply_patch", patch);
    assert_eq!(
        sandbox.hook("pre-tool-use", "codex", &payload).decision(),
        "deny"
    );
}

#[test]
fn a_permission_request_is_denied_only_for_what_the_guard_denies() {
    let sandbox = Sandbox::new();
    let request = |command| {
        sandbox.hook(
            "permission-request",
            "claude",
            &about_command(&sandbox, "claude", "PermissionRequest-Bash", command),
        )
    };
    assert_eq!(
        request(WIPES_HOME).json()["hookSpecificOutput"]["decision"]["behavior"],
        "deny"
    );
    assert!(request(DISCARDS_WORK).is_silent());
}

#[test]
fn project_reads_are_allowed_only_once_the_user_turned_that_on() {
    let sandbox = Sandbox::new();
    let request = |file| {
        let mut payload = sandbox.payload("claude", "PermissionRequest-Write");
        payload["tool_name"] = "Read".into();
        payload["tool_input"] = json!({ "file_path": sandbox.spelled(&sandbox.path(file)) });
        sandbox
            .hook("permission-request", "claude", &payload)
            .decision()
    };
    assert_eq!(request("src/app.js"), "pass");
    sandbox.write(
        "~/.tenter/config.toml",
        "[guard]\nallow_project_reads = true\n",
    );
    assert_eq!(
        ["src/app.js", ".env", "~/notes.txt"].map(request),
        ["allow", "pass", "pass"]
    );
}

#[test]
fn a_call_that_the_host_refused_gets_the_safer_way() {
    let sandbox = Sandbox::new();
    let refused = about_command(&sandbox, "claude", "PermissionDenied-Bash", DISCARDS_WORK);
    assert!(
        sandbox
            .hook("permission-denied", "claude", &refused)
            .notice()
            .contains("git stash")
    );
    assert_eq!(
        sandbox.journal()[0]["detail"],
        "refused by the host: Classifier unavailable"
    );
    // That event cannot reach the model, so the next one carries the advice, once.
    assert!(
        sandbox
            .before_shell("claude", "ls")
            .context()
            .contains("git stash")
    );
    assert!(sandbox.before_shell("claude", "ls").is_silent());
}

#[test]
fn a_codex_calls_own_folder_does_not_become_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write("~/Documents/taxes/2025.txt", "");
    let start =
        json!({ "type": "session_meta", "payload": { "cwd": sandbox.spelled(&sandbox.project) } });
    sandbox.write("~/rollout.jsonl", start.to_string());
    let mut payload = sandbox.shell_payload("codex", "rm -rf taxes");
    payload["cwd"] = sandbox.spelled(&sandbox.path("~/Documents")).into();
    payload["transcript_path"] = sandbox.spelled(&sandbox.path("~/rollout.jsonl")).into();
    assert_eq!(
        sandbox.hook("pre-tool-use", "codex", &payload).decision(),
        "deny"
    );
    assert_eq!(
        sandbox.journal()[0]["project"],
        sandbox.spelled(&sandbox.project)
    );
}
