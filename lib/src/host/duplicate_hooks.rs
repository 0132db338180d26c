//! On hosts that run the entries of several config files, only the highest-ranking one handles an
//! event.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files;

/// The kind of config entry that started a hook. The first three are in the order of their rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    User,
    Project,
    /// Written for another host, or for another engine of this one.
    Imported,
    Plugin,
    /// Deployed by an administrator.
    Managed,
}

impl Entry {
    /// The hook's flag that says so.
    pub(crate) fn flag(self) -> Option<&'static str> {
        match self {
            Self::User => None,
            Self::Project => Some("--project"),
            Self::Imported => Some("--imported"),
            Self::Plugin => Some("--plugin"),
            Self::Managed => Some("--managed"),
        }
    }
}

/// Whether a file of a higher rank than `entry` holds entries for `host`.
pub fn has_higher_ranking(
    entry: Entry,
    payload: &Value,
    host: &str,
    user_files: impl IntoIterator<Item = PathBuf>,
    project_file: &str,
) -> bool {
    let in_project = || {
        let folder = [&payload["workspace_roots"][0], &payload["cwd"]]
            .into_iter()
            .find_map(Value::as_str);
        let mut folders = Path::new(folder.unwrap_or_default())
            .ancestors()
            .filter(|folder| folder.is_absolute());
        folders.any(|folder| is_wired(&folder.join(project_file), host))
    };
    user_files.into_iter().any(|file| is_wired(&file, host))
        || (entry == Entry::Imported && in_project())
}

/// Searches the text only, as a hook has no time to parse a config.
fn is_wired(file: &Path, host: &str) -> bool {
    files::read_text(file, 1 << 20).is_ok_and(|text| names_host(&text.unwrap_or_default(), host))
}

/// Whether config text holds `--host HOST`, as one line or as two arguments.
pub fn names_host(text: &str, host: &str) -> bool {
    let mut arguments = text.split("--host").skip(1);
    arguments.any(|rest| {
        rest.trim_start_matches(|c: char| !c.is_alphabetic())
            .starts_with(host)
    })
}
