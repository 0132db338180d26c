//! Which project an event belongs to, found without running git.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::{self, without_dots};

/// The project's settings, relative to its root.
pub const SETTINGS_FILE: &str = ".tenter/config.toml";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// In the payload's style, which need not be this platform's.
    pub root: PathBuf,
    /// The root of the work tree, which is above `root` for a package with settings of its own.
    pub checkout: Option<PathBuf>,
    /// The folders above `root` whose settings also hold, outermost first. Some may have none.
    pub outer_folders: Vec<PathBuf>,
    /// Git's folder that all worktrees of the repository share.
    pub git_dir: Option<PathBuf>,
    pub linked_worktree: bool,
}

impl Project {
    /// The agent's `cd` moves `cwd` about, so the folder that the session started in wins,
    /// unless the agent has gone into a worktree of the same repository.
    pub fn find(cwd: Option<&str>, start_dir: Option<&str>, home: Option<&Path>) -> Option<Self> {
        let started = Self::around(Path::new(start_dir.or(cwd)?), home);
        let moved = cwd.filter(|cwd| start_dir.is_some_and(|start| start != *cwd));
        let worktree = moved
            .map(|cwd| Self::around(Path::new(cwd), home))
            .filter(|there| there.linked_worktree && there.git_dir == started.git_dir);
        Some(worktree.unwrap_or(started))
    }

    /// The nearest folder with settings or a checkout; else `start` itself.
    /// The home is passed over: its `.tenter` is the user's, and its `.git` is for dotfiles.
    fn around(start: &Path, home: Option<&Path>) -> Self {
        // Innermost first.
        let mut folders = Vec::new();
        let (mut checkout, mut linked_worktree) = (None, false);
        for folder in start
            .ancestors()
            .take_while(|folder| folder.is_absolute() && Some(*folder) != home)
        {
            match Checkout::at(folder) {
                Some(Checkout::Submodule(git_dir)) => checkout = Some((folder, git_dir)),
                Some(Checkout::Main(git_dir)) => {
                    checkout = Some((folder, git_dir));
                    folders.push(folder);
                    break;
                }
                Some(Checkout::Linked(git_dir)) => {
                    (checkout, linked_worktree) = (Some((folder, git_dir)), true);
                    folders.push(folder);
                    break;
                }
                None => {}
            }
            if folder.join(SETTINGS_FILE).exists() {
                folders.push(folder);
            }
        }
        let (checkout, git_dir) = checkout.unzip();
        Self {
            root: folders
                .first()
                .copied()
                .or(checkout)
                .unwrap_or(start)
                .into(),
            checkout: checkout.map(Into::into),
            outer_folders: folders.iter().skip(1).rev().map(Into::into).collect(),
            git_dir,
            linked_worktree,
        }
    }

    /// The folders whose settings hold, outermost first.
    pub(crate) fn settings_folders(&self) -> impl Iterator<Item = &Path> {
        let folders = self.outer_folders.iter().chain([&self.root]);
        folders.map(PathBuf::as_path)
    }

    /// The same for every worktree of a repository, however its path is spelled.
    pub(crate) fn repository(&self) -> PathBuf {
        let path = self.git_dir.as_ref().unwrap_or(&self.root);
        files::real_path(path).unwrap_or_else(|_| path.clone())
    }
}

enum Checkout {
    Main(PathBuf),
    Linked(PathBuf),
    /// Or a checkout whose git folder was put elsewhere, which looks the same.
    Submodule(PathBuf),
}

impl Checkout {
    fn at(folder: &Path) -> Option<Self> {
        let dot_git = folder.join(".git");
        if fs::metadata(&dot_git).ok()?.is_dir() {
            return Some(Self::Main(dot_git));
        }
        let line = |path: &Path| files::read_text(path, 4096).ok().flatten();
        let own = folder.join(line(&dot_git)?.strip_prefix("gitdir:")?.trim());
        Some(match line(&own.join("commondir")) {
            Some(common) => Self::Linked(without_dots(&own.join(common.trim()))),
            None => Self::Submodule(without_dots(&own)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Home(tempfile::TempDir);

    impl Home {
        fn with(files: &[(&str, &str)]) -> Self {
            let home = tempfile::tempdir().unwrap();
            for (name, text) in files {
                let path = home.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            Self(home)
        }

        fn find(&self, cwd: &str, start_dir: Option<&str>) -> Project {
            let path = |name| self.0.path().join(name).display().to_string();
            Project::find(
                Some(&path(cwd)),
                start_dir.map(path).as_deref(),
                Some(self.0.path()),
            )
            .unwrap()
        }
    }

    #[test]
    fn the_root_is_the_checkout_around_the_working_directory() {
        let home = Home::with(&[
            ("app/.git/HEAD", ""),
            ("app/lib/.git", "gitdir: ../.git/modules/lib"),
        ]);
        assert!(home.find("app/src/deep", None).root.ends_with("app"));
        assert!(
            home.find("app/lib", None).root.ends_with("app"),
            "a submodule belongs to its parent"
        );
        assert!(home.find("elsewhere", Some("app")).root.ends_with("app"));
    }

    #[test]
    fn the_home_is_never_found_as_a_project() {
        let home = Home::with(&[(".git/HEAD", ""), (SETTINGS_FILE, "")]);
        assert!(home.find("notes", None).root.ends_with("notes"));
    }

    #[test]
    fn settings_mark_a_project_inside_a_larger_checkout() {
        let home = Home::with(&[("all/.git/HEAD", ""), ("all/web/.tenter/config.toml", "")]);
        assert!(home.find("all/web/src", None).root.ends_with("web"));
    }

    #[test]
    fn a_worktree_is_its_own_project_in_the_same_repository() {
        let home = Home::with(&[
            ("app/.git/worktrees/fix/commondir", "../..\n"),
            ("fix/.git", "gitdir: ../app/.git/worktrees/fix\n"),
        ]);
        let worktree = home.find("fix", Some("app"));
        assert!(worktree.linked_worktree && worktree.root.ends_with("fix"));
        assert_eq!(worktree.repository(), home.find("app", None).repository());
    }
}
