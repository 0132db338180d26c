//! What real hosts sent, from `tests/payloads`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::workspace_root;

fn folder(host: &str) -> PathBuf {
    workspace_root().join("tests/payloads").join(host)
}

/// A captured payload, still naming `/home/user`. [`crate::Sandbox::payload`] moves it.
pub fn captured(host: &str, name: &str) -> Value {
    let path = folder(host).join(format!("{name}.json"));
    let text =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_str(&text).expect("captured payloads are JSON")
}

pub fn captured_names(host: &str) -> Vec<String> {
    let mut names: Vec<String> = fs::read_dir(folder(host))
        .expect("the host has captured payloads")
        .filter_map(|entry| {
            Some(
                entry
                    .ok()?
                    .file_name()
                    .to_str()?
                    .strip_suffix(".json")?
                    .to_owned(),
            )
        })
        .collect();
    names.sort();
    names
}
