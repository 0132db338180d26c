//! The value that a secret's name is given: `NAME=value`, `"name": "value"`, `--name value`,
//! `<name>value</name>`, `**Name:** value`, or `name: NAME` with `value: …` after it.

use std::ops::Range;

use super::looks::{is_code, is_issued, is_name, is_opaque, is_place, is_placeholder};
use super::names::Secrecy;
use super::{after, before, in_list, is_word_byte, past};

/// Headers whose values contain spaces, and run to the end of the line.
const HEADERS: &str = "authorization proxy-authorization cookie set-cookie";
const QUOTES: [(&str, &str); 9] = [
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("‘", "’"),
    ("「", "」"),
    ("【", "】"),
    ("**", "**"),
];
const LONGEST_VALUE: usize = 4096;
const SCALAR_BLOCKS: &str = "| |- > >-";

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `name=value` or `--name value`: there is no doubt that a value follows.
    Tight,
    /// `name: value` or `name = value`, which may also be a sentence or code.
    Loose,
    /// Only a space or a comma, as in `.netrc` or `define('NAME', 'value')`.
    Adjacent,
}

pub struct Value {
    pub place: Range<usize>,
    pub is_quoted: bool,
}

pub fn value(text: &str, word: Range<usize>, secrecy: Secrecy) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let (link, start) = link(text, &word)?;
    if link != Link::Adjacent && in_list(HEADERS, name) {
        return header_value(text, start);
    }
    let Value { place, is_quoted } = value_at(text, wrapped_literal(text, start).unwrap_or(start))?;
    let value = &text[place.clone()];
    let is_next_assignment = !is_quoted && value.trim_end_matches('=').contains('=');
    if link == Link::Adjacent && is_next_assignment {
        return None;
    }
    if is_placeholder(value) || value.eq_ignore_ascii_case(name) || (!is_quoted && is_code(value)) {
        return None;
    }
    let is_variable = name.len() > 4 && !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_rooted = matches!(
        value.as_bytes(),
        [b'/' | b'~' | b'.', ..] | [_, b':', b'/' | b'\\', ..]
    );
    let is_path = is_rooted && is_place(value);
    let is_one_word = !value.contains(' ') && value.is_ascii();
    let ends_line = matches!(
        text[place.end..].trim_start_matches(' ').as_bytes(),
        [] | [b'\n' | b'\r' | b'#', ..]
    );
    // Test runners print `PASS: TestName` and `pass: 12`.
    let secrecy = match name {
        "PASS" | "Pass" | "pass" if link != Link::Tight && !is_quoted => {
            return (is_opaque(value) && !value.starts_with("Test")).then_some(place);
        }
        _ if is_variable
            && secrecy == Secrecy::Token
            && (link == Link::Tight || (is_quoted && link == Link::Loose)) =>
        {
            Secrecy::Password
        }
        _ => secrecy,
    };
    let is_secret = match (secrecy, link) {
        _ if is_path || (is_number && value.len() < 4) => false,
        (Secrecy::Possible, _) => is_issued(value),
        (Secrecy::Password, Link::Tight) => true,
        (Secrecy::Password, Link::Loose) => {
            is_quoted
                || is_opaque(value)
                || is_number
                || (is_one_word && ends_line && value.len() >= 4)
        }
        (Secrecy::Password, Link::Adjacent) => {
            let is_in_list = text[word.end..start].contains(',');
            is_opaque(value) || (is_quoted && value.len() >= 6 && !is_place(value) && !is_in_list)
        }
        (Secrecy::Token, Link::Adjacent) => {
            is_issued(value) || (is_opaque(value) && !is_name(value))
        }
        (Secrecy::Token, _) => {
            let is_set_apart = is_quoted || link == Link::Tight || (is_variable && ends_line);
            is_opaque(value)
                || is_issued(value)
                || (!is_path
                    && is_opaque(&value.replace('/', ""))
                    && value.contains(char::is_uppercase))
                || (is_number && (value.len() >= 6 || name.eq_ignore_ascii_case("pin")))
                || (is_set_apart
                    && value.len() >= 8
                    && !is_place(value)
                    && (is_one_word || is_variable))
                || (is_quoted && is_one_word && name.to_ascii_lowercase().ends_with("secret"))
        }
    };
    is_secret.then_some(place)
}

