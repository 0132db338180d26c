//! The secrets that are really set, in the environment and in the project's secret files. These
//! are found wherever they stand, with no name or shape to go by.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use once_cell::unsync::OnceCell;

use super::looks::{is_issued, is_place, is_placeholder};
use super::{Found, in_list, is_secret_name, scan};
use crate::environment::Environment;
use crate::{files, repo};

const SECRET_FILES: &str = ".envrc .dev.vars .npmrc .pypirc .netrc .pgpass .secrets credentials.json secrets.json \
    secrets.yml secrets.yaml secrets.toml local.settings.json master.key database.yml";
/// Folders of a project that hold such files too.
const SECRET_FOLDERS: &str = "config .streamlit";
const TEMPLATES: &str = "example sample template dist defaults";
const LARGEST_FILE: u64 = 64 << 10;
const MOST_FILES: usize = 24;
const MOST_ENTRIES: usize = 2000;
const MOST_VALUES: usize = 500;

#[derive(Debug)]
pub struct KnownValues {
    env: Environment,
    folders: Vec<PathBuf>,
    values: OnceCell<Vec<String>>,
}

impl KnownValues {
    pub fn new(env: Environment, folders: Vec<PathBuf>) -> Self {
        let values = OnceCell::new();
        Self {
            env,
            folders,
            values,
        }
    }

    pub fn find(&self, text: &str, found: &mut Found) {
        // Most commands have no word that could be one, and then nothing is read.
        if !is_distinctive(text) {
            return;
        }
        for value in self.values.get_or_init(|| self.gather()) {
            let places = text.match_indices(value.as_str());
            found.extend(places.map(|(start, _)| start..start + value.len()));
        }
    }

    fn gather(&self) -> Vec<String> {
        let mut values = Vec::new();
        for (name, value) in self.env.vars() {
            if is_secret_name(&name) && !is_place(&value) {
                values.push(value);
            } else if value.contains("://") && value.contains('@') {
                values.extend(secrets_of(&value));
            }
        }
        let mut paths = Vec::new();
        for folder in &self.folders {
            list_secret_files(folder, true, &mut paths);
        }
        for path in paths.iter().take(MOST_FILES) {
            if let Ok(Some(text)) = files::read_decoded(path, LARGEST_FILE) {
                values.extend(secrets_of(&text));
                // In such a file, a random value is a secret under any name, or none.
                let ends = text
                    .lines()
                    .filter_map(|line| line.trim().rsplit([' ', '=', ':']).next());
                let ends = ends.map(|value| value.trim_matches(['"', '\'', ',']));
                values.extend(
                    ends.filter(|value| value.len() >= 16 && is_issued(value))
                        .map(String::from),
                );
            }
        }
        // Masking `postgres` or `changeme` everywhere would hide more than it protects.
        values.retain(|value| is_distinctive(value) && !is_placeholder(value));
        values.truncate(MOST_VALUES);
        values
    }
}

fn secrets_of(text: &str) -> impl Iterator<Item = String> {
    let places = scan::secrets(text).into_iter();
    places.map(|place| text[place].to_owned())
}

fn list_secret_files(folder: &Path, is_top: bool, paths: &mut Vec<PathBuf>) {
    let mut entries = 0;
    // A folder that cannot be listed has none.
    let _ = repo::for_each_name(folder, |name| {
        entries += 1;
        if entries > MOST_ENTRIES {
            return ControlFlow::Break(());
        }
        let name = str::from_utf8(name).unwrap_or_default();
        let extension = name.rsplit('.').next().unwrap_or_default();
        let is_env = name.starts_with(".env.")
            || (name.contains('.') && matches!(extension, "env" | "tfvars"));
        if (is_env && !in_list(TEMPLATES, extension)) || in_list(SECRET_FILES, name) {
            paths.push(folder.join(name));
        } else if is_top && in_list(SECRET_FOLDERS, name) {
            list_secret_files(&folder.join(name), false, paths);
        }
        ControlFlow::Continue(())
    });
}

/// Whether the text has a run between blanks and slashes that is long, or more than a lower-case
/// word. If a value passes this test, so does any text that contains it.
fn is_distinctive(text: &str) -> bool {
    let (mut length, mut is_mixed) = (0, false);
    text.bytes().any(|byte| {
        if byte.is_ascii_whitespace() || byte == b'/' {
            (length, is_mixed) = (0, false);
            return false;
        }
        is_mixed |= !(byte.is_ascii_lowercase() || b"-_.\"'".contains(&byte));
        length += 1;
        length >= if is_mixed { 6 } else { 12 }
    })
}
