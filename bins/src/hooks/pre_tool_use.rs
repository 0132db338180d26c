#![no_main]

tenter_lib::hook!(PreToolUse, tenter_lib::events::pre_tool_use::handle);
