//! `tenter install --team`, `--managed` and `--no-hosts`, and `min_version`.

use std::process::Command;

use serde_json::{Value, json};
use tenter_lib::event::EventKind;
use tenter_lib::host::portable::HINT;
use tenter_lib::host::wiring::Sample;
use tenter_lib::host::{Reply, WIRINGS};
use tenter_tests::{Ran, Sandbox, committed_lines};

use crate::json;

const SHARED: &str = ".claude/settings.json";
/// Only ever data in a payload.
const DESTRUCTIVE: &str = "rm -rf ~";

fn committed() -> Sandbox {
    let sandbox = Sandbox::with("Zoë O'Neil (work)", tenter_tests::bin_dir());
    sandbox.tenter(&["install", "--team"]).succeeded();
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--message=Protect the team"]);
    sandbox
}

fn changes(sandbox: &Sandbox) -> String {
    sandbox.git(&["status", "--short", "--ignored"])
}

fn run(sandbox: &Sandbox, shell: &str, line: &str, payload: &Value) -> Ran {
    let mut command = sandbox.prepared(tenter_tests::runner::bare(shell.as_ref()));
    sandbox.run(command.args(["-c", line]), payload.to_string().as_bytes())
}

/// Each host's entries, in each shell, with what they must answer.
fn each_entry(
    sandbox: &Sandbox,
    kinds: &[EventKind],
    check: impl Fn(EventKind, Option<String>, &Ran),
) {
    for wiring in WIRINGS {
        let lines = committed_lines(sandbox, wiring, &["bash", "command"]);
        for (kind, line) in lines.into_iter().filter(|(kind, _)| kinds.contains(kind)) {
            for (serial, shell) in ["/bin/sh", "/bin/bash"].into_iter().enumerate() {
                let payload = (wiring.sample)(&Sample {
                    kind,
                    cwd: sandbox.project.to_str().unwrap(),
                    serial,
                    text: DESTRUCTIVE,
                });
                let ran = run(sandbox, shell, &line, &payload);
                let refusal = (wiring.refusal)(&Reply {
                    stdout: ran.stdout.clone(),
                    stderr: ran.stderr.clone(),
                    exit: ran.code.unwrap().try_into().unwrap(),
                });
                check(kind, refusal, &ran);
            }
        }
    }
}

fn assert_guards(sandbox: &Sandbox) {
    each_entry(sandbox, &[EventKind::PreToolUse], |_, refusal, ran| {
        assert!(refusal.is_some(), "{ran}");
    });
}

