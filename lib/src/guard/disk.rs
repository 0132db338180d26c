//! This machine's disk and variables, for paths in the payload's style.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use super::{CallContext, secret_files, zones};
use crate::effects::{Roots, path};
use crate::environment::Environment;
use crate::eval::{Disk, Inherited};
use crate::files;
use crate::programs::{FileKind, GitQuestion};
use crate::repo::{self, GitEnv, Next, Repo, Walked};
use crate::wordlist::is_glob;

/// One search reads no more names than this.
pub const MOST_ENTRIES: usize = 300_000;
/// No script, task file or secret file that people write is larger.
const LARGEST_TEXT: u64 = 1 << 20;

pub struct LocalDisk<'a> {
    pub roots: Roots,
    env: &'a Environment,
    repos: RefCell<Vec<Rc<Repo>>>,
}

/// The paths that a pattern names.
pub struct Matches {
    pub paths: Vec<String>,
    pub(crate) is_whole: bool,
}

impl<'a> LocalDisk<'a> {
    pub fn new(context: &CallContext<'a>) -> Self {
        Self {
            roots: zones::local_roots(context),
            env: context.env,
            repos: RefCell::default(),
        }
    }

    pub(crate) fn can_see(&self, path: &str) -> bool {
        // Looking at another share would connect to a server that only the command names.
        let holds = |root: &String| path::is_on_share(root) && path::below(path, root).is_some();
        self.roots.on_disk
            && path::is_absolute(path)
            && (path::has_drive(path) || path::is_on_share(path)) == cfg!(windows)
            && (!path::is_on_share(path) || holds(&self.roots.project) || holds(&self.roots.home))
    }

    /// `None` where the disk cannot tell, also if the project itself is not on it.
    pub fn exists(&self, path: &str) -> Option<bool> {
        if !self.can_see(path) {
            return None;
        }
        match fs::symlink_metadata(path) {
            Ok(_) => Some(true),
            Err(error) => (files::is_absent(&error) && Path::new(&self.roots.project).is_dir())
                .then_some(false),
        }
    }

    /// Whether `path` is a folder, and not a link to one.
    pub(crate) fn is_folder(&self, path: &str) -> bool {
        self.can_see(path) && fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
    }

    pub(crate) fn is_link(&self, path: &str) -> bool {
        self.can_see(path) && Path::new(path).is_symlink()
    }

    pub fn read(&self, path: &str) -> Option<String> {
        self.can_see(path)
            .then(|| files::read_decoded(path.as_ref(), LARGEST_TEXT).ok())??
    }

    /// `path` with its links followed, spelled from the project or home as the payload spells them.
    pub(crate) fn follow_links(&self, path: &str) -> String {
        let real = |path: &str| {
            Some(path::normal(
                files::real_path(path.as_ref()).ok()?.to_str()?,
            ))
        };
        let mut existing = path::ancestors(path)
            .take(64)
            .take_while(|it| self.can_see(it) && !path::is_root(it));
        let Some((written, found)) = existing
            .find_map(|it| Some((it, real(it)?)))
            .filter(|(written, found)| written != found)
        else {
            return path.into();
        };
        let full = found + &path[written.len()..];
        let mut roots = [&self.roots.project, &self.roots.home].into_iter();
        roots
            .find_map(|root| Some(path::join(root, path::below(&full, &real(root)?)?)))
            .unwrap_or(full)
    }

    /// The existing paths that `pattern` matches. A `**` skips `.git` and installed packages.
    pub fn matches(&self, pattern: &str, limit: usize) -> Matches {
        let start = path::fixed_start(pattern);
        let parts: Vec<_> = path::parts(&pattern[start.len()..]).collect();
        let mut paths = Vec::new();
        if parts.is_empty() || !self.can_see(pattern) {
            paths.extend((self.exists(pattern) == Some(true)).then(|| pattern.into()));
            return Matches {
                paths,
                is_whole: self.can_see(pattern),
            };
        }
        let walked = repo::walk(Path::new(&[start, "/"].concat()), limit, |found| {
            let (is_match, may_go_on) =
                follow(&parts, &path::parts(found.relative).collect::<Vec<_>>());
            paths.extend(is_match.then(|| [start, "/", found.relative].concat()));
            let is_passed_over = matches!(found.name, ".git" | "node_modules" | ".venv")
                && !parts.contains(&found.name);
            if may_go_on && !is_passed_over {
                Next::Continue
            } else {
                Next::SkipFolder
            }
        });
        Matches {
            paths,
            is_whole: walked == Walked::Whole,
        }
    }

