//! Splits a text into the terms that it is found by: word stems, pairs of neighbouring words,
//! and pairs of Chinese, Japanese or Korean characters.

use rust_stemmers::{Algorithm, Stemmer};

/// A longer word is a hash or a key.
const LONGEST_WORD: usize = 40;
/// The longest run of ideographs that may be a word of the vocabulary.
const LONGEST_IDEOGRAPHS: usize = 4;

/// A term's hash: FNV-1a of its letters, so that "rate limit", `rateLimit` and `ratelimit` are one.
pub type Term = u64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    /// In lower case, as it was before stemming.
    Word(&'a str),
    /// Two words in a row, as in `cache_key`. It comes just after its second word.
    Phrase,
    /// Two ideographs in a row. Most Chinese words have two, and no space shows where one ends.
    Ideographs(&'a str),
    /// One, three or four of them.
    OtherIdeographs,
}

pub fn each_term(text: &str, visit: &mut dyn FnMut(Term, Piece)) {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut word = String::new();
    // The last word's term, and where it ended.
    let mut previous: Option<(Term, usize)> = None;
    let mut from = 0;
    while let Some(start) = text[from..]
        .find(char::is_alphanumeric)
        .map(|found| from + found)
    {
        let run = first_run(&text[start..]);
        from = start + run.len();
        if run.starts_with(is_ideograph) {
            previous = None;
            ideographs(run, visit);
        } else if run.len() <= LONGEST_WORD {
            word.clear();
            word.extend(run.chars().flat_map(char::to_lowercase));
            let stem = stemmer.stem(&word);
            let term = hash(START, &stem);
            visit(term, Piece::Word(&word));
            if let Some((first, end)) = previous.replace((term, from))
                && matches!(&text[end..start], "" | " " | "_" | "-" | "." | "/" | "::")
            {
                visit(hash(first, &stem), Piece::Phrase);
            }
        }
    }
}

/// The term of a whole entry of the vocabulary, such as `rate_limit`.
pub fn term_of(entry: &str) -> Term {
    let stemmer = Stemmer::create(Algorithm::English);
    entry
        .split('_')
        .fold(START, |term, word| hash(term, &stemmer.stem(word)))
}

/// A run of ideographs, or one part of a name such as `parseHTTPHeader` or `utf8Decoder`.
fn first_run(text: &str) -> &str {
    let mut letters = text.char_indices().peekable();
    let Some((_, mut last)) = letters.next() else {
        return text;
    };
    while let Some((place, letter)) = letters.next() {
        let next = letters.peek().map(|&(_, next)| next);
        // The `s` of `URLs` starts no new word.
        let is_plural = || {
            next == Some('s')
                && !text[place + letter.len_utf8() + 1..].starts_with(char::is_lowercase)
        };
        let starts_part = letter.is_uppercase()
            && (last.is_lowercase() || next.is_some_and(char::is_lowercase) && !is_plural());
        if !letter.is_alphanumeric() || is_ideograph(letter) != is_ideograph(last) || starts_part {
            return &text[..place];
        }
        last = letter;
    }
    text
}

fn ideographs(run: &str, visit: &mut dyn FnMut(Term, Piece)) {
    for (start, _) in run.char_indices() {
        let ends = run[start..]
            .char_indices()
            .map(|(place, letter)| start + place + letter.len_utf8());
        for (before, end) in ends.take(LONGEST_IDEOGRAPHS).enumerate() {
            let piece = if before == 1 {
                Piece::Ideographs(&run[start..end])
            } else {
                Piece::OtherIdeographs
            };
            visit(hash(START, &run[start..end]), piece);
        }
    }
}

fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

const START: Term = 0xcbf2_9ce4_8422_2325;

fn hash(start: Term, text: &str) -> Term {
    text.bytes().fold(start, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(text: &str, entry: &str) -> bool {
        let mut found = false;
        each_term(text, &mut |term, _| found |= term == term_of(entry));
        found
    }

    #[test]
    fn a_word_is_found_in_any_form_and_inside_a_name() {
        for text in [
            "Rate limits",
            "rateLimiting",
            "RATE_LIMITED",
            "api.rate-limiter",
            "请看ratelimit的",
        ] {
            assert!(has(text, "rate_limit"), "{text}");
        }
        assert!(
            has("parseHTTPHeader", "http")
                && has("signed URLs", "url")
                && has("数据库迁移", "迁移")
        );
        assert!(!has("at that rate, limit it", "rate_limit"));
    }
}
