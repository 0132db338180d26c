//! `tenter install --managed`: prints the files that an administrator deploys, and changes nothing.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::Value;
use tenter_lib::host::Entry;
use tenter_lib::host::managed::{FILES, ManagedFile};
use tenter_lib::host::wiring::{Call, Wiring};

use crate::cli::output::{self, say};
use crate::cli::wiring::{self, ChangeArgs};

pub const USUAL_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\Tenter"
} else {
    "/opt/tenter"
};

#[derive(Serialize)]
struct Deployed {
    host: &'static str,
    file: String,
    /// The file holds other settings too.
    merge: bool,
    content: String,
}

/// `folder` is where the executables will be. Its form tells whether the files are for Windows.
pub fn print(folder: &str, args: &ChangeArgs) -> Result<ExitCode> {
    let folder = folder.trim_end_matches(['/', '\\']);
    ensure!(
        folder.starts_with('/') || is_for_windows(folder),
        "--managed takes the absolute path of the folder that will hold the executables"
    );
    for wiring in &args.hosts.named {
        ensure!(
            FILES.iter().any(|file| file.host == wiring.host.name),
            "{} has no managed hooks; these have: {}",
            wiring.title,
            FILES.each_ref().map(|file| file.host).join(", ")
        );
    }
    let mut all = Vec::new();
    for file in &FILES {
        let wiring = wiring::named(file.host).context("no such host")?;
        if args.hosts.includes(wiring) {
            all.push(deployed(wiring, file, folder)?);
        }
    }
    if args.json {
        output::json(&all)?;
        return Ok(ExitCode::SUCCESS);
    }
    say!("Copy Tenter's 15 executables to {folder}, where only administrators can write.");
    for deployed in all {
        let verb = if deployed.merge {
            "Merge into"
        } else {
            "Write to"
        };
        say!("\n# {verb} {}\n{}", deployed.file, deployed.content);
    }
    Ok(ExitCode::SUCCESS)
}

fn is_for_windows(folder: &str) -> bool {
    matches!(folder.as_bytes(), [_, b':', b'\\' | b'/', ..])
}

fn deployed(wiring: &Wiring, file: &ManagedFile, folder: &str) -> Result<Deployed> {
    let json = wiring.json().context("the host takes no entries")?;
    let for_windows = is_for_windows(folder);
    let document = json.document(|hook| {
        let name = hook.kind.name();
        let executable = if for_windows {
            format!(r"{folder}\{name}.exe")
        } else {
            format!("{folder}/{name}")
        };
        (json.entry)(&Call {
            host: wiring.host.name,
            kind: hook.kind,
            executable: &executable,
            entry: Entry::Managed,
            file: Path::new(""),
        })
    });
    let path = if for_windows {
        file.windows.into()
    } else {
        file.here().display().to_string()
    };
    let content = if Path::new(&path).extension().is_some_and(|it| it == "toml") {
        codex_requirements(&document, folder, for_windows)
    } else {
        format!("{document:#}")
    };
    Ok(Deployed {
        host: file.host,
        file: path,
        merge: file.is_shared,
        content,
    })
}

/// A JSON string or number is a TOML one too.
fn codex_requirements(document: &Value, folder: &str, for_windows: bool) -> String {
    let system = if for_windows { "windows_" } else { "" };
    let mut lines = vec![
        "[features]\nhooks = true\n\n[hooks]".to_owned(),
        format!("{system}managed_dir = {}", Value::from(folder)),
    ];
    let pairs = |table: &Value| {
        let fields = table.as_object().into_iter().flatten();
        let plain = fields.filter(|(_, value)| !value.is_array());
        plain
            .map(|(key, value)| format!("{key} = {value}"))
            .collect::<Vec<_>>()
    };
    for (event, groups) in document["hooks"].as_object().into_iter().flatten() {
        lines.push(format!("\n[[hooks.{event}]]"));
        lines.extend(pairs(&groups[0]));
        lines.push(format!("[[hooks.{event}.hooks]]"));
        lines.extend(pairs(&groups[0]["hooks"][0]));
    }
    lines.join("\n")
}
