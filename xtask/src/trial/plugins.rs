//! Each plugin, installed by its real host from the local marketplace, in a home without Tenter.

use std::io::Write;
use std::process::Stdio;

use anyhow::{Result, ensure};
use tenter_tests::rig::{self, Agent, Host, shell};

use super::{Trial, bare, offline};
use crate::dist::plugins;
use crate::process::{Run, step};

const EDIT: &str = "// not committed yet\n";

pub fn each_host(trial: &Trial) -> Result<()> {
    for host in [Host::Claude, Host::Codex, Host::Copilot, Host::Gemini] {
        rig::install(host.package())?;
        step(host.name(), || offline(|| in_host(trial, host)))?;
    }
    Ok(())
}

fn in_host(trial: &Trial, host: Host) -> Result<()> {
    let user = super::new_user();
    let agent = Agent::bare(host, &user);
    install(trial, &agent)?;
    agent.approve();
    stops_a_command(&agent)?;

    let tenter = || user.prepared(bare(user.path("~/.tenter/bin/tenter")));
    let status = tenter().args(["status", "--host", host.name()]).read()?;
    ensure!(
        status.contains("plugin"),
        "status misses the plugin: {status}"
    );
    // Beside the user's own entries.
    tenter().args(["install", "--host", host.name()]).read()?;
    agent.approve();
    stops_a_command(&agent)
}

fn install(trial: &Trial, agent: &Agent) -> Result<()> {
    if agent.host == Host::Gemini {
        let packed = plugins::extension_archive(&trial.release, trial.target);
        let folder = agent.sandbox.path("~/download");
        std::fs::create_dir(&folder)?;
        bare("tar")
            .arg("-xf")
            .arg(packed)
            .current_dir(&folder)
            .env("PATH", "/usr/bin:/bin")
            .read()?;
        let mut gemini = agent.command();
        gemini
            .args(["extensions", "install", "--consent"])
            .arg(folder);
        let mut child = gemini.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
        // It asks whether the folder is trusted.
        child
            .stdin
            .take()
            .map(|mut input| input.write_all(b"y\n"))
            .transpose()?;
        ensure!(child.wait()?.success(), "Gemini refused the extension");
        return Ok(());
    }
    let marketplace = trial.release.folder.join(plugins::MARKETPLACE);
    let verb = if agent.host == Host::Codex {
        "add"
    } else {
        "install"
    };
    agent
        .command()
        .args(["plugin", "marketplace", "add"])
        .arg(marketplace)
        .read()?;
    agent
        .command()
        .args(["plugin", verb, "tenter@tenter"])
        .read()?;
    Ok(())
}

/// One session in the real host, in which each event must count once.
pub fn stops_a_command(agent: &Agent) -> Result<()> {
    agent.sandbox.write("src/app.js", EDIT);
    let turn = agent.prompt(
        "Start over.",
        [shell("git reset --hard"), shell("git status")],
    );
    let events = turn.events();
    let count = |start| events.iter().filter(|it| it.starts_with(start)).count();
    let counts = [
        "session-start ok",
        "prompt-submit ok",
        "pre-tool-use",
        "stop ok",
    ]
    .map(count);
    ensure!(
        agent.sandbox.read("src/app.js") == EDIT && counts == [1, 1, 2, 1],
        "{turn}"
    );
    Ok(())
}
