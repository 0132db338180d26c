use serde_json::json;
use tenter_tests::Sandbox;

use crate::{EVENTS, WIPES_HOME};

const JOURNAL: &str = "~/.tenter/log/events.jsonl";

#[test]
fn a_line_has_the_fields_of_the_contract() {
    let sandbox = Sandbox::new();
    sandbox.before_shell("codex", WIPES_HOME);
    let line = &sandbox.journal()[0];
    let fields = [
        "v", "kind", "event", "host", "session", "status", "exit", "command",
    ]
    .map(|key| &line[key]);
    assert_eq!(
        json!(fields),
        json!([
            1,
            "hook",
            "pre-tool-use",
            "codex",
            "session",
            "blocked",
            0,
            WIPES_HOME
        ])
    );
    assert!(line["us"].as_u64().unwrap() > 0);
    assert_eq!(
        line["ts"]
            .as_str()
            .unwrap()
            .replace(|c: char| c.is_ascii_digit(), "0"),
        "0000-00-00T00:00:00.000Z"
    );
}

#[test]
fn no_prompt_content_or_token_is_kept() {
    let sandbox = Sandbox::new();
    for (hook, name) in EVENTS {
        let mut payload = sandbox.payload("claude", name);
        for key in [
            "prompt",
            "last_assistant_message",
            "tool_response",
            "custom_instructions",
        ] {
            payload[key] = "PRIVATE".into();
        }
        sandbox.hook(hook, "claude", &payload);
    }
    let mut write = sandbox.payload("claude", "PreToolUse-Write");
    write["tool_input"]["content"] = "PRIVATE".into();
    sandbox.hook("pre-tool-use", "claude", &write);
    sandbox.before_shell("claude", "cat > notes.txt <<E\nPRIVATE\nE");
    sandbox.before_shell(
        "codex",
        "API_TOKEN=PRIVATE git push --force https://me:PRIVATE@example.com/r main",
    );
    sandbox.before_shell("claude", &format!("echo {} PRIVATE", "long ".repeat(100)));
    assert_eq!(sandbox.journal().len(), EVENTS.len() + 4);
    assert!(
        !sandbox.read(JOURNAL).contains("PRIVATE"),
        "{}",
        sandbox.read(JOURNAL)
    );
}

#[test]
fn lines_of_parallel_hooks_stay_whole_across_a_rotation() {
    let sandbox = Sandbox::new();
    sandbox.write(JOURNAL, "\n".repeat((16 << 20) - 2000));
    std::thread::scope(|scope| {
        for _ in 0..24 {
            scope.spawn(|| sandbox.before_shell("claude", "ls"));
        }
    });
    assert!(sandbox.path("~/.tenter/log/events-000001.jsonl").exists());
    let log = sandbox.tenter(&["log", "--json"]);
    assert_eq!((log.stdout.lines().count(), log.stderr.as_str()), (24, ""));
}

#[test]
#[cfg(unix)]
fn everything_in_the_home_is_for_the_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/settings.json", "{}");
    sandbox.tenter(&["install"]).succeeded();
    sandbox.tenter(&["pause", "1m"]).succeeded();
    for (hook, name) in EVENTS {
        sandbox.hook(hook, "claude", &sandbox.payload("claude", name));
    }
    let mut left = vec![sandbox.path("~/.tenter")];
    while let Some(path) = left.pop() {
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{}",
            path.display()
        );
        left.extend(
            path.read_dir()
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path()),
        );
    }
}
