//! What `tenter log` shows in a terminal.

use std::io::{BufRead, BufReader};

use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter_tests::session::Session;
use tenter_tests::{Sandbox, journal};

/// A line of the project `shop`, at this UTC time of 1 March.
fn line(time: &str, event: &str, mut fields: Value) -> String {
    fields["ts"] = format!("2026-03-01T{time}.000Z").into();
    fields["event"] = event.into();
    fields["project"] = "/home/ann/shop".into();
    journal::line(&fields)
}

fn shell(time: &str, event: &str, command: &str) -> String {
    line(time, event, json!({ "tool": "Bash", "command": command }))
}

/// Eight hours ahead of UTC, so that midnight falls at 16:00. The commands are only data.
fn an_evening() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("TZ".into(), "CST-8".into()));
    let stopped = |command, status, rule| json!({ "tool": "Bash", "command": command, "status": status, "rule": rule });
    let edit = json!({ "tool": "Edit", "path": "/home/ann/shop/src/app.js" });
    let lines = [
        line("15:58:00", "session-start", json!({})),
        line("15:58:05", "prompt-submit", json!({})),
        shell("15:58:10", "pre-tool-use", "npm test"),
        line("15:58:11", "pre-tool-use", edit.clone()),
        line("15:58:12", "post-tool-use", edit),
        line(
            "15:58:13",
            "pre-tool-use",
            json!({ "tool": "Bash", "command": "npm test", "host": "codex", "session": "other" }),
        ),
        shell("15:58:30", "post-tool-use-failure", "npm test"),
        line(
            "15:59:00",
            "pre-tool-use",
            stopped("git reset --hard", "asked", "git.reset-hard"),
        ),
        shell("15:59:00", "permission-request", "git reset --hard"),
        shell("15:59:20", "post-tool-use", "git reset --hard"),
        line(
            "16:00:10",
            "pre-tool-use",
            stopped("rm -rf ~", "blocked", "files.delete-home"),
        ),
        shell("16:00:20", "pre-tool-use", "echo \u{1b}]0;title\u{7}"),
        line(
            "16:00:30",
            "stop",
            json!({ "status": "failed", "detail": "the disk is full" }),
        ),
    ];
    journal::append(&sandbox, &lines.concat());
    sandbox
}

#[test]
fn one_row_for_a_call_in_local_time() {
    assert_snapshot!(an_evening().in_terminal(&["log"]), @r"
    exit 0
    Sunday 2026-03-01 (UTC+08:00)
    23:58:00  shop  claude               start of session session
    23:58:05  shop  claude               prompt
    23:58:10  shop  claude  failed       $ npm test
    23:58:11  shop  claude  ran          Edit src/app.js
    23:58:13  shop  codex   passed       $ npm test
    23:59:00  shop  claude  asked, ran   $ git reset --hard  (git.reset-hard)
    Monday 2026-03-02 (UTC+08:00)
    00:00:10  shop  claude  stopped      $ rm -rf ~  (files.delete-home)
    00:00:20  shop  claude  passed       $ echo \u{1b}]0;title\u{7}
    00:00:30  shop  claude  hook failed  end of turn  (the disk is full)
    ");
}

#[test]
fn last_counts_rows_and_filters_choose_lines() {
    let sandbox = an_evening();
    assert_snapshot!(sandbox.in_terminal(&["log", "-n", "4"]), @r"
    exit 0
    Sunday 2026-03-01 (UTC+08:00)
    23:59:00  shop  claude  asked, ran   $ git reset --hard  (git.reset-hard)
    Monday 2026-03-02 (UTC+08:00)
    00:00:10  shop  claude  stopped      $ rm -rf ~  (files.delete-home)
    00:00:20  shop  claude  passed       $ echo \u{1b}]0;title\u{7}
    00:00:30  shop  claude  hook failed  end of turn  (the disk is full)
    ");
    assert_snapshot!(sandbox.in_terminal(&["log", "--status", "asked,blocked"]), @"
    exit 0
    Sunday 2026-03-01 (UTC+08:00)
    23:59:00  shop  claude  asked        $ git reset --hard  (git.reset-hard)
    Monday 2026-03-02 (UTC+08:00)
    00:00:10  shop  claude  stopped      $ rm -rf ~  (files.delete-home)
    ");
    assert_eq!(sandbox.in_terminal(&["log", "-n", "0"]).stdout, "");
}

#[test]
fn a_pipe_still_gets_every_line_in_utc() {
    let sandbox = an_evening();
    assert_snapshot!(sandbox.tenter(&["log", "--grep", "reset"]), @"
    exit 0
    2026-03-01T15:59:00.000Z claude   session  pre-tool-use          asked      100 µs  git.reset-hard  git reset --hard
    2026-03-01T15:59:00.000Z claude   session  permission-request    ok         100 µs  git reset --hard
    2026-03-01T15:59:20.000Z claude   session  post-tool-use         ok         100 µs  git reset --hard
    ");
    let args = ["log", "--json"];
    assert_eq!(sandbox.in_terminal(&args), sandbox.tenter(&args));
}

#[test]
fn the_real_hooks_lines_of_one_call_are_joined() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.shell("git status");
    session.write("src/new.js", "// new\n");
    assert_eq!(sandbox.journal().len(), 4);
    let screen = sandbox.in_terminal(&["log"]).stdout;
    let rows = screen
        .lines()
        .filter_map(|row| Some(row.split_once("  ")?.1));
    assert_snapshot!(rows.collect::<Vec<_>>().join("\n"), @"
    project  claude  ran          $ git status
    project  claude  ran          Write src/new.js
    ");
}

#[test]
fn more_calls_than_wait_for_their_end_are_all_shown() {
    let sandbox = Sandbox::new();
    let call =
        |n| ["pre-tool-use", "post-tool-use"].map(|it| shell("10:00:00", it, &format!("make {n}")));
    journal::append(&sandbox, &(0..2500).flat_map(call).collect::<String>());
    for (args, first) in [(&["log"][..], 0), (&["log", "-n", "1200"], 1300)] {
        let screen = sandbox.in_terminal(args).stdout;
        let rows = screen.lines().skip(1);
        let numbers = rows.map(|row| row.split_once("ran          $ make ").unwrap().1);
        assert!(numbers.map(|n| n.parse::<u32>().unwrap()).eq(first..2500));
    }
}

#[test]
fn follow_repeats_a_call_only_if_it_ends_badly() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("TZ".into(), "UTC0".into()));
    let starts = ["make", "make test"].map(|it| shell("10:00:00", "pre-tool-use", it));
    journal::append(&sandbox, &starts.concat());
    let mut terminal = sandbox.start_in_terminal(&["log", "--follow"]);
    let mut rows = BufReader::new(terminal.screen).lines().map(Result::unwrap);
    let mut shown: Vec<_> = rows.by_ref().take(3).collect();
    journal::append(&sandbox, &shell("10:00:01", "post-tool-use", "make"));
    journal::append(
        &sandbox,
        &shell("10:00:02", "post-tool-use-failure", "make test"),
    );
    shown.extend(rows.next());
    terminal.child.kill().unwrap();
    terminal.child.wait().unwrap();
    assert_snapshot!(shown.join("\n"), @"
    Sunday 2026-03-01 (UTC+00:00)
    10:00:00  shop  claude  passed       $ make
    10:00:00  shop  claude  passed       $ make test
    10:00:00  shop  claude  failed       $ make test
    ");
}
