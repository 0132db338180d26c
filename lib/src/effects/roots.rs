//! The folders that give paths their meaning on one machine.

/// Resolved paths, in the payload's style.
#[derive(Debug, Clone)]
pub struct Roots {
    pub windows: bool,
    pub home: String,
    pub project: String,
    /// The first is where new temp files go.
    pub(crate) temps: Vec<String>,
    /// Whether these paths can be looked up on this machine's disk.
    pub(crate) on_disk: bool,
}

impl Roots {
    /// Stands for a home folder whose name is not known.
    pub(crate) const SOME_HOME: &str = "/home/USER";

    /// A server or a container, of which nothing is known.
    pub(crate) fn remote() -> Self {
        Self {
            windows: false,
            home: Self::SOME_HOME.into(),
            project: "/".into(),
            temps: vec!["/tmp".into()],
            on_disk: false,
        }
    }
}
