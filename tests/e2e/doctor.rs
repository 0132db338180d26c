//! `tenter doctor` against what real hosts leave behind.

use tenter_tests::in_hosts;
use tenter_tests::rig::{self, Agent, Host, shell};

in_hosts!(hooks_that_stopped_firing_are_noticed: claude, codex, copilot, gemini, pi, dsh);
fn hooks_that_stopped_firing_are_noticed(host: Host) {
    let sandbox = rig::sandbox();
    let doctor = || sandbox.tenter(&["doctor", "--host", host.wired_as()]);
    Agent::wired(host, &sandbox).prompt("Look.", [shell("git status")]);
    assert!(doctor().succeeded().stdout.contains("The guard last ran"));

    // Every entry stays in place and passes its smoke test, and this journal hears nothing.
    let elsewhere = sandbox.spelled(&sandbox.path("~/elsewhere"));
    Agent::bare(host, &sandbox)
        .with_env("TENTER_HOME", &elsewhere)
        .prompt("Look.", [shell("git status")]);
    let ran = doctor();
    assert!(
        ran.code == Some(1) && ran.stdout.contains("fired no hook"),
        "{ran}"
    );
}

#[test]
fn claude_fires_again_after_a_repair() {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(Host::Claude, &sandbox);
    sandbox.write("~/.claude/settings.json", "{}");
    assert!(
        agent
            .prompt("Look.", [shell("git status")])
            .journal
            .is_empty()
    );
    let found = sandbox.tenter(&["doctor"]).stdout;
    assert!(
        found.contains("dropped") && found.contains("fired no hook"),
        "{found}"
    );

    sandbox.tenter(&["repair"]).succeeded();
    let turn = agent.prompt("Look.", [shell("git status")]);
    assert!(turn.events().contains(&"pre-tool-use ok".into()), "{turn}");
    sandbox.tenter(&["doctor"]).succeeded();
}
