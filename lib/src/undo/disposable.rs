//! Files whose loss is worth neither a note nor a question.

use crate::changes::FilePath;
use crate::repo::{self, Repo};
use crate::world::World;

/// Junk, what tools make again, and what lies in a temp folder outside the project.
pub(super) fn is_disposable(
    path: &FilePath,
    project: &FilePath,
    repo: Option<&Repo>,
    world: &World,
) -> bool {
    let is_regenerable = |place: &FilePath, is_dir| {
        let place = place.to_path();
        repo::is_surely_regenerable(&place, is_dir)
            || repo::is_regenerable(&place, is_dir)
                && repo.is_some_and(|repo| repo.is_ignored(&path.to_path(), false))
    };
    // A `build` folder above the project says nothing about what is in it.
    let mut folders = path
        .folders()
        .take_while(|folder| !project.is_within(folder));
    repo::is_junk_file(path.name())
        || is_regenerable(path, path.to_path().is_dir())
        || folders.any(|folder| is_regenerable(&folder, true))
        || !path.is_within(project) && repo.is_none() && is_temporary(path, world)
}

fn is_temporary(path: &FilePath, world: &World) -> bool {
    let home = world.env.user_home().map(|home| FilePath::resolve(&home));
    crate::changes::temp_folders(&world.env).iter().any(|temp| {
        let holds_home = home
            .as_ref()
            .is_some_and(|home| home.is_within(temp) && path.is_within(home));
        path.is_within(temp) && !holds_home
    })
}
