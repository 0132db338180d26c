//! GitHub's and GitLab's command lines.

use crate::effects::ServiceOp::{Change, DeleteHosted, OverwriteBranch, ResetBranch, Withdraw};
use crate::programs::holes::unknown;
use crate::programs::network::request;
use crate::programs::table::{Program, command, program};
use crate::programs::{Call, System};

const VALUED: &str = "R repo X method b branch s source q jq t title template json f F field raw-field H header L limit body";

pub const PROGRAMS: &[Program] = &[program("gh glab").valued(VALUED).function(requests).commands(&[
    // With no repository named, it is the local branch that loses its commits.
    command("repo sync").bare().with("force").does(ResetBranch),
    command("repo sync").with("force").does(OverwriteBranch).example("repo sync o/r --force"),
    command("repo delete|secret delete|secret remove|project delete").does(DeleteHosted),
    command("release delete").does(Withdraw),
    command("auth token").prints_credential(),
    command("auth status").with_arg("-t --show-token").prints_credential(),
    command("* view|* list|* status|pr diff|pr checks|run watch|search *|status").unless("w web").queries(),
    command("issue create|issue comment|issue edit|issue close|pr comment|pr edit|pr review|pr ready|label create|run rerun")
        .does(Change),
])];

fn requests(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse(VALUED);
    if args.has_subcommand("gist create|release upload") {
        let content = system.read_all(args.operands_from(2)) + call.stdin;
        system.send(&content);
    }
    if args.operand(0) != "api" || call.is_help_or_dry_run() {
        return None;
    }
    let mut fields = args.values("f F field raw-field");
    let is_query = args.operand(1) == "graphql"
        && !fields.any(|field| field.contains("mutation") || field.contains("=@"));
    let usual = if args.has("input") || (args.has("f F field raw-field") && !is_query) {
        "POST"
    } else {
        "GET"
    };
    let route = args.operand(1).trim_start_matches("https://api.github.com");
    request(
        system,
        args.value("X method").unwrap_or(usual),
        &format!("api/{}", route.trim_start_matches('/')),
    );
    Some(unknown())
}
