//! Programs that print: what they read, and what comes out.

use crate::guard::args::{Args, Call};
use crate::guard::families::files::Change;
use crate::guard::path;
use crate::guard::text::{
    CREDENTIAL, ENVIRONMENT, SECRET, UNKNOWN, derived, fits, from_base64, is_known, listed,
    unescape, unknown,
};
use crate::guard::walk::Walk;
use crate::tool::Dialect;

pub fn run(walk: &mut Walk, call: &Call) -> Option<String> {
    let first = || call.parse("").operand(0);
    Some(match call.program {
        "true" | "false" | ":" | "exit" | "return" | "sleep" => String::new(),
        "echo" => {
            let skipped = call
                .args
                .iter()
                .take_while(|arg| listed("-n -e -ne -en", arg))
                .count();
            let text = call.args[skipped..].join(" ") + "\n";
            if skipped > 0 { unescape(&text) } else { text }
        }
        "printf" => printf(walk, call.args),
        "pwd" => walk.shell.cwd.to_string(),
        "whoami" => path::name(&walk.shell.places.home).into(),
        "dirname" => path::parent(first()).into(),
        "basename" => path::name(first()).into(),
        "realpath" | "readlink" | "cygpath" | "wslpath" => walk.resolve(first()),
        "which" if call.args.len() == 1 => ["/usr/bin/", first()].concat(),
        "mktemp" => mktemp(walk, &call.parse("p")),
        "printenv" if call.args.is_empty() => ENVIRONMENT.into(),
        "ls" => ls(&call.parse("I")),
        "wc" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" | "cksum" => unknown(),
        "cat" | "gcat" => input(walk, call, &call.parse("").operands),
        "tee" => {
            let args = call.parse("");
            let change = if args.has("a append") {
                Change::Append(call.stdin)
            } else {
                Change::Replace(call.stdin)
            };
            args.operands
                .iter()
                .for_each(|file| walk.write(file, change));
            call.stdin.into()
        }
        "base64" => {
            let args = call.parse("w o");
            let text = input(walk, call, &args.operands);
            from_base64(&text, false)
                .filter(|_| args.has("d D decode"))
                .unwrap_or_else(|| derived(&text))
        }
        "sort" | "uniq" | "tac" => {
            let args = call.parse("k t o output");
            let text = input(walk, call, &args.operands);
            let Some(file) = args.value("o output") else {
                return Some(text);
            };
            walk.write(file, Change::Replace(&text));
            String::new()
        }
        "tr" => derived(call.stdin),
        "head" | "tail" => narrowed(&input(walk, call, &call.parse("n c").operands)),
        "less" | "more" | "bat" | "batcat" | "nl" | "od" | "xxd" | "hexdump" | "strings"
        | "rev" | "paste" | "column" | "fold" | "base32" | "zcat" | "diff" | "sdiff" | "comm"
        | "vi" | "vim" | "view" | "nano" | "iconv" | "fc" => {
            let args = call.parse("");
            if call.program == "diff" && args.has("q brief") {
                unknown()
            } else {
                derived(&input(walk, call, &args.operands))
            }
        }
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "ugrep" => grep(walk, call),
        "findstr" => findstr(walk, call),
        "cut" => {
            let args = call.parse("d f c b delimiter fields");
            let text = input(walk, call, &args.operands);
            extracted(
                &text,
                args.value("d delimiter") == Some("=") && args.value("f fields") == Some("1"),
            )
        }
        "openssl"
            if listed("rsa pkey ec base64 enc", first())
                && !call.mentions("-out -pubout -check -modulus") =>
        {
            let mut files: Vec<_> = call.parse_long("in").values("in").collect();
            files.retain(|file| !walk.shell.places.is_scratch(&walk.resolve(file)));
            let prints = call.mentions("-text") || !call.mentions("-noout");
            if prints {
                derived(&input(walk, call, &files))
            } else {
                unknown()
            }
        }
        "sed" | "gsed" => sed(walk, call),
        "awk" | "gawk" | "mawk" => awk(walk, call),
        "jq" | "yq" => jq(walk, call),
        _ => return None,
    })
}

fn findstr(walk: &mut Walk, call: &Call) -> String {
    let operands: Vec<_> = call
        .args
        .iter()
        .map(String::as_str)
        .filter(|arg| !arg.starts_with('/'))
        .collect();
    let pattern = usize::from(!call.args.iter().any(|arg| fits("/c:*", arg)));
    derived(&input(
        walk,
        call,
        operands.get(pattern..).unwrap_or_default(),
    ))
}

/// The named files' content, or the standard input if there are none.
fn input(walk: &mut Walk, call: &Call, files: &[&str]) -> String {
    if files.is_empty() {
        return call.stdin.into();
    }
    let mut text = String::new();
    for &file in files {
        text.extend((!text.is_empty()).then_some('\n'));
        text += &if file == "-" && walk.spend(call.stdin.len()) {
            call.stdin.into()
        } else {
            walk.read(file)
        };
    }
    text
}

