//! Programs that print their arguments, a path or a variable.

use crate::effects::path;
use crate::programs::holes::{UNKNOWN, derived, unknown};
use crate::programs::{Call, System};
use crate::syntax::escapes::unescape;
use crate::wordlist::in_list;

pub fn echo(_: &mut dyn System, call: &Call) -> Option<String> {
    let options = call
        .args
        .iter()
        .take_while(|arg| in_list("-n -e -ne -en", arg));
    let skipped = options.count();
    let text = call.args[skipped..].join(" ") + "\n";
    Some(if skipped > 0 { unescape(&text) } else { text })
}

pub fn printf(system: &mut dyn System, call: &Call) -> Option<String> {
    let (format, values) = call.args.split_first()?;
    let (format, mut values, mut text) =
        (unescape(format), values.iter().peekable(), String::new());
    while system.spend(format.len()) {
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
    Some(text)
}

pub fn path(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("");
    let first = args.operand(0);
    Some(match call.program {
        "pwd" => system.resolve("."),
        "whoami" => path::name(&system.roots().home).into(),
        "dirname" => path::parent(first).into(),
        "basename" => {
            let name = path::name(first);
            name.strip_suffix(args.operand(1)).unwrap_or(name).into()
        }
        "which" => ["/usr/bin/", first].concat(),
        _ => system.resolve(first),
    })
}

pub fn mktemp(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("p");
    let path = match (args.value("p tmpdir"), args.operands.first()) {
        (Some(folder), _) => format!("{folder}/tmp.XXXXXX"),
        (None, Some(template)) if !args.has("t tmpdir") => (*template).into(),
        _ => system.temp_file(),
    };
    system.make_folder(&path);
    Some(path)
}

pub fn printenv(system: &mut dyn System, call: &Call) -> Option<String> {
    let names = call.parse("").operands;
    if names.is_empty() {
        return Some(system.environment());
    }
    let values = names.iter().map(|name| system.variable(name));
    Some(derived(&values.collect::<String>()))
}

pub fn ls(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("I");
    if args.operands.is_empty() {
        system.inspect(".");
        return Some(if args.has("l") { unknown() } else { "*".into() });
    }
    let names = |operand: &&str| {
        system.inspect(operand);
        if !args.has("l") && (args.has("d") || operand.contains('*')) {
            format!("{operand}\n")
        } else {
            format!("{UNKNOWN}\n")
        }
    };
    Some(args.operands.iter().map(names).collect())
}
