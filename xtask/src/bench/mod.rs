//! Times hooks against a yardstick, run for run in turn.

mod case;
mod cases;
pub mod link_order;
mod memory;
#[cfg(unix)]
mod peers;
pub mod profile;
mod report;
mod session;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{build, workspace};
use case::Case;
use timing::Subject;

#[derive(clap::Args)]
pub struct Args {
    /// Only the rows whose name holds one of these; only what they need is built
    #[arg(long, value_name = "FILTER")]
    only: Vec<String>,
    /// Timed runs per row [default: the row's own, mostly 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=5000))]
    runs: Option<u32>,
    /// Time the executables in this folder, against its `examples/empty`, instead of building any
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// Time `pre-tool-use` against other guards instead: cc-safety-net, a bash and jq hook, and each command line given
    #[arg(long, value_name = "COMMAND", num_args = 0.., conflicts_with_all = ["only", "check", "json"])]
    peers: Option<Vec<String>>,
    /// Time a whole session instead
    #[arg(long, conflicts_with_all = ["only", "check", "json", "peers"])]
    session: bool,
    /// Fail if a row is over its budget
    #[arg(long)]
    check: bool,
    /// One JSON object per row
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    #[cfg(unix)]
    if let Some(others) = &args.peers {
        let bin = stage(&["pre-tool-use"], args.bin_dir.as_deref())?;
        return peers::compare(bin.path(), others, args.runs.unwrap_or(100));
    }
    if args.session {
        let names = [&tenter_tests::HOOKS[..], &["tenter"]].concat();
        return session::measure(stage(&names, args.bin_dir.as_deref())?.path());
    }
    let mut cases = cases::all();
    cases.retain(|case| {
        args.only.is_empty() || args.only.iter().any(|part| case.name.contains(part))
    });
    ensure!(!cases.is_empty(), "no row matches");
    let mut names: Vec<&str> = cases.iter().flat_map(Case::executables).collect();
    names.sort_unstable();
    names.dedup();
    let bin = stage(&names, args.bin_dir.as_deref())?;

    if !args.json {
        println!("{}", report::heading());
    }
    let mut over = 0;
    // Removed at the end: for a minute after files are deleted, ext4 may be slow to make new ones.
    let mut finished = Vec::new();
    for case in &cases {
        let runs = args.runs.unwrap_or(case.runs);
        let subject = Subject::new(case, bin.path());
        let row = timing::measure(&subject, bin.path(), runs).with_context(|| case.name.clone())?;
        finished.push(subject);
        over += usize::from(row.holds() == Some(false));
        println!(
            "{}",
            if args.json {
                serde_json::to_string(&row)?
            } else {
                row.to_string()
            }
        );
    }
    ensure!(
        !args.check || over == 0,
        "{over} rows are over their budget"
    );
    Ok(())
}

/// Copies both sides into one folder: how a file was written changes what it costs to map.
fn stage(names: &[&str], prebuilt: Option<&Path>) -> Result<TempDir> {
    let (folder, empty) = match prebuilt {
        Some(folder) => (folder.to_owned(), folder.join("examples/empty")),
        None => (
            build::static_executables(names)?,
            build::empty_executable()?,
        ),
    };
    let staged = TempDir::with_prefix_in("bench", workspace::target_dir())?;
    for (from, name) in names
        .iter()
        .map(|&name| (folder.join(name), name))
        .chain([(empty, case::EMPTY)])
    {
        fs::copy(&from, staged.path().join(name)).with_context(|| from.display().to_string())?;
    }
    Ok(staged)
}
