//! `cargo xtask setup`: the tools beyond Rust, where they are kept and how they are installed.

pub mod conda;
pub mod rust_src;
pub mod system;
pub mod typescript;
pub mod windows_sdk;
pub mod wine;
pub mod zig;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::process::{Run, cargo, find, step};

#[derive(clap::Args)]
pub struct Args {
    /// What to install [default: what `dist` needs for all six targets]
    tools: Vec<Tool>,
}

pub fn run(args: &Args) -> Result<()> {
    match args.tools[..] {
        [] => install(&[Tool::RustSrc, Tool::Zig, Tool::WindowsSdk]),
        _ => install(&args.tools),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Tool {
    /// The standard library's source, for targets that the toolchain lacks
    RustSrc,
    /// Zig and cargo-zigbuild, from the Python package index
    Zig,
    /// A stand-in for Microsoft's SDK
    WindowsSdk,
    /// cross, from crates.io
    Cross,
    /// Wine and a prefix, to test the Windows build
    Wine,
    /// qemu-user, to test the ARM Linux build
    Qemu,
    /// valgrind, which finds the functions that a Linux build should link side by side
    Valgrind,
    /// actionlint and shellcheck, from conda-forge
    Linters,
    /// PowerShell, from conda-forge
    Powershell,
    /// The TypeScript compiler, from npm
    Typescript,
}

/// Installs those that are not there yet.
pub fn install(tools: &[Tool]) -> Result<()> {
    for &tool in tools {
        if !tool.is_present()? {
            step(&format!("install {}", tool.name()), || tool.install())?;
        }
    }
    Ok(())
}

impl Tool {
    /// The command that installs it.
    pub fn setup(self) -> String {
        format!("cargo xtask setup {}", self.name())
    }

    fn name(self) -> String {
        let value = self.to_possible_value().expect("no tool is hidden");
        value.get_name().to_owned()
    }

    /// Fails with the command that installs it, unless it is there.
    pub fn require(self) -> Result<()> {
        ensure!(
            self.is_present()?,
            "{} is missing: {}",
            self.name(),
            self.setup()
        );
        Ok(())
    }

    fn is_present(self) -> Result<bool> {
        Ok(match self {
            Self::RustSrc => rust_src::find()?.is_some(),
            Self::Zig => zig::is_present(),
            Self::WindowsSdk => windows_sdk::is_present(),
            Self::Cross => find("cross").is_some(),
            Self::Wine => wine::is_present(),
            Self::Qemu => find("qemu-aarch64").is_some(),
            Self::Valgrind => find("valgrind").is_some(),
            Self::Linters => conda::ACTIONLINT
                .find()
                .and(conda::SHELLCHECK.find())
                .is_some(),
            Self::Powershell => conda::POWERSHELL.find().is_some(),
            Self::Typescript => typescript::is_present(),
        })
    }

    fn install(self) -> Result<()> {
        match self {
            Self::RustSrc => rust_src::install(),
            Self::Zig => zig::install(),
            Self::WindowsSdk => {
                install(&[Self::Zig])?;
                windows_sdk::install()
            }
            Self::Cross => cargo().args(["install", "--locked", "cross@0.2.5"]).run(),
            Self::Wine => {
                install(&[Self::Zig, Self::WindowsSdk])?;
                wine::install()
            }
            Self::Qemu => system::install("qemu-aarch64", &["qemu-user"]),
            Self::Valgrind => system::install("valgrind", &["valgrind"]),
            Self::Linters => conda::ACTIONLINT
                .install()
                .and_then(|()| conda::SHELLCHECK.install()),
            Self::Powershell => conda::POWERSHELL.install(),
            Self::Typescript => typescript::install(),
        }
    }
}

/// Fills a folder under another name first, so that an interrupted install leaves nothing.
fn fill(folder: &Path, work: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = folder.parent().context("a tool's folder has a parent")?;
    fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
    let scratch = tempfile::tempdir_in(parent)?;
    let draft = scratch.path().join("draft");
    work(&draft)?;
    fs::rename(draft, folder).with_context(|| format!("cannot make {}", folder.display()))
}
