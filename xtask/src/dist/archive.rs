//! Archives whose bytes depend on nothing but the files in them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use zip::write::SimpleFileOptions;

use crate::target::Os;

/// By path below the archive's one top folder.
pub type Files = BTreeMap<String, File>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// The first day of 1980, which is as early as a zip file can say.
const MODIFIED: u64 = 315_532_800;

impl File {
    pub fn plain(bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            bytes: bytes.into(),
            executable: false,
        }
    }

    pub fn executable(bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            bytes: bytes.into(),
            executable: true,
        }
    }

    fn mode(&self) -> u32 {
        if self.executable { 0o755 } else { 0o644 }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        fs::write(path, &self.bytes).with_context(|| format!("cannot write {}", path.display()))?;
        #[cfg(unix)]
        fs::set_permissions(
            path,
            std::os::unix::fs::PermissionsExt::from_mode(self.mode()),
        )?;
        Ok(())
    }
}

pub fn extract(files: &Files, folder: &Path) -> Result<()> {
    let mut files = files.iter();
    files.try_for_each(|(name, file)| file.write(&folder.join(name)))
}

/// `top` is the folder that holds the files, or empty for none.
fn below(top: &str, name: &str) -> String {
    format!("{top}/{name}").trim_start_matches('/').into()
}

pub fn zip(top: &str, files: &Files) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, file) in files {
        let options = SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Deflated)
            .compression_level(Some(9))
            .last_modified_time(zip::DateTime::default())
            .unix_permissions(file.mode());
        zip.start_file(below(top, name), options)?;
        zip.write_all(&file.bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// A zip file for Windows, and a gzipped tar file for the others.
pub fn pack(os: Os, top: &str, files: &Files) -> Result<Vec<u8>> {
    if os == Os::Windows {
        return zip(top, files);
    }
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (name, file) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(file.bytes.len() as u64);
        header.set_mode(file.mode());
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(&mut header, below(top, name), &file.bytes[..])?;
    }
    Ok(tar.into_inner()?.finish()?)
}

pub fn unpack(os: Os, archive: &[u8]) -> Result<Files> {
    let mut files = Files::new();
    let mut add = |path: &str, mode: u32, content: &mut dyn Read| -> Result<()> {
        let (_top, name) = path
            .split_once('/')
            .context("a file is outside the folder")?;
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        let executable = mode & 0o100 != 0;
        files.insert(name.to_owned(), File { bytes, executable });
        Ok(())
    };
    if os == Os::Windows {
        let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
            add(&path, entry.unix_mode().unwrap_or(0), &mut entry)?;
        }
    } else {
        for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
            let mut entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            add(&path, entry.header().mode()?, &mut entry)?;
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> Files {
        Files::from([
            ("tenter".into(), File::executable([0, 255, 1])),
            ("man/tenter.1".into(), File::plain("manual")),
        ])
    }

    #[test]
    fn files_and_their_modes_come_back() {
        for os in [Os::Linux, Os::Windows] {
            let packed = pack(os, "top", &files()).unwrap();
            assert_eq!(unpack(os, &packed).unwrap(), files());
        }
    }

    #[test]
    fn no_archive_holds_the_time_of_its_making() {
        let packed = pack(Os::Linux, "top", &files()).unwrap();
        let gzip = GzDecoder::new(&packed[..]);
        assert_eq!(gzip.header().unwrap().mtime(), 0);
        for entry in tar::Archive::new(gzip).entries().unwrap() {
            assert_eq!(entry.unwrap().header().mtime().unwrap(), MODIFIED);
        }
        let packed = pack(Os::Windows, "top", &files()).unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(packed)).unwrap();
        let modified = zip.by_index(0).unwrap().last_modified();
        assert_eq!(modified.unwrap().year(), 1980);
    }
}
