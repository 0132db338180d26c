//! The whole pipeline on each of the hosts, at both levels.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tenter_lib::host::WIRINGS;
use tenter_tests::{Sandbox, bin_dir};

/// Each config file that a user may already have, with another tool's hook in it.
const SHARED: [(&str, &str, &str); 14] = [
    ("claude", "~/.claude/settings.json", GROUPED),
    ("codex", "~/.codex/hooks.json", GROUPED),
    ("gemini", "~/.gemini/settings.json", GROUPED),
    ("copilot", "~/.copilot/hooks/tenter.json", FLAT),
    ("vscode", "~/.copilot/hooks/tenter-vscode.json", FLAT),
    ("cursor", "~/.cursor/hooks.json", FLAT),
    ("qoder", "~/.qoder/settings.json", GROUPED),
    ("qoder", "~/.qoder-cn/settings.json", GROUPED),
    ("trae", "~/.trae-cn/hooks.json", GROUPED),
    (
        "antigravity",
        "~/.gemini/config/hooks.json",
        "{\n  // mine\n  \"other\": {\"Stop\": [{\"command\": \"say done\"}]}\n}\n",
    ),
    (
        "kiro",
        "~/.kiro/hooks/tenter.json",
        "{\n  // mine\n  \"hooks\": [\n    {\"trigger\": \"Stop\", \"action\": {\"command\": \"say done\"}}\n  ]\n}\n",
    ),
    ("kiro", "~/.kiro/agents/tenter.json", FLAT),
    (
        "dsh",
        "~/.dsh/cordis.patch.yml",
        "# mine\n- id: other\n  config:\n    command: !!js \"'say done'\"\n",
    ),
    ("dsh", "~/.dsh/cordis.patch.yml", "# mine, say done\n[]\n"),
];
const GROUPED: &str = "{\n  // mine\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}\n    ]\n  }\n}\n";
const FLAT: &str = "{\n  // mine\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      {\"command\": \"say done\"}\n    ]\n  }\n}\n";

fn install_all(sandbox: &Sandbox, level: &[&str]) -> Value {
    let hosts = WIRINGS
        .iter()
        .flat_map(|wiring| ["--host", wiring.host.name]);
    let args: Vec<_> = ["install", "--json"]
        .into_iter()
        .chain(hosts)
        .chain(level.iter().copied())
        .collect();
    sandbox.tenter(&args).succeeded().json()
}

/// Every folder and file outside the Tenter home.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with(".tenter"))
    {
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.insert(path.clone(), std::fs::read(path).unwrap_or_default());
    }
    found
}

#[test]
fn all_six_stages_pass_and_uninstalling_leaves_no_trace() {
    let sandbox = Sandbox::with(
        if cfg!(unix) {
            "Some O'User $x 用户"
        } else {
            "Some User"
        },
        bin_dir(),
    );
    let before = tree(&sandbox.home);
    for level in [&[][..], &["--project"]] {
        let verdicts = install_all(&sandbox, level);
        for (wiring, stages) in WIRINGS.iter().zip(verdicts.as_array().unwrap().chunks(6)) {
            let is_held_back =
                !wiring.limits.is_empty() || ["codex", "gemini"].contains(&wiring.host.name);
            let status = if is_held_back { "degraded" } else { "wired" };
            let found: Vec<_> = stages
                .iter()
                .map(|verdict| json!([verdict["stage"], verdict["status"]]))
                .collect();
            let expected = json!([
                ["backup", "skipped"],
                ["purge", "clean"],
                ["wire", "wired"],
                ["status", status],
                ["smoke", "ok"],
                ["scan", "clean"]
            ]);
            assert_eq!(json!(found), expected, "{stages:?}");
        }
    }
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    let wired = tree(&sandbox.home);
    sandbox.tenter(&["install"]).succeeded();
    assert!(
        tree(&sandbox.home) == wired,
        "a second install changed a file"
    );
    sandbox.tenter(&["uninstall"]).succeeded();
    let after = tree(&sandbox.home);
    assert_eq!(
        after.keys().collect::<Vec<_>>(),
        before.keys().collect::<Vec<_>>()
    );
    assert_eq!(
        after[&sandbox.path(".git/info/exclude")],
        before[&sandbox.path(".git/info/exclude")]
    );
}

#[test]
fn a_users_file_comes_back_byte_for_byte() {
    for (host, file, text) in SHARED {
        let sandbox = Sandbox::new();
        let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for original in [text, &saved_on_windows, text.trim_end(), ""] {
            sandbox.write(file, original);
            sandbox.tenter(&["install", "--host", host]).succeeded();
            let wired = sandbox.read(file);
            assert!(wired.contains("tenter"), "{file}");
            for kept in [" mine", "say done", "\u{feff}"] {
                assert_eq!(
                    wired.contains(kept),
                    original.contains(kept),
                    "{kept:?} in {wired}"
                );
            }
            let bare_line_ends = wired.replace("\r\n", "").contains('\n');
            assert_eq!(bare_line_ends, original != saved_on_windows, "{wired:?}");
            sandbox.tenter(&["uninstall", "--host", host]).succeeded();
            assert_eq!(sandbox.read(file), original);
        }
    }
}

