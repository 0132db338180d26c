//! `tenter check`: what the guard would say to a command. The command is not run.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::json;
use tenter_lib::events::guarding::with_context;
use tenter_lib::guard::{self, Strength};
use tenter_lib::text::printable;
use tenter_lib::tool::{Action, Dialect, ToolCall};
use tenter_lib::world::World;

use super::output::{self, BAD, GOOD, STRONG, WARNING, painted, say};
use super::settings;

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
    let command = command_text(&args.command)?;
    let dialect = match args.shell {
        Shell::Bash => Dialect::Bash,
        Shell::Powershell => Dialect::PowerShell,
        Shell::Cmd => Dialect::Cmd,
    };
    // A verdict from broken settings would not be the one that the user set up.
    settings::ensure_sound(world)?;
    settings::warn_of_suspended(world);
    let call = ToolCall {
        name: "check".into(),
        action: Action::Shell { command, dialect },
    };
    let stop = with_context(world, |context, settings| {
        guard::judge(&call, context, settings)
    })
    .finding;
    match &stop {
        _ if args.json => output::json(&json!({
            "verdict": stop.as_ref().map_or("pass", |stop| stop.strength.word()),
            "rule": stop.as_ref().map(|stop| &stop.rule),
            "reason": stop.as_ref().map(|stop| &stop.reason),
            "alternative": stop.as_ref().map(|stop| &stop.alternative),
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
                printable(&stop.reason),
                printable(&stop.alternative)
            );
        }
    }
    Ok(output::exit_code(stop.is_none()))
}

fn command_text(words: &[String]) -> Result<String> {
    if words == ["-"] {
        return std::io::read_to_string(std::io::stdin()).context("cannot read the command");
    }
    let text = words.join(" ");
    if words.len() > 1 && words.iter().any(|word| word.contains(char::is_whitespace)) {
        output::warn(format!(
            "your shell took the quotes away, so this judges `{text}`; quote the whole command as one argument"
        ));
    }
    Ok(text)
}
