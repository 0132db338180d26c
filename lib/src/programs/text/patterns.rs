//! The regular expressions that `grep`, `sed` and similar programs are given.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Fixed,
    Basic,
    Extended,
}

/// The same pattern in the syntax of the `regex` crate.
pub fn to_regex(pattern: &str, syntax: Syntax) -> String {
    const SPECIAL_IF_ESCAPED: &str = "|()+?{}";
    let (mut regex, mut chars) = (String::with_capacity(pattern.len()), pattern.chars());
    while let Some(c) = chars.next() {
        match (syntax, c) {
            (_, '\n') => regex.push('|'),
            (Syntax::Fixed, _) if r"\.+*?()|[]{}^$".contains(c) => regex.extend(['\\', c]),
            (Syntax::Basic, '\\') => match chars.next() {
                Some(next) if SPECIAL_IF_ESCAPED.contains(next) => regex.push(next),
                next => regex.extend(['\\'].into_iter().chain(next)),
            },
            (Syntax::Basic, _) if SPECIAL_IF_ESCAPED.contains(c) => regex.extend(['\\', c]),
            _ => regex.push(c),
        }
    }
    regex
}

/// Whether replacing the regex `pattern` hides the value of each `NAME=value` line. With
/// `is_filtered`, a search has already picked the lines.
pub fn masks_values(pattern: &str, replacement: &str, is_filtered: bool) -> bool {
    let pattern = pattern.trim_end_matches('$');
    let rests = [".*", ".+", ".\\+"];
    let Some(head) = rests.iter().find_map(|rest| pattern.strip_suffix(rest)) else {
        return false;
    };
    // A pattern that spells out one name leaves the other lines as they are.
    let mut pairs = head.as_bytes().windows(2);
    let fits_all = !pairs.any(|pair| pair.iter().all(u8::is_ascii_uppercase))
        || is_filtered
        || replacement.starts_with("\\1")
        || replacement.starts_with("$1");
    // What follows the `=` may be a few characters that are kept, as in `=(.{4}).*`.
    let keeps_a_few = |(_, kept): (&str, &str)| {
        let kept = kept.replace(['\\', '(', ')'], "");
        kept.len() <= 8
            && (kept.bytes().all(|byte| byte == b'.')
                || matches!(kept.as_bytes(), [b'.', b'{', .., b'1'..=b'8', b'}'] if !kept.contains(",1")))
    };
    fits_all && head.rsplit_once('=').is_some_and(keeps_a_few) && !replacement.contains('&')
}
