//! `cargo xtask try-dist`: installs the release as users do, then has the guard stop a command.

mod cargo_routes;
#[cfg(unix)]
mod cloud;
mod installers;
#[cfg(unix)]
mod plugins;
#[cfg(unix)]
mod python;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;
use tenter_tests::{Ran, Sandbox};

use crate::build;
use crate::dist::archive::{self, Files};
use crate::dist::npm;
use crate::dist::release::Release;
use crate::process::{Run, command, step};
use crate::target::{Os, Target};

#[derive(clap::Args)]
pub struct Args {
    /// The ways to try [default: all, which needs Linux]
    ways: Vec<Way>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Way {
    /// install.sh
    Script,
    /// install.ps1; except on Windows, under PowerShell 7 with this machine's executables
    Powershell,
    /// npx, from the output of `npm pack`
    Npm,
    /// `uv tool install` and `pipx install`
    #[cfg(unix)]
    Wheel,
    /// The plugins and the extension, in the four real hosts
    #[cfg(unix)]
    Plugins,
    /// The recipes for cloud agents, each followed by a session in a real host
    #[cfg(unix)]
    Cloud,
    /// The archive alone, in a root with no C library or shell
    EmptyRoot,
    /// `cargo install --git`, from the last commit
    CargoGit,
    /// `cargo install`, from the output of `cargo package`
    CargoPackage,
}

/// Only ever data in a payload.
const DESTRUCTIVE: &str = "git stash pop && git reset --hard";
const WIRE: [&str; 2] = ["--host", "claude"];

struct Trial {
    release: Release,
    target: Target,
}

pub fn run(args: &Args) -> Result<()> {
    let trial = Trial {
        release: Release::of_workspace()?,
        target: build::this_machine()?,
    };
    let ways = match args.ways[..] {
        [] => Way::value_variants(),
        _ => &args.ways,
    };
    for way in ways {
        let value = way.to_possible_value().expect("no way is hidden");
        step(&format!("try {}", value.get_name()), || match way {
            Way::Script => installers::shell(&trial),
            Way::Powershell => installers::powershell(&trial),
            Way::Npm => trial.npx(),
            #[cfg(unix)]
            Way::Wheel => python::wheel(&trial),
            #[cfg(unix)]
            Way::Plugins => plugins::each_host(&trial),
            #[cfg(unix)]
            Way::Cloud => cloud::each_recipe(&trial),
            Way::EmptyRoot => trial.empty_root(),
            Way::CargoGit => cargo_routes::from_git(),
            Way::CargoPackage => cargo_routes::from_package(&trial.release),
        })?;
    }
    Ok(())
}

impl Trial {
    fn archive(&self) -> Result<Vec<u8>> {
        let target = self.target;
        fs::read(self.release.archive(target))
            .with_context(|| format!("no archive: run `cargo xtask dist --target {target}`"))
    }

    fn files(&self) -> Result<Files> {
        archive::unpack(self.target.os, &self.archive()?)
    }

    fn npx(&self) -> Result<()> {
        let user = new_user();
        let npm = |arguments: &[&str]| {
            let mut npm = user.prepared(bare("npm"));
            npm.envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
                .arg("--offline")
                .args(arguments);
            npm
        };
        let mut packed = Vec::new();
        for package in [npm::LAUNCHER.to_owned(), npm::package(self.target)] {
            let folder = npm::folder(&self.release, &package);
            packed.push(format!("./{}", npm(&["pack"]).arg(folder).read()?));
        }
        user.write("package.json", "{}");
        npm(&["install"]).args(packed).read()?;
        let exposed: Vec<_> = fs::read_dir(user.path("node_modules/.bin"))?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<Result<_>>()?;
        ensure!(exposed == ["tenter"], "npm exposes {exposed:?}");
        let npx = || npm(&["exec", "--", "tenter"]);
        let misused = user.run(npx().arg("--no-such-option"), b"");
        ensure!(misused.code == Some(2), "the exit code was lost: {misused}");
        npx().arg("install").args(WIRE).read()?;
        user.write("~/.tenter/bin/.version", "0.0.1");
        let warned = user.run(npx().arg("log"), b"");
        ensure!(
            warned.stderr.contains("0.0.1"),
            "no version warning: {warned}"
        );
        // The hooks must outlive npx's cache.
        fs::remove_dir_all(user.path("node_modules"))?;
        guards(&user)
    }

    fn empty_root(&self) -> Result<()> {
        ensure!(self.target.os == Os::Linux, "an empty root needs Linux");
        let user = new_user();
        let root = user.path("~/root");
        archive::extract(&self.files()?, &root.join("unpacked"))?;
        let inside = |program: &str| {
            let mut unshare = user.prepared(bare("unshare"));
            unshare.args(["--map-root-user", "--root"]).arg(&root);
            unshare.args(["--wd=/", program]).env("HOME", "/home/user");
            unshare
        };
        let installed = user.run(inside("/unpacked/tenter").arg("install").args(WIRE), b"");
        ensure!(installed.code == Some(0), "{installed}");
        let (program, arguments) = guard_entry(&root.join("home/user"))?;
        let mut payload = user.shell_payload("claude", DESTRUCTIVE);
        payload["cwd"] = "/home/user/project".into();
        let payload = payload.to_string();
        stopped(&user.run(inside(&program).args(arguments), payload.as_bytes()))
    }
}

/// On a thread of its own, which is what loses the network.
#[cfg(unix)]
fn offline(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    let isolated = || {
        tenter_tests::rig::isolate();
        work()
    };
    std::thread::scope(|scope| scope.spawn(isolated).join())
        .unwrap_or_else(|_| anyhow::bail!("a session did not end as scripted"))
}

fn new_user() -> Sandbox {
    Sandbox::with("Some User", Path::new(""))
}

/// A program from this process's PATH, without its other variables.
fn bare(program: impl AsRef<std::ffi::OsStr>) -> Command {
    tenter_tests::runner::bare(Path::new(command(program).get_program()))
}

/// The program and arguments that Claude Code was told to start before each tool call.
fn guard_entry(home: &Path) -> Result<(String, Vec<String>)> {
    let settings = fs::read(home.join(".claude/settings.json")).context("nothing was wired")?;
    let settings: Value = serde_json::from_slice(&settings)?;
    let entry = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    let parts = serde_json::json!([entry["command"], entry["args"]]);
    Ok(serde_json::from_value(parts)?)
}

/// Runs the wired entry as the host would.
fn guards(user: &Sandbox) -> Result<()> {
    let (program, arguments) = guard_entry(&user.home)?;
    let answer = |text| {
        let payload = user.shell_payload("claude", text).to_string();
        user.run(
            user.prepared(bare(&program)).args(&arguments),
            payload.as_bytes(),
        )
    };
    let harmless = answer("git status");
    ensure!(harmless.is_silent(), "`git status` got {harmless}");
    stopped(&answer(DESTRUCTIVE))
}

fn stopped(ran: &Ran) -> Result<()> {
    let is_stopped = ran.code == Some(0) && ["ask", "deny"].contains(&ran.decision().as_str());
    ensure!(is_stopped, "`{DESTRUCTIVE}` got {ran}");
    Ok(())
}
