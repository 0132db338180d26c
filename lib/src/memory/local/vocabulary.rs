//! What is known of words before any memory is: which say nothing, which say little, and which
//! are about the same thing. A store of five memories could not tell that by counting.

use std::collections::BTreeMap;

use super::words::{Term, term_of};

const STOP_WORDS: &str = include_str!("stop_words.txt");
const COMMON_WORDS: &str = include_str!("common_words.txt");
const RELATED_WORDS: &str = include_str!("related_words.txt");
/// Changes with the lists, so that an index made with other lists is made again.
pub const EDITION: usize =
    STOP_WORDS.len() ^ (COMMON_WORDS.len() << 8) ^ (RELATED_WORDS.len() << 16);
/// A pair of ideographs with one of these spans two words.
const PARTICLES: &str = "的了是在和就都也把被我你这那个要会吗呢吧";

pub struct Vocabulary {
    stop_words: Vec<&'static str>,
    pub common: Vec<Term>,
    /// For each related word, the term that stands for its subject.
    pub subjects: BTreeMap<Term, Term>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let mut stop_words: Vec<_> = STOP_WORDS.split_whitespace().collect();
        let mut common: Vec<_> = COMMON_WORDS.split_whitespace().map(term_of).collect();
        stop_words.sort_unstable();
        common.sort_unstable();
        let mut subjects = BTreeMap::new();
        for line in RELATED_WORDS.lines().filter(|line| !line.starts_with('#')) {
            let subject = crate::text::stable_hash(&[line]);
            subjects.extend(
                line.split_whitespace()
                    .map(|entry| (term_of(entry), subject)),
            );
        }
        Self {
            stop_words,
            common,
            subjects,
        }
    }

    pub fn is_stop_word(&self, word: &str) -> bool {
        word.len() < 2
            || self.stop_words.binary_search(&word).is_ok()
            || !word.is_ascii() && word.contains(|letter| PARTICLES.contains(letter))
    }

    pub fn stop_terms(&self) -> impl Iterator<Item = Term> {
        self.stop_words.iter().copied().map(term_of)
    }
}
