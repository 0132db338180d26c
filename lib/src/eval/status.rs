//! Whether a command succeeds or a condition holds, as far as that is known beforehand.

use std::ops::Not;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Sure(bool),
    /// Judged from the hook's environment or the disk, which may differ from what the shell sees.
    Likely(bool),
    Unknown,
}

impl Status {
    pub const YES: Self = Self::Sure(true);
    pub const NO: Self = Self::Sure(false);

    /// Whether the code that depends on this condition is skipped.
    pub fn is_no(self) -> bool {
        matches!(self, Self::Sure(false) | Self::Likely(false))
    }

    /// Whether the `else` of a branch with this condition runs. Skipping a branch on a guess
    /// already records a gap, so its `else` counts as sure.
    pub fn else_status(self) -> Self {
        if self.is_no() { Self::YES } else { !self }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::NO, _) | (_, Self::NO) => Self::NO,
            (Self::YES, other) | (other, Self::YES) => other,
            (Self::Likely(false), _) | (_, Self::Likely(false)) => Self::Likely(false),
            (Self::Likely(true), other) | (other, Self::Likely(true)) => other,
            _ => Self::Unknown,
        }
    }

    pub fn or(self, other: Self) -> Self {
        !(!self).and(!other)
    }
}

impl Not for Status {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Sure(holds) => Self::Sure(!holds),
            Self::Likely(holds) => Self::Likely(!holds),
            Self::Unknown => Self::Unknown,
        }
    }
}
