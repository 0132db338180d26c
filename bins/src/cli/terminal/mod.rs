//! What `install`, `status` and `doctor` show in a terminal: a table, notes, a verdict and the next
//! step. Pipes and `--json` get the `status=… stage=…` records instead, which scripts rely on.

mod doctor;
mod hosts;
mod screen;

use tenter_lib::world::World;

use self::hosts::{Hosts, State};
use self::screen::Screen;
use super::output::{self, BAD, GOOD, WARNING, say};
use super::wiring::verdict::{Verdict, VerdictStatus};
use super::wiring::{self, executables};

pub use self::doctor::doctor;

pub fn status(verdicts: &[Verdict], world: &World) {
    let hosts = Hosts::of(verdicts, world);
    let next = "`tenter doctor` tries each hook, and tells when one last ran.";
    hosts.show(&Screen::new(world), next, world);
}

/// `path_note` says how `tenter` can be run by name.
pub fn install(verdicts: &[Verdict], path_note: Option<&str>, world: &World) -> anyhow::Result<()> {
    let screen = Screen::new(world);
    screen.paragraph(&format!(
        "Tenter {} is installed in {}.",
        executables::VERSION,
        executables::installed_dir(world)?.display()
    ));
    let has_backup = |it: &Verdict| it.stage == "backup" && it.status == VerdictStatus::Ok;
    if verdicts.iter().any(has_backup) {
        let backups = world.tenter_home()?.join("backups");
        screen.paragraph(&format!(
            "The config files that it changed are backed up in {}.",
            backups.display()
        ));
    }
    // It may hold a command to copy, so it is neither wrapped nor shortened.
    path_note.iter().for_each(output::line);
    say!();
    let hosts = Hosts::of(verdicts, world);
    let next = format!(
        "start a new session of {}. `tenter demo` shows what to expect.",
        hosts.titles_in(State::Protected, "or")
    );
    hosts.show(&screen, &next, world);
    Ok(())
}

/// The verdicts of any other command, each under a plain heading.
pub fn list(verdicts: &[Verdict], world: &World) {
    let screen = Screen::new(world);
    for verdict in verdicts {
        let (style, result) = match verdict.status {
            VerdictStatus::Ok | VerdictStatus::Clean => (GOOD, "ok"),
            VerdictStatus::Degraded if verdict.expected => (GOOD, "ok"),
            VerdictStatus::Purged => (GOOD, "done"),
            VerdictStatus::Wired => (GOOD, "set up"),
            VerdictStatus::Skipped => (WARNING, "nothing done"),
            VerdictStatus::Degraded => (WARNING, "needs a step"),
            VerdictStatus::Unwired => (BAD, "not set up"),
            VerdictStatus::Errors => (BAD, "had failures"),
            VerdictStatus::Failed => (BAD, "failed"),
        };
        say!("{}: {}", subject(verdict), output::painted(style, result));
        for detail in &verdict.details {
            screen.indented(detail);
        }
    }
}

/// The host's title, or else what was checked: "Claude Code", "Settings".
fn subject(verdict: &Verdict) -> String {
    wiring::named(verdict.host).map_or_else(
        || verdict.stage[..1].to_uppercase() + &verdict.stage[1..],
        |wiring| wiring.title.into(),
    )
}
