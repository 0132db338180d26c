//! Prints or installs a skill that comes with Tenter.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tenter_lib::files::{self, Access, Durability};

use crate::cli::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// Name the agent's folder of skills, such as `~/.claude/skills`. Without it, the skill is printed
    folder: Option<PathBuf>,
    /// Replace an installed copy that differs
    #[arg(long, requires = "folder")]
    force: bool,
}

pub fn run(args: &Args, name: &str, text: &str) -> Result<()> {
    let Some(folder) = &args.folder else {
        say!("{}", text.trim_end());
        return Ok(());
    };
    let file = folder.join(name).join("SKILL.md");
    let differs = std::fs::read(&file).is_ok_and(|there| there != text.as_bytes());
    ensure!(
        args.force || !differs,
        "{} differs from this release's; --force replaces it",
        file.display()
    );
    files::write_atomic(&file, text.as_bytes(), Access::Users, Durability::Cached)
        .with_context(|| format!("cannot write {}", file.display()))?;
    say!("Wrote {}.", file.display());
    Ok(())
}
