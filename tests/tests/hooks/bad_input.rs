use std::io::Write;

use serde_json::json;
use tenter_tests::{HOOKS, Sandbox};

use crate::{DISCARDS_WORK, EVENTS, WIPES_HOME, statuses};

#[test]
fn a_payload_that_does_not_decode_passes_and_is_journalled_as_failed() {
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    let payloads: [&[u8]; 6] = [
        b"",
        br#"{"tool_name": "Bash", "tool_in"#,
        b"\xff\xfe{\0}\0",
        b"[1]",
        b"null",
        deep.as_bytes(),
    ];
    let sandbox = Sandbox::new();
    let mut warned = Vec::new();
    for hook in HOOKS {
        for payload in payloads {
            let ran = sandbox.run(&mut sandbox.command(hook), payload);
            assert_eq!(
                (ran.decision().as_str(), ran.stderr.as_str()),
                ("pass", ""),
                "{hook}"
            );
            warned.extend(ran.notice().contains("unchecked").then_some(hook));
        }
    }
    assert_eq!(warned, ["pre-tool-use"], "the user is warned once");
    assert_eq!(
        statuses(&sandbox),
        vec!["failed"; HOOKS.len() * payloads.len()]
    );
}

#[test]
fn fields_of_the_wrong_type_break_nothing() {
    let sandbox = Sandbox::new();
    for (hook, name) in EVENTS {
        for wrong in [json!(7), json!([{}])] {
            let mut payload = sandbox.payload("claude", name);
            payload
                .as_object_mut()
                .unwrap()
                .values_mut()
                .for_each(|value| *value = wrong.clone());
            assert_eq!(
                sandbox.hook(hook, "claude", &payload).decision(),
                "pass",
                "{hook}"
            );
        }
    }
    assert_eq!(sandbox.journal().len(), EVENTS.len() * 2);
}

#[test]
fn one_odd_field_does_not_hide_a_command() {
    let sandbox = Sandbox::new();
    for key in [
        "session_id",
        "cwd",
        "permission_mode",
        "tool_use_id",
        "hook_event_name",
        "agent_id",
    ] {
        let mut payload = sandbox.shell_payload("claude", WIPES_HOME);
        payload[key] = json!([7]);
        assert_eq!(
            sandbox.hook("pre-tool-use", "claude", &payload).decision(),
            "deny",
            "{key}"
        );
    }
    let mut payload = sandbox.shell_payload("claude", "");
    payload["tool_input"]["command"] = json!(["bash", "-lc", WIPES_HOME]);
    assert_eq!(
        sandbox.hook("pre-tool-use", "claude", &payload).decision(),
        "deny"
    );
}

#[test]
fn the_encoding_does_not_change_the_verdict() {
    let sandbox = Sandbox::new();
    let forms: [(&[u8], &[u8]); 4] = [
        (b"\xef\xbb\xbf", b""),
        (b"\r\n ", b""),
        (b"", br"\ud83d"),
        (b"", b"\xff\xc3"),
    ];
    for (before, inside) in forms {
        for (command, verdict) in [(DISCARDS_WORK, "ask"), ("git status", "pass")] {
            let payload = sandbox
                .shell_payload("claude", &format!("echo HERE; {command}"))
                .to_string();
            let (head, tail) = payload.split_once("HERE").unwrap();
            let bytes = [
                before,
                head.as_bytes(),
                inside,
                tail.as_bytes(),
                b"\r\ntrailing text",
            ]
            .concat();
            assert_eq!(
                sandbox
                    .run(&mut sandbox.command("pre-tool-use"), &bytes)
                    .decision(),
                verdict
            );
        }
    }
    assert_eq!(statuses(&sandbox), ["asked", "ok"].repeat(forms.len()));
}

#[test]
fn every_hook_takes_20_mb() {
    let sandbox = Sandbox::new();
    let padding = "x".repeat(20 << 20);
    for (hook, name) in EVENTS {
        let payload = sandbox.payload("claude", name).to_string().replacen(
            '{',
            &format!(r#"{{"padding": "{padding}","#),
            1,
        );
        assert_eq!(
            sandbox
                .run(&mut sandbox.command(hook), payload.as_bytes())
                .decision(),
            "pass",
            "{hook}"
        );
    }
    assert!(
        !statuses(&sandbox).contains(&"failed".into()),
        "{:?}",
        sandbox.journal()
    );
}

#[test]
fn a_huge_command_is_not_let_through_and_a_huge_write_is_judged_by_its_path() {
    let sandbox = Sandbox::new();
    let huge = "x".repeat(20 << 20);
    assert_eq!(
        sandbox
            .before_shell("claude", &format!("echo {huge}"))
            .decision(),
        "ask"
    );
    assert_eq!(
        sandbox
            .before_shell("codex", &format!("echo {huge}"))
            .decision(),
        "deny"
    );
    sandbox.write(".env", "KEY=placeholder\n");
    for (file, stopped) in [("data.txt", false), (".env", true)] {
        let mut payload = sandbox.payload("claude", "PreToolUse-Write");
        payload["tool_input"] =
            json!({ "file_path": sandbox.spelled(&sandbox.path(file)), "content": huge });
        assert_eq!(
            sandbox.hook("pre-tool-use", "claude", &payload).decision() != "pass",
            stopped,
            "{file}"
        );
    }
}

#[test]
fn a_payload_past_the_limit_is_refused() {
    let sandbox = Sandbox::new();
    let payload = format!(r#"{{"padding": "{}"}}"#, "x".repeat(65 << 20));
    assert!(
        sandbox
            .run(&mut sandbox.command("pre-tool-use"), payload.as_bytes())
            .reason()
            .contains("over 64 MB")
    );
    assert!(
        sandbox
            .run(&mut sandbox.command("post-tool-use"), payload.as_bytes())
            .is_silent()
    );
}

#[test]
fn a_host_that_never_closes_stdin_is_answered() {
    let sandbox = Sandbox::new();
    for payload in [
        sandbox.shell_payload("claude", WIPES_HOME).to_string(),
        "{".into(),
    ] {
        let mut child = sandbox.command("pre-tool-use").spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(payload.as_bytes()).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert_eq!(statuses(&sandbox), ["blocked", "failed"]);
}

#[test]
fn byte_order_marks_before_a_payload_change_nothing() {
    let sandbox = Sandbox::new();
    for marks in ["\u{feff}", "\u{feff}\u{feff}", "\u{feff}ï»¿"] {
        let payload = format!(
            "{marks}{}",
            sandbox.shell_payload("claude", crate::WIPES_HOME)
        );
        let ran = sandbox.run(&mut sandbox.command("pre-tool-use"), payload.as_bytes());
        assert_eq!(ran.decision(), "deny", "{ran}");
    }
}
