//! SQL as statements of words, without its comments and the content of its strings.

use super::cursor::{Cursor, is_name_byte};

/// Words and symbols by statement. A string is one token, with its opening quote.
pub fn statements(text: &str) -> Vec<Vec<&str>> {
    let mut c = Cursor::new(text, 0);
    let (mut statements, mut tokens) = (Vec::new(), Vec::new());
    while let Some(byte) = c.peek() {
        let start = c.at;
        match byte {
            b'-' if c.sees("--") => _ = c.take_until(b'\n'),
            b'#' if c.sees("# ") => _ = c.take_until(b'\n'),
            b'/' if c.eat("/*") => _ = c.take_through("*/"),
            // A client's own command, such as `\c shop` or `.mode csv`, ends with its line.
            b'\\' | b'.' if tokens.is_empty() => _ = c.take_while(|b| !matches!(b, b'\n' | b';')),
            b'\'' | b'"' | b'`' => {
                let quote = c.bump();
                let length = 1 + c.take_through(quote).len();
                tokens.push(&text[start..start + length]);
            }
            _ if is_name_byte(byte) => tokens.push(c.take_while(|b| is_name_byte(b) || b == b'.')),
            _ if byte.is_ascii_whitespace() => c.at += 1,
            _ => tokens.push(c.bump()),
        }
        if tokens
            .pop_if(|token| *token == ";" || token.eq_ignore_ascii_case("go"))
            .is_some()
        {
            statements.push(std::mem::take(&mut tokens));
        }
    }
    statements.push(tokens);
    statements
}
