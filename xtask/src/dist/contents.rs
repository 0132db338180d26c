//! What goes into an archive.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tenter_tests::HOOKS;

use super::archive::{File, Files};
use crate::process::{Run, cargo, command};
use crate::target::Target;
use crate::workspace;

pub const DOCUMENTS: [&str; 7] = [
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "README.zh-CN.md",
    "SECURITY.md",
];
/// The pages that the READMEs link to.
const PAGES: &str = "docs/";

/// Each file, and the argument that makes `tenter generate` print it.
pub const MANUALS: [(&str, &str); 5] = [
    ("completions/_tenter", "zsh"),
    ("completions/_tenter.ps1", "powershell"),
    ("completions/tenter.bash", "bash"),
    ("completions/tenter.fish", "fish"),
    ("man/tenter.1", "man"),
];

pub fn executables() -> impl Iterator<Item = &'static str> {
    std::iter::once("tenter").chain(HOOKS)
}

pub fn of(target: Target, built: &Path, manuals: &Files) -> Result<Files> {
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let mut files = manuals.clone();
    for name in executables().map(|name| target.executable(name)) {
        let bytes = read(&built.join(&name))?;
        files.insert(name, File::executable(bytes));
    }
    let mut documents = Vec::from(DOCUMENTS.map(String::from));
    for page in fs::read_dir(workspace::root().join(PAGES))? {
        documents.push(format!("{PAGES}{}", page?.file_name().display()));
    }
    for name in documents {
        let bytes = read(&workspace::root().join(&name))?;
        files.insert(name, File::plain(bytes));
    }
    Ok(files)
}

pub fn is_document(name: &str) -> bool {
    DOCUMENTS.contains(&name) || name.starts_with(PAGES)
}

/// Completions and the man page, from this `tenter` or else from a debug build.
pub fn manuals(tenter: Option<&Path>) -> Result<Files> {
    let generate = |(name, kind): (&str, &str)| {
        let mut program = tenter.map_or_else(cargo, command);
        if tenter.is_none() {
            program.args(["run", "--quiet", "--package=tenter", "--bin=tenter", "--"]);
        }
        let text = program.args(["generate", kind]).read()?;
        Ok((name.to_owned(), File::plain(text + "\n")))
    };
    MANUALS.into_iter().map(generate).collect()
}
