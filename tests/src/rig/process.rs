//! Child processes that cannot outlive their test.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::Ran;

/// A process and all that it started. Dropping it kills them.
pub struct Group(pub Child);

impl Group {
    pub fn spawn(command: &mut Command) -> Self {
        let child = command.process_group(0).spawn();
        Self(child.unwrap_or_else(|error| panic!("{}: {error}", command.get_program().display())))
    }

    /// `None` if the process is still running after `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        let mut status = None;
        wait_until(limit, || {
            status = self.0.try_wait().expect("the child is ours");
            status.is_some()
        });
        status
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let leader = libc::pid_t::try_from(self.0.id()).expect("a process id");
        // SAFETY: takes no pointer, and the group is the one that `spawn` made.
        unsafe { libc::killpg(leader, libc::SIGKILL) };
        let _ = self.0.wait();
    }
}

fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + limit;
    while !done() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Runs a host to its end, or kills it after `limit`.
pub(super) fn run(command: &mut Command, limit: Duration) -> Ran {
    // Files, because a pipe stays open for as long as any grandchild holds it.
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone().unwrap())
        .stderr(stderr.try_clone().unwrap());
    let mut group = Group::spawn(command);
    let status = group.wait(limit);
    // Hosts do not wait for all of their last hooks.
    std::thread::sleep(Duration::from_millis(200));
    drop(group);
    Ran {
        code: status.and_then(|status| status.code()),
        stdout: text_of(stdout),
        stderr: text_of(stderr),
    }
}

fn text_of(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.rewind().unwrap();
    file.read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}
