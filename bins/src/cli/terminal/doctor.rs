//! The screen of `tenter doctor`.

use tenter_lib::world::World;

use super::hosts::Hosts;
use super::screen::{Row, Screen};
use super::subject;
use crate::cli::doctor::{home, is_fault};
use crate::cli::output::{BAD, FAINT, GOOD, WARNING};
use crate::cli::wiring::verdict::{Verdict, VerdictStatus};

pub fn doctor(verdicts: &[Verdict], world: &World) {
    let (screen, hosts) = (Screen::new(world), Hosts::of(verdicts, world));
    // A status for no host in particular only says that none was found, as the verdict will.
    let is_general = |it: &&Verdict| it.host == home::ALL_HOSTS && it.stage != "status";
    let general: Vec<_> = verdicts.iter().filter(is_general).collect();
    let mut rows: Vec<_> = general.iter().copied().map(row).collect();
    rows.extend(hosts.rows("firing"));
    screen.table(["Check", "Result", "Detail"], &rows);
    for verdict in &general {
        screen.notes(&subject(verdict), verdict.problems());
    }
    hosts.show_notes(&screen);

    let (style, verdict) = hosts.verdict(world);
    if let Some(next) = hosts.next_step("doctor", world) {
        return screen.verdict(style, &verdict, &next);
    }
    let is_unproven = |it: &Verdict| it.stage == "firing" && it.status == VerdictStatus::Skipped;
    let fault = verdicts.iter().find(|it| is_fault(it));
    let next = match fault {
        Some(fault) if fault.stage == home::EXECUTABLES => "run `tenter repair`.",
        Some(_) => "do what is noted above, then run `tenter doctor`.",
        None if verdicts.iter().any(is_unproven) => {
            "start a new session, and run `tenter doctor` to see that a hook has run."
        }
        None => "nothing to do. `tenter log` shows what the hooks did.",
    };
    let (style, faults) = match fault {
        Some(_) => (WARNING, "But a check found a fault."),
        None => (style, "No fault was found."),
    };
    screen.verdict(style, &format!("{verdict} {faults}"), next);
}

fn row(verdict: &Verdict) -> Row {
    Row {
        name: subject(verdict),
        result: match verdict.status {
            VerdictStatus::Skipped => (FAINT, "off"),
            VerdictStatus::Degraded => (WARNING, "needs a step"),
            _ if is_fault(verdict) => (BAD, "broken"),
            _ => (GOOD, "ok"),
        },
        detail: verdict.summary.cell.clone(),
    }
}
