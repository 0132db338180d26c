#![no_main]

tenter_lib::hook!(Notification, tenter_lib::events::notification::handle);
