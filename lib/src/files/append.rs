//! Appends to JSON-lines files. Many processes may write at once, and any may be killed mid-write.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::{open_private, options};

/// A kill can cut a write short, but only at a page boundary of the file.
const PAGE: u64 = 4096;
const LONGEST_LINE: u16 = u16::MAX;

/// Opens a file in the Tenter home for [`append_line`].
pub fn open_private_log(path: &Path) -> io::Result<File> {
    open_private(path, options().read(true).append(true).create(true))
}

/// Opens one of the user's files for [`append_line`]; a new one gets the usual mode.
pub fn open_users_log(path: &Path) -> io::Result<File> {
    let mut options = options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o666);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    // An editor may have saved it without a last line break.
    let end = file.seek(SeekFrom::End(0))?;
    if !unfinished_line(&file, end, 1)?.is_empty() {
        let is_no_record = |line: Vec<u8>| {
            line.starts_with(b"{") && serde_json::from_slice::<serde_json::Value>(&line).is_err()
        };
        let is_cut = cfg!(unix)
            && end.is_multiple_of(PAGE)
            && is_no_record(unfinished_line(&file, end, LONGEST_LINE)?);
        if !is_cut {
            file.write_all(b"\n")?;
        }
    }
    Ok(file)
}

/// Adds one line in a single write, so that lines of parallel hooks never mix.
/// Gives the file's length after it.
pub fn append_line(file: &mut File, mut line: Vec<u8>) -> io::Result<u64> {
    line.push(b'\n');
    let written = file.write(&line)?;
    let end = file.stream_position()?;
    let start = end.saturating_sub(written as u64);
    if written < line.len() {
        // Half a line would spoil the next one too.
        file.set_len(start)?;
        return Err(ErrorKind::StorageFull.into());
    }
    #[cfg(unix)]
    if start.is_multiple_of(PAGE) {
        // The line itself is stored, whether or not this works.
        let _ = blank_cut_line(file, start);
    }
    Ok(end)
}

/// The unfinished line before `end`, or its last `most` bytes.
fn unfinished_line(mut file: &File, end: u64, most: u16) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; u16::try_from(end).map_or(most, |end| end.min(most)).into()];
    file.seek(SeekFrom::Start(end - bytes.len() as u64))?;
    file.read_exact(&mut bytes)?;
    let line_break = bytes.iter().rposition(|&byte| byte == b'\n');
    Ok(bytes.split_off(line_break.map_or(0, |at| at + 1)))
}

/// Overwrites with spaces the half line that a killed process left before `end`. Truncating instead
/// could remove a parallel writer's line.
#[cfg(unix)]
fn blank_cut_line(file: &File, end: u64) -> io::Result<()> {
    use std::os::unix::fs::FileExt;

    use rustix::fs::{OFlags, fcntl_setfl};

    let mut cut = unfinished_line(file, end, LONGEST_LINE)?;
    if cut.is_empty() {
        return Ok(());
    }
    cut.fill(b' ');
    // While the file is open for appending, Linux ignores the position of a write.
    fcntl_setfl(file, OFlags::empty())?;
    let blanked = file.write_all_at(&cut, end - cut.len() as u64);
    fcntl_setfl(file, OFlags::APPEND)?;
    blanked
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn after_two_lines(open: fn(&Path) -> io::Result<File>, content: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.jsonl");
        fs::write(&path, content).unwrap();
        let mut file = open(&path).unwrap();
        for line in ["{\"n\":1}", "{\"n\":2}"] {
            append_line(&mut file, line.into()).unwrap();
        }
        let text = fs::read_to_string(path).unwrap();
        text.lines().map(|line| line.trim().into()).collect()
    }

    fn page_ending_in(end: &str) -> String {
        " ".repeat(4096 - end.len()) + end
    }

    #[test]
    #[cfg(unix)]
    fn a_line_that_a_kill_cut_spoils_no_other() {
        for open in [open_private_log, open_users_log] {
            for end in ["{}\n{\"n\":", "{}\n"] {
                let lines = after_two_lines(open, &page_ending_in(end));
                assert_eq!(lines, ["{}", "{\"n\":1}", "{\"n\":2}"]);
            }
        }
    }

    #[test]
    fn a_users_last_line_needs_no_line_break() {
        for content in [
            "{}".into(),
            "{}\r\n".into(),
            page_ending_in("{}"),
            page_ending_in("{} "),
        ] {
            let lines = after_two_lines(open_users_log, &content);
            assert_eq!(lines, ["{}", "{\"n\":1}", "{\"n\":2}"]);
        }
    }
}
