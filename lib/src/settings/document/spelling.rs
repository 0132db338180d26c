//! Matches keys as people type them: in any letter case, with `-` for `_`, or with a typo.

/// `Protected-Paths` is `protected_paths`.
pub fn is_same(written: &str, known: &str) -> bool {
    written.len() == known.len() && folded(written).eq(folded(known))
}

/// Whether a typo explains the difference: one edit, or two in a longer key.
pub fn is_near(written: &str, known: &str) -> bool {
    let allowed = if known.len() < 8 { 1 } else { 2 };
    let (written, known): (Vec<_>, Vec<_>) = (folded(written).collect(), folded(known).collect());
    is_within(&written, &known, allowed)
}

fn is_within(one: &[u8], other: &[u8], edits: u8) -> bool {
    let same = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[same..], &other[same..]);
    let rests_agree = |skip_one: usize, skip_other: usize| {
        let rests = one.get(skip_one..).zip(other.get(skip_other..));
        rests.is_some_and(|(one, other)| is_within(one, other, edits - 1))
    };
    let is_swapped = matches!((one, other), ([a, b, ..], [c, d, ..]) if a == d && b == c);
    one == other
        || (edits > 0
            && (rests_agree(1, 1)
                || rests_agree(1, 0)
                || rests_agree(0, 1)
                || (is_swapped && rests_agree(2, 2))))
}

fn folded(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().map(|byte| match byte {
        b'-' => b'_',
        _ => byte.to_ascii_lowercase(),
    })
}

/// Whether the text is too short and plain to carry an instruction to the model.
pub fn is_word(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    text.len() <= 24 && text.bytes().all(is_plain)
}
