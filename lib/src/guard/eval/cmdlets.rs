//! PowerShell's cmdlets and their aliases. Anything else is run as a program.

use super::members::property;
use super::powershell::BLOCK;
use crate::guard::families::files::{Change, Reach};
use crate::guard::families::{custom, database, secrets, system};
use crate::guard::programs::copy;
use crate::guard::text::{
    DOWNLOADED, ENVIRONMENT, UNKNOWN, derived, fits, listed, strip_prefix_any_case, unknown,
};
use crate::guard::walk::{Function, Machine, Walk};
use crate::guard::{Rule, path};
use crate::tool::Dialect;

pub enum Arg {
    /// With its dash, and the value that followed a colon.
    Named(String, Option<Vec<String>>),
    Plain(Vec<String>),
}

impl Arg {
    /// As a program would receive it.
    pub(super) fn words(&self) -> Vec<String> {
        match self {
            Self::Named(name, None) => vec![name.clone()],
            Self::Named(name, Some(values)) => vec![format!("{name}:{}", values.join(","))],
            Self::Plain(values) => values
                .iter()
                .map(|value| value.trim_start_matches(BLOCK).into())
                .collect(),
        }
    }
}

/// Arguments sorted as a cmdlet binds them. A parameter may be cut to any start of its name.
struct Bound<'a> {
    named: Vec<(&'a str, &'a [String])>,
    positional: Vec<&'a [String]>,
    input: &'a [String],
}

fn abbreviates(given: &str, names: &str) -> bool {
    names
        .split(' ')
        .any(|name| strip_prefix_any_case(name, given).is_some())
}

impl<'a> Bound<'a> {
    fn new(args: &'a [Arg], input: &'a [String]) -> Self {
        const SWITCHES: &str = "recurse rf fr force whatif confirm verbose passthru raw append nonewline noclobber \
            directory hidden quiet simplematch casesensitive notmatch allmatches wait nonewwindow usebasicparsing useb";
        let mut bound = Self {
            named: Vec::new(),
            positional: Vec::new(),
            input,
        };
        let mut args = args.iter().peekable();
        while let Some(arg) = args.next() {
            match arg {
                Arg::Plain(values) => bound.positional.push(values),
                Arg::Named(name, Some(values)) => bound.named.push((&name[1..], values)),
                Arg::Named(name, None) => {
                    let name = &name[1..];
                    let is_switch = (abbreviates(name, SWITCHES) && !listed("p pa v", name))
                        || listed("file", name);
                    let value = args.next_if(|next| !is_switch && matches!(next, Arg::Plain(_)));
                    bound.named.push((
                        name,
                        if let Some(Arg::Plain(values)) = value {
                            values
                        } else {
                            &[]
                        },
                    ));
                }
            }
        }
        bound
    }

    fn named(&self, names: &str) -> Option<&'a [String]> {
        self.named
            .iter()
            .find(|(given, _)| abbreviates(given, names))
            .map(|entry| entry.1)
    }

    fn has(&self, names: &str) -> bool {
        self.named(names).is_some_and(|values| values != ["false"])
    }

    /// The named parameter, or else the next positional argument.
    fn take(&mut self, names: &str) -> Option<&'a [String]> {
        let named = self.named(names).filter(|values| !values.is_empty());
        named.or_else(|| (!self.positional.is_empty()).then(|| self.positional.remove(0)))
    }

    fn paths(&mut self) -> &'a [String] {
        self.take("path literalpath filepath lp")
            .unwrap_or(self.input)
    }

    fn text(&mut self, names: &str) -> String {
        self.take(names).unwrap_or(self.input).join("\n")
    }
}

/// The name of the provider that is not the file system, as in `Env:\X` or `HKLM:\Software`.
fn provider(path: &str) -> Option<&str> {
    let (drive, _) = path.split_once(':')?;
    listed(
        "env alias function variable hklm hkcu hkcr registry cert wsman",
        drive,
    )
    .then_some(drive)
}

