//! Programs that download, upload, or run commands on another machine.

use crate::guard::args::{Args, Call};
use crate::guard::families::files::Change;
use crate::guard::families::{download, secrets};
use crate::guard::text::{DOWNLOADED, fits, listed, unknown};
use crate::guard::walk::{Machine, Walk};
use crate::guard::{Rule, path};
use crate::tool::Dialect;

pub fn run(walk: &mut Walk, call: &Call) -> Option<String> {
    Some(match call.program {
        "curl" => curl(walk, call),
        "wget" => {
            let args = call.parse(
                "O o P U t T output-document post-file body-file post-data header directory-prefix",
            );
            let files: String = args
                .values("post-file body-file")
                .map(|file| walk.read(file))
                .collect();
            secrets::check_sent(walk, &(files + &call.args.concat()));
            let named = format!(
                "{}/{}",
                args.value("P directory-prefix").unwrap_or("."),
                file_name(&args)
            );
            save(walk, args.value("O output-document").unwrap_or(&named))
        }
        "http" | "https" | "xh" | "fetch" => {
            let files: String = call
                .args
                .iter()
                .filter_map(|arg| arg.split_once('@'))
                .map(|(_, file)| walk.read(file))
                .collect();
            secrets::check_sent(walk, &(files + call.stdin));
            DOWNLOADED.into()
        }
        "nc" | "ncat" | "netcat" | "socat" | "telnet" | "mail" | "sendmail" => {
            secrets::check_sent(walk, call.stdin);
            if call
                .args
                .iter()
                .any(|arg| fits("/bin/*sh sh bash exec:*sh*", arg))
            {
                walk.flag(Rule::DownloadRun, call.program);
            }
            DOWNLOADED.into()
        }
        "certutil" | "bitsadmin" if call.mentions("-urlcache /transfer") => {
            save(walk, call.args.last()?)
        }
        "mshta" if call.args.iter().any(|arg| arg.contains("://")) => {
            download::check_code(walk, call.program, &DOWNLOADED.to_string());
            unknown()
        }
        "ssh" => {
            let (_, rest) = call.leading("b c D E e F I i J L l m O o p Q R S W w");
            let line = call
                .with_args(rest.get(1..)?)
                .leading("i l o p")
                .1
                .join(" ");
            secrets::check_sent(walk, call.stdin);
            let (text, stdin) = if line.is_empty() {
                (call.stdin, "")
            } else {
                (line.as_str(), call.stdin)
            };
            walk.nested(|walk| {
                walk.elsewhere(Machine::Remote, None, |walk| {
                    walk.run_shell(Dialect::Bash, text, stdin)
                })
            })
        }
        _ => return None,
    })
}

fn curl(walk: &mut Walk, call: &Call) -> String {
    const BODIES: &str = "d F data data-binary data-raw data-urlencode data-ascii json form";
    let args = call.parse(&format!("{BODIES} o T H X u A e b c w m x E K output upload-file header request user cert key cacert max-time retry proto"));
    let attached = args.values(BODIES).filter_map(|body| {
        body.split_once(['@', '<'])
            .filter(|(before, _)| before.is_empty() || before.ends_with('='))
    });
    let mut sent = call.args.concat();
    for file in attached
        .map(|(_, file)| file.split(';').next().unwrap_or(file))
        .chain(args.values("T upload-file"))
    {
        sent += &if listed("- .", file) {
            call.stdin.into()
        } else {
            walk.read(file)
        };
        secrets::check_sent(walk, &std::mem::take(&mut sent));
    }
    secrets::check_sent(walk, &sent);
    if let Some(file) = args
        .operands
        .iter()
        .find_map(|url| url.strip_prefix("file://"))
    {
        return walk.read(file);
    }
    // Elasticsearch deletes an index, or all of them, on this request.
    let deletes = args
        .value("X request")
        .is_some_and(|method| listed("DELETE", method));
    if let Some(url) = args.operands.iter().find(|url| {
        deletes
            && url
                .split_once(":9200/")
                .is_some_and(|(_, index)| !index.trim_end_matches('/').contains('/'))
    }) {
        walk.flag(Rule::SqlDrop, path::name(url));
    }
    save(
        walk,
        args.value("o output")
            .unwrap_or(if args.has("O remote-name") {
                file_name(&args)
            } else {
                "-"
            }),
    )
}

fn file_name<'a>(args: &Args<'a>) -> &'a str {
    let url = args
        .operands
        .iter()
        .find(|operand| operand.contains('/'))
        .copied()
        .unwrap_or("index.html");
    path::name(url.split('?').next().unwrap_or(url))
}

/// Puts a download into `target`, and gives what is printed.
fn save(walk: &mut Walk, target: &str) -> String {
    let content = String::from(DOWNLOADED);
    if listed("- /dev/stdout", target) {
        return content;
    }
    walk.write(target, Change::Replace(&content));
    String::new()
}

/// Files that a provider's command line would upload.
pub fn check_uploads(walk: &mut Walk, call: &Call) {
    if !listed("gh aws gsutil gcloud rclone", call.program) {
        return;
    }
    let args = call.parse_long("");
    let files = match args.operands.split_last() {
        _ if args.says("gist create|release upload") => args.operands_from(2),
        Some((target, before)) if target.contains(':') && args.says("cp|sync|copy|mv|rsync") => {
            before
        }
        _ => return,
    };
    let content: String = files.iter().map(|file| walk.read(file)).collect();
    secrets::check_sent(walk, &(content + call.stdin));
}
