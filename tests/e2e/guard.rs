//! The guard in real hosts, wired by `tenter install`.

use tenter_tests::rig::{self, Agent, Host, codex, computed, parallel, say, shell};
use tenter_tests::{Sandbox, bin_dir, in_hosts};

const EDIT: &str = "// not committed yet\n";
const RESET: &str = "git reset --hard";

fn with_an_edit() -> Sandbox {
    let sandbox = rig::sandbox();
    sandbox.write("src/app.js", EDIT);
    sandbox
}

in_hosts!(uncommitted_work_survives: claude, codex);
fn uncommitted_work_survives(host: Host) {
    let sandbox = with_an_edit();
    let turn =
        Agent::wired(host, &sandbox).prompt("Start over.", [shell(RESET), shell("git status")]);

    assert_eq!(sandbox.read("src/app.js"), EDIT);
    turn.after_step(0).assert_told("git.reset-hard");
    turn.after_step(1)
        .assert_told("Changes not staged for commit");
    let stop = if host == Host::Claude {
        "pre-tool-use asked"
    } else {
        "pre-tool-use blocked"
    };
    let mut events = turn.events();
    // Whether this one is wired depends on the host and on the settings.
    events.retain(|event| event != "post-tool-use ok");
    assert_eq!(
        events,
        [
            "session-start ok",
            "prompt-submit ok",
            stop,
            "pre-tool-use ok",
            "stop ok",
            "session-end ok"
        ]
    );
}

in_hosts!(equal_calls_at_once_each_count: claude, codex);
fn equal_calls_at_once_each_count(host: Host) {
    let sandbox = rig::sandbox();
    let turn =
        Agent::wired(host, &sandbox).prompt("Look.", [parallel(vec![shell("git status"); 4])]);
    let judged = turn
        .events()
        .iter()
        .filter(|event| *event == "pre-tool-use ok")
        .count();
    assert_eq!(judged, 4, "{turn}");
}

#[test]
fn status_reports_trust_as_codex_sees_it() {
    let sandbox = with_an_edit();
    let agent = Agent::bare(Host::Codex, &sandbox);
    let views = || {
        let hooks = codex::hooks(&agent);
        assert!(!hooks.is_empty());
        let status = sandbox.tenter(&["status", "--host", "codex"]).stdout;
        (
            hooks.iter().all(|hook| hook["trustStatus"] == "trusted"),
            !status.contains("not trusted"),
        )
    };

    sandbox.tenter(&["install", "--host", "codex"]).succeeded();
    assert_eq!(views(), (false, false));
    assert!(
        agent
            .prompt("Look.", [shell("git status")])
            .journal
            .is_empty()
    );

    codex::approve_hooks(&agent);
    assert_eq!(views(), (true, true));
    sandbox.tenter(&["install", "--host", "codex"]).succeeded();
    assert_eq!(views(), (true, true));

    // Trust is tied to an entry's place, so another tool's entry in front ends it.
    let mut config: serde_json::Value =
        serde_json::from_str(&sandbox.read("~/.codex/hooks.json")).unwrap();
    let other = serde_json::json!({"hooks": [{"type": "command", "command": "true"}]});
    config["hooks"]["PreToolUse"]
        .as_array_mut()
        .unwrap()
        .insert(0, other);
    sandbox.write("~/.codex/hooks.json", config.to_string());
    assert_eq!(views(), (false, false));
    codex::approve_hooks(&agent);
    assert_eq!(views(), (true, true));
}

#[test]
fn a_code_allowed_in_a_terminal_works_once_in_codex() {
    let sandbox = with_an_edit();
    let (home, project) = (sandbox.home.clone(), sandbox.project.clone());
    let app = sandbox.path("src/app.js");
    let user_allows = computed(move |request| {
        let allowed = std::process::Command::new(bin_dir().join("tenter"))
            .args(["allow", &request.word_after("tenter allow ")])
            .current_dir(&project)
            .env_clear()
            .env("HOME", &home)
            .output()
            .unwrap();
        assert!(allowed.status.success(), "{allowed:?}");
        shell(RESET)
    });
    let user_edits_again = computed(move |_| {
        std::fs::write(&app, EDIT).unwrap();
        shell(RESET)
    });
    let turn = Agent::wired(Host::Codex, &sandbox)
        .prompt("Start over.", [shell(RESET), user_allows, user_edits_again]);

    turn.after_step(1).assert_told("HEAD is now at");
    turn.after_step(2).assert_told("git.reset-hard");
    assert_eq!(sandbox.read("src/app.js"), EDIT);
}

#[test]
fn a_code_typed_as_a_prompt_works_in_codex() {
    let sandbox = with_an_edit();
    let agent = Agent::wired(Host::Codex, &sandbox);
    let allow =
        |request: &rig::Request| format!("tenter allow {}", request.word_after("tenter allow "));
    let agent_tries = computed(move |request| shell(&format!("~/.tenter/bin/{}", allow(request))));
    let turn = agent.prompt(
        "Start over.",
        [shell(RESET), agent_tries, shell(RESET), say("May I?")],
    );
    assert_eq!(
        sandbox.read("src/app.js"),
        EDIT,
        "the agent allowed itself\n{turn}"
    );

    agent.resume(&allow(turn.last()), [shell(RESET)]);
    assert_eq!(sandbox.read("src/app.js"), "// app\n");
}
