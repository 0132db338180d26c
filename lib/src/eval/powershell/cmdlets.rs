//! PowerShell's cmdlets and their aliases. Anything else is run as a program.

use super::binding::{Arg, Bound, abbreviates};
use super::items::{self, renamed};
use super::members::property;
use super::{BLOCK, blocks, for_each};
use crate::effects::{Gap, Machine, Origin, ServiceOp, WriteMode, path};
use crate::eval::code;
use crate::eval::evaluator::Evaluator;
use crate::programs::holes::{DOWNLOADED, UNKNOWN, has_origins, unknown};
use crate::programs::network::request;
use crate::programs::tables::databases::{run_sql, run_sql_file};
use crate::programs::{Call, System, text};
use crate::tool::Dialect;
use crate::wordlist::{in_list, matches_any_glob};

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
        "ft" => "format-table",
        "fl" => "format-list",
        "gps" => "get-process",
        "measure" => "measure-object",
        "iex" => "invoke-expression",
        "icm" => "invoke-command",
        "iwr" | "irm" | "invoke-restmethod" => "invoke-webrequest",
        "start" | "saps" => "start-process",
        "gwmi" | "get-ciminstance" => "get-wmiobject",
        other => other,
    }
}

/// The cmdlets that are followed here. The tables of programs know a few more.
const FOLLOWED: &str = "remove-item get-childitem get-item resolve-path convert-path get-content import-csv select-string \
    set-content add-content out-file tee-object clear-content new-item mkdir md copy-item move-item rename-item \
    compress-archive set-location push-location pop-location get-location new-temporaryfile test-path join-path split-path \
    write-output write-host write-warning write-error write-verbose out-null measure-object get-filehash start-sleep \
    sort-object out-string get-unique format-table format-list convertfrom-json convertto-json group-object select-object \
    where-object foreach-object invoke-expression invoke-command start-job start-threadjob measure-command start-process \
    set-variable new-variable set-alias new-alias sal invoke-webrequest start-bitstransfer invoke-sqlcmd invoke-dbaquery \
    invoke-sqlitequery get-wmiobject set-mppreference remove-wmiobject remove-ciminstance";

