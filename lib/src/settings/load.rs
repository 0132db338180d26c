//! Reads the two settings files and joins them.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{Section, Settings, document, trust};
use crate::files;
use crate::project::{Project, SETTINGS_FILE};
use crate::state::Store;

/// The user's settings, relative to the Tenter home.
pub const USER_FILE: &str = "config.toml";
const SIZE_LIMIT: u64 = 256 << 10;

#[derive(Default)]
pub struct Loaded {
    pub settings: Settings,
    /// Files that were left out, whole.
    pub problems: Vec<Problem>,
    /// Project values that have no effect until `tenter trust`.
    pub awaiting_trust: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
        }
        write!(out, ": {}", self.cause)
    }
}

pub fn load(tenter_home: Option<&Path>, project: Option<&Project>) -> Loaded {
    let mut problems = Vec::new();
    let mut read = |file: &Path| {
        read_file(file).unwrap_or_else(|problem| {
            problems.push(problem);
            None
        })
    };
    let user_file = tenter_home.map(|home| home.join(USER_FILE));
    let mut settings = user_file.as_deref().and_then(&mut read).unwrap_or_default();
    let mut awaiting_trust = Vec::new();
    if let Some(project) = project
        && let file = project.root.join(SETTINGS_FILE)
        && file.is_absolute()
        && Some(&file) != user_file.as_ref()
        && let Some(own) = read(&file)
    {
        awaiting_trust = own.needing_trust(&settings);
        if let Some(home) = tenter_home.filter(|_| !awaiting_trust.is_empty()) {
            let accepted = trust::accepted(&Store::in_home(home), project);
            awaiting_trust.retain(|line| !accepted.contains(line));
        }
        settings = settings.with_project(own, awaiting_trust.is_empty());
    }
    Loaded {
        settings,
        problems,
        awaiting_trust,
    }
}

/// One settings file by itself. `None` if there is no such file.
pub fn read_file(file: &Path) -> Result<Option<Settings>, Problem> {
    let problem = |line, cause: &dyn fmt::Display| Problem {
        file: file.into(),
        line,
        cause: cause.to_string(),
    };
    let Some(text) = files::read_text(file, SIZE_LIMIT).map_err(|error| problem(None, &error))?
    else {
        return Ok(None);
    };
    document::read(&text).map(Some).map_err(|error| {
        let before = error.offset.and_then(|offset| text.get(..offset));
        problem(before.map(|text| text.split('\n').count()), &error)
    })
}
