//! What earlier releases stored still opens. `tests/fixtures` has homes, with their projects, for each
//! format version. Never edit one: add another.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::time::Duration;

use tenter_lib::consent::{allow, pause};
use tenter_lib::environment::Environment;
use tenter_lib::event::{Event, EventKind};
use tenter_lib::state::file_name;
use tenter_lib::world::World;
use tenter_tests::{Sandbox, workspace_root};

const WRITTEN_ON: &str = "2026-12-25T";

fn home_of_version_1() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&workspace_root().join("tests/fixtures/v1"), "~", &sandbox);
    sandbox
}

/// Moves the files to the sandbox's home, and their times to today so that nothing has expired.
fn copy(folder: &Path, to: &str, sandbox: &Sandbox) {
    let today = jiff::Timestamp::now().strftime("%FT").to_string();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy(&entry.path(), &name, sandbox);
        } else {
            let text = fs::read_to_string(entry.path())
                .unwrap()
                .replace(WRITTEN_ON, &today);
            sandbox.write(
                &name,
                text.replace("/home/user", &sandbox.spelled(&sandbox.home)),
            );
        }
    }
}

#[test]
fn the_journal() {
    let sandbox = home_of_version_1();
    let log = sandbox.tenter(&["log", "--json"]);
    assert_eq!(
        (log.stdout.lines().count(), log.stderr.as_str()),
        (sandbox.journal().len(), "")
    );
    assert!(
        sandbox
            .tenter(&["log", "--status", "blocked"])
            .stdout
            .contains("git reset --hard")
    );
}

#[test]
fn the_settings() {
    let ran = home_of_version_1().before_shell("claude", "git reset --hard");
    assert!(
        ran.decision() == "deny" && !ran.notice().contains("settings"),
        "{ran}"
    );
}

#[test]
fn a_checkpoint() {
    let sandbox = home_of_version_1();
    let mut start = sandbox.payload("claude", "SessionStart-compact");
    start["session_id"] = "fixture".into();
    let context = sandbox.hook("session-start", "claude", &start).context();
    assert!(
        context.contains("Plan the work.") && context.contains("Update docs"),
        "{context}"
    );
}

#[test]
fn a_plans_approval_and_audit_records() {
    let sandbox = home_of_version_1();
    let start = sandbox.hook(
        "session-start",
        "claude",
        &sandbox.payload("claude", "SessionStart-startup"),
    );
    assert!(start.context().contains("0 of 2 done; approved"), "{start}");
    assert!(
        sandbox
            .tenter(&["log", "--plan", "login"])
            .stdout
            .contains("op-799b3b2eb6")
    );
}

#[test]
fn the_wiring() {
    let sandbox = home_of_version_1();
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(
        sandbox.read("~/.claude/settings.json"),
        "{\n  \"model\": \"opus\"\n}\n"
    );
}

/// Byte for byte, since a drain cursor holds a digest of the journal. Only what is keyed by the
/// project's path is moved.
fn home_with_consent_and_progress() -> Sandbox {
    let sandbox = Sandbox::new();
    let fixture = workspace_root().join("tests/fixtures/v1-consent-and-progress/.");
    let mut copy = sandbox.command("/bin/cp");
    (sandbox.run(copy.arg("-R").arg(fixture).arg(&sandbox.home), b"")).succeeded();
    let project = sandbox.spelled(&sandbox.project);
    for (name, folder) in [
        ("trust/HASH.json", "/.git"),
        ("skills/stages-HASH.json", ""),
        ("recovery/HASH", ""),
    ] {
        let [from, to] = ["/home/user/project", &project].map(|root| {
            let name = name.replace("HASH", &file_name(&[root, folder].concat()));
            sandbox.path("~/.tenter/state").join(name)
        });
        fs::rename(from, &to).unwrap();
        if to.is_file() {
            let text = fs::read_to_string(&to).unwrap();
            fs::write(to, text.replace("/home/user/project", &project)).unwrap();
        }
    }
    sandbox
}

#[test]
fn trust() {
    let sandbox = home_with_consent_and_progress();
    sandbox.tenter(&["pause", "off"]).succeeded();
    let ran = sandbox.before_shell("claude", "git reset --hard");
    assert!(ran.is_silent(), "{ran}");
}

#[test]
fn a_grant_a_pause_and_the_table_of_repeats() {
    let sandbox = home_with_consent_and_progress();
    let home = sandbox.spelled(&sandbox.path("~/.tenter"));
    let a_minute_on = Duration::from_millis(1_798_275_054_793);
    let env = Environment::fixed(&[("TENTER_HOME", &home)], a_minute_on);
    let world = World::at(env, None);

    assert_eq!(pause::remaining(&world), Some(Duration::from_mins(9)));
    let event = Event::bare(EventKind::PreToolUse);
    assert!(allow::is_granted(&world, &event, "4969fe3cb228b995c1429baeb3faac32").unwrap());
    let is_first = |key| (world.dedupe_table()?).first_time(&[key], Duration::from_hours(1));
    assert!(!is_first("expire sessions").unwrap() && is_first("another").unwrap());
}

#[test]
fn a_drain_cursor() {
    let drained = home_with_consent_and_progress().tenter(&["log", "--drain"]);
    let lines: Vec<_> = drained.succeeded().stdout.lines().collect();
    assert!(
        matches!(lines[..], [stop, end] if stop.contains("git stash") && end.contains("session-end")),
        "{drained}"
    );
}

#[test]
fn a_finished_stage() {
    let sandbox = home_with_consent_and_progress();
    sandbox.tenter(&["pause", "off"]).succeeded();
    let deploy = || {
        let mut call = sandbox.payload("claude", "PreToolUse-Bash");
        call["tool_name"] = "Skill".into();
        call["tool_input"] = serde_json::json!({ "skill": "deploy" });
        sandbox.hook("pre-tool-use", "claude", &call).decision()
    };
    assert_eq!(deploy(), "pass");
    sandbox.tenter(&["skill", "reset"]).succeeded();
    assert_eq!(deploy(), "deny");
}

#[test]
fn a_handoff_and_recorded_steps() {
    let sandbox = home_with_consent_and_progress();
    let shows_the_work =
        |text: &str| text.contains("Add a search box.") && text.contains("npm run lint");
    let start = sandbox.payload("claude", "SessionStart-startup");
    let handed = sandbox.hook("session-start", "claude", &start);
    assert!(shows_the_work(&handed.context()), "{handed}");
    let resumed = sandbox.tenter(&["resume"]);
    assert!(shows_the_work(&resumed.stdout), "{resumed}");
}

/// Its records hold paths, so it cannot be moved, and is only read.
#[test]
fn undos_store() {
    use tenter_lib::undo::{Store, recorded_points};
    let home = workspace_root().join("tests/fixtures/undo-v1");
    let env = Environment::fixed(&[("TENTER_HOME", home.to_str().unwrap())], Duration::ZERO);
    let store = Store::of(&World::at(env, None)).unwrap();
    let [point] = &recorded_points(&store)[..] else {
        panic!("the point does not open");
    };
    let texts = (
        &*point.turn.prompt,
        &*point.call.text,
        point.git_changes.len(),
    );
    assert_eq!(texts, ("Tidy up.", "unknown-program", 1));
    let [committed, notes] = &point.changes[..] else {
        panic!("{point:?}");
    };
    assert!(committed.before.unwrap().is_in_git());
    assert_eq!(notes.path.to_string(), "/home/user/project/notes.txt");
    assert_eq!(
        store.read(&notes.before.unwrap(), &point.git()).unwrap(),
        b"mine\n"
    );
}
