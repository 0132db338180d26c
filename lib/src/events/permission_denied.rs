//! The host itself refused a tool call.

use super::guarding;
use crate::context::{Rank, Section};
use crate::event::{Event, ToolResult};
use crate::outcome::Outcome;
use crate::undo;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    let (Some(call), Some(ToolResult::Refused { reason })) = (event.tool(), event.tool_result())
    else {
        return;
    };
    undo::on_refusal(event, world);
    outcome.note(format!("refused by the host: {reason}"));
    if let Some(stop) = guarding::judge(call, world).finding {
        let advice = format!(
            "Tenter on the refused call (rule {}): {} {}",
            stop.rule, stop.reason, stop.alternative
        );
        outcome.tell_model(Section::new("refused call", Rank::Helpful, &advice));
        outcome.tell_user(advice);
        outcome.rule = Some(stop.rule);
    }
}
