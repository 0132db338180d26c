//! The npm packages: `tenter`, a launcher, and one package of executables for each platform.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::archive::{self, File, Files};
use super::contents::is_document;
use super::release::Release;
use crate::target::{Arch, Os, Target};

pub const LAUNCHER: &str = "tenter";

pub fn folder(release: &Release, package: &str) -> PathBuf {
    release.folder.join("npm").join(package)
}

/// Scoped, since the registry has refused such names as spam when they were not.
pub fn package(target: Target) -> String {
    let (os, cpu) = platform(target);
    format!("@tenter/{os}-{cpu}")
}

/// As Node's `process.platform` and `process.arch` name it.
pub fn platform(target: Target) -> (&'static str, &'static str) {
    let os = match target.os {
        Os::Linux => "linux",
        Os::Mac => "darwin",
        Os::Windows => "win32",
    };
    match target.arch {
        Arch::X86_64 => (os, "x64"),
        Arch::Aarch64 => (os, "arm64"),
    }
}

/// Lays out a folder for each package, ready for `npm pack` or `npm publish`.
pub fn write(release: &Release) -> Result<()> {
    release.clear("npm")?;
    let mut launcher = Files::new();
    let mut platforms = Map::new();
    for target in release.targets() {
        let mut files = release.files(target)?;
        launcher.clone_from(&files);
        files.retain(|name, file| file.executable || name.starts_with("LICENSE"));
        let (os, cpu) = platform(target);
        let own = json!({ "os": [os], "cpu": [cpu], "preferUnplugged": true });
        lay_out(release, &package(target), own, files)?;
        platforms.insert(package(target), release.version.clone().into());
    }
    launcher.retain(|name, _| is_document(name));
    let script = include_str!("../../../dist/npm/tenter.js");
    launcher.insert("tenter.js".into(), File::executable(script));
    let own = json!({
        "bin": { "tenter": "tenter.js" },
        "engines": { "node": ">=18" },
        "optionalDependencies": platforms,
    });
    lay_out(release, LAUNCHER, own, launcher)
}

fn lay_out(release: &Release, name: &str, mut manifest: Value, mut files: Files) -> Result<()> {
    manifest["name"] = json!(name);
    manifest["version"] = json!(release.version);
    manifest["description"] = json!(release.description);
    manifest["license"] = json!(release.license);
    if let Some(url) = &release.repository {
        manifest["repository"] = json!({ "type": "git", "url": format!("git+{url}.git") });
    }
    files.insert(
        "package.json".into(),
        File::plain(format!("{manifest:#}\n")),
    );
    archive::extract(&files, &folder(release, name))
}
