#![no_main]

tenter_lib::hook!(StopFailure, tenter_lib::events::stop_failure::handle);
