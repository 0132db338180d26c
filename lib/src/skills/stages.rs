//! The stage gate: a skill or write waits until the stages before its own are done.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::Refusal;
use super::name::matches_skill;
use crate::outcome::Outcome;
use crate::settings::paths;
use crate::settings::skills::Stage;
use crate::state::file_name;
use crate::time::stamp;
use crate::wordlist::matches_stars;
use crate::world::World;

const RULE: &str = "skill.stage";

/// When each finished stage of a project was done, by its name in lower case.
type Done = BTreeMap<String, String>;

fn document(world: &World) -> io::Result<String> {
    let root = &world
        .project()
        .ok_or_else(|| io::Error::other("not in a project"))?
        .root;
    Ok(format!(
        "skills/stages-{}.json",
        file_name(&real_path(root))
    ))
}

/// The same for a hook and for the command line, which may reach a folder by different links.
pub(super) fn real_path(folder: &Path) -> String {
    crate::files::real_path(folder)
        .as_deref()
        .unwrap_or(folder)
        .to_string_lossy()
        .into_owned()
}

/// The project's stages in order, each with the time at which it was done.
pub fn progress(world: &World) -> io::Result<Vec<(&Stage, Option<String>)>> {
    let mut done: Done = world.state()?.load(&document(world)?)?.unwrap_or_default();
    let stages = world.settings().skills.stages().iter();
    Ok(stages
        .map(|stage| (stage, done.remove(&stage.name.to_lowercase())))
        .collect())
}

/// Opens these stages again.
pub fn reset(world: &World, stages: &[Stage]) -> io::Result<()> {
    world.state()?.update(&document(world)?, |done: &mut Done| {
        for stage in stages {
            done.remove(&stage.name.to_lowercase());
        }
    })
}

/// Marks the skill's stage as done, and names it.
pub(super) fn complete(world: &World, skill: &str) -> io::Result<Option<String>> {
    let Some((_, stage)) = of_skill(world, skill) else {
        return Ok(None);
    };
    world
        .state()?
        .update(&document(world)?, |done: &mut Done| {
            done.insert(stage.name.to_lowercase(), stamp(world.env.now()));
        })?;
    Ok(Some(stage.name.clone()))
}

/// The stage of that name, else the earliest that lists the skill, so that a later stage never
/// holds back what an earlier one needs.
pub(super) fn of_skill<'a>(world: &'a World, skill: &str) -> Option<(usize, &'a Stage)> {
    let stages = || world.settings().skills.stages().iter().enumerate();
    stages()
        .find(|(_, stage)| matches_skill(&stage.name, skill))
        .or_else(|| {
            stages().find(|(_, stage)| {
                stage
                    .skills
                    .iter()
                    .any(|pattern| matches_skill(pattern, skill))
            })
        })
}

/// The skill's stage, if it is not done and a later one waits for it.
pub(super) fn awaiting<'a>(world: &'a World, skill: &str) -> Option<&'a str> {
    let (index, stage) = of_skill(world, skill)?;
    let progress = progress(world).ok()?;
    (index + 1 < progress.len() && progress[index].1.is_none()).then_some(&stage.name)
}

pub(super) fn refusal_of_skill(
    world: &World,
    skill: &str,
    outcome: &mut Outcome,
) -> Option<Refusal> {
    let (index, _) = of_skill(world, skill)?;
    refusal(world, index, &format!("the skill `{skill}`"), outcome)
}

pub(super) fn refusal_of_writes(
    world: &World,
    writes: &[String],
    outcome: &mut Outcome,
) -> Option<Refusal> {
    let stages = world.settings().skills.stages();
    if stages.iter().all(|stage| stage.paths.is_empty()) {
        return None;
    }
    let root = comparable(&world.project()?.root.to_string_lossy()) + "/";
    let stage_of = |path: &str| {
        let inside = comparable(path).strip_prefix(&root)?.to_owned();
        stages
            .iter()
            .position(|stage| covers(&stage.paths, &inside))
    };
    let (index, path) = writes
        .iter()
        .filter_map(|path| Some((stage_of(path)?, path)))
        .max()?;
    refusal(world, index, &format!("writing {path}"), outcome)
}

fn comparable(path: &str) -> String {
    path.replace('\\', "/")
        .trim_start_matches("./")
        .trim_matches('/')
        .to_lowercase()
}

/// As in `.gitignore`, but in any letter case, and a `*` also reaches into folders.
fn covers(patterns: &[String], path: &str) -> bool {
    let mut lower: Vec<_> = patterns
        .iter()
        .map(|pattern| pattern.to_lowercase())
        .collect();
    let reaches = |pattern: &String| {
        let pattern = comparable(pattern).replace("**/", "*");
        pattern == "." || matches_stars(&pattern, path) || matches_stars(&(pattern + "/*"), path)
    };
    if patterns.iter().any(reaches) {
        lower.insert(0, format!("/{path}"));
    }
    paths::matches(&lower, path)
}

fn refusal(world: &World, index: usize, subject: &str, outcome: &mut Outcome) -> Option<Refusal> {
    let progress = progress(world)
        .map_err(|error| outcome.degrade(format!("cannot tell which stages are done: {error}")))
        .ok()?;
    let (missing, _) = progress[..index].iter().find(|(_, done)| done.is_none())?;
    let skills = if missing.skills.is_empty() {
        missing.name.clone()
    } else {
        missing.skills.join("` or `")
    };
    Some(Refusal {
        rule: RULE,
        cause: format!(
            "{subject} belongs to the stage `{}`, and the stage `{}` is not done",
            progress[index].0.name, missing.name
        ),
        advice: format!(
            "Complete `{skills}` first, or ask the user. `tenter skill stages` shows the order."
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_pattern_covers_files_and_whole_folders() {
        for pattern in [
            "src",
            "src/",
            "./src",
            r"SRC\lib",
            "src/**",
            "src/**/*.rs",
            "*.rs",
            "lib",
            ".",
        ] {
            assert!(covers(&[pattern.into()], "src/lib/a.rs"), "{pattern}");
        }
        for pattern in ["sr", "/lib", "*.js", ""] {
            assert!(!covers(&[pattern.into()], "src/lib/a.rs"), "{pattern}");
        }
    }
}
