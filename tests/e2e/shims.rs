//! The shims' types, checked by the TypeScript compiler.

use std::process::Command;

use tenter_tests::rig::{self, Package, Source};
use tenter_tests::workspace_root;

const COMPILER: Package = Package {
    label: "typescript",
    version: "7.1.2",
    source: Source::Npm("typescript"),
};
const NODE_TYPES: Package = Package {
    label: "node-types",
    version: "22.20.8",
    source: Source::Npm("@types/node"),
};

#[test]
fn the_shims_type_check() {
    for package in [&COMPILER, &NODE_TYPES] {
        rig::install(package).unwrap();
    }
    let output = Command::new(COMPILER.file("node_modules/.bin/tsc"))
        .arg("--project")
        .arg(workspace_root().join("bins/shims"))
        .arg("--typeRoots")
        .arg(NODE_TYPES.file("node_modules/@types"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}
