//! The marks that a line starts with: of a heading, a list, a table and a box.

use super::{Grammar, Kind, Line, Mark};
use crate::workflow::words::{fold, has_any, letters, narrow};

/// What people draw in place of a box, and redraw as the work goes on.
pub const STATUS_GLYPHS: &str = "⬜☐🔲⏳🔄🚧✅✔✓☑☒\u{fe0f}";
const CHECK_MARKS: [char; 3] = ['✅', '✔', '✓'];
const STATUS_HEADS: &str = "status|state|done|progress|complete|状态|完成|进度";
const STATUS_WORDS: &str = "|todo|open|pending|notstarted|inprogress|wip|done|complete|completed\
    |待做|待办|待开始|未开始|待执行|待实施|待完成|未完成|进行中|完成|已完成";

/// Whether a box is ticked, and how it is drawn.
type Found = (bool, Mark);

/// Whether a table's cell says no more than how far the work is.
pub fn is_status_word(cell: &str) -> bool {
    let word = letters(cell);
    STATUS_WORDS.split('|').any(|known| known == word)
}

pub fn classify(text: &str, grammar: Grammar) -> (Kind, Option<Found>, String) {
    let title = text.trim_start_matches(['#', '＃']);
    let level = text[..text.len() - title.len()].chars().count();
    // `#12` is a reference; `##Step` and `#计划` are headings typed without the space.
    let is_heading =
        level > 1 || (level == 1 && !title.starts_with(|c: char| c.is_ascii_graphic()));
    let (kind, rest) = if is_heading {
        (Kind::Heading(level), title.trim_end_matches('#').trim())
    } else if text.starts_with(['|', '｜']) {
        return row(text, grammar);
    } else {
        after_bullet(text).map_or((Kind::Prose, text), |rest| (Kind::Item, rest))
    };
    match box_in(rest, grammar) {
        Some((found, after)) if is_heading => (kind, Some(found), after),
        Some((found, after)) => (Kind::Item, Some(found), after),
        None => (kind, None, rest.into()),
    }
}

/// A box may follow both a bullet and a number, and stand inside emphasis: `**[ ] Task 2**`.
fn box_in(text: &str, grammar: Grammar) -> Option<(Found, String)> {
    let plain =
        |text| leading_box(text, grammar).or_else(|| leading_box(after_bullet(text)?, grammar));
    if let Some((found, after)) = plain(text) {
        return Some((found, after.into()));
    }
    let inner = text.trim_start_matches(['*', '_', '~']);
    let emphasis = &text[..text.len() - inner.len()];
    let (found, after) = plain(inner).filter(|_| grammar != Grammar::FirstFormat)?;
    Some(match after.strip_prefix(emphasis) {
        Some(rest) => (found, rest.trim_start().into()),
        None => (found, [emphasis, after].concat()),
    })
}

/// A row with several boxes is ticked once they all are.
fn row(text: &str, grammar: Grammar) -> (Kind, Option<Found>, String) {
    let mut found: Option<Found> = None;
    let mut cells = Vec::new();
    for cell in text.split(['|', '｜']).map(str::trim) {
        let boxed = leading_box(after_bullet(cell).unwrap_or(cell), grammar);
        let boxed = boxed.filter(|_| cell != "[]");
        if let Some(((ticked, mark), _)) = boxed {
            found = Some((ticked && found.is_none_or(|before| before.0), mark));
        }
        cells.push(boxed.map_or(cell, |(_, rest)| rest));
    }
    cells.retain(|cell| !cell.is_empty());
    (Kind::Row, found, cells.join(" | "))
}

/// A `✅` is a ticked box in a table that tracks work, and a plain yes in one that compares.
pub fn tick_status_cells(lines: &mut [Line]) {
    let is_done = |cell: &&str| cell.starts_with(CHECK_MARKS) && is_status_word(cell);
    for table in lines.chunk_by_mut(|a, b| a.kind == Kind::Row && b.kind == Kind::Row) {
        let tracks_work = table[0].kind == Kind::Row
            && (has_any(&fold(&table[0].text), STATUS_HEADS)
                || table.iter().any(|row| row.tick == Some(false)));
        for row in table.iter_mut().skip(1).filter(|_| tracks_work) {
            if row.tick.is_none() && row.text.split(" | ").filter(is_done).count() == 1 {
                (row.tick, row.mark.is_glyph) = (Some(true), true);
            }
        }
    }
}

pub fn after_bullet(text: &str) -> Option<&str> {
    let unnumbered = text.trim_start_matches(|c| narrow(c).is_ascii_digit());
    let mut characters = unnumbered.chars();
    let mark = narrow(characters.next()?);
    let rest = characters.as_str();
    let marks = if unnumbered.len() < text.len() {
        ".)、"
    } else {
        "-*+•·–"
    };
    let is_set_off = !rest.starts_with(|c: char| c.is_ascii_graphic() && c != '[') || mark == '、';
    (marks.contains(mark) && is_set_off).then(|| rest.trim_start())
}

/// A mark for "in progress" or "skipped", such as `[~]` or `[-]`, leaves the box open.
fn leading_box(text: &str, grammar: Grammar) -> Option<(Found, &str)> {
    let mut characters = text.strip_prefix('\\').unwrap_or(text).chars();
    let first = narrow(characters.next()?);
    let mut mark = Mark {
        is_glyph: first != '[',
        ..Mark::default()
    };
    let mut rest = characters.as_str();
    let ticked = match first {
        '☐' | '⬜' => false,
        '☑' | '☒' => true,
        '[' => {
            let inside;
            (inside, rest) = rest.split_once(|c| narrow(c) == ']')?;
            let is_padding = |c: char| c.is_whitespace() || matches!(c, '\\' | '\u{fe0f}');
            let inside = fold(inside.trim_matches(is_padding));
            mark.is_started = matches!(&*inside, "-" | "~" | "/" | ">");
            let is_any_mark = grammar == Grammar::EveryBox && inside.chars().count() == 1;
            match &*inside {
                // A link.
                "x" if rest.starts_with('(') => return None,
                "x" | "×" | "✓" | "✔" | "√" | "✅" => true,
                "" | "-" | "~" | "/" | "?" | "!" | ">" | "_" => false,
                _ if is_any_mark && !rest.starts_with(['(', '[']) => false,
                _ => return None,
            }
        }
        _ => return None,
    };
    // Formatters escape the star.
    if let Some(after) = rest.trim_start_matches('\\').strip_prefix('*')
        && after.starts_with(|c: char| c.is_whitespace() || c.is_ascii_digit())
        && grammar != Grammar::FirstFormat
    {
        (mark.is_starred, rest) = (true, after);
    }
    let rest = rest.trim_start_matches('\u{fe0f}').trim_start();
    Some(((ticked, mark), rest))
}
