//! cmd's own commands.

use super::evaluator::Evaluator;
use super::status::Status;
use super::{bash, code, paths};
use crate::effects::{Gap, path};
use crate::programs::files::copy::{self, Transfer};
use crate::programs::holes::{derived, unknown};
use crate::programs::{Call, System, program_name};
use crate::syntax::tree::Script;
use crate::wordlist::{in_list, matches_any_glob};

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

pub fn run(eval: &mut Evaluator, command: &[String], stdin: &str) -> String {
    const OWN: &str = "cd chdir pushd popd set echo echo. type rd rmdir del erase md mkdir copy move ren rename dir call start find";
    let name = program_name(command[0].trim_start_matches('@'));
    if in_list("rem setlocal endlocal cls pause title goto exit", &name) || name.starts_with(':') {
        return String::new();
    }
    if !in_list(OWN, &name) {
        return code::run_program(eval, command, stdin);
    }
    let call = Call {
        program: &name,
        args: &command[1..],
        stdin,
    };
    let output = code::as_command(eval, &name, &call, |eval| own_command(eval, &call));
    eval.status = Status::Unknown;
    output
}

fn own_command(eval: &mut Evaluator, call: &Call) -> String {
    let Call {
        program: name,
        args,
        stdin,
    } = *call;
    let (switches, operands) = split_switches(args);
    let has = |name: &str| switches.iter().any(|switch| switch == name);
    match name {
        _ if has("?") => {}
        "cd" | "chdir" if operands.is_empty() => return eval.scope.cwd.to_string(),
        "cd" | "chdir" => paths::enter_folder(eval, &operands.join(" ")),
        "pushd" => paths::push_folder(eval, &operands.join(" ")),
        "popd" => paths::pop_folder(eval),
        "set" => {
            let Some((name, value)) = operands
                .join(" ")
                .split_once('=')
                .map(|(n, v)| (n.to_ascii_uppercase(), v.to_owned()))
            else {
                return eval.environment();
            };
            eval.set(
                &name,
                vec![if switches.is_empty() {
                    value
                } else {
                    unknown()
                }],
            );
        }
        "echo" | "echo." => return args.join(" ") + "\n",
        "type" => return operands.iter().map(|file| eval.read(file)).collect(),
        "rd" | "rmdir" if has("s") => operands.iter().for_each(|folder| eval.delete(folder, true)),
        "rd" | "rmdir" => eval.gap(Gap::UnknownProgram(name.into())),
        "del" | "erase" => operands
            .iter()
            .for_each(|target| del(eval, target, has("s"))),
        "md" | "mkdir" => operands.iter().for_each(|folder| eval.make_folder(folder)),
        "copy" | "move" => copy::transfer(eval, &operands, Transfer::moving(name == "move")),
        "ren" | "rename" => {
            if let [from, to] = operands[..] {
                copy::rename(eval, from, to);
            }
        }
        "dir" => {
            let folder = operands.first().unwrap_or(&".");
            eval.as_system().inspect(folder);
            return paths::listing(eval, folder, has("s"));
        }
        "call" => {
            let output = eval.nested(|eval| bash::invoke(eval, args, stdin));
            // A batch file on disk may set variables.
            eval.scope.may_have_unseen_variables |= operands
                .first()
                .is_some_and(|file| matches_any_glob("*.bat *.cmd", file));
            return output;
        }
        "start" => {
            let is_preamble = |arg: &&String| {
                arg.is_empty() || arg.contains(' ') || in_list("/b /wait /min /max /i", arg)
            };
            let skipped = args.iter().take_while(is_preamble).count();
            eval.nested(|eval| bash::invoke(eval, &args[skipped..], ""));
        }
        "find" => {
            return operands
                .iter()
                .skip(1)
                .map(|file| eval.read(file))
                .collect::<String>()
                + &derived(stdin);
        }
        _ => {}
    }
    String::new()
}

/// cmd expands `%NAME%` before a `set` on its line runs, so the line is judged with the old
/// values. It is judged with the new ones too, which `call` or a second try would get.
pub fn line(eval: &mut Evaluator, names: &[String], body: &Script, stdin: &str) -> String {
    let output = eval.in_subshell(|eval| {
        for name in names {
            let old = eval.get(name);
            eval.set(&[name, "%"].concat(), old);
        }
        bash::script(eval, body, stdin)
    });
    output + &bash::script(eval, body, stdin)
}

/// `del /s` looks for the name in every folder below; given a folder, `del` empties it.
fn del(eval: &mut Evaluator, target: &str, below: bool) {
    let name = path::name(target);
    if !below {
        eval.delete(target, false);
    } else if name.contains('*') || name.rfind('.').is_some_and(|dot| dot > 0 && name != "..") {
        let found = paths::listing(eval, target, true);
        eval.delete(&found, false);
    } else {
        eval.delete(target, true);
    }
}
