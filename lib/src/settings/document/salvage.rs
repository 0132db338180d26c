//! Reads text that is not valid TOML, a statement at a time.
//!
//! The parser's own recovery will not do: after a broken header it puts the keys that follow
//! into the table before, where they would change another rule.

use toml_spanner::{Arena, ErrorKind, Item, Span, Table, ValueMut};

use super::{INCOMPLETE, Kind, Lines, MOST_MISTAKES, Mistake, mark_incomplete, spelling};

/// How many lines that look like statements a text in triple quotes may hold.
const MOST_LOOKALIKES: usize = 100;

#[cold]
pub fn parse<'text>(
    lines: &Lines<'text>,
    arena: &'text Arena,
    mistakes: &mut Vec<Mistake>,
) -> Table<'text> {
    let mut salvage = Salvage {
        lines,
        arena,
        mistakes,
        keys: Vec::new(),
    };
    let starts = statement_starts(lines.text);
    let mut root = Table::new();
    // `None` under a header that cannot be read.
    let mut header = Some(Table::new());
    let mut at = 0;
    while at + 1 < starts.len() && salvage.mistakes.len() <= MOST_MISTAKES {
        let start = starts[at];
        let is_header = lines.text[start..starts[at + 1]]
            .trim_start()
            .starts_with('[');
        let (statement, length) = salvage.statement(&starts[at..]);
        at += length;
        if is_header {
            salvage.close(&mut root, header.take());
        }
        match (statement, &mut header) {
            (Ok(table), _) if is_header => {
                salvage.keys = keys_of_header(&table);
                header = Some(table);
            }
            (Ok(table), Some(header)) => {
                let depth = salvage.keys.len();
                salvage.merge(innermost(header, depth), table);
            }
            // The header's mistake stands for all that is under it.
            (Ok(table), None) => salvage.note_orphans(&table),
            (Err((offset, cause)), header) => {
                if let Some(header) = header {
                    mark_incomplete(innermost(header, salvage.keys.len()), arena);
                }
                let written = &lines.text[start..];
                salvage.report(offset, &leading_keys(written), cause);
            }
        }
    }
    salvage.close(&mut root, header);
    root
}

/// Turns lone CRs into line ends and, outside quotes, pasted blanks such as no-break spaces into
/// spaces.
pub fn with_plain_blanks(text: &str) -> String {
    let mut quote = None;
    let plain = |letter: char| match (letter, quote) {
        ('\n' | '\r', _) => {
            quote = None;
            '\n'
        }
        ('"' | '\'', _) if quote.is_none_or(|open| open == letter) => {
            quote = quote.xor(Some(letter));
            letter
        }
        (_, None) if letter.is_whitespace() || letter == '\u{200b}' => ' ',
        _ => letter,
    };
    text.replace("\r\n", "\n").chars().map(plain).collect()
}

struct Salvage<'a, 'text> {
    lines: &'a Lines<'text>,
    arena: &'text Arena,
    mistakes: &'a mut Vec<Mistake>,
    /// Those of the table being read.
    keys: Vec<String>,
}

impl<'text> Salvage<'_, 'text> {
    /// The statement at the first of `starts`, or where and why it fails, and how many starts
    /// it takes up.
    fn statement(&self, starts: &[usize]) -> (Result<Table<'text>, (usize, String)>, usize) {
        let start = starts[0];
        let mut first_failure = None;
        for (length, &end) in starts.iter().enumerate().skip(1).take(MOST_LOOKALIKES) {
            let text = &self.lines.text[start..end];
            let error = match toml_spanner::parse(text, self.arena) {
                Ok(document) => {
                    let mut item = document.into_item();
                    shift(&mut item, start.try_into().unwrap_or_default());
                    return (Ok(item.into_table().unwrap_or_default()), length);
                }
                Err(error) => error,
            };
            first_failure.get_or_insert_with(|| {
                let offset = (error.span().start as usize).min(without_last_comments(text).len());
                (start + offset, cause_of(&error, text))
            });
            let may_go_on = error.span().end as usize >= text.len()
                || matches!(error.kind(), ErrorKind::UnterminatedString(_));
            if !may_go_on {
                break;
            }
        }
        (Err(first_failure.unwrap_or_default()), 1)
    }

    /// Records the keys that are lost under a broken header, since they hint at which table it was.
    fn note_orphans(&mut self, table: &Table) {
        if let Some(mistake) = self.mistakes.last_mut() {
            let keys = table.iter().map(|(key, _)| key.name.to_owned());
            mistake.inner_keys.extend(keys);
        }
    }

    fn close(&mut self, root: &mut Table<'text>, header: Option<Table<'text>>) {
        self.keys.clear();
        if let Some(header) = header {
            self.merge(root, header);
        }
    }

    /// A table or a list that is written twice is joined. Of two values, the first stays.
    fn merge(&mut self, into: &mut Table<'text>, from: Table<'text>) {
        for (mut key, mut item) in from {
            if self.keys.is_empty() && spelling::is_word(key.name) {
                key.name = self.arena.alloc_str(&key.name.to_ascii_lowercase());
            }
            let Some(earlier) = into.get_mut(key.name) else {
                into.insert_unique(key, item, self.arena);
                continue;
            };
            self.keys.push(key.name.into());
            let mut is_lost = false;
            if let (Some(earlier), Some(items)) = (earlier.as_array_mut(), item.as_array_mut()) {
                for item in std::mem::take(items) {
                    earlier.push(item, self.arena);
                }
            } else if let (Some(earlier), Some(table)) = (last_table(earlier), item.into_table()) {
                self.merge(earlier, table);
            } else {
                is_lost = key.name != INCOMPLETE;
            }
            if is_lost {
                let cause = "the key is set twice, and the first value holds";
                self.report(key.span.start as usize, &[], cause.into());
                mark_incomplete(into, self.arena);
            }
            self.keys.pop();
        }
    }

    fn report(&mut self, offset: usize, own_keys: &[String], cause: String) {
        let keys = [&self.keys, own_keys].concat();
        self.mistakes.push(Mistake {
            line: self.lines.number_at(offset),
            quotes_text: cause.len() > 120 || !keys.iter().all(|key| spelling::is_word(key)),
            keys,
            inner_keys: Vec::new(),
            kind: Kind::Invalid,
            cause,
        });
    }
}