/// Some of the lines. Of a listing of everything, that is some unknown names.
fn narrowed(text: &str) -> String {
    let narrow = |line: &str| {
        line.strip_suffix('*').map_or_else(
            || format!("{line}\n"),
            |folder| format!("{folder}{UNKNOWN}\n"),
        )
    };
    text.lines().map(narrow).collect()
}

/// A part of each line: of a secret file that is its names, or else a value.
fn extracted(text: &str, only_names: bool) -> String {
    // A column of git's list of changed files is still those files.
    if text == "**/*" {
        return text.into();
    }
    derived(text).replace(
        SECRET,
        &if only_names { UNKNOWN } else { CREDENTIAL }.to_string(),
    )
}

fn printf(walk: &mut Walk, args: &[String]) -> String {
    let Some((format, values)) = args.split_first() else {
        return String::new();
    };
    let (format, mut values, mut text) =
        (unescape(format), values.iter().peekable(), String::new());
    while walk.spend(format.len()) {
        let mut pieces = format.split('%');
        text += pieces.next().unwrap_or_default();
        for piece in pieces {
            text.extend(values.next().map(String::as_str));
            let rest = piece.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            text += rest.get(1..).unwrap_or_default();
        }
        if values.peek().is_none() || !format.contains('%') {
            break;
        }
    }
    text
}

fn mktemp(walk: &mut Walk, args: &Args) -> String {
    let path = match (args.value("p tmpdir"), args.operands.first()) {
        (Some(folder), _) => format!("{folder}/tmp.XXXXXX"),
        (None, Some(template)) if !args.has("t tmpdir") => (*template).into(),
        _ => walk.temp_file(),
    };
    walk.make_folder(&path);
    path
}

fn ls(args: &Args) -> String {
    let names = |operand: &&str| {
        if args.has("d") || operand.contains('*') {
            format!("{operand}\n")
        } else {
            format!("{UNKNOWN}\n")
        }
    };
    if args.operands.is_empty() {
        "*".into()
    } else {
        args.operands.iter().map(names).collect()
    }
}

fn grep(walk: &mut Walk, call: &Call) -> String {
    const VALUED: &str =
        "e f m A B C g t regexp file include exclude exclude-dir glob iglob type max-count context";
    let args = call.parse(VALUED);
    let pattern = args.value("e regexp").unwrap_or(args.operand(0));
    let mut files = args
        .operands_from(usize::from(!args.has("e f regexp file")))
        .to_vec();
    files.extend(
        args.values("include g glob")
            .filter(|glob| !glob.starts_with('!')),
    );
    let text = input(walk, call, &files);
    // `-o '^[A-Z_]*'` shows no more than each line's name.
    let only_names = args.has("o only-matching")
        && pattern.starts_with('^')
        && !pattern.trim_end_matches('=').contains(['.', '='])
        || args.has("o") && pattern.starts_with("^[^=]");
    if only_names
        || args.has("q c l L quiet silent count files files-with-matches files-without-match")
    {
        unknown()
    } else if args.has("v invert-match") {
        text
    } else {
        narrowed(&text)
    }
}

fn sed(walk: &mut Walk, call: &Call) -> String {
    let args = call.parse("e f expression file");
    let operands: Vec<_> = args
        .operands
        .iter()
        .copied()
        .filter(|operand| !operand.is_empty())
        .collect();
    let (script, files) =
        operands.split_at(usize::from(!args.has("e f expression file")).min(operands.len()));
    if args.has("i in-place") {
        for file in files {
            walk.write(file, Change::Edit);
        }
        return String::new();
    }
    let masks = |script: &str| {
        fits("s?=.[*+]* s?=.\\+*", script) && !script.contains('&') || script.contains("=.*/\\1")
    };
    extracted(
        &input(walk, call, files),
        script
            .iter()
            .copied()
            .chain(args.values("e expression"))
            .any(masks),
    )
}

fn awk(walk: &mut Walk, call: &Call) -> String {
    let args = call.parse("F v f i");
    let program = if args.has("f") { "" } else { args.operand(0) };
    for command in program
        .split("system(\"")
        .skip(1)
        .filter_map(|rest| rest.split_once("\")"))
    {
        walk.nested(|walk| walk.run_shell(Dialect::Bash, command.0, ""));
    }
    let only_names = args.value("F") == Some("=")
        && program.contains("$1")
        && !program.contains("$0")
        && !program.contains("$2");
    extracted(
        &input(walk, call, args.operands_from(usize::from(!args.has("f")))),
        only_names,
    )
}

fn jq(walk: &mut Walk, call: &Call) -> String {
    let args = call.parse("arg argjson indent");
    let skipped =
        1 + args.values("arg argjson").count() + usize::from(listed("e eval", args.operand(0)));
    let files = args.operands_from(skipped);
    if args.has("i inplace") {
        for file in files {
            walk.write(file, Change::Edit);
        }
    }
    let text = input(walk, call, files);
    let filter = args.operand(skipped - 1);
    if filter == "." && is_known(&text) {
        text
    } else {
        extracted(&text, filter.ends_with("keys"))
    }
}
