//! Programs that run the command in their arguments: `sudo`, `env`, `timeout` and the like.

use crate::effects::Gap;
use crate::programs::holes::{is_known, unknown};
use crate::programs::table::allow_only;
use crate::programs::{Call, System};
use crate::wordlist::{in_list, is_name};

const FETCHING: &str = "p package from with python w workspace prefix";

pub fn wrapper(system: &mut dyn System, call: &Call) -> Option<String> {
    // The wrapper's options that take a value, and how many operands of its own follow them.
    let (valued, own) = match call.program {
        "sudo" | "doas" | "gsudo" | "pkexec" | "run0" => ("u g h p C D R T U user group chdir", 0),
        "env" | "cross-env" => ("u C S unset chdir split-string", 0),
        "exec" => ("a", 0),
        "time" => ("f o format output", 0),
        "nice" | "ionice" => ("n c p adjustment class classdata", 0),
        "stdbuf" => ("i o e", 0),
        "strace" | "ltrace" => ("a e o p s u E P", 0),
        "xvfb-run" => ("e f n p s w server-args server-num", 0),
        "sshpass" => ("f d p P", 0),
        "systemd-run" => ("u p E M H unit property setenv", 0),
        "timeout" | "gtimeout" | "taskset" | "chrt" | "chroot" => ("s k signal kill-after", 1),
        "dotenv" | "dotenv-cli" | "env-cmd" => ("e f c v", 0),
        "npx" | "bunx" | "pnpx" | "uvx" if call.leading(FETCHING).0.has("c") => return None,
        "npx" | "bunx" | "pnpx" | "uvx" => (FETCHING, 0),
        "rtk"
            if call
                .args
                .first()
                .is_some_and(|first| in_list("proxy err test summary", first)) =>
        {
            ("", 1)
        }
        _ => ("", 0),
    };
    let (options, rest) = call.leading(valued);
    let words = rest.get(own..).unwrap_or_default();
    match call.program {
        "env" | "timeout" | "gtimeout" | "nice" | "time" | "stdbuf" | "command" | "exec"
        | "cross-env" | "rtk" => {
            let own_words = call.with_args(&call.args[..call.args.len() - rest.len()]);
            let harmless = if call.program == "time" {
                "p v l"
            } else {
                "i u C s k n o e p 0 chdir unset"
            };
            allow_only(system, &own_words, &options, harmless);
        }
        // The others keep logs, fetch packages or act as someone else.
        _ => system.gap(Gap::UnknownProgram(call.program.into())),
    }
    if let Some(line) = options
        .value("S split-string")
        .filter(|_| call.program == "env")
    {
        return Some(system.shell(&format!("{line} {}", rest.join(" ")), call.stdin));
    }
    if in_list("dotenv dotenv-cli env-cmd", call.program) {
        system.load_variables(options.value("e f").unwrap_or(".env"));
    }
    if call.program == "sudo" && options.has("s i") && rest.is_empty() {
        return Some(system.shell(call.stdin, ""));
    }
    if let Some(folder) = options.value(if call.program == "env" {
        "C chdir"
    } else {
        "D chdir"
    }) {
        system.change_folder(folder);
    }
    Some(start(system, call, words))
}

/// Runs `words`, which may begin with assignments.
pub fn start(system: &mut dyn System, call: &Call, mut words: &[String]) -> String {
    while let Some((first, rest)) = words.split_first() {
        match first.split_once('=') {
            Some((name, value)) if is_name(name) => system.set_variable(name, value),
            _ if first == "--" || first == "-" => {}
            _ if call.program == "env" && !is_known(first) && !rest.is_empty() => {
                system.gap(Gap::UnknownValue)
            }
            _ => break,
        }
        words = rest;
    }
    let mut command = words.to_vec();
    match command.first_mut() {
        // A package may carry a version: `prisma@5`.
        Some(first) => {
            let version = first
                .rfind('@')
                .filter(|&at| at > 0 && !first[at..].contains('/'));
            first.truncate(version.unwrap_or(first.len()));
        }
        None if call.program == "env" => return system.environment(),
        None => return unknown(),
    }
    system.run(&command, call.stdin)
}

/// Wrappers that hand a line to a shell.
pub fn with_shell(system: &mut dyn System, call: &Call) -> Option<String> {
    system.gap(Gap::UnknownProgram(call.program.into()));
    let args = call.parse("c command run u n w t s S interval names");
    let line = match (call.program, args.value("c command run")) {
        ("tmux", _) if !args.has_subcommand("new|new-session|new-window|split-window") => {
            return Some(unknown());
        }
        ("tmux" | "screen", _) => args
            .operands_from(usize::from(call.program == "tmux"))
            .join(" "),
        ("watch" | "entr" | "watchexec", _) => call.leading("n interval e w").1.join(" "),
        ("concurrently" | "hyperfine", _) => {
            let expanded = |line: &&str| {
                line.strip_prefix("npm:")
                    .map_or_else(|| (*line).to_owned(), |name| format!("npm run {name}"))
            };
            args.operands
                .iter()
                .map(expanded)
                .map(|line| ["(", &line, "\n)\n"].concat())
                .collect()
        }
        (_, Some(line)) => line.into(),
        ("flock", _) => {
            return Some(system.run(call.leading("w E timeout").1.get(1..)?, call.stdin));
        }
        ("runuser", _) => return Some(system.run(call.leading("u g").1, call.stdin)),
        _ => call.stdin.into(),
    };
    Some(system.shell(&line, ""))
}
