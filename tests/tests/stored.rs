//! What earlier releases stored still opens. `tests/fixtures` has a home, with its project, for each
//! format version. Never edit one: add another.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use tenter_tests::{Sandbox, workspace_root};

const WRITTEN_ON: &str = "2026-12-25T";

fn home_of_version_1() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&workspace_root().join("tests/fixtures/v1"), "~", &sandbox);
    sandbox
}

/// Moves the files to the sandbox's home, and their times to today so that nothing has expired.
fn copy(folder: &Path, to: &str, sandbox: &Sandbox) {
    let today = jiff::Timestamp::now().strftime("%FT").to_string();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy(&entry.path(), &name, sandbox);
        } else {
            let text = fs::read_to_string(entry.path())
                .unwrap()
                .replace(WRITTEN_ON, &today);
            sandbox.write(
                &name,
                text.replace("/home/user", &sandbox.spelled(&sandbox.home)),
            );
        }
    }
}

#[test]
fn the_journal() {
    let sandbox = home_of_version_1();
    let log = sandbox.tenter(&["log", "--json"]);
    assert_eq!(
        (log.stdout.lines().count(), log.stderr.as_str()),
        (sandbox.journal().len(), "")
    );
    assert!(
        sandbox
            .tenter(&["log", "--status", "blocked"])
            .stdout
            .contains("git reset --hard")
    );
}

#[test]
fn the_settings() {
    let ran = home_of_version_1().before_shell("claude", "git reset --hard");
    assert_eq!(
        (ran.decision().as_str(), ran.notice().as_str()),
        ("deny", "")
    );
}

#[test]
fn a_checkpoint() {
    let sandbox = home_of_version_1();
    let mut start = sandbox.payload("claude", "SessionStart-compact");
    start["session_id"] = "fixture".into();
    let context = sandbox.hook("session-start", "claude", &start).context();
    assert!(
        context.contains("Plan the work.") && context.contains("Update docs"),
        "{context}"
    );
}

#[test]
fn a_plans_approval_and_audit_records() {
    let sandbox = home_of_version_1();
    let start = sandbox.hook(
        "session-start",
        "claude",
        &sandbox.payload("claude", "SessionStart-startup"),
    );
    assert!(start.context().contains("0 of 2 done; approved"), "{start}");
    assert!(
        sandbox
            .tenter(&["log", "--plan", "login"])
            .stdout
            .contains("op-799b3b2eb6")
    );
}

#[test]
fn the_wiring() {
    let sandbox = home_of_version_1();
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(
        sandbox.read("~/.claude/settings.json"),
        "{\n  \"model\": \"opus\"\n}\n"
    );
}
