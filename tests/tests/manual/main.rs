//! The manual: its links resolve, and its commands print what it shows.

mod links;
#[cfg(unix)]
mod sessions;

fn read_page(name: &str) -> String {
    let file = tenter_tests::workspace_root().join(name);
    std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{name}: {error}"))
}