/// Where the text starts in `Some("…")`, `[]byte("…")` or `b'…'`, but not in `getenv("…")`.
fn wrapped_literal(text: &str, start: usize) -> Option<usize> {
    let rest = after(text, start, 40);
    let end = past(rest, 0, |byte| {
        byte.is_ascii_alphanumeric() || b"_.:[](@".contains(&byte)
    });
    let wrapper = rest[..end].to_ascii_lowercase();
    let looks_up = [
        "env", "get", "read", "input", "prompt", "fetch", "require", "load", "config",
    ];
    let wraps = wrapper.ends_with('(') || in_list("b u r n @", &wrapper);
    (wraps
        && rest[end..].starts_with(['"', '\''])
        && !looks_up.iter().any(|word| wrapper.contains(word)))
    .then_some(start + end)
}

/// What stands between the name and its value, and where that starts.
fn link(text: &str, word: &Range<usize>) -> Option<(Link, usize)> {
    let blanks = |from| past(text, from, |byte| byte == b' ' || byte == b'\t');
    let name = &text[word.clone()];
    let closed = past(text, word.end, |byte| b"\"'\\`*]".contains(&byte));
    let mut sign = blanks(closed);
    // `Password for ann: …`, `password (prod): …`
    let label = after(text, sign, 60);
    if (label.starts_with("for ") || label.starts_with('('))
        && let Some(colon) = label.split('\n').next()?.find(": ")
    {
        sign += colon;
    }
    if let Some(start) = value_field(text, closed) {
        return Some((Link::Tight, start));
    }
    let rest = &text[sign..];
    if rest.starts_with("::") || rest.starts_with("://") {
        return None;
    }
    let signs = ["===", "==", ":=", "=>", "->", "?=", "=", ":", "：", "| "];
    let Some(written) = signs.into_iter().find(|written| rest.starts_with(written)) else {
        return match rest.as_bytes() {
            [b'>', ..] if before(text, word.start, 1) == "<" => Some((Link::Tight, sign + 1)),
            [b'(', b'"' | b'\'', ..] if sign == word.end && name.contains("set") => {
                Some((Link::Loose, sign + 1))
            }
            [b',', ..] if closed > word.end => Some((Link::Adjacent, blanks(sign + 1))),
            _ if sign == closed || rest.starts_with('-') => None,
            _ if name.starts_with('-') && name.len() > 4 && !name.starts_with("--no-") => {
                Some((Link::Tight, sign))
            }
            _ => Some((Link::Adjacent, sign)),
        };
    };
    let end = sign + written.len();
    let mut start = blanks(end + if text[end..].starts_with("** ") { 2 } else { 0 });
    match written {
        "=" if sign == word.end => {
            return (start == end || is_opaque(&text[value_at(text, start)?.place]))
                .then_some((Link::Tight, start));
        }
        "| " | "==" | "===" => return Some((Link::Adjacent, start)),
        _ => {}
    }
    let next = &text[start
        ..past(text, start, |byte| byte.is_ascii_graphic())
            .min(text.floor_char_boundary(start + 16))];
    if in_list(SCALAR_BLOCKS, next) {
        start = past(text, start + next.len(), |byte| byte.is_ascii_whitespace());
    } else if in_list("str string &str", next) && text[start + next.len()..].starts_with(" = ") {
        start += next.len() + " = ".len();
    }
    Some((Link::Loose, start))
}

