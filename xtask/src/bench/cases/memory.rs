//! The rows of memory.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