pub fn run(eval: &mut Evaluator, written: &str, args: &[Arg], input: &[String]) -> Vec<String> {
    let lower = path::name(written).to_ascii_lowercase();
    let name = full_name(&lower);
    let mut bound = Bound::new(args, input);
    let command_line = |name: &str| {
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
    if in_list(FOLLOWED, name) {
        let words = command_line(name);
        let call = Call {
            program: name,
            args: &words[1..],
            stdin: "",
        };
        return code::as_command(eval, name, &call, |eval| {
            let known = items::file_cmdlet(eval, name, &mut bound)
                .or_else(|| flow_cmdlet(eval, name, &mut bound))
                .or_else(|| network_cmdlet(eval, name, &mut bound));
            known.unwrap_or_else(|| {
                eval.gap(Gap::UnknownProgram(name.into()));
                vec![unknown()]
            })
        });
    }
    // A script on disk may set variables.
    eval.scope.may_have_unseen_variables |= path::extension(name) == "ps1";
    let mut words = command_line(if is_cmdlet { name } else { written });
    // `Get-Process node | Stop-Process` stops them by name.
    words.extend(
        input
            .iter()
            .filter(|_| name == "stop-process")
            .flat_map(|item| item.split(' ').map(Into::into)),
    );
    let output = code::run_program(eval, &words, &input.join("\n"));
    if name == "get-process" && words.len() > 1 && !bound.has("id") {
        return vec![["-Name ", &words[1..].join(" ")].concat()];
    }
    output.lines().map(Into::into).collect()
}

/// Cmdlets that pass objects on, or run code.
fn flow_cmdlet(eval: &mut Evaluator, name: &str, bound: &mut Bound) -> Option<Vec<String>> {
    let input = bound.input;
    Some(match name {
        "write-output" => [bound.positional.concat(), input.into()].concat(),
        "write-host" | "write-warning" | "write-error" | "write-verbose" => {
            eval.show(&[bound.positional.concat(), input.into()].concat().concat());
            Vec::new()
        }
        "out-null" | "measure-object" | "get-filehash" | "start-sleep" => Vec::new(),
        "sort-object" | "out-string" | "get-unique" | "format-table" | "format-list"
        | "convertfrom-json" | "convertto-json" | "group-object" => input.into(),
        "select-object"
            if bound
                .positional
                .concat()
                .iter()
                .chain(bound.named("expandproperty property").unwrap_or_default())
                .map(|it| it.to_ascii_lowercase())
                .eq(["name"])
                && has_origins(&input.concat()) =>
        {
            vec![text::names(eval, &input.concat())]
        }
        "select-object" => match bound.named("expandproperty") {
            Some(name) => input
                .iter()
                .map(|item| property(item, &name.concat().to_ascii_lowercase()))
                .collect(),
            None => narrowed(input, ""),
        },
        "where-object" => where_object(eval, bound),
        "foreach-object" => match bound.text("process parallel membername") {
            block if block.starts_with(BLOCK) => for_each(eval, "_", input.into(), |eval| {
                blocks::invoke(eval, &block, &[], &[])
            }),
            member => input
                .iter()
                .map(|item| property(item, &member.to_ascii_lowercase()))
                .collect(),
        },
        "invoke-expression" => blocks::invoke(eval, &bound.text("command"), &[], &[]),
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
            eval.in_subshell(|eval| {
                if bound.has("computername session") {
                    eval.scope.machine = Machine::Remote;
                }
                blocks::invoke(eval, block, &args, &[])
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
            code::run_shell(eval, Dialect::Cmd, &line, "");
            Vec::new()
        }
        "set-variable" | "new-variable" => {
            let name = ["$", &bound.text("name").to_ascii_lowercase()].concat();
            eval.set(&name, bound.take("value").unwrap_or(input).into());
            Vec::new()
        }
        "set-alias" | "new-alias" | "sal" => {
            let alias = bound.text("name").to_ascii_lowercase();
            let source = format!("{} @args", bound.text("value"));
            blocks::define(eval, &alias, &source, None);
            Vec::new()
        }
        _ => return None,
    })
}

fn where_object(eval: &mut Evaluator, bound: &Bound) -> Vec<String> {
    let input = bound.input;
    let test = bound
        .named
        .iter()
        .map(|(name, values)| format!(" -{name} '{}'", values.concat()));
    let test = bound.positional.concat().concat() + &test.collect::<String>();
    if test.starts_with(BLOCK) {
        for_each(eval, "_", input.into(), |eval| {
            blocks::invoke(eval, &test, &[], &[])
        });
    }
    let names: Vec<_> = test.split(['\'', '"']).skip(1).step_by(2).take(8).collect();
    let is_environment = eval
        .holes
        .only_origin(&input.concat())
        .is_some_and(|it| matches!(*it, Origin::Environment { .. }));
    if is_environment && !names.is_empty() && !test.to_ascii_lowercase().contains("-n") {
        return vec![items::named_like(eval, &input.concat(), &names)];
    }
    narrowed(input, &test)
}

/// Cmdlets that reach the network or a database.
fn network_cmdlet(eval: &mut Evaluator, name: &str, bound: &mut Bound) -> Option<Vec<String>> {
    match name {
        "invoke-webrequest" | "start-bitstransfer" => {
            let mut sent = bound.named("body").unwrap_or(bound.input).concat();
            for file in ["infile", "form"]
                .iter()
                .filter_map(|name| bound.named(name))
                .flatten()
            {
                sent += &eval.read(file);
            }
            if !sent.is_empty() {
                eval.as_system().send(&sent);
            }
            let method = bound
                .named("method")
                .map_or_else(|| "GET".into(), <[String]>::concat);
            request(eval, &method, &bound.text("uri source"));
            let Some(file) = bound.named("outfile destination") else {
                return Some(vec![DOWNLOADED.into()]);
            };
            eval.write(&file.concat(), WriteMode::Replace, &DOWNLOADED.to_string());
        }
        "invoke-sqlcmd" | "invoke-dbaquery" | "invoke-sqlitequery" => {
            for file in bound.named("inputfile").unwrap_or_default() {
                run_sql_file(eval, file, None, 0);
            }
            run_sql(eval, &bound.text("query"), None);
            return None;
        }
        "get-wmiobject" => return Some(vec![bound.text("classname").to_ascii_lowercase()]),
        "set-mppreference"
            if bound
                .named
                .iter()
                .any(|(name, value)| matches_any_glob("disable*", name) && *value != ["false"]) =>
        {
            eval.as_system()
                .service(ServiceOp::RemoveSystemSetup, "Set-MpPreference");
        }
        "remove-wmiobject" | "remove-ciminstance"
            if bound.input.concat().contains("shadowcopy") =>
        {
            eval.as_system().service(ServiceOp::DestroyBackups, name)
        }
        _ => return None,
    }
    Some(Vec::new())
}

/// What remains of `items` after `Where-Object`: the names that `test` compares with, or unknown
/// ones.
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
