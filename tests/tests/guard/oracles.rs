//! Our parsers against the real shells' own, which run nothing. Each corpus command is tried whole
//! and cut short, since a cut is where a parser must notice that something is open.

use std::io::Write;
use std::process::{Command, Stdio};

use tenter_lib::syntax::powershell;
use tenter_lib::tool::Dialect;

use crate::corpus::cases;

/// Texts, and whether each is a whole command.
fn texts(dialect: Dialect) -> Vec<(String, bool)> {
    let commands = cases()
        .into_iter()
        .filter(|case| case.dialect == dialect)
        .map(|case| case.command);
    let with_cut = |command: String| {
        [
            (command.chars().take(command.len() * 2 / 3).collect(), false),
            (command, true),
        ]
    };
    commands.flat_map(with_cut).collect()
}

/// We accept all that the shell accepts, and refuse nearly all that it refuses.
#[expect(clippy::print_stdout, reason = "the figure of agreement")]
fn compare(texts: &[(String, bool)], theirs: &[bool], accepts: fn(&str) -> bool) {
    assert_eq!(texts.len(), theirs.len());
    let differing: Vec<_> = texts
        .iter()
        .zip(theirs)
        .filter(|((text, _), theirs)| accepts(text) != **theirs)
        .collect();
    println!(
        "{} of {} differ: {differing:#?}",
        differing.len(),
        texts.len()
    );
    assert!(
        differing
            .iter()
            .all(|((_, whole), theirs)| !whole && !**theirs)
    );
    assert!(differing.len() * 50 <= texts.len());
    assert!(theirs.contains(&false));
}

#[test]
#[cfg(target_os = "linux")]
fn bash_agrees() {
    let accepts = |(text, _): &(String, bool)| {
        let checked = Command::new("bash")
            .args(["-n", "-O", "extglob", "-c", text])
            .output()
            .unwrap();
        checked.status.success()
    };
    let texts = texts(Dialect::Bash);
    compare(
        &texts,
        &texts.iter().map(accepts).collect::<Vec<_>>(),
        |text| !tenter_lib::syntax::bash::parse(text, 0).malformed,
    );
}

#[test]
#[ignore = "needs pwsh on PATH"]
fn powershell_agrees() {
    const PARSE: &str = "[Console]::In.ReadToEnd() | ConvertFrom-Json | ForEach-Object { $errors = $null; \
        $null = [Management.Automation.Language.Parser]::ParseInput($_, [ref]$null, [ref]$errors); $errors.Count -eq 0 }";
    let texts = texts(Dialect::PowerShell);
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-Command", PARSE])
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let mut pwsh = pwsh
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let list: Vec<_> = texts.iter().map(|(text, _)| text).collect();
    pwsh.stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(&list).unwrap())
        .unwrap();
    let output = String::from_utf8(pwsh.wait_with_output().unwrap().stdout).unwrap();
    let theirs: Vec<_> = output.lines().map(|line| line == "True").collect();
    compare(&texts, &theirs, |text| {
        !powershell::parse(text, 0).malformed
    });
}
