//! The entries that the first release wrote for each host, for the user and for a project.

use std::collections::BTreeSet;

use serde_json::Value;
use tenter_tests::{Ran, Sandbox};

use crate::{HOSTS, USERS_OWN, home};

const LOCAL: &str = ".claude/settings.local.json";

/// The hosts whose verdict at `stage` is one of `words`.
fn hosts_with(ran: &Ran, stage: &str, words: &[&str]) -> BTreeSet<String> {
    let verdicts: Vec<Value> = serde_json::from_value(ran.json()).unwrap();
    let fits = |it: &&Value| it["stage"] == stage && words.iter().any(|word| it["status"] == *word);
    let hosts = verdicts
        .iter()
        .filter(fits)
        .map(|it| it["host"].as_str().unwrap().into());
    hosts.collect()
}

#[track_caller]
fn assert_all(ran: &Ran, stage: &str, words: &[&str]) {
    let all = HOSTS.split(',').map(String::from).collect();
    assert_eq!(hosts_with(ran, stage, words), all, "{ran}");
}

fn files_that_call_tenter(sandbox: &Sandbox) -> Vec<String> {
    let files = tenter_tests::session::tree(&sandbox.home, false).into_iter();
    let outside = files.filter(|(path, _)| !path.starts_with(".tenter"));
    let calling =
        outside.filter(|(_, (_, bytes))| String::from_utf8_lossy(bytes).contains(".tenter/bin"));
    calling
        .map(|(path, _)| path.display().to_string())
        .collect()
}

/// Sessions that are open during an upgrade go on with the entries that they read at their start.
#[test]
fn the_old_entries_run_the_new_executables() {
    assert_all(
        &home::unpack().tenter(&["smoke", "--json"]),
        "smoke",
        &["ok"],
    );
}

#[test]
fn the_old_entries_are_no_fault_even_in_a_file_that_was_edited_since() {
    let sandbox = home::unpack();
    let edited =
        sandbox
            .read(LOCAL)
            .replacen('{', r#"{"permissions": {"allow": ["Bash(ls)"]},"#, 1);
    sandbox.write(LOCAL, edited);
    let status = sandbox.tenter(&["status", "--json"]);
    assert_all(status.succeeded(), "status", &["wired", "degraded"]);
}

#[test]
fn old_entries_that_were_damaged_are_a_fault() {
    for (from, to) in [
        (r#""timeout": 10"#, r#""timeout": 1"#),
        ("PreToolUse", "Unknown"),
    ] {
        let sandbox = home::unpack();
        sandbox.write(LOCAL, sandbox.read(LOCAL).replace(from, to));
        let status = sandbox.tenter(&["status", "--host", "claude"]);
        assert!(status.stdout.starts_with("status=failed"), "{status}");
    }
}

/// `install` is the whole upgrade, even in a project that was wired on its own.
#[test]
fn install_upgrades_every_host_and_uninstall_gives_the_files_back() {
    let sandbox = home::unpack();
    let wired = files_that_call_tenter(&sandbox);
    let install = sandbox.tenter(&["install", "--json"]);
    assert_all(install.succeeded(), "status", &["wired", "degraded"]);
    assert_all(&install, "smoke", &["ok"]);
    assert_eq!(files_that_call_tenter(&sandbox), wired);

    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(files_that_call_tenter(&sandbox), [""; 0]);
    assert_eq!(sandbox.read("~/.claude/settings.json"), USERS_OWN);
}

#[test]
fn renewing_is_offered_for_a_projects_old_entries_and_repair_does_it() {
    let sandbox = home::unpack();
    sandbox.tenter(&["install", "--host", "claude"]).succeeded();
    insta::assert_snapshot!(sandbox.in_terminal(&["status", "--host", "claude"]), @"
    exit 0
    Host         State      Hooks in
    Claude Code  protected  ~/.claude/settings.json, .claude/settings.local.json

    Claude Code
      The entries in ~/project/.claude/settings.local.json are out of date. They
      still run, but may cut long hooks short and miss some tools. `tenter repair`
      renews them.

    You are protected in Claude Code.
    Next: run `tenter repair`.
    ");
    sandbox.tenter(&["repair"]);
    let status = sandbox.tenter(&["status"]);
    assert!(
        !status.succeeded().stdout.contains("out of date"),
        "{status}"
    );
}
