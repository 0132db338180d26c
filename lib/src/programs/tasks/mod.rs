//! Task runners, and the readers of their files.

mod just;
mod justfile;
mod make;
mod makefile;
mod node;
mod workspaces;

use super::table::{Program, program};
use super::{Code, FileKind, Language, System};
use crate::effects::path;
use crate::tool::Dialect;

pub const PROGRAMS: &[Program] = &[
    program("npm pnpm yarn bun").function(node::package_manager),
    program("npm-run-all npm-run-all2 run-s run-p").function(node::run_all),
    program("turbo lerna").function(node::run_everywhere),
    program("composer deno").function(node::other_scripts),
    program("make gmake mingw32-make").function(make::make),
    program("just").function(just::just),
];

/// The nearest file with one of these names, in the present folder or above it.
fn nearest(system: &mut dyn System, names: &[&str]) -> Option<String> {
    let here = system.resolve(".");
    let mut candidates = path::ancestors(&here)
        .flat_map(|folder| names.iter().map(move |name| format!("{folder}/{name}")));
    candidates.find(|file| system.kind(file) == Some(FileKind::File))
}

/// Runs a task's text in a shell, as it stands in `file` from `line` on.
fn run_task(system: &mut dyn System, text: &str, (file, line): (&str, u32)) -> String {
    let code = Code {
        file: Some((file, line)),
        ..Code::inline(Language::Shell(Dialect::Bash), text)
    };
    system.run_code(&code, "")
}
