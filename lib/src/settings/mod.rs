//! The user's and the project's `config.toml`.

pub mod guard;

/// One table of the settings file, and how a project's copy of it joins the user's.
pub trait Section: Default {
    /// What in a project's copy waits for `tenter trust`, one readable line per value
    /// (`guard.free_paths = "scratch"`). Trust is bound to these lines.
    fn needing_trust(&self, user: &Self) -> Vec<String>;

    /// The user's settings with the project's on top. Without trust, nothing that
    /// [`Section::needing_trust`] lists may take effect.
    fn with_project(self, project: Self, trusted: bool) -> Self;
}
