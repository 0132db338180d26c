//! `tenter hooks init`.

use anyhow::{Context, Result, ensure};
use tenter_lib::settings::user_hooks::Entry;
use tenter_lib::text::{printable, shorten};
use tenter_lib::world::World;

use super::proposals::{self, Proposal};
use super::{add, scripts};
use crate::cli::output::say;
use crate::cli::settings;

const IDEAS: &str = r#"# To keep the agent from committing on the main branch:
# [[rule]]
# command = ["git commit *", "git push *"]
# branch = ["main", "master"]
# do = "steer"
# say = "Make a branch first."

# To hear when the agent needs you. This is better placed in ~/.tenter/config.toml:
# [notify]
# on = ["needs-input", "done"]
# after = "30s"
"#;

#[derive(clap::Args)]
pub struct Args {
    /// Print the proposal, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, world: &World) -> Result<()> {
    let root = &world.project().context("not in a project")?.root;
    ensure!(
        Some(root) != world.env.user_home().as_ref(),
        "the home folder is not a project"
    );
    settings::ensure_readable(world)?;
    let known = world.settings();
    let existing: Vec<_> = known.rule.0.iter().chain(&known.run.0).collect();
    let found = proposals::for_project(root);
    let is_new = |proposal: &&Proposal| !existing.iter().any(|entry| proposal.is_equivalent(entry));
    let mut parts: Vec<_> = found.iter().filter(is_new).map(Proposal::to_toml).collect();
    let is_projects = |entry: &&Entry| entry.place.folder.is_some();
    if parts.is_empty() {
        say!(
            "{}",
            if found.is_empty() {
                "# Found no formatter, linter, tests or package manager that Tenter knows."
            } else {
                "# The settings already have an entry for each tool that was found."
            }
        );
    } else {
        if !existing.iter().any(is_projects) {
            parts.push(IDEAS.into());
        }
        let text = parts.join("\n");
        say!("{text}");
        add::append(&text, args.dry_run, world)?;
    }
    list_scripts(world);
    Ok(())
}

/// Prints the script hooks as comments, so that the output of a dry run is still TOML.
fn list_scripts(world: &World) {
    let all = scripts::find(world);
    if all.is_empty() {
        return;
    }
    say!(
        "\n# Script hooks in the hosts' configs. Take each out once an entry does its job, or both will run."
    );
    say!("# `tenter hooks skill` teaches an agent to port them.");
    for same_file in all.chunk_by(|a, b| a.file == b.file) {
        say!("# {}", printable(&same_file[0].file.display().to_string()));
        for script in same_file {
            let matcher = script
                .matcher
                .as_ref()
                .map(|it| format!(" ({it})"))
                .unwrap_or_default();
            let command = world.redactor().text(&script.command).into_owned();
            let command = command.split_whitespace().collect::<Vec<_>>().join(" ");
            let line = format!("{}{matcher}: {}", script.event, shorten(&command, 160));
            say!("#   {}", printable(&line));
        }
    }
}
