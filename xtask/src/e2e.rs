//! Runs the scenarios of `tests/e2e` in real hosts.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tenter_tests::rig::{self, Host};

use crate::process::{Run, cargo, command};
use crate::{build, tools, workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Only the scenarios whose name holds one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Only the scenarios that need no other host than these
    #[arg(long = "host", value_name = "NAME", value_parser = host)]
    hosts: Vec<Host>,
    /// Test a debug build instead of the static one
    #[arg(long, conflicts_with = "bin_dir")]
    debug: bool,
    /// Test the executables in this folder instead of building any
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// Build and install, and run nothing
    #[arg(long)]
    no_run: bool,
    /// Run what the last `--no-run` built
    #[arg(long, conflicts_with_all = ["no_run", "debug", "bin_dir"])]
    no_build: bool,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Built {
    scenarios: PathBuf,
    bin_dir: PathBuf,
}

fn host(name: &str) -> Result<Host, String> {
    Host::named(name).ok_or_else(|| {
        let names = Host::ALL.map(Host::name).join(", ");
        format!("the hosts that run without a login are {names}")
    })
}

pub fn run(args: &Args) -> Result<()> {
    let record = workspace::target_dir().join("e2e.json");
    if !args.no_build {
        std::fs::write(&record, serde_json::to_vec(&build_all(args)?)?)?;
    }
    let built: Built =
        serde_json::from_slice(&std::fs::read(&record).context("nothing is built yet")?)?;

    let listing = command(&built.scenarios)
        .args(["--list", "--format=terse"])
        .args(&args.filters)
        .read()?;
    let chosen: Vec<&str> = listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test"))
        .filter(|name| {
            args.hosts.is_empty() || hosts_of(name).all(|host| args.hosts.contains(&host))
        })
        .collect();
    ensure!(!chosen.is_empty(), "no scenario matches");
    let needs = |host: Host| {
        chosen
            .iter()
            .flat_map(|name| hosts_of(name))
            .any(|needed| needed == host)
    };
    for host in Host::ALL.into_iter().filter(|&host| needs(host)) {
        rig::install(host.package()).with_context(|| format!("cannot install {}", host.name()))?;
    }
    // DSH runs no command without a sandbox, and its other one works only on some kernels.
    if cfg!(target_os = "linux") && needs(Host::Dsh) {
        tools::system::install("bwrap", &["bubblewrap"])?;
    }
    if chosen.iter().any(|name| name.contains("chromium")) {
        tools::system::install("chromium", &["chromium"])?;
    }
    // OpenCode's skill tool needs it, and would try to download it.
    if chosen
        .iter()
        .any(|name| name.starts_with("skills::") && name.contains("opencode"))
    {
        tools::system::install("rg", &["ripgrep"])?;
    }
    if chosen.iter().any(|name| name.contains("real_formatters")) {
        for package in [rig::formatters::PRETTIER, rig::formatters::RUFF] {
            rig::install(&package).with_context(|| format!("cannot install {}", package.label))?;
        }
    }
    if args.no_run {
        return Ok(());
    }
    isolating(&built.scenarios)
        .env("TENTER_TEST_BIN", &built.bin_dir)
        .arg("--exact")
        .args(chosen)
        .run()
}

/// A scenario needs the hosts that its name mentions.
fn hosts_of(scenario: &str) -> impl Iterator<Item = Host> {
    scenario.split([':', '_']).filter_map(Host::named)
}

fn build_all(args: &Args) -> Result<Built> {
    let bin_dir = match &args.bin_dir {
        Some(folder) => folder
            .canonicalize()
            .with_context(|| folder.display().to_string())?,
        None if args.debug => tenter_tests::bin_dir().into(),
        None => build::static_executables(&[])?,
    };
    let messages = cargo()
        .args(["test", "--workspace", "--test=e2e", "--no-run"])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .read()?;
    let scenarios = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == "e2e")
        .find_map(|message| Some(message["executable"].as_str()?.into()))
        .context("cargo names no test executable")?;
    Ok(Built { scenarios, bin_dir })
}

/// Starts the scenarios with the right to make network namespaces, if that can be had.
fn isolating(scenarios: &Path) -> Command {
    if std::thread::spawn(rig::isolate).join().unwrap_or(false) {
        return command(scenarios);
    }
    let as_namespace_root = |program: &Path| {
        let mut unshare = command("unshare");
        unshare.arg("--map-root-user").arg(program);
        unshare
    };
    if as_namespace_root(Path::new("unshare"))
        .args(["--net", "true"])
        .read()
        .is_ok()
    {
        return as_namespace_root(scenarios);
    }
    eprintln!("note: this system allows no network namespace, so the hosts can reach the network");
    command(scenarios)
}
