//! The refs of a repository made with `--ref-format=reftable`, which `gix-ref` cannot read.
//!
//! The format is in git's `Documentation/technical/reftable.adoc`.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use bstr::ByteSlice;
use gix_hash::ObjectId;

use super::{failure, read};

/// What a ref points to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Target {
    Object(ObjectId),
    Ref(String),
}

pub(super) fn read_refs(
    git_dir: &Path,
    hash: gix_hash::Kind,
) -> io::Result<BTreeMap<String, Target>> {
    let folder = git_dir.join("reftable");
    let mut refs = BTreeMap::new();
    // The oldest table first, so that a newer one overrides it.
    for name in read(&folder.join("tables.list"))
        .unwrap_or_default()
        .lines()
    {
        read(&folder.join(name.to_path_lossy()))
            .and_then(|table| add_table(&table, hash.len_in_bytes(), &mut refs))
            .ok_or_else(|| failure("git's reftable cannot be read"))?;
    }
    Ok(refs)
}

fn add_table(table: &[u8], id_length: usize, refs: &mut BTreeMap<String, Target>) -> Option<()> {
    let header_length = match table.strip_prefix(b"REFT")?.first()? {
        1 => 24,
        2 => 28,
        _ => return None,
    };
    // The first block's length counts the file's header.
    let (mut block, mut start) = (table, header_length);
    while let Some(&[b'r', high, middle, low]) = block.get(start..start + 4) {
        let length = u32::from_be_bytes([0, high, middle, low]) as usize;
        let (body, rest) = block.split_at_checked(length)?;
        let (body, restarts) = body.split_last_chunk()?;
        let restart_bytes = 3 * usize::from(u16::from_be_bytes(*restarts));
        let records = body.get(start + 4..body.len().checked_sub(restart_bytes)?)?;
        add_records(records, id_length, refs)?;
        let padding = rest.iter().take_while(|&&byte| byte == 0).count();
        (block, start) = (&rest[padding..], 0);
    }
    Some(())
}

fn add_records(
    mut rest: &[u8],
    id_length: usize,
    refs: &mut BTreeMap<String, Target>,
) -> Option<()> {
    let mut name = Vec::new();
    while !rest.is_empty() {
        name.truncate(varint(&mut rest)?);
        let length_and_type = varint(&mut rest)?;
        name.extend(rest.split_off(..length_and_type >> 3)?);
        let _update_index = varint(&mut rest)?;
        let name = name.as_bstr().to_string();
        match length_and_type & 7 {
            0 => refs.remove(&name),
            // A tag is followed by the object that it names.
            ids @ (1 | 2) => {
                let id = &rest.split_off(..ids * id_length)?[..id_length];
                refs.insert(name, Target::Object(ObjectId::try_from(id).ok()?))
            }
            3 => {
                let length = varint(&mut rest)?;
                let target = rest.split_off(..length)?.as_bstr().to_string();
                refs.insert(name, Target::Ref(target))
            }
            _ => return None,
        };
    }
    Some(())
}

fn varint(rest: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    loop {
        let byte = *rest.split_off_first()?;
        value |= usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(128)?;
    }
}
