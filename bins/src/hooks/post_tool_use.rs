#![no_main]

tenter_lib::hook!(PostToolUse, tenter_lib::events::derived::post_tool_use);