fn full_name(name: &str) -> &str {
    match name {
        "rm" | "ri" | "del" | "erase" | "rd" | "rmdir" => "remove-item",
        "ls" | "dir" | "gci" => "get-childitem",
        "cat" | "gc" | "type" => "get-content",
        "cp" | "copy" | "cpi" => "copy-item",
        "mv" | "move" | "mi" => "move-item",
        "ren" | "rni" => "rename-item",
        "cd" | "chdir" | "sl" => "set-location",
        "pushd" => "push-location",
        "popd" => "pop-location",
        "pwd" | "gl" => "get-location",
        "gi" => "get-item",
        "ni" => "new-item",
        "sc" => "set-content",
        "ac" => "add-content",
        "clc" => "clear-content",
        "tee" => "tee-object",
        "sls" => "select-string",
        "echo" | "write" => "write-output",
        "%" | "foreach" => "foreach-object",
        "?" | "where" => "where-object",
        "select" => "select-object",
        "sort" => "sort-object",
        "measure" => "measure-object",
        "iex" => "invoke-expression",
        "icm" => "invoke-command",
        "iwr" | "irm" | "invoke-restmethod" => "invoke-webrequest",
        "start" | "saps" => "start-process",
        "gwmi" | "get-ciminstance" => "get-wmiobject",
        other => other,
    }
}

