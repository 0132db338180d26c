//! The parts of each plugin API that a shim could get wrong unnoticed.

use serde_json::json;
use tenter_tests::rig::{self, Agent, Host, tool};

fn answering(reply: &str) -> String {
    format!("#!/bin/sh\necho '{reply}'\n")
}

#[test]
fn pi_paths_are_judged_as_it_opens_them() {
    let sandbox = rig::sandbox();
    sandbox.write("~/.aws/credentials", "not-for-the-model\n");
    let url = format!("file://{}/%2Eaws/credentials", sandbox.home.display());
    let reads = ["@~/.aws/credentials", &url].map(|path| tool("read", json!({ "path": path })));
    let turn = Agent::wired(Host::Pi, &sandbox).prompt("Look.", reads);
    for step in 0..2 {
        turn.after_step(step)
            .assert_told("Tenter stopped this")
            .assert_lacks("not-for-the-model");
    }
}

#[test]
fn pi_scripts_keep_their_results_and_the_model_gets_the_context() {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(Host::Pi, &sandbox).with_options(&["--tools", "+codemode"]);
    sandbox.write(
        "~/.tenter/bin/post-tool-use",
        answering(r#"{"context": "A finding."}"#),
    );
    let code = "return `code ${(await tools.bash({ command: 'true' })).exit_code}`;";
    agent
        .prompt("Run.", [tool("codemode", json!({ "code": code }))])
        .after_step(0)
        .assert_told("code 0")
        .assert_told("A finding.");
}

#[test]
fn dsh_is_followed_into_another_folder() {
    let sandbox = rig::sandbox();
    sandbox.write("~/.aws/credentials", "not-for-the-model\n");
    let enter = tool("working_directory", json!({"cd": sandbox.path("~/.aws")}));
    let read = tool("read", json!({"file_path": "credentials"}));
    let turn = Agent::wired(Host::Dsh, &sandbox).prompt("Look.", [enter, read]);
    turn.after_step(1)
        .assert_told("Tenter stopped this")
        .assert_lacks("not-for-the-model");
    let project = sandbox.spelled(&sandbox.project);
    assert!(turn.journal.iter().all(|line| line["project"] == project));
}

/// `opencode run` ends before a follow-up, so a script plays the host.
#[test]
fn opencode_is_sent_back_to_work_with_the_same_agent_and_model() {
    const HOST: &str = r#"
        const source = (await import("node:fs")).readFileSync(process.argv[1], "base64");
        const plugin = (await import(`data:text/javascript;base64,${source}`)).default;
        const session = { promptAsync: ({ body }) => console.log(JSON.stringify(body)) };
        const hooks = await plugin.server({ directory: process.cwd(), client: { session } });
        const model = { providerID: "p", modelID: "m", variant: "high" };
        await hooks["chat.message"]({}, { message: { id: "m1", sessionID: "s", agent: "plan", model }, parts: [] });
        await hooks.event({ event: { type: "session.idle", properties: { sessionID: "s" } } });"#;
    let sandbox = rig::sandbox();
    let mut node = Agent::wired(Host::Opencode, &sandbox).node();
    sandbox.write(
        "~/.tenter/bin/stop",
        answering(r#"{"decision": "block", "reason": "Go on."}"#),
    );
    node.args(["--input-type=module", "--eval", HOST])
        .arg(sandbox.path("~/.config/opencode/plugins/tenter.js"));
    assert_eq!(
        sandbox.run(&mut node, b"").succeeded().json(),
        json!({
            "agent": "plan",
            "model": {"providerID": "p", "modelID": "m"},
            "variant": "high",
            "parts": [{"type": "text", "text": "Go on.", "synthetic": true}],
        })
    );
}

#[test]
fn each_call_of_an_opencode2_script_is_judged() {
    let sandbox = rig::sandbox();
    sandbox.git(&["worktree", "add", "--quiet", "tree"]);
    sandbox.write("tree/src/app.js", "// not committed yet\n");
    let removal = json!({"directory": sandbox.path("tree"), "force": true});
    let code = format!(
        "await tools.opencode.worktree_list(); await tools.opencode.worktree_remove({removal});"
    );
    let turn = Agent::wired(Host::Opencode2, &sandbox)
        .prompt("Tidy up.", [tool("execute", json!({ "code": code }))]);
    assert!(sandbox.path("tree/src/app.js").exists(), "{turn}");
    turn.after_step(0).assert_told("tenter allow");
    assert_eq!(
        turn.events()[2..6],
        [
            "pre-tool-use ok",
            "pre-tool-use ok",
            "post-tool-use ok",
            "pre-tool-use blocked"
        ]
    );
}
