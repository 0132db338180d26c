//! What git knows about a work tree, read without git: which files hold unsaved work.
//!
//! Nothing here writes, takes a lock or starts a process. Returned paths are relative to the root,
//! with `/`. Paths passed in are used as they are: the caller resolves links.

mod attributes;
mod config;
mod folder;
mod history;
mod ignore;
mod index;
mod objects;
mod pathspecs;
mod refs;
mod reftable;
mod regenerable;
mod staged;
mod status;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

pub(crate) use bstr::BString;
use bstr::{ByteSlice, ByteVec};
pub(crate) use gix_hash::ObjectId;

use self::attributes::Attributes;
pub(crate) use self::attributes::Conversion;
use self::config::Config;
pub use self::config::{GitEnv, global_config};
pub(crate) use self::folder::{FileKind, Stat, for_each_name, mix};
use self::history::History;
use self::ignore::IgnoreRules;
pub(crate) use self::index::Index;
pub(crate) use self::objects::{Blob, Objects, TreeChange};
pub use self::pathspecs::Pathspecs;
use self::refs::Refs;
pub(crate) use self::refs::{Head, Stash};
pub(crate) use self::regenerable::{is_junk_file, is_regenerable, is_surely_regenerable};
pub use self::status::{Entry, Ignored, Kind, Query, State};
pub(crate) use self::status::{Status, TrackedOnlyFolders, run_all};
pub use self::walk::{Next, Walked, walk};
use crate::files;

/// No ignore file, config or list of refs that people keep comes near this.
const LARGEST_FILE: u64 = 64 << 20;

/// A work tree. Each part of its git folder is read when first asked for, and only once.
pub struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    env: GitEnv,
    config: OnceLock<Result<Config, String>>,
    index: OnceLock<Result<Index, String>>,
    attributes: OnceLock<Attributes>,
}

impl Repo {
    /// The innermost work tree that holds `path`, which need not exist.
    pub fn discover(path: &Path, env: &GitEnv) -> Option<Self> {
        path.ancestors().find_map(|root| Self::open(root, env))
    }

    /// The work tree whose top is `root`.
    pub fn open(root: &Path, env: &GitEnv) -> Option<Self> {
        let (git_dir, common_dir) = git_dirs(root)?;
        Some(Self {
            root: root.into(),
            git_dir,
            common_dir,
            env: env.clone(),
            config: OnceLock::new(),
            index: OnceLock::new(),
            attributes: OnceLock::new(),
        })
    }

