//! Carries a plan out. The present state is saved as a point before any file is touched, and each
//! file is replaced in one step, so a kill at any moment loses nothing.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use bstr::ByteSlice;

use super::copies::Copies;
use super::plan::{self, Obstacle, Plan, Step};
use super::point::{Call, Point};
use crate::changes::{self, Capture, Change, FilePath, Snapshot, UNDO_TEMPORARY, Version};
use crate::files;
use crate::repo::{self, Next, Repo, Stat};
use crate::world::World;

pub struct Restored {
    /// The point that reverses this undo. `None` if no file was touched.
    pub id: Option<String>,
    /// The plan's steps, with any obstacle met while applying them.
    pub steps: Vec<Step>,
}

/// `text` is how the undo is listed.
pub fn restore(plan: &Plan, text: String, world: &World) -> io::Result<Restored> {
    let _only_undo = files::open_locked(&plan.store.path("restoring"))?;
    let copies = Copies::open(world)?;
    let mut steps = plan.steps.clone();
    let point = keep_present(plan, &mut steps, Call::new(world, "", text), &copies, world);
    if point.changes.is_empty() {
        return Ok(Restored { id: None, steps });
    }
    copies.save_point(&point)?;

    // Removals come first, since a file may take a folder's place.
    for writes in [false, true] {
        for step in steps
            .iter_mut()
            .filter(|it| it.obstacle.is_none() && it.to.is_some() == writes)
        {
            step.obstacle = apply(plan, step)
                .err()
                .map(|error| Obstacle::Failed(error.to_string()));
        }
    }
    remove_emptied_folders(plan, &steps);
    // The files are back, whether or not the store can be tidied.
    let _ = copies.close(world);
    Ok(Restored {
        id: Some(point.call.id),
        steps,
    })
}

fn keep_present(
    plan: &Plan,
    steps: &mut [Step],
    call: Call,
    copies: &Copies,
    world: &World,
) -> Point {
    let nothing = Snapshot::default();
    let capture = Capture::new(&world.env, copies, plan::limits(world, true), &nothing);
    let mut point = Point {
        call,
        ..Point::default()
    };
    let mut git_folders: BTreeSet<_> = plan
        .points
        .iter()
        .flat_map(|it| it.git_folders.clone())
        .collect();
    let mut earlier_folders = BTreeSet::new();
    for step in steps.iter_mut().filter(|step| step.obstacle.is_none()) {
        let (path, before) = (step.path.to_path(), capture.look(&step.path));
        if let Some(reason) = before.and_then(|before| before.why_not_kept()) {
            step.obstacle = Some(match capture.failure() {
                Some(error) => {
                    Obstacle::Failed(format!("what is there now could not be kept: {error}"))
                }
                None => Obstacle::CannotKeep(reason),
            });
            continue;
        }
        if before.is_some_and(|before| before.is_in_git()) {
            let repo = Repo::discover(&path, &changes::git_env(&world.env));
            git_folders.extend(repo.map(|repo| FilePath::of_real(repo.common_dir())));
        }
        earlier_folders.extend(step.path.folders().find(|folder| folder.to_path().is_dir()));
        point.changes.push(Change {
            path: step.path.clone(),
            before,
            after: step.to,
            is_named: true,
        });
    }
    if let Some(last) = plan.points.last() {
        // List the undo under the same project as the call that it reverses.
        (point.call.project, point.call.cwd) = (last.call.project.clone(), last.call.cwd.clone());
    }
    // The plan was made before the user was asked.
    point.call.started += u64::try_from(world.env.elapsed().as_micros()).unwrap_or_default();
    point.ended = point.call.started + 1;
    point.git_folders = git_folders.into_iter().collect();
    point.earlier_folders = earlier_folders.into_iter().collect();
    point
}

