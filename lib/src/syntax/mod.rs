//! Parsers. Each accepts any text, goes on after a mistake, and knows nothing of rules.

pub mod bash;
pub(crate) mod cmd;
mod cursor;
pub(crate) mod escapes;
pub mod powershell;
pub(crate) mod script;
pub(crate) mod sql;
pub(crate) mod tree;

/// How deeply constructs and shells may nest.
pub(crate) const MAX_DEPTH: usize = 64;

/// What a parser made of a text.
#[derive(Debug)]
pub struct Parsed<T> {
    pub tree: T,
    /// The real shell would report a syntax error. It may still run the lines before it.
    pub malformed: bool,
    /// Parsing stopped at [`MAX_DEPTH`], so the tree is not the whole text.
    pub(crate) too_deep: bool,
}
