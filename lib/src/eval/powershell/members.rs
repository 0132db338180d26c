//! The .NET properties and methods that name paths, touch files or download.

use super::{BLOCK, blocks, for_each};
use crate::effects::{Gap, ServiceOp, WriteMode, path};
use crate::eval::evaluator::Evaluator;
use crate::programs::files::copy::{self, Transfer};
use crate::programs::holes::{DOWNLOADED, derived, is_known, unknown};
use crate::programs::tables::databases::run_sql;
use crate::programs::{System, from_base64};
use crate::syntax::powershell::{Member, Node};
use crate::wordlist::{in_list, matches_any_glob};

/// Methods that only work on text.
const PURE: &str =
    "split replace substring contains startswith endswith indexof toupper trimstart pad* equals";

pub fn chain(eval: &mut Evaluator, base: &Node, members: &[Member]) -> Vec<String> {
    let mut values = super::value(eval, base);
    for (at, member) in members.iter().enumerate() {
        let args: Option<Vec<_>> = member.args.as_ref().map(|args| {
            eval.nested(|eval| {
                args.iter()
                    .map(|arg| super::value(eval, arg).join("\n"))
                    .collect()
            })
        });
        if !eval.spend_on(&values) {
            break;
        }
        values = match (base, args) {
            (Node::Type(class), Some(args)) if at == 0 => {
                vec![static_method(
                    eval,
                    class.rsplit('.').next().unwrap_or(class),
                    &member.name,
                    &args,
                )]
            }
            (_, Some(args)) => method(eval, values, &member.name, &args),
            (_, None) => values
                .iter()
                .map(|value| property(value, &member.name))
                .collect(),
        };
    }
    values
}

fn static_method(eval: &mut Evaluator, class: &str, name: &str, args: &[String]) -> String {
    let arg = |at: usize| args.get(at).map_or("", String::as_str);
    match (class, name) {
        ("directory", "delete") if arg(1) == "true" => eval.delete(arg(0), true),
        ("filesystem", "deletedirectory") => eval.delete(arg(0), true),
        ("file", "delete") => eval.delete(arg(0), false),
        ("file" | "directory", "move" | "copy") => {
            copy::transfer(eval, &[arg(0), arg(1)], Transfer::moving(name == "move"))
        }
        ("file", _) if name.starts_with("writeall") => {
            eval.write(arg(0), WriteMode::Replace, arg(1))
        }
        ("file", _) if name.starts_with("append") => eval.write(arg(0), WriteMode::Append, arg(1)),
        ("file", _) if name.starts_with("read") => return eval.read(arg(0)),
        ("path", "combine" | "join") => return args.join("/"),
        ("path", "gettemppath") => return eval.scope.roots.temps[0].clone() + "/",
        ("path", "gettempfilename") => return eval.temp_file(),
        ("path", "getfullpath") => return eval.resolve(arg(0)),
        ("environment", "getenvironmentvariable") => {
            return eval.get(&arg(0).to_ascii_uppercase()).concat();
        }
        ("environment", "getfolderpath") => {
            let folder = arg(0).to_ascii_lowercase();
            let folder = if folder == "userprofile" {
                ""
            } else {
                folder.trim_start_matches("my")
            };
            return [&eval.scope.roots.home, "/", folder].concat();
        }
        ("scriptblock", "create") => return format!("{BLOCK}{}", arg(0)),
        ("convert", "frombase64string") if is_known(arg(0)) => {
            let bytes = from_base64(arg(0), false).unwrap_or_else(unknown);
            return if bytes.contains('\0') {
                from_base64(arg(0), true).unwrap_or(bytes)
            } else {
                bytes
            };
        }
        _ => {
            if !in_list("math string path regex datetime", class) {
                eval.gap(Gap::UnknownProgram(format!("[{class}]::{name}")));
            }
            return derived(&args.concat());
        }
    }
    String::new()
}

fn method(eval: &mut Evaluator, values: Vec<String>, name: &str, args: &[String]) -> Vec<String> {
    let arg = |at: usize| args.get(at).map_or("", String::as_str);
    match name {
        "" if arg(0) == "0" => return values.into_iter().take(1).collect(),
        "" | "tostring" | "trim" | "trimend" | "tolower" | "where" => return values,
        "getstring" => return args.into(),
        "downloadstring" | "downloaddata" | "getstringasync" | "openread" => {
            return vec![DOWNLOADED.into()];
        }
        "downloadfile" => eval.write(arg(1), WriteMode::Replace, &DOWNLOADED.to_string()),
        "uploadfile" => {
            let content = eval.read(&args[args.len().saturating_sub(1)..].concat());
            eval.as_system().send(&content);
        }
        "uploadstring" => eval.as_system().send(&args.concat()),
        "delete" => {
            let recursive = arg(0) == "true";
            for value in &values {
                if value.starts_with("win32_shadowcopy") {
                    eval.as_system()
                        .service(ServiceOp::DestroyBackups, "Win32_ShadowCopy.Delete()");
                }
                eval.delete(value, recursive);
            }
        }
        "foreach" => {
            return for_each(eval, "_", values, |eval| {
                blocks::invoke(eval, arg(0), &[], &[])
            });
        }
        "invoke" => {
            return values
                .iter()
                .flat_map(|block| blocks::invoke(eval, block, &[], &[]))
                .collect();
        }
        "executenonquery" | "execute" => run_sql(eval, arg(0), None),
        _ if matches_any_glob(PURE, name) => {}
        _ => eval.gap(Gap::UnknownProgram(format!(".{name}()"))),
    }
    vec![derived(&values.concat())]
}

pub fn property(value: &str, name: &str) -> String {
    match name {
        "fullname" | "path" | "pspath" | "providerpath" => value.into(),
        "name" => path::name(value).into(),
        "parent" | "directory" | "directoryname" => path::parent(value).into(),
        "count" | "length" | "linenumber" | "statuscode" => unknown(),
        // An enum's value, such as a special folder.
        _ if value.starts_with('[') && value.ends_with(']') => name.into(),
        _ => derived(value),
    }
}
