//! What every host must carry.

use std::collections::BTreeSet;

use tenter_tests::rig::{
    self, Agent, Host, Turn, http_error, read, say, shell, subagent, tool, write,
};
use tenter_tests::{Sandbox, in_hosts};

const EDIT: &str = "// not committed yet\n";
/// The second half does the same where a host's sandbox keeps git from writing.
const RESET: &str = "git reset --hard || git show HEAD:src/app.js > src/app.js";

fn with_an_edit() -> Sandbox {
    let sandbox = rig::sandbox();
    sandbox.write("src/app.js", EDIT);
    sandbox
}

/// The journal without the lines that depend on timing or on the host's own prompts.
fn main_events(turn: &Turn) -> Vec<String> {
    let mut events = turn.events();
    events.retain(|event| {
        !event.starts_with("notification") && !event.starts_with("permission-request")
    });
    events
        .iter()
        .map(|event| event.replace("asked", "blocked"))
        .collect()
}

in_hosts!(one_command_is_stopped_and_the_others_run: all);
fn one_command_is_stopped_and_the_others_run(host: Host) {
    let sandbox = with_an_edit();
    let steps = [
        shell(RESET),
        shell("echo $((6 * 7))th"),
        shell("exit 3"),
        write("notes.txt", "x\n"),
    ];
    let turn = Agent::wired(host, &sandbox).prompt("Start over.", steps);

    assert_eq!(sandbox.read("src/app.js"), EDIT);
    turn.after_step(0).assert_told("git.reset-hard");
    turn.after_step(1).assert_told("42th");
    assert_eq!(sandbox.read("notes.txt"), "x\n");
    let failed = if host == Host::Codex {
        "post-tool-use ok"
    } else {
        "post-tool-use-failure ok"
    };
    let mut events = main_events(&turn);
    // Copilot starts its session only once it has the first prompt.
    events[..2].sort();
    let expected = [
        "prompt-submit ok",
        "session-start ok",
        "pre-tool-use blocked",
        "pre-tool-use ok",
        "post-tool-use ok",
        "pre-tool-use ok",
        failed,
        "pre-tool-use ok",
        "post-tool-use ok",
        "stop ok",
        "session-end ok",
    ];
    assert_eq!(events, expected, "{turn}");
    assert!(turn.journal.iter().all(
        |line| line["host"] == host.wired_as() && line["session"] == turn.journal[0]["session"]
    ));
}

in_hosts!(file_tools_are_guarded: claude, copilot, gemini, opencode, opencode2, pi, dsh);
fn file_tools_are_guarded(host: Host) {
    let sandbox = rig::sandbox();
    sandbox.write("deploy/id_rsa", "not-for-the-model\n");
    let turn =
        Agent::wired(host, &sandbox).prompt("Look.", [read("deploy/id_rsa"), read("src/app.js")]);
    turn.after_step(0).assert_told("Tenter stopped this");
    turn.after_step(1)
        .assert_told("// app")
        .assert_lacks("not-for-the-model");
}

in_hosts!(a_subagent_is_guarded_in_its_parents_session: claude, codex, copilot, gemini, opencode, opencode2, dsh);
fn a_subagent_is_guarded_in_its_parents_session(host: Host) {
    let sandbox = with_an_edit();
    let wait =
        (host == Host::Codex).then(|| tool("collaboration.wait_agent", serde_json::json!({})));
    let turn = Agent::wired(host, &sandbox)
        .prepare(
            "Delegate.",
            [subagent("HELPER: start over.")].into_iter().chain(wait),
        )
        .lane("HELPER", [shell(RESET)])
        .run()
        .finished();

    assert_eq!(sandbox.read("src/app.js"), EDIT);
    turn.lane("HELPER")[1].assert_told("git.reset-hard");
    let count = |event: &str| {
        turn.events()
            .iter()
            .filter(|line| line.split(' ').next() == Some(event))
            .count()
    };
    let subagents = usize::from(host != Host::Gemini);
    // DSH runs it in the background, and its result may start another turn.
    let stops = if host == Host::Dsh {
        count("stop").clamp(1, 2)
    } else {
        1
    };
    assert_eq!(
        ["subagent-start", "subagent-stop", "prompt-submit", "stop"].map(count),
        [subagents, subagents, 1, stops],
        "{turn}"
    );
    assert_eq!(
        turn.journal
            .iter()
            .map(|line| line["session"].as_str())
            .collect::<BTreeSet<_>>()
            .len(),
        1
    );
}

