//! Has the linker put the hooks' hot functions side by side in static Linux builds.
//! `docs/performance.md` says why.

use std::env;
use std::path::Path;

const SCRIPT: &str = "hot-functions.ld";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let var = |name| env::var(name).unwrap_or_default();
    if var("CARGO_CFG_TARGET_ENV") == "musl" && var("PROFILE") == "release" {
        let script = Path::new(&var("CARGO_MANIFEST_DIR")).join(SCRIPT);
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        // Nothing is relocated in a static program, so this segment would only cost a page.
        println!("cargo::rustc-link-arg-bins=-z");
        println!("cargo::rustc-link-arg-bins=norelro");
    }
}
