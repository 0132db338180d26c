#![no_main]

tenter_lib::hook!(PostToolUse, tenter_lib::events::post_tool_use::handle);
