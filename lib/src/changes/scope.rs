//! Which files a call could change, from its analysis.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FilePath;
use crate::effects::{Analysis, Certainty, Effect, FileRef, GitOp};
use crate::repo::{self, GitEnv, Next, Repo};
use crate::world::World;

/// The most directory entries read to expand one pattern.
const MOST_GLOB_NAMES: usize = 10_000;

/// The places that a snapshot covers. Each list is sorted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// Projects in which any file may change.
    pub projects: Vec<FilePath>,
    /// Files and folders that the call names.
    pub named: Vec<FilePath>,
    /// Folders that may be deleted along with their `.git`, so that git's copy of a file is not
    /// safe.
    pub removed: Vec<FilePath>,
    /// Repositories of which only branches or stashes may change.
    pub repositories: Vec<FilePath>,
}

impl Scope {
    pub fn of(analysis: &Analysis, world: &World) -> Self {
        let mut scope = Self::default();
        if analysis.is_read_only() {
            return scope;
        }
        let is_open = analysis.may_change_other_files();
        let mut folders = Vec::new();
        for effect in analysis.local_effects() {
            scope.add(effect);
            match effect {
                Effect::Git { repo, op } if op.changes_work_tree() => folders.extend(exact(repo)),
                _ => {}
            }
        }
        if is_open {
            let git = super::git_env(&world.env);
            scope.projects.extend(Self::project(world));
            folders.extend(world.cwd().map(Path::new));
            let gaps = analysis.gaps.iter();
            folders.extend(gaps.filter_map(|gap| gap.folder.as_deref().map(Path::new)));
            folders.sort_unstable();
            folders.dedup();
            // Another folder counts only if git marks it as a project.
            let roots = folders.iter().filter_map(|folder| work_tree(folder, &git));
            scope.projects.extend(roots);
        }
        scope.tidy(world);
        scope
    }

    /// The folder that a scan of "the project" covers: the whole checkout, also in a monorepo.
    pub fn project(world: &World) -> Option<FilePath> {
        let project = world.project()?;
        let root = project.checkout.as_ref().unwrap_or(&project.root);
        root.is_absolute().then(|| FilePath::resolve(root))
    }

    pub fn is_empty(&self) -> bool {
        self.projects.is_empty() && self.named.is_empty() && self.repositories.is_empty()
    }

    pub fn names(&self, path: &FilePath) -> bool {
        let is_named = |path: &FilePath| self.named.binary_search(path).is_ok();
        is_named(path) || path.folders().any(|folder| is_named(&folder))
    }

    /// The existing paths that `file` names or matches; none if it is not known well enough.
    pub(crate) fn expand(file: &FileRef) -> Vec<FilePath> {
        match file.certainty {
            Certainty::Exact => exact(file)
                .map(FilePath::resolve_folders)
                .into_iter()
                .collect(),
            Certainty::Glob => matching(&file.path),
            Certainty::SomeOf | Certainty::Anywhere => Vec::new(),
        }
    }

    fn add(&mut self, effect: &Effect) {
        let paths = effect.changed_file().map(Self::expand).unwrap_or_default();
        match effect {
            // These follow a symbolic link, so its target may change too.
            Effect::Write { .. } | Effect::Permissions { .. } => {
                let links = paths
                    .iter()
                    .map(FilePath::to_path)
                    .filter(|it| it.is_symlink());
                let targets =
                    links.map(|link| FilePath::resolve(&crate::files::link_target(&link)));
                self.named.extend(targets);
            }
            Effect::Delete { .. } => self.removed.extend(paths.iter().cloned()),
            Effect::Sql {
                file: Some(file), ..
            } => self.named.extend(Self::expand(file)),
            Effect::Git { repo, op } => match op {
                GitOp::RemoveWorktree { folder, .. } => self.named.extend(Self::expand(folder)),
                GitOp::Clean {
                    repositories: true, ..
                } => {
                    self.named.extend(Self::expand(repo));
                    self.removed
                        .extend(Self::expand(repo).iter().map(|it| it.join(b"*")));
                }
                GitOp::DeleteBranch(_) | GitOp::DropStash(_) | GitOp::DeleteRef(_) => {
                    self.repositories.extend(Self::expand(repo));
                }
                _ => {}
            },
            _ => {}
        }
        self.named.extend(paths);
    }

