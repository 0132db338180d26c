use tenter_tests::Sandbox;

use crate::{CLAUDE, CODEX, HOSTS, installed};

const WITH_OTHERS: &str = r#"{
    // mine
    "zebra": 1.50,
    "hooks": {"Stop": [ {"hooks": [{"type": "command", "command": "say done"}]} ], "PreCompact": []},
    "apple": "caf\u00e9"
}"#;

#[test]
fn uninstalling_gives_back_the_same_bytes() {
    let saved_on_windows = format!("\u{feff}{}\r\n", WITH_OTHERS.replace('\n', "\r\n"));
    let sandbox = Sandbox::new();
    for (host, file) in HOSTS {
        for original in [WITH_OTHERS, &saved_on_windows, "", "{ }"] {
            sandbox.write(file, original);
            sandbox.tenter(&["install", "--host", host]).succeeded();
            let wired = sandbox.read(file);
            for kept in [
                "// mine",
                "1.50",
                "say done",
                r"caf\u00e9",
                "\u{feff}",
                "\r\n",
            ] {
                assert_eq!(
                    wired.contains(kept),
                    original.contains(kept),
                    "{kept:?} in {wired}"
                );
            }
            sandbox.tenter(&["uninstall", "--host", host]).succeeded();
            assert_eq!(sandbox.read(file), original);
        }
    }
}

#[test]
fn a_file_that_was_not_there_goes_again() {
    let sandbox = installed("codex");
    sandbox.tenter(&["uninstall"]).succeeded();
    assert!(!sandbox.path("~/.codex").exists());
}

#[test]
fn what_the_user_changed_in_between_survives() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, "{\n  \"model\": \"old\"\n}\n");
    sandbox.tenter(&["install"]).succeeded();
    sandbox.write(CLAUDE, sandbox.read(CLAUDE).replace("\"old\"", "\"new\""));
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(sandbox.read(CLAUDE), "{\n  \"model\": \"new\"\n}\n");
}

#[test]
fn a_backup_comes_first() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, WITH_OTHERS);
    sandbox.tenter(&["install"]).succeeded();
    let backup = sandbox
        .path("~/.tenter/backups/claude")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(
        std::fs::read_to_string(backup.path().join("settings.json")).unwrap(),
        WITH_OTHERS
    );
}

#[test]
fn a_broken_file_is_left_alone_and_other_hosts_go_on() {
    let sandbox = Sandbox::new();
    sandbox.write(CODEX, "{}");
    for (broken, cause) in [
        ("{\n\"a\": 1\n\"b\": 2}", "line 2"),
        ("[]", "does not hold a JSON object"),
        (r#"{"hooks": []}"#, "\"hooks\" is not an object"),
        (r#"{"hooks": {"Stop": {}}}"#, "\"Stop\" is not a list"),
        (r#"{"hooks": {}, "hooks": {}}"#, "twice"),
    ] {
        sandbox.write(CLAUDE, broken);
        let ran = sandbox.tenter(&["install"]);
        assert_eq!(ran.code, Some(1));
        assert!(
            ran.stdout.contains(cause) && ran.stdout.contains("status=ok stage=smoke host=codex"),
            "{ran}"
        );
        assert_eq!(sandbox.read(CLAUDE), broken);
    }
}

#[test]
#[cfg(unix)]
fn a_symlink_and_the_mode_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let real = sandbox.path("~/dotfiles/claude.json");
    sandbox.write("~/dotfiles/claude.json", "{}");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    std::fs::create_dir(sandbox.path("~/.claude")).unwrap();
    symlink("../dotfiles/claude.json", sandbox.path(CLAUDE)).unwrap();
    for (command, is_wired) in [("install", true), ("uninstall", false)] {
        sandbox.tenter(&[command]).succeeded();
        assert!(sandbox.path(CLAUDE).is_symlink());
        assert_eq!(
            sandbox
                .read("~/dotfiles/claude.json")
                .contains("PreToolUse"),
            is_wired
        );
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn the_users_own_program_with_the_name_of_a_hook_stays() {
    let sandbox = Sandbox::new();
    let absolute = sandbox.spelled(&sandbox.path("~/dotfiles/bin/stop"));
    let own = ["~/dotfiles/bin/notification", &absolute]
        .map(|program| format!("{program} --host claude"));
    let entries = own
        .clone()
        .map(|command| serde_json::json!({"type": "command", "command": command}));
    let original = serde_json::json!({"hooks": {"Notification": [{"hooks": entries}]}}).to_string();
    sandbox.write(CLAUDE, &original);
    sandbox.tenter(&["install", "--host", "claude"]).succeeded();
    assert_eq!(sandbox.read(CLAUDE).matches("dotfiles").count(), 2);
    sandbox.write(CLAUDE, sandbox.read(CLAUDE) + "\n");
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(sandbox.read(CLAUDE).matches("dotfiles").count(), 2);
}

#[test]
fn installs_at_once_all_succeed() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, WITH_OTHERS);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                sandbox.tenter(&["install", "--host", "claude"]).succeeded();
            });
        }
    });
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(sandbox.read(CLAUDE), WITH_OTHERS);
}

#[test]
#[cfg(unix)]
fn a_hard_link_still_shows_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, WITH_OTHERS);
    std::fs::hard_link(sandbox.path(CLAUDE), sandbox.path("~/linked.json")).unwrap();
    sandbox.tenter(&["install", "--host", "claude"]).succeeded();
    assert!(sandbox.read("~/linked.json").contains("pre-tool-use"));
    sandbox.tenter(&["uninstall"]).succeeded();
    assert_eq!(sandbox.read("~/linked.json"), WITH_OTHERS);
}

#[test]
#[cfg(unix)]
fn an_install_as_root_leaves_the_files_to_the_user() {
    use std::os::unix::fs::{MetadataExt, chown};
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, WITH_OTHERS);
    // Only root can give files away. For anyone else the owner is their own.
    for name in ["~/", "~/.claude", CLAUDE] {
        let _ = chown(sandbox.path(name), Some(4321), Some(4321));
    }
    let owner = |name| {
        sandbox
            .path(name)
            .metadata()
            .map(|it| (it.uid(), it.gid()))
            .unwrap()
    };
    sandbox
        .tenter(&["install", "--host", "claude,codex"])
        .succeeded();
    for name in [CLAUDE, CODEX, "~/.codex", "~/.tenter", "~/.tenter/bin/stop"] {
        assert_eq!(owner(name), owner("~/"), "{name}");
    }
}
