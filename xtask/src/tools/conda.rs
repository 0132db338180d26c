//! Programs from conda-forge.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::process::{Run, command, find};
use crate::workspace::tools_dir;

pub struct Program {
    name: &'static str,
    package: &'static str,
}

pub const ACTIONLINT: Program = Program {
    name: "actionlint",
    package: "actionlint",
};
pub const SHELLCHECK: Program = Program {
    name: "shellcheck",
    package: "shellcheck",
};
pub const CARGO_DENY: Program = Program {
    name: "cargo-deny",
    package: "cargo-deny",
};
pub const POWERSHELL: Program = Program {
    name: "pwsh",
    package: "powershell",
};

impl Program {
    /// Our copy, or else the one on PATH.
    pub fn find(&self) -> Option<PathBuf> {
        let ours = self.prefix().join("bin").join(self.name);
        ours.exists().then_some(ours).or_else(|| find(self.name))
    }

    pub fn install(&self) -> Result<()> {
        if self.find().is_some() {
            return Ok(());
        }
        create(&self.prefix(), &[self.package])
    }

    fn prefix(&self) -> PathBuf {
        tools_dir().join(self.package)
    }
}

pub fn create(prefix: &Path, packages: &[&str]) -> Result<()> {
    ensure!(
        find("micromamba").is_some(),
        "micromamba is missing: see https://mamba.readthedocs.io, or install {} another way",
        packages.last().unwrap_or(&"the tool")
    );
    command("micromamba")
        .args(["create", "--quiet", "--yes", "--channel", "conda-forge"])
        .arg("--prefix")
        .arg(prefix)
        .args(packages)
        .run()
}
