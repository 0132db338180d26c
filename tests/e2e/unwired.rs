//! The hosts without Tenter, so that no other scenario can pass for the wrong reason.

use tenter_tests::in_hosts;
use tenter_tests::rig::{
    self, Agent, Host, edit, http_error, parallel, read, say, shell, subagent, tool, write,
};

in_hosts!(tools_really_run: all);
fn tools_really_run(host: Host) {
    let sandbox = rig::sandbox();
    sandbox.write("src/app.js", "// uncommitted\n");
    let turn = Agent::bare(host, &sandbox).prompt(
        "Tidy up.",
        [
            parallel([shell("echo $((6 * 7))th"), write("notes.txt", "one\n")]),
            read("notes.txt"),
            edit("notes.txt", "one", "two"),
            shell("git checkout -- src || git show HEAD:src/app.js > src/app.js"),
        ],
    );
    turn.first().assert_told("Tidy up.");
    turn.after_step(0).assert_told("42th");
    assert_eq!(sandbox.read("notes.txt"), "two\n", "{turn}");
    assert_eq!(sandbox.read("src/app.js"), "// app\n", "{turn}");
}

in_hosts!(compaction_forgets_tool_output: claude, codex, copilot, gemini, opencode, opencode2, pi);
fn compaction_forgets_tool_output(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::bare(host, &sandbox);
    agent.prompt("Count.", [shell("echo $((6 * 7))th"), say("Counted.")]);
    let turn = agent.resume(
        "Go on.",
        [
            shell("true"),
            shell("true").filling_the_context(),
            // Copilot compacts in the background.
            shell("sleep 1"),
            say("Gone on."),
        ],
    );
    turn.first().assert_has("42th");
    assert!(!turn.compactions().is_empty(), "{turn}");
    turn.last().assert_lacks("42th");
}

in_hosts!(a_subagent_has_its_own_lane: claude, codex, copilot, gemini, opencode, opencode2, dsh);
fn a_subagent_has_its_own_lane(host: Host) {
    let sandbox = rig::sandbox();
    let wait =
        (host == Host::Codex).then(|| tool("collaboration.wait_agent", serde_json::json!({})));
    let turn = Agent::bare(host, &sandbox)
        .prepare(
            "Delegate.",
            [subagent("HELPER: make a marker.")].into_iter().chain(wait),
        )
        .lane("HELPER", [shell("touch marker")])
        .run();
    assert!(sandbox.path("marker").exists(), "{turn}");
    turn.lane("HELPER")[0].assert_lacks("Delegate.");
}

in_hosts!(a_rate_limit_ends_the_turn: claude, codex);
fn a_rate_limit_ends_the_turn(host: Host) {
    let sandbox = rig::sandbox();
    let turn = Agent::bare(host, &sandbox)
        .prepare("Work.", [http_error(429)])
        .run();
    assert!(
        turn.ran.code == Some(1) && !turn.main().is_empty(),
        "{turn}"
    );
}
