//! Chooses the lines that fit a budget of tokens, the most important first.

/// Leaves other features a little of the 9,900 bytes that a hook may inject.
const MOST_BYTES: usize = 9_000;
/// Enough for the goal, the task in progress and the last error.
const LEAST_BYTES: usize = 2_500;
/// Sizes are in sevenths of a token: ASCII text runs at about 3.5 characters a token, and a
/// Chinese character, like most others beyond ASCII, is about one.
const TOKEN: usize = 7;
const ASCII: usize = 2;

/// Room for text, in tokens and in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    size: usize,
    bytes: usize,
}

impl Budget {
    pub const UNLIMITED: Self = Self {
        size: usize::MAX,
        bytes: usize::MAX,
    };

    pub(crate) fn of_tokens(tokens: usize) -> Self {
        Self {
            size: tokens * TOKEN,
            bytes: MOST_BYTES,
        }
    }

    /// Reserves `bytes` for another text, unless too little would be left for the checkpoint.
    pub fn beside(mut self, bytes: usize) -> Self {
        if bytes + LEAST_BYTES <= self.bytes {
            self.bytes -= bytes;
        }
        self
    }

    pub(crate) fn is_limited(self) -> bool {
        self.bytes <= MOST_BYTES
    }

    /// How many bytes of a text like this one make this share of what is left.
    pub(crate) fn share(self, text: &str, percent: usize) -> usize {
        let by_size =
            (self.size / 100 * percent).saturating_mul(text.len().max(1)) / size(text).max(1);
        by_size.min(self.bytes / 100 * percent)
    }

    /// Takes the room for a line, if there is enough.
    pub(crate) fn spend(&mut self, line: &str) -> bool {
        let left = self
            .size
            .checked_sub(size(line) + ASCII)
            .zip(self.bytes.checked_sub(line.len() + 1));
        left.inspect(|&(size, bytes)| *self = Self { size, bytes })
            .is_some()
    }
}

fn size(text: &str) -> usize {
    if text.is_ascii() {
        return text.len() * ASCII;
    }
    text.chars()
        .map(|c| if c.is_ascii() { ASCII } else { TOKEN })
        .sum()
}
