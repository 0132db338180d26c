#![no_main]

tenter_lib::hook!(
    PostToolUseFailure,
    tenter_lib::events::post_tool_use_failure::handle
);
