//! Which points belong to the working folder, and which of them the arguments mean.

use anyhow::{Context, Result, bail};
use tenter_lib::changes::{FilePath, Scope};
use tenter_lib::undo::{Call, Point};
use tenter_lib::world::World;

use super::Args;
use crate::cli::output;

pub struct WorkingFolder {
    pub cwd: FilePath,
    project: FilePath,
}

impl WorkingFolder {
    pub fn of(world: &World) -> Self {
        let cwd = FilePath::resolve(world.cwd().unwrap_or_default().as_ref());
        let project = Scope::project(world).unwrap_or_else(|| cwd.clone());
        Self { cwd, project }
    }

    /// Whether a call that has not ended may have changed files here, and so is worth a scan.
    pub fn may_be_affected_by(&self, call: &Call, scope: &Scope) -> bool {
        let mut places = scope
            .projects
            .iter()
            .chain(&scope.named)
            .chain([&call.project]);
        places.any(|place| place.is_within(&self.project) || self.project.is_within(place))
    }

    /// Whether a point belongs to the working folder. A sibling package's points do not, nor do
    /// those of a project or worktree nested in this one, unless its folder has been deleted.
    fn has(&self, point: &Point) -> bool {
        let Call { project, cwd, .. } = &point.call;
        let is_inner = project.is_within(&self.project) && *project != self.project;
        if is_inner {
            return project.is_within(&self.cwd) && !project.to_path().exists();
        }
        let ran_here = self.cwd.is_within(cwd) || cwd.is_within(&self.cwd);
        let is_same_project = *project == self.project
            // Without git, nothing marks the root, so a subfolder looks like a project of its own.
            || self.cwd.is_within(project) && !self.project.to_path().join(".git").exists();
        ran_here && is_same_project || point.changes.iter().any(|it| it.path.is_within(&self.cwd))
    }

    /// The points that changed one of `paths`, or else those of this folder. The oldest first.
    pub fn relevant_points<'a>(
        &self,
        points: &'a [Point],
        paths: &[FilePath],
        all: bool,
    ) -> Vec<&'a Point> {
        let fits = |point: &&Point| match paths {
            [] => all || self.has(point),
            _ => paths.iter().any(|path| touches(point, path)),
        };
        points.iter().filter(fits).collect()
    }
}

fn touches(point: &Point, path: &FilePath) -> bool {
    point
        .changes
        .iter()
        .any(|change| change.path.is_within(path))
}

/// The points that the arguments ask to take back, oldest first.
pub fn choose<'a>(
    points: &'a [Point],
    args: &Args,
    here: &WorkingFolder,
    paths: &[FilePath],
    world: &World,
) -> Result<Vec<&'a Point>> {
    let point = if let Some(id) = &args.id {
        with_id(points, id)?
    } else {
        let relevant = here.relevant_points(points, paths, false).into_iter();
        let has_files =
            |point: &&Point| !point.changes.is_empty() || !point.lost_repositories.is_empty();
        let mut candidates = relevant.filter(|it| has_files(it) && !(args.turn && it.is_undo()));
        let last = candidates.rfind(|point| !skip_if_declined(point));
        last.with_context(|| match paths {
            [] if !world.settings().undo.enabled() => {
                "there is nothing to undo here: undo.enabled is false".into()
            }
            [] => "there is nothing to undo here; `tenter undo --list --all` shows other folders"
                .into(),
            [path, ..] => format!("no call on record changed {}", path.shown_from(&here.cwd)),
        })?
    };
    let is_chosen = |other: &&Point| {
        let (one, two) = (&point.call, &other.call);
        let is_same_turn = (&one.host, &one.session, point.turn.started)
            == (&two.host, &two.session, other.turn.started);
        let is_in_turn = args.turn && is_same_turn && !point.is_undo();
        one.id == two.id || is_in_turn && !other.may_be_declined()
    };
    let chosen: Vec<_> = points.iter().filter(is_chosen).collect();
    if let Some(path) = paths
        .iter()
        .find(|path| !chosen.iter().any(|point| touches(point, path)))
    {
        let what = if args.turn {
            "that turn".into()
        } else {
            format!("call {}", point.call.id)
        };
        let path = path.shown_from(&here.cwd);
        bail!(
            "{what} did not change {path}; `tenter undo --list -- {path}` shows the calls that did"
        );
    }
    Ok(chosen)
}

/// The changes listed under a call that the user declined are the user's own work.
fn skip_if_declined(point: &Point) -> bool {
    if point.may_be_declined() {
        output::warn(format!(
            "skipped `{}`, which you may have declined; if it did run, use `tenter undo {}`",
            point.call.text, point.call.id
        ));
    }
    point.may_be_declined()
}

fn with_id<'a>(points: &'a [Point], id: &str) -> Result<&'a Point> {
    let start = id.trim().to_lowercase();
    let mut found = points
        .iter()
        .filter(|point| !start.is_empty() && point.call.id.starts_with(&start));
    match (found.next(), found.next()) {
        (Some(point), None) => Ok(point),
        (Some(_), Some(_)) => bail!("more than one point starts with `{id}`"),
        _ if id.chars().all(|digit| digit.is_ascii_hexdigit()) => {
            bail!("no point has the id `{id}`; `tenter undo --list` shows those that are kept")
        }
        _ => bail!("no point has the id `{id}`; for a file, write `tenter undo -- {id}`"),
    }
}
