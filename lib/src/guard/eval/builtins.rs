//! Bash's own commands that change the shell's state.

use std::rc::Rc;

use crate::guard::args::Call;
use crate::guard::families::download;
use crate::guard::text::{SECRET, UNSET, derived, is_known, is_mark, is_name, unknown};
use crate::guard::walk::{Function, Walk};
use crate::shell::syntax::bash;

impl Walk<'_> {
    /// `None` if the command is not one of them.
    pub(super) fn builtin(&mut self, command: &[String], stdin: &str) -> Option<String> {
        let (name, args) = command.split_first()?;
        let call = Call {
            program: name,
            args,
            stdin,
        };
        match name.as_str() {
            "cd" => self.cd(call.parse("").operands.first().copied()),
            "pushd" => self.push_folder(call.parse("").operand(0)),
            "popd" => self.pop_folder(),
            "set" | "export" | "declare" if args.iter().all(|arg| arg == "-p") => {
                return Some(self.environment());
            }
            "export" | "local" | "declare" | "typeset" | "readonly" | "let" => {
                for arg in args {
                    self.declare(arg);
                }
            }
            "unset" => args
                .iter()
                .for_each(|name| self.set(name, vec![UNSET.into()])),
            "continue" => self.take_other_side(),
            "printf" if args.first()? == "-v" => {
                let text = self.run(&[&command[..1], args.get(2..)?].concat(), "");
                self.set(&args[1], vec![text]);
            }
            "set" => self.set_options(&call),
            "shift" => {
                self.shell.positional = self.shell.positional.iter().skip(1).cloned().collect()
            }
            "read" | "mapfile" | "readarray" => self.read_into(&call),
            "[" | "test" => self.note_tests(args),
            "trap" => self
                .traps
                .extend(args.iter().find(|arg| !arg.starts_with('-')).cloned()),
            "alias" => args.iter().for_each(|arg| self.alias(arg)),
            "eval" => return Some(self.source(&args.join(" "), stdin)),
            "source" | "." => {
                let file = args.first()?;
                let text = if file == "/dev/stdin" {
                    stdin.into()
                } else {
                    self.note_loaded(self.resolve(file));
                    self.script_file(file)
                };
                return Some(self.source(&text, stdin));
            }
            "command" if call.leading("").0.has("v V") => {
                return Some(["/usr/bin/", args.last()?].concat());
            }
            "builtin" | "command" => {
                let command = call.leading("").1;
                return Some(self.nested(|walk| {
                    walk.builtin(command, stdin)
                        .unwrap_or_else(|| walk.run(command, stdin))
                }));
            }
            _ => return None,
        }
        Some(String::new())
    }

    fn source(&mut self, text: &str, stdin: &str) -> String {
        download::check_code(self, "eval", text);
        self.shell.nothing_unset |= !is_known(text);
        // Lines of a secret file only set variables.
        if text.contains(SECRET) && text.chars().all(|c| is_mark(c) || c.is_whitespace()) {
            self.note_loaded(self.secret_source.clone());
            return unknown();
        }
        self.run_text(text, stdin)
    }

    fn cd(&mut self, target: Option<&str>) {
        let target = match target {
            None => self.variable("HOME").concat(),
            Some("-") => self.variable("OLDPWD").concat(),
            // With nothing to go to, `cd` stays or goes home. Staying is enough to judge by.
            Some(target) if target.trim_matches(UNSET).is_empty() => return,
            Some(target) => target.into(),
        };
        self.enter_folder(&target);
    }

    pub(super) fn push_folder(&mut self, target: &str) {
        let mut stack = self.assigned("DIRSTACK").cloned().unwrap_or_default();
        stack.push(self.shell.cwd.to_string());
        self.set("DIRSTACK", stack);
        self.cd(Some(target));
    }

    pub(super) fn pop_folder(&mut self) {
        let mut stack = self.assigned("DIRSTACK").cloned().unwrap_or_default();
        if let Some(folder) = stack.pop() {
            self.shell.cwd = folder.into();
            self.set("DIRSTACK", stack);
        }
    }

    fn declare(&mut self, arg: &str) {
        match arg.split_once('=') {
            Some((name, value)) if is_name(name) => {
                self.set(name, value.split('\n').map(Into::into).collect())
            }
            _ if is_known(arg) => {}
            _ => {
                self.shell.nothing_unset = true;
                if arg.contains(SECRET) {
                    self.note_loaded(self.secret_source.clone());
                }
            }
        }
    }

    fn set_options(&mut self, call: &Call) {
        let (options, rest) = call.leading("o");
        self.shell.nothing_unset |= options.has("u") || call.mentions("nounset");
        self.shell.exits_on_error |= options.has("e") || call.mentions("errexit");
        if options.separator.is_some() {
            self.shell.positional = [unknown()].iter().chain(rest).cloned().collect();
        }
    }

    fn read_into(&mut self, call: &Call) {
        let args = call.parse("d n N p t u a");
        let line = if call.stdin.is_empty() {
            unknown()
        } else {
            call.stdin.trim().into()
        };
        let names: Vec<_> = args
            .operands
            .iter()
            .copied()
            .chain(args.value("a"))
            .collect();
        if call.program != "read" {
            let name = args
                .value("t")
                .into_iter()
                .chain(names)
                .last()
                .unwrap_or("MAPFILE");
            return self.set(name, line.lines().map(Into::into).collect());
        }
        match names[..] {
            [] => self.set("REPLY", vec![line]),
            [name] => self.set(name, vec![line]),
            [first, ..] => {
                for name in &names {
                    self.set(name, vec![derived(&line)]);
                }
                // A line of a secret file falls into a name and a value.
                if line.contains(SECRET) && self.variable("IFS") == ["="] {
                    self.set(first, vec![unknown()]);
                }
            }
        }
    }

    /// An alias is followed as a function that passes its arguments on.
    fn alias(&mut self, definition: &str) {
        let Some((name, text)) = definition.split_once('=') else {
            return;
        };
        let mut script = self.parse(&format!("{{ {text} \"$@\"\n}}"), bash::parse);
        if let Some(body) = script
            .first_mut()
            .and_then(|pipeline| pipeline.stages.pop())
        {
            self.functions
                .insert(name.into(), Function::Bash(Rc::new(body)));
        }
    }
}
