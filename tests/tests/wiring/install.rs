use serde_json::json;
use tenter_tests::{Sandbox, bin_dir};

use crate::{CLAUDE, CODEX, HOSTS, installed};

#[test]
fn the_hosts_that_are_found_are_wired_from_a_home_with_spaces_and_quotes() {
    let sandbox = Sandbox::with("Some O'User $x 用户", bin_dir());
    sandbox.write("~/.claude/history.jsonl", "");
    sandbox.write("~/.codex/config.toml", "");
    let verdicts = sandbox.tenter(&["install", "--json"]).succeeded().json();
    let smoked: Vec<_> = verdicts
        .as_array()
        .unwrap()
        .iter()
        .filter(|verdict| verdict["stage"] == "smoke")
        .map(|verdict| json!([verdict["host"], verdict["status"]]))
        .collect();
    assert_eq!(json!(smoked), json!([["claude", "ok"], ["codex", "ok"]]));
    assert_eq!(
        sandbox.journal().len(),
        0,
        "the smoke test uses scratch state"
    );
}

#[test]
fn claude_code_starts_the_executable_directly() {
    let sandbox = installed("claude");
    let hooks = &crate::json(&sandbox, CLAUDE)["hooks"];
    let entry = &hooks["PreToolUse"][0]["hooks"][0];
    assert!(
        entry["command"]
            .as_str()
            .unwrap()
            .starts_with(&sandbox.spelled(&sandbox.home))
    );
    assert_eq!(entry["args"], json!(["--host", "claude"]));
    assert!(hooks.as_object().unwrap().len() >= 14);
}

#[test]
fn with_no_host_the_executables_are_still_installed() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .tenter(&["install"])
            .succeeded()
            .stdout
            .contains("No host was found")
    );
    assert_eq!(
        sandbox.path("~/.tenter/bin").read_dir().unwrap().count(),
        16
    );
    assert!(!sandbox.path("~/.claude").exists());
}

#[test]
fn a_dry_run_writes_nothing() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .tenter(&["install", "--host", "claude", "--dry-run"])
            .succeeded()
            .stdout
            .contains("would write")
    );
    assert_eq!(sandbox.home.read_dir().unwrap().count(), 1);
}

#[test]
fn installing_twice_changes_nothing() {
    for (host, file) in HOSTS {
        let sandbox = installed(host);
        let modified = || sandbox.path(file).metadata().unwrap().modified().unwrap();
        let first = modified();
        assert!(
            sandbox
                .tenter(&["install", "--host", host])
                .succeeded()
                .stdout
                .contains("are up to date")
        );
        assert_eq!(modified(), first);
        assert!(!sandbox.path("~/.tenter/backups").exists());
    }
}

#[test]
fn a_stale_entry_is_replaced_where_it_stands() {
    let sandbox = Sandbox::new();
    let group = |command| json!({ "hooks": [{ "type": "command", "command": command }] });
    let stale = "'/old/home/bin/stop' --host codex";
    sandbox.write(
        CODEX,
        json!({ "hooks": { "Stop": [group(stale), group("/usr/bin/stop"), group(stale)] } })
            .to_string(),
    );
    assert!(
        sandbox
            .tenter(&["install", "--host", "codex"])
            .succeeded()
            .stdout
            .contains("purged 2 stale entries")
    );
    let stop = &crate::json(&sandbox, CODEX)["hooks"]["Stop"];
    assert!(stop[0].to_string().contains(".tenter"));
    assert_eq!(stop.as_array().unwrap()[1..], [group("/usr/bin/stop")]);
}

#[test]
fn project_entries_stay_out_of_git_and_go_with_an_uninstall_from_anywhere() {
    let sandbox = Sandbox::new();
    let excluded = sandbox.read(".git/info/exclude");
    sandbox
        .tenter(&[
            "install",
            "--project",
            "--host",
            "claude",
            "--host",
            "codex",
        ])
        .succeeded();
    assert!(sandbox.path(".claude/settings.local.json").exists() && !sandbox.path(CLAUDE).exists());
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    sandbox
        .run(
            sandbox
                .command("tenter")
                .arg("uninstall")
                .current_dir(&sandbox.home),
            b"",
        )
        .succeeded();
    assert!(!sandbox.path(".claude").exists() && !sandbox.path(".codex").exists());
    assert_eq!(sandbox.read(".git/info/exclude"), excluded);
}

#[test]
#[cfg(unix)]
fn a_file_that_git_tracks_gets_no_project_entries() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/hooks.json", "{}");
    sandbox.git(&["add", ".codex"]);
    insta::assert_snapshot!(sandbox.tenter(&["install", "--project", "--host", "codex"]).stdout.lines().take(2).collect::<Vec<_>>().join("\n"), @r"
    status=failed stage=wire host=codex
      ~/project/.codex/hooks.json is left alone: git tracks it, and the entries hold this machine's paths. Install without --project instead.
    ");
}

#[test]
#[cfg(unix)]
fn only_tenter_is_linked_into_a_user_folder_on_path() {
    let mut sandbox = Sandbox::new();
    assert!(
        sandbox
            .tenter(&["install"])
            .stdout
            .contains("ln -s '~/.tenter/bin/tenter'")
    );
    let folder = sandbox.path("~/.local/bin");
    sandbox
        .env
        .push(("PATH".into(), format!("/usr/bin:{}", folder.display())));
    sandbox.tenter(&["install"]).succeeded();
    assert_eq!(
        folder.join("tenter").read_link().unwrap(),
        sandbox.path("~/.tenter/bin/tenter")
    );
    assert_eq!(folder.read_dir().unwrap().count(), 1);
    let ran = sandbox.tenter(&["uninstall"]);
    assert!(ran.succeeded().stdout.contains("Removed the link"), "{ran}");
    assert_eq!(folder.read_dir().unwrap().count(), 0);
}

#[test]
fn an_unknown_host_is_wrong_usage() {
    let ran = Sandbox::new().tenter(&["install", "--host", "emacs"]);
    assert_eq!(ran.code, Some(2));
    assert!(ran.stderr.contains("claude"), "{ran}");
}

#[test]
fn an_empty_list_of_the_users_outlives_our_entries() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, r#"{"hooks": {"Stop": []}}"#);
    sandbox.tenter(&["install", "--host", "claude"]).succeeded();
    let mut edited = crate::json(&sandbox, CLAUDE);
    edited["theme"] = json!("dark");
    sandbox.write(CLAUDE, edited.to_string());
    sandbox
        .tenter(&["uninstall", "--host", "claude"])
        .succeeded();
    assert_eq!(
        crate::json(&sandbox, CLAUDE),
        json!({"hooks": {"Stop": []}, "theme": "dark"})
    );
}

#[test]
fn each_shim_exports_what_its_host_loads_and_no_more() {
    let sandbox = Sandbox::new();
    for (host, file, exported) in [
        ("dsh", "~/.dsh/tenter-hooks.mjs", &["const", "function"][..]),
        ("pi", "~/.pi/agent/extensions/tenter.js", &["default"]),
        (
            "opencode",
            "~/.config/opencode/plugins/tenter.js",
            &["default"],
        ),
    ] {
        sandbox.tenter(&["install", "--host", host]).succeeded();
        let shim = sandbox.read(file);
        let exports = shim.lines().filter_map(|line| line.strip_prefix("export "));
        let kinds: Vec<_> = exports.filter_map(|it| it.split(' ').next()).collect();
        assert_eq!(kinds, exported, "{host}");
    }
}
