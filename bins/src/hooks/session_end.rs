#![no_main]

tenter_lib::hook!(SessionEnd, tenter_lib::events::session_end::handle);
