//! Counts each row's instructions with callgrind, and lists the functions that the rows run.
//!
//! A hook's time goes to page faults: the kernel maps a program 64 KB at a time, and its few
//! hot functions lie all over it. The linker puts those on the list side by side.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::case::{Case, EMPTY, Yardstick};
use super::cases;
use super::timing::Subject;
use crate::build::{self, Profile, Route};
use crate::{tools, workspace};

const SCRIPT: &str = "bins/hot-functions.ld";

#[derive(clap::Args)]
pub struct Args {
    /// Rewrite the linker's list of hot functions
    #[arg(long)]
    write: bool,
}

pub fn run(args: &Args) -> Result<()> {
    tools::system::install("valgrind", &["valgrind"])?;
    let route = Route::choose(build::this_machine()?, None)?;
    let bin = build::executables(&route, Profile::Named, &[])?;
    let mut rows_using: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    println!("| Row | Instructions | Functions |\n|---|--:|--:|");
    for (index, case) in cases::all()
        .iter()
        .filter(|case| is_about_start_up(case))
        .enumerate()
    {
        let trace = trace(case, &bin).with_context(|| case.name.clone())?;
        let mut functions: Vec<_> = trace
            .lines()
            .filter_map(|line| line.strip_prefix("fn="))
            .filter_map(pattern)
            .collect();
        functions.sort_unstable();
        functions.dedup();
        let total = trace.lines().find_map(|line| line.strip_prefix("totals: "));
        println!(
            "| {} | {} | {} |",
            case.name,
            total.unwrap_or("unknown"),
            functions.len()
        );
        for function in functions {
            rows_using.entry(function).or_default().push(index);
        }
    }
    if args.write {
        fs::write(workspace::root().join(SCRIPT), linker_script(rows_using)?)?;
    }
    Ok(())
}

fn is_about_start_up(case: &Case) -> bool {
    matches!(case.yardstick, Yardstick::Program(EMPTY, _))
        && case.budget.ratio.is_some()
        && !["as written", "long history"]
            .iter()
            .any(|group| case.name.starts_with(group))
}

/// Callgrind's record of the row's second event: the first one also makes folders.
fn trace(case: &Case, bin: &Path) -> Result<String> {
    let subject = Subject::new(case, bin);
    // What a hook keeps about files holds only once they are no longer fresh.
    std::thread::sleep(std::time::Duration::from_millis(50));
    subject.time_hook()?;
    let hook = (case.command)(&subject.sandbox);
    let file = subject.sandbox.path("~/callgrind.out");
    let mut traced = Command::new(crate::process::find("valgrind").context("valgrind is missing")?);
    traced
        .args([
            "--tool=callgrind",
            "--demangle=no",
            "--compress-strings=no",
            "--show-below-main=yes",
        ])
        .arg(format!("--callgrind-out-file={}", file.display()))
        .arg(hook.get_program())
        .args(hook.get_args())
        .env_clear()
        .envs(
            hook.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
    let output = subject.feed(traced)?.output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(fs::read_to_string(file)?)
}

/// A symbol with wildcards for the hashes, which change with every version and compiler.
fn pattern(symbol: &str) -> Option<String> {
    // Callgrind marks recursion with a quote, and names unknown code by its address.
    let symbol = symbol
        .split('\'')
        .next()
        .filter(|name| !name.starts_with(['0', '(', '?']))?;
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h*", symbol.rsplit_once("17h")?.0));
    }
    if !symbol.starts_with("_R") {
        return Some(symbol.into());
    }
    // In this scheme a crate's hash is `Cs…_`, and `B…_` is an offset that moves with it.
    let mut pattern = String::new();
    for part in symbol.split_inclusive('_') {
        let hash = part
            .rfind("Cs")
            .filter(|start| (11..=14).contains(&(part.len() - start)));
        let offset = part.rfind('B').filter(|start| part.len() - start <= 4);
        match hash.or(offset).filter(|_| part.ends_with('_')) {
            Some(start) => pattern.extend([&part[..start], "*"]),
            None => pattern.push_str(part),
        }
    }
    Some(pattern)
}

/// What most rows run comes first, and functions that the same rows run stay together.
fn linker_script(rows_using: BTreeMap<String, Vec<usize>>) -> Result<String> {
    let mut functions: Vec<_> = rows_using.into_iter().collect();
    functions.sort_by_key(|(_, rows)| (rows[0], usize::MAX - rows.len(), rows.clone()));
    let mut script = String::from(
        "/* Written by `cargo xtask profile --write`. */\nSECTIONS {\n.text.hot : {\n",
    );
    for (function, _) in functions {
        writeln!(script, "*(.text*.{function})")?;
    }
    // The arena goes last, so that the small variables and its first blocks share pages.
    Ok(script
        + "}\n} INSERT BEFORE .text;\nSECTIONS { .bss.arena : { *(.bss.*ALLOCATOR*) } } INSERT AFTER .bss;\n")
}

#[cfg(test)]
mod tests {
    use super::pattern;

    #[test]
    fn hashes_become_wildcards() {
        assert_eq!(
            pattern("_ZN4core3fmt5write17h0123456789abcdefE'2").unwrap(),
            "_ZN4core3fmt5write17h*"
        );
        assert_eq!(
            pattern("_RNvMNtCs1a2B3c4D5e6_3std2fsNtB2_4File8from_raw").unwrap(),
            "_RNvMNt*3std2fsNt*4File8from_raw"
        );
        assert_eq!(pattern("0x0000000001027330"), None);
    }
}
