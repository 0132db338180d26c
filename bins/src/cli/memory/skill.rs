//! `tenter memory skill`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tenter_lib::files::{self, Access, Durability};

use crate::cli::output::say;

const SKILL: &str = include_str!("SKILL.md");

#[derive(clap::Args)]
pub struct Args {
    /// The agent's folder of skills, such as ~/.claude/skills; without it, the skill is printed
    folder: Option<PathBuf>,
    /// Replace a copy that differs
    #[arg(long, requires = "folder")]
    force: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Some(folder) = &args.folder else {
        say!("{}", SKILL.trim_end());
        return Ok(());
    };
    let file = folder.join("tenter-memory").join("SKILL.md");
    let differs = std::fs::read(&file).is_ok_and(|there| there != SKILL.as_bytes());
    ensure!(
        args.force || !differs,
        "{} differs from this release's; --force replaces it",
        file.display()
    );
    files::write_atomic(&file, SKILL.as_bytes(), Access::Users, Durability::Cached)
        .with_context(|| format!("cannot write {}", file.display()))?;
    say!("Wrote {}.", file.display());
    Ok(())
}
