//! The tokens that Python, JavaScript, Ruby, Perl and PHP have in common: enough to tell a call
//! from a comment or a string that mentions one.

use super::cursor::{Cursor, is_name_byte};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    /// Ruby, Perl and PHP, where backticks run a command and calls may lack brackets.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A string as written, and whether `{name}` in it is replaced.
    Text(&'a str, bool),
    Command(&'a str),
    /// A line end outside brackets is a `;`.
    Symbol(u8),
}

/// The line that a token is on, and how far that line is indented.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub indent: usize,
}

pub fn tokens(text: &str, language: Language) -> Vec<Token<'_>> {
    placed_tokens(text, language).0
}

pub fn placed_tokens(text: &str, language: Language) -> (Vec<Token<'_>>, Vec<Position>) {
    let mut c = Cursor::new(text, 0);
    let (mut tokens, mut open) = (Vec::new(), 0_usize);
    let (mut positions, mut position) = (Vec::new(), Position { line: 0, indent: 0 });
    while let Some(byte) = c.peek() {
        if c.at == 0 || text.as_bytes()[c.at - 1] == b'\n' {
            let indent = c
                .rest()
                .bytes()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count();
            position = Position {
                line: c.line(),
                indent,
            };
        }
        match byte {
            b'#' if language != Language::JavaScript => _ = c.take_until(b'\n'),
            b'/' if language != Language::Python && c.sees("//") => _ = c.take_until(b'\n'),
            b'/' if language == Language::JavaScript && c.eat("/*") => _ = c.take_through("*/"),
            b'\'' | b'"' | b'`' => {
                let prefix = tokens.pop_if(|token| {
                    matches!(token, Token::Name("f" | "r" | "b" | "rb" | "rf" | "fr"))
                });
                let formats =
                    byte == b'`' || matches!(prefix, Some(Token::Name(name)) if name.contains('f'));
                let text = string(&mut c, language);
                tokens.push(match (byte, language) {
                    (b'`', Language::Other) => Token::Command(text),
                    _ => Token::Text(text, formats || (byte, language) == (b'"', Language::Other)),
                });
            }
            _ if is_name_byte(byte) || byte == b'$' => {
                tokens.push(Token::Name(c.take_while(|b| is_name_byte(b) || b == b'$')))
            }
            _ => {
                c.bump();
                match byte {
                    b'(' | b'[' => open += 1,
                    b')' | b']' => open = open.saturating_sub(1),
                    _ => {}
                }
                if byte == b'\n' && open == 0 {
                    tokens.push(Token::Symbol(b';'));
                } else if !byte.is_ascii_whitespace() {
                    tokens.push(Token::Symbol(byte));
                }
            }
        }
        positions.resize(tokens.len(), position);
    }
    (tokens, positions)
}

fn string<'a>(c: &mut Cursor<'a>, language: Language) -> &'a str {
    let triple = c.eat_any("''' \"\"\"");
    let quote = triple.unwrap_or_else(|| c.bump());
    let one_line = triple.is_none() && quote != "`" && language != Language::Other;
    let (start, first) = (c.at, quote.as_bytes()[0]);
    loop {
        c.take_while(|byte| byte != first && byte != b'\\' && !(one_line && byte == b'\n'));
        let end = c.at;
        if c.eat(quote) || matches!(c.peek(), None | Some(b'\n')) {
            return &c.text[start..end];
        }
        c.eat("\\");
        c.bump();
    }
}
