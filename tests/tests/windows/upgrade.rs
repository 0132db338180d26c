//! Replacing files that are in use.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use tenter_tests::Sandbox;

use crate::{DESTRUCTIVE, assert_stopped, shells};

fn cmd_exe() -> PathBuf {
    let windows = std::env::var_os("SYSTEMROOT").map(PathBuf::from);
    let windows =
        windows.unwrap_or_else(|| tenter_tests::runner::wine_prefix().join("drive_c/windows"));
    windows.join("system32/cmd.exe")
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn an_upgrade_replaces_a_hook_that_is_running() {
    let mut sandbox = Sandbox::new();
    sandbox.tenter(&["install"]).succeeded();
    let bin = sandbox.path("~/.tenter/bin");
    let files = || bin.read_dir().unwrap().count();
    let installed = files();

    // A real hook would end at its deadline, so cmd stands for the old version.
    let hook = bin.join("pre-tool-use.exe");
    fs::copy(cmd_exe(), &hook).unwrap();
    let mut old = shells::direct(&sandbox, &sandbox.spelled(&hook));
    let mut old = old.args(["/k", "echo started"]).spawn().unwrap();
    let mut output = BufReader::new(old.stdout.take().unwrap()).lines();
    assert!(output.any(|line| line.unwrap().contains("started")));

    let upgraded = sandbox.tenter(&["install"]);
    let was_running = old.try_wait().unwrap().is_none();
    drop(old.stdin.take());
    old.wait().unwrap();
    upgraded.succeeded();
    assert!(was_running);

    sandbox.bin.clone_from(&bin);
    assert_stopped(&sandbox.before_shell("claude", DESTRUCTIVE));
    sandbox.tenter(&["install"]).succeeded();
    assert_eq!(files(), installed, "the old file is swept up");
}
