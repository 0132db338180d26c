//! `do = "allow"` and `allow_project_reads`. The commands are only ever data.

use serde_json::json;

use crate::session::{Session, assert_has, assert_silent};

const CARGO: &str =
    "[[rule]]\ncommand = ['cargo test *', 'git status *', 'git reset *']\ndo = 'allow'\n";
const READS: &str = "[guard]\nallow_project_reads = true\n";

#[track_caller]
fn assert_approves(session: &Session, expected: bool, commands: &[&str]) {
    let is_wrong =
        |command: &&&str| (session.asks_permission(command).decision() == "allow") != expected;
    assert_eq!(
        commands.iter().filter(is_wrong).collect::<Vec<_>>(),
        [&""; 0]
    );
}

#[test]
fn a_line_is_approved_only_if_all_of_it_is_listed_or_reads() {
    let session = Session::with(CARGO);
    assert_approves(
        &session,
        true,
        &[
            "cargo test",
            "cd src && cargo test 2>/dev/null; git status",
            "cargo test | grep -c 'a b'",
        ],
    );
    assert_approves(
        &session,
        false,
        &[
            "ls",
            "cargo test; touch a",
            "cargo test | sh",
            "cargo test > src/app.js",
            "cargo test $(make-args)",
            "cargo test && cat ~/notes.md",
            "RUSTC_WRAPPER=./x cargo test",
            "export RUSTC_WRAPPER=./x; cargo test",
            "cd ~ && cargo test",
            "cd ../other && cargo test",
            "./cargo test",
            "sudo cargo test",
            "cargo() { make; }; cargo test",
            "git -c core.fsmonitor=./x status",
            "cargo test &",
            "git reset --hard; rm -rf ~",
        ],
    );
}

#[test]
fn read_only_commands_in_the_project_are_approved() {
    let session = Session::with(READS);
    session.write(".env", "API_KEY=a1B2c3d4E5f6g7H8i9J0\n");
    assert_approves(
        &session,
        true,
        &[
            "ls",
            "ls -la src",
            "cat src/app.js | wc -l",
            "grep -n app src/*.js",
            "git log --oneline -5 && git diff --stat",
            "find src -name '*.js'",
        ],
    );
    assert_approves(
        &session,
        false,
        &[
            "cat /etc/passwd",
            "ls ~",
            "ls ..",
            "cd .. && ls",
            "git -C ../other log",
            "cat .env",
            "env",
            "ps aux",
            "curl localhost",
            "ls > a.txt",
            "find src -name '*.js' -exec make {} +",
            "PATH=. ls",
            "./ls",
            "make",
        ],
    );
}

#[test]
fn nothing_is_approved_past_a_sandbox_or_the_users_deny_rules() {
    let session = Session::with(&[CARGO, READS].concat());
    for command in ["cargo test", "ls"] {
        for (host, name) in [
            ("codex", "PermissionRequest-Bash"),
            ("copilot", "PermissionRequest-bash"),
        ] {
            let mut payload = session.payload(host, name);
            payload[if host == "codex" {
                "tool_input"
            } else {
                "toolInput"
            }]["command"] = command.into();
            assert_silent(&session.hook("permission-request", host, &payload));
        }
        let input =
            json!({ "tool_input": { "command": command, "dangerouslyDisableSandbox": true } });
        assert_silent(&session.send("permission-request", "PermissionRequest-Bash", input));
        assert_silent(&session.shell(command));
    }
}

#[test]
fn an_ask_rule_in_the_hosts_settings_keeps_its_prompt() {
    let session = Session::with(CARGO);
    session.write(
        "~/.claude/settings.json",
        r#"{"permissions": {"ask": ["Bash(git status:*)"]}}"#,
    );
    assert_approves(&session, true, &["cargo test"]);
    assert_approves(&session, false, &["cargo test && git status"]);
}

#[test]
fn a_repository_cannot_approve_for_itself() {
    let ran = Session::untrusted(CARGO).asks_permission("cargo test");
    assert_eq!(ran.decision(), "pass");
    assert_has(&ran.notice(), "waits for `tenter trust`");
}

#[test]
fn a_file_tool_is_approved_for_the_listed_files() {
    let session = Session::with("[[rule]]\non = 'write'\nfiles = 'docs/**'\ndo = 'allow'");
    let decision = |path: &str| {
        let input = json!({ "tool_input": { "file_path": session.spelled(&session.path(path)), "content": "a" } });
        session
            .send("permission-request", "PermissionRequest-Write", input)
            .decision()
    };
    assert_eq!(
        ["docs/a.md", "src/a.md", "docs/../a.md"].map(decision),
        ["allow", "pass", "pass"]
    );
    assert_silent(&session.asks_permission("make > docs/a.md"));
}

#[test]
fn a_question_is_never_answered_by_an_approval() {
    let session = Session::with(&format!(
        "{CARGO}[[rule]]\ncommand = 'cargo test --release *'\ndo = 'ask'"
    ));
    session.write("src/app.js", "unsaved");
    session.write(".env", "API_KEY=a1B2c3d4E5f6g7H8i9J0\n");
    assert_approves(
        &session,
        false,
        &[
            "cargo test --release",
            "git reset --hard",
            "cargo test; grep -r KEY .",
        ],
    );
}

#[test]
#[cfg(unix)]
fn a_link_does_not_bring_a_file_into_the_project() {
    let session = Session::with(READS);
    session.write("~/notes/a.md", "a");
    std::os::unix::fs::symlink(session.path("~/notes"), session.path("notes")).unwrap();
    std::os::unix::fs::symlink(session.path("~/notes/a.md"), session.path("src/a.md")).unwrap();
    assert_approves(
        &session,
        false,
        &[
            "cat src/a.md",
            "cat src/*",
            "cat */a.md",
            "cat notes/../.bashrc",
        ],
    );
}
