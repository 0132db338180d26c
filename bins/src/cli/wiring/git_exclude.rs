//! Keeps project-level entries, which hold this machine's paths, out of git.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::project::Project;

use super::Target;

const MARK: &str = "# Tenter's hook entries hold this machine's paths";

/// Fails if git tracks the file. Without git it passes, since nothing can be committed then.
pub fn refuse_if_tracked(target: &Target) -> Result<()> {
    let Some(root) = &target.project else {
        return Ok(());
    };
    let listed = Command::new("git")
        .args(["ls-files", "--", &in_project(target)])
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
    let lines = format!("{MARK}\n**/{}\n", in_project(target));
    let after = match (excluded, before.contains(&lines)) {
        // Ours go first, so that a last line without a line end can stay as it is.
        (true, false) => lines + &before,
        (false, true) => before.replace(&lines, ""),
        _ => return Ok(()),
    };
    files::write_atomic(&file, after.as_bytes(), Access::Users, Durability::Synced)
        .with_context(context)
}

/// The file's path from the project's root, as git spells it.
fn in_project(target: &Target) -> String {
    let path = target
        .project
        .as_ref()
        .and_then(|root| target.file.strip_prefix(root).ok());
    path.unwrap_or(&target.file)
        .to_string_lossy()
        .replace('\\', "/")
}
