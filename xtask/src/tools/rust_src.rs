//! The standard library's source, which must match the compiler exactly.

use std::path::PathBuf;

use anyhow::Result;

use super::{conda, fill};
use crate::build::rustc;
use crate::process::{self, Run, command};
use crate::workspace::tools_dir;

/// The `library` folder of the toolchain's copy, or else of ours.
pub fn find() -> Result<Option<PathBuf>> {
    let places = [rustc::sysroot()?, folder()?];
    let mut libraries = places
        .iter()
        .map(|it| it.join("lib/rustlib/src/rust/library"));
    Ok(libraries.find(|library| library.is_dir()))
}

/// From conda-forge, which leaves the toolchain as it is, or else through rustup.
pub fn install() -> Result<()> {
    if process::find("micromamba").is_none() {
        return command("rustup")
            .args(["component", "add", "rust-src"])
            .run();
    }
    let package = format!("rust-src={}", rustc::about("release")?);
    fill(&folder()?, |draft| {
        conda::create(draft, &["--no-deps", &package])
    })
}

fn folder() -> Result<PathBuf> {
    Ok(tools_dir().join(format!("rust-src-{}", rustc::about("release")?)))
}
