//! `git`: its global options and aliases, and the function for each kind of subcommand.

mod history;
mod reading;
mod work_tree;

use super::holes::{readable, unknown};
use super::table::{Program, allow_only, program};
use super::{Call, GitQuestion, System};
use crate::effects::{Effect, Gap, GitOp};
use crate::text::shell_quoted;
use crate::wordlist::{in_list, matches_any_glob};

pub const PROGRAMS: &[Program] = &[program("git").function(git)];

/// An alias cannot have one of these names, so the settings need not be read for them.
const BUILT_IN: &str = "add am apply archive bisect branch checkout cherry-pick clean clone commit config fetch gc init \
    merge mv notes pull push rebase reflog remote reset restore revert rm stash submodule switch tag worktree";

fn git(system: &mut dyn System, call: &Call) -> Option<String> {
    let (globals, rest) = call.leading("C c git-dir work-tree namespace config-env");
    let (subcommand, args) = rest.split_first()?;
    if !globals.options.is_empty() {
        let own = call.with_args(&call.args[..call.args.len() - rest.len()]);
        allow_only(
            system,
            &own,
            &globals,
            "C c P no-pager git-dir work-tree no-optional-locks literal-pathspecs",
        );
    }
    // Most settings can name a program for git to run.
    let is_plain = |setting: &str| {
        matches_any_glob(
            "color.* core.quotepath=* user.* core.pager=cat alias.*",
            setting,
        )
    };
    if !globals.values("c").all(is_plain) {
        system.gap(Gap::UnknownOption("git -c".into()));
    }
    globals
        .values("C work-tree")
        .for_each(|folder| system.change_folder(folder));
    let inner = Call {
        program: subcommand,
        ..call.with_args(args)
    };
    if inner.has_arg("--help") {
        return Some(unknown());
    }
    let known = reading::run(system, &inner)
        .or_else(|| work_tree::run(system, &inner))
        .or_else(|| history::run(system, &inner));
    if known.is_some() || in_list(BUILT_IN, subcommand) {
        return known;
    }
    let given = globals.values("c").find_map(|setting| {
        setting
            .strip_prefix("alias.")?
            .strip_prefix(subcommand.as_str())?
            .strip_prefix('=')
    });
    let alias = given
        .map(Into::into)
        .or_else(|| system.git(GitQuestion::Alias(subcommand)))?;
    Some(run_alias(system, &inner, &alias))
}

fn run_alias(system: &mut dyn System, call: &Call, alias: &str) -> String {
    // Git refuses an alias that leads back to itself.
    let running = format!("<git alias {}>", call.program);
    if system.variable(&running) == "running" {
        system.gap(Gap::UnknownProgram(format!(
            "git {}",
            readable(call.program)
        )));
        return unknown();
    }
    system.set_variable(&running, "running");
    let line = match alias.strip_prefix('!') {
        Some(line) => {
            if let Some(root) = system.git(GitQuestion::Root) {
                system.change_folder(&root);
            }
            line.into()
        }
        None => format!("git {alias}"),
    };
    let args: Vec<_> = call.args.iter().map(|arg| shell_quoted(arg)).collect();
    let args = args.join(" ");
    system.shell(&format!("set -- {args}; {line} {args}"), call.stdin)
}

fn emit(system: &mut dyn System, op: GitOp) {
    let repo = system.work_folder();
    system.emit(Effect::Git { repo, op });
}

/// The repository's hooks may run, and do anything.
fn may_run_hooks(system: &mut dyn System, call: &Call) {
    system.gap(Gap::UnknownProgram(format!("git {}", call.program)));
}
