//! `tenter hooks`, and the user's entries in `tenter check`.

use insta::assert_snapshot;
use serde_json::json;

use crate::session::{PROJECT, Session, assert_has, assert_refused};

const SETTINGS: &str = "\
[[rule]]\nname = 'pnpm'\ncommand = 'npm *'\ndo = 'steer'\nsay = 'Use pnpm.'
[[rule]]\ncommand = 'make test'\ndo = 'allow'
[[run]]\ncommand = 'git push *'\nrun = 'typecheck'
[[run]]\non = 'failed'\nrun = 'missing'\n";

#[test]
fn the_list_says_what_cannot_fire_and_why() {
    let session = Session::untrusted(SETTINGS).with_tools(&["typecheck"]);
    session.tenter(&["install", "--host", "claude,codex"]);
    assert_snapshot!(session.tenter(&["hooks"]), @r#"
    exit 0
    rule.pnpm  ~/project/.tenter/config.toml:2
      do = "steer", on = "command", command = "npm *"
      has not matched yet
    rule.make test  ~/project/.tenter/config.toml:7  waits for `tenter trust`
      do = "allow", on = "command", command = "make test"
      has not matched yet
      cannot fire on codex: an approval there would also let the command out of its sandbox
    run.typecheck  ~/project/.tenter/config.toml:10  waits for `tenter trust`
      run = "typecheck", on = "command", command = "git push *"
      has not matched yet
    run.missing  ~/project/.tenter/config.toml:13  waits for `tenter trust`
      run = "missing", on = "failed"
      has not matched yet
      cannot fire on codex: it does not report that a call has failed
      `missing` is not found from here
    --- stderr
    warning: entries may not fire on Codex, or be cut short; `tenter status --host codex` says why
    warning: this project's settings that run commands or loosen the guard are not in effect; `tenter trust --dry-run` lists them
    "#);
    session.tenter(&["trust"]);
    session.shell("git push");
    let last = &session.listed()[2]["last_match"];
    assert!(last["result"] == "passed" && last["ms"].is_u64(), "{last}");
}

#[test]
fn check_tries_the_rules_and_starts_nothing() {
    let session = Session::with(SETTINGS).with_tools(&["typecheck"]);
    let check = |command| session.tenter(&["check", command]).to_string();
    assert_eq!(
        check("npm t && git push"),
        "exit 1\nsteer  rule.pnpm\nUse pnpm.\nrun  run.typecheck: typecheck\n"
    );
    assert_eq!(check("make test"), "exit 0\nallow  rule.make test\n");
    assert_eq!(
        session.tenter(&["check", "--json", "npm t"]).json()["verdict"],
        "steer"
    );
    assert!(session.calls().is_empty() && session.listed()[0]["last_match"].is_null());
}

#[test]
fn init_proposes_entries_that_work_and_keeps_what_is_there() {
    let session = Session::untrusted("# Ours\r\n[guard]\r\nprotected_paths = ['data']");
    let manifest =
        json!({ "devDependencies": { "prettier": "3" }, "scripts": { "test": "vitest" } });
    session.write("package.json", manifest.to_string());
    session.write("pnpm-lock.yaml", "");
    session.write("packages/ui/package.json", manifest.to_string());
    session.write(
        "api/pyproject.toml",
        "[tool.ruff]\n[tool.isort]\nprofile = 'black'",
    );
    session.write("api/uv.lock", "");
    let script =
        json!([{ "matcher": "Edit", "hooks": [{ "type": "command", "command": "sh format.sh" }] }]);
    session.write(
        ".claude/settings.json",
        json!({ "hooks": { "PostToolUse": script } }).to_string(),
    );
    session.tenter(&["install", "--host", "claude"]);

    let before = session.read(PROJECT);
    let rehearsed = session.tenter(&["hooks", "init", "--dry-run"]);
    assert!(
        rehearsed
            .stdout
            .ends_with("# ~/project/.claude/settings.json\n#   PostToolUse (Edit): sh format.sh\n"),
        "{rehearsed}"
    );
    assert!(!rehearsed.stdout.contains("SessionStart") && session.read(PROJECT) == before);

    assert_has(
        &session.tenter(&["hooks", "init"]).stdout,
        "run `tenter trust`",
    );
    let written = session.read(PROJECT);
    assert!(written.starts_with(&before) && !written.replace("\r\n", "").contains('\n'));
    let names: Vec<_> = session
        .listed()
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["name"].clone())
        .collect();
    assert_eq!(
        names,
        [
            "rule.pnpm",
            "run.prettier",
            "run.js-checks",
            "run.api/ruff-format",
            "run.api/ruff-check"
        ]
    );
    session.tenter(&["hooks", "init"]).succeeded();
    assert_eq!(session.read(PROJECT), written);

    session.tenter(&["trust"]).succeeded();
    let session = session.with_tools(&["uv"]);
    assert_refused(&session.shell("npm install x"), "uses pnpm");
    session.writes("api/app/a.py", "a");
    assert_eq!(
        session.calls()[0],
        "uv run ruff format --force-exclude app/a.py"
    );
}

#[test]
fn the_skills_examples_make_a_draft_that_is_accepted() {
    let session = Session::untrusted("");
    let skill = session.tenter(&["hooks", "skill"]).stdout;
    let blocks = skill
        .split("```toml")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    session.write("draft.toml", blocks.collect::<String>());
    session
        .tenter(&["hooks", "add", "--dry-run", "draft.toml"])
        .succeeded();
    assert_eq!(session.read(PROJECT), "");
    session.tenter(&["hooks", "add", "draft.toml"]).succeeded();
    assert_eq!(session.listed()[1]["trust"], "waiting");

    let added = session.read(PROJECT);
    assert_has(
        &session.tenter(&["hooks", "add", "draft.toml"]).stderr,
        "is left alone",
    );
    session.write("draft.toml", "[guard]\nwatch_only = true");
    assert_has(
        &session.tenter(&["hooks", "add", "draft.toml"]).stderr,
        "sets `guard`",
    );
    assert_eq!(session.read(PROJECT), added);
}
