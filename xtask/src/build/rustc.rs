//! What the installed Rust toolchain has.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::process::{Run, command};

/// A field of `rustc -vV`, such as `host` or `release`.
pub fn about(field: &str) -> Result<String> {
    let text = command("rustc").arg("-vV").read()?;
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_prefix(": "));
    Ok(value
        .with_context(|| format!("`rustc -vV` names no {field}"))?
        .to_owned())
}

pub fn sysroot() -> Result<PathBuf> {
    Ok(command("rustc").args(["--print", "sysroot"]).read()?.into())
}

pub fn has_std(triple: &str) -> Result<bool> {
    let libraries = sysroot()?.join("lib/rustlib").join(triple).join("lib");
    Ok(libraries.is_dir())
}

pub fn lld() -> Result<PathBuf> {
    let host = sysroot()?.join("lib/rustlib").join(about("host")?);
    Ok(host.join("bin/rust-lld"))
}