    pub(crate) fn git_env(&self) -> GitEnv {
        GitEnv::new(Some(self.roots.home.as_str().into()), |name| {
            self.env.var(name)
        })
    }

    /// The innermost work tree that holds `path`. One of the whole home folder does not count.
    pub fn repo(&self, path: &str) -> Option<Rc<Repo>> {
        let env = self.can_see(path).then(|| self.git_env())?;
        let is_below_home = |folder: &&str| {
            path::below(&self.roots.home, folder).is_none() || *folder == self.roots.project
        };
        path::ancestors(path)
            .take(64)
            .take_while(is_below_home)
            .find_map(|folder| {
                let mut repos = self.repos.borrow_mut();
                if let Some(known) = repos.iter().find(|repo| repo.root() == Path::new(folder)) {
                    return Some(Rc::clone(known));
                }
                repos.push(Rc::new(Repo::open(folder.as_ref(), &env)?));
                repos.last().cloned()
            })
    }
}

/// A path of this machine as the guard spells paths.
pub fn spelled(path: &Path) -> String {
    path::normal(&path.to_string_lossy())
}

/// Whether a pattern's parts match all of `names`, and whether they may match something below.
fn follow(pattern: &[&str], names: &[&str]) -> (bool, bool) {
    // The positions in the pattern that the names so far can have reached. A `**` may match no
    // name.
    let with_empty_runs = |mut places: Vec<bool>| {
        (0..pattern.len()).for_each(|at| places[at + 1] |= places[at] && pattern[at] == "**");
        places
    };
    let mut places = with_empty_runs((0..=pattern.len()).map(|at| at == 0).collect());
    for name in names {
        let mut next = vec![false; places.len()];
        for (at, part) in pattern.iter().enumerate().filter(|&(at, _)| places[at]) {
            next[at] |= *part == "**";
            // After `**`, as from `find`, wildcards also match hidden names.
            let takes_hidden =
                at > 0 && pattern[at - 1] == "**" && crate::wordlist::matches_glob(part, name);
            next[at + 1] |= takes_hidden || (*part != "**" && path::part_matches(part, name));
        }
        places = with_empty_runs(next);
    }
    (
        places[pattern.len()],
        places[..pattern.len()].contains(&true),
    )
}

impl Disk for LocalDisk<'_> {
    fn kind(&self, path: &str) -> Option<FileKind> {
        if !self.can_see(path) || (is_glob(path) && path.contains('*')) {
            return None;
        }
        match fs::metadata(path) {
            Ok(found) => Some(if found.is_dir() {
                FileKind::Folder
            } else {
                FileKind::File
            }),
            Err(_) => (self.exists(path) == Some(false)).then_some(FileKind::Absent),
        }
    }

    fn real_path(&self, path: &str) -> Option<String> {
        self.is_link(path).then(|| self.follow_links(path))
    }

    fn expand(&self, pattern: &str) -> Vec<String> {
        self.matches(pattern, 20_000).paths
    }

    fn text(&self, path: &str) -> Option<String> {
        let is_secret = |path: &str| secret_files::is_secret(&self.roots, path);
        let is_open =
            !is_secret(path) && !self.real_path(path).is_some_and(|real| is_secret(&real));
        is_open
            .then(|| self.read(path))?
            .filter(|text| !text.contains('\0'))
    }

    fn variable(&self, name: &str) -> Inherited {
        match self.env.var(name) {
            // The shell may have a secret variable that the hook's environment lacks.
            _ if secret_files::is_secret_variable(name) => Inherited::Hidden,
            Some(value) if path::is_absolute(&value) => Inherited::Path(value),
            Some(_) => Inherited::Hidden,
            None => Inherited::Unset,
        }
    }

    fn git(&self, folder: &str, question: GitQuestion) -> Option<String> {
        let repo = self.repo(folder);
        match question {
            GitQuestion::Root => Some(spelled(repo?.root())),
            GitQuestion::Revision(name) => {
                let repo = repo?;
                (repo.has_branch_or_tag(name) || repo.resolve(&format!("origin/{name}")).is_some())
                    .then(|| name.into())
            }
            GitQuestion::Alias(name) => {
                let key = format!("alias.{name}");
                repo.map_or_else(
                    || repo::global_config(&self.git_env(), &key),
                    |repo| repo.config(&key),
                )
            }
        }
    }
}
