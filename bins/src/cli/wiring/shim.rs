//! The JavaScript shims, each made into one file that imports nothing of ours.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use tenter_lib::host::wiring::{Hook, Launch, Placed, Wiring};
use tenter_lib::world::World;

use super::Target;
use super::document::with_call;

const BRIDGE: &str = include_str!("../../../shims/bridge.mjs");
const SHIMS: [(&str, &str); 3] = [
    ("opencode", include_str!("../../../shims/opencode.mjs")),
    ("pi", include_str!("../../../shims/pi.mjs")),
    ("dsh", include_str!("../../../shims/dsh.mjs")),
];
const HEADER: &str =
    "// Written by `tenter install`, which undoes any edit. `tenter uninstall` removes it.";
const INSTALLATION: &str = "const INSTALLATION = ";

pub fn source(target: &Target, world: &World) -> Result<String> {
    let host = target.wiring.host.name;
    let (_, shim) = SHIMS
        .into_iter()
        .find(|(name, _)| *name == host)
        .context("the host has no shim")?;
    let mut hooks = Map::new();
    for hook in target.wiring.hooks {
        let entry = with_call(
            target,
            world,
            hook.kind,
            |call| json!({"program": call.executable, "seconds": call.timeout()}),
        )?;
        hooks.insert(hook.kind.name().into(), entry);
    }
    let users_copy = Target::all(target.wiring, world, false)
        .ok()
        .and_then(|targets| targets.into_iter().next());
    let yields_to = users_copy
        .filter(|_| target.project.is_some())
        .map(|users| users.file.display().to_string());
    let installation = format!(
        "{INSTALLATION}{};",
        json!({"host": host, "yieldsTo": yields_to, "hooks": hooks})
    );

    // A host may take every export for a plugin.
    let bridge = BRIDGE.lines().map(|line| match line {
        _ if line.starts_with(INSTALLATION) => &installation,
        _ => line.strip_prefix("export ").unwrap_or(line),
    });
    let shim = shim
        .lines()
        .filter(|line| !line.ends_with(r#"from "./bridge.mjs";"#));
    Ok([HEADER]
        .into_iter()
        .chain(bridge)
        .chain([""])
        .chain(shim)
        .chain([""])
        .collect::<Vec<_>>()
        .join("\n"))
}

/// The hooks that an installed shim starts. A file of the same name that is not ours is an error.
pub fn entries(text: &str, wiring: &Wiring) -> Result<Vec<Placed>> {
    anyhow::ensure!(
        text.is_empty() || text.contains(HEADER),
        "`tenter install` did not write it"
    );
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix(INSTALLATION)?.strip_suffix(';'));
    let installation: Value = line
        .and_then(|line| serde_json::from_str(line).ok())
        .unwrap_or_default();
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

pub fn launch(placed: &Placed, wiring: &Wiring) -> Option<Launch> {
    let args = vec!["--host".into(), wiring.host.name.into()];
    Some(Launch::Direct {
        program: placed.entry["program"].as_str()?.into(),
        args,
    })
}
