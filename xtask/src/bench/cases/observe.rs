//! Skill calls, and the commands that read a journal of a million events.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox, journal};

use super::Case;

const EVENTS: usize = 1_000_000;
const STAGES: &str =
    "[[skills.stages]]\nname = 'plan'\n\n[[skills.stages]]\nname = 'build'\npaths = ['src']\n";

pub fn cases() -> Vec<Case> {
    let gated = |name, payload: fn(&Sandbox) -> Value| {
        Case::new(name, "pre-tool-use", payload)
            .setup(|sandbox| sandbox.write(".tenter/config.toml", STAGES))
    };
    vec![
        gated("observe/no skill, with stages set", |sandbox| {
            sandbox.shell_payload("claude", "git status")
        })
        .expecting(Ran::is_silent),
        gated("observe/refused skill", |sandbox| skill(sandbox, "build"))
            .expecting(|ran| ran.decision() == "deny"),
        // It rewrites the list of open runs, and comes a few times a session.
        gated("observe/started skill", |sandbox| skill(sandbox, "review"))
            .within_ratio(None)
            .runs(300),
        reading("observe/log, a million events", &["log"]),
        reading("observe/log --json, a million events", &["log", "--json"]),
        reading("observe/log -n 20, a million events", &["log", "-n", "20"]),
        reading("observe/report, a million events", &["report"])
            .started_by(|sandbox| tenter(sandbox, &["report"]))
            .expecting(|ran| ran.stdout.starts_with("Wrote 1,000,000 events")),
    ]
}

fn skill(sandbox: &Sandbox, name: &str) -> Value {
    let mut payload = sandbox.shell_payload("claude", "");
    payload["tool_name"] = json!("Skill");
    payload["tool_input"] = json!({ "skill": name });
    payload
}

fn tenter(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.command("tenter");
    command.args(args);
    command
}

/// Against `cat` of the same files. The output is more than a pipe holds, so it is discarded.
fn reading(name: &str, args: &'static [&str]) -> Case {
    let discarding = |mut command: Command| {
        command.stdout(Stdio::null());
        command
    };
    let cat = move |sandbox: &Sandbox| {
        let files = sandbox
            .path("~/.tenter/log")
            .read_dir()
            .expect("the journal was written");
        let mut command = sandbox.command("/bin/cat");
        command.args(files.flatten().map(|file| file.path()));
        discarding(command)
    };
    Case::new(name, "tenter", |_| Value::Null)
        .setup(|sandbox| journal::fill(sandbox, EVENTS))
        .started_by(move |sandbox| discarding(tenter(sandbox, args)))
        .expecting(|ran| ran.stderr.is_empty())
        .against_program("cat", cat)
        .runs(5)
        .within_ratio(None)
        .within_milliseconds(3000.0)
        .within_megabytes(200.0)
}
