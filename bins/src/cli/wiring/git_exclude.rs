//! Keeps project-level entries, which hold this machine's paths, out of git.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::project::Project;

use super::Target;

const MARK: &str = "# Tenter's hook entries hold this machine's paths";

/// Where git is missing, nothing can be committed by accident either.
pub fn refuse_if_tracked(target: &Target) -> Result<()> {
    let Some(root) = &target.project else {
        return Ok(());
    };
    let listed = Command::new("git")
        .args(["ls-files", "--", target.wiring.project_file])
        .current_dir(root)
        .output();
    ensure!(
        !listed.is_ok_and(|listed| !listed.stdout.is_empty()),
        "{} is left alone: git tracks it, and the entries hold this machine's paths. Install without --project instead.",
        target.file.display()
    );
    Ok(())
}

pub fn set(target: &Target, excluded: bool) -> Result<()> {
    let project = target
        .project
        .as_ref()
        .and_then(|root| Project::find(root.to_str(), None, None));
    let Some(file) = project
        .and_then(|project| project.git_dir)
        .map(|dir| dir.join("info/exclude"))
    else {
        return Ok(());
    };
    let context = || format!("cannot update {}", file.display());
    let before = files::read_exact_text(&file, 1 << 20)
        .with_context(context)?
        .unwrap_or_default();
    let line_end = if before.is_empty() || before.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    let lines = format!("{MARK}\n**/{}\n", target.wiring.project_file);
    let after = match (excluded, before.contains(&lines)) {
        (true, false) => format!("{before}{line_end}{lines}"),
        (false, true) => before.replace(&lines, ""),
        _ => return Ok(()),
    };
    files::write_atomic(&file, after.as_bytes(), Access::Users, Durability::Synced)
        .with_context(context)
}