    /// A submodule or a clone inside this work tree.
    pub(crate) fn open_nested(&self, path: &[u8]) -> Option<Self> {
        Self::open(&self.absolute(path), &self.env)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git folder that all worktrees share, with the objects and branches.
    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    pub fn absolute(&self, path: &[u8]) -> PathBuf {
        join(&self.root, path)
    }

    /// `None` outside the work tree. A relative path starts at the root.
    pub fn relative(&self, path: &Path) -> Option<BString> {
        let (root, path) = (without_dots(&self.root), self.root.join(path));
        let path = without_dots(&path);
        let mut parts = path.components();
        let is_inside = root.components().all(|expected| {
            parts.next().is_some_and(|part| {
                let ignores_case = cfg!(any(windows, target_os = "macos"));
                part == expected || ignores_case && part.as_os_str().eq_ignore_ascii_case(expected)
            })
        });
        is_inside.then(|| path_bytes(parts.as_path()))
    }

    /// Fails if the index, the config or a needed object cannot be read.
    pub fn status(&self, query: &Query) -> io::Result<Status> {
        status::of_repo(self, query)
    }

    /// Whether `path` is a tracked file, or a folder with one.
    pub fn is_tracked(&self, path: &Path) -> bool {
        self.locate(path).is_some_and(|(index, path)| {
            index.find(&path).is_some() || !index.below(&path).is_empty()
        })
    }

    pub fn tracked_under(&self, folder: &Path) -> Vec<BString> {
        let Some((index, folder)) = self.locate(folder) else {
            return Vec::new();
        };
        let positions = index.find(&folder).into_iter().chain(index.below(&folder));
        let mut paths: Vec<BString> = positions.map(|at| index.path(at).into()).collect();
        // A conflict has an entry for each side.
        paths.dedup();
        paths
    }

    /// As `git check-ignore`: what is tracked is not ignored.
    pub fn is_ignored(&self, path: &Path, is_dir: bool) -> bool {
        let (Some(relative), Ok(config)) = (self.relative(path), self.settings()) else {
            return false;
        };
        IgnoreRules::of(self, config).ignores_path(&relative, is_dir) && !self.is_tracked(path)
    }

    /// Whether `path` is a file that is the same on disk, in the index and in `HEAD`.
    pub fn holds_unchanged(&self, path: &Path) -> bool {
        let is_file = |(index, path): (&Index, BString)| index.find(&path).is_some();
        let query = Query {
            within: &[path.into()],
            skip_untracked: true,
            ..Query::default()
        };
        self.locate(path).is_some_and(is_file)
            && self
                .status(&query)
                .is_ok_and(|status| status.entries.is_empty() && status.unreadable.is_empty())
    }

    /// The last value of a key such as `alias.co`.
    pub fn config(&self, key: &str) -> Option<String> {
        self.settings().ok()?.string(key)
    }

    pub fn has_branch_or_tag(&self, name: &str) -> bool {
        self.refs().is_ok_and(|refs| {
            let exists = |kind| refs.find(&format!("refs/{kind}/{name}")).is_some();
            exists("heads") || exists("tags")
        })
    }

    pub fn head(&self) -> Head {
        self.refs().and_then(|refs| refs.head()).unwrap_or_default()
    }

    /// As [`Self::head`], but without reading the config where plain files tell.
    pub(crate) fn head_commit(&self) -> Option<ObjectId> {
        let plain = || {
            let mut text = read(&self.git_dir.join("HEAD"))?;
            if let Some(branch) = text.strip_prefix(b"ref:") {
                text = read(&join(&self.common_dir, branch.trim_ascii()))?;
            }
            ObjectId::from_hex(text.trim_ascii()).ok()
        };
        plain().or_else(|| self.head().commit)
    }

    /// Each local branch by its short name, with its commit.
    pub fn branches(&self) -> Vec<(String, ObjectId)> {
        let branches = self.refs().and_then(|refs| refs.below("refs/heads/"));
        branches.unwrap_or_default()
    }

    /// The newest first.
    pub fn stashes(&self) -> Vec<Stash> {
        self.refs().map(|refs| refs.stashes()).unwrap_or_default()
    }

    /// The commit that a revision such as `origin/main~2` names.
    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.history().ok()?.resolve(revision)
    }

    /// Whether a branch or `HEAD` has a commit that no remote-tracking ref holds. True where that
    /// cannot be told.
    pub fn has_unpushed_commits(&self) -> bool {
        let is_pushed = self.history().and_then(|history| history.is_all_pushed());
        !is_pushed.unwrap_or(false)
    }

    pub fn paths_differing_from_head(&self, revision: &str) -> Option<Vec<BString>> {
        let history = self.history().ok()?;
        let other = Some(history.resolve(revision)?);
        let changes = history.objects.diff_commits(b"", self.head().commit, other);
        Some(changes.ok()?.into_iter().map(|it| it.path).collect())
    }

