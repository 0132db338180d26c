//! Lists of words and wildcard patterns, each written as one string with spaces between.

use gix_glob::wildmatch::Mode;

use crate::text::pieces;

/// Whether `word` is in the list, in any letter case.
pub fn in_list(list: &str, word: &str) -> bool {
    entries_as_long_as(list, word).any(|entry| entry.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn in_list_in_case(list: &str, word: &str) -> bool {
    entries_as_long_as(list, word).any(|entry| entry == word.as_bytes())
}

fn entries_as_long_as<'a>(list: &'a str, word: &str) -> impl Iterator<Item = &'a [u8]> {
    let length = word.len();
    let entries = list.as_bytes().split(|&byte| byte == b' ');
    entries.filter(move |entry| entry.len() == length && length > 0)
}

/// Whether `word` matches a pattern of the list, in any letter case.
pub fn matches_any_glob(patterns: &str, word: &str) -> bool {
    pieces(patterns, b' ').any(|pattern| matches_glob(pattern, word))
}

/// Matches `*`, `?` and `[a-z]`, in any letter case. A `*` also matches `/`.
pub fn matches_glob(pattern: &str, text: &str) -> bool {
    glob(pattern, text, Mode::IGNORE_CASE)
}

pub fn matches_glob_in_case(pattern: &str, text: &str) -> bool {
    glob(pattern, text, Mode::empty())
}

/// Matches a pattern in which only `*` is special, so that `app/[id]/*` has plain brackets.
pub fn matches_stars(pattern: &str, text: &str) -> bool {
    let mut escaped = Vec::with_capacity(pattern.len());
    for byte in pattern.bytes() {
        escaped.extend(matches!(byte, b'?' | b'[' | b'\\').then_some(b'\\'));
        escaped.push(byte);
    }
    gix_glob::wildmatch(escaped[..].into(), text.into(), Mode::empty())
}

fn glob(pattern: &str, text: &str, mode: Mode) -> bool {
    // No file name is longer, and the bound keeps the backtracking cheap.
    const LONGEST: usize = 512;
    // Most patterns of a list fail on their first or last letter.
    let differs = |ours: Option<&u8>, theirs: Option<&u8>| {
        ours.is_some_and(|ours| {
            !matches!(ours, b'*' | b'?' | b'[' | b']' | b'\\')
                && theirs.is_none_or(|theirs| !ours.eq_ignore_ascii_case(theirs))
        })
    };
    let (ours, theirs) = (pattern.as_bytes(), text.as_bytes());
    if differs(ours.last(), theirs.last()) || differs(ours.first(), theirs.first()) {
        return false;
    }
    pattern == text
        || (ours.len() <= LONGEST && gix_glob::wildmatch(ours.into(), theirs.into(), mode))
}

pub fn is_glob(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

pub fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Whether a shell takes `text` for the name of a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

#[cfg(test)]
mod tests {
    use super::matches_stars;

    #[test]
    fn only_a_star_is_special_in_a_star_pattern() {
        for (pattern, text, expected) in [
            ("app/[id]/*", "app/[id]/a/page.tsx", true),
            ("app/[id]/*", "app/i/page.tsx", false),
            ("a?c", "abc", false),
            (r"a\*", r"a\b", true),
            ("a/**/b", "a/b", false),
            ("a*b*a", "aba", true),
            ("a*a", "a", false),
            ("*", "", true),
            ("Deploy*", "deploy", false),
        ] {
            assert_eq!(matches_stars(pattern, text), expected, "{pattern}");
        }
    }
}
