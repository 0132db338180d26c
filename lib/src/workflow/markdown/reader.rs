//! Splits a text into lines, and tells code and comments from the rest.

use super::marks::{after_bullet, classify, tick_status_cells};
use super::{Grammar, Kind, Line, Mark, Markdown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fences {
    None,
    Flat,
    /// A fence that names a language opens an inner block.
    Nested,
}

pub fn read(text: &str, grammar: Grammar, fences: Fences) -> Markdown {
    let text = without_colours(text).replace("\r\n", "\n");
    let mut reader = Reader {
        grammar,
        fences,
        lines: Vec::new(),
        fence: None,
        comment: None,
    };
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        reader.read(index + 1, line);
    }
    if grammar == Grammar::Usual {
        tick_status_cells(&mut reader.lines);
    }
    Markdown {
        unclosed: reader.fence.map(|fence| fence.line).or(reader.comment),
        lines: with_parents(reader.lines),
    }
}

/// Text pasted from a terminal may bring its colour codes.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        plain + rest.strip_prefix('m').unwrap_or(piece)
    })
}

fn with_parents(mut lines: Vec<Line>) -> Vec<Line> {
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, line) in lines.iter_mut().enumerate() {
        if let Kind::Heading(level) = line.kind {
            open.retain(|&(_, above)| above < level);
            line.parent = open.last().map(|heading| heading.0);
            open.push((index, level));
        } else {
            line.parent = open.last().map(|heading| heading.0);
        }
    }
    lines
}

#[derive(Clone, Copy)]
struct Fence {
    line: usize,
    mark: char,
    length: usize,
    indent: usize,
    /// How many inner blocks are open.
    depth: usize,
}

struct Reader {
    grammar: Grammar,
    fences: Fences,
    lines: Vec<Line>,
    fence: Option<Fence>,
    comment: Option<usize>,
}

impl Reader {
    fn read(&mut self, number: usize, raw: &str) {
        let visible = if self.fence.is_some() || self.fences == Fences::None {
            raw.into()
        } else {
            self.without_comments(number, raw)
        };
        let is_margin = |c: char| c.is_whitespace() || matches!(c, '>' | '\u{feff}' | '\u{200b}');
        let text = visible.trim_start_matches(is_margin);
        let margin = visible[..visible.len() - text.len()].chars();
        let indent = margin.map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let text = text.trim_end();
        if text.is_empty() {
            return;
        }
        let (kind, found, text) = if self.is_code(number, indent, text) {
            (Kind::Code, None, text.into())
        } else if self.underlines(number, text) {
            return;
        } else {
            classify(text, self.grammar)
        };
        self.lines.push(Line {
            number,
            indent,
            kind,
            tick: found.map(|(tick, _)| tick),
            mark: found.map_or_else(Mark::default, |(_, mark)| mark),
            text,
            parent: None,
        });
    }

    fn is_code(&mut self, line: usize, indent: usize, text: &str) -> bool {
        let run = |text: &str, mark| text.len() - text.trim_start_matches(mark).len();
        if let Some(fence) = &mut self.fence {
            let (length, nests) = (run(text, fence.mark), self.fences == Fences::Nested);
            let language = text[length..].trim_start();
            // Far deeper, it is part of the code, as in a string.
            if length < fence.length
                || (self.grammar != Grammar::FirstFormat && indent >= fence.indent + 4)
            {
                return true;
            }
            let is_name = |c: char| c.is_ascii_alphanumeric() || "+-#_".contains(c);
            match (language, fence.depth) {
                ("", 0) => self.fence = None,
                ("", _) => fence.depth -= 1,
                _ => fence.depth += usize::from(nests && language.chars().all(is_name)),
            }
            return true;
        }
        let text = after_bullet(text).unwrap_or(text);
        let opened = ['`', '~'].into_iter().find_map(|mark| {
            let length = run(text, mark);
            (length >= 3 && !text[length..].contains(mark)).then_some(Fence {
                line,
                mark,
                length,
                indent,
                depth: 0,
            })
        });
        self.fence = opened.filter(|_| self.fences != Fences::None);
        opened.is_some()
    }

    /// A row of `=` or `-` makes a heading of a lone line of prose above it.
    fn underlines(&mut self, number: usize, text: &str) -> bool {
        let is_row = |mark| text.len() >= 3 && text.bytes().all(|byte| byte == mark);
        let Some(level) = [b'=', b'-'].into_iter().position(is_row) else {
            return false;
        };
        let mut above = self.lines.iter_mut().rev();
        if let Some(line) = above.next()
            && (line.kind, line.number + 1) == (Kind::Prose, number)
            && above
                .next()
                .is_none_or(|before| before.number + 1 < line.number)
        {
            line.kind = Kind::Heading(level + 1);
        }
        true
    }

    fn without_comments(&mut self, number: usize, mut rest: &str) -> String {
        let mut visible = String::new();
        loop {
            if self.comment.is_some() {
                let Some((_, after)) = rest.split_once("-->") else {
                    return visible;
                };
                (self.comment, rest) = (None, after);
            }
            match rest.split_once("<!--") {
                Some((before, after)) if before.matches('`').count() % 2 == 0 => {
                    visible.push_str(before);
                    (self.comment, rest) = (Some(number), after);
                }
                _ => return visible + rest,
            }
        }
    }
}
