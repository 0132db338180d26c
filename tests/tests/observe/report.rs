use serde_json::{Value, json};
use tenter_tests::{Sandbox, journal};

use crate::{HOSTILE, assert_inert, assert_says, with_lines};

fn figures(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox
        .tenter(&[&["report", "--json"], args].concat())
        .succeeded()
        .json()
}

#[test]
fn latency_is_by_nearest_rank_and_only_of_hooks() {
    let mut lines: Vec<_> = (1..=200).rev().map(|us| json!({ "us": us })).collect();
    lines.push(json!({ "event": "memory-delivery", "us": 5_000_000 }));
    assert_eq!(
        figures(&with_lines(&lines), &[])["latency"]["hooks"],
        json!([{ "name": "pre-tool-use", "runs": 200, "p1": 2, "p25": 50, "p50": 100, "p75": 150, "p99": 198, "max": 200 }])
    );
}

#[test]
fn stops_are_counted_by_rule_within_the_filter() {
    let stop = |rule, status, host| json!({ "rule": rule, "status": status, "host": host, "command": status });
    let sandbox = with_lines(&[
        stop("a", "blocked", "claude"),
        stop("b", "asked", "claude"),
        stop("b", "ok", "claude"),
        stop("a", "blocked", "codex"),
    ]);
    assert_eq!(
        figures(&sandbox, &["--host", "claude"])["stops"],
        json!([
            { "rule": "b", "blocked": 0, "asked": 1, "waived": 1, "latest": "ok" },
            { "rule": "a", "blocked": 1, "asked": 0, "waived": 0, "latest": "blocked" },
        ])
    );
}

#[test]
fn a_long_timeline_keeps_its_stops_and_accounts_for_the_rest() {
    let mut lines = vec![json!({}); 500];
    lines[3] = json!({ "status": "blocked" });
    let session = figures(&with_lines(&lines), &[])["sessions"][0].take();
    let rows = session["rows"].as_array().unwrap();
    let skipped: u64 = rows
        .iter()
        .map(|row| row["skipped"].as_u64().unwrap())
        .sum();
    assert_eq!(
        (&rows[0]["status"], &rows[0]["skipped"]),
        (&json!("blocked"), &json!(3))
    );
    assert_eq!(
        (rows.len() as u64 + skipped, &session["events"]),
        (500, &json!(500))
    );
}

#[test]
fn many_sessions_are_all_counted_and_the_latest_shown() {
    let session = |index: u32| json!({ "session": format!("s{index}"), "ts": format!("{}-01-01T00:00:00.000Z", 2000 + index) });
    let report = figures(
        &with_lines(&(0..600).map(session).collect::<Vec<_>>()),
        &["--sessions", "2"],
    );
    let shown: Vec<_> = report["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|session| &session["id"])
        .collect();
    assert_eq!(shown, ["s599", "s598"]);
    assert_eq!(report["totals"]["sessions"], 600);
    let bars = report["activity"]["bars"].as_array().unwrap();
    assert_eq!(
        bars.iter()
            .map(|bar| bar["events"].as_u64().unwrap())
            .sum::<u64>(),
        600
    );
}

#[test]
fn no_field_of_a_record_becomes_markup() {
    let every_field = |mut line: Value| {
        for key in [
            "host", "session", "project", "tool", "command", "path", "rule", "skill", "detail",
        ] {
            line[key] = json!(format!("\"><img> {HOSTILE}"));
        }
        line
    };
    let sandbox = with_lines(
        &[
            json!({ "kind": "skill", "event": "skill-start" }),
            json!({ "status": "blocked" }),
            json!({ "status": "failed", "event": HOSTILE }),
            json!({ "status": "failed", "ts": "<img>" }),
            json!({ "event": "session-end" }),
        ]
        .map(every_field),
    );
    let page = sandbox
        .tenter(&["report", "--output", "-"])
        .succeeded()
        .stdout
        .clone();
    assert!(
        page.contains("img src=x onerror") && !page.contains("<img") && !page.contains("<script")
    );
    assert_inert(&page);
}

#[test]
fn an_empty_journal_gives_a_page_that_points_to_doctor() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.tenter(&["report"]), 0, "Wrote 0 events");
    assert!(
        sandbox
            .read("~/.tenter/report.html")
            .contains("tenter doctor")
    );
    journal::fill(&sandbox, 1500);
    assert_says(
        &sandbox.tenter(&["report", "-o", "out/r.html"]),
        0,
        "Wrote 1,500 events",
    );
    assert_says(
        &sandbox.tenter(&["report", "-o", "src"]),
        1,
        "cannot write src",
    );
}
