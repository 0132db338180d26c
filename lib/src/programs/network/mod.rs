//! Programs that download, upload, or run commands on another machine.

mod http;

pub use http::request;

use super::holes::{DOWNLOADED, unknown};
use super::table::{ANY, Program, program};
use super::{Call, Code, Language, Place, System};
use crate::effects::{Gap, ServiceOp, WriteMode};

pub const PROGRAMS: &[Program] = &[
    program("curl").function(http::curl),
    program("wget").function(http::wget),
    program("http https xh fetch").function(http::httpie),
    program("nc ncat netcat socat telnet mail sendmail").function(socket),
    program("certutil bitsadmin mshta").function(windows_download),
    program("ssh").function(ssh),
    program("dig nslookup host ping traceroute whois").commands(&[ANY.queries()]),
];

fn socket(system: &mut dyn System, call: &Call) -> Option<String> {
    system.send(call.stdin);
    if call.has_arg_like("/bin/*sh sh bash exec:*sh*") {
        system.service(ServiceOp::RemoteShell, call.program);
    }
    system.gap(Gap::UnknownProgram(call.program.into()));
    Some(DOWNLOADED.into())
}

fn windows_download(system: &mut dyn System, call: &Call) -> Option<String> {
    if call.program == "mshta" && call.has_arg_like("*://*") {
        return Some(system.run_code(
            &Code::inline(Language::JavaScript, &DOWNLOADED.to_string()),
            "",
        ));
    }
    let file = call
        .args
        .last()
        .filter(|_| call.has_arg("-urlcache /transfer"))?;
    Some(save(system, file))
}

fn ssh(system: &mut dyn System, call: &Call) -> Option<String> {
    let (_, rest) = call.leading("b c D E e F I i J L l m O o p Q R S W w");
    let line = call
        .with_args(rest.get(1..)?)
        .leading("i l o p")
        .1
        .join(" ");
    system.send(call.stdin);
    system.gap(Gap::UnknownProgram(call.program.into()));
    // A script that is piped in is read here, and runs there.
    let piped = system
        .load_piped(call.stdin)
        .filter(|_| line.is_empty() || line.contains("sh"));
    let stdin = piped.as_ref().map_or(call.stdin, |(_, text)| text);
    system.go_to(Place::Remote(None));
    Some(
        if line.is_empty() {
            system.shell(stdin, "")
        } else {
            system.shell(&line, stdin)
        } + &unknown(),
    )
}

/// Puts a download into `target`, and gives what is printed.
fn save(system: &mut dyn System, target: &str) -> String {
    let content = String::from(DOWNLOADED);
    if matches!(target, "-" | "/dev/stdout") {
        return content;
    }
    system.write(target, WriteMode::Replace, &content);
    String::new()
}
