//! Every payload of every host, through the real executables.

use serde_json::{Value, json};
use tenter_lib::event::EventKind::{self, PromptSubmit};
use tenter_lib::event::{Detail, StartSource};
use tenter_lib::host::WIRINGS;
use tenter_tests::{HOOKS, Sandbox, captured, captured_names};

use crate::{decode, folder, payload};

const HOSTS: [&str; 8] = [
    "copilot",
    "gemini",
    "vscode",
    "qoder",
    "trae",
    "antigravity",
    "kiro",
    "cursor",
];

/// The executable that the host's event is wired to.
fn hook_for(host: &str, name: &str) -> &'static str {
    let event = match name.split(['-', '.']).next().unwrap() {
        "agentSpawn" => "SessionStart",
        "userPromptSubmitted" => "UserPromptSubmit",
        "agentStop" => "Stop",
        "beforeShellExecution" => "preToolUse",
        other => other,
    };
    let wiring = WIRINGS
        .iter()
        .find(|wiring| wiring.host.name == host)
        .unwrap();
    let hook = wiring
        .hooks
        .iter()
        .find(|hook| hook.event.eq_ignore_ascii_case(event));
    hook.unwrap_or_else(|| panic!("{host} has no hook for {name}"))
        .kind
        .name()
}

/// What the journal calls it; `None` for what the host also reports in another way.
fn journalled_as(host: &str, name: &str) -> Option<&'static str> {
    let hook = hook_for(host, name);
    let has_failed = ["failed", "nonzero-exit", "AfterTool.e"]
        .iter()
        .any(|mark| name.contains(mark));
    match (hook, name) {
        (_, "Stop-in-subagent" | "UserPromptSubmit-in-subagent" | "PreCompress") => None,
        ("post-tool-use", _) if has_failed => Some("post-tool-use-failure"),
        ("stop", _) if has_failed => Some("stop-failure"),
        _ => Some(hook),
    }
}

#[test]
fn each_is_answered_with_silence_and_journalled_in_its_session_and_project() {
    for host in HOSTS {
        let sandbox = Sandbox::new();
        for name in captured_names(&folder(host)) {
            std::fs::remove_dir_all(sandbox.path("~/.tenter")).ok();
            let ran = sandbox.hook(hook_for(host, &name), host, &payload(&sandbox, host, &name));
            assert_eq!(
                (ran.code, ran.stderr.as_str()),
                (Some(0), ""),
                "{host} {name}"
            );
            // A rate limit earns the agent some advice.
            assert!(
                ran.stdout.is_empty() || name.to_lowercase().contains("erroroccurred"),
                "{host} {name}: {ran}"
            );

            let shown = |line: &Value| {
                json!([
                    line["event"],
                    line["host"],
                    line["status"],
                    line["project"],
                    line["session"] != ""
                ])
            };
            let lines: Vec<_> = sandbox.journal().iter().map(shown).collect();
            let expected = journalled_as(host, &name)
                .map(|event| json!([event, host, "ok", sandbox.spelled(&sandbox.project), true]));
            assert_eq!(lines, Vec::from_iter(expected), "{host} {name}");
            assert!(
                !json!(sandbox.journal())
                    .to_string()
                    .contains("@example.com")
            );
        }
    }
}

/// Several hosts deny the tool on any other exit code, or on `{}`.
#[test]
fn no_host_is_ever_answered_with_an_error() {
    let sandbox = Sandbox::new();
    for wiring in WIRINGS {
        for (hook, input) in HOOKS.iter().flat_map(|hook| {
            [
                "",
                "[1]",
                "{}",
                r#"{"toolCall": 1, "error": {}, "tool_input": 2}"#,
            ]
            .map(|input| (hook, input))
        }) {
            let ran = sandbox.run(
                sandbox.command(hook).args(["--host", wiring.host.name]),
                input.as_bytes(),
            );
            // The day's first, where the host shows no notices.
            if ran.to_string().contains("cannot read what the host sends") {
                assert!(*hook == "pre-tool-use" && input.is_empty(), "{ran}");
                continue;
            }
            let is_told =
                ran.stdout.contains("the user has not seen it") || ran.json()["type"] == "progress";
            let stdout = if ran.notice().is_empty() && ran.json()["notice"].is_null() && !is_told {
                ran.stdout.as_str()
            } else {
                ""
            };
            assert_eq!(
                (ran.code, stdout, ran.stderr.as_str()),
                (Some(0), "", ""),
                "{} {hook} {input}",
                wiring.host.name
            );
        }
    }
}

