//! The command lines that `tenter install --team` wrote.

use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::host::portable::hook_run_by;
use tenter_lib::host::wiring::Wiring;

use crate::Sandbox;

/// Each entry's hook, and its line under the first of `keys` that it has.
pub fn committed_lines(
    sandbox: &Sandbox,
    wiring: &Wiring,
    keys: &[&str],
) -> Vec<(EventKind, String)> {
    let mut lines = Vec::new();
    for config in wiring.committed_configs(&sandbox.project) {
        let text = std::fs::read(config.path).expect("the entries are written");
        // A shim has no lines.
        collect(
            &serde_json::from_slice(&text).unwrap_or_default(),
            keys,
            &mut lines,
        );
    }
    lines
}

fn collect(value: &Value, keys: &[&str], lines: &mut Vec<(EventKind, String)>) {
    let text = |keys: &[&str]| keys.iter().find_map(|key| value[key].as_str());
    let kind = text(&["bash", "command"]).and_then(hook_run_by);
    lines.extend(kind.zip(text(keys).map(String::from)));
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(|it| it.values());
    items
        .chain(fields)
        .for_each(|inner| collect(inner, keys, lines));
}
