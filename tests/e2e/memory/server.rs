//! The real server, with a token and a stub model, and no host.

use serde_json::{Value, json};
use tenter_lib::text::sha256_hex;
use tenter_tests::memory::{PowerContext, RESOLVE, eventually, stub_model};
use tenter_tests::{Ran, Sandbox, rig};

use super::{FACT, QUESTION};

const TOKEN: &str = "open-sesame";

#[test]
fn the_real_server_takes_every_operation() {
    PowerContext::install();
    rig::isolate();
    let model = stub_model("quokka");
    let model_url = format!("http://127.0.0.1:{}/v1", model.port);
    let server = PowerContext::start(&[
        ("POWERCONTEXT_SERVER_ACCESS_MODE", "enforced"),
        ("POWERCONTEXT_SERVER_AUTH_TOKEN", TOKEN),
        (
            "POWERCONTEXT_SERVER_INFERENCE_GENERATION_MODEL",
            "openai-chat:stub",
        ),
        (
            "POWERCONTEXT_SERVER_INFERENCE_GENERATION_BASE_URL",
            &model_url,
        ),
        ("OPENAI_API_KEY", "dummy"),
    ]);
    a_captured_prompt_is_flushed_and_later_recalled(&connected(&server));
    memories_are_found_revised_and_forgotten(&connected(&server));
    a_handoff_is_stored_and_taken_up(&connected(&server));
    the_plugins_find_the_same_scope(&connected(&server), &server);
}

fn connected(server: &PowerContext) -> Sandbox {
    let sandbox = rig::sandbox();
    sandbox.write("~/.tenter/config.toml", "[memory]\ndeadline_ms = 8000\n");
    let connect = |token: &str| {
        let args = [
            "memory",
            "connect",
            &server.url(),
            "--token-stdin",
            "--flush",
        ];
        sandbox.run(sandbox.command("tenter").args(args), token.as_bytes())
    };
    assert!(connect("wrong").stderr.contains("HTTP 401"));
    connect(TOKEN).succeeded();
    assert_eq!(memory(&sandbox, &["status"])["state"], "empty");
    sandbox
}

#[track_caller]
fn memory(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox
        .tenter(&[&["memory"], args, &["--json"]].concat())
        .succeeded()
        .json()
}

fn prompt(sandbox: &Sandbox, session: &str, text: &str) -> Ran {
    let mut payload = sandbox.payload("claude", "UserPromptSubmit");
    payload["session_id"] = session.into();
    payload["prompt"] = text.into();
    sandbox.hook("prompt-submit", "claude", &payload)
}

fn a_captured_prompt_is_flushed_and_later_recalled(sandbox: &Sandbox) {
    assert!(prompt(sandbox, "earlier", FACT).is_silent());
    eventually("the flush", || {
        let faults = sandbox
            .journal()
            .into_iter()
            .filter(|line| line["status"] != "ok");
        assert_eq!(faults.collect::<Vec<_>>(), [Value::Null; 0]);
        (memory(sandbox, &["status"])["state"] == "ready").then_some(())
    });
    assert!(prompt(sandbox, "later", QUESTION).context().contains(FACT));
    memory(sandbox, &["flush"]);
}

fn memories_are_found_revised_and_forgotten(sandbox: &Sandbox) {
    let stored = memory(sandbox, &["remember", FACT, "--kind", "decision"]);
    let id = stored["id"].as_str().unwrap();
    assert_eq!(memory(sandbox, &["search", "quokka"]), json!([stored]));

    let revised = memory(sandbox, &["revise", id, "我们使用 wombat 管理依赖。"]);
    assert_eq!(revised["kind"], "decision");
    assert_eq!(memory(sandbox, &["list"]), json!([revised]));
    assert_eq!(memory(sandbox, &["search", "quokka"]), json!([]));

    assert_eq!(memory(sandbox, &["forget", id])["state"], "forgotten");
    assert_eq!(memory(sandbox, &["search", "wombat"]), json!([]));
    assert_eq!(memory(sandbox, &["list", "--all"])[0]["id"], id);
    for (args, cause) in [
        (&["memory", "revise", id, FACT][..], "is forgotten"),
        (&["memory", "forget", "art_0"], "no such memory"),
    ] {
        let ran = sandbox.tenter(args);
        assert!(ran.code == Some(1) && ran.stderr.contains(cause), "{ran}");
    }
}

fn a_handoff_is_stored_and_taken_up(sandbox: &Sandbox) {
    memory(sandbox, &["handoff", "Fix login", "--state", "Nothing yet"]);
    memory(
        sandbox,
        &[
            "handoff",
            "Fix login",
            "--state",
            "Tests fail",
            "--next",
            "Ask",
            "--status",
            "blocked",
        ],
    );
    assert_eq!(
        memory(sandbox, &["continue"]),
        json!({
            "objective": "Fix login",
            "state": [{ "text": "Tests fail" }],
            "disposition": "blocked",
            "next_action": { "text": "Ask" },
        })
    );
}

/// With the request that the plugins send, which falls back to the shared default scope.
fn the_plugins_find_the_same_scope(sandbox: &Sandbox, server: &PowerContext) {
    memory(sandbox, &["remember", FACT]);
    let top = sha256_hex(sandbox.git(&["rev-parse", "--show-toplevel"]).trim_end());
    for plugin in ["claude-code", "codex", "opencode", "pi", "dsh"] {
        let key = json!({ "integration": plugin, "kind": "workspace", "external_id": top });
        let found = server.post(RESOLVE, Some(TOKEN), &json!({ "binding_keys": [key] }));
        assert_eq!(found["scope_id"], memory(sandbox, &["scope"])["scope"]);
    }
}