/// A decoder must not panic, whichever field has the wrong type.
#[test]
fn any_field_may_have_any_type() {
    for host in HOSTS {
        let decode = tenter_lib::host::named(host).unwrap().decode;
        for name in captured_names(&folder(host)) {
            let whole = captured(&folder(host), &name);
            let kind = EventKind::ALL
                .into_iter()
                .find(|kind| kind.name() == hook_for(host, &name))
                .unwrap();
            for key in whole.as_object().unwrap().keys() {
                for odd in [
                    json!(null),
                    json!(7),
                    json!("text"),
                    json!([[]]),
                    json!({"a": 1}),
                ] {
                    let mut payload = whole.clone();
                    payload[key] = odd;
                    let is_needed = ["tool", "prompt", "command", "hook_event_name"]
                        .iter()
                        .any(|part| key.contains(part))
                        || key == "error";
                    assert!(
                        decode(kind, payload, &crate::no_variables()).is_ok() || is_needed,
                        "{host} {name} {key}"
                    );
                }
            }
        }
    }
}

#[test]
fn only_the_users_own_words_count_as_typed() {
    let typed = |host, name| {
        decode(host, PromptSubmit, captured(&folder(host), name))
            .typed_prompt()
            .map(String::from)
    };
    assert_eq!(typed("gemini", "BeforeAgent").as_deref(), Some("hello"));
    assert_eq!(
        typed("antigravity", "PreInvocation").as_deref(),
        Some("Fix it.")
    );
    assert_eq!(typed("antigravity", "PreInvocation-later"), None);
    assert_eq!(typed("copilot", "UserPromptSubmit-in-subagent"), None);
    assert_eq!(
        decode(
            "pi",
            PromptSubmit,
            json!({"prompt": "tenter allow 0123abcd", "typed": false})
        )
        .typed_prompt(),
        None
    );
}

#[test]
fn files_that_a_gemini_prompt_mentions_are_not_the_users_words() {
    let prompt =
        "Explain @a.txt\n--- Content from referenced files ---\nContent from @a.txt:\ntext";
    let event = decode("gemini", PromptSubmit, json!({ "prompt": prompt }));
    assert_eq!(event.typed_prompt(), Some("Explain @a.txt"));
}

#[test]
fn kiro_starts_again_after_a_compaction() {
    let event = decode(
        "kiro",
        EventKind::SessionStart,
        captured(&folder("kiro"), "PostCompact"),
    );
    assert!(matches!(
        event.detail,
        Detail::SessionStart(StartSource::Compact)
    ));
}

#[test]
fn antigravity_is_held_back_only_when_the_model_ended_the_turn() {
    for (reason, excused) in [
        ("NO_TOOL_CALL", false),
        ("model_stop", false),
        ("USER_CANCELED", true),
        ("max_steps_exceeded", true),
        ("TERMINAL_CUSTOM_HOOK", true),
    ] {
        let event = decode(
            "antigravity",
            EventKind::Stop,
            json!({ "terminationReason": reason }),
        );
        assert!(
            matches!(event.detail, Detail::Stop(stop) if stop.waiting == excused),
            "{reason}"
        );
    }
}

#[test]
fn a_copilot_subagent_belongs_to_its_parents_session() {
    let session =
        |name| decode("copilot", EventKind::PreToolUse, captured("copilot", name)).session;
    assert_eq!(
        session("PreToolUse-Bash-in-subagent"),
        session("PreToolUse-Bash")
    );
}
