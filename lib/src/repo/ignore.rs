//! Git's ignore rules: the user's file, `info/exclude`, and a `.gitignore` in each folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

use super::config::Config;
use super::{Repo, join, read};

/// The rules in force in one folder. A file of rules is read when a name first needs it.
pub(super) struct IgnoreRules {
    /// Those of the folder above, which rank lower.
    outer: Option<Arc<Self>>,
    file: PathBuf,
    /// How much of a path is the folder of these rules, with its slash.
    base: usize,
    /// Git follows no link to a `.gitignore`.
    is_in_tree: bool,
    case: Case,
    patterns: OnceLock<Vec<Pattern>>,
}

impl IgnoreRules {
    /// The rules in force at the top of the work tree.
    pub fn of(repo: &Repo, config: &Config) -> Arc<Self> {
        let case = config.case();
        let add = |outer, file, is_in_tree| {
            Arc::new(Self {
                outer,
                file,
                base: 0,
                is_in_tree,
                case,
                patterns: OnceLock::new(),
            })
        };
        let global = config.users_file("core.excludesFile", "ignore", &repo.root);
        let global = global.map(|file| add(None, file, false));
        let private = add(global, repo.common_dir.join("info/exclude"), false);
        add(Some(private), repo.root.join(".gitignore"), true)
    }

    /// The rules in force in `folder`. No folder between it and that of these rules may have a
    /// `.gitignore`.
    pub fn enter(self: &Arc<Self>, root: &Path, folder: &[u8]) -> Arc<Self> {
        Arc::new(Self {
            outer: Some(Arc::clone(self)),
            file: join(root, folder).join(".gitignore"),
            base: folder.len() + 1,
            is_in_tree: true,
            case: self.case,
            patterns: OnceLock::new(),
        })
    }

    /// Whether a name in this folder is ignored. The folder itself is taken not to be.
    pub fn ignores(&self, path: &[u8], is_dir: bool) -> bool {
        let mut levels = std::iter::successors(Some(self), |rules| rules.outer.as_deref());
        let last_match = levels.find_map(|rules| {
            let path = path[rules.base..].as_bstr();
            let name = path.rfind_byte(b'/').map(|slash| slash + 1);
            rules.patterns().iter().rev().find(|pattern| {
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path(path, name, Some(is_dir), self.case, mode)
            })
        });
        last_match.is_some_and(|pattern| !pattern.is_negative())
    }

    /// Whether a path is ignored, itself or through a folder above it. Call it on the root's rules.
    pub fn ignores_path(mut self: Arc<Self>, path: &[u8], is_dir: bool) -> bool {
        let root = self.file.with_file_name("");
        for slash in path.find_iter("/") {
            if self.ignores(&path[..slash], true) {
                return true;
            }
            self = self.enter(&root, &path[..slash]);
        }
        !path.is_empty() && self.ignores(path, is_dir)
    }

    fn patterns(&self) -> &[Pattern] {
        self.patterns.get_or_init(|| {
            if self.is_in_tree && !fs::symlink_metadata(&self.file).is_ok_and(|it| it.is_file()) {
                return Vec::new();
            }
            let text = read(&self.file).unwrap_or_default();
            let lines = gix_ignore::parse(&text, false);
            lines.map(|(pattern, ..)| pattern).collect()
        })
    }
}
