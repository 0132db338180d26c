//! `tenter check`: what the guard would say to a command. The command is not run.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueEnum;
use serde_json::json;
use tenter_lib::events::guarding::with_scene;
use tenter_lib::guard::{self, Strength};
use tenter_lib::text::printable;
use tenter_lib::tool::{Action, Dialect, ToolCall};
use tenter_lib::world::World;

use super::output::{self, BAD, GOOD, STRONG, WARNING, painted, say};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that would run it
    #[arg(long, value_enum, default_value = "bash")]
    shell: Shell,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// Judge the commands in this user's past Claude Code and Codex sessions
    #[arg(long, conflicts_with_all = ["command", "shell"])]
    history: bool,
    /// The command, quoted as one argument; `-` reads it from standard input
    #[arg(required_unless_present = "history")]
    command: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    #[value(alias = "pwsh")]
    Powershell,
    Cmd,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    if args.history {
        return super::history::run(world, args.json);
    }
    let command = match &args.command[..] {
        [dash] if dash == "-" => std::io::read_to_string(std::io::stdin())?,
        words => words.join(" "),
    };
    let dialect = match args.shell {
        Shell::Bash => Dialect::Bash,
        Shell::Powershell => Dialect::PowerShell,
        Shell::Cmd => Dialect::Cmd,
    };
    check_settings(world)?;
    let call = ToolCall {
        name: "check".into(),
        action: Action::Shell { command, dialect },
    };
    let stop = with_scene(world, |scene, settings| {
        guard::judge(&call, scene, settings)
    })
    .stop;
    match &stop {
        _ if args.json => output::json(&json!({
            "verdict": stop.as_ref().map_or("pass", |stop| stop.strength.word()),
            "rule": stop.as_ref().map(|stop| &stop.rule),
            "reason": stop.as_ref().map(|stop| &stop.loss),
            "alternative": stop.as_ref().map(|stop| &stop.safer),
        }))?,
        None => say!("{}", painted(GOOD, "pass")),
        Some(stop) => {
            let style = if stop.strength == Strength::Deny {
                BAD
            } else {
                WARNING
            };
            say!(
                "{}  {}",
                painted(style, stop.strength.word()),
                painted(STRONG, &stop.rule)
            );
            say!(
                "{}\nInstead: {}",
                printable(&stop.loss),
                printable(&stop.safer)
            );
        }
    }
    Ok(output::exit_code(stop.is_none()))
}

/// A verdict from broken settings would not be the one that the user set up.
pub fn check_settings(world: &World) -> Result<()> {
    let loaded = world.load_settings();
    let mut problems: Vec<_> = loaded.problems.iter().map(ToString::to_string).collect();
    problems.extend(loaded.settings.guard.problems());
    if !problems.is_empty() {
        bail!("{}", problems.join("\n"));
    }
    Ok(())
}
