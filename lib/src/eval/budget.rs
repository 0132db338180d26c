//! How much work one analysis may do, in bytes handled. Expansion can outgrow any input.

const WHOLE: usize = 48 << 20;
/// Kept back for the commands that follow one too large to judge.
const RESERVE: usize = 1 << 20;
/// What all the scripts and task files of a call may take together.
const FOR_FILES: usize = 8 << 20;
/// The fixed cost of each step, added to the length of its text.
pub const STEP: usize = 16;

pub struct WorkBudget {
    left: usize,
    reserve: usize,
    for_files: usize,
}

impl Default for WorkBudget {
    fn default() -> Self {
        Self {
            left: WHOLE - RESERVE,
            reserve: RESERVE,
            for_files: FOR_FILES,
        }
    }
}

impl WorkBudget {
    pub fn spend(&mut self, bytes: usize) {
        self.left = self.left.saturating_sub(bytes.saturating_add(STEP));
    }

    pub fn is_spent(&self) -> bool {
        self.left == 0
    }

    pub fn borrow_reserve(&mut self) {
        self.left = self.reserve / 2;
        self.reserve -= self.left;
    }

    pub fn return_reserve(&mut self) {
        self.reserve += std::mem::take(&mut self.left);
    }

    /// Switches between the command's own budget and that for files, so that a long script
    /// cannot make the command itself too large.
    pub fn switch_budget(&mut self) {
        std::mem::swap(&mut self.left, &mut self.for_files);
    }
}
