//! Puts pinned programs in a folder of their own, from whichever registry the user's tools use.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::workspace_root;

const OLDEST_NODE: u32 = 22;

/// A program at a pinned version.
#[derive(Clone, Copy)]
pub struct Package {
    /// The start of its folder's name.
    pub label: &'static str,
    pub version: &'static str,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    Npm(&'static str),
    PyPi(&'static [&'static str]),
    CondaForge(&'static str),
}

/// For machines whose own Node.js is too old for the hosts.
const NODE: Package = Package {
    label: "node",
    version: "24",
    source: Source::CondaForge("nodejs"),
};

/// `hosts` among the downloaded tools. `TENTER_TOOLS` lets several checkouts share them.
pub fn hosts_dir() -> PathBuf {
    std::env::var_os("TENTER_TOOLS")
        .and_then(|tools| std::path::absolute(tools).ok())
        .unwrap_or_else(|| workspace_root().join("target/tools"))
        .join("hosts")
}

impl Package {
    pub fn dir(&self) -> PathBuf {
        hosts_dir().join(format!("{}-{}", self.label, self.version))
    }

    fn stamp(&self) -> PathBuf {
        self.dir().join("installed")
    }

    /// A file of the package. `{platform}` stands for npm's name of this one.
    pub fn file(&self, name: &str) -> PathBuf {
        assert!(
            self.stamp().exists(),
            "{} is not installed: `cargo xtask e2e` installs the hosts that a test's name holds",
            self.dir().display()
        );
        let os = std::env::consts::OS.replace("macos", "darwin");
        let arch = std::env::consts::ARCH
            .replace("x86_64", "x64")
            .replace("aarch64", "arm64");
        self.dir()
            .join(name.replace("{platform}", &format!("{os}-{arch}")))
    }
}

/// Installs a package unless it is there.
pub fn install(package: &Package) -> io::Result<()> {
    if matches!(package.source, Source::Npm(_)) && system_node().is_none() {
        install(&NODE).map_err(|error| {
            io::Error::other(format!(
                "the hosts need Node.js {OLDEST_NODE} or later: {error}"
            ))
        })?;
    }
    fs::create_dir_all(hosts_dir())?;
    let lock = File::create(hosts_dir().join("lock"))?;
    lock.lock()?;
    if package.stamp().exists() {
        return Ok(());
    }
    let (dir, version) = (package.dir(), package.version);
    match package.source {
        Source::Npm(name) => succeed(
            Command::new("npm")
                .args(["install", "--ignore-scripts", "--no-audit", "--no-fund"])
                .args(["--no-package-lock", "--loglevel=error", "--prefix"])
                .arg(&dir)
                .arg(format!("{name}@{version}"))
                .env(
                    "PATH",
                    with_node(&std::env::var("PATH").unwrap_or_default()),
                ),
        )?,
        Source::PyPi(names) => {
            succeed(Command::new("python3").args(["-m", "venv"]).arg(&dir))?;
            let pinned = names.iter().map(|name| format!("{name}=={version}"));
            succeed(
                Command::new(dir.join("bin/pip"))
                    .args(["install", "--quiet"])
                    .args(pinned),
            )?;
        }
        Source::CondaForge(name) => succeed(
            Command::new("micromamba")
                .args([
                    "create",
                    "--quiet",
                    "--yes",
                    "--channel=conda-forge",
                    "--prefix",
                ])
                .arg(&dir)
                .arg(format!("{name}={version}")),
        )?,
    }
    fs::write(package.stamp(), "")
}

/// `path` with the folder of a recent Node.js in front.
pub(super) fn with_node(path: &str) -> String {
    let folder = system_node().unwrap_or_else(|| NODE.dir().join("bin"));
    format!("{}:{path}", folder.display())
}

fn system_node() -> Option<PathBuf> {
    let script =
        format!("parseInt(process.versions.node) >= {OLDEST_NODE} ? process.execPath : ''");
    let output = Command::new("node")
        .args(["--print", &script])
        .output()
        .ok()?;
    Some(
        Path::new(str::from_utf8(&output.stdout).ok()?.trim())
            .parent()?
            .into(),
    )
}

fn succeed(command: &mut Command) -> io::Result<()> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("{command:?}: {status}"))),
        Err(error) => Err(io::Error::other(format!(
            "{}: {error}",
            command.get_program().display()
        ))),
    }
}
