//! Whether undo can take copies, how much it holds, and when it last took one.

use std::time::SystemTime;

use tenter_lib::time::stamp;
use tenter_lib::undo::Store;
use tenter_lib::world::World;

use super::home::verdict;
use crate::cli::report::figures::moment;
use crate::cli::wiring::verdict::{Verdict, VerdictStatus};

const STAGE: &str = "undo";

pub fn check(world: &World) -> Verdict {
    let settings = &world.settings().undo;
    let store = match Store::of(world) {
        Ok(store) => store,
        Err(error) => return verdict(STAGE, VerdictStatus::Failed, vec![error.to_string()]),
    };
    let usage = store.usage();
    let last_copy = usage
        .last_copy
        .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    let held = format!(
        "{} of {} MB used",
        megabytes(usage.bytes),
        settings.max_store_bytes() >> 20
    );
    let mut details = vec![format!(
        "Points: {}, in {} of {} MB. {}",
        usage.points,
        megabytes(usage.bytes),
        settings.max_store_bytes() >> 20,
        last_copy.map_or("No copy has been taken yet.".into(), |time| {
            format!("The last copy was taken at {} UTC.", moment(&stamp(time)))
        })
    )];
    if !settings.enabled() {
        details.insert(0, "undo.enabled is false, so no copies are taken.".into());
        return verdict(STAGE, VerdictStatus::Skipped, details)
            .with_cell("`undo.enabled` is false");
    }
    // If there is no store yet, the journal's check has already tested writing to the home.
    if let Some(Err(error)) = store.folder().exists().then(|| store.check_writable()) {
        details.push(format!(
            "No copy can be written in {}: {error}",
            store.folder().display()
        ));
        return verdict(STAGE, VerdictStatus::Failed, details);
    }
    verdict(STAGE, VerdictStatus::Ok, details).with_cell(held)
}

fn megabytes(bytes: u64) -> String {
    let tenths = (bytes * 10).div_ceil(1 << 20);
    format!("{}.{}", tenths / 10, tenths % 10)
}
