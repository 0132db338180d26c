#![no_main]

tenter_lib::hook!(SubagentStart, tenter_lib::events::subagent_start::handle);
