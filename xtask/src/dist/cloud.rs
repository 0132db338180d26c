//! The recipes for cloud agents, pinned to this release by its checksums.

use anyhow::Result;

use super::archive::{self, File};
use super::manifests::{self, Sums};
use super::release::Release;
use crate::target::Target;

pub const FOLDER: &str = "cloud";
pub const NAMES: [&str; 3] = [
    "tenter-setup.sh",
    "copilot-setup-steps.yml",
    "devcontainer.json",
];
/// Stands where the workflow takes the script's lines.
const PLACE: &str = "          # The setup script\n";

pub fn write(release: &Release, sums: &Sums) -> Result<()> {
    let mut script = include_str!("../../../dist/cloud/tenter-setup.sh")
        .replace("@VERSION@", &release.version)
        .replace("@ADDRESS@", &manifests::address(release));
    for target in Target::ALL {
        let sum = sums.iter().find(|(built, _)| *built == target);
        script = script.replace(&format!("@{target}@"), sum.map_or("none", |(_, sum)| sum));
    }
    let indented = |line| format!("          {line}").trim_end().to_owned() + "\n";
    let step: String = script.lines().skip(1).map(indented).collect();
    let files = [
        File::executable(script),
        File::plain(
            include_str!("../../../dist/cloud/copilot-setup-steps.yml").replace(PLACE, &step),
        ),
        File::plain(include_str!("../../../dist/cloud/devcontainer.json")),
    ];
    let files = NAMES.map(String::from).into_iter().zip(files).collect();
    archive::extract(&files, &release.folder.join(FOLDER))
}
