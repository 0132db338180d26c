//! Fits the features' sections, whole, into what a host lets through, and keeps the rest for later.

use std::io;

use serde::{Deserialize, Serialize};

use crate::state::Store;

const SEPARATOR: &str = "\n\n";
const DEFERRED: &str = "deferred.json";
/// Bounds the queue on a host that never accepts context.
const MOST_DEFERRED: usize = 16;

/// Which section gets the room first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rank {
    Essential,
    Important,
    Helpful,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// A newer section replaces a deferred one on the same topic.
    pub(crate) topic: String,
    pub rank: Rank,
    pub text: String,
    /// Dropped, rather than stored, when it cannot go out now.
    #[serde(skip)]
    pub(crate) now_or_never: bool,
}

impl Section {
    pub fn new(topic: &str, rank: Rank, text: impl Into<String>) -> Self {
        Self {
            topic: topic.into(),
            rank,
            text: text.into(),
            now_or_never: false,
        }
    }

    pub(crate) fn now_or_never(self) -> Self {
        Self {
            now_or_never: true,
            ..self
        }
    }
}

/// The sections that go out, as one text.
#[derive(Debug, Default)]
pub struct Fitted {
    pub text: String,
    /// The length of the start of `text` that may stay in the conversation.
    /// The `now_or_never` sections follow it.
    pub lasting: usize,
}

/// The text that fits in `limit` bytes, and the sections left over.
pub fn fit(mut sections: Vec<Section>, limit: usize) -> (Fitted, Vec<Section>) {
    let (mut lasting, mut temporary) = (String::new(), String::new());
    for rank in [Rank::Essential, Rank::Important, Rank::Helpful] {
        sections.retain(|section| {
            let fits = section.rank == rank
                && lasting.len() + temporary.len() + section.text.len() <= limit;
            if fits {
                let part = if section.now_or_never {
                    &mut temporary
                } else {
                    &mut lasting
                };
                part.extend([&section.text, SEPARATOR]);
            }
            !fits
        });
    }
    let length = lasting.len().saturating_sub(SEPARATOR.len());
    let mut text = lasting + &temporary;
    text.truncate(text.len().saturating_sub(SEPARATOR.len()));
    (
        Fitted {
            text,
            lasting: length,
        },
        sections,
    )
}

/// Stores sections for the session's next event that can carry them.
pub fn defer(session: &Store, mut sections: Vec<Section>) -> io::Result<()> {
    sections.retain(|section| !section.now_or_never);
    if sections.is_empty() {
        return Ok(());
    }
    session.update(DEFERRED, |queue: &mut Vec<Section>| {
        *queue = newest(std::mem::take(queue), sections);
        queue.drain(..queue.len().saturating_sub(MOST_DEFERRED));
    })
}

pub fn take_deferred(session: &Store) -> io::Result<Vec<Section>> {
    Ok(session.take(DEFERRED)?.unwrap_or_default())
}

/// Joins the lists. A newer section replaces an older one on the same topic.
pub fn newest(mut older: Vec<Section>, newer: Vec<Section>) -> Vec<Section> {
    older.retain(|old| newer.iter().all(|new| new.topic != old.topic));
    older.extend(newer);
    older
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn higher_ranks_go_first_and_no_section_is_cut() {
        let sections = vec![
            Section::new("a", Rank::Helpful, "tip"),
            Section::new("b", Rank::Important, "too long to fit"),
            Section::new("c", Rank::Essential, "goal"),
        ];
        let (fitted, rest) = fit(sections.clone(), 9);
        assert_eq!(fitted.text, "goal\n\ntip");
        assert_eq!(rest, sections[1..2]);
    }

    #[test]
    fn what_is_for_now_alone_comes_last() {
        let sections = vec![
            Section::new("a", Rank::Essential, "now").now_or_never(),
            Section::new("b", Rank::Helpful, "tip"),
        ];
        let (fitted, _) = fit(sections, 8);
        assert_eq!(fitted.text.split_at(fitted.lasting), ("tip", "\n\nnow"));
    }

    #[test]
    fn deferred_sections_come_back_once_and_only_the_newest_on_a_topic() {
        let folder = tempfile::tempdir().unwrap();
        let session = Store::at(folder.path().into());
        let new = Section::new("plan", Rank::Helpful, "new");
        defer(&session, vec![Section::new("plan", Rank::Helpful, "old")]).unwrap();
        defer(
            &session,
            vec![
                new.clone(),
                Section::new("memory", Rank::Helpful, "x").now_or_never(),
            ],
        )
        .unwrap();
        assert_eq!(take_deferred(&session).unwrap(), [new]);
        assert_eq!(take_deferred(&session).unwrap(), []);
    }
}
