//! The rows, one file per capability.

mod entries;
mod guard;
mod history;
mod hooks;
#[cfg(unix)]
mod memory;
mod observe;
mod own_hooks;
mod recovery;
mod team;
pub mod undo;
mod workflow;

use super::case::Case;

pub fn all() -> Vec<Case> {
    [
        hooks::cases,
        guard::cases,
        undo::cases,
        own_hooks::cases,
        recovery::cases,
        workflow::cases,
        #[cfg(unix)]
        memory::cases,
        observe::cases,
        history::cases,
        entries::cases,
        team::cases,
    ]
    .into_iter()
    .flat_map(|cases| cases())
    .collect()
}
