#![no_main]

tenter_lib::hook!(
    PermissionDenied,
    tenter_lib::events::permission_denied::handle
);
