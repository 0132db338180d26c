//! Which scope a project gets.

use serde_json::json;
use tenter_lib::text::sha256_hex;
use tenter_tests::memory::{Answer, BIND, CREATE, PREPARE, RESOLVE, prepared};

use crate::*;

/// As the server's plugins make it.
fn workspace_key(sandbox: &Sandbox, integration: &str, folder: &str) -> Value {
    let hex = sha256_hex(sandbox.spelled(&sandbox.path(folder)));
    json!({ "integration": integration, "kind": "workspace", "external_id": hex })
}

/// The scope that a prompt is recalled from.
fn scope_of(setup: &Setup, host: &str, session: &str, folder: &str) -> String {
    let mut payload = prompt_payload(&setup.sandbox, host, PROMPT);
    payload["session_id"] = session.into();
    payload["cwd"] = setup.sandbox.spelled(&setup.sandbox.path(folder)).into();
    let before = setup.server.sent(PREPARE).len();
    setup
        .sandbox
        .hook("prompt-submit", host, &payload)
        .succeeded();
    text(&setup.server.sent(PREPARE)[before]["scope_id"])
}

#[test]
fn an_unbound_project_gets_a_scope_of_its_own_which_the_plugins_share() {
    let setup = Setup::with("capture = false");
    setup.sandbox.write("~/other/notes.txt", "");
    assert_eq!(scope_of(&setup, "claude", "1", "src"), "scp_0");
    let bindings = setup.server.await_sent(BIND, 6);
    for plugin in ["claude-code", "codex", "opencode", "pi", "dsh"] {
        let key = workspace_key(&setup.sandbox, plugin, "~/project");
        assert!(
            bindings.contains(&json!({ "key": key, "scope_id": "scp_0" })),
            "{plugin}"
        );
    }
    assert_eq!(scope_of(&setup, "codex", "2", "~/project"), "scp_0");
    assert_eq!(setup.server.sent(CREATE).len(), 1);

    let other = scope_of(&setup, "claude", "3", "~/other");
    assert!(!["scp_0", "scp_default"].contains(&other.as_str()));
}

#[test]
fn a_host_sees_what_its_own_plugin_bound_and_no_binding_is_changed() {
    let setup = Setup::with("");
    let bind = |plugin, scope| {
        setup
            .server
            .bind(&workspace_key(&setup.sandbox, plugin, "~/project"), scope)
    };
    bind("codex", "scp_codex");
    assert_eq!(scope_of(&setup, "claude", "1", "src"), "scp_codex");

    bind("claude-code", "scp_claude");
    let session = json!({ "integration": "claude-code", "kind": "session", "external_id": "4" });
    setup.server.bind(&session, "scp_session");
    assert_eq!(scope_of(&setup, "claude", "2", "src"), "scp_claude");
    assert_eq!(scope_of(&setup, "codex", "3", "src"), "scp_codex");
    assert_eq!(scope_of(&setup, "claude", "4", "src"), "scp_session");
    assert_eq!(
        setup.memory(&["scope", "--host", "codex"]).stdout,
        "scp_codex\n"
    );

    setup.server.await_sent(CAPTURE, 4);
    assert_eq!(
        [BIND, CREATE].map(|path| setup.server.sent(path).len()),
        [0, 0]
    );
}

#[test]
fn a_session_asks_for_its_scope_once_per_project() {
    let setup = Setup::with("");
    for folder in ["~/project", "src", "~/project"] {
        assert_eq!(scope_of(&setup, "claude", "1", folder), "scp_0");
    }
    setup.server.await_sent(CAPTURE, 3);
    assert_eq!(setup.server.sent(RESOLVE).len(), 1);
    assert_ne!(scope_of(&setup, "claude", "1", "~/other"), "scp_0");
}

#[test]
fn worktrees_share_their_repositorys_scope_whichever_comes_first() {
    for order in [["~/project", "~/fix"], ["~/fix", "~/project"]] {
        let setup = Setup::with("");
        setup.sandbox.git(&["worktree", "add", "--quiet", "../fix"]);
        assert_eq!(
            order.map(|folder| scope_of(&setup, "claude", folder, folder)),
            ["scp_0"; 2]
        );
    }
}

#[test]
fn a_scope_that_the_server_has_lost_is_looked_up_again() {
    let setup = Setup::with("capture = false");
    let key = workspace_key(&setup.sandbox, "claude-code", "~/project");
    setup.server.bind(&key, "scp_lost");
    setup.prompt(PROMPT);

    setup.server.bind(&key, "scp_new");
    setup
        .server
        .on(PREPARE, |request| match request.body["scope_id"].as_str() {
            Some("scp_new") => Answer::Json(200, prepared(Some(FACT))),
            _ => Answer::error(404, "scope_not_found", request),
        });
    assert!(setup.prompt(PROMPT).context().contains(FACT));
}

#[test]
fn a_chosen_scope_that_does_not_exist_is_reported_and_never_replaced() {
    let setup = Setup::with("scope = 'scp_typo'");
    setup.server.failing("*", 404, "scope_not_found");
    assert!(setup.prompt(PROMPT).notice().contains("no such scope"));
    child_faults(&setup.sandbox, 1);
    assert!(
        setup
            .server
            .requests()
            .iter()
            .all(|request| request.body["scope_id"] == "scp_typo")
    );
}
