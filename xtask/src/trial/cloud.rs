//! Each cloud recipe's own command, in a fresh home that has only the repository.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tenter_tests::rig::{self, Agent, Host};
use tenter_tests::{Ran, Sandbox};
use yaml_rust2::YamlLoader;

use super::{Trial, bare, installers, new_user, offline, plugins};
use crate::dist::{archive, cloud};
use crate::process::{Run, step};

const SETTINGS: &str = ".tenter/config.toml";
const LOOSENED: &str = "[guard]\nfree_paths = [\"scratch\"]\n";

pub fn each_recipe(trial: &Trial) -> Result<()> {
    let folder = trial.release.folder.join(cloud::FOLDER);
    let [script, workflow, container] =
        cloud::NAMES.map(|name| fs::read_to_string(folder.join(name)));
    let (script, workflow) = (script?, YamlLoader::load_from_str(&workflow?)?);
    let container: Value = serde_json::from_str(&container?)?;
    let recipes = [
        (
            "Claude Code on the web",
            Host::Claude,
            Some(script.as_str()),
        ),
        (
            "Copilot's coding agent",
            Host::Copilot,
            workflow[0]["jobs"]["copilot-setup-steps"]["steps"][1]["run"].as_str(),
        ),
        (
            "a dev container",
            Host::Codex,
            container["postCreateCommand"].as_str(),
        ),
    ];
    for (title, host, command) in recipes {
        let command = command.context("the recipe has no command")?;
        rig::install(host.package())?;
        step(title, || offline(|| follow(trial, host, command, &script)))?;
    }
    Ok(())
}

fn follow(trial: &Trial, host: Host, command: &str, script: &str) -> Result<()> {
    let machine = new_user();
    let digest = commit_entries(trial, &machine, host)?;
    // As Git for Windows checks it out.
    machine.write(
        ".devcontainer/tenter-setup.sh",
        script.replace('\n', "\r\n"),
    );
    let set_up = |source: &str, trust: &str| -> Ran {
        let mut bash = machine.prepared(bare("bash"));
        bash.args(["-e", "-c", command])
            .envs([("TENTER_SOURCE", source), ("TENTER_TRUST", trust)]);
        machine.run(&mut bash, b"")
    };

    let other = format!("~/mirror/{}", trial.release.archive_name(trial.target));
    machine.write(&other, [trial.archive()?, vec![0]].concat());
    let refused = set_up(&installers::serve(&machine.path("~/mirror"))?, "");
    let is_refused = refused.code != Some(0) && refused.stderr.contains("checksum");
    ensure!(
        is_refused && !machine.path("~/.tenter").exists(),
        "other bytes got {refused}"
    );

    let source = installers::serve(&trial.release.folder)?;
    let further = LOOSENED.replace("scratch", "src");
    for (settings, trust, is_trusted) in [
        (LOOSENED, "", false),
        (&further, &digest, false),
        (LOOSENED, &digest, true),
    ] {
        machine.write(SETTINGS, settings);
        let ran = set_up(&source, trust);
        ensure!(ran.code == Some(0), "{ran}");
        let mut tenter = machine.prepared(bare(machine.path("~/.tenter/bin/tenter")));
        let waiting = tenter.args(["trust", "--dry-run"]).read()?;
        ensure!(
            waiting.starts_with("Nothing") == is_trusted,
            "with {trust:?}: {waiting}"
        );
    }
    plugins::stops_a_command(&Agent::trusting(host, &machine))
}

/// Does what the project's author does on another machine, and gives the digest of the settings.
fn commit_entries(trial: &Trial, machine: &Sandbox, host: Host) -> Result<String> {
    let home = tempfile::tempdir()?;
    archive::extract(&trial.files()?, home.path())?;
    let tenter = |arguments: &[&str]| {
        let mut tenter = machine.prepared(bare(home.path().join("tenter")));
        tenter.env("HOME", home.path()).args(arguments).read()
    };
    machine.write(SETTINGS, LOOSENED);
    tenter(&["install", "--team", "--host", host.name()])?;
    let listed = tenter(&["trust", "--dry-run"])?;
    let digest = listed.split_whitespace().next_back();
    Ok(digest.context("no digest was printed")?.into())
}
