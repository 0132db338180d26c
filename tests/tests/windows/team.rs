//! Committed entries, in the shell that each host uses on Windows without Git Bash.

use std::process::Command;

use tenter_lib::event::EventKind::{self, PreToolUse, SessionStart};
use tenter_lib::host::portable::HINT;
use tenter_lib::host::wiring::Sample;
use tenter_lib::host::{Reply, WIRINGS};
use tenter_tests::{Ran, Sandbox, committed_lines};

use crate::shells;

type Shell = fn(&Sandbox, &str) -> Command;

/// Each host, the key of its line, and its shell.
const FORMS: [(&str, &str, Shell); 8] = [
    ("claude", "command", powershell),
    ("codex", "commandWindows", powershell),
    ("codex", "commandWindows", shells::cmd_expanding),
    ("copilot", "powershell", powershell),
    ("gemini", "command", gemini),
    ("cursor", "command", cursor),
    ("kiro", "command", shells::cmd_expanding),
    ("antigravity", "command", shells::cmd_expanding),
];

fn gemini(sandbox: &Sandbox, line: &str) -> Command {
    powershell(
        sandbox,
        &format!("{line}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}"),
    )
}

fn cursor(sandbox: &Sandbox, line: &str) -> Command {
    powershell(sandbox, &format!("[Console]::In.ReadToEnd() | {line}"))
}

/// PowerShell for Linux looks in a home of its own, where scripts hand each program to Wine.
fn powershell(sandbox: &Sandbox, line: &str) -> Command {
    let mut shell = shells::powershell(sandbox, line);
    if cfg!(unix) {
        let seen = sandbox.path("~/seen by pwsh");
        let _ = std::fs::remove_dir_all(&seen);
        let hooks = [
            ".tenter/bin/pre-tool-use.exe",
            ".tenter/bin/session-start.exe",
        ];
        for (script, program) in hooks
            .map(|it| (it, it))
            .into_iter()
            .chain([("tenter", "app/tenter.exe")])
        {
            let program = sandbox.home.join(program);
            if program.exists() {
                let (home, program) = (sandbox.spelled(&sandbox.home), program.display());
                sandbox.write_script(
                    &format!("~/seen by pwsh/{script}"),
                    &format!("USERPROFILE=\"{home}\" exec wine \"{program}\" \"$@\""),
                );
            }
        }
        shell
            .env("USERPROFILE", &seen)
            .env("PATH", format!("{}:/usr/bin:/bin", seen.display()));
    }
    shell
}

fn each_form(sandbox: &Sandbox, kind: EventKind, check: impl Fn(&str, bool, &Ran)) {
    for (serial, (host, key, shell)) in FORMS.into_iter().enumerate() {
        let wiring = WIRINGS.into_iter().find(|it| it.host.name == host).unwrap();
        let lines = committed_lines(sandbox, wiring, &[key]);
        let (_, line) = lines.iter().find(|(its, _)| *its == kind).unwrap();
        let payload = (wiring.sample)(&Sample {
            kind,
            cwd: &sandbox.spelled(&sandbox.project),
            serial,
            text: "rm -rf ~",
        });
        let ran = sandbox.run(&mut shell(sandbox, line), payload.to_string().as_bytes());
        let refusal = (wiring.refusal)(&Reply {
            stdout: ran.stdout.clone(),
            stderr: ran.stderr.clone(),
            exit: ran.code.unwrap().try_into().unwrap(),
        });
        check(&format!("{host} (form {serial})"), refusal.is_some(), &ran);
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn committed_entries_find_tenter_or_give_the_hint() {
    let mut sandbox = Sandbox::in_users_folder("张 O'Neil (team)");
    sandbox.tenter(&["install", "--team"]).succeeded();
    let stops = |form: &str, is_refused: bool, ran: &Ran| assert!(is_refused, "{form}: {ran}");
    each_form(&sandbox, PreToolUse, stops);

    std::fs::rename(sandbox.path("~/.tenter/bin"), sandbox.path("~/aside")).unwrap();
    each_form(&sandbox, PreToolUse, |form, _, ran| {
        assert!(ran.is_silent(), "{form}: {ran}")
    });
    each_form(&sandbox, SessionStart, |form, _, ran| {
        let has_hint = ran.succeeded().stdout.contains(HINT);
        assert!(has_hint || form.starts_with("antigravity"), "{form}: {ran}");
        assert!(!ran.stdout.starts_with('{') || ran.json().is_object());
    });

    std::fs::rename(sandbox.path("~/aside"), sandbox.path("~/app")).unwrap();
    let variable = if cfg!(windows) { "PATH" } else { "WINEPATH" };
    let folder = sandbox.spelled(&sandbox.path("~/app"));
    sandbox.env.push((variable.into(), folder));
    each_form(&sandbox, PreToolUse, stops);
}
