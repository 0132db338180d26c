//! `cargo xtask dist`: the release archives, and the packages made from them.

pub mod archive;
pub mod cloud;
mod contents;
mod inspect;
mod manifests;
pub mod npm;
pub mod plugins;
pub mod publish;
pub mod release;
pub mod wheel;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::build::{self, Builder, Profile, Route};
use crate::process::step;
use crate::target::Target;
use crate::tools::rust_src;
use release::Release;

#[derive(clap::Args)]
pub struct Args {
    /// A platform to build for; may be repeated [default: all six]
    #[arg(long = "target", value_name = "TRIPLE")]
    pub targets: Vec<Target>,
    /// Use this builder, and not the first that is present
    #[arg(long)]
    pub builder: Option<Builder>,
    /// Fail without the standard library's source. The size budgets assume that it is compiled
    #[arg(long)]
    pub std_from_source: bool,
    /// Pack this machine's executables from this folder, uninspected, instead of building any
    #[arg(long, value_name = "DIR", conflicts_with_all = ["targets", "builder", "std_from_source"])]
    pub bin_dir: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let release = Release::of_workspace()?;
    if let Some(built) = &args.bin_dir {
        return pack_ready(&release, &std::path::absolute(built)?);
    }
    let routes = routes(args)?;
    fs::create_dir_all(&release.folder)?;
    // So that a failed run cannot leave an older archive to pass for the new one.
    for route in &routes {
        release.forget(route.target)?;
    }
    let mut runnable = None;
    let mut manuals = None;
    let mut made = Vec::new();
    for (index, route) in routes.iter().enumerate() {
        let Route {
            target, builder, ..
        } = *route;
        let title = format!("[{}/{}] {target}, by {builder}", index + 1, routes.len());
        made.push(step(&title, || {
            let built = build::executables(route, Profile::Release, &[])?;
            if Some(target) == Target::of_this_machine() {
                runnable = Some(built.join(target.executable("tenter")));
            }
            let manuals = match &mut manuals {
                Some(manuals) => manuals,
                none => none.insert(contents::manuals(runnable.as_deref())?),
            };
            pack(&release, route, &contents::of(target, &built, manuals)?)
        })?);
    }
    write_packages(&release)?;
    for path in made {
        println!("{}", path.display());
    }
    Ok(())
}

fn pack_ready(release: &Release, built: &Path) -> Result<()> {
    let target = build::this_machine()?;
    let manuals = contents::manuals(Some(&built.join(target.executable("tenter"))))?;
    let files = contents::of(target, built, &manuals)?;
    let bytes = archive::pack(target.os, &release.stem(target), &files)?;
    archive::File::plain(bytes).write(&release.archive(target))?;
    write_packages(release)
}

/// Every wanted target's route, or everything that is missing, before any building starts.
fn routes(args: &Args) -> Result<Vec<Route>> {
    let mut targets = Target::ALL.to_vec();
    targets.retain(|target| args.targets.is_empty() || args.targets.contains(target));
    // This machine's own `tenter` writes the manuals for all.
    targets.sort_by_key(|&target| Some(target) != Target::of_this_machine());
    let (mut routes, mut faults) = (Vec::new(), Vec::new());
    for target in targets {
        match Route::choose(target, args.builder) {
            Ok(route) if args.std_from_source || rust_src::find()?.is_some() => {
                routes.push(route.with_std_from_source()?)
            }
            Ok(route) => routes.push(route),
            Err(fault) => faults.push(format!("{fault:#}")),
        }
    }
    if !faults.is_empty() {
        bail!(faults.join("\nerror: "));
    }
    Ok(routes)
}

/// Inspects the archive as a user would unpack it, and keeps it only if it passes.
fn pack(release: &Release, route: &Route, files: &archive::Files) -> Result<PathBuf> {
    let target = route.target;
    let bytes = archive::pack(target.os, &release.stem(target), files)?;
    let stand_in = route.builder == Builder::StandIn;
    eprintln!("    {}", inspect::archive(target, &bytes, stand_in)?);
    let path = release.archive(target);
    fs::write(&path, bytes)?;
    Ok(path)
}

/// Checksums, installers, manifests and packages for whichever archives of this version are there.
fn write_packages(release: &Release) -> Result<()> {
    let sums = release.checksums()?;
    manifests::write(release, &sums)?;
    npm::write(release)?;
    wheel::write(release)?;
    plugins::write(release)?;
    cloud::write(release, &sums)?;
    if release.repository.is_none() {
        eprintln!(
            "note: bins/Cargo.toml names no `repository`, so the installers have no default \
             address and the manifests point at the local archives"
        );
    }
    Ok(())
}
