//! Text with holes: placeholders for what only running the command would tell.
//!
//! A shell parses text again after it has expanded it, as in `bash -c "rm $x"`, so a hole has to
//! pass through a parser. It is one character of Unicode's last private plane, whose number leads
//! to its [`Origin`]. [`sanitized`] keeps those characters out of all text that comes from outside,
//! and no hole leaves the evaluator: effects hold a [`Value`].

use std::borrow::Cow;
use std::rc::Rc;

use crate::effects::{Lines, Origin, Piece, Value};

pub const UNKNOWN: char = '\u{100000}';
pub const DOWNLOADED: char = '\u{100001}';
/// Holes from here on stand for variables that nobody seems to have set, and so may be empty.
pub const UNSET: char = '\u{108000}';

/// The first byte of every hole in UTF-8, and of nothing else.
const LEAD: u8 = 0xf4;
const FIXED: usize = 2;
const MOST: usize = 0x7ff0;

pub fn is_hole(c: char) -> bool {
    c >= UNKNOWN
}

pub fn is_unset(c: char) -> bool {
    c >= UNSET
}

pub fn is_known(text: &str) -> bool {
    !text.as_bytes().contains(&LEAD)
}

pub fn unknown() -> String {
    UNKNOWN.into()
}

fn number(hole: char) -> usize {
    hole as usize & 0x7fff
}

fn hole(first: char, number: usize) -> char {
    let code = u32::try_from(number).map(|number| first as u32 + number);
    code.ok().and_then(char::from_u32).unwrap_or(first)
}

/// The same hole, marked as a variable that may be unset.
pub fn unset(of: char) -> char {
    hole(UNSET, number(of))
}

/// `text` with its unset variables taken to be set, to something unknown.
pub fn assuming_set(text: &str) -> String {
    let set = |c| {
        if is_unset(c) {
            hole(UNKNOWN, number(c))
        } else {
            c
        }
    };
    text.chars().map(set).collect()
}

/// Unknown text that is computed from `source`, and keeps the origins of its holes.
pub fn derived(source: &str) -> String {
    if is_known(source) {
        return unknown();
    }
    let mut numbers: Vec<_> = source.chars().filter(|&c| is_hole(c)).map(number).collect();
    numbers.sort_unstable();
    numbers.dedup();
    if numbers.len() > 1 && numbers[0] == 0 {
        numbers.remove(0);
    }
    numbers
        .into_iter()
        .map(|number| hole(UNKNOWN, number))
        .collect()
}

/// Text from outside, without the characters that the evaluator keeps for itself: holes, and the
/// noncharacters that stand for syntax while a word is expanded.
pub fn sanitized(text: &str) -> Cow<'_, str> {
    let is_ours = |c| is_hole(c) || ('\u{fdd0}'..='\u{fdef}').contains(&c);
    if text.is_ascii() || !text.contains(is_ours) {
        return text.into();
    }
    text.replace(is_ours, "\u{fffd}").into()
}

/// `text` for a person: one short line, with an ellipsis for what is unknown.
pub fn readable(text: &str) -> String {
    const LONGEST: usize = 400;
    let shown = |c| match c {
        c if is_unset(c) => None,
        c if is_hole(c) => Some('…'),
        c if c.is_control() => Some(' '),
        c => Some(c),
    };
    let mut chars = text.trim().chars().filter_map(shown);
    let mut line: String = chars.by_ref().take(LONGEST).collect();
    line.extend(chars.next().map(|_| '…'));
    line
}

/// The origins of one call's holes.
#[derive(Default)]
pub struct Holes {
    origins: Vec<Rc<Origin>>,
    /// An origin was lost because there were too many.
    pub(crate) overflowed: bool,
}

impl Holes {
    pub fn add(&mut self, origin: Origin) -> char {
        // A loop asks for the same few again and again.
        let mut recent = self.origins.iter().enumerate().rev().take(8);
        if let Some((at, _)) = recent.find(|(_, known)| ***known == origin) {
            return hole(UNKNOWN, FIXED + at);
        }
        if self.origins.len() == MOST {
            self.overflowed = true;
            return UNKNOWN;
        }
        self.origins.push(Rc::new(origin));
        hole(UNKNOWN, FIXED + self.origins.len() - 1)
    }

    pub fn origin(&self, hole: char) -> Rc<Origin> {
        match number(hole)
            .checked_sub(FIXED)
            .and_then(|at| self.origins.get(at))
        {
            Some(origin) => Rc::clone(origin),
            None if hole == DOWNLOADED => Rc::new(Origin::Download),
            None => Rc::new(Origin::Output),
        }
    }

    /// The origin of a text that is one hole and nothing else.
    pub(crate) fn only_origin(&self, text: &str) -> Option<Rc<Origin>> {
        let mut chars = text.trim().chars();
        let hole = chars
            .next()
            .filter(|&c| is_hole(c) && chars.next().is_none())?;
        Some(self.origin(hole))
    }

    pub fn value(&self, text: &str) -> Value {
        let (mut pieces, mut rest) = (Vec::new(), text);
        while !is_known(rest) {
            let Some((at, hole)) = rest.char_indices().find(|&(_, c)| is_hole(c)) else {
                break;
            };
            pieces.extend((at > 0).then(|| Piece::Text(rest[..at].into())));
            pieces.push(Piece::Unknown(self.origin(hole)));
            rest = &rest[at + hole.len_utf8()..];
        }
        pieces.extend((!rest.is_empty()).then(|| Piece::Text(rest.into())));
        Value(pieces)
    }

    /// `text` with the origin dropped from each hole that `keep` rejects.
    pub(crate) fn keeping(&self, text: &str, keep: impl Fn(&Origin) -> bool) -> String {
        let kept = |c| {
            if is_hole(c) && !keep(&self.origin(c)) {
                UNKNOWN
            } else {
                c
            }
        };
        text.chars().map(kept).collect()
    }

    /// `text` after a program has picked lines or fields of the files and listings in it.
    pub(crate) fn narrowing(&mut self, text: &str, narrow: impl Fn(&mut Lines)) -> String {
        const MOST_FILTERS: usize = 16;
        let narrowed = |c| {
            if !is_hole(c) || number(c) < FIXED {
                return c;
            }
            let mut origin = Origin::clone(&self.origin(c));
            match &mut origin {
                Origin::File { lines, .. }
                | Origin::Folder { lines, .. }
                | Origin::Environment { lines, .. } => {
                    narrow(lines);
                    lines.filters.truncate(MOST_FILTERS);
                }
                _ => return c,
            }
            self.add(origin)
        };
        text.chars().map(narrowed).collect()
    }
}

/// Whether `text` has a hole whose origin is known.
pub fn has_origins(text: &str) -> bool {
    !is_known(text) && text.chars().any(|c| is_hole(c) && number(c) > 0)
}
