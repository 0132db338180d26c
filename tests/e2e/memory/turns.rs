//! Which of a host's requests hold recalled text. The server is the mock.

use std::sync::{Arc, OnceLock};

use serde_json::json;
use tenter_tests::memory::{Answer, CAPTURE, Mock, PREPARE, connect, prepared};
use tenter_tests::rig::{self, Agent, Host, say, shell};
use tenter_tests::{Sandbox, in_hosts, workspace_root};

use super::{FACT, QUESTION};

fn connected() -> (Sandbox, Mock) {
    rig::isolate();
    let (sandbox, server) = (rig::sandbox(), Mock::start());
    connect(&sandbox, &server.url(), "");
    server.recalling(FACT);
    (sandbox, server)
}

// The other hosts are in `sessions`, and below.
in_hosts!(a_prompt_is_recalled_for_and_captured_as_typed: copilot, gemini, dsh);
fn a_prompt_is_recalled_for_and_captured_as_typed(host: Host) {
    let (sandbox, server) = connected();
    let turn = Agent::wired(host, &sandbox).prompt(QUESTION, [say("I see.")]);
    turn.first().assert_has(FACT);
    assert_eq!(server.await_sent(CAPTURE, 1)[0]["content"], QUESTION);
}

in_hosts!(recalled_text_lasts_exactly_one_turn: opencode, opencode2, pi);
fn recalled_text_lasts_exactly_one_turn(host: Host) {
    let (sandbox, server) = connected();
    let agent = Agent::wired(host, &sandbox);
    let turn = agent.prompt(QUESTION, [shell("true"), say("I see.")]);
    for request in turn.main() {
        assert_eq!(request.text().matches(FACT).count(), 1, "{turn}");
    }
    assert_eq!(server.await_sent(CAPTURE, 1)[0]["content"], QUESTION);

    server.mend(PREPARE);
    let next = agent.resume("Go on.", [say("Done.")]);
    next.first().assert_has(QUESTION).assert_lacks(FACT);
}

#[test]
fn opencode_gets_no_text_of_a_late_or_reused_turn() {
    let (sandbox, server) = connected();
    let agent = Agent::wired(Host::Opencode, &sandbox);
    // A capture comes after its recall, so the early prompt's reply comes last.
    let overtaken = Arc::new(OnceLock::new());
    let captured = overtaken.clone();
    server.on(CAPTURE, move |_| {
        captured.get_or_init(|| ());
        Answer::Json(202, json!({ "position": 1 }))
    });
    server.on(PREPARE, move |request| {
        let query = request.body["query"].as_str().unwrap();
        if query == "early" {
            overtaken.wait();
        }
        Answer::Json(200, prepared(Some(&format!("About {query}"))))
    });

    let mut node = agent.node();
    node.arg(workspace_root().join("tests/e2e/memory/turn_keys.mjs"))
        .arg(sandbox.path("~/.config/opencode/plugins/tenter.js"));
    assert_eq!(
        sandbox.run(&mut node, b"").succeeded().json(),
        json!({
            "overtaken": [[], ["About late"]],
            "older message is last": [[]],
            "other session": [[]],
            "key reused": [[], ["About again"]],
        })
    );
}
