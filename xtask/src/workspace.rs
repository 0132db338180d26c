//! Where things are in the checkout.

use std::path::{Path, PathBuf};

pub fn root() -> &'static Path {
    tenter_tests::workspace_root()
}

pub fn target_dir() -> PathBuf {
    folder_from("CARGO_TARGET_DIR").unwrap_or_else(|| root().join("target"))
}

/// Downloaded tools. `TENTER_TOOLS` lets several checkouts share them.
pub fn tools_dir() -> PathBuf {
    folder_from("TENTER_TOOLS").unwrap_or_else(|| target_dir().join("tools"))
}

fn folder_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}