fn apply(plan: &Plan, step: &Step) -> io::Result<()> {
    let path = step.path.to_path();
    if !step.path.has_no_linked_folder() || step.path.is_in_git_folder() {
        return Err(io::Error::other("the path now leads elsewhere"));
    }
    let there = Stat::of(&path).ok();
    let is_folder = there.is_some_and(|it| it.kind == repo::FileKind::Folder);
    let is_as_planned = match (step.from, there, step.stat) {
        (None, ..) => there.is_none() || is_folder,
        // Replacing one name of a file with hard links changes the other's `changed`.
        (_, Some(now), Some(then)) => {
            Stat {
                changed: then.changed,
                ..now
            } == then
        }
        _ => false,
    };
    if !is_as_planned {
        return Err(io::Error::other("it changed just now"));
    }
    let Some(version) = step.to else {
        return remove_file(&path);
    };
    let bytes = plan.read(&version)?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let temporary = path.with_file_name(UNDO_TEMPORARY);
    let _ = remove_file(&temporary);
    let written = write(&temporary, &bytes, &version, &path).and_then(|()| {
        if is_folder {
            remove_empty_tree(&path)?;
        }
        allow_writing(&path);
        files::rename(&temporary, &path)
    });
    written.inspect_err(|_| drop(remove_file(&temporary)))
}

#[cfg(unix)]
fn write(temporary: &Path, bytes: &[u8], version: &Version, replaced: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown, symlink};
    if version.is_link {
        return symlink(bytes.to_path_lossy(), temporary);
    }
    let replaced = fs::symlink_metadata(replaced)
        .ok()
        .filter(fs::Metadata::is_file);
    let is_executable = version.mode & 0o100 != 0;
    // Of a committed file only the executable bit is known. The rest stays, or follows the umask.
    let mode = match &replaced {
        _ if !version.is_in_git() => Some(version.mode.into()),
        Some(old) if is_executable => Some(old.mode() & 0o777 | (old.mode() & 0o444) >> 2),
        Some(old) => Some(old.mode() & 0o666),
        None => None,
    };
    let first_mode = mode.map_or(if is_executable { 0o777 } else { 0o666 }, |_| 0o600);
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(first_mode)
        .open(temporary)?;
    file.write_all(bytes)?;
    if let Some(old) = replaced {
        // Only root can, and only root needs to.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
    }
    mode.map_or(Ok(()), |mode| {
        file.set_permissions(fs::Permissions::from_mode(mode))
    })
}

#[cfg(windows)]
fn write(temporary: &Path, bytes: &[u8], version: &Version, replaced: &Path) -> io::Result<()> {
    if version.is_link {
        let target = bytes.to_str_lossy().replace('/', "\\");
        return if replaced.with_file_name("").join(&target).is_dir() {
            std::os::windows::fs::symlink_dir(target, temporary)
        } else {
            std::os::windows::fs::symlink_file(target, temporary)
        };
    }
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .open(temporary)?;
    file.write_all(bytes)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(version.mode & 0o200 == 0);
    file.set_permissions(permissions)
}

/// Windows neither replaces nor removes a read-only file.
fn allow_writing(path: &Path) {
    if cfg!(windows)
        && let Ok(metadata) = fs::symlink_metadata(path)
        && metadata.is_file()
    {
        let mut permissions = metadata.permissions();
        #[expect(clippy::permissions_set_readonly_false, reason = "not on Unix")]
        permissions.set_readonly(false);
        let _ = fs::set_permissions(path, permissions);
    }
}

fn remove_file(path: &Path) -> io::Result<()> {
    allow_writing(path);
    // On Windows a link to a folder goes as a folder does.
    if cfg!(windows) && path.is_symlink() && path.is_dir() {
        return fs::remove_dir(path);
    }
    fs::remove_file(path)
}

/// Fails if a file is left in it.
fn remove_empty_tree(root: &Path) -> io::Result<()> {
    let mut folders = vec![root.to_owned()];
    repo::walk(root, usize::MAX, |found| {
        folders.extend(found.file_type.is_dir().then(|| found.path.to_owned()));
        Next::Continue
    });
    folders.iter().rev().try_for_each(fs::remove_dir)
}

/// Removes the folders that the undone calls made, where they are now empty.
fn remove_emptied_folders(plan: &Plan, steps: &[Step]) {
    let was_there = |folder: &FilePath| {
        let first = plan
            .points
            .iter()
            .find(|point| point.changes.iter().any(|it| it.path.is_within(folder)));
        first.is_none_or(|point| {
            point.call.cwd.is_within(folder)
                || point.earlier_folders.iter().any(|it| it.is_within(folder))
        })
    };
    let removed = steps
        .iter()
        .filter(|step| step.to.is_none() && step.obstacle.is_none());
    let folders: BTreeSet<_> = removed.flat_map(|step| step.path.folders()).collect();
    for folder in folders.iter().rev().filter(|folder| !was_there(folder)) {
        // Only an empty folder goes.
        let _ = fs::remove_dir(folder.to_path());
    }
}
