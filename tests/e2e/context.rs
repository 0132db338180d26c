//! Text for the model reaches it in every host, at each point where the host can carry it.

use serde_json::json;
use tenter_tests::in_hosts;
use tenter_tests::rig::{self, Agent, Host, say, shell};

const GOAL: &str = "Rename the invoice module to billing.";
const CHECKPOINT: &str = "Tenter checkpoint.";
const ADVICE: &str = "Tenter: that call hit a rate limit";

in_hosts!(at_the_start_of_a_session: all);
fn at_the_start_of_a_session(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(host, &sandbox);
    // Another host's session, cut short by a rate limit.
    for (hook, name) in [
        ("prompt-submit", "UserPromptSubmit"),
        ("stop-failure", "StopFailure"),
    ] {
        let mut payload = sandbox.payload("documented/qoder", name);
        payload["prompt"] = json!(GOAL);
        sandbox.hook(hook, "qoder", &payload).succeeded();
    }
    sandbox.tenter(&["resume", "--handoff"]).succeeded();

    let turn = agent.prompt("Carry on.", [shell("true")]);
    for request in [turn.first(), turn.last()] {
        assert_eq!(request.assert_has(GOAL).text().matches(GOAL).count(), 1);
    }
    agent
        .prompt("Something else.", [])
        .first()
        .assert_lacks(GOAL);
}

// Codex does not say that a command failed.
in_hosts!(after_a_tool_call: claude, copilot, gemini, opencode, opencode2, pi, dsh);
fn after_a_tool_call(host: Host) {
    let sandbox = rig::sandbox();
    let limited = shell("echo 'HTTP 429 Too Many Requests'; exit 22");
    let turn = Agent::wired(host, &sandbox).prompt("Fetch it.", [limited]);
    turn.first().assert_lacks(ADVICE);
    turn.after_step(0).assert_told(ADVICE);
}

// These have no transcript that Tenter reads, so the checkpoint comes from its own records.
in_hosts!(after_a_compaction: copilot, gemini, opencode, opencode2, pi, dsh);
fn after_a_compaction(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(host, &sandbox);
    // Gemini compacts only what came before the latest prompt.
    if host == Host::Gemini {
        agent.prompt(GOAL, [shell("seq 100000 104000")]);
    }
    let steps = [
        shell("ls no-such-ledger"),
        shell("true").filling_the_context(),
        // Copilot compacts in the background, and Gemini shows only later that it has.
        shell("sleep 1"),
        shell("true"),
        say("Gone on."),
    ];
    let turn = if host == Host::Gemini {
        agent.resume("Go on.", steps)
    } else {
        agent.prompt(GOAL, steps)
    };
    assert!(!turn.compactions().is_empty(), "{turn}");
    turn.compactions()[0].assert_lacks(CHECKPOINT);
    let text = turn.last().assert_has(CHECKPOINT).text();
    let checkpoint = text.split_once(CHECKPOINT).unwrap().1;
    assert!(
        checkpoint.contains(GOAL) && checkpoint.contains("no-such-ledger"),
        "{checkpoint}"
    );
    assert_eq!(text.matches(CHECKPOINT).count(), 1, "{turn}");
}

in_hosts!(on_resuming: copilot, gemini, opencode, opencode2, pi);
fn on_resuming(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(host, &sandbox);
    agent
        .prepare(GOAL, [shell("ls no-such-ledger"), rig::http_error(400)])
        .run();
    let turn = agent.resume("Go on.", []);
    assert!(turn.first().text().contains(CHECKPOINT), "{turn}");
}

// In version 1, `opencode run` exits before a blocked stop can send it back to work.
in_hosts!(when_the_workflow_holds_the_agent_back: copilot, gemini, opencode2, pi, dsh);
fn when_the_workflow_holds_the_agent_back(host: Host) {
    const PLAN: &str = ".add/plans/2026-01/05/limit-plan-v1.md";
    let sandbox = rig::sandbox();
    sandbox.tenter(&["init", "--layout", "add"]).succeeded();
    let plan = "# Plan: limit\n## Scope\n- `src/limit.js`\n## Tasks\n- [ ] Task 1: set the limit\n";
    sandbox.write(PLAN, plan);
    let agent = Agent::wired(host, &sandbox);
    let source = || rig::write("src/limit.js", "// limit\n");
    let turn = agent.prompt("Go.", [source()]);
    turn.after_step(0).assert_told("needs an approved plan");

    sandbox.tenter(&["plan", "approve", "limit"]).succeeded();
    let tick = shell(&format!("sed -i 's/\\[ \\]/[x]/' {PLAN}"));
    let turn = agent.prompt("Go.", [source(), say("Done."), tick, say("Done.")]);
    turn.first().assert_has("Active plan limit");
    turn.after_step(1)
        .assert_told("open: Task 1: set the limit");
    let mut stops = turn.events();
    stops.retain(|event| event.starts_with("stop "));
    assert_eq!(stops, ["stop blocked", "stop ok"], "{turn}");
}
