//! The wheel, installed by each of the two tools that people use for a command.

use std::fs;

use anyhow::{Result, ensure};
use tenter_tests::rig::{self, Package, Source};

use super::{Trial, WIRE, bare, guards, new_user};
use crate::dist::wheel;
use crate::process::{Run, command};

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
    for (tool, arguments) in [
        (UV, &["tool", "install", "--no-cache"][..]),
        (PIPX, &["install"]),
    ] {
        rig::install(&tool)?;
        let user = new_user();
        let (tools, bin) = (user.path("~/.local/tools"), user.path("~/.local/bin"));
        // With this process's settings for the package index, from which pipx takes a newer pip.
        command(tool.file(&format!("bin/{}", tool.label)))
            .args(arguments)
            .arg("--python")
            .arg(tool.file("bin/python"))
            .arg(wheel::path(&trial.release, trial.target))
            .envs(["UV_TOOL_DIR", "PIPX_HOME", "PIPX_MAN_DIR"].map(|name| (name, &tools)))
            .envs(["UV_TOOL_BIN_DIR", "PIPX_BIN_DIR"].map(|name| (name, &bin)))
            .read()?;
        let exposed: Vec<_> = fs::read_dir(&bin)?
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
