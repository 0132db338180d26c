//! Shells and interpreters: where each takes its program from.

use crate::guard::args::Call;
use crate::guard::eval::script;
use crate::guard::families::files::Change;
use crate::guard::families::{download, system};
use crate::guard::path;
use crate::guard::text::{
    DOWNLOADED, derived, fits, from_base64, holds_either, listed, strip_prefix_any_case, unknown,
};
use crate::guard::walk::Walk;
use crate::shell::syntax::script::Language;
use crate::tool::Dialect;

pub fn run(walk: &mut Walk, call: &Call) -> Option<String> {
    let run: fn(&mut Walk, &Call) -> String = match call
        .program
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "csh" | "tcsh" => posix_shell,
        "powershell" | "pwsh" => powershell,
        "cmd" => cmd,
        "wsl" => wsl,
        "manage.py" | "django-admin" | "rails"
            if listed("shell shell_plus runner", call.args.first()?) =>
        {
            framework_console
        }
        "python" | "py" | "pypy" | "node" | "nodejs" | "tsx" | "ts-node" | "ruby" | "perl"
        | "php" => interpreter,
        "deno"
            if call.mentions("run")
                && call.args.iter().any(|arg| fits("https://* http://*", arg)) =>
        {
            from_url
        }
        "bun" | "deno" if call.mentions("-e --eval eval -") => interpreter,
        _ => return None,
    };
    Some(walk.nested(|walk| run(walk, call)))
}

/// A line of code that a web framework runs with the app's models at hand.
fn framework_console(walk: &mut Walk, call: &Call) -> String {
    let args = call.parse("c command e environment");
    let (language, code) = if call.program == "rails" {
        (Language::Other, args.operand(1))
    } else {
        (
            Language::Python,
            args.value("c command").unwrap_or(call.stdin),
        )
    };
    if args.value("e environment") == Some("test") {
        return unknown();
    }
    script::run(walk, language, code, &[])
}

fn from_url(walk: &mut Walk, call: &Call) -> String {
    download::check_code(walk, call.program, &DOWNLOADED.to_string());
    unknown()
}

/// A script that this command wrote or downloaded, started by its path.
pub fn run_written(walk: &mut Walk, word: &str, call: &Call) -> Option<String> {
    let is_path = holds_either(word, b'/', b'\\') || fits("*.bat *.cmd *.ps1", word);
    let text = walk
        .files
        .get(&(is_path && !walk.files.is_empty()).then(|| walk.resolve(word))?)?
        .clone();
    let first_line = text.lines().next().unwrap_or_default();
    let dialect = match path::extension(word) {
        "ps1" => Dialect::PowerShell,
        "bat" | "cmd" => Dialect::Cmd,
        _ if first_line.starts_with("#!") && first_line.contains("python") => {
            return Some(script::run(walk, Language::Python, &text, call.args));
        }
        "sh" | "bash" => Dialect::Bash,
        // A downloaded program is not text that anyone could have read first.
        _ if text.starts_with(DOWNLOADED)
            || (first_line.starts_with("#!") && !first_line.contains("sh")) =>
        {
            return None;
        }
        _ => Dialect::Bash,
    };
    let argv = [&[word.into()], call.args].concat();
    Some(walk.nested(|walk| shell(walk, call, dialect, &text, &argv)))
}

fn shell(
    walk: &mut Walk,
    call: &Call,
    dialect: Dialect,
    text: &str,
    positional: &[String],
) -> String {
    download::check_code(walk, call.program, text);
    walk.apart(|walk| {
        walk.shell.positional = positional.into();
        walk.run_shell(
            dialect,
            text,
            if std::ptr::eq(text, call.stdin) {
                ""
            } else {
                call.stdin
            },
        )
    })
}

fn posix_shell(walk: &mut Walk, call: &Call) -> String {
    let (options, rest) = call.leading("o O rcfile init-file");
    match rest.split_first() {
        _ if options.has("n version help") => unknown(),
        Some((text, positional)) if options.has("c") => {
            shell(walk, call, Dialect::Bash, text, positional)
        }
        Some((file, _)) if !options.has("s") && !listed("- /dev/stdin", file) => {
            let text = walk.script_file(file);
            shell(walk, call, Dialect::Bash, &text, rest)
        }
        _ => shell(
            walk,
            call,
            Dialect::Bash,
            call.stdin,
            &[&[unknown()], rest].concat(),
        ),
    }
}

