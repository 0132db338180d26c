//! Wine, and a prefix that holds no shell but `cmd`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{fill, system, windows_sdk, zig};
use crate::process::{Run, command, find};
use crate::target::Arch;
use crate::workspace::{root, tools_dir};

pub fn prefix() -> PathBuf {
    tools_dir().join("wine")
}

pub fn is_present() -> bool {
    find("wine").is_some() && prefix().is_dir()
}

pub fn install() -> Result<()> {
    system::install("wine", &["wine", "wine64"])?;
    if prefix().is_dir() {
        return Ok(());
    }
    fill(&prefix(), |draft| {
        let in_draft = |program| -> Command {
            let mut wine = command(program);
            wine.env("WINEPREFIX", draft)
                .env("WINEDEBUG", "-all")
                // Or it would offer to download .NET and a browser.
                .env("WINEDLLOVERRIDES", "mscoree,mshtml=");
            wine
        };
        in_draft("wineboot").arg("--init").read()?;
        in_draft("wineserver").arg("--wait").run()?;
        let system32 = draft.join("drive_c/windows/system32");
        if system32.join("bcryptprimitives.dll").exists() {
            return Ok(());
        }
        let source = root().join("dist/stand-in/bcryptprimitives.c");
        zig::compile_for_windows(Arch::X86_64, &source, &system32.join("stub.obj"))?;
        windows_sdk::link(&system32)?
            .args(["/dll", "/noentry", "/out:bcryptprimitives.dll", "stub.obj"])
            .arg(windows_sdk::folder(Arch::X86_64).join("kernel32.lib"))
            .run()
    })
}
