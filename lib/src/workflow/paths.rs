//! Which file of the project a path names, and whether that file is source.

use std::path::{Path, PathBuf};

use once_cell::unsync::OnceCell;

use super::Workflow;
use crate::project::without_dots;

const DOCUMENT_ENDINGS: [&str; 5] = ["md", "markdown", "rst", "adoc", "txt"];
const FIGURE_ENDINGS: [&str; 8] = ["", "png", "jpg", "jpeg", "gif", "svg", "pdf", "mmd"];
/// Whether the usual file systems of the platform ignore letter case.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// What is left of `path` below `folder`: empty for the folder itself.
pub fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let (head, rest) = path.split_at_checked(folder.len())?;
    if head != folder && !(IGNORES_CASE && head.eq_ignore_ascii_case(folder)) {
        return None;
    }
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, end)| end)
}

/// Matches as a line of `.gitignore` does: a name without a slash matches at any depth, and a
/// folder matches all that it holds.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let anywhere = (!pattern.contains('/')).then_some("**");
    let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
    let parts: Vec<_> = anywhere.into_iter().chain(parts).chain(["**"]).collect();
    let names: Vec<_> = path.split('/').collect();
    !pattern.is_empty()
        && wildcard(&parts, &names, &"**", |part, name| {
            wildcard(part.as_bytes(), name.as_bytes(), &b'*', |a, b| {
                a == b || *a == b'?' || (IGNORES_CASE && a.eq_ignore_ascii_case(b))
            })
        })
}

/// Goes back only to the latest star, so no pattern takes more than quadratic time.
fn wildcard<T: PartialEq>(
    pattern: &[T],
    items: &[T],
    star: &T,
    same: impl Fn(&T, &T) -> bool,
) -> bool {
    let (mut at, mut item, mut retry) = (0, 0, None);
    while item < items.len() {
        match (pattern.get(at), retry) {
            (Some(part), _) if part == star => (at, retry) = (at + 1, Some((at + 1, item))),
            (Some(part), _) if same(part, &items[item]) => (at, item) = (at + 1, item + 1),
            (_, Some((after, from))) => {
                (at, item, retry) = (after, from + 1, Some((after, from + 1)))
            }
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(|part| part == star)
}

/// Tells source from the files that may be written without a plan.
pub struct Sources<'a> {
    workflow: &'a Workflow<'a>,
    gitignore: OnceCell<String>,
}

impl Sources<'_> {
    pub fn has(&self, path: &str) -> bool {
        let Workflow {
            layout, settings, ..
        } = self.workflow;
        let is_free = is_document(path)
            || layout.holds(path)
            || [".git", ".tenter"]
                .iter()
                .any(|own| inside(path, own).is_some())
            || settings
                .exempt
                .iter()
                .any(|pattern| matches(&pattern.replace('\\', "/"), path))
            || self.is_ignored(path);
        !is_free
    }

    /// By the `.gitignore` at the root, where the last line that matches decides.
    pub fn is_ignored(&self, path: &str) -> bool {
        let read = || self.workflow.layout.text(".gitignore").unwrap_or_default();
        let mut lines = self.gitignore.get_or_init(read).lines().map(str::trim);
        let decisive = lines.rfind(|line| {
            let pattern = line.trim_start_matches('!');
            // Most lines are ruled out by a piece of their plain text.
            let plain = pattern
                .split(['*', '?', '/'])
                .find(|piece| !piece.is_empty());
            !line.starts_with('#')
                && (IGNORES_CASE || path.contains(plain.unwrap_or_default()))
                && matches(pattern, path)
        });
        decisive.is_some_and(|line| !line.starts_with('!'))
    }
}

fn is_document(path: &str) -> bool {
    let ends_in = |endings: &[&str]| {
        let ending = extension(path);
        endings
            .iter()
            .any(|known| known.eq_ignore_ascii_case(ending))
    };
    let name = file_name(path);
    let builds =
        name == "CMakeLists.txt" || (name.starts_with("requirements") && ends_in(&["txt"]));
    (ends_in(&DOCUMENT_ENDINGS) && !builds)
        || (inside(path, "docs").is_some() && ends_in(&FIGURE_ENDINGS))
}

impl Workflow<'_> {
    pub(super) fn sources(&self) -> Sources<'_> {
        Sources {
            workflow: self,
            gitignore: OnceCell::new(),
        }
    }

    /// A tool's path as the project knows it. `None` for one outside the project.
    pub fn relative(&self, path: &str) -> Option<String> {
        let full = without_dots(&Path::new(self.world.cwd()?).join(path));
        below(&full, self.layout.root).or_else(|| {
            below(
                &resolved(&full)?,
                &crate::files::real_path(self.layout.root).ok()?,
            )
        })
    }
}

fn below(path: &Path, root: &Path) -> Option<String> {
    let slashed = |path: &Path| {
        path.to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    };
    let path = slashed(path);
    let rest = inside(&path, slashed(root).trim_end_matches('/'))?;
    (!rest.is_empty()).then(|| rest.into())
}

/// With links followed as far as the path exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.ancestors()
        .find_map(|known| {
            Some(
                crate::files::real_path(known)
                    .ok()?
                    .join(path.strip_prefix(known).ok()?),
            )
        })
        .map(|path| without_dots(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("*.log", "a/b/out.log", true),
            ("target/", "crates/x/target/debug/x", true),
            ("/dist", "dist/app.js", true),
            ("/dist", "src/dist/app.js", false),
            ("src/*.js", "src/app.js", true),
            ("src/*.js", "src/deep/app.js", false),
            ("src/**/*.js", "src/app.js", true),
            ("./src/auth", "src/auth/login.ts", true),
            ("src/auth", "src/author.ts", false),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
            ("", "src/app.js", false),
        ] {
            assert_eq!(matches(pattern, path), expected, "{pattern} {path}");
        }
    }
}
