//! How well a memory fits a text. As in BM25, shared terms add up by their rarity, and a long
//! memory needs more of them. Unlike there, the score has a scale: from 1 on, a memory is recalled.
#![expect(
    clippy::cast_precision_loss,
    reason = "counts are far below what an f32 holds exactly"
)]

use super::index::Index;
use super::log::Memory;
use super::vocabulary::Vocabulary;
use super::words::{Piece, Term, each_term};

const WORD: f32 = 1.0;
const COMMON_WORD: f32 = 0.45;
/// However many of them a memory shares with a prompt, common words count no more.
const MOST_FROM_COMMON: f32 = 0.8;
const PHRASE: f32 = 0.6;
const IDEOGRAPHS: f32 = 0.6;
const SUBJECT: f32 = 0.7;
/// What the word itself adds to its subject.
const WORD_OF_SUBJECT: f32 = 0.75;
/// A memory names its subject first and its reasons later, so later terms count for this share.
const EARLY_TERMS: usize = 12;
const LATE: f32 = 0.75;
/// The terms of a usual memory, and the weight of a usual prompt.
const USUAL_MEMORY: f32 = 25.0;
const USUAL_PROMPT: f32 = 15.0;
/// Of a longer text, which is mostly pasted, this many bytes of each end count.
const END_BYTES: usize = 3 << 10;

pub struct Match {
    /// 1 or more if it is good enough to be recalled.
    pub fit: f32,
    pub memory: Memory,
}

pub struct Weighted {
    pub term: Term,
    pub weight: f32,
    pub is_early: bool,
}

/// Each once.
pub fn terms_of(text: &str, vocabulary: &Vocabulary) -> Vec<Weighted> {
    let mut terms = Vec::new();
    // How many words in a row, up to the last, were no stop words.
    let mut telling = 0;
    each_term(text, &mut |term, piece| {
        let subject = vocabulary.subjects.get(&term);
        let is_early = terms.len() < EARLY_TERMS;
        terms.extend(subject.map(|&term| Weighted {
            term,
            weight: SUBJECT,
            is_early,
        }));
        let weight = match piece {
            Piece::Word(word) | Piece::Ideographs(word) if vocabulary.is_stop_word(word) => {
                telling = 0;
                return;
            }
            Piece::OtherIdeographs => return,
            Piece::Phrase if telling < 2 => return,
            Piece::Phrase => PHRASE,
            Piece::Word(word) if word.len() < 3 && word.starts_with(char::is_numeric) => {
                COMMON_WORD / 2.0
            }
            Piece::Word(_) => WORD,
            Piece::Ideographs(_) => IDEOGRAPHS,
        };
        telling += usize::from(matches!(piece, Piece::Word(_)));
        let most = match subject {
            _ if vocabulary.common.binary_search(&term).is_ok() => COMMON_WORD,
            Some(_) => WORD_OF_SUBJECT,
            None => WORD,
        };
        terms.push(Weighted {
            term,
            weight: weight.min(most),
            is_early,
        });
    });
    terms.sort_unstable_by_key(|weighted| (weighted.term, !weighted.is_early));
    terms.dedup_by_key(|weighted| weighted.term);
    terms
}

/// The terms whose weight does not depend on any memory.
pub fn known_terms(vocabulary: &Vocabulary) -> impl Iterator<Item = (Term, f32)> {
    let related = vocabulary
        .subjects
        .iter()
        .flat_map(|(&word, &subject)| [(word, WORD_OF_SUBJECT), (subject, SUBJECT)]);
    let common = vocabulary.common.iter().map(|&term| (term, COMMON_WORD));
    vocabulary
        .stop_terms()
        .map(|term| (term, 0.0))
        .chain(related)
        .chain(common)
}

/// 1 for a term that one memory has, and less the more have it. A small store counts as a
/// larger one: that two of three memories have a word says little about the word.
pub fn rarity(holders: usize, memories: usize) -> f32 {
    let memories = memories as f32 + 50.0;
    (memories / (holders.max(1) as f32 + 0.5)).ln() / (memories / 1.5).ln()
}

pub fn length_factor(terms: usize) -> f32 {
    1.0 / (0.8 + 0.2 * terms as f32 / USUAL_MEMORY)
}

pub struct Query {
    scores: Vec<f32>,
    /// The score that is a fit of 1.
    threshold: f32,
}

impl Query {
    pub fn of(text: &str, index: &Index) -> Self {
        let head = text.floor_char_boundary(END_BYTES);
        let tail = text
            .ceil_char_boundary(text.len().saturating_sub(END_BYTES))
            .max(head);
        let mut terms = Vec::new();
        for part in [&text[..head], &text[tail..]] {
            each_term(part, &mut |term, piece| {
                let weight_if_unknown = match piece {
                    Piece::Word(word) if word.len() > 1 => WORD,
                    Piece::Ideographs(_) => IDEOGRAPHS / 2.0,
                    _ => 0.0,
                };
                terms.push((term, weight_if_unknown));
            });
        }
        terms.sort_unstable_by_key(|&(term, _)| term);
        terms.dedup_by_key(|&mut (term, _)| term);

        let (mut entries, mut whole) = (Vec::new(), 0.0);
        for (term, weight_if_unknown) in terms {
            match index.find(term) {
                Some(entry) => entries.extend([entry].into_iter().chain(index.subject(entry))),
                None => whole += weight_if_unknown,
            }
        }
        entries.sort_unstable();
        entries.dedup();
        let (mut scores, mut common) =
            (vec![0.0; index.memories()], vec![0.0_f32; index.memories()]);
        for entry in entries {
            let weight = index.weight(entry);
            whole += weight;
            let sums = if weight > COMMON_WORD {
                &mut scores
            } else {
                &mut common
            };
            for (memory, is_early) in index.holders(entry) {
                if let Some(score) = sums.get_mut(memory) {
                    *score += if is_early { weight } else { weight * LATE };
                }
            }
        }
        for (memory, (score, common)) in scores.iter_mut().zip(common).enumerate() {
            *score = (*score + common.min(MOST_FROM_COMMON)) * index.length_factor(memory);
        }
        Self {
            threshold: threshold(whole, scores.len()),
            scores,
        }
    }

    /// Fits and memories' numbers. Of equals, the newer comes first.
    pub fn best(&self, limit: usize) -> Vec<(f32, usize)> {
        let mut best: Vec<(f32, usize)> = Vec::new();
        for (memory, &score) in self
            .scores
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, score)| **score > 0.0)
        {
            let fit = score / self.threshold;
            if best.len() < limit || best.last().is_some_and(|&(worst, _)| fit > worst) {
                best.insert(
                    best.partition_point(|&(better, _)| better >= fit),
                    (fit, memory),
                );
                best.truncate(limit);
            }
        }
        best
    }
}

/// The more memories there are, and the more a prompt says, the more is shared by chance.
fn threshold(prompt_weight: f32, memories: usize) -> f32 {
    let by_chance =
        (0.9 + 0.215 * (memories as f32).ln()) * (prompt_weight / USUAL_PROMPT).powf(0.15);
    // A question of a few words is answered by a memory that has most of them.
    by_chance.min((0.6 * prompt_weight).max(0.8))
}