    /// The tops of the repository's linked worktrees, whether or not they are still there.
    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let listed = fs::read_dir(self.common_dir.join("worktrees")).into_iter();
        let top = |entry: fs::DirEntry| {
            let dot_git = read_path(&entry.path(), "gitdir", "")?;
            Some(dot_git.parent()?.to_owned())
        };
        let mut tops: Vec<_> = listed.flatten().flatten().filter_map(top).collect();
        tops.sort();
        tops
    }

    /// Whether or not they are checked out.
    pub fn submodules(&self) -> Vec<BString> {
        self.index().map(Index::submodules).unwrap_or_default()
    }

    pub fn index(&self) -> io::Result<&Index> {
        remembered(&self.index, || Index::read(self))
    }

    pub(crate) fn objects(&self) -> io::Result<Objects> {
        Objects::open(&self.common_dir, self.settings()?.hash)
    }

    /// What git does to a tracked file's bytes on their way into a blob.
    pub(crate) fn conversion(&self, path: &[u8]) -> Conversion {
        self.attributes().conversion(path)
    }

    /// Whether [`Self::conversion`] can be anything but none.
    pub(crate) fn may_convert(&self) -> bool {
        self.attributes().may_convert()
    }

    /// Whether [`Self::conversion`] can be a filter.
    pub(crate) fn may_filter(&self) -> bool {
        self.attributes().may_filter()
    }

    fn attributes(&self) -> &Attributes {
        self.attributes.get_or_init(|| Attributes::read(self))
    }

    fn settings(&self) -> io::Result<&Config> {
        remembered(&self.config, || Config::of_repo(self))
    }

    fn history(&self) -> io::Result<History<'_>> {
        Ok(History {
            refs: self.refs()?,
            objects: self.objects()?,
            config: self.settings()?,
        })
    }

    fn refs(&self) -> io::Result<Refs> {
        Refs::open(self, self.settings()?)
    }

    /// The index, and `path` as the index spells it.
    fn locate(&self, path: &Path) -> Option<(&Index, BString)> {
        let (path, index) = (self.relative(path)?, self.index().ok()?);
        Some((index, index.in_index_case(path)))
    }
}

/// As [`Repo::status`] for a folder without git, in which everything is untracked.
pub(crate) fn status_without_git(root: &Path, query: &Query) -> Status {
    status::of_plain_folder(root, query)
}

/// `root` and a path below it as git spells one.
pub(crate) fn join(root: &Path, path: &[u8]) -> PathBuf {
    let mut joined = root.to_owned();
    let parts = path.split_str("/").filter(|part| !part.is_empty());
    joined.extend(parts.map(ByteSlice::to_os_str_lossy));
    joined
}

/// A path's bytes, with `/` between its parts.
pub fn path_bytes(path: &Path) -> BString {
    let bytes = Vec::from_path_lossy(path);
    if cfg!(windows) {
        bytes.replace("\\", "/").into()
    } else {
        bytes.into_owned().into()
    }
}

/// Whether `path` is `folder` or lies in it. The empty folder is the root.
pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.first().is_none_or(|&next| next == b'/'))
}

/// `name` inside `folder`, which is empty for the root.
pub(crate) fn child(folder: &[u8], name: &[u8]) -> BString {
    let slash: &[u8] = if folder.is_empty() { b"" } else { b"/" };
    [folder, slash, name].concat().into()
}

/// The work tree's own git folder and the shared one, if `root` is the top of a work tree.
fn git_dirs(root: &Path) -> Option<(PathBuf, PathBuf)> {
    let dot_git = root.join(".git");
    let has_head = |git_dir: &Path| fs::symlink_metadata(git_dir.join("HEAD")).is_ok();
    if fs::metadata(&dot_git).ok()?.is_dir() {
        return has_head(&dot_git).then(|| (dot_git.clone(), dot_git));
    }
    let git_dir = read_path(root, ".git", "gitdir:").filter(|git_dir| has_head(git_dir))?;
    let common_dir = read_path(&git_dir, "commondir", "").unwrap_or_else(|| git_dir.clone());
    Some((git_dir, common_dir))
}

/// The path that a one-line file in `folder` gives after `label`.
fn read_path(folder: &Path, file: &str, label: &str) -> Option<PathBuf> {
    let text = read(&folder.join(file))?;
    let named = text.strip_prefix(label.as_bytes())?.trim_ascii();
    let path = folder.join(named.to_path_lossy());
    Some(dunce::canonicalize(&path).unwrap_or_else(|_| without_dots(&path)))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    files::read_bytes(path, LARGEST_FILE).ok()?
}

fn remembered<T>(
    cell: &OnceLock<Result<T, String>>,
    read: impl FnOnce() -> io::Result<T>,
) -> io::Result<&T> {
    let result = cell.get_or_init(|| read().map_err(|error| error.to_string()));
    result.as_ref().map_err(failure)
}

fn failure(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(error.to_string())
}

fn without_dots(path: &Path) -> PathBuf {
    files::without_dots(dunce::simplified(path))
}