    /// Whether the call may remove the git folder of the repository at `root`. A last name of `*`
    /// stands for all that lies inside a folder.
    pub(super) fn removes(&self, git_folder: &FilePath, root: &FilePath) -> bool {
        self.removed
            .iter()
            .any(|removed| match removed.folders().next() {
                Some(folder) if removed.name() == b"*" => {
                    *root != folder && root.is_within(&folder) && git_folder.is_within(root)
                }
                _ => git_folder.is_within(removed) && root.is_within(removed),
            })
    }

    fn tidy(&mut self, world: &World) {
        let is_folder = |path: &FilePath| path.to_path().is_dir();
        if !self.projects.is_empty() || self.named.iter().any(is_folder) {
            // The home and temp folders are too large to scan, and are not projects.
            let temps = super::temp_folders(&world.env);
            let home = world.env.user_home().map(|home| FilePath::resolve(&home));
            let is_too_broad = |path: &FilePath| {
                temps.contains(path) || home.as_ref().is_some_and(|home| home.is_within(path))
            };
            self.projects.retain(|path| !is_too_broad(path));
            self.named.retain(|path| !is_too_broad(path));
        }
        let is_virtual = |path: &FilePath| {
            let path = path.as_bytes();
            ["/dev/", "/proc/", "/sys/"]
                .iter()
                .any(|top| path.starts_with(top.as_bytes()))
                && !path.starts_with(b"/dev/shm/")
        };
        self.named
            .retain(|path| !path.is_in_git_folder() && !is_virtual(path));
        for list in [
            &mut self.projects,
            &mut self.named,
            &mut self.removed,
            &mut self.repositories,
        ] {
            list.sort_unstable();
            list.dedup();
        }
    }
}

/// The path, if it is exact and absolute on this platform (`C:/x` is not, on Linux).
fn exact(file: &FileRef) -> Option<&Path> {
    Some(Path::new(&file.path)).filter(|path| file.is_exact() && path.is_absolute())
}

fn work_tree(folder: &Path, git: &GitEnv) -> Option<FilePath> {
    let repo = Repo::discover(folder, git).filter(|_| folder.is_absolute())?;
    Some(FilePath::resolve(repo.root()))
}

fn matching(pattern: &str) -> Vec<FilePath> {
    let fixed = &pattern[..pattern.find(['*', '?', '[']).unwrap_or(pattern.len())];
    let (folder, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let mut mode = gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
    mode.set(gix_glob::wildmatch::Mode::IGNORE_CASE, cfg!(windows));
    let matches_pattern =
        |pattern: &str, path: &str| gix_glob::wildmatch(pattern.into(), path.into(), mode);
    let mut found = Vec::new();
    if !Path::new(folder).is_absolute() {
        return found;
    }
    let real_folder = FilePath::resolve(folder.as_ref());
    repo::walk(&real_folder.to_path(), MOST_GLOB_NAMES, |entry| {
        if matches_pattern(rest, entry.relative) {
            found.push(FilePath::of_real(entry.path));
            return Next::SkipFolder;
        }
        let start = rest.match_indices('/').nth(entry.depth - 1);
        let may_hold_one = if rest.contains("**") {
            entry.name != ".git"
                && !repo::is_surely_regenerable(entry.path, entry.file_type.is_dir())
        } else {
            start.is_some_and(|(slash, _)| matches_pattern(&rest[..slash], entry.relative))
        };
        if may_hold_one {
            Next::Continue
        } else {
            Next::SkipFolder
        }
    });
    found
}
