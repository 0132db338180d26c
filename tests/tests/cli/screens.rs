//! What `install`, `status`, `doctor` and their relatives show in a terminal.

use std::fs;

use insta::assert_snapshot;
use serde_json::json;
use tenter_tests::{Sandbox, journal};

const CLAUDE: &str = "~/.claude/settings.json";

/// A home in which these hosts' folders exist, and `~/.local/bin` is on PATH.
fn with_hosts(files: &[&str]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    for file in files {
        sandbox.write(file, "{}");
    }
    let path = format!("{}:/usr/bin:/bin", sandbox.path("~/.local/bin").display());
    sandbox.env.push(("PATH".into(), path));
    sandbox
}

fn installed(files: &[&str]) -> Sandbox {
    let sandbox = with_hosts(files);
    sandbox.tenter(&["install"]).succeeded();
    sandbox
}

/// The exit code must be the one that a pipe gets.
#[track_caller]
fn screen(sandbox: &Sandbox, args: &[&str]) -> String {
    let ran = sandbox.in_terminal(args);
    assert_eq!(ran.code, sandbox.tenter(args).code, "{ran}");
    ran.to_string().replace(env!("CARGO_PKG_VERSION"), "X.Y.Z")
}

fn ran_the_guard(sandbox: &Sandbox, host: &str) {
    let hours_ago = journal::stamp(std::time::Duration::from_hours(12));
    journal::append(
        sandbox,
        &journal::line(&json!({ "host": host, "ts": hours_ago })),
    );
}

