//! The JavaScript shims, each made into one file that imports nothing of ours.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use tenter_lib::host::portable::HINT;
use tenter_lib::host::wiring::{Hook, Launch, Placed, Wiring};
use tenter_lib::world::World;

use super::Target;
use super::document::with_call;

const BRIDGE: &str = include_str!("../../../shims/bridge.mjs");
/// Each host's modules, of which the last is the one that it loads.
const SHIMS: [(&str, &[&str]); 3] = [
    (
        "opencode",
        &[
            include_str!("../../../shims/opencode2.mjs"),
            include_str!("../../../shims/opencode.mjs"),
        ],
    ),
    ("pi", &[include_str!("../../../shims/pi.mjs")]),
    ("dsh", &[include_str!("../../../shims/dsh.mjs")]),
];
const HEADER: &str =
    "// Written by `tenter install`, which undoes any edit. `tenter uninstall` removes it.";
const INSTALLATION: &str = "const INSTALLATION = ";

pub fn source(target: &Target, world: &World) -> Result<String> {
    let (_, modules) = SHIMS
        .into_iter()
        .find(|(name, _)| *name == target.wiring.host.name)
        .context("the host has no shim")?;
    let installation = format!("{INSTALLATION}{};", installation(target, world)?);
    let mut lines = vec![HEADER];
    let (loaded, others) = modules.split_last().context("the host has no shim")?;
    for line in [BRIDGE].iter().chain(others).flat_map(|it| it.lines()) {
        if line.starts_with(INSTALLATION) {
            lines.push(&installation);
        } else if !imports_ours(line) {
            // A host may take every export for a plugin.
            lines.push(line.strip_prefix("export ").unwrap_or(line));
        }
    }
    lines.extend(loaded.lines().filter(|line| !imports_ours(line)));
    Ok(lines.join("\n") + "\n")
}

fn imports_ours(line: &str) -> bool {
    line.starts_with("import ") && line.contains(r#"from "./"#)
}

fn installation(target: &Target, world: &World) -> Result<Value> {
    let mut hooks = Map::new();
    for hook in target.wiring.hooks {
        let entry = with_call(target, world, hook.kind, |call| {
            let program = Some(call.executable).filter(|_| !target.is_committed);
            json!({"program": program, "seconds": call.timeout()})
        })?;
        hooks.insert(hook.kind.name().into(), entry);
    }
    Ok(json!({
        "host": target.wiring.host.name,
        "inProject": target.project.is_some(),
        "hint": target.is_committed.then_some(HINT),
        "hooks": hooks,
    }))
}

fn installation_in(text: &str) -> Value {
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix(INSTALLATION)?.strip_suffix(';'));
    line.and_then(|line| serde_json::from_str(line).ok())
        .unwrap_or_default()
}

pub fn is_committed(text: &str) -> bool {
    installation_in(text)["hint"].is_string()
}

/// The hooks that an installed shim starts. A file of the same name that is not ours is an error.
pub fn entries(text: &str, wiring: &Wiring) -> Result<Vec<Placed>> {
    anyhow::ensure!(
        text.is_empty() || text.contains(HEADER),
        "`tenter install` did not write it"
    );
    let installation = installation_in(text);
    let placed = |hook: &Hook| {
        Some(Placed {
            event: hook.event.into(),
            group: 0,
            index: 0,
            matcher: None,
            kind: hook.kind,
            entry: installation["hooks"].get(hook.kind.name())?.clone(),
        })
    };
    Ok(wiring.hooks.iter().filter_map(placed).collect())
}

pub fn launch(placed: &Placed, wiring: &Wiring) -> Launch {
    let mut args = vec!["--host".into(), wiring.host.name.into()];
    let program = placed.entry["program"].as_str().unwrap_or_else(|| {
        args.splice(..0, ["run-hook".into(), placed.kind.name().into()]);
        "tenter"
    });
    Launch::Direct {
        program: program.into(),
        args,
    }
}
