#![no_main]

tenter_lib::hook!(SubagentStop, tenter_lib::events::subagent_stop::handle);
