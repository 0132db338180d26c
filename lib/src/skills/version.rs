//! The version gate: a skill waits until what it needs is new enough.

use std::path::PathBuf;

use super::Refusal;
use super::name::matches_skill;
use crate::files;
use crate::outcome::Outcome;
use crate::settings::skills::Requirement;
use crate::version::Version;
use crate::world::World;

const RULE: &str = "skill.version";
const SIZE_LIMIT: u64 = 1 << 20;

/// The version that is installed, or why it cannot be told.
pub fn installed_version(world: &World, needed: &Requirement) -> Result<Version, String> {
    let Some(file) = &needed.version_file else {
        let own = Version::parse(env!("CARGO_PKG_VERSION"))
            .filter(|_| needed.needs.eq_ignore_ascii_case("tenter"));
        return own.ok_or_else(|| "no `version_file` is set".into());
    };
    let text = files::read_text(
        &located(world, file).ok_or("no folder to look in")?,
        SIZE_LIMIT,
    )
    .map_err(|error| format!("{file}: {error}"))?
    .ok_or_else(|| format!("{file} does not exist"))?;
    Version::in_file(&text).ok_or_else(|| format!("{file} holds no version"))
}

fn located(world: &World, file: &str) -> Option<PathBuf> {
    match file.strip_prefix("~/").or(file.strip_prefix("~\\")) {
        Some(rest) => Some(world.env.user_home()?.join(rest)),
        None => Some(world.project()?.root.join(file)),
    }
}

pub(super) fn refusal(world: &World, skill: &str, outcome: &mut Outcome) -> Option<Refusal> {
    let lists = |patterns: &[String]| patterns.iter().any(|pattern| matches_skill(pattern, skill));
    let requirements = world.settings().skills.requires.iter();
    requirements.filter(|needed| lists(&needed.skills) && !lists(&needed.except)).find_map(|needed| {
        let Requirement { needs, at_least, update, .. } = needed;
        let installed = installed_version(world, needed)
            .map_err(|why| outcome.degrade(format!("cannot tell the version of {needs}: {why}")))
            .ok()?;
        let how = update.as_ref().map(|command| format!(" with `{command}`")).unwrap_or_default();
        installed.is_older_than(at_least).then(|| Refusal {
            rule: RULE,
            cause: format!("the skill `{skill}` needs {needs} {at_least} or later, and {installed} is installed"),
            advice: format!("Ask the user to update it{how}."),
        })
    })
}
