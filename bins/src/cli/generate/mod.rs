//! `tenter generate`: shell completions, the man page and the command reference.

mod reference;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

#[derive(clap::Args)]
pub struct Args {
    /// Name a shell for its completions, or the format of the manual
    what: Kind,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Bash,
    Fish,
    Powershell,
    Zsh,
    Man,
    Markdown,
}

pub fn run(args: &Args, mut tenter: Command) -> Result<ExitCode> {
    let mut text = Vec::new();
    let mut complete = |shell| clap_complete::generate(shell, &mut tenter, "tenter", &mut text);
    match args.what {
        Kind::Bash => complete(Shell::Bash),
        Kind::Fish => complete(Shell::Fish),
        Kind::Powershell => complete(Shell::PowerShell),
        Kind::Zsh => complete(Shell::Zsh),
        Kind::Man => man_page(tenter, &mut text)?,
        Kind::Markdown => reference::write(tenter, &mut text)?,
    }
    crate::cli::output::line(String::from_utf8_lossy(&text).trim_end());
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each subcommand in place of a page each.
fn man_page(tenter: Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut tenter = tenter.disable_help_subcommand(true);
    tenter.build();
    let man = Man::new(tenter.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    writeln!(page, ".SH COMMANDS")?;
    subcommands(&tenter, page)
}

fn subcommands(parent: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|it| !it.is_hide_set()) {
        let man = Man::new(command.clone());
        let mut sections = Vec::new();
        man.render_description_section(&mut sections)?;
        writeln!(sections, ".PP")?;
        man.render_synopsis_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        writeln!(page, ".SS {}", command.get_bin_name().unwrap_or_default())?;
        let sections = String::from_utf8_lossy(&sections);
        for line in sections.lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(page, "{line}")?;
        }
        subcommands(command, page)?;
    }
    Ok(())
}
