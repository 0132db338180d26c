use std::collections::BTreeSet;
use std::thread;

use serde_json::Value;
use tenter_tests::Sandbox;

use crate::scale;

const AT_ONCE: usize = 64;

#[test]
fn no_line_is_lost_torn_or_doubled_under_rotation_and_drain() {
    let each = scale(640, 100_000).div_ceil(AT_ONCE);
    let sandbox = Sandbox::new();
    // Nearly full, so that the quick run rotates too.
    sandbox.write(
        "~/.tenter/log/events.jsonl",
        "\n".repeat((16 << 20) - 50_000),
    );
    let drain = || {
        let ran = sandbox.tenter(&["log", "--drain"]);
        assert_eq!(ran.succeeded().stderr, "");
        ran.stdout
    };
    let mut drained = String::new();
    thread::scope(|scope| {
        let sandbox = &sandbox;
        let write = move |writer| {
            for number in 0..each {
                assert!(
                    sandbox
                        .before_shell("claude", &format!("echo {writer} {number}"))
                        .is_silent()
                );
            }
        };
        let writers: Vec<_> = (0..AT_ONCE)
            .map(|writer| scope.spawn(move || write(writer)))
            .collect();
        while !writers.iter().all(thread::ScopedJoinHandle::is_finished) {
            drained += &drain();
        }
    });
    drained += &drain();

    assert!(sandbox.path("~/.tenter/log/events-000001.jsonl").exists());
    for lines in [drained, sandbox.tenter(&["log", "--json"]).stdout] {
        let command = |line| serde_json::from_str::<Value>(line).unwrap()["command"].to_string();
        let distinct: BTreeSet<_> = lines.lines().map(command).collect();
        assert_eq!(
            (lines.lines().count(), distinct.len()),
            (each * AT_ONCE, each * AT_ONCE)
        );
    }
}