impl Walk<'_> {
    pub(super) fn cmdlet(&mut self, written: &str, args: &[Arg], input: &[String]) -> Vec<String> {
        let lower = path::name(written).to_ascii_lowercase();
        let name = full_name(&lower);
        let mut bound = Bound::new(args, input);
        let argv = |name: &str| {
            [name.into()]
                .into_iter()
                .chain(args.iter().flat_map(Arg::words))
                .collect::<Vec<_>>()
        };
        let is_cmdlet = name.contains('-') && !name.contains('.');
        if is_cmdlet
            && bound.named.iter().any(|&(given, value)| {
                given.len() > 1 && abbreviates(given, "whatif") && value != ["false"]
            })
        {
            return Vec::new();
        }
        let known = self
            .file_cmdlet(name, &mut bound)
            .or_else(|| self.flow_cmdlet(name, &mut bound))
            .or_else(|| self.outward_cmdlet(name, &mut bound));
        if let Some(output) = known {
            custom::check(self, &argv(name));
            return output;
        }
        if is_cmdlet {
            system::cmdlet(self, name, &input.concat());
        }
        let output = self.run(&argv(written), &input.join("\n"));
        output.lines().map(Into::into).collect()
    }

    fn file_cmdlet(&mut self, name: &str, bound: &mut Bound) -> Option<Vec<String>> {
        match name {
            "remove-item" => self.remove_item(bound),
            "get-childitem" => return Some(self.child_items(bound)),
            "get-item" | "resolve-path" | "convert-path" => return Some(bound.paths().into()),
            "get-content" | "import-csv" => {
                return Some(bound.paths().iter().map(|path| self.read(path)).collect());
            }
            "select-string" => {
                bound.take("pattern");
                let files = bound.take("path literalpath").unwrap_or(bound.input);
                let content: String = files
                    .iter()
                    .map(|file| self.read(file) + &derived(file))
                    .collect();
                return Some(vec![if bound.has("quiet") {
                    unknown()
                } else {
                    derived(&content)
                }]);
            }
            "set-content" | "add-content" | "out-file" | "tee-object" | "clear-content" => {
                let paths = bound.paths();
                let content = if name == "clear-content" {
                    String::new()
                } else {
                    bound.text("value inputobject")
                };
                let appends = name == "add-content" || bound.has("append");
                for path in paths {
                    self.write(
                        path,
                        if appends {
                            Change::Append(&content)
                        } else {
                            Change::Replace(&content)
                        },
                    );
                }
                return Some(if name == "tee-object" {
                    bound.input.into()
                } else {
                    Vec::new()
                });
            }
            "new-item" | "mkdir" | "md" => return Some(self.new_item(name, bound)),
            "copy-item" | "move-item" => {
                let sources = if bound.input.is_empty() {
                    bound.paths()
                } else {
                    bound.input
                };
                let target = bound
                    .take("destination")
                    .map_or_else(|| ".".into(), <[String]>::concat);
                let operands: Vec<_> = sources
                    .iter()
                    .chain([&target])
                    .map(String::as_str)
                    .collect();
                copy::transfer(self, &operands, name == "move-item", false);
            }
            "rename-item" => copy::rename(self, &bound.paths().concat(), &bound.text("newname")),
            "compress-archive" => {
                let content: String = bound.paths().iter().map(|path| self.read(path)).collect();
                self.write(
                    &bound.text("destinationpath"),
                    Change::Replace(&derived(&content)),
                );
            }
            "set-location" => self.change_folder(
                &bound
                    .take("path literalpath")
                    .map_or_else(|| "~".into(), <[String]>::concat),
            ),
            "push-location" => self.push_folder(&bound.paths().concat()),
            "pop-location" => self.pop_folder(),
            "get-location" => return Some(vec![self.shell.cwd.to_string()]),
            "new-temporaryfile" => return Some(vec![self.temp_file()]),
            "test-path" => {
                self.tested.insert(self.resolve(&bound.paths().concat()));
                return Some(vec![unknown()]);
            }
            "join-path" => {
                let mut parts = vec![bound.paths().concat(), bound.text("childpath")];
                parts.extend(bound.positional.concat());
                return Some(vec![parts.join("/")]);
            }
            "split-path" => {
                let part = if bound.has("leaf") { "name" } else { "parent" };
                return Some(vec![property(&bound.text("path parent leaf"), part)]);
            }
            _ => return None,
        }
        Some(Vec::new())
    }

    fn remove_item(&mut self, bound: &mut Bound) {
        let recursive = bound.has("recurse rf fr");
        let filters = bound
            .named("include")
            .or_else(|| bound.named("filter"))
            .filter(|filters| !filters.is_empty());
        let mut paths = bound.paths().to_vec();
        paths.extend(bound.positional.concat());
        for path in &paths {
            match (provider(path), filters) {
                (Some(drive), _) if fits("hk* registry", drive) => {
                    system::registry_delete(self, path, recursive)
                }
                (Some(_), _) => {}
                (None, None) => {
                    self.delete(path, if recursive { Reach::Tree } else { Reach::File })
                }
                (None, Some(filters)) => {
                    let all = self.listing(path, recursive);
                    filters
                        .iter()
                        .for_each(|filter| self.delete(&renamed(&all, filter), Reach::Tree));
                }
            }
        }
    }

    fn child_items(&mut self, bound: &mut Bound) -> Vec<String> {
        let here = [".".to_owned()];
        let paths = Some(bound.paths())
            .filter(|paths| !paths.is_empty())
            .unwrap_or(&here);
        let filters = bound
            .named("include")
            .or_else(|| bound.take("filter"))
            .unwrap_or_default();
        let mut found = Vec::new();
        for path in paths {
            let all = self.listing(path, bound.has("recurse"));
            if provider(path).is_some() {
                found.push(ENVIRONMENT.into());
            } else if filters.is_empty() {
                found.push(all);
            } else if self.spend(all.len() * filters.len()) {
                found.extend(filters.iter().map(|filter| renamed(&all, filter)));
            }
        }
        found
    }

    fn new_item(&mut self, name: &str, bound: &mut Bound) -> Vec<String> {
        let child = bound.named("name").unwrap_or_default().concat();
        let folders = bound
            .take("path")
            .map_or_else(|| vec![".".into()], <[String]>::to_vec);
        let paths: Vec<_> = folders
            .iter()
            .map(|folder| self.resolve(&format!("{folder}/{child}")))
            .collect();
        let is_folder = name != "new-item"
            || bound
                .named("itemtype type")
                .is_some_and(|kind| abbreviates(&kind.concat(), "directory"));
        let content = bound.named("value").unwrap_or(bound.input).concat();
        for path in &paths {
            if is_folder {
                self.make_folder(path);
            } else {
                self.write(
                    path,
                    if bound.has("force") {
                        Change::Replace(&content)
                    } else {
                        Change::Append(&content)
                    },
                );
            }
        }
        paths
    }

    /// Cmdlets that pass objects on, or run code.
    fn flow_cmdlet(&mut self, name: &str, bound: &mut Bound) -> Option<Vec<String>> {
        let input = bound.input;
        Some(match name {
            "write-output" => [bound.positional.concat(), input.into()].concat(),
            "write-host" => {
                self.show(&[bound.positional.concat(), input.into()].concat().concat());
                Vec::new()
            }
            "out-null" | "measure-object" | "get-filehash" => Vec::new(),
            "sort-object" | "out-string" | "get-unique" => input.into(),
            "select-object" => match bound.named("expandproperty") {
                Some(name) => input
                    .iter()
                    .map(|item| property(item, &name.concat().to_ascii_lowercase()))
                    .collect(),
                None => narrowed(input, ""),
            },
            "where-object" => {
                let test = bound
                    .named
                    .iter()
                    .map(|(name, values)| format!(" -{name} '{}'", values.concat()));
                let test = bound.positional.concat().concat() + &test.collect::<String>();
                if test.starts_with(BLOCK) {
                    self.for_each("_", input.into(), |walk| walk.invoke_block(&test, &[], &[]));
                }
                narrowed(input, &test)
            }
            "foreach-object" => match bound.text("process parallel membername") {
                block if block.starts_with(BLOCK) => self.for_each("_", input.into(), |walk| {
                    walk.invoke_block(&block, &[], &[])
                }),
                member => input
                    .iter()
                    .map(|item| property(item, &member.to_ascii_lowercase()))
                    .collect(),
            },
            "invoke-expression" => self.invoke_block(&bound.text("command"), &[], &[]),
            "invoke-command" | "start-job" | "start-threadjob" | "measure-command" => {
                let values = bound
                    .named
                    .iter()
                    .map(|entry| entry.1)
                    .chain(bound.positional.iter().copied());
                let block = values.flatten().find(|value| value.starts_with(BLOCK))?;
                let args = [Arg::Plain(
                    bound.named("argumentlist").unwrap_or_default().into(),
                )];
                self.apart(|walk| {
                    if bound.has("computername session") {
                        walk.shell.machine = Machine::Remote;
                    }
                    walk.invoke_block(block, &args, &[])
                })
            }
            "start-process" => {
                let line = format!(
                    "\"{}\" {}",
                    bound.text("filepath"),
                    bound
                        .take("argumentlist args")
                        .unwrap_or_default()
                        .join(" ")
                );
                self.run_shell(Dialect::Cmd, &line, "");
                Vec::new()
            }
            "set-alias" | "new-alias" | "sal" => {
                let alias = bound.text("name").to_ascii_lowercase();
                let source = format!("{} @args", bound.text("value"));
                self.functions
                    .insert(alias, Function::PowerShell(source.into()));
                Vec::new()
            }
            _ => return None,
        })
    }

    /// Cmdlets that reach the network or a database.
    fn outward_cmdlet(&mut self, name: &str, bound: &mut Bound) -> Option<Vec<String>> {
        match name {
            "invoke-webrequest" | "start-bitstransfer" => {
                let mut sent = bound.named("body").unwrap_or(bound.input).concat();
                for file in ["infile", "form"]
                    .iter()
                    .filter_map(|name| bound.named(name))
                    .flatten()
                {
                    sent += &self.read(file);
                }
                secrets::check_sent(self, &sent);
                let Some(file) = bound.named("outfile destination") else {
                    return Some(vec![DOWNLOADED.into()]);
                };
                self.write(&file.concat(), Change::Replace(&DOWNLOADED.to_string()));
            }
            "invoke-sqlcmd" | "invoke-dbaquery" | "invoke-sqlitequery" => {
                database::sql(self, &bound.text("query"))
            }
            "get-wmiobject" => return Some(vec![bound.text("classname").to_ascii_lowercase()]),
            "set-mppreference"
                if bound
                    .named
                    .iter()
                    .any(|(name, value)| fits("disable*", name) && *value != ["false"]) =>
            {
                self.flag(Rule::SystemConfig, "Set-MpPreference");
            }
            _ => return None,
        }
        Some(Vec::new())
    }
}

fn renamed(listing: &str, name: &str) -> String {
    [
        listing.strip_suffix(path::name(listing)).unwrap_or(listing),
        name,
    ]
    .concat()
}

/// What is left of listings after a filter: the names that `test` compares with, or unknown ones.
fn narrowed(items: &[String], test: &str) -> Vec<String> {
    let lower = test.to_ascii_lowercase();
    let selects = ["-eq", "-like", "-in", "-match", "-contains"]
        .iter()
        .any(|operator| lower.contains(operator));
    let excludes = !selects
        && ["-ne", "-not", "psiscontainer"]
            .iter()
            .any(|operator| lower.contains(operator));
    let prefix = if lower.contains("extension") { "*" } else { "" };
    let quoted = test
        .split(['\'', '"'])
        .skip(1)
        .step_by(2)
        .take(8)
        .filter(|_| selects);
    let mut names: Vec<_> = quoted.map(|name| [prefix, name].concat()).collect();
    if names.is_empty() {
        names.push(UNKNOWN.into());
    }
    let narrow = |item: &String| {
        if item.ends_with("/*") && !excludes {
            names.iter().map(|name| renamed(item, name)).collect()
        } else {
            vec![item.clone()]
        }
    };
    items.iter().flat_map(narrow).collect()
}