fn powershell(walk: &mut Walk, call: &Call) -> String {
    let mut words = call.args;
    while let Some((option, rest)) = words.split_first().and_then(|(word, rest)| {
        Some((word.strip_prefix(['-', '/'])?.trim_start_matches('-'), rest))
    }) {
        let is = |name| !option.is_empty() && strip_prefix_any_case(name, option).is_some();
        let value = rest.first().map_or("", String::as_str);
        words = rest;
        if is("command") {
            break;
        } else if is("encodedcommand") || listed("ec", option) {
            return shell(
                walk,
                call,
                Dialect::PowerShell,
                &from_base64(value, true).unwrap_or_else(|| derived(value)),
                &[],
            );
        } else if is("file") && value != "-" {
            let text = walk.script_file(value);
            return shell(walk, call, Dialect::PowerShell, &text, &[]);
        } else if [
            "executionpolicy",
            "ep",
            "windowstyle",
            "workingdirectory",
            "wd",
            "version",
            "outputformat",
            "inputformat",
        ]
        .into_iter()
        .any(is)
        {
            words = rest.get(1..).unwrap_or_default();
        }
    }
    match words.join(" ") {
        line if listed("- ", &line) => shell(walk, call, Dialect::PowerShell, call.stdin, &[]),
        line => shell(walk, call, Dialect::PowerShell, &line, &[]),
    }
}

/// cmd gets one line, in which its caller has quoted the arguments that hold spaces.
fn cmd(walk: &mut Walk, call: &Call) -> String {
    let Some(at) = call.args.iter().position(|arg| fits("/[ck]* //[ck]", arg)) else {
        return shell(walk, call, Dialect::Cmd, call.stdin, &[]);
    };
    let attached = &call.args[at].trim_start_matches('/')[1..];
    let words = [attached]
        .into_iter()
        .filter(|word| !word.is_empty())
        .chain(call.args[at + 1..].iter().map(String::as_str));
    let quoted = |word: &str| match word.strip_prefix("//") {
        // Git Bash turns `//s` into `/s`.
        Some(switch) if switch.len() == 1 => ["/", switch].concat(),
        _ if word.is_empty() || word.contains(char::is_whitespace) => ["\"", word, "\""].concat(),
        _ => word.into(),
    };
    let mut line = words.map(quoted).collect::<Vec<_>>().join(" ");
    // It drops a leading quote and the last one, unless they hold just a program's path.
    let is_program = line.matches('"').count() == 2
        && line
            .split('"')
            .nth(1)
            .is_some_and(|first| path::has_drive(first) && fits("*.exe *.cmd *.bat", first));
    if line.starts_with('"') && !is_program {
        line.remove(0);
        line.rfind('"').map(|last| line.remove(last));
    }
    shell(walk, call, Dialect::Cmd, &line, &[])
}

fn wsl(walk: &mut Walk, call: &Call) -> String {
    system::judge(walk, call);
    let (options, words) = call.leading("d distribution u user cd");
    walk.apart(|walk| {
        options
            .values("cd")
            .for_each(|folder| walk.change_folder(folder));
        walk.shell.dialect = Dialect::Bash;
        if words.iter().any(|word| word.contains(' ')) && words.len() > 1 {
            walk.run(words, call.stdin)
        } else {
            walk.run_text(&words.join(" "), call.stdin)
        }
    })
}

fn interpreter(walk: &mut Walk, call: &Call) -> String {
    let (language, inline, valued) = match call.program.as_bytes() {
        [b'p', b'y', ..] => (Language::Python, "c", "c m W X"),
        [b'p', b'h', ..] => (Language::Other, "r", "r d"),
        [b'p' | b'r', ..] => (Language::Other, "e E", "e E I M r"),
        _ => (
            Language::JavaScript,
            "e p eval print",
            "e p eval print r require import loader",
        ),
    };
    // What follows `-m` belongs to the module.
    if let Some(at) = call
        .args
        .iter()
        .take_while(|arg| *arg != "-c")
        .take(4)
        .position(|arg| arg == "-m")
    {
        return walk.run(&call.args[at + 1..], call.stdin);
    }
    let (options, rest) = call.leading(valued);
    let code: Vec<_> = options.values(inline).collect();
    if language == Language::Other && options.has("p n") {
        for file in rest.iter().filter(|_| options.has("i")) {
            walk.write(file, Change::Edit);
        }
        return derived(
            &rest
                .iter()
                .filter(|_| !options.has("i"))
                .map(|file| walk.read(file))
                .chain([call.stdin.into()])
                .collect::<String>(),
        );
    }
    let output = match rest.split_first() {
        _ if !code.is_empty() => {
            if call.stdin.contains(DOWNLOADED)
                && code
                    .iter()
                    .any(|code| code.contains("exec(sys.stdin") || code.contains("eval("))
            {
                download::check_code(walk, call.program, call.stdin);
            }
            script::run(walk, language, &code.join("\n"), rest)
        }
        // PHP takes `--` for the end of its own arguments, and then reads its program from the input.
        _ if options.separator.is_some() && inline == "r" => {
            return script::run(walk, language, call.stdin, rest);
        }
        Some((first, args)) if first == "eval" => {
            script::run(walk, language, &args.join("\n"), &[])
        }
        Some((file, _)) if listed("manage.py setup.py artisan console rails", path::name(file)) => {
            walk.run(rest, call.stdin)
        }
        Some((file, args)) if !listed("- run", file) => {
            let text = walk.script_file(file);
            script::run(walk, language, &text, args)
        }
        _ => {
            return script::run(
                walk,
                language,
                call.stdin,
                rest.get(1..).unwrap_or_default(),
            );
        }
    };
    derived(&(output + call.stdin))
}
