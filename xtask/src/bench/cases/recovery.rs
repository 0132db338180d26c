//! The rows of recovery.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
