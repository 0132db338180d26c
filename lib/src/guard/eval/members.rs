//! The .NET properties and methods that name paths, touch files or download.

use super::powershell::BLOCK;
use crate::guard::families::files::{Change, Reach};
use crate::guard::families::{database, secrets};
use crate::guard::path;
use crate::guard::programs::copy;
use crate::guard::text::{DOWNLOADED, derived, from_base64, is_known, unknown};
use crate::guard::walk::Walk;
use crate::shell::syntax::powershell::{Member, Node};

impl Walk<'_> {
    pub(super) fn chain(&mut self, base: &Node, members: &[Member]) -> Vec<String> {
        let mut values = self.value(base);
        for (at, member) in members.iter().enumerate() {
            let args: Option<Vec<_>> = member.args.as_ref().map(|args| {
                self.nested(|walk| args.iter().map(|arg| walk.value(arg).join("\n")).collect())
            });
            if !self.spend_on(&values) {
                break;
            }
            values = match (base, args) {
                (Node::Type(class), Some(args)) if at == 0 => {
                    vec![self.static_method(
                        class.rsplit('.').next().unwrap_or(class),
                        &member.name,
                        &args,
                    )]
                }
                (_, Some(args)) => self.method(values, &member.name, &args),
                (_, None) => values
                    .iter()
                    .map(|value| property(value, &member.name))
                    .collect(),
            };
        }
        values
    }

    fn static_method(&mut self, class: &str, name: &str, args: &[String]) -> String {
        let arg = |at: usize| args.get(at).map_or("", String::as_str);
        match (class, name) {
            ("directory", "delete") if arg(1) == "true" => self.delete(arg(0), Reach::Tree),
            ("filesystem", "deletedirectory") => self.delete(arg(0), Reach::Tree),
            ("file", "delete") => self.delete(arg(0), Reach::File),
            ("file" | "directory", "move" | "copy") => {
                copy::transfer(self, &[arg(0), arg(1)], name == "move", false)
            }
            ("file", _) if name.starts_with("writeall") => {
                self.write(arg(0), Change::Replace(arg(1)))
            }
            ("file", _) if name.starts_with("append") => self.write(arg(0), Change::Append(arg(1))),
            ("file", _) if name.starts_with("read") => return self.read(arg(0)),
            ("path", "combine" | "join") => return args.join("/"),
            ("path", "gettemppath") => return self.shell.places.temps[0].clone() + "/",
            ("path", "gettempfilename") => return self.temp_file(),
            ("path", "getfullpath") => return self.resolve(arg(0)),
            ("environment", "getenvironmentvariable") => {
                return self.variable(&arg(0).to_ascii_uppercase()).concat();
            }
            ("environment", "getfolderpath") => {
                let folder = arg(0).to_ascii_lowercase();
                let folder = if folder == "userprofile" {
                    ""
                } else {
                    folder.trim_start_matches("my")
                };
                return [&self.shell.places.home, "/", folder].concat();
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
            _ => return derived(&args.concat()),
        }
        String::new()
    }

    fn method(&mut self, values: Vec<String>, name: &str, args: &[String]) -> Vec<String> {
        let arg = |at: usize| args.get(at).map_or("", String::as_str);
        match name {
            "" if arg(0) == "0" => return values.into_iter().take(1).collect(),
            "" | "tostring" | "trim" | "trimend" | "tolower" | "where" => return values,
            "getstring" => return args.into(),
            "downloadstring" | "downloaddata" | "getstringasync" | "openread" => {
                return vec![DOWNLOADED.into()];
            }
            "downloadfile" => self.write(arg(1), Change::Replace(&DOWNLOADED.to_string())),
            "uploadfile" => {
                let content = self.read(&args[args.len().saturating_sub(1)..].concat());
                secrets::check_sent(self, &content);
            }
            "uploadstring" => secrets::check_sent(self, &args.concat()),
            "delete" => {
                let reach = Reach::of(arg(0) == "true");
                for value in &values {
                    if value.starts_with("win32_shadowcopy") {
                        self.flag(crate::guard::Rule::Backups, "Win32_ShadowCopy.Delete()");
                    }
                    self.delete(value, reach);
                }
            }
            "foreach" => {
                return self.for_each("_", values, |walk| walk.invoke_block(arg(0), &[], &[]));
            }
            "invoke" => {
                return values
                    .iter()
                    .flat_map(|block| self.invoke_block(block, &[], &[]))
                    .collect();
            }
            "executenonquery" | "execute" => database::sql(self, arg(0)),
            _ => {}
        }
        vec![derived(&values.concat())]
    }
}

pub(super) fn property(value: &str, name: &str) -> String {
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
