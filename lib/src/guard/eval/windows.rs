//! cmd's own commands.

use crate::guard::families::files::Reach;
use crate::guard::programs::{copy, program_name};
use crate::guard::text::{derived, fits, listed, unknown};
use crate::guard::walk::Walk;
use crate::shell::syntax::tree::Script;

/// Switches in lower case and without their slash, and the other arguments.
fn split_switches(args: &[String]) -> (Vec<String>, Vec<&str>) {
    let is_switch = |arg: &&String| {
        arg.starts_with('/')
            && arg[1..].split('/').all(|name| {
                name.split(':')
                    .next()
                    .is_some_and(|name| (1..=2).contains(&name.len()))
            })
    };
    let switches = args
        .iter()
        .filter(is_switch)
        .flat_map(|arg| arg[1..].split('/').map(str::to_ascii_lowercase));
    (
        switches.collect(),
        args.iter()
            .filter(|arg| !is_switch(arg))
            .map(String::as_str)
            .collect(),
    )
}

impl Walk<'_> {
    pub(super) fn cmd_command(&mut self, command: &[String], stdin: &str) -> String {
        let args = &command[1..];
        let (switches, operands) = split_switches(args);
        let has = |name: &str| switches.iter().any(|switch| switch == name);
        let name = program_name(command[0].trim_start_matches('@'));
        match name.as_str() {
            _ if has("?") => {}
            "cd" | "chdir" if operands.is_empty() => return self.shell.cwd.to_string(),
            "cd" | "chdir" => self.enter_folder(&operands.join(" ")),
            "pushd" => self.push_folder(&operands.join(" ")),
            "popd" => self.pop_folder(),
            "set" => {
                let Some((name, value)) = operands
                    .join(" ")
                    .split_once('=')
                    .map(|(n, v)| (n.to_ascii_uppercase(), v.to_owned()))
                else {
                    return crate::guard::text::ENVIRONMENT.into();
                };
                self.set(
                    &name,
                    vec![if switches.is_empty() {
                        value
                    } else {
                        unknown()
                    }],
                );
            }
            "echo" | "echo." => return args.join(" ") + "\n",
            "type" => return operands.iter().map(|file| self.read(file)).collect(),
            "rd" | "rmdir" if has("s") => operands
                .iter()
                .for_each(|folder| self.delete(folder, Reach::Tree)),
            "rd" | "rmdir" => {}
            "del" | "erase" => operands
                .iter()
                .for_each(|target| self.del(target, has("s"))),
            "md" | "mkdir" => operands.iter().for_each(|folder| self.make_folder(folder)),
            "copy" | "move" => copy::transfer(self, &operands, name == "move", false),
            "ren" | "rename" => {
                if let [from, to] = operands[..] {
                    copy::rename(self, from, to);
                }
            }
            "dir" => return self.listing(operands.first().unwrap_or(&"."), has("s")),
            "call" => {
                let output = self.nested(|walk| walk.invoke(args, stdin));
                // A batch file on disk may set variables.
                self.shell.nothing_unset |= operands
                    .first()
                    .is_some_and(|file| fits("*.bat *.cmd", file));
                return output;
            }
            "start" => {
                let is_preamble = |arg: &&String| {
                    arg.is_empty() || arg.contains(' ') || listed("/b /wait /min /max /i", arg)
                };
                let skipped = args.iter().take_while(is_preamble).count();
                self.nested(|walk| walk.invoke(&args[skipped..], ""));
            }
            "find" => {
                return operands
                    .iter()
                    .skip(1)
                    .map(|file| self.read(file))
                    .collect::<String>()
                    + &derived(stdin);
            }
            _ => return self.run(command, stdin),
        }
        String::new()
    }

    /// cmd expands `%NAME%` before a `set` on its line runs, so the line is judged with the old
    /// values. It is judged with the new ones too, which `call` or a second try would get.
    #[cold]
    pub(super) fn cmd_line(&mut self, names: &[String], body: &Script, stdin: &str) -> String {
        let output = self.apart(|walk| {
            for name in names {
                let old = walk.variable(name);
                walk.set(&[name, "%"].concat(), old);
            }
            walk.script(body, stdin)
        });
        output + &self.script(body, stdin)
    }

    /// `del /s` looks for the name in every folder below; given a folder, `del` empties it.
    fn del(&mut self, target: &str, below: bool) {
        let name = crate::guard::path::name(target);
        if !below {
            self.delete(target, Reach::File);
        } else if name.contains('*') || name.rfind('.').is_some_and(|dot| dot > 0 && name != "..") {
            let found = self.listing(target, true);
            self.delete(&found, Reach::File);
        } else {
            self.delete(target, Reach::Tree);
        }
    }

    /// The pattern for what a listing of `target` shows.
    pub(super) fn listing(&self, target: &str, recursive: bool) -> String {
        let path = self.resolve(target);
        let name = crate::guard::path::name(&path);
        let is_file =
            name.contains('*') || name.rfind('.').is_some_and(|dot| dot > 0) || name == ".env";
        let (folder, name) = if is_file {
            (crate::guard::path::parent(&path), name)
        } else {
            (path.as_str(), "*")
        };
        [
            folder.trim_end_matches('/'),
            if recursive { "/**/" } else { "/" },
            name,
        ]
        .concat()
    }
}
