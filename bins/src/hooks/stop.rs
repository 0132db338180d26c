#![no_main]

tenter_lib::hook!(Stop, tenter_lib::events::derived::stop);
