//! The two things that a shell command can say about skills: that it reads one, or ends one.

use super::name::normal_name;
use crate::effects::{Analysis, Effect, Value};
use crate::wordlist::in_list;

/// Programs that print a file to be read, where `grep` or `cp` only use it.
const READERS: &str = "cat head tail sed awk less more bat batcat nl type get-content";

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

/// The files that the call prints.
pub fn files_read(analysis: &Analysis) -> impl Iterator<Item = &str> {
    analysis.effects.iter().filter_map(|it| match &it.effect {
        // A `<` has no command of its own.
        Effect::Read(file)
            if it
                .source
                .command
                .split_whitespace()
                .next()
                .is_none_or(|program| in_list(READERS, program)) =>
        {
            Some(file.path.as_str())
        }
        _ => None,
    })
}