#[test]
fn every_machine_writes_the_same_files() {
    let other = Sandbox::new();
    other.write("~/.claude.json", r#"{"lastReleaseNotesSeen": "2.1.200"}"#);
    other.tenter(&["install", "--team"]).succeeded();
    other.git(&["add", "--all"]);
    let files = |sandbox: &Sandbox| sandbox.git(&["ls-files", "--stage"]);
    assert_eq!(files(&committed()), files(&other));
    insta::assert_snapshot!(other.git(&["diff", "--cached", "--name-only"]), @r"
    .agents/hooks.json
    .claude/settings.json
    .codex/hooks.json
    .cursor/hooks.json
    .gemini/settings.json
    .github/hooks/tenter-vscode.json
    .github/hooks/tenter.json
    .kiro/agents/tenter.json
    .kiro/hooks/tenter-compaction.json
    .kiro/hooks/tenter.json
    .opencode/plugins/tenter.js
    .pi/extensions/tenter.js
    .qoder/settings.json
    .trae/hooks.json
    ");
    assert!(!other.read(".cursor/hooks.json").contains("//"));
}

#[test]
fn entries_find_tenter_in_its_home_or_on_path() {
    let mut sandbox = committed();
    assert_guards(&sandbox);
    std::fs::rename(sandbox.path("~/.tenter"), sandbox.path("~/my hooks")).unwrap();
    for home in [
        sandbox.spelled(&sandbox.path("~/my hooks")),
        "~/my hooks".into(),
    ] {
        sandbox.env = vec![("TENTER_HOME".into(), home)];
        assert_guards(&sandbox);
    }
    let folder = sandbox.path("~/on path");
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(sandbox.bin.join("tenter"), folder.join("tenter")).unwrap();
    sandbox.env = vec![("PATH".into(), format!("{}:/bin", folder.display()))];
    assert_guards(&sandbox);
    sandbox.tenter(&["status", "--host", "claude"]).succeeded();
}

#[test]
fn without_tenter_nothing_is_denied_and_each_host_gives_the_hint() {
    let mut sandbox = committed();
    std::fs::remove_dir_all(sandbox.path("~/.tenter")).unwrap();
    // A release that does not know the subcommand, as clap refuses it.
    sandbox.write_script("~/old/tenter", "echo 'no such subcommand' >&2; exit 2");
    sandbox.env = vec![
        (
            "PATH".into(),
            format!("{}/old:/bin", sandbox.home.display()),
        ),
        ("TMPDIR".into(), sandbox.spelled(&sandbox.home)),
    ];
    let hints = std::cell::Cell::new(0);
    each_entry(&sandbox, &EventKind::ALL, |kind, _, ran| {
        if !ran.is_silent() {
            assert!([EventKind::SessionStart, EventKind::PromptSubmit].contains(&kind));
            assert!(ran.succeeded().stdout.contains(HINT) && ran.stderr.is_empty());
            assert!(!ran.stdout.starts_with('{') || ran.json().is_object());
            hints.set(hints.get() + 1);
        }
    });
    // Ten files in two shells, and Antigravity once for this process.
    assert_eq!(hints.get(), 21);

    let start = &json(&sandbox, SHARED)["hooks"]["SessionStart"][0]["hooks"][0]["command"];
    let after_compaction = json!({"source": "compact"});
    assert!(
        run(
            &sandbox,
            "/bin/sh",
            start.as_str().unwrap(),
            &after_compaction
        )
        .is_silent()
    );
    let status = sandbox.tenter(&["status", "--host", "claude"]);
    assert!(
        status.code == Some(1) && status.stdout.contains("find no Tenter"),
        "{status}"
    );
}

#[test]
fn only_the_team_option_changes_committed_files() {
    let sandbox = committed();
    for command in [
        &["install", "--team"][..],
        &["install", "--host", "codex"],
        &["install", "--project", "--host", "codex,opencode"],
        &["repair", "--host", "codex,opencode"],
        &["uninstall", "--project"],
        &["uninstall"],
    ] {
        sandbox.tenter(command);
        assert_eq!(changes(&sandbox), "", "{command:?}");
    }
    sandbox.tenter(&["uninstall", "--team"]).succeeded();
    sandbox.git(&["add", "--all"]);
    assert_eq!(sandbox.git(&["ls-files"]), ".gitignore\nsrc/app.js\n");
    assert!(!sandbox.path(".kiro").exists());
}

#[test]
fn the_projects_own_settings_stay_as_they_are() {
    let sandbox = Sandbox::new();
    let own = "\u{feff}{\r\n  // Ours\r\n  \"hooks\": {\r\n    \"Stop\": [\r\n      {\"hooks\": [{\"command\": \"make\"}]}\r\n    ]\r\n  }\r\n}\r\n";
    sandbox.write(SHARED, own);
    sandbox
        .tenter(&["install", "--team", "--host", "claude"])
        .succeeded();
    let text = sandbox.read(SHARED);
    assert!(text.contains("// Ours") && text.contains("\"make\"") && text.contains("run-hook"));
    sandbox.tenter(&["uninstall", "--team"]).succeeded();
    assert_eq!(sandbox.read(SHARED), own);
}

#[test]
fn entries_of_this_machine_give_way_and_the_file_is_no_longer_hidden() {
    let sandbox = Sandbox::new();
    for option in ["--project", "--team"] {
        let ran = sandbox.tenter(&["install", option, "--host", "codex,opencode"]);
        ran.succeeded();
    }
    assert_eq!(changes(&sandbox), "?? .codex/\n?? .opencode/\n");
    for file in [".codex/hooks.json", ".opencode/plugins/tenter.js"] {
        assert!(!sandbox.read(file).contains("sandboxes"), "{file}");
    }
    let ran = sandbox.tenter(&["install", "--project", "--host", "codex"]);
    assert!(ran.stdout.contains("it holds the team's entries"), "{ran}");
}

#[test]
fn a_file_that_git_ignores_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", ".claude/\n");
    for command in [&["install", "--team"][..], &["status"]] {
        let ran = sandbox.tenter(&[command, &["--host", "claude"]].concat());
        assert!(
            ran.stdout.starts_with("status=degraded") && ran.stdout.contains("Git ignores"),
            "{ran}"
        );
    }
}

#[test]
fn status_and_smoke_take_committed_entries_also_with_crlf() {
    let sandbox = committed();
    for file in sandbox.git(&["ls-files"]).lines() {
        sandbox.write(file, sandbox.read(file).replace('\n', "\r\n"));
    }
    let names = "claude,opencode";
    for command in ["status", "smoke"] {
        sandbox.tenter(&[command, "--host", names]).succeeded();
    }
}

#[test]
fn the_guard_protects_committed_entries() {
    let sandbox = committed();
    for file in sandbox.git(&["diff", "--name-only", "HEAD~"]).lines() {
        let mut write = sandbox.payload("claude", "PreToolUse-Write");
        let path = sandbox.spelled(&sandbox.path(file));
        let text = sandbox.read(file);
        for content in [
            "{}".to_owned(),
            text.replace("exec ", "true ").replace("spawn(", "void("),
        ] {
            write["tool_input"] = json!({"file_path": path, "content": content});
            let ran = sandbox.hook("pre-tool-use", "claude", &write);
            assert!(ran.reason().contains("guard.hooks"), "{file}: {ran}");
        }
        let ran = sandbox.before_shell("claude", &format!("git rm {file}"));
        assert!(ran.reason().contains("guard.hooks"), "{file}: {ran}");
    }
}

#[test]
fn an_older_tenter_still_guards_and_says_so_once() {
    let sandbox = Sandbox::new();
    let settings =
        "min_version = \"99.1\"\n[later]\nkey = 1\n[guard]\nprotected_paths = [\"src\"]\n";
    sandbox.write(".tenter/config.toml", settings);
    let told = || {
        let ran = sandbox.before_shell("claude", "rm src/app.js");
        assert_eq!(ran.decision(), "deny", "{ran}");
        ran.notice()
            .contains("is too old: `min_version` in the settings asks for 99.1")
    };
    assert_eq!([told(), told()], [true, false]);
    assert!(
        sandbox
            .tenter(&["status", "--host", "claude"])
            .stdout
            .contains("is too old")
    );

    sandbox.write(".tenter/config.toml", "min_version = \"0.1\"\n");
    assert!(sandbox.before_shell("codex", "ls").is_silent());
}

#[test]
fn managed_entries_are_only_printed_and_count_once_beside_the_users() {
    let sandbox = Sandbox::new();
    let folder = sandbox.spelled(&sandbox.bin);
    let all = sandbox
        .tenter(&["install", "--managed", &folder, "--json"])
        .succeeded()
        .json();
    assert!(!sandbox.path("~/.tenter").exists());
    assert_eq!(all[0]["host"], "claude");
    let settings: Value = serde_json::from_str(all[0]["content"].as_str().unwrap()).unwrap();
    let entry = &settings["hooks"]["SessionStart"][0]["hooks"][0];
    let arguments: Vec<String> = serde_json::from_value(entry["args"].clone()).unwrap();
    let start = sandbox.payload("claude", "SessionStart-startup");
    let mut managed = sandbox.prepared(Command::new(entry["command"].as_str().unwrap()));
    sandbox
        .run(managed.args(arguments), start.to_string().as_bytes())
        .succeeded();
    assert_eq!(sandbox.journal()[0]["status"], "ok");
    sandbox.hook("session-start", "claude", &start).succeeded();
    assert_eq!(sandbox.journal().len(), 1);

    let windows = sandbox.tenter(&["install", "--managed", r"C:\Tenter", "--host", "codex"]);
    assert!(
        windows
            .stdout
            .contains(r#"windows_managed_dir = "C:\\Tenter""#),
        "{windows}"
    );
    for wrong in [&["bin"][..], &["--host", "pi"]] {
        assert_eq!(
            sandbox
                .tenter(&[&["install", "--managed"], wrong].concat())
                .code,
            Some(1)
        );
    }
}

#[test]
fn a_pull_over_this_machines_entries_is_no_fault() {
    let sandbox = Sandbox::new();
    sandbox
        .tenter(&["install", "--team", "--host", "opencode"])
        .succeeded();
    let file = ".opencode/plugins/tenter.js";
    let teams = sandbox.read(file);
    std::fs::remove_file(sandbox.path(file)).unwrap();
    sandbox
        .tenter(&["install", "--project", "--host", "opencode"])
        .succeeded();
    sandbox.write(file, &teams);
    sandbox.git(&["add", "--force", file]);
    sandbox
        .tenter(&["doctor", "--host", "opencode"])
        .succeeded();
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(sandbox.read(file), teams);
}

#[test]
fn a_link_out_of_the_project_is_not_written_through() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/settings.json", "{}");
    std::os::unix::fs::symlink(sandbox.path("~/.claude"), sandbox.path(".claude")).unwrap();
    let ran = sandbox.tenter(&["install", "--team", "--host", "claude"]);
    assert!(
        ran.code == Some(1) && ran.stdout.contains("leads out"),
        "{ran}"
    );
    assert_eq!(sandbox.read("~/.claude/settings.json"), "{}");
}

#[test]
fn a_plugin_counts_only_while_it_is_on_and_the_guard_keeps_it_on() {
    const USERS: &str = "~/.claude/settings.json";
    let sandbox = Sandbox::new();
    let plugin = |is_on: bool| json!({"enabledPlugins": {"tenter@tenter": is_on}}).to_string();
    let is_wired = || {
        let status = sandbox.tenter(&["status", "--host", "claude"]).stdout;
        status.starts_with("status=wired")
    };
    sandbox.write(USERS, plugin(true));
    assert!(!is_wired());
    sandbox.tenter(&["install", "--no-hosts"]).succeeded();
    assert!(is_wired());
    for (file, content) in [
        (USERS, "{}".into()),
        (USERS, plugin(false)),
        (SHARED, plugin(false)),
    ] {
        let mut write = sandbox.payload("claude", "PreToolUse-Write");
        write["tool_input"] = json!({"file_path": sandbox.path(file), "content": content});
        let ran = sandbox.hook("pre-tool-use", "claude", &write);
        assert!(ran.reason().contains("guard.hooks"), "{file}: {ran}");
    }
    sandbox.write(SHARED, plugin(false));
    assert!(!is_wired());
}
