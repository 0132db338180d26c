#![no_main]

tenter_lib::hook!(SessionStart, tenter_lib::events::session_start::handle);
