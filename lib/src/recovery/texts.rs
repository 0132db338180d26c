//! Files that hold the user's long messages and plans whole, for a model that gets only an outline.

use std::path::PathBuf;
use std::{fs, io};

use super::plan::is_plan;
use super::work::Work;
use crate::files::{self, Access, Durability};
use crate::state::{self, Store};
use crate::world::World;

const FOLDER: &str = "texts";
/// `tenter resume --full` serves for a shorter message.
const SHORTEST: usize = 1_200;

pub fn is_kept(text: &str) -> bool {
    text.len() >= SHORTEST || is_plan(text)
}

pub fn file_name(text: &str) -> String {
    state::file_name(text) + ".md"
}

/// Writes the files, and gives their folder. The texts are redacted, like all of a checkpoint.
pub fn write(work: &Work, session: &str, world: &World) -> io::Result<PathBuf> {
    let folder = world.session_state(session)?.path(FOLDER);
    for text in work.requests.texts().filter(|text| is_kept(text)) {
        let file = folder.join(file_name(text));
        if !file.exists() {
            let content = format!("{text}\n");
            files::write_atomic(
                &file,
                content.as_bytes(),
                Access::Private,
                Durability::Cached,
            )?;
        }
    }
    Ok(folder)
}

pub fn remove(session: &Store) -> io::Result<()> {
    match fs::remove_dir_all(session.path(FOLDER)) {
        Err(error) if files::is_absent(&error) => Ok(()),
        removed => removed,
    }
}
