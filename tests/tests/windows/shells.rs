//! Each way that a host starts an entry on Windows.
//!
//! Under Wine, PowerShell and bash are the Linux programs: they parse the line, and what they
//! would have started is handed to Wine.

use std::process::Command;

use tenter_tests::Sandbox;
use tenter_tests::runner::{QUIET_POWERSHELL, on_path, wine};

pub fn direct(sandbox: &Sandbox, program: &str) -> Command {
    if cfg!(windows) {
        return sandbox.prepared(Command::new(program));
    }
    let mut command = sandbox.prepared(wine());
    command.arg(program);
    command
}

pub fn cmd(sandbox: &Sandbox, line: &str) -> Command {
    let mut cmd = direct(sandbox, "cmd.exe");
    // As an argument, the line would have its quotes escaped in a way that cmd does not read.
    cmd.args(["/c", "%LINE%"]).env("LINE", line);
    cmd
}

/// For a line that names variables, which cmd would not expand in a variable's value.
pub fn cmd_expanding(sandbox: &Sandbox, line: &str) -> Command {
    sandbox.write("~/entry.cmd", format!("@echo off\r\n{line}\r\n"));
    let mut cmd = direct(sandbox, "cmd.exe");
    cmd.args(["/c", r"..\entry.cmd"]);
    cmd
}

pub fn powershell(sandbox: &Sandbox, line: &str) -> Command {
    const THROUGH_WINE: &str = "$ExecutionContext.InvokeCommand.CommandNotFoundAction = {
        param($name, $found)
        if ($name -notlike 'get-*') { $found.CommandScriptBlock = { wine $name @args }.GetNewClosure() }
    };";
    let (mut shell, line) = if cfg!(windows) {
        (direct(sandbox, "powershell.exe"), line.to_owned())
    } else {
        (
            beside_wine(sandbox, "pwsh"),
            format!("{THROUGH_WINE}{line}"),
        )
    };
    shell
        .envs(QUIET_POWERSHELL)
        .args(["-NoProfile", "-Command", &line]);
    shell
}

pub fn git_bash(sandbox: &Sandbox, line: &str) -> Command {
    const THROUGH_WINE: &str = "wine ";
    let (mut shell, line) = if cfg!(windows) {
        let git = on_path("git");
        let mut places = git.ancestors().map(|folder| folder.join(r"bin\bash.exe"));
        let bash = places
            .find(|it| it.exists())
            .expect("Git for Windows has bash");
        (sandbox.prepared(Command::new(bash)), line.to_owned())
    } else {
        (
            beside_wine(sandbox, "bash"),
            format!("{THROUGH_WINE}{line}"),
        )
    };
    shell.args(["-c", &line]);
    shell
}

fn beside_wine(sandbox: &Sandbox, shell: &str) -> Command {
    let mut command = Command::new(on_path(shell));
    command.env_clear();
    command.envs(
        wine()
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    let mut command = sandbox.prepared(command);
    command.env("PATH", on_path("wine").with_file_name(""));
    command
}
