//! The store's records: a value in the postcard format, then its CRC-32.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::{self, Access, Durability};

const LARGEST: u64 = 256 << 20;

/// `None` if there is none, or if it is damaged or still being written.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = files::read_bytes(path, LARGEST).ok()??;
    let (value, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(value) == u32::from_le_bytes(*checksum)).then_some(())?;
    postcard::from_bytes(value).ok()
}

/// For a name that is new. Gives the size.
pub(super) fn create(path: &Path, value: &impl Serialize) -> io::Result<u64> {
    let bytes = encode(value)?;
    let mut file = files::open_private(path, files::options().write(true).create_new(true))?;
    file.write_all(&bytes)
        .inspect_err(|_| drop(std::fs::remove_file(path)))?;
    Ok(bytes.len() as u64)
}

pub(super) fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    files::write_atomic(path, &encode(value)?, Access::Private, Durability::Cached)
}

fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_allocvec(value).map_err(io::Error::other)?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}
