//! Whether Gemini CLI has just compacted. It announces a check before every model request and
//! never the result, but its transcript records the size of each request.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;

use crate::files;

/// A reply's record also holds the results of its tool calls.
const TAIL_BYTES: u64 = 512 << 10;
const SIZE_KEY: &[u8] = br#""tokens":{"input":"#;
/// A smaller conversation is not worth compacting, so a drop has some other cause.
const LEAST_TOKENS: u64 = 30_000;

/// Whether the last request is much smaller than the one before: a compaction keeps under a third
/// of the history. So it is noticed one request late.
pub fn has_just_happened(transcript: &Path) -> bool {
    let tail = tail_of(transcript).unwrap_or_default();
    let mut replies = tail.rsplit(|byte| *byte == b'\n').filter_map(id_and_size);
    let Some((id, now)) = replies.next() else {
        return false;
    };
    // A record is written again whenever it grows.
    replies
        .find(|(other, _)| *other != id)
        .is_some_and(|(_, before)| before >= LEAST_TOKENS && now <= before / 5 * 3)
}

fn id_and_size(record: &[u8]) -> Option<(&[u8], u64)> {
    let id = record
        .strip_prefix(br#"{"id":""#)?
        .split(|byte| *byte == b'"')
        .next()?;
    let size = &record[memmem::find(record, SIZE_KEY)? + SIZE_KEY.len()..];
    let digits = size.split(|byte| !byte.is_ascii_digit()).next()?;
    Some((id, str::from_utf8(digits).ok()?.parse().ok()?))
}

fn tail_of(transcript: &Path) -> Option<Vec<u8>> {
    let (mut file, length) = files::open_regular(transcript).ok()??;
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))
        .ok()?;
    let mut tail = Vec::with_capacity(usize::try_from(length.min(TAIL_BYTES)).ok()?);
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    Some(tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shows_in(replies: &[(char, u32)]) -> bool {
        let file = tempfile::NamedTempFile::new().unwrap();
        let record =
            |(id, size): &(char, u32)| format!(r#"{{"id":"{id}","tokens":{{"input":{size}}}}}"#);
        std::fs::write(
            &file,
            replies.iter().map(record).collect::<Vec<_>>().join("\n"),
        )
        .unwrap();
        has_just_happened(file.path())
    }

    #[test]
    fn only_a_steep_drop_in_the_latest_reply_counts() {
        assert!(shows_in(&[('a', 530_000), ('b', 170_000), ('b', 170_000)]));
        assert!(!shows_in(&[('a', 530_000), ('b', 170_000), ('c', 170_000)]));
        assert!(!shows_in(&[('a', 530_000), ('b', 480_000)]));
        assert!(!shows_in(&[('a', 9_000), ('b', 100)]) && !shows_in(&[]));
    }
}
