//! The real tools that the scenarios of the user's own hooks run.

use super::{Package, Source};

pub const PRETTIER: Package = Package {
    label: "prettier",
    version: "3.10.3",
    source: Source::Npm("prettier"),
};

pub const RUFF: Package = Package {
    label: "ruff",
    version: "0.17.8",
    source: Source::PyPi(&["ruff"]),
};
