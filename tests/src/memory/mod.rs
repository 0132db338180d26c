//! Memory servers for tests: a mock that can be made faulty, and the real one.

mod http;
mod mock;
#[cfg(unix)]
mod real;

use std::time::{Duration, Instant};

pub use http::{Answer, ClosedPort, Listener, Request, Stream};
pub use mock::{BIND, CAPTURE, CREATE, FLUSH, Mock, PREPARE, REMEMBER, RESOLVE, prepared};
#[cfg(unix)]
pub use real::{PowerContext, stub_model};

use crate::Sandbox;

/// Names the server in the user's settings, with a deadline that no busy machine misses.
pub fn connect(sandbox: &Sandbox, url: &str, more: &str) {
    let settings = format!("[memory]\nserver = '{url}'\ndeadline_ms = 8000\n{more}\n");
    sandbox.write("~/.tenter/config.toml", settings);
}

/// Waits for something that a detached child does.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_mins(2);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
