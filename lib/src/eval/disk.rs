//! All that the evaluator may learn about this machine.

use crate::programs::{FileKind, GitQuestion};

/// Paths are resolved. Nothing here changes anything.
pub trait Disk {
    /// `None` where it cannot be told, as for a path in another system's style.
    fn kind(&self, path: &str) -> Option<FileKind>;
    /// Where a path leads, if links make that another.
    fn real_path(&self, path: &str) -> Option<String>;
    /// The existing paths that a pattern names, or some of them if they are very many.
    fn expand(&self, pattern: &str) -> Vec<String>;
    /// A script's text. `None` for a file that is absent, large, secret or not text.
    fn text(&self, path: &str) -> Option<String>;
    fn variable(&self, name: &str) -> Inherited;
    fn git(&self, folder: &str, question: GitQuestion) -> Option<String>;
}

/// A variable of the hook's environment, which is much like the shell's.
pub enum Inherited {
    Unset,
    Path(String),
    /// Set, but not to a path. Its value is withheld, so that no secret can reach a message.
    Hidden,
}
