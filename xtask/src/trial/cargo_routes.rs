//! `cargo install`, outside the checkout. Built without optimisation, which saves minutes.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{WIRE, bare, guards, new_user};
use crate::dist::archive;
use crate::dist::release::Release;
use crate::process::{Run, cargo};
use crate::target::Os;
use crate::workspace;

pub fn from_git() -> Result<()> {
    let outside = tempfile::tempdir()?;
    let url = format!("file://{}", workspace::root().display());
    install(outside.path(), &["--locked", "--git", &url, "tenter"])
}

pub fn from_package(release: &Release) -> Result<()> {
    cargo()
        .args(["package", "--no-verify", "--allow-dirty"])
        .args(["--package=tenter-lib", "--package=tenter"])
        .run()?;
    let outside = tempfile::tempdir()?;
    for name in ["tenter", "tenter-lib"] {
        let packed = format!("package/{name}-{}.crate", release.version);
        let bytes = fs::read(workspace::target_dir().join(packed))?;
        archive::extract(
            &archive::unpack(Os::Linux, &bytes)?,
            &outside.path().join(name),
        )?;
    }
    // Stands for the registry, where the library would be published first.
    let library = "--config=patch.crates-io.tenter-lib.path='tenter-lib'";
    install(outside.path(), &["--path=tenter", library])
}

fn install(outside: &Path, source: &[impl AsRef<OsStr>]) -> Result<()> {
    let user = new_user();
    cargo()
        .args(["install", "--debug", "--root"])
        .arg(user.path("~/.tenter"))
        .arg("--target-dir")
        .arg(workspace::target_dir().join("trial"))
        .args(source)
        .current_dir(outside)
        .run()?;
    let mut tenter = user.prepared(bare(user.path("~/.tenter/bin/tenter")));
    tenter.arg("install").args(WIRE).read()?;
    guards(&user)
}
