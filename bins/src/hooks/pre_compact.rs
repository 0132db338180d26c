#![no_main]

tenter_lib::hook!(PreCompact, tenter_lib::events::derived::pre_compact);
