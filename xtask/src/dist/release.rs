//! What is being released: its version, its address and the names of its files.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::archive::{self, Files};
use crate::process::{Run, cargo};
use crate::target::{Os, Target};
use crate::workspace;

pub const CHECKSUMS: &str = "SHA256SUMS";

/// The `tenter` package, as its manifest describes it.
#[derive(Deserialize)]
pub struct Release {
    name: String,
    pub version: String,
    pub description: String,
    pub license: String,
    /// The one setting that every download address comes from.
    pub repository: Option<String>,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl Release {
    pub fn of_workspace() -> Result<Self> {
        #[derive(Deserialize)]
        struct Metadata {
            packages: Vec<Release>,
        }
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        let metadata: Metadata = serde_json::from_str(&cargo().args(arguments).read()?)?;
        let found = metadata.packages.into_iter().find(|it| it.name == "tenter");
        let mut release = found.context("the workspace has no package `tenter`")?;
        release.folder = workspace::target_dir().join("dist");
        release.repository = release.repository.as_deref().map(address).transpose()?;
        Ok(release)
    }

    /// The archive's name without its ending, and the folder inside it.
    pub fn stem(&self, target: Target) -> String {
        format!("tenter-{}-{target}", self.version)
    }

    pub fn archive_name(&self, target: Target) -> String {
        match target.os {
            Os::Windows => format!("{}.zip", self.stem(target)),
            Os::Linux | Os::Mac => format!("{}.tar.gz", self.stem(target)),
        }
    }

    pub fn archive(&self, target: Target) -> PathBuf {
        self.folder.join(self.archive_name(target))
    }

    pub fn files(&self, target: Target) -> Result<Files> {
        archive::unpack(target.os, &fs::read(self.archive(target))?)
    }

    /// Removes a folder of packages, so that none of an earlier run stays, and gives its path.
    pub fn clear(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        Ok(folder)
    }

    /// The targets whose archives exist.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        let all = Target::ALL.into_iter();
        all.filter(|&target| self.archive(target).exists())
    }

    /// Where the published files are.
    pub fn address(&self) -> Option<String> {
        let repository = self.repository.as_ref()?;
        Some(format!("{repository}/releases/download/v{}", self.version))
    }

    /// Removes a target's archive, and the checksums that vouch for it.
    pub fn forget(&self, target: Target) -> Result<()> {
        for path in [self.archive(target), self.folder.join(CHECKSUMS)] {
            if path.exists() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    pub fn checksums(&self) -> Result<Vec<(Target, String)>> {
        let sum = |target| Ok((target, sha256(&fs::read(self.archive(target))?)));
        self.targets().map(sum).collect()
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The address goes into shell, PowerShell and Ruby text, so it may hold nothing special to them.
fn address(repository: &str) -> Result<String> {
    let plain = |letter: char| letter.is_ascii_alphanumeric() || ":/.-_~%".contains(letter);
    ensure!(
        repository.contains("://") && repository.chars().all(plain),
        "`repository` in bins/Cargo.toml is not a plain web address: {repository}"
    );
    let bare = repository.trim_end_matches('/').trim_end_matches(".git");
    Ok(bare.to_owned())
}

#[cfg(test)]
pub fn sample(repository: Option<&str>) -> Release {
    Release {
        name: "tenter".into(),
        version: "1.2.3".into(),
        description: "Hooks".into(),
        license: "MIT OR Apache-2.0".into(),
        repository: repository.map(Into::into),
        folder: "/some folder/dist".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn a_clone_address_gives_the_web_address() {
        for given in ["https://example.com/a/b.git", "https://example.com/a/b/"] {
            assert_eq!(address(given).unwrap(), "https://example.com/a/b");
        }
    }

    #[test]
    fn an_address_that_a_shell_would_act_on_is_refused() {
        for given in ["https://example.com/a'b", "https://x/$(id)", "example.com"] {
            assert!(address(given).is_err(), "{given}");
        }
    }
}
