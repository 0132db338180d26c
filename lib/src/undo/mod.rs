//! Keeps what a call could lose, and puts it back. `docs/formats.md` describes the store.
//!
//! Before a call, a snapshot of its scope is saved as an open call. After it, the difference
//! becomes a [`Point`], and the snapshot goes.

mod call;
mod copies;
mod disposable;
mod hooks;
mod listing;
mod not_kept;
mod note;
mod overlap;
mod plan;
mod point;
mod record;
mod recorder;
mod restore;
mod store;
mod sweep;

pub(crate) use self::hooks::{
    CallChanges, after_call, at_stop, before_call, on_prompt, on_refusal, on_session_end,
    remove_expired,
};
pub use self::listing::{all_points, recorded_points};
pub(crate) use self::not_kept::NotKept;
pub use self::plan::{Obstacle, Plan, Step};
pub use self::point::{Call, Point};
pub use self::restore::restore;
pub use self::store::Store;
use crate::changes::FilePath;
use crate::text::printable;
use crate::world::World;

/// When this run began, in microseconds since the epoch.
fn now(world: &World) -> u64 {
    world.env.now().as_micros().try_into().unwrap_or_default()
}

/// Such as `a.js, b.js and 7 more`.
pub fn file_list<'a>(paths: impl IntoIterator<Item = &'a FilePath>, folder: &FilePath) -> String {
    let mut paths = paths.into_iter();
    let shown = |path: &FilePath| printable(&crate::text::shorten(&path.shown_from(folder), 120));
    let first: Vec<_> = paths.by_ref().take(3).map(shown).collect();
    match paths.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