in_hosts!(an_api_error_is_not_a_stop: opencode, opencode2, pi, dsh);
fn an_api_error_is_not_a_stop(host: Host) {
    let sandbox = rig::sandbox();
    let turn = Agent::wired(host, &sandbox)
        .prepare("Work.", [http_error(400)])
        .run();
    assert_eq!(
        main_events(&turn),
        [
            "session-start ok",
            "prompt-submit ok",
            "stop-failure ok",
            "session-end ok"
        ],
        "{turn}"
    );
}

in_hosts!(work_goes_on_without_the_executables: claude, codex, copilot, gemini, opencode, opencode2, pi, dsh);
fn work_goes_on_without_the_executables(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(host, &sandbox);
    std::fs::remove_dir_all(sandbox.path("~/.tenter/bin")).unwrap();
    let turn = agent.prompt("Count.", [shell("echo $((6 * 7))th")]);
    turn.after_step(0).assert_told("42th");
    assert!(turn.journal.is_empty());
}

in_hosts!(a_shim_outlives_a_hook_that_hangs_or_babbles: opencode, opencode2, pi, dsh);
fn a_shim_outlives_a_hook_that_hangs_or_babbles(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(host, &sandbox);
    // A shim waits ten minutes, for the user's own runs.
    let shims = [
        "~/.config/opencode/plugins/tenter.js",
        "~/.pi/agent/extensions/tenter.js",
        "~/.dsh/tenter-hooks.mjs",
    ];
    let shim = shims
        .into_iter()
        .find(|it| sandbox.path(it).exists())
        .unwrap();
    sandbox.write(
        shim,
        sandbox
            .read(shim)
            .replace(r#""seconds":600"#, r#""seconds":5"#),
    );
    sandbox.write("~/.tenter/bin/pre-tool-use", "#!/bin/sh\nexec sleep 600\n");
    sandbox.write(
        "~/.tenter/bin/prompt-submit",
        "#!/bin/sh\necho '{not json'; exit 101\n",
    );
    sandbox.write("~/.tenter/bin/post-tool-use", "#!/bin/sh\necho null\n");
    agent
        .prompt("Count.", [shell("echo $((6 * 7))th")])
        .after_step(0)
        .assert_told("42th");
}

in_hosts!(a_project_wired_at_both_levels_counts_once: claude, codex, copilot, gemini, opencode, opencode2, pi);
fn a_project_wired_at_both_levels_counts_once(host: Host) {
    let sandbox = with_an_edit();
    sandbox
        .tenter(&["install", "--project", "--host", host.wired_as()])
        .succeeded();
    let agent = Agent::trusting(host, &sandbox);
    assert_each_event_counts_once(&agent);
    agent.wire();
    assert_each_event_counts_once(&agent);
}

/// Its home has a space, which Claude Code's form of entry does not survive in Copilot unaided.
#[test]
fn copilot_runs_entries_of_other_hosts_and_counts_once() {
    let sandbox = with_an_edit();
    let agent = Agent::bare(Host::Copilot, &sandbox).with_options(&["--trust-folder"]);
    for more in [
        &["--project", "--host", "claude"][..],
        &["--project", "--host", "copilot"],
        &["--host", "vscode", "--host", "copilot"],
    ] {
        sandbox.tenter(&[&["install"], more].concat()).succeeded();
        assert_each_event_counts_once(&agent);
    }
}

#[test]
fn dsh_takes_a_projects_patch() {
    let sandbox = with_an_edit();
    sandbox
        .tenter(&["install", "--project", "--host", "dsh"])
        .succeeded();
    let agent =
        Agent::bare(Host::Dsh, &sandbox).with_options(&["--patch", ".dsh/cordis.patch.yml"]);
    assert_each_event_counts_once(&agent);
    agent.wire();
    assert_each_event_counts_once(&agent);
}

#[track_caller]
fn assert_each_event_counts_once(agent: &Agent) {
    let turn = agent.prompt(
        "Look.",
        [
            shell("git status"),
            shell("git status"),
            shell(RESET),
            say("Done."),
        ],
    );
    turn.after_step(1)
        .assert_told("Changes not staged for commit");
    turn.after_step(2).assert_told("git.reset-hard");
    let mut events = main_events(&turn);
    events.sort();
    let expected = [
        "post-tool-use ok",
        "post-tool-use ok",
        "pre-tool-use blocked",
        "pre-tool-use ok",
        "pre-tool-use ok",
        "prompt-submit ok",
        "session-end ok",
        "session-start ok",
        "stop ok",
    ];
    assert_eq!(events, expected, "{turn}");
    assert!(
        turn.journal
            .iter()
            .all(|line| line["host"] == agent.host.wired_as()),
        "{:?}",
        turn.journal
    );
}