/// After `- name: DB_PASSWORD` or `<add key="Password"`, the field that holds the value.
fn value_field(text: &str, from: usize) -> Option<usize> {
    let start = past(text, from, |byte| {
        byte.is_ascii_whitespace() || b",\"\\-".contains(&byte)
    });
    let field = &text[start..past(text, start, is_word_byte)];
    if start == from || !in_list("value parametervalue", field) {
        return None;
    }
    let sign = past(text, start + field.len(), |byte| b"\"\\".contains(&byte));
    let end = past(text, sign, |byte| b":= ".contains(&byte));
    (text[sign..end].contains([':', '=']) || text[..start].ends_with('-')).then_some(end)
}

fn header_value(text: &str, start: usize) -> Option<Range<usize>> {
    let start = past(text, start, |byte| b"\"'\\[".contains(&byte));
    let line = after(text, start, LONGEST_VALUE);
    let end = past(line, 0, |byte| {
        byte.is_ascii() && !b"\"'`\r\n".contains(&byte)
    });
    let value = line[..end].trim_end();
    let is_secret = |word: &str| {
        !is_placeholder(word) && !is_code(word) && (is_opaque(word) || word.len() >= 8)
    };
    let mut words = value
        .split([' ', '=', ';'])
        .skip(usize::from(value.contains([' ', '='])));
    (!value.contains("$(") && words.any(is_secret)).then_some(start..start + value.len())
}

/// The quoted or bare value that starts here.
pub fn value_at(text: &str, start: usize) -> Option<Value> {
    let rest = after(text, start, LONGEST_VALUE);
    if let Some((open, close)) = QUOTES.into_iter().find(|(open, _)| rest.starts_with(open)) {
        let inner = &rest[open.len()..];
        let mut ends = inner.match_indices(close).map(|(at, _)| at);
        let end = ends.find(|&at| close != "\"" || !inner[..at].ends_with('\\'));
        let line_end = inner.find('\n').unwrap_or(inner.len());
        // A quote with a blank after it closes the text that the name stood in: `grep "TOKEN=" f`.
        if inner.starts_with([' ', '\n', ')', ',', ';']) {
            return None;
        }
        let start = start + open.len();
        let place = start..start + end.unwrap_or(line_end).min(line_end);
        return Some(Value {
            place,
            is_quoted: true,
        });
    }
    let length = bare_length(rest);
    let is_structure = rest.starts_with(['{', '(', '[', '<', '>', '|', '='])
        || rest.starts_with("--")
        || rest.starts_with("\\|");
    (length > 0 && !is_structure).then_some(Value {
        place: start..start + length,
        is_quoted: false,
    })
}

/// A password may hold `&` or `;`, so those end it only before a blank or the next `name=`.
fn bare_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let starts_ascii = bytes.first().is_some_and(u8::is_ascii);
    let mut end = 0;
    while let Some(&byte) = bytes.get(end) {
        let ends = match byte {
            b'"' | b'\'' | b'`' => true,
            b'<' => bytes.get(end + 1) == Some(&b'/'),
            b'\\' => matches!(bytes.get(end + 1), Some(b'"' | b'n' | b'r' | b'|' | b'\n')),
            b';' | b'&' | b',' | b'|' => {
                let next = past(rest, end + 1, |byte| is_word_byte(byte) || byte == b' ');
                !bytes
                    .get(end + 1)
                    .is_some_and(|next| next.is_ascii_graphic() && !b"&|\"'".contains(next))
                    || (next > end + 1
                        && bytes.get(next) == Some(&b'=')
                        && (byte == b';' || !rest[end..next].contains(' ')))
            }
            _ => byte.is_ascii_whitespace() || (starts_ascii && !byte.is_ascii()),
        };
        if ends {
            break;
        }
        end += 1;
    }
    let mut value = rest[..end].trim_end_matches('.');
    for (open, close) in [('(', ')'), ('{', '}'), ('[', ']'), ('(', ')')] {
        if !value.contains(open) {
            value = value.trim_end_matches(close);
        }
    }
    value.len()
}
