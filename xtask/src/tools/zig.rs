//! Zig, which links for Linux and macOS and compiles the stand-in SDK.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::fill;
use crate::process::{Run, command, find};
use crate::target::Arch;
use crate::workspace::tools_dir;

const PACKAGES: [&str; 2] = ["ziglang==0.15.2", "cargo-zigbuild==0.24.1"];

fn folder() -> PathBuf {
    tools_dir().join("zig")
}

pub fn is_present() -> bool {
    folder().is_dir() || find("zig").and(find("cargo-zigbuild")).is_some()
}

pub fn install() -> Result<()> {
    ensure!(
        find("python3").is_some(),
        "python3 is missing. Install it with pip, or put zig and cargo-zigbuild on PATH"
    );
    fill(&folder(), |draft| {
        command("python3")
            .args(["-m", "pip", "install", "--target"])
            .arg(draft)
            .args(PACKAGES)
            .read()
            .map(drop)
    })
}

pub fn cargo_zigbuild() -> Result<Command> {
    let mut zigbuild = ours_or_on_path("bin", "cargo-zigbuild");
    if folder().is_dir() {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = std::iter::once(folder().join("ziglang")).chain(env::split_paths(&inherited));
        // It asks Python for zig before it looks on PATH.
        zigbuild
            .env("PATH", env::join_paths(path)?)
            .env("PYTHONPATH", folder());
    }
    Ok(zigbuild)
}

/// Compiles C that includes no header into a Windows object file.
pub fn compile_for_windows(arch: Arch, source: &Path, object: &Path) -> Result<()> {
    ours_or_on_path("ziglang", "zig")
        .args(["cc", "-target", &format!("{}-windows-msvc", arch.name())])
        .args(["-nostdlib", "-nostdinc", "-ffreestanding"])
        .args(["-fno-stack-protector", "-O1", "-g0", "-c"])
        .arg(source)
        .arg("-o")
        .arg(object)
        .run()
}

fn ours_or_on_path(subfolder: &str, program: &str) -> Command {
    if folder().is_dir() {
        command(folder().join(subfolder).join(program))
    } else {
        command(program)
    }
}
