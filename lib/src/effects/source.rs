//! Where in a call an effect comes from: `npm run clean → package.json:7 → rm -rf lib`.

use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Source {
    /// The scripts and task files on the way, outermost first.
    pub steps: Vec<Step>,
    /// The innermost command, shortened. Empty for a tool other than the shell.
    pub command: Rc<str>,
    /// Which simple command of the call's own text this comes from. Whatever that command starts
    /// has the same number.
    pub typed_command: usize,
    /// The innermost command is started by another, as in `sudo npm i` or `bash -c 'npm i'`.
    pub is_nested: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The command that runs the file, shortened.
    pub started_by: Rc<str>,
    /// The script or task file, relative to the call's folder if it is inside.
    pub file: Rc<str>,
    /// Counted from 1.
    pub line: u32,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for step in &self.steps {
            write!(f, "{} → {}:{} → ", step.started_by, step.file, step.line)?;
        }
        f.write_str(&self.command)
    }
}
