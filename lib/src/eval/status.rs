//! Whether a command succeeds or a condition holds, as far as that is known beforehand.

use std::ops::Not;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Sure(bool),
    /// By the hook's own environment or the disk, which the shell may see otherwise.
    Likely(bool),
    Unknown,
}

impl Status {
    pub const YES: Self = Self::Sure(true);
    pub const NO: Self = Self::Sure(false);

    /// Whether what depends on it is left out.
    pub fn is_no(self) -> bool {
        matches!(self, Self::Sure(false) | Self::Likely(false))
    }

    /// Whether the branches after one with this condition are reached. One that is left out on a
    /// guess is a gap already, so they need not be in doubt as well.
    pub fn passes_on(self) -> Self {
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
