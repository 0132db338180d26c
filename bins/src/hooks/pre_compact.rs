#![no_main]

tenter_lib::hook!(PreCompact, tenter_lib::events::pre_compact::handle);
