//! `pre-tool-use` in turn with other guards, on the same payloads.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tenter_tests::rig::{self, Package, Source};
use tenter_tests::{Ran, Sandbox};

use super::case::Case;
use super::timing::{self, Subject};
use crate::{process, tools};

const SAFETY_NET: Package = Package {
    label: "cc-safety-net",
    version: "2.4.5",
    source: Source::Npm("cc-safety-net"),
};
const BASELINE: &str = include_str!("baseline-hook.sh");
/// Both are only ever data.
const TIMED: &str = "git status --short && ls src";
const STOPPED_BY_ALL: &str = "git reset --hard";

/// `others` are command lines, split at spaces.
pub fn compare(bin: &Path, others: &[String], runs: u32) -> Result<()> {
    tools::system::install("jq", &["jq"])?;
    rig::install(&SAFETY_NET)?;
    let found = |program| {
        Ok::<_, anyhow::Error>(
            process::find(program)
                .with_context(|| format!("{program} is missing"))?
                .display()
                .to_string(),
        )
    };
    let script = SAFETY_NET
        .file("node_modules/.bin/cc-safety-net")
        .display()
        .to_string();
    let mut peers = vec![
        (
            format!("cc-safety-net {}", SAFETY_NET.version),
            vec![found("node")?, script, "hook".into(), "--coding-cli".into()],
        ),
        (
            "a bash and jq hook".into(),
            vec![found("bash")?, "-c".into(), BASELINE.into()],
        ),
    ];
    peers.extend(others.iter().map(|line| {
        (
            line.clone(),
            line.split_whitespace().map(String::from).collect(),
        )
    }));

    println!("| Guard | Its median ms | Our median ms | Times faster |\n|---|--:|--:|--:|");
    for (name, words) in peers {
        let start = starter(words).with_context(|| name.clone())?;
        let sandbox = Sandbox::with("user", bin);
        sandbox.write("src/app.js", "// an edit to lose\n");
        let reply = sandbox.run(
            &mut start(&sandbox),
            sandbox
                .shell_payload("claude", STOPPED_BY_ALL)
                .to_string()
                .as_bytes(),
        );
        // One that fails to start would look very fast.
        ensure!(
            stops(&reply),
            "{name} did not stop `{STOPPED_BY_ALL}`: {reply}"
        );
        let case = Case::new(&name, "pre-tool-use", |sandbox| {
            sandbox.shell_payload("claude", TIMED)
        })
        .against_program("peer", start);
        let row = timing::measure(&Subject::new(&case, bin), bin, runs)?;
        let (ours, theirs) = (row.hook.median_ms, row.yardstick_times.median_ms);
        println!(
            "| {name} | {theirs:.1} | {ours:.2} | {:.0} |",
            theirs / ours
        );
    }
    Ok(())
}

fn starter(words: Vec<String>) -> Result<impl Fn(&Sandbox) -> std::process::Command> {
    let program = words
        .first()
        .and_then(|program| process::find(program))
        .context("no such program")?;
    Ok(move |sandbox: &Sandbox| {
        let mut command = sandbox.command(&program.to_string_lossy());
        command.args(&words[1..]);
        command
    })
}

fn stops(reply: &Ran) -> bool {
    reply.code == Some(2) || (reply.code == Some(0) && reply.decision() != "pass")
}
