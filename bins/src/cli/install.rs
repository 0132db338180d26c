//! `tenter install`.

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::output::{self, say};
use super::team::{committed, managed};
use super::terminal;
use super::wiring::verdict::{self, Verdict, VerdictStatus};
use super::wiring::{
    ChangeArgs, InstallLock, Target, executables, legacy, path_link, scan, smoke, status, wire,
};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,
    /// Add the hooks to this project only, in files that git ignores
    #[arg(long)]
    project: bool,
    /// Write hook entries to commit, which protect everyone who clones this project
    #[arg(long, conflicts_with_all = ["project", "replace_legacy"])]
    team: bool,
    /// Print the files that an administrator deploys, for executables in FOLDER, and change nothing
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, default_missing_value = managed::USUAL_FOLDER)]
    #[arg(conflicts_with_all = ["project", "team", "replace_legacy"])]
    managed: Option<String>,
    /// Copy the executables and change no host's config, for a project whose hooks are committed
    #[arg(long, conflicts_with_all = ["project", "team", "managed", "named", "replace_legacy"])]
    no_hosts: bool,
    /// Take add-coder's and Vibe's script hooks out of this project's config
    #[arg(long)]
    replace_legacy: bool,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    if let Some(folder) = &args.managed {
        return managed::print(folder, &args.change);
    }
    if args.team {
        return committed::install(&args.change, world);
    }
    let hosts = if args.no_hosts {
        Vec::new()
    } else {
        args.change.hosts.hosts(world)
    };
    let _lock = InstallLock::acquire(world, args.change.dry_run)?;
    let copied = executables::install(world, args.change.dry_run)?;
    let mut verdicts: Vec<_> = hosts
        .iter()
        .flat_map(|wiring| pipeline(wiring, args, world))
        .collect();
    // Legacy scripts stay on hosts where Tenter failed, so that the project keeps some hooks.
    let works = |host: &&str| {
        verdicts
            .iter()
            .all(|verdict| verdict.host != *host || verdict.status != VerdictStatus::Failed)
    };
    let working: Vec<_> = hosts
        .iter()
        .map(|wiring| wiring.host.name)
        .filter(works)
        .collect();
    let legacy_action = match (args.replace_legacy, args.change.dry_run) {
        (false, _) => legacy::Action::Report,
        (true, true) => legacy::Action::DryRun,
        (true, false) => legacy::Action::Replace,
    };
    verdicts.extend(legacy::check(&working, world, legacy_action));
    let link_note = if args.change.dry_run {
        None
    } else {
        path_link::ensure(world)?
    };
    // Failures of the past are worth showing, but this install did not cause them.
    let is_fine = |verdict: &Verdict| verdict.is_fine() || verdict.status == VerdictStatus::Errors;
    let exit = output::exit_code(verdicts.iter().all(is_fine));
    let has_wired = !args.change.dry_run && !args.no_hosts;
    if has_wired && output::is_terminal() && !args.change.json {
        terminal::install(&verdicts, link_note.as_deref(), world)?;
        return Ok(exit);
    }
    verdict::show(&verdicts, args.change.json, world)?;
    if !args.change.json {
        let bin = executables::installed_dir(world)?;
        match copied {
            0 => say!("The executables in {} are up to date.", bin.display()),
            _ if args.change.dry_run => {
                say!("Would copy {copied} executables to {}.", bin.display())
            }
            _ => say!("Copied {copied} executables to {}.", bin.display()),
        }
        link_note.iter().for_each(output::line);
        if !args.no_hosts {
            print_hosts_needing_attention(&hosts, &verdicts);
        }
    }
    Ok(exit)
}

/// Names the hosts that failed or need a step, which are easy to miss among six verdicts each.
fn print_hosts_needing_attention(hosts: &[&Wiring], verdicts: &[Verdict]) {
    if hosts.is_empty() {
        let titles = WIRINGS.map(|wiring| wiring.title).join(", ");
        say!(
            "No host was found ({titles}). Install one and run `tenter install` again, or name it with --host."
        );
    }
    // A terminal is shown no stages to refer to.
    if output::is_terminal() {
        return;
    }
    for wiring in hosts {
        let own = || {
            let name = wiring.host.name;
            verdicts.iter().filter(move |verdict| verdict.host == name)
        };
        let failed = own().find(|verdict| verdict.status == VerdictStatus::Failed);
        let held =
            own().find(|verdict| verdict.status == VerdictStatus::Degraded && !verdict.expected);
        let title = wiring.title;
        if let Some(Verdict { stage, .. }) = failed {
            say!("{title}: failed; see stage={stage} above.");
        } else if let Some(Verdict { stage, .. }) = held {
            say!("{title}: a step is left to you; see stage={stage} above.");
        }
    }
}

fn pipeline(wiring: &Wiring, args: &Args, world: &World) -> Vec<Verdict> {
    let wired = Target::all(wiring, world, args.project)
        .and_then(|targets| wire::wire_all(&targets, world, args.change.dry_run));
    let verdict = |stage, word, details| Verdict::of(stage, wiring, Ok((word, details)));
    match wired {
        Err(error) => vec![Verdict::of("wire", wiring, Err(error))],
        Ok(steps) if args.change.dry_run => {
            vec![verdict("wire", VerdictStatus::Skipped, steps.wrote)]
        }
        Ok(wire::Steps {
            backed_up,
            purged,
            wrote,
        }) => vec![
            verdict(
                "backup",
                if backed_up.is_empty() {
                    VerdictStatus::Skipped
                } else {
                    VerdictStatus::Ok
                },
                backed_up,
            ),
            verdict(
                "purge",
                if purged.is_empty() {
                    VerdictStatus::Clean
                } else {
                    VerdictStatus::Purged
                },
                purged,
            ),
            verdict("wire", VerdictStatus::Wired, wrote),
            status::check(wiring, world),
            smoke::check(wiring, world),
            scan::check(wiring, world),
        ],
    }
}
