//! All hooks in one executable, which acts as the one whose name its file has. `cargo xtask` traces
//! it to find the link order, since building each hook twice would take far longer.
#![no_main]

use tenter_lib::event::EventKind;
use tenter_lib::events;
use tenter_lib::run::Handler;

tenter_lib::hook!(by_file_name());

fn by_file_name() -> (EventKind, Handler) {
    let file = std::env::current_exe().expect("the executable has a path");
    let mut kinds = EventKind::ALL.into_iter();
    let kind = kinds.find(|kind| file.ends_with(kind.name()));
    let kind = kind.expect("the file has a hook's name");
    (kind, handler(kind))
}

fn handler(kind: EventKind) -> Handler {
    match kind {
        EventKind::Notification => events::notification::handle,
        EventKind::PermissionDenied => events::permission_denied::handle,
        EventKind::PermissionRequest => events::permission_request::handle,
        EventKind::PostToolUse => events::derived::post_tool_use,
        EventKind::PostToolUseFailure => events::post_tool_use_failure::handle,
        EventKind::PreCompact => events::derived::pre_compact,
        EventKind::PreToolUse => events::pre_tool_use::handle,
        EventKind::PromptSubmit => events::prompt_submit::handle,
        EventKind::SessionEnd => events::session_end::handle,
        EventKind::SessionStart => events::session_start::handle,
        EventKind::Stop => events::derived::stop,
        EventKind::StopFailure => events::stop_failure::handle,
        EventKind::SubagentStart => events::subagent_start::handle,
        EventKind::SubagentStop => events::subagent_stop::handle,
    }
}
