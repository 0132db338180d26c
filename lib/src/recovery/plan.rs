//! Recognises a plan among the user's messages, and makes an outline of a long one.

use super::lines::{most_informative, with_code_marked};

/// A shorter text is shown whole anyway.
const SHORTEST_PLAN: usize = 600;
/// A plan is named as one within this many bytes of its start.
const TITLE_BYTES: usize = 240;
const NAMES: [&str; 7] = ["plan", "steps", "spec", "roadmap", "计划", "方案", "步骤"];

/// Whether it has steps or sections, and calls itself a plan.
pub fn is_plan(text: &str) -> bool {
    if text.len() < SHORTEST_PLAN {
        return false;
    }
    let is_named = |part: &str| {
        let part = part.to_lowercase();
        NAMES.iter().any(|name| {
            if name.is_ascii() {
                part.split(|c: char| !c.is_ascii_alphabetic())
                    .any(|word| word == *name)
            } else {
                part.contains(name)
            }
        })
    };
    let title = &text[..text.floor_char_boundary(TITLE_BYTES)];
    (is_named(title)
        || text
            .lines()
            .filter(|line| heading_level(line).is_some())
            .any(is_named))
        && (has_structure(text) || title.starts_with("Implement the following plan"))
}

pub fn has_structure(text: &str) -> bool {
    let is_part = |&(line, is_code): &(&str, bool)| {
        !is_code && (heading_level(line).is_some() || is_step(line) || line.starts_with(['-', '*']))
    };
    with_code_marked(text).filter(is_part).nth(2).is_some()
}

/// Its ends and headings first, then its steps, then the line that opens each section.
pub fn outline(text: &str, limit: usize) -> String {
    let marked: Vec<_> = with_code_marked(text).collect();
    let rank = |(place, &(line, is_code)): (usize, &(&str, bool))| match heading_level(line) {
        _ if place == 0 => Some(0),
        _ if is_code => None,
        Some(..=2) => Some(0),
        Some(3) => Some(1),
        _ if place + 1 == marked.len() => Some(2),
        _ if is_step(line) => Some(2),
        Some(_) => Some(3),
        _ if place < 3 || heading_level(marked[place - 1].0).is_some() => Some(4),
        _ => Some(5),
    };
    let ranks: Vec<_> = marked.iter().enumerate().map(rank).collect();
    let lines: Vec<_> = marked.iter().map(|&(line, _)| line).collect();
    most_informative(&lines, &ranks, limit)
}

fn heading_level(line: &str) -> Option<usize> {
    let title = line.trim_start_matches('#');
    (title.len() < line.len() && title.starts_with(' ')).then(|| line.len() - title.len())
}

/// As in `3. Move the parser`, `**Step 3**` or `- [ ] Move the parser`.
fn is_step(line: &str) -> bool {
    let line = line.trim_start_matches('*');
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    (after_number.len() < line.len() && after_number.starts_with(['.', ')', '、']))
        || ["- [", "Step ", "Phase ", "Task "]
            .iter()
            .any(|start| line.starts_with(start))
}
