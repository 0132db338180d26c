//! Shortens a text: to its two ends, or to its most informative lines.

const GAP: &str = "[…]";
const INLINE_GAP: &str = " […] ";
const LONGEST_LINE: usize = 320;

/// The lines of the lowest ranks that fit in `limit` bytes, in their order, with a mark at each
/// gap. One without a rank is kept only if all fit.
pub fn most_informative(lines: &[&str], ranks: &[Option<u8>], limit: usize) -> String {
    if lines.iter().map(|line| line.len() + 1).sum::<usize>() <= limit {
        return lines.join("\n");
    }
    let longest = LONGEST_LINE.max(limit / lines.len()).min(limit / 2);
    let mut kept = vec![false; lines.len()];
    let mut room = limit.saturating_sub(GAP.len());
    for rank in 0..=ranks.iter().flatten().copied().max().unwrap_or(0) {
        for place in (0..lines.len()).filter(|&place| ranks[place] == Some(rank)) {
            let opens_gap = place == 0 || !kept[place - 1];
            let size =
                lines[place].len().min(longest) + 1 + usize::from(opens_gap) * (GAP.len() + 1);
            let Some(left) = room.checked_sub(size) else {
                break;
            };
            (room, kept[place]) = (left, true);
        }
    }
    let mut parts = Vec::new();
    for (place, line) in lines.iter().enumerate() {
        if kept[place] {
            parts.push(ends(line, longest));
        } else if place == 0 || kept[place - 1] {
            parts.push(GAP.into());
        }
    }
    parts.join("\n")
}

/// The lines that are not blank, each with whether it is part of a fenced block of code.
pub fn with_code_marked(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut is_in_code = false;
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(move |line| {
        let is_fence = line.trim_start().starts_with("```") && line.matches("```").count() == 1;
        is_in_code ^= is_fence;
        (line, is_in_code || is_fence)
    })
}

/// At most `limit` bytes from both ends: a request, like an error, often comes last.
pub fn ends(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let each = limit.saturating_sub(INLINE_GAP.len()) / 2;
    let head = &text[..text.floor_char_boundary(each)];
    [
        head,
        INLINE_GAP,
        &text[text.ceil_char_boundary(text.len() - each)..],
    ]
    .concat()
}
