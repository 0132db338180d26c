//! Evaluators. They follow a parsed command as its shell would, run nothing, and hand each program
//! and file access to the rules. Every branch is taken. Each step gives the text it would print.

mod binding;
mod builtins;
mod cmdlets;
mod commands;
mod conditions;
mod expand;
mod items;
mod members;
mod powershell;
pub mod script;
mod windows;

use super::walk::Walk;
use crate::shell::syntax::{bash, cmd};
use crate::tool::Dialect;

impl Walk<'_> {
    /// Runs `text` in a new shell.
    pub fn run_shell(&mut self, dialect: Dialect, text: &str, stdin: &str) -> String {
        self.apart(|walk| {
            walk.shell.dialect = dialect;
            let earlier_traps = walk.traps.len();
            let mut output = walk.run_text(text, stdin);
            if walk.traps.len() > earlier_traps {
                output += &walk.run_traps(earlier_traps);
            }
            output
        })
    }

    /// Runs the traps that were set after the `earlier` ones, as their shell ends.
    #[cold]
    #[inline(never)]
    pub fn run_traps(&mut self, earlier: usize) -> String {
        let traps = self.traps.split_off(earlier);
        let mut output = String::new();
        for trap in traps {
            output += &self.even_if_exhausted(|walk| walk.nested(|walk| walk.run_text(&trap, "")));
        }
        output
    }

    /// Runs `text` in the present shell.
    pub fn run_text(&mut self, text: &str, stdin: &str) -> String {
        let text = text.trim_start_matches('\u{feff}');
        let script = match self.shell.dialect {
            Dialect::Bash => self.parse(text, bash::parse),
            Dialect::Cmd => self.parse(text, cmd::parse),
            Dialect::PowerShell => return self.powershell(text, &[stdin.into()]).join("\n"),
        };
        self.script(&script, stdin)
    }
}
