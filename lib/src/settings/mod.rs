//! The user's and the project's `config.toml`.

mod document;
pub mod guard;
mod load;
pub mod memory;
pub mod paths;
mod problem;
pub mod recovery;
pub mod skills;
pub mod trust;
pub mod workflow;

use std::path::Path;

use serde::Deserialize;

use self::guard::GuardSettings;
pub use self::load::{Loaded, USER_FILE, load, read_file};
use self::memory::MemorySettings;
pub use self::problem::Problem;
use self::recovery::RecoverySettings;
use self::skills::SkillSettings;
use self::workflow::WorkflowSettings;

/// One field per table of the file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub guard: GuardSettings,
    pub workflow: WorkflowSettings,
    pub recovery: RecoverySettings,
    pub memory: MemorySettings,
    pub skills: SkillSettings,
}

/// Where a copy of the settings was read.
pub struct Origin<'a> {
    pub file: &'a Path,
    /// The project folder whose file it is; `None` for the user's.
    pub folder: Option<&'a Path>,
}

/// One table of the settings file, and how a project's copy of it joins the user's.
pub trait Section: Default {
    /// Called on each file's copy, before it is joined with any other.
    fn set_origin(&mut self, _: &Origin) {}

    /// What in a project's copy waits for `tenter trust`, one readable line per value
    /// (`guard.free_paths = "scratch"`). Trust is bound to these lines.
    fn needing_trust(&self, user: &Self) -> Vec<String>;

    /// The user's settings with the project's on top. Without trust, nothing that
    /// [`Section::needing_trust`] lists may take effect.
    fn with_project(self, project: Self, trusted: bool) -> Self;
}

impl Section for Settings {
    fn set_origin(&mut self, origin: &Origin) {
        self.guard.set_origin(origin);
    }

    #[inline(never)]
    fn needing_trust(&self, user: &Self) -> Vec<String> {
        [
            self.guard.needing_trust(&user.guard),
            self.workflow.needing_trust(&user.workflow),
            self.memory.needing_trust(&user.memory),
            self.skills.needing_trust(&user.skills),
        ]
        .concat()
    }

    #[inline(never)]
    fn with_project(self, project: Self, trusted: bool) -> Self {
        Self {
            guard: self.guard.with_project(project.guard, trusted),
            workflow: self.workflow.with_project(project.workflow, trusted),
            recovery: self.recovery.with_project(project.recovery, trusted),
            memory: self.memory.with_project(project.memory, trusted),
            skills: self.skills.with_project(project.skills, trusted),
        }
    }
}
