//! What hooks remember between runs, under `state/` in the Tenter home.

mod dedupe_table;
mod expiry;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::dedupe_table::DedupeTable;
pub(crate) use self::expiry::SWEEP_BUDGET;
pub(crate) use self::expiry::expire_sessions;
use crate::files::{self, Access, Durability};
use crate::json::Json;
use crate::text::stable_hash;

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 16 << 20;
const SESSIONS: &str = "sessions";

/// A folder of JSON documents, each stored as `{"v": 1, "data": …}`.
#[derive(Debug, Clone)]
pub struct Store {
    dir: PathBuf,
}

#[derive(Serialize)]
struct Versioned<T> {
    v: u32,
    data: T,
}

impl Store {
    pub fn in_home(tenter_home: &Path) -> Self {
        Self::at(tenter_home.join("state"))
    }

    pub fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn folder(&self, name: &str) -> Self {
        Self::at(self.path(name))
    }

    pub fn session(&self, session: &str) -> Self {
        self.folder(SESSIONS).folder(&file_name(session))
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> io::Result<Option<T>> {
        let Some(text) = files::read_text(&self.path(name), SIZE_LIMIT)? else {
            return Ok(None);
        };
        parse_versioned(&text, name).map(Some)
    }

    pub fn save<T: Serialize>(
        &self,
        name: &str,
        data: &T,
        durability: Durability,
    ) -> io::Result<()> {
        files::write_atomic(
            &self.path(name),
            &versioned(data)?,
            Access::Private,
            durability,
        )
    }

    /// Saves a small document in place with one write, as a rename is slow on some file systems.
    pub(crate) fn overwrite<T: Serialize>(&self, name: &str, data: &T) -> io::Result<()> {
        let mut text = versioned(data)?;
        // Pad with spaces to overwrite what a longer document left.
        text.resize(text.len().max(1024), b' ');
        let mut options = files::options();
        let mut file = files::open_private(&self.path(name), options.write(true).create(true))?;
        io::Write::write_all(&mut file, &text)
    }

    /// A synced save that is cheaper from the third time on. [`Store::remove_with_spare`] undoes it.
    pub(crate) fn save_with_spare<T: Serialize>(&self, name: &str, data: &T) -> io::Result<()> {
        files::write_through_spare(&self.path(name), &versioned(data)?)
    }

    pub(crate) fn remove_with_spare(&self, name: &str) -> io::Result<()> {
        remove(&files::spare_of(&self.path(name)))?;
        self.remove(name)
    }

    /// Changes a document while no other process can. One that is damaged starts afresh,
    /// with the damaged copy kept beside it.
    pub fn update<T, R>(&self, name: &str, change: impl FnOnce(&mut T) -> R) -> io::Result<R>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let _lock = self.lock(name)?;
        let mut data = match self.load(name) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                fs::rename(self.path(name), files::sibling(&self.path(name), "damaged"))?;
                T::default()
            }
            loaded => loaded?.unwrap_or_default(),
        };
        let result = change(&mut data);
        self.save(name, &data, Durability::Cached)?;
        Ok(result)
    }

    /// Reads and removes a document. Of parallel callers, one gets it.
    pub fn take<T: DeserializeOwned>(&self, name: &str) -> io::Result<Option<T>> {
        if !self.path(name).exists() {
            return Ok(None);
        }
        let _lock = self.lock(name)?;
        let data = self.load(name);
        self.remove(name)?;
        data
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        remove(&self.path(name))
    }

    /// Adds a record to a list: far cheaper than [`Store::update`], for use on every tool call.
    pub fn append<T: Serialize>(&self, name: &str, data: &T) -> io::Result<()> {
        let line = versioned(data)?;
        let mut file = files::open_private_log(&self.path(name))?;
        files::append_line(&mut file, line).map(drop)
    }

    /// The records that [`Store::append`] added, without any that do not read.
    pub(crate) fn appended<T: DeserializeOwned>(&self, name: &str) -> io::Result<Vec<T>> {
        let text = files::read_text(&self.path(name), SIZE_LIMIT)?.unwrap_or_default();
        let records = text
            .lines()
            .filter_map(|line| serde_json::from_str(data_in(line, name).ok()?).ok());
        Ok(records.collect())
    }

    /// The newest such record that `is_wanted`.
    pub(crate) fn last_appended<T: DeserializeOwned>(
        &self,
        name: &str,
        is_wanted: impl Fn(&T) -> bool,
    ) -> io::Result<Option<T>> {
        let text = files::read_text(&self.path(name), SIZE_LIMIT)?.unwrap_or_default();
        let record = |line| serde_json::from_str(data_in(line, name).ok()?).ok();
        Ok(text.lines().rev().filter_map(record).find(is_wanted))
    }

    /// Documents are replaced by renaming, so the lock is on a file of its own.
    pub fn lock(&self, name: &str) -> io::Result<File> {
        files::open_locked(&files::sibling(&self.path(name), "lock"))
    }
}

