use std::thread;

use serde_json::json;
use tenter_tests::{Sandbox, journal};

use crate::{assert_says, field, with_lines};

fn numbered(count: u64) -> Sandbox {
    with_lines(&(0..count).map(|us| json!({ "us": us })).collect::<Vec<_>>())
}

fn drained(sandbox: &Sandbox, args: &[&str]) -> Vec<serde_json::Value> {
    field(&sandbox.tenter(&[&["log", "--drain"], args].concat()), "us")
}

#[test]
fn each_collector_gets_each_line_once() {
    let sandbox = numbered(2);
    assert_eq!(drained(&sandbox, &[]), [0, 1]);
    journal::append(
        &sandbox,
        &journal::line(&json!({ "us": 2, "status": "failed" })),
    );
    assert_eq!(drained(&sandbox, &[]), [2]);
    assert!(drained(&sandbox, &[]).is_empty());
    assert_says(
        &sandbox.tenter(&["log", "--drain", "--status", "failed"]),
        2,
        "--collector",
    );
    assert_eq!(
        drained(&sandbox, &["--collector", "alerts", "--status", "failed"]),
        [2]
    );
    assert_eq!(field(&sandbox.tenter(&["log", "--json"]), "us"), [0, 1, 2]);
}

#[test]
fn output_that_fails_drains_nothing() {
    let sandbox = numbered(2);
    let read_only = std::fs::File::open(sandbox.path(".gitignore")).unwrap();
    let ran = sandbox.run(
        sandbox
            .command("tenter")
            .args(["log", "--drain"])
            .stdout(read_only),
        b"",
    );
    assert_says(&ran, 1, "stay for the next drain");
    assert_eq!(drained(&sandbox, &[]), [0, 1]);
}

#[cfg(unix)]
#[test]
fn only_the_batches_that_a_command_took_count() {
    let sandbox = numbered(5);
    let takes_one = "test ! -e taken && cat > taken";
    assert_says(
        &sandbox.tenter(&["log", "--drain", "--batch", "2", "--to", takes_one]),
        1,
        "exit status: 1",
    );
    assert_eq!(sandbox.read("taken").lines().count(), 2);
    assert_eq!(
        drained(&sandbox, &["--batch", "2", "--to", "cat"]),
        [2, 3, 4]
    );
    assert!(
        sandbox
            .tenter(&["log", "--drain", "--to", "exit 1"])
            .is_silent()
    );
}

#[test]
fn a_damaged_cursor_is_named_and_not_guessed_at() {
    let sandbox = numbered(1);
    sandbox.write("~/.tenter/log/drain/default.json", "{");
    assert_says(&sandbox.tenter(&["log", "--drain"]), 1, "default.json");
}

#[test]
fn nothing_is_lost_or_doubled_while_64_hooks_write_and_the_journal_rotates() {
    const CALLS: usize = 5;
    let sandbox = Sandbox::new();
    let ballast = journal::line(&json!({ "event": "stop", "detail": "x".repeat(600_000) }));
    let write = |writer: usize| {
        for call in 0..CALLS {
            sandbox
                .before_shell("claude", &format!("echo {writer}-{call}"))
                .succeeded();
            if (writer + call).is_multiple_of(5) {
                journal::append(&sandbox, &ballast);
            }
        }
    };
    let drain = || {
        let ran = sandbox.tenter(&[
            "log",
            "--drain",
            "--collector",
            "test",
            "--event",
            "pre-tool-use",
        ]);
        assert_eq!(ran.stderr, "");
        field(&ran, "command")
            .into_iter()
            .map(|command| command.as_str().unwrap().to_owned())
    };
    let mut got = Vec::new();
    thread::scope(|scope| {
        let writers: Vec<_> = (0..64)
            .map(|writer| scope.spawn(move || write(writer)))
            .collect();
        while !writers.iter().all(thread::ScopedJoinHandle::is_finished) {
            got.extend(drain());
        }
    });
    got.extend(drain());
    let mut wanted: Vec<_> = (0..64 * CALLS)
        .map(|index| format!("echo {}-{}", index / CALLS, index % CALLS))
        .collect();
    got.sort();
    wanted.sort();
    assert_eq!(got, wanted);
    assert!(sandbox.path("~/.tenter/log/events-000001.jsonl").exists());
}
