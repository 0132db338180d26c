//! Whether a tracked file's bytes on disk are its blob's. They are not where git converts line
//! ends or runs a filter, and undo must bring back what was on disk.

use std::time::Instant;

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::{FilePath, Form, commits, parallel};
use crate::repo::{Conversion, Index, ObjectId, Objects, Repo, Stat, mix};

/// How many files are tested when no setting asks for a conversion: one may have at checkout time.
const SAMPLE: usize = 12;
const LARGEST_CONVERTED: u64 = 64 << 20;

/// How each tracked file differs from its blob. Valid until the index changes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Forms {
    /// 0 if the deadline came first.
    index_stamp: u64,
    /// Sorted. Empty where nothing is converted.
    known: Vec<Known>,
    /// Files that no blob gives back, such as those with mixed line ends.
    pub to_copy: Vec<FilePath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Known {
    /// A hash of the path and the blob id.
    #[serde(with = "postcard::fixint::le")]
    key: u64,
    size: u32,
    /// `None` if the file must be copied.
    form: Option<Form>,
}

impl Forms {
    pub fn of(&self, path: &[u8], blob: ObjectId) -> Form {
        let known = self.find(key(path, blob));
        known.and_then(|known| known.form).unwrap_or(Form::AsIs)
    }

    /// Whether some file has different line ends in the two, as after a new checkout.
    pub fn disagree(&self, other: &Self) -> bool {
        let is_converted = |known: &&Known| matches!(known.form, Some(Form::Crlf | Form::Lfs));
        let differs = |known: &Known| {
            other
                .find(known.key)
                .map_or(other.known.is_empty(), |it| it.form != known.form)
        };
        self.index_stamp != other.index_stamp && self.known.iter().filter(is_converted).any(differs)
    }

    fn find(&self, key: u64) -> Option<Known> {
        let found = self.known.binary_search_by_key(&key, |known| known.key);
        Some(self.known[found.ok()?])
    }

    /// A hash of the index file's metadata. Call it before reading the index.
    pub fn index_stamp(repo: &Repo) -> u64 {
        Stat::of(&repo.git_dir().join("index")).map_or(1, |stat| stat.stamp())
    }

    pub fn renew(&self, repo: &Repo, index: &Index, index_stamp: u64, deadline: Instant) -> Self {
        if self.index_stamp == index_stamp {
            return self.clone();
        }
        let mut forms = Self {
            index_stamp,
            ..Self::default()
        };
        let is_converted = |known: &Known| known.form != Some(Form::AsIs);
        if !self.known.iter().any(is_converted)
            && !repo.may_convert()
            && sample_is_as_is(repo, index)
        {
            return forms;
        }
        let found = parallel::in_batches(index.len(), 2048, |range| {
            let objects = std::cell::LazyCell::new(|| repo.objects().ok());
            let on_disk = range.filter(|&at| is_checked_out(index, at));
            let examine = |at| {
                let (key, size) = (
                    key(index.path(at), index.blob(at).id),
                    index.size_on_disk(at),
                );
                let known = self
                    .find(key)
                    .filter(|known| known.size == size)
                    .or_else(|| {
                        let objects = objects.as_ref().filter(|_| Instant::now() < deadline)?;
                        let form = form_on_disk(repo, objects, index, at);
                        Some(Known { key, size, form })
                    });
                (at, known)
            };
            on_disk.map(examine).collect()
        });
        let root = FilePath::of_real(repo.root());
        for (at, known) in found {
            match known {
                Some(Known { form: None, .. }) => forms.to_copy.push(root.join(index.path(at))),
                Some(_) => {}
                None => forms.index_stamp = 0,
            }
            forms.known.extend(known);
        }
        forms.known.sort_unstable_by_key(|known| known.key);
        forms.to_copy.sort_unstable();
        forms
    }
}

fn key(path: &[u8], blob: ObjectId) -> u64 {
    let words = path.chunks(8).chain(blob.as_slice().chunks(8).take(2));
    let word = |bytes: &[u8]| {
        bytes
            .iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte))
    };
    words.map(word).fold(0, mix)
}

/// A file without a size in the index counts as edited anyway.
fn is_checked_out(index: &Index, at: usize) -> bool {
    let blob = index.blob(at);
    index.size_on_disk(at) > 0 && !(blob.is_link() || blob.is_submodule() || blob.is_tree())
}

fn sample_is_as_is(repo: &Repo, index: &Index) -> bool {
    let sample = (0..index.len()).step_by(index.len() / SAMPLE + 1);
    repo.objects().is_ok_and(|objects| {
        (sample.filter(|&at| is_checked_out(index, at)))
            .all(|at| objects.size(index.blob(at).id) == Some(index.size_on_disk(at).into()))
    })
}

pub(super) fn form_on_disk(
    repo: &Repo,
    objects: &Objects,
    index: &Index,
    at: usize,
) -> Option<Form> {
    let (id, size) = (index.blob(at).id, u64::from(index.size_on_disk(at)));
    let blob_size = objects.size(id)?;
    if repo.may_filter() && repo.conversion(index.path(at)) == Conversion::Filter {
        let pointer = objects.read(id).ok().filter(|_| blob_size < 1024)?;
        let (file, _) = commits::lfs_file(repo.common_dir(), &pointer)?;
        if blob_size == size {
            return Some(Form::AsIs);
        }
        return Stat::of(&file)
            .is_ok_and(|it| it.size == size)
            .then_some(Form::Lfs);
    }
    // Converting line ends only ever takes bytes away.
    if blob_size == size {
        return Some(Form::AsIs);
    }
    let blob: BString = objects
        .read(id)
        .ok()
        .filter(|_| blob_size < LARGEST_CONVERTED)?
        .into();
    (blob_size + blob.find_iter("\n").count() as u64 == size).then_some(Form::Crlf)
}