#[test]
fn what_the_user_edits_in_between_stays_and_ours_goes() {
    for (host, file, text) in SHARED {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        sandbox.tenter(&["install", "--host", host]).succeeded();
        sandbox.write(file, sandbox.read(file).replace("mine", "still mine"));
        sandbox.tenter(&["uninstall"]).succeeded();
        assert_eq!(
            sandbox.read(file),
            text.replace("mine", "still mine"),
            "{file}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_link_stays_a_link() {
    for (host, file, text) in SHARED {
        let sandbox = Sandbox::new();
        sandbox.write("~/dotfiles/config", text);
        std::fs::create_dir_all(sandbox.path(file).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(sandbox.path("~/dotfiles/config"), sandbox.path(file)).unwrap();
        for (command, is_original) in [("install", false), ("uninstall", true)] {
            sandbox.tenter(&[command, "--host", host]).succeeded();
            assert!(sandbox.path(file).is_symlink());
            assert_eq!(
                sandbox.read("~/dotfiles/config") == text,
                is_original,
                "{file}"
            );
        }
    }
}

#[test]
fn a_broken_file_is_left_alone_with_the_cause_named() {
    let cut_off = SHARED.map(|(host, file, _)| (host, file, &b"\n{\"a\": [1,\n"[..], "line"));
    let others = [
        (
            "opencode",
            "~/.config/opencode/plugins/tenter.js",
            &b"// mine"[..],
            "did not write it",
        ),
        (
            "pi",
            "~/.pi/agent/extensions/tenter.js",
            b"// mine",
            "did not write it",
        ),
        (
            "dsh",
            "~/.dsh/cordis.patch.yml",
            b"a: 1",
            "does not hold a YAML list",
        ),
        (
            "dsh",
            "~/.dsh/cordis.patch.yml",
            b"[{id: other}]",
            "one `- ` per row",
        ),
        ("cursor", "~/.cursor/hooks.json", b"\xff\xfe{\0}\0", "UTF-8"),
    ];
    for (host, file, bytes, cause) in cut_off.into_iter().chain(others) {
        let sandbox = Sandbox::new();
        sandbox.write(file, bytes);
        let before = tree(&sandbox.home);
        let ran = sandbox.tenter(&["install", "--host", host]);
        assert!(
            ran.stdout
                .starts_with(&format!("status=failed stage=wire host={host}")),
            "{ran}"
        );
        assert!(
            ran.code == Some(1)
                && ran.stdout.contains("is left alone")
                && ran.stdout.contains(cause),
            "{ran}"
        );
        assert!(tree(&sandbox.home) == before, "{file}");
    }
}

#[test]
fn entries_of_an_earlier_home_are_purged() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push((
        "TENTER_HOME".into(),
        sandbox.spelled(&sandbox.path("~/old")),
    ));
    install_all(&sandbox, &[]);
    sandbox.env.clear();
    let statuses = sandbox.tenter(&["status", "--json"]).json();
    assert_eq!(
        statuses
            .as_array()
            .unwrap()
            .iter()
            .filter(|verdict| verdict["status"] == "failed")
            .count(),
        13
    );

    let verdicts = install_all(&sandbox, &[]);
    assert_eq!(
        verdicts
            .as_array()
            .unwrap()
            .iter()
            .filter(|verdict| verdict["status"] == "purged")
            .count(),
        13
    );
    std::fs::remove_dir_all(sandbox.path("~/old")).unwrap();
    assert!(
        !tree(&sandbox.home)
            .values()
            .any(|content| String::from_utf8_lossy(content).contains("old/bin"))
    );
}

#[test]
fn a_host_is_found_by_its_own_traces_only() {
    for (trace, host) in [
        ("~/.copilot/config.json", "copilot"),
        ("~/.vscode/argv.json", "vscode"),
        ("~/.gemini/settings.json", "gemini"),
        ("~/.gemini/antigravity-cli/settings.json", "antigravity"),
        ("~/.qoder-cn/settings.json", "qoder"),
        ("~/.trae-cn/argv.json", "trae"),
        ("~/.kiro/settings/cli.json", "kiro"),
        ("~/.cursor/argv.json", "cursor"),
        ("~/.config/opencode/opencode.json", "opencode"),
        ("~/.pi/agent/models.json", "pi"),
        ("~/.dsh/settings.yaml", "dsh"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(trace, "{}");
        sandbox.tenter(&["install"]).succeeded();
        let statuses = sandbox.tenter(&["status", "--json"]).succeeded().json();
        assert_eq!(
            (&statuses[0]["host"], &statuses[1]),
            (&json!(host), &Value::Null)
        );
    }
}

#[test]
fn what_keeps_hooks_from_running_is_reported() {
    let duplicate = r#"{"hooks": {"Stop": [{"hooks": [{"command": "/x/bin/stop", "args": ["--host", "claude"]}]}]}}"#;
    for (host, file, text, advice) in [
        (
            "claude",
            ".claude/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        ("claude", ".claude/settings.json", duplicate, "duplicate"),
        (
            "codex",
            "~/.codex/config.toml",
            "[[hooks.Stop]]\nhooks = [{command = '/x/bin/stop --host codex'}]",
            "duplicate",
        ),
        (
            "copilot",
            "~/.copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        (
            "gemini",
            "~/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "hooksConfig.enabled",
        ),
        (
            "qoder",
            "~/.qoder/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "hooksConfig.enabled",
        ),
        (
            "antigravity",
            "~/.gemini/config/hooks.json",
            r#"{"tenter": {"enabled": false}}"#,
            "tenter.enabled",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        sandbox.tenter(&["install", "--host", host]).succeeded();
        let verdict = &sandbox.tenter(&["status", "--json", "--host", host]).json()[0];
        assert!(
            verdict["status"] == "degraded" && verdict["expected"].is_null(),
            "{verdict}"
        );
        assert!(verdict["details"].to_string().contains(advice), "{verdict}");
    }
}
