use std::fs::File;
use std::io::Write;

use tenter_tests::Sandbox;

use crate::{EVENTS, WIPES_HOME, statuses};

#[track_caller]
fn assert_hooks_answer_and_the_guard_stops(sandbox: &Sandbox) {
    for (hook, name) in EVENTS {
        let ran = sandbox.hook(hook, "claude", &sandbox.payload("claude", name));
        assert_eq!(
            (ran.decision().as_str(), ran.stderr.as_str()),
            ("pass", ""),
            "{hook}"
        );
    }
    assert_eq!(
        sandbox.before_shell("claude", WIPES_HOME).decision(),
        "deny"
    );
}

#[test]
fn a_tenter_home_that_cannot_be_written() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter", "a file, which not even root can write into");
    assert_hooks_answer_and_the_guard_stops(&sandbox);
}

#[test]
fn no_home_at_all() {
    let mut sandbox = Sandbox::new();
    sandbox
        .env
        .extend(["HOME", "USERPROFILE"].map(|name| (name.into(), String::new())));
    assert_hooks_answer_and_the_guard_stops(&sandbox);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn unreadable_state_is_journalled() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter/state", "a file where a folder should be");
    assert_hooks_answer_and_the_guard_stops(&sandbox);
    assert_eq!(statuses(&sandbox)[..EVENTS.len()], ["failed"; EVENTS.len()]);
}

#[test]
fn a_lock_that_is_never_released() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter/state/seen-v1", "");
    let held = File::open(sandbox.path("~/.tenter/state/seen-v1")).unwrap();
    held.lock().unwrap();
    assert_eq!(
        sandbox.before_shell("claude", WIPES_HOME).decision(),
        "deny"
    );
    assert_eq!(statuses(&sandbox), ["blocked"]);
}

#[test]
fn a_host_that_stopped_listening() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("pre-tool-use").spawn().unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(
            sandbox
                .shell_payload("claude", WIPES_HOME)
                .to_string()
                .as_bytes(),
        )
        .unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(statuses(&sandbox), ["blocked"]);
}

#[test]
#[cfg(unix)]
fn pipes_where_files_should_be() {
    let sandbox = Sandbox::new();
    for name in [
        "~/.tenter/config.toml",
        "~/.tenter/log/events.jsonl",
        "~/.tenter/state/seen-v1",
        ".tenter/config.toml",
    ] {
        std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
        assert!(
            std::process::Command::new("mkfifo")
                .arg(sandbox.path(name))
                .status()
                .unwrap()
                .success()
        );
    }
    assert_hooks_answer_and_the_guard_stops(&sandbox);
}
