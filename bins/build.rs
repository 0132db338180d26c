//! Has the linker put each hook's hot functions side by side in static Linux builds.
//! `docs/performance.md` says why.

use std::path::Path;
use std::{env, fs};

/// Names the file that `cargo xtask` makes by tracing the hooks. After a line with the hooks'
/// names, it has a function on each line, behind its rank in each hook.
const TABLE_VARIABLE: &str = "TENTER_LINK_ORDER";
const NOT_RUN: u8 = b'-';

fn main() {
    println!("cargo::rerun-if-env-changed={TABLE_VARIABLE}");
    let var = |name| env::var(name).unwrap_or_default();
    let path = var(TABLE_VARIABLE);
    if var("CARGO_CFG_TARGET_ENV") != "musl" || path.is_empty() {
        return;
    }
    println!("cargo::rerun-if-changed={path}");
    let table = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let mut lines = table.lines();
    let hooks = lines.next().unwrap_or_default().split_whitespace();
    let functions: Vec<_> = lines.filter_map(|line| line.split_once(' ')).collect();
    for (column, hook) in hooks.enumerate() {
        let script = Path::new(&var("OUT_DIR")).join(format!("{hook}.ld"));
        fs::write(&script, linker_script(&functions, column)).expect("cargo made the folder");
        println!("cargo::rustc-link-arg-bin={hook}=-T{}", script.display());
    }
    // Nothing is relocated in a static program, so this segment would only cost a page.
    println!("cargo::rustc-link-arg-bins=-z");
    println!("cargo::rustc-link-arg-bins=norelro");
}

fn linker_script(functions: &[(&str, &str)], column: usize) -> String {
    let mut ranked: Vec<_> = functions
        .iter()
        .map(|(ranks, function)| (ranks.as_bytes()[column], function))
        .filter(|&(rank, _)| rank != NOT_RUN)
        .collect();
    ranked.sort_unstable();
    let sections = |kind: &str| {
        let each = ranked
            .iter()
            .map(|(_, name)| format!("*(.{kind}*.{name})\n"));
        each.collect::<Vec<_>>().concat()
    };
    let (code, jump_tables) = (sections("text"), sections("rodata"));
    // The C library's assembly is in plain `.text`. The variables start on a page of their own
    // and end with the arena, so that its first blocks share that page.
    format!(
        "SECTIONS {{ .rodata.hot : {{\n{jump_tables}}} }} INSERT BEFORE .rodata;
SECTIONS {{ .text.hot : {{\n*(.text)\n{code}}} }} INSERT BEFORE .text;
SECTIONS {{ .text.cold : {{ *(.text.unlikely*) . = ALIGN(4096); }} }} INSERT AFTER .text;
SECTIONS {{
.bss.arena : {{ *(.bss.*ALLOCATOR*) }}
.bss.unused : {{ *(.bss.keys .bss.__pthread_tsd_main .bss.__malloc_context) }}
}} INSERT AFTER .bss;\n"
    )
}
