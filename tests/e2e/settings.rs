//! Faulty settings and the user's consent, in real hosts.

use serde_json::json;
use tenter_tests::in_hosts;
use tenter_tests::rig::{self, Agent, Host, say, shell};

const SETTINGS: &str = ".tenter/config.toml";
const PROTECTING: &str = "[guard]\nprotected_paths = ['/ledger']\n";
const EDIT: &str = "// not committed yet\n";
const RESET: &str = "git reset --hard";

in_hosts!(a_mistake_costs_only_its_key: claude, codex, copilot);
fn a_mistake_costs_only_its_key(host: Host) {
    let sandbox = rig::sandbox();
    sandbox.write("ledger/a.csv", "rows");
    let text = format!("\u{feff}[recovery]\nkeep_days = 60\n[future]\nkey = 1\n{PROTECTING}");
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write(SETTINGS, utf16);
    let turn =
        Agent::wired(host, &sandbox).prompt("Tidy.", [shell("rm -rf ledger"), shell("touch made")]);

    turn.first().assert_has("recovery.keep_days");
    turn.after_step(0).assert_told("files.protected");
    assert!(sandbox.path("ledger/a.csv").exists() && sandbox.path("made").exists());
}

in_hosts!(an_unreadable_protection_stops_the_first_change: claude, codex, copilot);
fn an_unreadable_protection_stops_the_first_change(host: Host) {
    let sandbox = rig::sandbox();
    sandbox.write(SETTINGS, PROTECTING.replace("']", "'"));
    let turn = Agent::wired(host, &sandbox).prompt(
        "Work.",
        [shell("ls"), shell("touch one"), shell("touch two")],
    );

    turn.after_step(1).assert_told("unclosed array");
    assert_eq!(
        ["one", "two"].map(|file| sandbox.path(file).exists()),
        [false, true]
    );
}

in_hosts!(a_package_adds_to_the_roots_settings: claude, codex, copilot);
fn a_package_adds_to_the_roots_settings(host: Host) {
    let mut sandbox = rig::sandbox();
    sandbox.write(SETTINGS, PROTECTING);
    sandbox.write("ledger/a.csv", "rows");
    sandbox.write(
        "web/.tenter/config.toml",
        "[guard]\nprotected_paths = ['*.png']\n",
    );
    sandbox.write("web/img/a.png", "pixels");
    sandbox.project.push("web");
    let turn = Agent::wired(host, &sandbox).prompt(
        "Tidy.",
        [shell("rm ../ledger/a.csv"), shell("rm img/a.png")],
    );
    for step in 0..2 {
        turn.after_step(step).assert_told("files.protected");
    }
}

in_hosts!(a_code_holds_as_a_whole_message_in_its_own_session: claude, codex);
fn a_code_holds_as_a_whole_message_in_its_own_session(host: Host) {
    let sandbox = rig::sandbox();
    sandbox.write("src/app.js", EDIT);
    let mut agent = Agent::wired(host, &sandbox);
    if host == Host::Claude {
        agent = agent.with_options(&["--permission-mode", "dontAsk"]);
    }
    let stopped = agent.prompt("Start over.", [shell(RESET), say("May I?")]);
    let allow = format!(
        "tenter allow {}",
        stopped.last().word_after("tenter allow ")
    );

    let hinted = agent.resume(&format!("yes go ahead, {allow}"), [shell(RESET)]);
    hinted.first().assert_told("must be the whole message");
    agent.resume(&allow, [say("Later.")]);
    for other in [host, Host::Codex] {
        Agent::wired(other, &sandbox).prompt("Start over.", [shell(RESET)]);
        assert_eq!(sandbox.read("src/app.js"), EDIT);
    }
}

#[test]
fn an_allowed_call_that_the_sandbox_refuses_passes_again_in_codex() {
    let sandbox = rig::sandbox();
    sandbox.write("src/app.js", EDIT);
    let agent = Agent::wired(Host::Codex, &sandbox);
    let stopped = agent.prompt("Start over.", [shell(RESET), say("May I?")]);
    let allow = format!(
        "tenter allow {}",
        stopped.last().word_after("tenter allow ")
    );

    let agent = agent.with_options(&["-c", r#"sandbox_mode="workspace-write""#]);
    let turn = agent.resume(&allow, [shell(RESET), shell(RESET), shell(RESET)]);
    turn.after_step(0).assert_told("Read-only file system");
    let calls = turn
        .journal
        .iter()
        .filter(|line| line["event"] == "pre-tool-use");
    let statuses: Vec<_> = calls.map(|line| &line["status"]).collect();
    assert_eq!(json!(statuses), json!(["ok", "ok", "blocked"]), "{turn}");
}
