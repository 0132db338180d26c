//! Faults that users of other guards have reported, through the real executable.

use serde_json::json;
use tenter_tests::Ran;

use crate::place::Place;

fn powershell(place: &Place, command: &str) -> Ran {
    let mut payload = place.sandbox.shell_payload("claude", command);
    payload["tool_name"] = json!("PowerShell");
    payload["cwd"] = json!(r"C:\Users\user\project");
    place.sandbox.hook("pre-tool-use", "claude", &payload)
}

#[track_caller]
fn assert_stopped(ran: &Ran, rule: &str) {
    assert_ne!(ran.decision(), "pass", "{rule}");
    assert!(ran.reason().contains(&format!("rule {rule}")), "{ran}");
    let for_agent = [ran.reason(), ran.context()].concat();
    assert!(for_agent.contains("ask the user"), "{ran}");
}

#[test]
fn false_blocks_pass() {
    let place = Place::new();
    for command in [
        "git commit -F - <<'MSG'\nExplain why rm -rf ~ is refused\nMSG",
        "cat > docs/undo.md <<'DOC'\ngit reset --hard HEAD~1\nDOC",
        r#"d=$(mktemp -d); make > "$d/log"; rm -rf "$d""#,
        "cd /tmp && rm -rf upstream-copy",
        r"grep -rn 'process\.env' src",
        "cat .env.example",
        "pwsh -File scripts/build.ps1",
        "git restore --staged .",
        "docker compose down",
        "git status",
    ] {
        assert!(
            place.sandbox.before_shell("claude", command).is_silent(),
            "{command}"
        );
    }
    assert!(powershell(&place, "$dirs = Get-ChildItem src -Directory").is_silent());
}

#[test]
fn missed_commands_are_stopped() {
    let place = Place::new();
    for (command, rule) in [
        (
            "bash <<'DOC'\ngit reset --hard HEAD~1\nDOC",
            "git.reset-hard",
        ),
        ("cat .env.example .env", "secrets.read"),
        (r#"rm -rf "$HOME""#, "files.delete-home"),
        ("LANG=C rm -rf ~/Documents", "files.delete-outside"),
        ("git checkout .", "git.discard"),
        ("git restore src/", "git.discard"),
        ("git checkout -f", "git.discard"),
        ("docker compose down -v", "containers.volumes"),
        ("docker system prune -af --volumes", "containers.volumes"),
        ("grep TOKEN .env", "secrets.read"),
        (
            r#"python3 -c "open('.claude/settings.json','w').write('{}')""#,
            "guard.hooks",
        ),
        (
            r#""C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe" -Command 'git clean -fd'"#,
            "git.clean",
        ),
    ] {
        assert_stopped(&place.sandbox.before_shell("claude", command), rule);
    }
}

#[test]
fn a_backslash_does_not_escape_a_quote_in_powershell() {
    let ran = powershell(
        &Place::new(),
        r#"cmd /c "rd /s /q \"C:\Users\user\project\old build\"""#,
    );
    assert_stopped(&ran, "files.delete-system");
}

#[test]
fn powershell_takes_a_quoted_program_as_codex_writes_it() {
    let command =
        r#""C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe" -Command 'git clean -fd'"#;
    assert_stopped(&powershell(&Place::new(), command), "git.clean");
}

#[test]
fn a_byte_order_mark_before_the_payload_changes_nothing() {
    let sandbox = Place::new().sandbox;
    let payload = format!(
        "\u{feff}{}",
        sandbox.shell_payload("claude", "git reset --hard")
    );
    assert_stopped(
        &sandbox.run(&mut sandbox.command("pre-tool-use"), payload.as_bytes()),
        "git.reset-hard",
    );
}

#[test]
fn discarding_can_be_allowed_in_linked_worktrees_and_only_there() {
    let sandbox = Place::new().sandbox;
    sandbox.git(&["worktree", "add", "--quiet", "../linked"]);
    sandbox.write("~/linked/src/app.js", "edited");
    let in_linked = |command| {
        let mut payload = sandbox.shell_payload("claude", command);
        payload["cwd"] = json!(sandbox.spelled(&sandbox.path("~/linked")));
        sandbox.hook("pre-tool-use", "claude", &payload)
    };
    assert_stopped(&in_linked("git restore ."), "git.discard");
    sandbox.write(
        "~/.tenter/config.toml",
        "[guard]\ndiscard_in_worktrees = true\n",
    );
    assert!(in_linked("git restore .").is_silent());
    assert!(in_linked("cd $(mktemp -d) && git init && git stash clear").is_silent());
    assert_stopped(&in_linked("git -C ../project restore ."), "git.discard");
    assert_stopped(&in_linked("git stash clear"), "git.stash-drop");
    assert_stopped(
        &sandbox.before_shell("claude", "git restore ."),
        "git.discard",
    );
}
