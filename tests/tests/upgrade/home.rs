//! Packs a sandbox's files into one fixture, and unpacks them into another sandbox.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tenter_lib::text::sha256_hex;
use tenter_tests::session::tree;
use tenter_tests::{HOOKS, Sandbox};

use crate::fixture;

const LEDGER: &str = "~/.tenter/state/wired.json";

/// The day to which an unpacked home's times are moved: none has expired, and none is in the future.
pub fn yesterday() -> Timestamp {
    Timestamp::now() - Duration::from_hours(24)
}

/// Each placeholder in the fixture, with its value in a home that was written on `day`.
fn placeholders(sandbox: &Sandbox, day: Timestamp) -> [(&'static str, String); 4] {
    let project = sandbox.spelled(&sandbox.project);
    let hash = tenter_lib::state::file_name;
    [
        ("/home/user", sandbox.spelled(&sandbox.home)),
        ("PROJECT_HASH", hash(&project)),
        ("REPOSITORY_HASH", hash(&format!("{project}/.git"))),
        ("THAT_DAY_T", day.strftime("%FT").to_string()),
    ]
}

pub fn with_placeholders(sandbox: &Sandbox, day: Timestamp, text: &str) -> String {
    let pairs = placeholders(sandbox, day);
    pairs
        .iter()
        .fold(text.into(), |text, (name, value)| text.replace(value, name))
}

/// Leaves out the executables and the one binary file, which `stored.rs` opens.
pub fn pack(sandbox: &Sandbox) {
    let mut files = BTreeMap::new();
    for (path, (_, bytes)) in tree(&sandbox.home, false) {
        if !path.starts_with(".tenter/bin") && !path.ends_with("seen-v1") {
            files.insert(
                format!("~/{}", path.display()),
                String::from_utf8(bytes).unwrap(),
            );
        }
    }
    let excluded = "~/project/.git/info/exclude";
    files.insert(excluded.into(), sandbox.read(excluded));
    // The ledger holds a digest of each wired file, which changes with the paths in that file.
    let mut ledger = files[LEDGER].clone();
    for (name, text) in &files {
        ledger = ledger.replace(&sha256_hex(text), &format!("DIGEST({name})"));
    }
    files.insert(LEDGER.into(), ledger);
    let text = serde_json::to_string_pretty(&json!(files)).unwrap();
    fs::write(
        fixture("home.json"),
        with_placeholders(sandbox, Timestamp::now(), &text) + "\n",
    )
    .unwrap();
}

/// The first release's files, with the executables under test in place of its own.
pub fn unpack() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut text = fs::read_to_string(fixture("home.json")).unwrap();
    for (name, value) in placeholders(&sandbox, yesterday()) {
        text = text.replace(name, &value);
    }
    let files: BTreeMap<String, String> = serde_json::from_str(&text).unwrap();
    let mut ledger = files[LEDGER].clone();
    for (name, text) in &files {
        sandbox.write(name, text);
        ledger = ledger.replace(&format!("DIGEST({name})"), &sha256_hex(text));
    }
    sandbox.write(LEDGER, ledger);
    sandbox.write("~/.tenter/bin/.version", env!("CARGO_PKG_VERSION"));
    for name in HOOKS.iter().chain(&["tenter"]) {
        let (from, to) = (
            sandbox.bin.join(name),
            sandbox.path("~/.tenter/bin").join(name),
        );
        fs::hard_link(&from, &to)
            .or_else(|_| fs::copy(&from, &to).map(drop))
            .unwrap();
    }
    sandbox
}

#[test]
fn a_session_goes_on_where_it_stood() {
    let sandbox = unpack();
    let context =
        crate::with_transcript(&sandbox, "session-start", "SessionStart-compact").context();
    for part in [
        "Limit the logins.",
        "git push --force",
        "0 of 1 done; approved",
    ] {
        assert!(context.contains(part), "no {part} in {context}");
    }
    // The trusted formatter runs, and the trusted check and the approval let the plan be accepted.
    let session = tenter_tests::session::Session::new(&sandbox);
    session.write("src/app.js", "// again\n");
    assert_eq!(sandbox.read("src/app.js"), "// again\n// formatted\n");
    session.write(
        crate::PLAN,
        &sandbox.read(crate::PLAN).replace("[ ]", "[x]"),
    );
    let stop = session.stop();
    assert!(stop.notice().contains("login is accepted"), "{stop}");
    assert!(sandbox.path("checked.log").exists());
    let is_clean = |line: &Value| {
        ["ok", "asked", "blocked"]
            .iter()
            .any(|it| line["status"] == *it)
    };
    let journal = sandbox.journal();
    let new_lines = journal.iter().filter(|line| line["session"] == "session");
    assert!(new_lines.clone().all(is_clean), "{journal:#?}");
}

#[test]
fn nothing_waits_for_trust_again_and_no_setting_is_left_out() {
    let sandbox = unpack();
    let rules = sandbox.tenter(&["rules"]);
    assert_eq!(rules.succeeded().stderr, "");
    assert!(sandbox.before_shell("claude", "npm publish").is_silent());
}
