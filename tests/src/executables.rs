//! Which build is under test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

pub const HOOKS: [&str; 14] = [
    "session-start",
    "session-end",
    "prompt-submit",
    "pre-tool-use",
    "post-tool-use",
    "post-tool-use-failure",
    "stop",
    "stop-failure",
    "pre-compact",
    "subagent-start",
    "subagent-stop",
    "notification",
    "permission-request",
    "permission-denied",
];

pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("the package is inside the workspace")
}

/// The folder that `TENTER_TEST_BIN` names, or else a debug build made on first use.
pub fn bin_dir() -> &'static Path {
    static DIR: OnceLock<PathBuf> = OnceLock::new();
    DIR.get_or_init(|| std::env::var_os("TENTER_TEST_BIN").map_or_else(build, PathBuf::from))
}

/// Cargo builds only a package's own executables for its tests, and these are another's.
fn build() -> PathBuf {
    let output = Command::new(env!("CARGO"))
        // With these the dependencies have the features, and so the builds, of `cargo test`.
        .args(["build", "--workspace", "--example=empty", "--bin=tenter"])
        .args(HOOKS.map(|hook| format!("--bin={hook}")))
        .arg("--message-format=json-render-diagnostics")
        .current_dir(workspace_root())
        .output()
        .expect("cargo starts");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .flatten()
        .filter(|message| message["target"]["name"] == "tenter")
        .find_map(|message| Some(Path::new(message["executable"].as_str()?).parent()?.into()))
        .expect("cargo names the executable")
}
