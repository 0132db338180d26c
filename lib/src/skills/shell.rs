//! Finds a `tenter skill end` in a shell command.

use super::name::normal_name;
use crate::effects::{Analysis, Effect, Value};

/// A `tenter skill end` in a command.
#[derive(Debug, PartialEq, Eq)]
pub struct Ending {
    pub skill: Option<String>,
    pub failed: bool,
    /// Nothing else in the command decides whether it runs.
    pub stands_alone: bool,
}

pub fn ending(analysis: &Analysis) -> Option<Ending> {
    let (args, source) = analysis.effects.iter().find_map(|it| match &it.effect {
        Effect::Run { program, args, .. } if program == "tenter" => {
            let words: Vec<_> = args.iter().map(Value::known).collect::<Option<_>>()?;
            Some((words.strip_prefix(&["skill", "end"])?.to_vec(), &it.source))
        }
        _ => None,
    })?;
    let mut names = args.iter().filter(|word| **word != "--failed");
    let skill = match (names.next(), names.next()) {
        (None, _) => None,
        (Some(name), None) => Some(normal_name(name)?),
        _ => return None,
    };
    Some(Ending {
        skill,
        failed: args.contains(&"--failed"),
        stands_alone: source.typed_command == 1 && analysis.commands().count() == 1,
    })
}
