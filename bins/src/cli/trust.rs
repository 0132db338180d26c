//! `tenter trust`.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use tenter_lib::project::SETTINGS_FILE;
use tenter_lib::settings::trust;
use tenter_lib::text::printable;
use tenter_lib::world::World;

use super::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// Show what would be accepted, and accept nothing
    #[arg(long)]
    dry_run: bool,
    /// Take back all trust in this repository
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let project = world.project().context("not in a project")?;
    let file = project.root.join(SETTINGS_FILE);
    if args.revoke {
        trust::revoke(&world.state()?, project).context("cannot remove the trust")?;
        say!("{} is no longer trusted.", file.display());
        return Ok(ExitCode::SUCCESS);
    }
    let loaded = world.load_settings();
    if let Some(problem) = loaded.problems.first() {
        bail!("{problem}");
    }
    if loaded.awaiting_trust.is_empty() {
        say!("Nothing in {} waits for trust.", file.display());
        return Ok(ExitCode::SUCCESS);
    }
    if !args.dry_run {
        trust::accept(&world.state()?, project, &loaded.awaiting_trust)
            .context("cannot record the trust")?;
    }
    say!(
        "{} in {}:",
        if args.dry_run {
            "Waiting for trust"
        } else {
            "Trusted"
        },
        file.display()
    );
    for line in &loaded.awaiting_trust {
        say!("  {}", printable(line));
    }
    Ok(ExitCode::SUCCESS)
}
