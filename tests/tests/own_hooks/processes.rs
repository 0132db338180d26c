//! Runs whose stand-ins need a POSIX shell: children, signals, input and output.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::session::{Session, assert_has, assert_silent, eventually};

/// Leaves a child that ignores requests to end, and both of their ids.
const HANG: &str = "trap '' TERM; sleep 600 & echo $$ $! > ~/ids.new; mv ~/ids.new ~/ids; wait";

fn is_alive(id: &str) -> bool {
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", id])
        .output()
        .unwrap()
        .stdout;
    !state.is_empty() && !state.contains(&b'Z')
}

fn all_end(session: &Session) {
    eventually(|| !session.read("~/ids").split_whitespace().any(is_alive));
}

#[test]
fn a_deadline_ends_the_children_too_also_in_the_background() {
    for background in [false, true] {
        let session = Session::with(&format!(
            "[[run]]\non = 'prompt'\nrun = 'hang'\ntimeout = '2s'\nbackground = {background}"
        ));
        session.script("~/bin/hang", HANG);
        session.prompt("Go.");
        assert_has(
            session.finished("run.hang")["last_match"]["result"]
                .as_str()
                .unwrap(),
            "did not finish",
        );
        all_end(&session);
        if background {
            assert_has(&session.stop().notice(), "did not finish in 2 s");
        }
    }
}

#[test]
fn a_hook_that_the_host_ends_takes_its_command_along_and_is_announced() {
    let session = Session::with("[[run]]\non = 'start'\nrun = 'hang'");
    session.script("~/bin/hang", HANG);
    let mut hook = session.command("session-start").spawn().unwrap();
    let payload = session
        .payload("claude", "SessionStart-startup")
        .to_string();
    hook.stdin
        .take()
        .unwrap()
        .write_all(payload.as_bytes())
        .unwrap();
    let state = tenter_lib::state::Store::in_home(&session.path("~/.tenter")).session("session");
    let marker = state.path(&format!("hooks-running/{}", hook.id()));
    eventually(|| session.path("~/ids").exists() && marker.metadata().is_ok_and(|it| it.len() > 0));
    assert_silent(&session.prompt("While it runs."));
    hook.kill().unwrap();
    hook.wait().unwrap();
    all_end(&session);
    assert_has(
        &session.prompt("After it.").notice(),
        "did not finish, because the host ended its hook",
    );
    assert_silent(&session.prompt("Once."));
}

#[test]
fn a_daemon_that_a_run_leaves_does_not_hold_the_hook() {
    let session = Session::with(
        "[[run]]\non = 'start'\nrun = 'sleep 600 & echo $! > ~/ids; echo up'\noutput = 'context'",
    );
    assert_has(&session.start("startup").context(), "\nup");
    let id = session.read("~/ids");
    assert!(is_alive(id.trim()));
    Command::new("kill").arg(id.trim()).status().unwrap();
}

#[test]
fn every_host_gives_the_same_event() {
    let session = Session::with("[[run]]\ncommand = 'make *'\nrun = 'cat > ~/event.json'");
    for host in ["claude", "codex", "copilot"] {
        session.before_shell(host, "make $(whoami)");
        let event: Value = serde_json::from_str(&session.read("~/event.json")).unwrap();
        let picked = ["on", "host", "kind", "command", "project"].map(|key| &event[key]);
        assert_eq!(
            json!(picked),
            json!(["command", host, "shell", "make $(whoami)", session.project])
        );
    }
}

#[test]
fn output_is_cut_redacted_and_kept_out_of_the_journal() {
    let session = Session::with("[[run]]\non = 'edited'\nrun = 'lint'");
    let token = ["ghp_", &"a1B2c3".repeat(6)].concat();
    session.script(
        "~/bin/lint",
        &format!(
            "seq 90000; printf '\\033[31merror\\033[0m: {token} in a.ts\\n'; seq 9000; exit 1"
        ),
    );
    let told = session.writes("a.ts", "a").context();
    assert!(told.len() < 4400 && !told.contains(&token), "{told}");
    assert_has(&told, "\nerror: ");
    assert!(told.ends_with("\n9000"));
    assert!(
        !session
            .read("~/.tenter/log/events.jsonl")
            .contains("in a.ts")
    );
}

#[test]
fn a_rewritten_file_is_named_and_not_formatted_again_for_the_next_call() {
    let session = Session::with("[[run]]\non = 'edited'\nrun = \"bash -c 'echo tidy >> {file}'\"");
    let told = session.writes("$(touch x).ts", "a\n").context();
    assert_eq!(
        told,
        "Tenter: $(touch x).ts was reformatted; read it again before editing it."
    );
    assert_silent(&session.runs("make-nothing", &[]));
    assert_eq!(session.read("$(touch x).ts"), "a\ntidy\n");
}

#[test]
fn an_agent_that_a_run_starts_runs_nothing() {
    let session = Session::with("[[run]]\non = 'stop'\nrun = 'review'");
    let (stop, payload) = (session.bin.join("stop"), session.payload("claude", "Stop"));
    session.write("~/stop.json", payload.to_string());
    session.script(
        "~/bin/review",
        &format!(
            "echo review >> ~/calls.log; '{}' < ~/stop.json",
            stop.display()
        ),
    );
    assert_silent(&session.stop());
    assert_eq!(session.calls(), ["review"]);
}

#[test]
fn an_untrusted_project_cannot_cut_the_users_checks_short() {
    let session = Session::untrusted("[workflow]\ncheck_timeout = '1s'");
    let users = "[workflow]\ncheck = ['sleep 2']";
    session.write("~/.tenter/config.toml", users);
    let waiting = session.tenter(&["trust", "--dry-run"]);
    assert_has(&waiting.stdout, "workflow.check_timeout = 1s");
    session.prompt("Change it.");
    session.writes("a.txt", "a");
    session.stop();
    assert_eq!(session.listed()[0]["last_match"]["result"], "passed");
}
