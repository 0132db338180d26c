//! Each key in the first release's settings schema still has the effect that its manual describes.
//! The commands in these cases are only data for the guard.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;
use tenter_tests::memory::{CAPTURE, FLUSH, Mock, PREPARE, RESOLVE};
use tenter_tests::session::{Session, tree};
use tenter_tests::{Ran, Sandbox};

use crate::{PLAN, PLAN_TEXT, with_transcript, write_transcript};

const USER: &str = "~/.tenter/config.toml";
const PROJECT: &str = ".tenter/config.toml";

/// `observe` must show `sign` with the user's `settings`, and must not show it without them.
#[track_caller]
fn shows(settings: &str, sign: &str, observe: impl Fn(&Sandbox) -> String) {
    for (settings, is_shown) in [(settings, true), ("", false)] {
        let sandbox = Sandbox::with_unsaved_work();
        sandbox.write(USER, settings);
        let seen = observe(&sandbox);
        assert_eq!(
            seen.contains(sign),
            is_shown,
            "`{sign}` with `{settings}`:\n{seen}"
        );
        assert_eq!(
            sandbox.tenter(&["trust", "--dry-run"]).stderr,
            "",
            "{settings}"
        );
    }
}

fn summary(ran: &Ran) -> String {
    format!("decision={} {ran}", ran.decision())
}

fn on_shell(command: &str) -> impl Fn(&Sandbox) -> String {
    move |sandbox| {
        sandbox.write("data/users.csv", "ann\n");
        sandbox.write("~/scratch/notes/todo.txt", "mine\n");
        summary(&sandbox.before_shell("claude", command))
    }
}

#[test]
fn guard() {
    let reset = || on_shell("git reset --hard");
    shows("guard.watch_only = true", "decision=pass", reset());
    shows(
        "[guard.rules]\n'git.reset-hard' = 'deny'",
        "decision=deny",
        reset(),
    );
    shows("[guard.rules]\ngit = 'off'", "decision=pass", reset());
    shows(
        "[guard.rules.git]\nreset-hard = 'off'",
        "decision=pass",
        reset(),
    );
    shows(
        "guard.protected_paths = ['**/*.csv']",
        "files.protected",
        on_shell("echo >> data/users.csv"),
    );
    shows(
        "guard.free_paths = ['~/scratch']",
        "decision=pass",
        on_shell("rm -r ~/scratch/notes"),
    );
    shows(
        "guard.allow_project_reads = true",
        "decision=allow",
        |sandbox| {
            let session = Session::new(sandbox);
            let file = json!({ "file_path": sandbox.path("src/app.js") });
            let mut request = session.tool_call("Read", file);
            request["hook_event_name"] = "PermissionRequest".into();
            summary(&session.send("permission-request", &request))
        },
    );
    shows(
        "guard.discard_in_worktrees = true",
        "decision=pass",
        |sandbox| {
            sandbox.git(&["worktree", "add", "--quiet", "../linked"]);
            sandbox.write("~/linked/src/app.js", "// edited\n");
            let session = Session {
                folder: "~/linked",
                ..Session::new(sandbox)
            };
            summary(&session.before(&session.shell_call("git reset --hard")))
        },
    );
}

#[test]
fn guard_custom() {
    let rule = "[[guard.custom]]\nname = 'live'\nprogram = 'kubectl'\nargs = ['--context', 'prod*']\n\
        strength = 'deny'\nreason = 'It is live.'\nsafer = 'Use staging.'";
    for sign in [
        "custom.live",
        "decision=deny",
        "It is live.",
        "Use staging.",
    ] {
        shows(rule, sign, on_shell("kubectl get pods --context prod-eu"));
    }
    let rule = "[[guard.custom]]\nid = 'ship'\nregex = '^make\\s+ship'";
    for sign in ["custom.ship", "decision=ask"] {
        shows(rule, sign, on_shell("make ship"));
    }
}

fn compact(sandbox: &Sandbox) {
    write_transcript(
        sandbox,
        &format!("Goal {0} MIDDLE {0}", "word ".repeat(120)),
    );
    with_transcript(sandbox, "pre-compact", "PreCompact-auto");
}

/// Whether the model gets the long first prompt back, and all of it.
fn after_compaction(sandbox: &Sandbox) -> String {
    compact(sandbox);
    let context = with_transcript(sandbox, "session-start", "SessionStart-compact").context();
    let [goal, whole] = ["Goal", "MIDDLE"].map(|part| context.contains(part));
    format!("goal={goal} whole={whole}")
}

