use tenter_tests::Sandbox;

use crate::{DISCARDS_WORK, WIPES_HOME, statuses};

const USER: &str = "~/.tenter/config.toml";
const PROJECT: &str = ".tenter/config.toml";
const LOOSE: &str = "[guard.rules]\n\"git.reset-hard\" = \"off\"\n";
const TIGHT: &str = "[guard.rules]\n\"git.reset-hard\" = \"deny\"\n";

fn verdict(sandbox: &Sandbox) -> String {
    sandbox.before_shell("claude", DISCARDS_WORK).decision()
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write(
        USER,
        format!("\u{feff}# Mine\r\n\r\n{}", LOOSE.replace('\n', "\r\n")),
    );
    assert!(sandbox.before_shell("claude", DISCARDS_WORK).is_silent());
}

#[test]
fn a_broken_file_is_named_with_line_and_cause_and_the_guard_stays_on() {
    let sandbox = Sandbox::new();
    let too_large = "#".repeat(300 << 10);
    for (text, expected) in [
        (b"[guard]\n\nwatch_only = \n".as_slice(), "config.toml:3: "),
        (
            b"[guard]\nwatch_onyl = true",
            "config.toml:2: unknown field `watch_onyl`; did you mean `watch_only`?",
        ),
        (
            b"[guard]\nwatch_only = 'yes'",
            "config.toml:2: invalid type",
        ),
        (
            b"[guard]\nwatch_only = True",
            "config.toml:2: expected text in quotes, a number, `true`",
        ),
        (
            b"[guard]\nfree_paths = ['a'\n\n# The end\n",
            "config.toml:2: unclosed array",
        ),
        (
            b"[guard]\nfree_paths = ['a',\n\n# The end\n",
            "config.toml:2: the value is not finished",
        ),
        (
            b"[guard]\nfree_paths = ['caf\xe9']",
            "save the file as UTF-8",
        ),
        (too_large.as_bytes(), "limit of 256 KB"),
    ] {
        sandbox.write(USER, text);
        let ran = sandbox.before_shell("claude", WIPES_HOME);
        assert!(
            ran.decision() == "deny" && ran.notice().contains(expected),
            "{expected}: {ran}"
        );
    }
}

#[test]
fn the_user_hears_of_a_broken_file_once_and_the_journal_every_time() {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, "[guard");
    assert!(
        sandbox
            .before_shell("claude", "ls")
            .notice()
            .contains("config.toml:1: ")
    );
    assert!(sandbox.before_shell("claude", "ls").is_silent());
    assert_eq!(statuses(&sandbox), ["degraded", "degraded"]);
}

#[test]
fn a_project_tightens_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write(USER, LOOSE);
    sandbox.write(PROJECT, TIGHT);
    assert_eq!(verdict(&sandbox), "deny");
}

#[test]
fn a_project_loosens_only_as_far_as_it_is_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, LOOSE);
    let ran = sandbox.before_shell("claude", DISCARDS_WORK);
    assert!(
        ran.decision() == "ask" && ran.notice().contains("tenter trust"),
        "{ran}"
    );
    assert!(
        sandbox
            .tenter(&["trust", "--dry-run"])
            .stdout
            .contains("git.reset-hard")
    );
    assert_eq!(verdict(&sandbox), "ask");

    sandbox.tenter(&["trust"]).succeeded();
    assert_eq!(verdict(&sandbox), "pass");
    sandbox.write(PROJECT, format!("# A comment is no change.\n{LOOSE}"));
    assert_eq!(verdict(&sandbox), "pass");
    sandbox.write(PROJECT, format!("[guard]\nwatch_only = true\n{LOOSE}"));
    assert_eq!(
        sandbox.before_shell("claude", WIPES_HOME).decision(),
        "deny"
    );

    sandbox.write(PROJECT, LOOSE);
    sandbox.tenter(&["trust", "--revoke"]).succeeded();
    assert_eq!(verdict(&sandbox), "ask");
}

#[test]
fn trust_holds_in_other_worktrees_and_not_in_other_clones() {
    let sandbox = Sandbox::new();
    sandbox.write(PROJECT, LOOSE);
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--message=Settings"]);
    sandbox.git(&["worktree", "add", "--quiet", "../worktree"]);
    sandbox.git(&["clone", "--quiet", ".", "../clone"]);
    sandbox.tenter(&["trust"]).succeeded();
    let verdict_in = |folder| {
        let mut payload = sandbox.shell_payload("claude", DISCARDS_WORK);
        payload["cwd"] = sandbox.spelled(&sandbox.path(folder)).into();
        sandbox.hook("pre-tool-use", "claude", &payload).decision()
    };
    assert_eq!(
        ["~/worktree/src", "~/clone"].map(verdict_in),
        ["pass", "ask"]
    );
}

#[test]
fn where_a_host_shows_no_notices_the_model_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write(USER, "[guard");
    let ran = sandbox.hook(
        "pre-tool-use",
        "copilot",
        &sandbox.shell_payload("copilot", "ls"),
    );
    assert!(ran.stdout.contains("config.toml:1: "), "{ran}");
}

#[test]
fn a_home_that_is_named_with_a_tilde_is_used_and_guarded() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("TENTER_HOME".into(), "~/hooks".into()));
    let ran = sandbox.before_shell("claude", "echo > ~/hooks/config.toml");
    assert_eq!(ran.decision(), "deny");
    assert!(sandbox.read("~/hooks/log/events.jsonl").contains("guard."));
}
