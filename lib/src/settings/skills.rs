//! The `[skills]` table: a project's stages, and the versions that skills need.

use serde::Deserialize;

use super::Section;
use crate::journal::NAME_LIMIT;
use crate::version::Version;

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SkillSettings {
    stages: Stages,
    pub requires: Vec<Requirement>,
}

/// In the order that they must be done.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<Stage>")]
struct Stages(Vec<Stage>);

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// Also one of its skills.
    pub name: String,
    #[serde(default)]
    pub skills: Vec<String>,
    /// Files and folders, relative to the project, whose writing belongs to this stage.
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub skills: Vec<String>,
    /// Such as the skill that updates.
    #[serde(default)]
    pub(crate) except: Vec<String>,
    pub needs: String,
    pub at_least: Version,
    /// Where the installed version is written.
    pub(crate) version_file: Option<String>,
    /// Only ever shown, never run.
    pub update: Option<String>,
}

impl TryFrom<Vec<Stage>> for Stages {
    type Error = String;

    fn try_from(stages: Vec<Stage>) -> Result<Self, String> {
        for (index, Stage { name, .. }) in stages.iter().enumerate() {
            if !is_name(name) {
                return Err(format!(
                    "the stage name `{name}` must be one word, as a skill's is"
                ));
            }
            if stages[..index]
                .iter()
                .any(|earlier| earlier.name.eq_ignore_ascii_case(name))
            {
                return Err(format!("two stages are named `{name}`"));
            }
        }
        Ok(Self(stages))
    }
}

impl SkillSettings {
    pub fn stages(&self) -> &[Stage] {
        &self.stages.0
    }

    fn would_replace_stages_of(&self, user: &Self) -> bool {
        !self.stages().is_empty() && !user.stages().is_empty() && self.stages() != user.stages()
    }
}

impl Section for SkillSettings {
    /// Gates only tighten, except that a project's stages take the place of the user's.
    fn needing_trust(&self, user: &Self) -> Vec<String> {
        if !self.would_replace_stages_of(user) {
            return Vec::new();
        }
        let stages = self.stages().iter().enumerate();
        stages
            .map(|(index, Stage { name, skills, paths })| {
                format!("skills.stages[{index}] = {{ name = {name:?}, skills = {skills:?}, paths = {paths:?} }}")
            })
            .collect()
    }

    fn with_project(mut self, project: Self, trusted: bool) -> Self {
        if self.stages().is_empty() || (trusted && project.would_replace_stages_of(&self)) {
            self.stages = project.stages;
        }
        self.requires.extend(project.requires);
        self
    }
}

/// Whether this can be a skill's name, which must be safe to repeat in a message and in a command.
pub(crate) fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_.:".contains(c);
    text.len() <= NAME_LIMIT
        && text.contains(char::is_alphanumeric)
        && !text.starts_with('-')
        && text.chars().all(is_allowed)
}
