//! Where a line's words and operators stand, for readers that must point into its text.

use std::ops::Range;

use super::Parser;

/// Each word as it is written, with its quotes, and each byte of an operator or line end.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut parser = Parser::new(text, 0);
    std::iter::from_fn(move || {
        parser.blanks();
        parser.c.peek()?;
        let start = parser.c.at;
        parser.word();
        if parser.c.at == start {
            parser.c.bump();
        }
        Some(start..parser.c.at)
    })
}
