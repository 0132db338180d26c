//! The workflow calls that several events share.

use crate::changes::ChangedFile;
use crate::event::Event;
use crate::host::{self, plan_mode};
use crate::outcome::Outcome;
use crate::workflow::hooks::{self, Hook};
use crate::workflow::{Workflow, active};
use crate::world::World;

/// `None` if the project has no workflow, or still runs its own hook scripts for it.
pub fn workflow(world: &World) -> Option<Workflow<'_>> {
    let yields =
        |it: &Workflow| !it.enforces() && it.has_old_hooks(&host::all_hook_files(&world.env));
    Workflow::of(world).filter(|workflow| !yields(workflow))
}

pub fn hook<'a>(event: &'a Event, world: &'a World) -> Option<Hook<'a>> {
    Some(Hook {
        workflow: workflow(world)?.in_session(&event.session),
        event,
        has_plan_mode: world.host.is_some_and(plan_mode::is_seen_in),
        opening_plan: match world.host {
            Some("claude") => plan_mode::opening_plan,
            _ => |_| None,
        },
    })
}

/// Tells the workflow about changes from calls whose end the host never reported.
pub(crate) fn note_late_changes(
    event: &Event,
    world: &World,
    late: &[ChangedFile],
    outcome: &mut Outcome,
) {
    if let Some(hook) = late.first().and_then(|_| hook(event, world)) {
        hooks::note_late_changes(&hook, late, outcome);
    }
}

/// One line with the active plan, its step and its round.
pub(crate) fn plan_line(event: &Event, world: &World) -> Option<String> {
    let workflow = Workflow::of(world)?.in_session(&event.session);
    Some(active::overview(&workflow).certain_plan()?.line())
}
