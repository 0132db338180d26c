//! Real hosts on the real server. One scenario, since the server is slow to start.

use std::fs;

use tenter_tests::Sandbox;
use tenter_tests::memory::{PowerContext, connect};
use tenter_tests::rig::{self, Agent, Host, say, shell};

use super::{FACT, QUESTION};

const HOSTS: [Host; 4] = [Host::Claude, Host::Codex, Host::Opencode, Host::Pi];

#[test]
fn a_fact_reaches_new_sessions_of_claude_codex_opencode_and_pi() {
    PowerContext::install();
    rig::isolate();
    let server = PowerContext::start(&[]);
    let mut sandbox = rig::sandbox();
    connect(&sandbox, &server.url(), "");
    for host in HOSTS {
        Agent::wired(host, &sandbox);
    }

    remember_in_a_session(&sandbox);
    ask_each(&sandbox, true, "ok: memory: recalled");

    let other = sandbox.path("~/other");
    fs::create_dir(&other).unwrap();
    let project = std::mem::replace(&mut sandbox.project, other);
    sandbox.git(&["init", "--quiet"]);
    ask_each(&sandbox, false, "ok: memory: empty");

    sandbox.project = project;
    drop(server);
    ask_each(&sandbox, false, "degraded: memory");
    assert_eq!(sandbox.tenter(&["memory", "remember", FACT]).code, Some(1));
}

/// The agent's first try is stopped, and the user lets it through.
fn remember_in_a_session(sandbox: &Sandbox) {
    let remember = format!("~/.tenter/bin/tenter memory remember '{FACT}'");
    let agent = Agent::bare(Host::Pi, sandbox);
    let stopped = agent.prompt("Keep that in mind.", [shell(&remember), say("May I?")]);
    stopped.after_step(0).assert_told("memory.write");
    assert!(
        !sandbox
            .tenter(&["memory", "list"])
            .succeeded()
            .stdout
            .contains(FACT)
    );

    let allow = format!(
        "tenter allow {}",
        stopped.last().word_after("tenter allow ")
    );
    let allowed = agent.resume(&allow, [shell(&remember)]);
    allowed.after_step(0).assert_told("Remembered as");
}

#[track_caller]
fn ask_each(sandbox: &Sandbox, recalls: bool, journalled: &str) {
    for host in HOSTS {
        let turn = Agent::bare(host, sandbox).prompt(QUESTION, [say("I see.")]);
        let request = turn.first().assert_has(QUESTION).text();
        let recalled = request
            .split_once("BEGIN_POWERCONTEXT")
            .map_or("", |(_, rest)| rest);
        assert_eq!(
            (recalled.contains(FACT), request.contains(FACT)),
            (recalls, recalls),
            "{}\n{turn}",
            host.wired_as()
        );
        let line = turn
            .journal
            .iter()
            .find(|line| line["event"] == "prompt-submit")
            .unwrap();
        let line = format!("{}: {}", line["status"], line["detail"]).replace('"', "");
        assert!(line.starts_with(journalled), "{}: {line}", host.wired_as());
    }
}
