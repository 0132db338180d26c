//! The exact form of each reply. The hosts ignore, or act wrongly on, any other.

use serde_json::{Value, json};
use tenter_lib::event::Event;
use tenter_lib::event::EventKind::{self, PermissionRequest, PromptSubmit, Stop};
use tenter_lib::host::{self, Answer};
use tenter_lib::outcome::Decision;
use tenter_tests::{Ran, Sandbox};

use crate::{decode, shell_payload};

fn nested(decision: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "R"}})
}

/// The reply with `R` for each of the guard's reasons, and without a stop's second text.
fn outline(ran: &Ran) -> Value {
    fn shorten(value: &mut Value) {
        match value {
            Value::String(text) if text.starts_with("Tenter stopped ") => *value = json!("R"),
            Value::Object(fields) => {
                fields.retain(|key, _| key != "systemMessage" && key != "additionalContext");
                fields.values_mut().for_each(shorten);
            }
            _ => {}
        }
    }
    let mut reply = ran.succeeded().json();
    shorten(&mut reply);
    reply
}

#[test]
fn a_stop_is_a_denial_or_a_question_in_the_hosts_own_form() {
    let top_level =
        |decision| json!({"permissionDecision": decision, "permissionDecisionReason": "R"});
    let plain = |decision| json!({"decision": decision, "reason": "R"});
    let cursors = json!({"permission": "deny", "user_message": "R", "agent_message": "R"});
    let sandbox = Sandbox::new();
    for (host, denial, question) in [
        ("copilot", top_level("deny"), top_level("ask")),
        ("gemini", plain("deny"), plain("deny")),
        ("vscode", nested("deny"), nested("ask")),
        ("qoder", nested("deny"), nested("ask")),
        ("trae", nested("deny"), nested("ask")),
        ("antigravity", plain("deny"), plain("force_ask")),
        ("cursor", cursors.clone(), cursors),
    ] {
        let answer = |command| {
            sandbox.hook(
                "pre-tool-use",
                host,
                &shell_payload(&sandbox, host, command),
            )
        };
        assert_eq!(outline(&answer("rm -rf ~")), denial, "{host}");
        let asked = answer("git push --force");
        assert_eq!(outline(&asked), question, "{host}");
        assert_eq!(
            asked.stdout.contains("tenter allow"),
            question == denial,
            "{host}"
        );
    }
}

#[test]
fn a_question_that_nobody_may_see_is_a_denial() {
    let sandbox = Sandbox::new();
    let mut unattended = shell_payload(&sandbox, "qoder", "git push --force");
    unattended["permission_mode"] = json!("yolo");
    assert_eq!(
        outline(&sandbox.hook("pre-tool-use", "qoder", &unattended)),
        nested("deny")
    );
    let mut narrow = crate::payload(&sandbox, "cursor", "beforeShellExecution");
    narrow["command"] = json!("git push --force");
    assert_eq!(
        sandbox.hook("pre-tool-use", "cursor", &narrow).json()["permission"],
        "deny"
    );
}

#[test]
fn kiro_is_denied_by_exit_code() {
    let sandbox = Sandbox::new();
    let ran = sandbox.hook(
        "pre-tool-use",
        "kiro",
        &shell_payload(&sandbox, "kiro", "git push --force"),
    );
    assert!(
        ran.code == Some(2) && ran.stdout.is_empty() && ran.stderr.contains("tenter allow"),
        "{ran}"
    );
    let line = &sandbox.journal()[0];
    assert_eq!(
        (&line["status"], &line["exit"]),
        (&json!("blocked"), &json!(2))
    );
}

fn encoded(host: &str, kind: EventKind, decision: &Decision, context: &str) -> Value {
    let answer = Answer {
        rings_bell: false,
        refusal_for_user: "",
        decision,
        context,
        lasting: context.len(),
        notice: "",
    };
    let stdout = (host::named(host).unwrap().encode)(&Event::bare(kind), &answer).stdout;
    serde_json::from_str(&stdout).unwrap_or(json!(stdout))
}

#[test]
fn context_goes_where_the_host_looks() {
    let specific =
        |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": "T"}});
    for (host, expected) in [
        ("copilot", json!({"additionalContext": "T"})),
        ("gemini", specific("BeforeAgent")),
        ("vscode", specific("UserPromptSubmit")),
        ("qoder", specific("UserPromptSubmit")),
        ("trae", specific("UserPromptSubmit")),
        (
            "antigravity",
            json!({"injectSteps": [{"ephemeralMessage": "T"}]}),
        ),
        ("kiro", json!("T\n")),
        (
            "cursor",
            json!({"additional_context": "T", "continue": true}),
        ),
    ] {
        assert_eq!(
            encoded(host, PromptSubmit, &Decision::Pass, "T"),
            expected,
            "{host}"
        );
    }
}

#[test]
fn a_blocked_stop_does_not_come_back_as_the_users_words() {
    const REASON: &str = "[Tenter] R";
    let block = json!({"decision": "block", "reason": REASON});
    let both = json!({"decision": "block", "reason": REASON, "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": REASON}});
    for (host, expected) in [
        ("copilot", &block),
        ("gemini", &block),
        ("vscode", &both),
        ("qoder", &block),
        ("trae", &block),
        (
            "antigravity",
            &json!({"decision": "continue", "reason": REASON}),
        ),
        ("kiro", &block),
        ("cursor", &json!({"followup_message": REASON})),
    ] {
        assert_eq!(
            &encoded(host, Stop, &Decision::BlockStop("R".into()), ""),
            expected,
            "{host}"
        );
        let prompt = json!({"prompt": REASON, "lastUserInput": REASON});
        assert_eq!(
            decode(host, PromptSubmit, prompt).typed_prompt(),
            None,
            "{host}"
        );
    }
}

#[test]
fn copilot_takes_a_permission_at_the_top_level() {
    let answer = |decision| encoded("copilot", PermissionRequest, &decision, "");
    assert_eq!(
        answer(Decision::Deny("R".into())),
        json!({"behavior": "deny", "message": "R"})
    );
    assert_eq!(answer(Decision::Allow), json!({"behavior": "allow"}));
}
