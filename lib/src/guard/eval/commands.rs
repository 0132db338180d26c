//! Follows the tree of bash or cmd: pipelines, compound commands, redirections and functions.

use std::rc::Rc;

use crate::guard::Rule;
use crate::guard::families::files::Change;
use crate::guard::text::{CREDENTIAL, SECRET, UNKNOWN, derived, is_known, unknown};
use crate::guard::walk::{Function, Walk};
use crate::shell::syntax::tree::{
    Assignment, Command, Kind, Link, Part, Pipeline, Redirect, Script, Word,
};
use crate::tool::Dialect;

impl Walk<'_> {
    pub(super) fn script(&mut self, script: &Script, stdin: &str) -> String {
        self.nested(|walk| {
            let (mut output, mut may_strand) = (String::new(), None);
            let mut first_way_moved = false;
            for (at, pipeline) in script.iter().enumerate() {
                match pipeline.link {
                    Link::Then => {
                        walk.shell.stranded = may_strand.take().or(walk.shell.stranded.take());
                        walk.selection.take_if(|_| at > 0);
                    }
                    Link::Or => {
                        may_strand = None;
                        walk.take_other_side();
                    }
                    Link::And => {}
                }
                let cwd = Rc::clone(&walk.shell.cwd);
                walk.last_read.clear();
                output += &walk.even_if_exhausted(|walk| walk.pipeline(pipeline, stdin));
                may_strand = walk.shell.may_strand.take().or(may_strand);
                // What follows `||` is the fallback; later commands expect the first way to have worked.
                if pipeline.link != Link::Or {
                    first_way_moved = walk.shell.cwd != cwd;
                } else if first_way_moved {
                    walk.shell.cwd = cwd;
                } else if walk.shell.cwd != cwd {
                    // The only `cd` may not have run.
                    may_strand = Some(cwd);
                }
            }
            walk.shell.may_strand = may_strand;
            output
        })
    }

    fn pipeline(&mut self, pipeline: &Pipeline, stdin: &str) -> String {
        if let ([only], false) = (&pipeline.stages[..], pipeline.background) {
            return self.command(only, stdin);
        }
        let mut flowing: Option<String> = None;
        for stage in &pipeline.stages {
            flowing = Some(self.apart(|walk| {
                walk.shell.forked = true;
                walk.command(stage, flowing.as_deref().unwrap_or(stdin))
            }));
        }
        flowing.unwrap_or_default()
    }

    fn command(&mut self, command: &Command, stdin: &str) -> String {
        let mut input = None;
        for redirect in &command.redirects {
            match redirect {
                Redirect::Read(source) => {
                    let source = self.text(source);
                    input = Some(self.read(&source));
                }
                Redirect::Text(text) => input = text.get().map(|word| self.text(word)),
                Redirect::Write { .. } => {}
            }
        }
        let stdin = input.as_deref().unwrap_or(stdin);
        if !self.spend(stdin.len() / 8) {
            return String::new();
        }
        let mut output = self.kind(&command.kind, stdin);
        self.spend(output.len());
        for redirect in &command.redirects {
            if let Redirect::Write {
                target,
                append,
                stdout,
            } = redirect
            {
                if let [Part::Process(reader)] = &target[..] {
                    output = self.apart(|walk| walk.script(reader, &output));
                    continue;
                }
                let read = std::mem::take(&mut self.last_read);
                let target = self.fields(target).join(" ");
                if !append && !read.is_empty() {
                    self.check_emptied_input(&target, &read);
                }
                self.last_read = read;
                if !matches!(target.as_str(), "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
                    let content = if *stdout {
                        std::mem::take(&mut output)
                    } else {
                        unknown()
                    };
                    self.write(&target, Change::put(&content, *append));
                }
            }
        }
        output
    }

    fn kind(&mut self, kind: &Kind, stdin: &str) -> String {
        match kind {
            Kind::Simple { assignments, words } => self.simple(assignments, words, stdin),
            Kind::Subshell(body) => self.apart(|walk| walk.script(body, stdin)),
            Kind::Group(body) => self.script(body, stdin),
            Kind::Branches(branches) => {
                let (output, replaced) = self.replaced_by(|walk| walk.branches(branches, stdin));
                for (name, before) in replaced {
                    let now = self.variable(&name).concat();
                    self.set(&name, vec![super::expand::either(&before, &now)]);
                }
                output
            }
            Kind::While { condition, body } => self.while_loop(condition, body, stdin),
            Kind::For { name, items, body } => {
                let items = match items {
                    Some(words) => self.all_fields(words),
                    None => self.shell.positional.iter().skip(1).cloned().collect(),
                };
                let mut output = String::new();
                for item in if items.is_empty() {
                    vec![unknown()]
                } else {
                    items
                } {
                    self.set(name, vec![item]);
                    output += &self.script(body, stdin);
                }
                output
            }
            Kind::Function { name, body } => {
                self.functions
                    .insert(name.clone(), Function::Bash(Rc::clone(body)));
                String::new()
            }
            Kind::Line { names, body } => self.cmd_line(names, body, stdin),
            Kind::Test(words) => {
                self.vouch_for(words);
                let words = self.all_fields(words);
                self.note_tests(&words);
                String::new()
            }
        }
    }

    /// Each branch starts in the same folder. Afterwards the first that moved counts.
    fn branches(&mut self, branches: &[(Script, Script)], stdin: &str) -> String {
        let (mut output, mut moved) = (String::new(), None);
        for (at, (condition, body)) in branches.iter().enumerate() {
            let start = Rc::clone(&self.shell.cwd);
            output += &self.script(condition, stdin);
            self.note_examined(condition);
            // The body runs only if a `cd` in its condition worked.
            let may_strand = self.shell.may_strand.take();
            output += &self.branch_body(body, stdin, at + 1 == branches.len());
            self.shell.may_strand = self.shell.may_strand.take().or(may_strand);
            if self.shell.cwd != start {
                moved.get_or_insert(std::mem::replace(&mut self.shell.cwd, start));
            }
        }
        if let Some(cwd) = moved {
            self.shell.cwd = cwd;
        }
        output
    }

    /// One round for each line that the loop could `read`, up to a bound.
    fn while_loop(&mut self, condition: &Script, body: &Script, stdin: &str) -> String {
        const MOST_ROUNDS: usize = 256;
        let mut lines: Vec<_> = stdin
            .splitn(MOST_ROUNDS, '\n')
            .filter(|line| !line.is_empty())
            .collect();
        if lines.is_empty() {
            lines.push("");
        }
        lines
            .into_iter()
            .map(|line| self.script(condition, line) + &self.script(body, ""))
            .collect()
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], stdin: &str) -> String {
        if matches!(words.first().map(Vec::as_slice), Some([Part::Bare(name)]) if name == "[" || name == "test")
        {
            self.vouch_for(words);
        }
        let mut argv = self.all_fields(words);
        if self.is_exhausted() {
            argv.truncate(256);
            return self.even_if_exhausted(|walk| walk.invoke(&argv, stdin));
        }
        if argv.is_empty() {
            for assignment in assignments {
                self.assign(assignment);
            }
            // `$(< file)` gives the file.
            return if assignments.is_empty() && stdin.contains(SECRET) {
                derived(stdin)
            } else {
                String::new()
            };
        }
        if assignments.is_empty() {
            return self.invoke(&argv, stdin);
        }
        // What `read` sets must last, and the `IFS` given to it must not.
        if argv[0] == "read" {
            let before = self.variable("IFS");
            for assignment in assignments {
                self.assign(assignment);
            }
            let output = self.invoke(&argv, stdin);
            self.set("IFS", before);
            return output;
        }
        self.apart(|walk| {
            for assignment in assignments {
                walk.assign(assignment);
            }
            walk.invoke(&argv, stdin)
        })
    }

    fn assign(&mut self, assignment: &Assignment) {
        let Assignment {
            name,
            append,
            value,
        } = assignment;
        let mut values = if *append {
            self.assigned(name).cloned().unwrap_or_default()
        } else {
            Vec::new()
        };
        if let [Part::Array(items)] = &value[..] {
            values.append(&mut self.all_fields(items));
        } else {
            let text = self.text(value);
            // One value may be cut out of a secret file and used. A whole file has no such use.
            if text.contains(SECRET) && !text.contains(CREDENTIAL) {
                self.show(&text);
            }
            values = vec![values.concat() + &text];
        }
        self.set(name, values);
    }

    /// Runs a function, a built-in command or a program.
    pub(super) fn invoke(&mut self, argv: &[String], stdin: &str) -> String {
        let Some(name) = argv.first() else {
            return String::new();
        };
        if self.shell.dialect == Dialect::Cmd {
            return self.cmd_command(argv, stdin);
        }
        let Some(Function::Bash(body)) = self.functions.get(name).cloned() else {
            return self
                .builtin(argv, stdin)
                .unwrap_or_else(|| self.run(argv, stdin));
        };
        if self.shell.running.iter().any(|running| **running == *name) {
            if self.shell.forked && argv.len() == 1 && is_known(name) {
                self.flag(Rule::ForkBomb, name);
            }
            return self.run(argv, stdin);
        }
        self.shell.running.push(name.as_str().into());
        let outer = std::mem::replace(&mut self.shell.positional, argv.into());
        let forked = std::mem::take(&mut self.shell.forked);
        let output = self.nested(|walk| walk.command(&body, stdin));
        (self.shell.positional, self.shell.forked) = (outer, forked);
        self.shell.running.pop();
        if output.is_empty() {
            UNKNOWN.into()
        } else {
            output
        }
    }
}
