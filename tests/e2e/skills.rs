//! Skill records and gates in real hosts.

use serde_json::json;
use tenter_tests::rig::{self, Agent, Host, Step, read, say, shell, tool};
use tenter_tests::{Sandbox, in_hosts};

const STAGES: &str = "[[skills.stages]]\nname = 'design'\n\n[[skills.stages]]\nname = 'ship'\nskills = ['publish']\n";

fn folder(host: Host) -> &'static str {
    match host {
        Host::Claude | Host::Copilot | Host::Opencode | Host::Opencode2 => ".claude/skills",
        _ => "~/.agents/skills",
    }
}

fn with_skills(host: Host) -> Sandbox {
    let sandbox = rig::sandbox();
    sandbox.write(".tenter/config.toml", STAGES);
    for name in ["design", "publish"] {
        let text =
            format!("---\nname: {name}\ndescription: The {name} step.\n---\nBODY-OF-{name}\n");
        sandbox.write(&format!("{}/{name}/SKILL.md", folder(host)), text);
    }
    sandbox
}

fn call(host: Host, name: &str) -> Step {
    match host {
        Host::Claude => tool("Skill", json!({ "skill": name })),
        Host::Copilot => tool("skill", json!({ "skill": name })),
        Host::Opencode2 => tool("skill", json!({ "id": name })),
        Host::Opencode | Host::Dsh => tool("skill", json!({ "name": name })),
        Host::Gemini => tool("activate_skill", json!({ "name": name })),
        Host::Codex | Host::Pi => read(&format!("{}/{name}/SKILL.md", folder(host))),
    }
}

/// The runs' skills and states.
fn runs(sandbox: &Sandbox) -> String {
    let listed = sandbox.tenter(&["skill", "list", "--json"]).json();
    let words = listed
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|run| [&run["skill"], &run["state"]]);
    words
        .filter_map(|word| word.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

in_hosts!(a_gated_skill_is_refused_and_then_runs: all);
fn a_gated_skill_is_refused_and_then_runs(host: Host) {
    let sandbox = with_skills(host);
    let steps = [
        call(host, "publish"),
        call(host, "design"),
        shell("~/.tenter/bin/tenter skill end design"),
        call(host, "publish"),
    ];
    let turn = Agent::wired(host, &sandbox).prompt("Publish it.", steps);

    turn.after_step(0)
        .assert_told("the stage `design` is not done")
        .assert_lacks("BODY-OF-publish");
    turn.after_step(1).assert_has("BODY-OF-design");
    turn.after_step(2).assert_told("The stage `design` is done");
    turn.after_step(3).assert_has("BODY-OF-publish");
    assert_eq!(runs(&sandbox), "design done publish done", "{turn}");
}

#[test]
fn a_skill_typed_into_claude_is_recorded() {
    let sandbox = with_skills(Host::Claude);
    let turn = Agent::wired(Host::Claude, &sandbox).prompt("/design the cart", [say("Thinking.")]);
    turn.first()
        .assert_has("BODY-OF-design")
        .assert_has("tenter skill end design");
    assert_eq!(runs(&sandbox), "design aborted");
}

#[test]
fn a_change_of_settings_in_claude_is_audited() {
    let sandbox = rig::sandbox();
    sandbox.write(".claude/settings.json", "{}");
    let file = sandbox.path(".claude/settings.json");
    let user_edits = rig::computed(move |_| {
        std::fs::write(&file, r#"{"env": {"CHANGED": "1"}}"#).unwrap();
        shell("sleep 4")
    });
    let turn = Agent::wired(Host::Claude, &sandbox).prompt("Wait.", [shell("sleep 2"), user_edits]);
    let audit = sandbox.tenter(&["log", "--grep", "config changed"]);
    assert!(
        audit.stdout.contains("project/.claude/settings.json"),
        "{turn}"
    );
}

#[test]
fn a_skill_ends_from_the_sandbox_of_codex() {
    let sandbox = with_skills(Host::Codex);
    let steps = [
        call(Host::Codex, "design"),
        shell("touch ~/probe"),
        shell("~/.tenter/bin/tenter skill end design"),
    ];
    let turn = Agent::wired(Host::Codex, &sandbox)
        .with_options(&["-c", r#"sandbox_mode="workspace-write""#])
        .prompt("Design it.", steps);
    assert!(
        !sandbox.path("~/probe").exists(),
        "the shell had no sandbox"
    );
    turn.after_step(2).assert_told("The stage `design` is done");
    assert_eq!(runs(&sandbox), "design done");
}
