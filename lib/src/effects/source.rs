//! Where in a call an effect comes from: `npm run clean → package.json:7 → rm -rf lib`.

use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Source {
    /// The scripts and task files on the way, outermost first.
    pub steps: Vec<Step>,
    /// The innermost command, shortened. Empty for a tool other than the shell.
    pub command: Rc<str>,
    /// Tells the simple commands in the call's own text apart. What one of them starts shares its number.
    pub typed_command: usize,
    /// The innermost command is started by another, as in `sudo npm i` or `bash -c 'npm i'`.
    pub is_nested: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The command that runs the file, shortened.
    pub started_by: Rc<str>,
    /// From the call's folder, if it lies there.
    pub file: Rc<str>,
    /// From 1.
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