fn sessions_after_three_days(sandbox: &Sandbox) -> String {
    compact(sandbox);
    let (now, age) = (jiff::Timestamp::now(), Duration::from_hours(3 * 24));
    let [today, then] = [now, now - age].map(|time| time.strftime("%FT").to_string());
    for (name, (_, bytes)) in tree(&sandbox.home, false) {
        if let Ok(text) = String::from_utf8(bytes) {
            let path = sandbox.home.join(name);
            fs::write(&path, text.replace(&today, &then)).unwrap();
            let file = fs::File::open(path).unwrap();
            file.set_modified(SystemTime::now() - age).unwrap();
        }
    }
    let sessions = sandbox.tenter(&["resume", "--list", "--json"]).json();
    format!("sessions={}", sessions.as_array().unwrap().len())
}

#[test]
fn recovery() {
    shows("recovery.enabled = false", "goal=false", after_compaction);
    shows(
        "recovery.budget_tokens = 300",
        "goal=true whole=false",
        after_compaction,
    );
    shows(
        "recovery.keep_days = 1",
        "sessions=0",
        sessions_after_three_days,
    );
    shows(
        "recovery.warn_at_percent = 40",
        "50% of its window",
        |sandbox| {
            let message = json!({
                "role": "assistant", "content": [{ "type": "text", "text": "Hm." }],
                "stop_reason": "end_turn", "usage": { "input_tokens": 500_000 },
            });
            let line = json!({ "type": "assistant", "isSidechain": false, "message": message });
            sandbox.write("~/transcript.jsonl", format!("{line}\n"));
            let session = Session::new(sandbox);
            let mut stop = session.event("Stop");
            stop["transcript_path"] = json!(sandbox.path("~/transcript.jsonl"));
            session.send("stop", &stop).notice()
        },
    );
}

/// As [`shows`], for lines of a project's trusted `[workflow]` table.
#[track_caller]
fn workflow_shows(layout: &str, lines: &str, sign: &str, observe: impl Fn(Session) -> String) {
    for (lines, is_shown) in [(lines, true), ("", false)] {
        let sandbox = Sandbox::new();
        sandbox.write(PROJECT, format!("[workflow]\nlayout = '{layout}'\n{lines}"));
        assert_eq!(sandbox.tenter(&["trust"]).succeeded().stderr, "", "{lines}");
        let seen = observe(Session::new(&sandbox));
        assert_eq!(
            seen.contains(sign),
            is_shown,
            "`{sign}` with `{lines}`:\n{seen}"
        );
    }
}

fn unplanned_write(session: Session) -> String {
    summary(&session.before(&session.write_call("src/app.js", "// new\n")))
}

fn planned_write(session: Session) -> String {
    session.sandbox.write(PLAN, PLAN_TEXT);
    session
        .sandbox
        .tenter(&["plan", "approve", "login"])
        .succeeded();
    session.write("src/app.js", "// new\n");
    session.sandbox.read("src/app.js")
}

/// One planned and one unplanned change, and every box ticked.
fn finished(session: Session) -> String {
    planned_write(session);
    session.write("src/other.js", "// other\n");
    session.write(PLAN, &PLAN_TEXT.replace("[ ]", "[x]"));
    summary(&session.stop())
}

fn new_plan(session: Session) -> String {
    let made = session
        .sandbox
        .tenter(&["plan", "new", "login", "--simple"]);
    let files = session
        .tree()
        .into_iter()
        .filter(|(name, _)| name.ends_with("login-plan-v1.md"));
    let texts = files.map(|(_, (_, bytes))| String::from_utf8(bytes).unwrap());
    format!("{}{}", made.succeeded(), texts.collect::<String>())
}

#[test]
fn workflow() {
    let add =
        |lines, sign, observe: fn(Session) -> String| workflow_shows("add", lines, sign, observe);
    for (layout, decision) in [("add", "deny"), ("vibe", "deny"), ("off", "pass")] {
        let sandbox = Sandbox::new();
        sandbox.write(PROJECT, format!("[workflow]\nlayout = '{layout}'"));
        let seen = unplanned_write(Session::new(&sandbox));
        assert!(
            seen.starts_with(&format!("decision={decision}")),
            "{layout}: {seen}"
        );
    }
    add("gate = 'warn'", "decision=pass", unplanned_write);
    add("gate = 'off'", "decision=pass", unplanned_write);
    add("exempt = ['src/*.js']", "decision=pass", unplanned_write);
    add("lang = 'zh'", "验收", new_plan);
    add("dir = 'work'", "work/plans/", new_plan);
    add(
        "format = { 'js,ts' = 'echo tidy >> {file}' }",
        "tidy",
        planned_write,
    );
    add("check = ['echo broken; false']", "decision=block", finished);
    add(
        "check = ['sleep 60']\ncheck_timeout = '1s'",
        "did not finish in",
        finished,
    );
    add("min_rahs = 90", "decision=block", finished);
    add("max_blocks = 0", "decision=pass", |session| {
        planned_write(session);
        summary(&session.stop())
    });
    add("min_dps = 85", "exit 1", |session| {
        finished(session);
        session
            .sandbox
            .tenter(&["plan", "check", "login"])
            .to_string()
    });
    add("forbidden_terms = ['sixth']", "sixth", |session| {
        session.write(PLAN, PLAN_TEXT).to_string()
    });
    workflow_shows("vibe", "reviews = false", "decision=pass", |session| {
        let (sandbox, file) = (session.sandbox, "docs/plans/2026-01-05-login-plan.md");
        let tasks = "# Plan\n## Task 1: Count\nCovers: R1\n- Modify: `src/app.js`\n- [ ] done\n";
        let design = "# Login\n## Requirements\n- R1: count\n## Architecture\nA counter.\n";
        sandbox.write("docs/plans/2026-01-05-login-design.md", design);
        sandbox.write(file, tasks);
        sandbox.tenter(&["plan", "approve", "login"]).succeeded();
        summary(&session.before(&session.write_call(file, &tasks.replace("[ ]", "[x]"))))
    });
}

