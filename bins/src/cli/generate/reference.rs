//! The command reference, `docs/commands.md`, made from clap's definitions.

use std::io::{self, Write};

use clap::builder::PossibleValue;
use clap::{Arg, Command};

use crate::cli::help;

pub fn write(tenter: Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut tenter = tenter.disable_help_subcommand(true);
    tenter.build();
    writeln!(page, "{}", include_str!("reference.md"))?;
    writeln!(page, "| Task | Commands |\n|---|---|")?;
    for (task, commands) in help::tasks(&tenter) {
        let link = |it: &&Command| format!("[`{0}`](#tenter-{0})", it.get_name());
        let links: Vec<_> = commands.iter().map(link).collect();
        writeln!(page, "| {task} | {} |", links.join(", "))?;
    }
    for (task, commands) in help::tasks(&tenter) {
        writeln!(page, "\n## {task}")?;
        for command in commands {
            section(command, "###", page)?;
        }
    }
    Ok(())
}

fn section(command: &Command, level: &str, page: &mut Vec<u8>) -> io::Result<()> {
    let name = command.get_bin_name().unwrap_or_default();
    let about = command.get_long_about().or(command.get_about());
    let about = about.unwrap_or_default().to_string();
    writeln!(page, "\n{level} {name}\n\n{}", sentence(&about))?;
    let usage = command.clone().render_usage().to_string();
    let forms = usage.trim_start_matches("Usage:").lines().map(str::trim);
    let forms: Vec<_> = forms.collect();
    writeln!(page, "\n```text\n{}\n```", forms.join("\n"))?;

    let is_listed = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help";
    let mut args: Vec<_> = command.get_arguments().filter(is_listed).collect();
    args.sort_by_key(|arg| !arg.is_positional());
    if !args.is_empty() {
        writeln!(page, "\n| Argument | Meaning |\n|---|---|")?;
    }
    for arg in args {
        let short = arg.get_short().map(|short| format!("`-{short}`, "));
        let (short, meaning) = (short.unwrap_or_default(), meaning(arg));
        writeln!(page, "| {short}`{arg}` | {meaning} |")?;
    }
    let mut shown = command.get_subcommands().filter(|it| !it.is_hide_set());
    shown.try_for_each(|it| section(it, "####", page))
}

fn meaning(arg: &Arg) -> String {
    let mut sentences = vec![sentence(&arg.get_help().unwrap_or_default().to_string())];
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values();
        let values: Vec<_> = values.iter().map(PossibleValue::get_name).collect();
        if !values.is_empty() {
            sentences.push(format!("It is one of `{}`.", values.join("`, `")));
        }
        let defaults = arg.get_default_values().iter();
        sentences.extend(defaults.map(|it| format!("The default is `{}`.", it.display())));
    }
    sentences.join(" ").replace('|', r"\|")
}

/// Clap drops a help text's final full stop.
fn sentence(help: &str) -> String {
    format!("{}.", help.trim_end_matches('.'))
}
