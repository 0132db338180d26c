//! `cargo xtask`: everything that builds, measures or releases Tenter.
#![allow(clippy::print_stdout, clippy::print_stderr)]

fn main() {}
