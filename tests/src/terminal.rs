//! Runs `tenter` with a pseudo-terminal as its output, as a person would see it.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{FromRawFd, OwnedFd};
use std::process::Child;
use std::ptr::null_mut;

use crate::runner::with_home_as_tilde;
use crate::{Ran, Sandbox};

/// A running `tenter`, and the far end of its terminal.
pub struct Terminal {
    pub child: Child,
    pub screen: File,
}

impl Sandbox {
    pub fn start_in_terminal(&self, args: &[&str]) -> Terminal {
        let (screen, device) = open_terminal();
        let mut command = self.command("tenter");
        command.args(args).stdout(device.try_clone().unwrap());
        let child = command.stderr(device).spawn().expect("tenter starts");
        Terminal { child, screen }
    }

    /// Both streams are in `stdout`, as on a screen. There is colour only if `env` sets `TERM`.
    pub fn in_terminal(&self, args: &[&str]) -> Ran {
        let mut terminal = self.start_in_terminal(args);
        let mut bytes = Vec::new();
        // Linux reports a terminal that its program has closed as an error.
        if let Err(error) = terminal.screen.read_to_end(&mut bytes) {
            assert_eq!(error.raw_os_error(), Some(libc::EIO), "{error}");
        }
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        Ran {
            code: terminal.child.wait().unwrap().code(),
            stdout: with_home_as_tilde(&text, &self.spelled(&self.home)),
            stderr: String::new(),
        }
    }
}

fn open_terminal() -> (File, OwnedFd) {
    let (mut screen, mut device) = (0, 0);
    let (name, modes, size) = (null_mut(), null_mut(), null_mut());
    // SAFETY: the first two pointers are to live integers, and the others may be null.
    let result = unsafe { libc::openpty(&raw mut screen, &raw mut device, name, modes, size) };
    assert_eq!(result, 0, "openpty: {}", io::Error::last_os_error());
    // SAFETY: `openpty` has just opened both, and nothing else owns them.
    let (screen, device) = unsafe { (File::from_raw_fd(screen), OwnedFd::from_raw_fd(device)) };
    // The copies are closed on exec, so other tests' children do not hold the terminal open.
    (screen.try_clone().unwrap(), device.try_clone().unwrap())
}