pub(crate) fn parse_versioned<T: DeserializeOwned>(document: &str, name: &str) -> io::Result<T> {
    serde_json::from_str(data_in(document, name)?).map_err(damaged)
}

pub(crate) fn versioned<T: Serialize>(data: &T) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Versioned {
        v: FORMAT_VERSION,
        data,
    })
}

/// The version is read first, so that a newer format is never taken for damage. One reader for
/// all types also keeps the hooks small.
fn data_in<'a>(document: &'a str, name: &str) -> io::Result<&'a str> {
    let parts = Json::new(document.as_bytes()).pick(["v", "data"]);
    let [version, data] = parts.map(|part| str::from_utf8(part.bytes()?).ok());
    match version
        .and_then(|version| version.trim_ascii().parse::<u32>().ok())
        .zip(data)
    {
        Some((..=FORMAT_VERSION, data)) => Ok(data),
        Some(_) => Err(io::Error::other(format!(
            "{name} was written by a newer Tenter"
        ))),
        None => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "it is cut short, or is no JSON object with `v` and `data`",
        )),
    }
}

fn damaged(error: serde_json::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

fn remove(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if files::is_absent(&error) => Ok(()),
        removed => removed,
    }
}

/// A safe file name for an id or path that came from outside.
pub fn file_name(key: &str) -> String {
    format!("{:016x}", stable_hash(&[key]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(text: &str) -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path().into());
        fs::write(store.path("a.json"), text).unwrap();
        (folder, store)
    }

    #[test]
    fn a_document_opens_however_it_was_saved_again() {
        for text in [
            r#"{"v":1,"data":[7]}"#,
            "\u{feff}\r\n{\r\n  \"data\" : [ 7 ],\r\n  \"note\": \"}\",\r\n  \"v\": 1\r\n}\r\n",
        ] {
            assert_eq!(holding(text).1.load("a.json").unwrap(), Some([7]), "{text}");
        }
    }

    #[test]
    fn a_newer_format_is_left_alone_and_a_damaged_one_is_set_aside() {
        let add = |store: &Store| store.update("a.json", |list: &mut Vec<u8>| list.push(1));
        let newer = r#"{"v":2,"data":{"list":[7]}}"#;
        let (_folder, store) = holding(newer);
        assert!(add(&store).unwrap_err().to_string().contains("newer"));
        assert_eq!(fs::read_to_string(store.path("a.json")).unwrap(), newer);

        for text in ["", "[7]", r#"{"data":[7]}"#, r#"{"v":1,"data":[7"#] {
            let (_folder, store) = holding(text);
            add(&store).unwrap();
            assert_eq!(store.load("a.json").unwrap(), Some([1]));
            let kept = fs::read_to_string(store.path("a.json.damaged"));
            assert_eq!(kept.unwrap(), text);
        }
    }
}
