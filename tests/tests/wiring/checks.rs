use tenter_tests::{Ran, Sandbox};

use crate::{CLAUDE, installed};

#[track_caller]
fn assert_verdict(ran: &Ran, code: i32, first_line: &str, detail: &str) {
    assert_eq!(
        (ran.code, ran.stdout.lines().next()),
        (Some(code), Some(first_line)),
        "{ran}"
    );
    assert!(ran.stdout.contains(detail), "{ran}");
}

fn executable(sandbox: &Sandbox, name: &str) -> std::path::PathBuf {
    let files = sandbox
        .path("~/.tenter/bin")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files
        .into_iter()
        .find(|file| file.file_stem().is_some_and(|stem| stem == name))
        .unwrap()
}

#[test]
fn status_tells_wired_from_unwired() {
    let sandbox = installed("claude");
    assert_verdict(
        &sandbox.tenter(&["status"]),
        0,
        "status=wired stage=status host=claude",
        "entries in",
    );
    assert_verdict(
        &sandbox.tenter(&["status", "--host", "codex"]),
        1,
        "status=unwired stage=status host=codex",
        "tenter install",
    );
}

#[test]
fn codex_trust_is_left_to_the_user_and_reported() {
    let sandbox = installed("codex");
    assert!(!sandbox.path("~/.codex/config.toml").exists());
    assert_verdict(
        &sandbox.tenter(&["status"]),
        0,
        "status=degraded stage=status host=codex",
        "not trusted yet",
    );
}

#[test]
fn disabled_hooks_are_reported() {
    let sandbox = installed("claude");
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    assert_verdict(
        &sandbox.tenter(&["status"]),
        0,
        "status=degraded stage=status host=claude",
        "disableAllHooks",
    );
}

#[test]
fn a_lost_entry_fails_status() {
    let sandbox = installed("claude");
    let mut config = crate::json(&sandbox, CLAUDE);
    config["hooks"].as_object_mut().unwrap().remove("Stop");
    sandbox.write(CLAUDE, config.to_string());
    assert_verdict(
        &sandbox.tenter(&["status"]),
        1,
        "status=failed stage=status host=claude",
        "Stop has no entry",
    );
}

#[test]
fn a_missing_executable_fails_status_and_smoke_until_the_next_install() {
    let sandbox = installed("claude");
    std::fs::remove_file(executable(&sandbox, "stop")).unwrap();
    assert_verdict(
        &sandbox.tenter(&["status"]),
        1,
        "status=failed stage=status host=claude",
        "is missing",
    );
    assert_verdict(
        &sandbox.tenter(&["smoke"]),
        1,
        "status=failed stage=smoke host=claude",
        "Stop: cannot start",
    );
    sandbox.tenter(&["install"]).succeeded();
}

#[test]
fn smoke_notices_an_entry_that_runs_but_does_not_guard() {
    let sandbox = installed("claude");
    std::fs::copy(
        executable(&sandbox, "post-tool-use"),
        executable(&sandbox, "pre-tool-use"),
    )
    .unwrap();
    assert_verdict(
        &sandbox.tenter(&["smoke"]),
        1,
        "status=failed stage=smoke host=claude",
        "no refusal",
    );
}

#[test]
fn scan_finds_failed_runs() {
    let sandbox = installed("claude");
    assert_verdict(
        &sandbox.tenter(&["scan"]),
        0,
        "status=clean stage=scan host=claude",
        "none failed",
    );
    sandbox.run(&mut sandbox.command("stop"), b"{");
    assert_verdict(
        &sandbox.tenter(&["scan"]),
        1,
        "status=errors stage=scan host=claude",
        "stop: 1 failed",
    );
}

#[test]
fn another_wired_version_is_warned_of() {
    let sandbox = installed("claude");
    assert_eq!(sandbox.tenter(&["status"]).stderr, "");
    sandbox.write("~/.tenter/bin/.version", "0.0.1");
    assert!(
        sandbox
            .tenter(&["status"])
            .stderr
            .contains("the hosts run Tenter 0.0.1")
    );
}

#[test]
fn the_demo_shows_real_verdicts_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let ran = sandbox.tenter(&["demo"]);
    let verdicts: Vec<_> = ran
        .succeeded()
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("tenter  "))
        .collect();
    assert_eq!(
        verdicts,
        [
            "lets it pass",
            "lets it pass",
            "asks the user",
            "denies it",
            "lets it pass"
        ]
    );
    assert!(!sandbox.path("~/.tenter").exists());
}
