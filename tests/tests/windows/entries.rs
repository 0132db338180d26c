//! Entries, run exactly as `tenter install` wrote them.

use std::process::Command;

use tenter_tests::Sandbox;

use crate::{DESTRUCTIVE, assert_stopped, guard_entry, shells};

type Shell = fn(&Sandbox, &str) -> Command;

fn entries_start(user: &str, codex_shells: &[Shell]) {
    let sandbox = Sandbox::in_users_folder(user);
    let stops = |host, command: &mut Command| {
        let payload = sandbox.shell_payload(host, DESTRUCTIVE).to_string();
        assert_stopped(&sandbox.run(command, payload.as_bytes()));
    };

    let claude = guard_entry(&sandbox, "claude", "~/.claude/settings.json");
    let arguments: Vec<String> = serde_json::from_value(claude["args"].clone()).unwrap();
    let program = claude["command"].as_str().unwrap();
    stops("claude", shells::direct(&sandbox, program).args(arguments));
    sandbox.tenter(&["smoke", "--host", "claude"]).succeeded();

    let codex = guard_entry(&sandbox, "codex", "~/.codex/hooks.json");
    let line = |key: &str| codex[key].as_str().unwrap();
    stops("codex", &mut shells::git_bash(&sandbox, line("command")));
    for shell in codex_shells {
        stops("codex", &mut shell(&sandbox, line("commandWindows")));
    }
    assert_eq!(sandbox.journal().len(), 2 + codex_shells.len());
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn entries_start_from_a_home_with_a_space() {
    entries_start("Some User", &[shells::powershell, shells::cmd]);
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn entries_start_from_a_chinese_home() {
    entries_start("张三", &[shells::powershell, shells::cmd]);
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn entries_start_from_a_home_with_punctuation() {
    entries_start("Zoë O'Neil (work)", &[shells::powershell, shells::cmd]);
}

/// No one line keeps these from both PowerShell and cmd, and Codex prefers PowerShell.
#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn entries_start_from_a_home_that_looks_like_variables() {
    entries_start("$user 100%", &[shells::powershell]);
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn tenter_is_reachable_by_name_from_a_chinese_home() {
    let mut sandbox = Sandbox::in_users_folder("李 四");
    let folder = sandbox.spelled(&sandbox.home.join("bin"));
    let variable = if cfg!(windows) { "PATH" } else { "WINEPATH" };
    sandbox.env.push((variable.into(), folder));
    sandbox.tenter(&["install"]).succeeded();
    let ran = sandbox.run(&mut shells::cmd(&sandbox, "tenter --version"), b"");
    assert_eq!(
        ran.stdout.trim(),
        concat!("tenter ", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
#[cfg(not(windows))]
#[ignore = "needs Wine"]
fn the_prefix_holds_no_unix_shell() {
    let sandbox = Sandbox::new();
    let starts = |line| sandbox.run(&mut shells::cmd(&sandbox, line), b"").code == Some(0);
    assert!(starts("cmd /c exit 0"));
    assert!(!starts("bash -c exit") && !starts("sh -c exit"));
}
