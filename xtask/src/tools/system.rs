//! Programs from the system's package manager.

use anyhow::{Result, ensure};

use crate::process::{Run, command, find};

/// Installs Debian packages unless `program` is there. Only root does so: nothing calls sudo.
pub fn install(program: &str, packages: &[&str]) -> Result<()> {
    if find(program).is_some() {
        return Ok(());
    }
    ensure!(
        is_root() && find("apt-get").is_some(),
        "{program} is missing. On Debian or Ubuntu: sudo apt-get install {}",
        packages.join(" ")
    );
    command("apt-get").arg("update").read()?;
    command("apt-get")
        .args(["install", "--yes", "--no-install-recommends"])
        .args(packages)
        .env("DEBIAN_FRONTEND", "noninteractive")
        .read()
        .map(drop)
}

pub fn is_root() -> bool {
    command("id").arg("-u").read().is_ok_and(|id| id == "0")
}