/// The offsets of the lines that may begin a statement, and of the end. A line that is no item
/// of a list counts, so that a stray title does not take the statement before it along.
fn statement_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    let (mut offset, mut in_list) = (0, false);
    for line in text.split_inclusive('\n') {
        let trimmed = line.trim();
        let is_idle = trimmed.is_empty() || trimmed.starts_with('#');
        let is_assignment = trimmed.split_once('=').is_some_and(|(key, _)| {
            !key.contains(['{', '[']) && key.matches(['"', '\'']).count() % 2 == 0
        });
        let is_header = trimmed.starts_with('[') && !trimmed[1..].starts_with(['"', '\'', '{']);
        if !is_idle && (is_assignment || is_header || !in_list) {
            starts.extend(Some(offset).filter(|&offset| offset > 0));
            let opens = |open, close| line.matches(open).count() > line.matches(close).count();
            in_list = is_assignment && opens('[', ']');
        } else if trimmed.starts_with(']') {
            in_list = false;
        }
        offset += line.len();
    }
    starts.push(text.len());
    starts
}

fn cause_of(error: &toml_spanner::Error, text: &str) -> String {
    match error.kind() {
        ErrorKind::UnquotedString => "expected text in quotes, a number, `true` or `false`".into(),
        ErrorKind::UnexpectedEof => "the value is not finished".into(),
        ErrorKind::InvalidEscape(_) | ErrorKind::InvalidHexEscape(_) => {
            "`\\` is an escape in double quotes; write the text in single quotes".into()
        }
        ErrorKind::DuplicateKey { .. } => "a key is set twice".into(),
        _ => error.message(text),
    }
}

fn without_last_comments(text: &str) -> &str {
    let lines = text.split_inclusive('\n').rev();
    let idle = lines.take_while(|line| matches!(line.trim().as_bytes(), [] | [b'#', ..]));
    text[..text.len() - idle.map(str::len).sum::<usize>()].trim_end()
}

/// `guard` and `custom` of `[[guard.custom]`, or `gate` of `gate = block`.
fn leading_keys(statement: &str) -> Vec<String> {
    let line = statement.trim_start().lines().next().unwrap_or_default();
    let name = line.trim_start_matches(['[', ' ']);
    let name = name.split(['=', ':', ']', '[', '#']).next();
    let keys = name.unwrap_or_default().split('.');
    keys.map(|key| key.trim().trim_matches(['"', '\'']).to_owned())
        .filter(|key| !key.is_empty())
        .collect()
}

fn keys_of_header(header: &Table) -> Vec<String> {
    let entries = std::iter::successors(header.iter().next(), |(_, item)| {
        item.as_table()?.iter().next()
    });
    entries.map(|(key, _)| key.name.to_owned()).collect()
}

/// The table that a header of `depth` keys opens.
fn innermost<'a, 'text>(header: &'a mut Table<'text>, depth: usize) -> &'a mut Table<'text> {
    (0..depth).fold(header, |table, _| {
        last_table(&mut table.entries_mut()[0].1).expect("each key of a header names a table")
    })
}

/// A table, or the latest entry of a list of tables, as `[rule.unless]` means it.
fn last_table<'a, 'text>(item: &'a mut Item<'text>) -> Option<&'a mut Table<'text>> {
    match item.value_mut() {
        ValueMut::Table(table) => Some(table),
        ValueMut::Array(items) => items.last_mut()?.as_table_mut(),
        _ => None,
    }
}

/// Makes the places of a statement's keys count from the start of the file.
fn shift(item: &mut Item, by: u32) {
    match item.value_mut() {
        ValueMut::Table(table) => {
            for (key, item) in table.entries_mut() {
                key.span = Span::new(key.span.start + by, key.span.end + by);
                shift(item, by);
            }
        }
        ValueMut::Array(items) => {
            for item in items.as_mut_slice() {
                shift(item, by);
            }
        }
        _ => {}
    }
}
