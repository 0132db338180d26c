//! The TypeScript compiler, which checks the shims and the npm launcher.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{fill, system};
use crate::process::{Run, command};
use crate::workspace::tools_dir;

const PACKAGES: [&str; 2] = ["typescript@5.9.3", "@types/node@20.19.0"];

fn folder() -> PathBuf {
    tools_dir().join("typescript")
}

pub fn is_present() -> bool {
    folder().is_dir()
}

pub fn install() -> Result<()> {
    system::install("npm", &["npm"])?;
    fill(&folder(), |draft| {
        command("npm")
            .args(["install", "--ignore-scripts", "--no-audit", "--prefix"])
            .arg(draft)
            .args(PACKAGES)
            .read()
            .map(drop)
    })
}

/// Checks the files of a `tsconfig.json`, after installing what a lock file beside it names.
pub fn check(config: &Path) -> Result<()> {
    if config.with_file_name("package-lock.json").exists() {
        command("npm")
            .args(["ci", "--ignore-scripts", "--no-audit"])
            .current_dir(config.with_file_name(""))
            .read()?;
    }
    let modules = folder().join("node_modules");
    command("node")
        .arg(modules.join("typescript/bin/tsc"))
        .args(["--noEmit", "--project"])
        .arg(config)
        .arg("--typeRoots")
        .arg(modules.join("@types"))
        .run()
}
