use serde_json::json;
use tenter_tests::Sandbox;

use crate::{HOSTILE, assert_inert, assert_says, with_lines};

fn names(sandbox: &Sandbox, args: &[&str]) -> Vec<(String, u64)> {
    let report = sandbox
        .tenter(&[&["errors", "--json"], args].concat())
        .succeeded()
        .json();
    let groups = report["errors"].as_array().unwrap().iter();
    groups
        .map(|group| {
            (
                group["name"].as_str().unwrap().into(),
                group["count"].as_u64().unwrap(),
            )
        })
        .collect()
}

fn failed_twice() -> Sandbox {
    let sandbox = Sandbox::new();
    for payload in ["{\"a\" 1}", "{\"longer\" 1}"] {
        sandbox.run(&mut sandbox.command("stop"), payload.as_bytes());
    }
    sandbox
}

#[test]
fn repeats_of_a_failure_share_a_page_on_every_machine() {
    let sandbox = failed_twice();
    assert!(!sandbox.path("~/.tenter/errors").exists());
    let groups = names(&sandbox, &[]);
    let [(name, 2)] = groups.as_slice() else {
        panic!("{groups:?}")
    };
    assert!(
        sandbox
            .read(&format!("~/.tenter/errors/{name}.md"))
            .starts_with(&format!("# {name}\n"))
    );
    assert!(
        sandbox
            .read("~/.tenter/errors/ERROR_INDEX.md")
            .contains(&format!("[{name}]({name}.md): 2×"))
    );
    assert_eq!(names(&failed_twice(), &[]), groups);
}

#[test]
fn host_event_and_cause_tell_failures_apart() {
    let failed = |host, event, detail| json!({ "status": "failed", "host": host, "event": event, "detail": detail });
    let sandbox = with_lines(&[
        failed("claude", "stop", "full"),
        failed("codex", "stop", "full"),
        failed("claude", "pre-compact", "full"),
        failed("claude", "stop", "locked"),
        json!({ "status": "degraded", "detail": "slow" }),
    ]);
    let counts =
        [&[][..], &["--degraded"], &["--host", "codex"]].map(|args| names(&sandbox, args).len());
    assert_eq!(counts, [4, 5, 1]);
}

#[test]
fn a_page_holds_no_secret_and_no_markup_of_the_users() {
    let sandbox = Sandbox::new();
    let home = sandbox.spelled(&sandbox.home);
    let detail = format!("cannot read {home}/x with API_TOKEN=hunter2hunter2\n# heading");
    tenter_tests::journal::append(
        &sandbox,
        &tenter_tests::journal::line(
            &json!({ "status": "failed", "detail": detail, "command": HOSTILE }),
        ),
    );
    let (name, _) = names(&sandbox, &["--output", "pages"]).remove(0);
    let page = sandbox.read(&format!("pages/{name}.md"));
    assert!(
        page.contains(r"  - About: `` echo '</code><img src=x onerror=alert(1)>' `x` \u{1b}]0;"),
        "{page}"
    );
    for text in [page, sandbox.read("pages/ERROR_INDEX.md")] {
        assert!(
            text.contains("cannot read ~/x with API_TOKEN=[redacted]"),
            "{text}"
        );
        assert!(
            !text.contains("hunter") && !text.contains(&home) && !text.contains("\n# heading"),
            "{text}"
        );
        assert_inert(&text);
    }
}

#[cfg(unix)]
#[test]
fn each_page_is_published_and_a_refusal_is_reported() {
    let sandbox = failed_twice();
    let (name, _) = names(&sandbox, &[]).remove(0);
    let wiki = r#"cmp - "$TENTER_PAGE_FILE" && echo "$TENTER_PAGE" >> published"#;
    sandbox.tenter(&["errors", "--publish", wiki]).succeeded();
    assert_eq!(sandbox.read("published"), format!("{name}\nERROR_INDEX\n"));
    assert_says(
        &sandbox.tenter(&["errors", "--publish", "exit 3"]),
        1,
        "ERROR_INDEX is written but not published",
    );
}

#[test]
fn with_no_failure_nothing_is_written_or_published() {
    let sandbox = with_lines(&[json!({})]);
    assert_says(
        &sandbox.tenter(&["errors", "--publish", "exit 1"]),
        0,
        "No failure",
    );
    assert!(!sandbox.path("~/.tenter/errors").exists());
}
