//! Publishing packages, withdrawing them, and asking about them.

use crate::effects::ServiceOp::{Publish, Withdraw};
use crate::programs::Args;
use crate::programs::table::{ANY, Command, Program, anywhere, command, program};
use crate::wordlist::in_list;

/// A registry on this machine is one for tests.
const LOCAL: &str = "*//localhost* *//127.0.0.1*";
const VALUED: &str = "registry C directory project cwd r repository manifest-path config Z";

const fn publishes(row: Command) -> Command {
    row.without_arg(LOCAL).does(Publish)
}

const fn withdraws(row: Command) -> Command {
    row.without_arg(LOCAL).does(Withdraw)
}

const fn tool(names: &'static str, commands: &'static [Command]) -> Program {
    program(names)
        .long_options()
        .valued(VALUED)
        .commands(commands)
}

const NODE: &[Command] = &[
    publishes(ANY.when(|_, args| verb(args) == "publish", "publish")),
    withdraws(ANY.when(
        |_, args| in_list("unpublish deprecate", verb(args)),
        "unpublish a",
    )),
    command("ls|list|view|info|outdated|why|root|prefix|config get registry").queries(),
];

pub const PROGRAMS: &[Program] = &[
    tool("npm", NODE).valued("registry w workspace prefix C tag access otp loglevel userconfig"),
    tool("pnpm", NODE).valued("registry filter filter-prod F C dir tag access otp loglevel reporter workspace-concurrency"),
    tool("yarn bun", NODE).valued("registry filter F cwd include exclude from j jobs"),
    tool("cargo", &[
        publishes(command("publish|+* publish").without("n")),
        withdraws(command("yank|+* yank").without("undo")),
    ]),
    tool("poetry uv hatch flit pdm rye maturin lerna changeset deno jsr vsce ovsx", &[
        publishes(command("publish")),
        withdraws(command("unpublish")),
    ]),
    tool("twine", &[publishes(command("upload"))]),
    tool("setup.py", &[publishes(anywhere("upload"))]),
    tool("gem", &[publishes(command("push")), withdraws(command("yank")), command("list").read_only()]),
    tool("dotnet nuget choco", &[publishes(command("push|nuget push")), withdraws(command("delete|nuget delete"))]),
    tool("mvn mvnw", &[publishes(anywhere("deploy|release:perform"))]),
    tool("gradle gradlew", &[publishes(anywhere("publish|*:publish|publishPlugins|publishToS*|publishToC*|publishToMavenCentral"))]),
    tool("mix", &[publishes(command("hex.publish")), withdraws(command("hex.retire"))]),
    tool("dart flutter", &[publishes(anywhere("pub publish").without("n"))]),
    tool("pod", &[publishes(anywhere("trunk push")), withdraws(anywhere("trunk delete"))]),
    tool("publish-module publish-script publish-psresource", &[publishes(ANY)]),
    tool("pip pip3", &[command("list|show|freeze").unless("log").read_only()]),
    tool("go", &[command("version").read_only(), command("env").unless("w u").read_only(), command("doc").only("all short src u c").queries()]),
    tool("brew", &[command("list|info").queries()]),
    tool("rustc", &[ANY.bare().with("V").only("V v").read_only()]),
];

/// The verb, after the words that pick packages.
fn verb<'a>(args: &Args<'a>) -> &'a str {
    let rest = match &args.operands[..] {
        ["workspace", _, rest @ ..]
        | ["workspaces", "foreach", rest @ ..]
        | ["recursive", rest @ ..]
        | rest => rest,
    };
    rest.iter()
        .find(|word| **word != "npm")
        .copied()
        .unwrap_or_default()
}
