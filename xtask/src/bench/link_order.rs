//! Finds the functions that the hooks run, so that `bins/build.rs` can link them side by side.
//!
//! Much of a hook's time goes to page faults: the kernel maps a program 64 KB at a time, and
//! without an order the few hot functions lie all over it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol, SymbolKind};
use tenter_tests::HOOKS;

use super::cases;
use super::profile::{as_each_hook, every_hook, is_about_start_up, trace};
use crate::build::{self, Route};
use crate::process::{find, step};
use crate::tools::Tool;
use crate::workspace;

/// The table for a Linux release, made anew if the code has changed. `None` if this machine
/// cannot trace.
pub fn file(release: &Route) -> Result<Option<PathBuf>> {
    if !cfg!(target_os = "linux") || find("valgrind").and(find("git")).is_none() {
        let setup = Tool::Valgrind.setup();
        eprintln!("note: with Linux, git and `{setup}`, the hooks would start faster");
        return Ok(None);
    }
    let here = build::this_machine()?;
    let named = if release.target == here {
        every_hook(release)?
    } else {
        every_hook(&Route::choose(here, None)?)?
    };
    let file = workspace::target_dir().join("link-order.txt");
    let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    if modified(&named) > modified(&file) {
        fs::write(&file, step("trace the hooks", || table(&named))?)?;
    }
    Ok(Some(file))
}

fn table(named: &Path) -> Result<String> {
    let (bin, aliases) = (as_each_hook(named)?, aliases(named)?);
    let mut ranks = Ranks::default();
    for case in cases::all().iter().filter(|case| is_about_start_up(case)) {
        let trace = trace(case, bin.path()).with_context(|| case.name.clone())?;
        ranks.add_row(case.hook, functions_in(&trace, &aliases));
    }
    Ok(ranks.table())
}

fn functions_in(trace: &str, aliases: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    let mut functions: Vec<_> = trace
        .lines()
        // Callgrind marks recursion with a quote.
        .filter_map(|line| aliases.get(line.strip_prefix("fn=")?.split('\'').next()?))
        .flat_map(|names| names.iter().filter_map(|name| pattern(name)))
        .collect();
    // Callgrind stops counting before the last function of all. And a host's payload needs
    // `memmove` to have its keys sorted, which ours already are.
    functions.extend(["_Exit".into(), "memmove".into()]);
    functions
}

/// For each function, all of its names. Callgrind knows it by one, and the linker by another.
fn aliases(executable: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    let bytes = fs::read(executable)?;
    let mut at_address: BTreeMap<u64, Vec<String>> = BTreeMap::new();
    for symbol in object::File::parse(&*bytes)?.symbols() {
        if symbol.kind() == SymbolKind::Text {
            let names = at_address.entry(symbol.address()).or_default();
            names.push(symbol.name()?.into());
        }
    }
    ensure!(
        !at_address.is_empty(),
        "{} is stripped",
        executable.display()
    );
    let each = at_address
        .values()
        .flat_map(|names| names.iter().map(|name| (name.clone(), names.clone())));
    Ok(each.collect())
}

/// A symbol with wildcards for the hashes, which differ between targets.
fn pattern(symbol: &str) -> Option<String> {
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h*", symbol.rsplit_once("17h")?.0));
    }
    if !symbol.starts_with("_R") {
        return Some(symbol.into());
    }
    // The number after a dot tells copies apart, and differs in every build.
    let symbol = symbol.split('.').next()?;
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
    Some(pattern.trim_end_matches('*').to_owned() + "*")
}

/// For each function and hook, a letter for the first of the hook's rows that runs it.
#[derive(Default)]
struct Ranks {
    rows_so_far: [u8; HOOKS.len()],
    functions: BTreeMap<String, [Option<u8>; HOOKS.len()]>,
}

impl Ranks {
    fn add_row(&mut self, hook: &str, functions: Vec<String>) {
        let Some(column) = HOOKS.iter().position(|name| *name == hook) else {
            return;
        };
        for function in functions {
            let ranks = self.functions.entry(function).or_default();
            ranks[column].get_or_insert(b'a' + self.rows_so_far[column]);
        }
        self.rows_so_far[column] += 1;
    }

    fn table(&self) -> String {
        let mut table = HOOKS.join(" ") + "\n";
        for (function, ranks) in &self.functions {
            table.extend(ranks.map(|rank| rank.map_or('-', char::from)));
            table.extend([" ", function, "\n"]);
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::pattern;

    #[test]
    fn hashes_become_wildcards() {
        assert_eq!(
            pattern("_ZN4core3fmt5write17h0123456789abcdefE").unwrap(),
            "_ZN4core3fmt5write17h*"
        );
        assert_eq!(
            pattern("_RNvMNtCs1a2B3c4D5e6_3std2fsNtB2_4File8from_raw.757").unwrap(),
            "_RNvMNt*3std2fsNt*4File8from_raw*"
        );
    }
}
