//! Cuts what a command printed down to what the model needs.

use crate::text::shorten;

const LONGEST_LINE: usize = 500;
const MARKS: [&str; 9] = [
    "error",
    "fail",
    "panic",
    "assert",
    "exception",
    "expected",
    "✕",
    "✗",
    "●",
];
/// The lines after an error usually say where it is.
const LINES_OF_AN_ERROR: usize = 4;

/// The text as a terminal would leave it: without colours, and without lines that were drawn over.
pub fn plain(printed: &str) -> String {
    let mut text = String::with_capacity(printed.len());
    for line in printed.lines() {
        let shown = line.trim_end_matches('\r').rsplit('\r').next();
        let mut characters = shown.unwrap_or_default().chars();
        while let Some(character) = characters.next() {
            if character == '\x1b' {
                match characters.next() {
                    Some('[') => characters.find(|it| ('@'..='~').contains(it)),
                    Some(']') => characters.find(|it| matches!(it, '\x07' | '\\')),
                    Some('(') => characters.next(),
                    other => other,
                };
            } else if character == '\t' || !character.is_control() {
                text.push(character);
            }
        }
        text.push('\n');
    }
    text.trim_start_matches('\n').trim_end().into()
}

/// About `limit` bytes: the end, then the first errors, then the start.
pub fn excerpt(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let lines: Vec<_> = text
        .lines()
        .map(|line| shorten(line, LONGEST_LINE))
        .collect();
    let mut kept = vec![false; lines.len()];
    let mut used = 0;
    let mut keep = |wanted: &mut dyn Iterator<Item = usize>, until: usize| {
        for index in wanted {
            // A line that stands apart also costs the note of the gap before it.
            let is_apart = !kept[index.saturating_sub(1)] && kept.get(index + 1) != Some(&true);
            let cost = lines[index].len() + if is_apart { 26 } else { 1 };
            if !kept[index] {
                if used + cost > until {
                    return;
                }
                (used, kept[index]) = (used + cost, true);
            }
        }
    };
    let all = 0..lines.len();
    let errors = all.clone().filter(|&index| reports_error(&lines[index]));
    keep(&mut all.clone().rev(), limit * 3 / 10);
    keep(
        &mut errors.flat_map(|index| index..lines.len().min(index + LINES_OF_AN_ERROR)),
        limit * 8 / 10,
    );
    keep(&mut all.clone(), limit);
    let mut parts = Vec::new();
    let mut start = 0;
    for stretch in kept.chunk_by(|a, b| a == b) {
        parts.push(if stretch[0] {
            lines[start..start + stretch.len()].join("\n")
        } else {
            format!("[{} lines left out]", stretch.len())
        });
        start += stretch.len();
    }
    parts.join("\n")
}

fn reports_error(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let has_passed = line.ends_with("... ok") || line.contains(" passed") || line.contains('✓');
    !has_passed && MARKS.iter().any(|mark| line.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_links_and_progress_bars_are_dropped() {
        let printed =
            "\n\x1b[1;31merror\x1b[0m\r\n10%\r100%\n\x1b]8;;file:a\x1b\\a.rs\x1b]8;;\x07\n\n";
        assert_eq!(plain(printed), "error\n100%\na.rs");
    }

    #[test]
    fn an_error_in_the_middle_survives_with_both_ends() {
        let passing = "test error_is_named ... ok\n".repeat(3000);
        let text = format!("start\n{passing}error: no field `x`\n --> a.rs:3\n{passing}1 of 6001");
        let cut = excerpt(&text, 2000);
        assert!(cut.len() <= 2100, "{}", cut.len());
        assert!(cut.starts_with("start\n") && cut.ends_with("\n1 of 6001"));
        assert!(cut.contains("lines left out]\nerror: no field `x`\n --> a.rs:3\n"));
    }

    #[test]
    fn one_huge_line_is_cut() {
        assert!(excerpt(&"é".repeat(100_000), 2000).len() <= LONGEST_LINE);
    }
}
