//! `cargo xtask install`: from a checkout to wired hosts, with nothing but Rust.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::build::{self, Builder, Profile, Route, rustc};
use crate::process::{Run, cargo, command, step};
use crate::target::Target;
use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Wire this host, even if it is not found; may be repeated
    #[arg(long = "host", value_name = "NAME")]
    hosts: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let built = step("build the 15 executables (a few minutes)", build)?;
    let tenter = || command(built.join(format!("tenter{EXE_SUFFIX}")));
    let install = || {
        let mut install = tenter();
        let hosts = args.hosts.iter().flat_map(|host| ["--host", host]);
        install.arg("install").args(hosts);
        install
    };
    install().run()?;
    let verdicts: Vec<Value> =
        serde_json::from_str(&install().args(["--dry-run", "--json"]).read()?)?;
    if verdicts.is_empty() {
        println!("\nThis is what a session looks like (`tenter demo`):\n");
        tenter().arg("demo").run()?;
    }
    Ok(())
}

/// The release build where its tools are present, since it starts fastest; else the toolchain's own.
fn build() -> Result<PathBuf> {
    let route = Target::of_this_machine().and_then(|target| {
        let mut builders = [Builder::Cargo, Builder::Zig].into_iter();
        builders.find_map(|builder| Route::choose(target, Some(builder)).ok())
    });
    match route {
        Some(route) => build::executables(&route, Profile::Release, &[]),
        None => build_natively(),
    }
}

fn build_natively() -> Result<PathBuf> {
    let host = rustc::about("host")?;
    let mut build = cargo();
    // With `--target`, the flags below leave build scripts and macros alone.
    build.args(["build", "--release", "--package=tenter", "--target", &host]);
    if host.ends_with("linux-gnu") && has_static_libc() {
        let flags = "-Ctarget-feature=+crt-static\x1f-Crelocation-model=static";
        build.env("CARGO_ENCODED_RUSTFLAGS", flags);
    } else if host.contains("linux") {
        eprintln!("note: with no static C library here, the hooks will start a little slower");
    }
    build.run()?;
    Ok(workspace::target_dir().join(host).join("release"))
}

/// Fedora and others package it apart from the compiler.
fn has_static_libc() -> bool {
    let found = command("cc").arg("-print-file-name=libc.a").read();
    found.is_ok_and(|path| Path::new(&path).is_absolute())
}