#[test]
fn a_first_install() {
    let sandbox = with_hosts(&[CLAUDE]);
    assert_snapshot!(screen(&sandbox, &["install"]), @"
    exit 0
    Tenter X.Y.Z is installed in ~/.tenter/bin.
    The config files that it changed are backed up in ~/.tenter/backups.
    Linked ~/.local/bin/tenter.

    Host         State      Hooks in
    Claude Code  protected  ~/.claude/settings.json

    You are protected in Claude Code.
    Next: start a new session of Claude Code. `tenter demo` shows what to expect.
    ");
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 0
    Host         State      Hooks in
    Claude Code  protected  ~/.claude/settings.json

    You are protected in Claude Code.
    Next: `tenter doctor` tries each hook, and tells when one last ran.
    ");
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 0
    Check        Result     Detail
    Executables  ok         Tenter X.Y.Z in ~/.tenter/bin
    Settings     ok
    Journal      ok         ~/.tenter/log/events.jsonl
    Undo         ok         0.0 of 2000 MB used
    Memory       ok         on this machine
    Claude Code  protected  no hook has run yet

    You are protected in Claude Code. No fault was found.
    Next: start a new session, and run `tenter doctor` to see that a hook has run.
    ");
}

#[test]
fn doctor_once_a_hook_has_run() {
    let sandbox = with_hosts(&[CLAUDE]);
    sandbox.tenter(&["install"]).succeeded();
    ran_the_guard(&sandbox, "claude");
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 0
    Check        Result     Detail
    Executables  ok         Tenter X.Y.Z in ~/.tenter/bin
    Settings     ok
    Journal      ok         ~/.tenter/log/events.jsonl
    Undo         ok         0.0 of 2000 MB used
    Memory       ok         on this machine
    Claude Code  protected  a hook last ran 12 h ago

    You are protected in Claude Code. No fault was found.
    Next: nothing to do. `tenter log` shows what the hooks did.
    ");
}

#[test]
fn a_host_that_needs_approval_is_not_called_protected() {
    let sandbox = with_hosts(&[CLAUDE, "~/.codex/hooks.json"]);
    assert_snapshot!(screen(&sandbox, &["install"]), @"
    exit 0
    Tenter X.Y.Z is installed in ~/.tenter/bin.
    The config files that it changed are backed up in ~/.tenter/backups.
    Linked ~/.local/bin/tenter.

    Host         State         Hooks in
    Claude Code  protected     ~/.claude/settings.json
    Codex        needs a step  ~/.codex/hooks.json

    Codex
      10 of 10 hooks are not trusted yet, and Codex skips those without a word.
      Start `codex` and approve them in its hook review, or with /hooks.

    You are protected in Claude Code, but not in Codex.
    Next: do what is noted above for Codex, then run `tenter status`.
    ");
}

#[test]
fn no_host() {
    let sandbox = with_hosts(&[]);
    assert_snapshot!(screen(&sandbox, &["install"]), @"
    exit 0
    Tenter X.Y.Z is installed in ~/.tenter/bin.
    Linked ~/.local/bin/tenter.

    You are not protected: no host was found.
    Next: install an agent such as Claude Code or Codex, then run `tenter install`.
    If you have one, name it with `--host`.
    ");
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 1
    You are not protected: no host was found.
    Next: install an agent such as Claude Code or Codex, then run `tenter install`.
    If you have one, name it with `--host`.
    ");
}

#[test]
fn before_the_install() {
    let sandbox = with_hosts(&[CLAUDE]);
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 1
    Host         State       Hooks in
    Claude Code  not set up

    You are not protected yet.
    Next: run `tenter install --host claude`.
    ");
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 1
    Check        Result      Detail
    Executables  broken
    Settings     ok
    Journal      ok          ~/.tenter/log/events.jsonl
    Undo         ok          0.0 of 2000 MB used
    Memory       ok          on this machine
    Claude Code  not set up

    Executables
      ~/.tenter/bin is missing, with every executable.

    You are not protected yet.
    Next: run `tenter install --host claude`.
    ");
    assert_snapshot!(screen(&sandbox, &["install", "--dry-run"]), @"
    exit 0
    Claude Code: nothing done
      would write 16 entries to ~/.claude/settings.json, and purge 0 stale entries
    Would copy 15 executables to ~/.tenter/bin.
    ");
}

#[test]
fn a_config_that_does_not_parse() {
    let sandbox = with_hosts(&[]);
    sandbox.write(CLAUDE, "{,");
    assert_snapshot!(screen(&sandbox, &["install"]), @"
    exit 1
    Tenter X.Y.Z is installed in ~/.tenter/bin.
    Linked ~/.local/bin/tenter.

    Host         State   Hooks in
    Claude Code  broken

    Claude Code
      ~/.claude/settings.json is left alone: Unexpected token in object on line 1
      column 2

    You are not protected.
    Next: correct what the note above names, then run `tenter install` again.
    ");
}

#[test]
fn one_project_only() {
    let sandbox = with_hosts(&[CLAUDE]);
    sandbox.tenter(&["install", "--project"]).succeeded();
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 0
    Host         State      Hooks in
    Claude Code  protected  .claude/settings.local.json

    You are protected in Claude Code for this project only.
    Next: `tenter doctor` tries each hook, and tells when one last ran.
    ");
}

#[test]
fn a_switch_that_no_file_shows_is_unconfirmed_until_the_guard_has_run() {
    let sandbox = installed(&["~/.trae/hooks.json"]);
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 0
    Host  State        Hooks in
    Trae  unconfirmed  ~/.trae/hooks.json

    Trae
      Enable the file in Trae under Settings > Hooks, with local execution: its
      sandbox keeps hooks from their journal and state.

    The hooks are in place, but nothing shows yet that they run.
    Next: check the note above for Trae, have the agent run any command, then run
    `tenter status`.
    ");
    ran_the_guard(&sandbox, "trae");
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 0
    Host  State      Hooks in
    Trae  protected  ~/.trae/hooks.json

    You are protected in Trae.
    Next: `tenter doctor` tries each hook, and tells when one last ran.
    ");
}

#[test]
fn a_pause_and_watch_only_are_no_protection() {
    let sandbox = installed(&[CLAUDE]);
    sandbox.tenter(&["pause", "15m"]).succeeded();
    assert_snapshot!(screen(&sandbox, &["status"]), @"
    exit 0
    Host         State      Hooks in
    Claude Code  guard off  ~/.claude/settings.json

    You are not protected: the guard is paused.
    Next: run `tenter pause off`, or wait for the pause to end.
    ");
    sandbox.tenter(&["pause", "off"]).succeeded();
    sandbox.write("~/.tenter/config.toml", "[guard]\nwatch_only = true");
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 0
    Check        Result     Detail
    Executables  ok         Tenter X.Y.Z in ~/.tenter/bin
    Settings     ok
    Journal      ok         ~/.tenter/log/events.jsonl
    Undo         ok         0.0 of 2000 MB used
    Memory       ok         on this machine
    Claude Code  guard off  no hook has run yet

    You are not protected: `watch_only` is set, so the guard only reports.
    Next: remove `watch_only` from your settings, when you want calls stopped.
    ");
}

#[test]
fn a_mistake_in_the_settings() {
    let sandbox = installed(&[CLAUDE]);
    sandbox.write("~/.tenter/config.toml", "[recovery]\nkeep_days = 'long'");
    assert_snapshot!(screen(&sandbox, &["status"]), @r#"
    exit 0
    Host         State      Hooks in
    Claude Code  protected  ~/.claude/settings.json

    Settings
      Left out: ~/.tenter/config.toml:2: invalid type: string "long", expected i64
      (recovery.keep_days)

    You are protected in Claude Code.
    Next: see the note on your settings above.
    "#);
    assert_snapshot!(screen(&sandbox, &["doctor"]), @r#"
    exit 1
    Check        Result     Detail
    Executables  ok         Tenter X.Y.Z in ~/.tenter/bin
    Settings     broken
    Journal      ok         ~/.tenter/log/events.jsonl
    Undo         ok         0.0 of 2000 MB used
    Memory       ok         on this machine
    Claude Code  protected  no hook has run yet

    Settings
      ~/.tenter/config.toml:2: invalid type: string "long", expected i64
      (recovery.keep_days)
      Only this part is left out, until you correct that.

    You are protected in Claude Code. But a check found a fault.
    Next: do what is noted above, then run `tenter doctor`.
    "#);
}

#[test]
fn a_missing_executable_and_its_repair() {
    let sandbox = installed(&[CLAUDE]);
    fs::remove_file(sandbox.path("~/.tenter/bin/pre-tool-use")).unwrap();
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 1
    Check        Result  Detail
    Executables  broken
    Settings     ok
    Journal      ok      ~/.tenter/log/events.jsonl
    Undo         ok      0.0 of 2000 MB used
    Memory       ok      on this machine
    Claude Code  broken  no hook has run yet

    Executables
      ~/.tenter/bin/pre-tool-use is missing or cannot be run.

    Claude Code
      ~/.tenter/bin/pre-tool-use is missing or cannot be run
      `tenter install --host claude` mends this.

    You are not protected.
    Next: run `tenter repair`.
    ");
    assert_snapshot!(screen(&sandbox, &["repair"]), @"
    exit 0
    Repair: ok
      copied 1 of the executables of Tenter X.Y.Z to ~/.tenter/bin
    Claude Code: ok
      ~/.claude/settings.json is up to date

    All is mended. Sessions that are open may need a restart.
    ");
}

#[test]
fn a_host_that_calls_no_hook() {
    let sandbox = installed(&[CLAUDE]);
    let hours_ago = |file, hours| {
        let time = std::time::SystemTime::now() - std::time::Duration::from_hours(hours);
        let file = fs::File::open(sandbox.path(file)).unwrap();
        file.set_modified(time).unwrap();
    };
    sandbox.write("~/.claude/projects/shop/silent.jsonl", "");
    hours_ago("~/.tenter/state/wired.json", 20);
    hours_ago("~/.claude/projects/shop/silent.jsonl", 12);
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 1
    Check        Result         Detail
    Executables  ok             Tenter X.Y.Z in ~/.tenter/bin
    Settings     ok
    Journal      ok             ~/.tenter/log/events.jsonl
    Undo         ok             0.0 of 2000 MB used
    Memory       ok             on this machine
    Claude Code  calls no hook  no hook has run yet

    Claude Code
      It was used 12 h ago, and called no hook. A session that began before
      `tenter install`, or with an option such as `--bare`, runs none.

    You are not protected.
    Next: start a new session of Claude Code, then run `tenter doctor`.
    ");
}

#[test]
fn hooks_that_failed() {
    let sandbox = installed(&[CLAUDE]);
    let ts = journal::stamp(std::time::Duration::from_hours(12));
    journal::append(
        &sandbox,
        &journal::line(&json!({ "status": "failed", "ts": ts })),
    );
    assert_snapshot!(screen(&sandbox, &["doctor"]), @"
    exit 1
    Check        Result     Detail
    Executables  ok         Tenter X.Y.Z in ~/.tenter/bin
    Settings     ok
    Journal      ok         ~/.tenter/log/events.jsonl
    Undo         ok         0.0 of 2000 MB used
    Memory       ok         on this machine
    Claude Code  protected  a hook last ran 12 h ago

    Claude Code
      Some hooks failed in the last 7 days.
      `tenter log --host claude --status failed` lists them.

    You are protected in Claude Code. But a check found a fault.
    Next: do what is noted above, then run `tenter doctor`.
    ");
}

#[test]
fn gemini_is_not_protected_while_any_of_its_files_disables_a_hook() {
    let mut sandbox = installed(&["~/.gemini/settings.json"]);
    let machines = sandbox.spelled(&sandbox.path("~/etc/settings.json"));
    sandbox
        .env
        .push(("GEMINI_CLI_SYSTEM_SETTINGS_PATH".into(), machines));
    sandbox
        .env
        .push(("GEMINI_CLI_TRUST_WORKSPACE".into(), "true".into()));
    let is_protected = || {
        let [status, doctor] = ["status", "doctor"].map(|it| sandbox.in_terminal(&[it]).stdout);
        let says_so = status.contains("You are protected in Gemini CLI.");
        assert_eq!(says_so, doctor.contains("No fault"), "{status}{doctor}");
        assert_eq!(says_so, !status.contains("hooksConfig."), "{status}");
        says_so
    };
    // The first release's entries have no name, so Gemini lists them by their command.
    let command = "'/home/ann/.tenter/bin/pre-tool-use' --host gemini";
    for (file, switches, expected) in [
        (
            ".gemini/settings.json",
            json!({ "disabled": ["tenter-pre-tool-use"] }),
            false,
        ),
        (
            ".gemini/settings.json",
            json!({ "disabled": [command] }),
            false,
        ),
        (
            ".gemini/settings.json",
            json!({ "disabled": ["lint"] }),
            true,
        ),
        ("~/etc/settings.json", json!({ "enabled": false }), false),
        (
            "~/etc/system-defaults.json",
            json!({ "disabled": ["tenter-stop"] }),
            false,
        ),
    ] {
        sandbox.write(file, json!({ "hooksConfig": switches }).to_string());
        assert_eq!(is_protected(), expected, "{file}: {switches}");
        sandbox.write(file, "{}");
    }
}

#[test]
fn json_is_the_same_in_a_terminal() {
    let sandbox = installed(&[CLAUDE]);
    for command in ["install", "status", "doctor"] {
        let args = [command, "--json"];
        assert_eq!(sandbox.in_terminal(&args), sandbox.tenter(&args));
    }
}

#[test]
fn colour_changes_no_word_and_follows_no_color() {
    let mut sandbox = installed(&[CLAUDE]);
    let plain = sandbox.in_terminal(&["status"]).stdout;
    sandbox.env.push(("TERM".into(), "xterm".into()));
    let coloured = sandbox.in_terminal(&["status"]).stdout;
    assert!(coloured.contains("\u{1b}[32mprotected"), "{coloured:?}");
    let pieces = coloured.split('\u{1b}');
    let words: String = pieces
        .filter_map(|it| Some(it.split_once('m')?.1))
        .collect();
    assert_eq!(words, plain);
    sandbox.env.push(("NO_COLOR".into(), "1".into()));
    assert_eq!(sandbox.in_terminal(&["status"]).stdout, plain);
}