fn on_skill(name: &str) -> impl Fn(&Sandbox) -> String {
    move |sandbox| {
        sandbox.write("~/kit/plugin.json", r#"{"version": "1.3.2"}"#);
        let session = Session::new(sandbox);
        summary(&session.before(&session.tool_call("Skill", json!({ "skill": name }))))
    }
}

#[test]
fn skills() {
    let stages = "[[skills.stages]]\nname = 'plan'\n\
        [[skills.stages]]\nname = 'build'\nskills = ['implement-*']\npaths = ['src']";
    shows(stages, "skill.stage", on_skill("build"));
    shows(stages, "skill.stage", on_skill("implement-api"));
    shows(stages, "skill.stage", |it| {
        unplanned_write(Session::new(it))
    });
    let requires = "[[skills.requires]]\nskills = ['kit:*']\nexcept = ['kit:update']\nneeds = 'kit'\n\
        at_least = '1.4'\nversion_file = '~/kit/plugin.json'\nupdate = 'git -C ~/kit pull'";
    for sign in ["needs kit 1.4 or later, and 1.3.2", "git -C ~/kit pull"] {
        shows(requires, sign, on_skill("kit:deploy"));
    }
    let sandbox = Sandbox::new();
    sandbox.write(USER, requires);
    assert!(on_skill("kit:update")(&sandbox).starts_with("decision=pass"));
}

/// A sandbox whose `[memory]` names a mock server, with these further lines.
fn with_server(lines: &str) -> (Sandbox, Mock) {
    let (sandbox, server) = (Sandbox::new(), Mock::start());
    tenter_tests::memory::connect(&sandbox, &server.url(), lines);
    (sandbox, server)
}

#[test]
fn memory() {
    let (sandbox, server) =
        with_server("scope = 'scp_mine'\nrecall_bytes = 700\nflush = true\ncapture_bytes = 20");
    server.on(RESOLVE, |_| {
        tenter_tests::memory::Answer::Json(200, json!({ "scope_id": "scp_mine" }))
    });
    let session = Session::new(&sandbox);
    session.prompt("This prompt is longer than twenty bytes.");
    session.prompt("A short one.");
    let recall = &server.sent(PREPARE)[0];
    assert_eq!(
        (&recall["scope_id"], &recall["max_bytes"]),
        (&json!("scp_mine"), &json!(700))
    );
    assert!(server.requests()[0].body.to_string().contains("scp_mine"));
    server.await_sent(FLUSH, 1);
    let captured: Vec<_> = server
        .sent(CAPTURE)
        .iter()
        .map(|it| it["content"].clone())
        .collect();
    assert_eq!(captured, ["A short one."]);

    let (sandbox, server) = with_server("enabled = false");
    Session::new(&sandbox).prompt("Not sent.");
    assert!(server.requests().is_empty());

    let (sandbox, server) = with_server("capture = false\nallow_http = true");
    Session::new(&sandbox).prompt("Not captured.");
    tenter_tests::memory::connect(&sandbox, &server.url(), "");
    Session::new(&sandbox).prompt("Captured.");
    let captured = server.await_sent(CAPTURE, 1);
    assert!(
        captured.iter().all(|it| it["content"] == "Captured."),
        "{captured:?}"
    );
    assert_eq!(server.sent(PREPARE).len(), 2);
}

#[test]
fn memory_deadline() {
    let (sandbox, server) = (Sandbox::new(), Mock::start());
    // Longer than the default deadline, so only the setting lets the answer arrive.
    server.on(PREPARE, |_| {
        std::thread::sleep(Duration::from_secs(1));
        let reply = tenter_tests::memory::prepared(Some("We use pnpm."));
        tenter_tests::memory::Answer::Json(200, reply)
    });
    sandbox.write(
        USER,
        format!("[memory]\nserver = '{}'\ndeadline_ms = 8000", server.url()),
    );
    let session = Session::new(&sandbox);
    let ran = session.send("prompt-submit", &session.event("UserPromptSubmit"));
    assert!(ran.context().contains("We use pnpm."), "{ran}");
}
