//! Programs that delete files or change them in place.

use crate::effects::{Access, Discard, Effect, Gap, GitOp, Origin, WriteMode};
use crate::programs::holes::{derived, unknown};
use crate::programs::{Call, FileKind, System};
use crate::wordlist::matches_any_glob;

pub fn remove(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("");
    let recursive = !call.program.ends_with("rm") && call.program != "unlink"
        || args.has("r R")
        || args.has_abbreviated("recursive");
    for target in &args.operands {
        system.delete(target, recursive);
    }
    Some(String::new())
}

pub fn remove_empty(system: &mut dyn System, call: &Call) -> Option<String> {
    for folder in call.parse("").operands {
        // Nothing in a folder that is removed this way is lost.
        let file = system.file(folder);
        system.emit(Effect::Inspect(file));
    }
    system.gap(Gap::UnknownProgram(call.program.into()));
    Some(String::new())
}

pub fn shred(system: &mut dyn System, call: &Call) -> Option<String> {
    for target in call.parse("n s p iterations size").operands {
        if target.starts_with("/dev/") {
            system.edit(target);
        } else {
            system.delete(target, false);
        }
    }
    Some(String::new())
}

pub fn rewrite(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("s r size d t");
    let content = if call.program == "sponge" {
        call.stdin
    } else {
        ""
    };
    for file in &args.operands {
        system.put(file, content, call.program == "touch" || args.has("a"));
    }
    Some(String::new())
}

pub fn make_folders(system: &mut dyn System, call: &Call) -> Option<String> {
    for folder in call.parse("m mode").operands {
        system.make_folder(folder);
    }
    Some(String::new())
}

pub fn dd(system: &mut dyn System, call: &Call) -> Option<String> {
    let operand = |name| call.args.iter().find_map(|arg| arg.strip_prefix(name));
    let content = match operand("if=") {
        Some("/dev/zero" | "/dev/null" | "/dev/urandom" | "/dev/random") => String::new(),
        Some(file) => system.read(file),
        None => derived(call.stdin),
    };
    if call.may_hide_option() {
        system.gap(Gap::UnknownValue);
    }
    let Some(target) = operand("of=") else {
        return Some(derived(&content));
    };
    system.write(target, WriteMode::Replace, &content);
    Some(String::new())
}

pub fn chmod(system: &mut dyn System, call: &Call) -> Option<String> {
    let is_option = |arg: &&String| {
        arg.starts_with("--") || matches_any_glob("-[Rfvch] -[Rfvch][Rfvch]", arg) && *arg != "-r"
    };
    let mut options = call.args.iter().filter(is_option);
    let recursive = options.any(|arg| arg.contains('R') || arg == "--recursive");
    let mut operands = call.args.iter().filter(|arg| !is_option(arg));
    let mode = operands.next()?;
    let is = |patterns| matches_any_glob(patterns, mode);
    let access = if call.program != "chmod" || is("0[4-7]? 1777") {
        Access::Usual
    } else if is("*777")
        || is("0 [0-3]?? 0[0-3]?? *666 -* [ua]-* ugo-* a= [ao]+*w* ugo+*w*") && !is("0[4-7]??")
    {
        Access::Extreme
    } else if is("[46]?? 0[46]??") {
        Access::NotExecutable
    } else {
        Access::Usual
    };
    for target in operands {
        set_permissions(system, target, recursive, access);
    }
    Some(String::new())
}

pub fn icacls(system: &mut dyn System, call: &Call) -> Option<String> {
    let target = call.args.iter().find(|arg| !arg.starts_with('/'))?;
    if !call.has_arg_like("/grant* /deny /reset /remove* /setowner /inheritance* /f") {
        return None;
    }
    let access = if call.has_arg_like("/deny everyone:*") {
        Access::Extreme
    } else {
        Access::Usual
    };
    set_permissions(system, target, call.has_arg("/t /r"), access);
    Some(String::new())
}

pub fn set_permissions(system: &mut dyn System, path: &str, recursive: bool, access: Access) {
    // An unset variable expands to nothing, which matters only if the change is recursive.
    let path = if recursive {
        path.replace(crate::programs::holes::is_unset, "")
    } else {
        path.into()
    };
    if !path.is_empty() {
        let target = system.file(&path);
        system.emit(Effect::Permissions {
            target,
            recursive,
            access,
        });
    }
}

pub fn patch(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("p i d o");
    if call.is_help_or_dry_run() {
        return None;
    }
    let is_all_edits = system
        .holes()
        .only_origin(call.stdin)
        .is_some_and(|origin| *origin == Origin::GitDiff);
    if is_all_edits && args.has("R reverse") {
        let repo = system.work_folder();
        system.emit(Effect::Git {
            repo,
            op: GitOp::Discard(Discard::default()),
        });
    }
    system.edit(args.operands.first()?);
    Some(unknown())
}

pub fn cmake(system: &mut dyn System, call: &Call) -> Option<String> {
    if !(call.has_arg("-E") && call.has_arg("rm remove_directory")) {
        return None;
    }
    for target in call.parse("E").operands {
        system.delete(target, call.has_arg("remove_directory -r -rf -fr"));
    }
    Some(String::new())
}

pub fn venv(system: &mut dyn System, call: &Call) -> Option<String> {
    for folder in call.parse("p python prompt").operands {
        // A real virtual environment can be made again, whatever its name.
        if call.has_arg("--clear")
            && system.kind(&format!("{folder}/pyvenv.cfg")) == Some(FileKind::Absent)
        {
            system.delete(folder, true);
        }
        system.make_folder(folder);
    }
    None
}

pub fn ssh_keygen(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("f t b C N P R F");
    let file = args.value("f").filter(|_| !args.has("l y R F p e"))?;
    if system.kind(file) == Some(FileKind::File) {
        system.edit(file);
    } else {
        system.put(file, &unknown(), true);
    }
    None
}
