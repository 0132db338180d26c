#![no_main]

tenter_lib::hook!(
    PermissionRequest,
    tenter_lib::events::permission_request::handle
);
