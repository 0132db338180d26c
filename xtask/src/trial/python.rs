//! The wheel, installed by each of the two tools that people use for a command.

use std::fs;

use anyhow::{Result, ensure};
use tenter_tests::rig::{self, Package, Source};

use super::{Trial, WIRE, bare, guards, new_user};
use crate::dist::wheel;
use crate::process::Run;

const UV: Package = Package {
    label: "uv",
    version: "0.14.0",
    source: Source::PyPi(&["uv"]),
};
const PIPX: Package = Package {
    label: "pipx",
    version: "1.21.8",
    source: Source::PyPi(&["pipx"]),
};

pub fn wheel(trial: &Trial) -> Result<()> {
    let uv = ["tool", "install", "--offline", "--python"];
    for (tool, arguments) in [
        (UV, &uv[..]),
        (PIPX, &["install", "--pip-args=--no-index", "--python"]),
    ] {
        rig::install(&tool)?;
        let user = new_user();
        user.prepared(bare(tool.file(&format!("bin/{}", tool.label))))
            .args(arguments)
            .arg(tool.file("bin/python"))
            .arg(wheel::path(&trial.release, trial.target))
            // Else it would download a newer pip.
            .env("PIPX_DISABLE_SHARED_LIBS_AUTO_UPGRADE", "1")
            .read()?;
        let exposed: Vec<_> = fs::read_dir(user.path("~/.local/bin"))?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<Result<_>>()?;
        ensure!(exposed == ["tenter"], "{} exposes {exposed:?}", tool.label);
        let tenter = || user.prepared(bare(user.path("~/.local/bin/tenter")));
        let misused = user.run(tenter().arg("--no-such-option"), b"");
        ensure!(misused.code == Some(2), "the exit code was lost: {misused}");
        tenter().arg("install").args(WIRE).read()?;
        // The hooks must outlive the tool's environment.
        fs::remove_dir_all(user.path("~/.local"))?;
        guards(&user)?;
    }
    Ok(())
}
