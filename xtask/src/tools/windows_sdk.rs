//! A stand-in for Microsoft's SDK: import libraries from Microsoft's crates, and our start-up code.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{fill, zig};
use crate::build::rustc;
use crate::process::{Run, cargo, command};
use crate::target::Arch;
use crate::workspace::tools_dir;

const ARCHES: [Arch; 2] = [Arch::X86_64, Arch::Aarch64];
const SOURCES: [(&str, &str); 3] = [
    ("crt.c", include_str!("../../../dist/stand-in/crt.c")),
    (
        "ntdll.def",
        include_str!("../../../dist/stand-in/ntdll.def"),
    ),
    (
        "ucrtbase.def",
        include_str!("../../../dist/stand-in/ucrtbase.def"),
    ),
];
/// Libraries that crates name. They stay empty, since our `kernel32.lib` imports all of Windows.
const EMPTY_LIBRARIES: [&str; 14] = [
    "advapi32",
    "bcrypt",
    "cfgmgr32",
    "crypt32",
    "dbghelp",
    "legacy_stdio_definitions",
    "msvcrt",
    "ntdll",
    "ole32",
    "shell32",
    "synchronization",
    "user32",
    "userenv",
    "ws2_32",
];

/// Named after its sources, so that a change to them makes a new one.
pub fn folder(arch: Arch) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (SOURCES, EMPTY_LIBRARIES).hash(&mut hasher);
    let name = format!("{}-{:x}", arch.name(), hasher.finish());
    tools_dir().join("windows-sdk").join(name)
}

pub fn is_present() -> bool {
    ARCHES.into_iter().all(|arch| folder(arch).is_dir())
}

pub fn install() -> Result<()> {
    let mut absent = ARCHES.into_iter().filter(|&arch| !folder(arch).is_dir());
    absent.try_for_each(|arch| fill(&folder(arch), |draft| assemble(arch, draft)))
}

/// Rust's own linker, behaving as `link.exe`.
pub fn link(folder: &Path) -> Result<Command> {
    let mut link = command(rustc::lld()?);
    link.args(["-flavor", "link"]).current_dir(folder);
    Ok(link)
}

fn assemble(arch: Arch, sdk: &Path) -> Result<()> {
    fs::create_dir(sdk)?;
    for (name, text) in SOURCES {
        fs::write(sdk.join(name), text)?;
    }
    zig::compile_for_windows(arch, &sdk.join("crt.c"), &sdk.join("crt.obj"))?;
    let machine = match arch {
        Arch::X86_64 => "/machine:x64",
        Arch::Aarch64 => "/machine:arm64",
    };
    for dll in ["ntdll", "ucrtbase"] {
        let files = [format!("/def:{dll}.def"), format!("/out:{dll}-imports.lib")];
        link(sdk)?.arg(machine).args(files).run()?;
    }
    link(sdk)?
        .args(["/lib", "/out:libcmt.lib", "crt.obj"])
        .args(["ntdll-imports.lib", "ucrtbase-imports.lib"])
        .run()?;
    fs::copy(import_library(arch)?, sdk.join("kernel32.lib"))?;
    for name in EMPTY_LIBRARIES {
        fs::write(sdk.join(format!("{name}.lib")), "!<arch>\n")?;
    }
    Ok(())
}

/// Has cargo download the crate, as the dependency of a scratch package.
fn import_library(arch: Arch) -> Result<PathBuf> {
    let name = format!("windows_{}_msvc", arch.name());
    let scratch = tempfile::tempdir()?;
    let manifest = scratch.path().join("Cargo.toml");
    let package = "[workspace]\n[package]\nname = 'scratch'\n[lib]\npath = 'Cargo.toml'";
    fs::write(
        &manifest,
        format!("{package}\n[dependencies]\n{name} = '=0.53.1'"),
    )?;
    let metadata = cargo()
        .args(["metadata", "--format-version=1", "--manifest-path"])
        .arg(manifest)
        .read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let downloaded = packages
        .find(|package| package["name"] == name)
        .and_then(|package| package["manifest_path"].as_str())
        .with_context(|| format!("cargo did not download {name}"))?;
    Ok(Path::new(downloaded).with_file_name("lib/windows.0.53.0.lib"))
}
