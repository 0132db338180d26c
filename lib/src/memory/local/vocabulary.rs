//! The built-in word lists: stop words, common words, and groups of related words. A store of five
//! memories could not learn these by counting.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{Term, term_of};
use crate::text::stable_hash;

const STOP_WORDS: &str = include_str!("stop_words.txt");
const COMMON_WORDS: &str = include_str!("common_words.txt");
const RELATED_WORDS: &str = include_str!("related_words.txt");
/// Changes with the lists' lengths, so that an index made with other lists is made again.
pub const VERSION: usize =
    STOP_WORDS.len() ^ (COMMON_WORDS.len() << 8) ^ (RELATED_WORDS.len() << 16);
/// A pair of ideographs with one of these spans two words.
const PARTICLES: &str = "的了是在和就都也把被我你这那个要会吗呢吧";

pub struct Vocabulary {
    stop_words: BTreeSet<&'static str>,
    pub common_words: BTreeSet<Term>,
    /// The groups that each word is in. A group is indexed as a term of its own.
    pub groups: BTreeMap<Term, Vec<Term>>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let mut groups: BTreeMap<Term, Vec<Term>> = BTreeMap::new();
        for line in RELATED_WORDS.lines().filter(|line| !line.starts_with('#')) {
            let group = stable_hash(&[line]);
            for word in line.split_whitespace() {
                let of_word = groups.entry(term_of(word)).or_default();
                if !of_word.contains(&group) {
                    of_word.push(group);
                }
            }
        }
        Self {
            stop_words: STOP_WORDS.split_whitespace().collect(),
            common_words: COMMON_WORDS.split_whitespace().map(term_of).collect(),
            groups,
        }
    }

    pub fn groups_of(&self, term: Term) -> &[Term] {
        self.groups.get(&term).map_or(&[], Vec::as_slice)
    }

    pub fn is_stop_word(&self, word: &str) -> bool {
        word.len() < 2
            || self.stop_words.contains(word)
            || !word.is_ascii() && word.contains(|letter| PARTICLES.contains(letter))
    }

    pub fn stop_terms(&self) -> impl Iterator<Item = Term> {
        self.stop_words.iter().copied().map(term_of)
    }
}

#[cfg(test)]
mod tests {
    use super::super::words::each_term;
    use super::*;

    #[test]
    fn every_listed_word_can_be_found_in_a_text() {
        let related = RELATED_WORDS.lines().filter(|line| !line.starts_with('#'));
        for word in related
            .chain([COMMON_WORDS])
            .flat_map(str::split_whitespace)
        {
            let mut is_found = false;
            each_term(word, &mut |term, _| is_found |= term == term_of(word));
            assert!(is_found, "{word}");
        }
    }
}
