//! The shell and the tree of processes on Linux and macOS.

use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::SystemTime;
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

const MARK: &str = "TENTER_COMMAND";

/// The line as the system's shell would run it.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// A process group, and a mark in the environment for the children that leave it.
pub struct Tree {
    group: Pid,
    mark: String,
}

impl Tree {
    pub fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!("{}-{}", std::process::id(), time.as_nanos());
        let child = command.env(MARK, &id).process_group(0).spawn()?;
        let tree = Self {
            group: Pid::from_child(&child),
            mark: format!("{MARK}={id}\0"),
        };
        Ok((child, tree))
    }

    /// Ends the group if this process dies first, as when a host kills an interrupted hook.
    pub fn kill_with_this_process(&self) -> io::Result<KillGuard> {
        let (reader, writer) = io::pipe()?;
        let pipe = reader.as_raw_fd();
        // SAFETY: the child makes only async-signal-safe calls, and never returns. The parent
        // gets an id above 0.
        unsafe {
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    let _ = rustix::process::setpgid(None, None);
                    for other in
                        (0..=pipe.max(writer.as_raw_fd()).max(255)).filter(|&it| it != pipe)
                    {
                        libc::close(other);
                    }
                    // Nothing is ever written, so this returns when the parent is gone.
                    if rustix::io::read(&reader, &mut [0u8]) == Ok(0) {
                        let _ = kill_process_group(self.group, Signal::KILL);
                    }
                    libc::_exit(0)
                }
                watcher => Ok(KillGuard {
                    watcher: Pid::from_raw_unchecked(watcher),
                    _pipe: writer,
                }),
            }
        }
    }

    /// Sends `SIGTERM`, which lets programs remove their lock files.
    pub fn ask_to_end(&self) {
        self.signal(Signal::TERM);
    }

    pub fn kill(&self) {
        self.signal(Signal::KILL);
    }

    /// A process that has already ended is no error.
    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.group, signal);
        for process in self.marked() {
            let _ = kill_process(process, signal);
        }
    }

    /// The processes that have the mark in their environment. Empty on systems without `/proc`.
    fn marked(&self) -> impl Iterator<Item = Pid> {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.filter_map(|process| {
            let id = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
            let variables = fs::read(process.path().join("environ")).ok()?;
            memchr::memmem::find(&variables, self.mark.as_bytes()).map(|_| id)
        })
    }
}

/// Keeps the watcher process alive until it is dropped.
pub struct KillGuard {
    watcher: Pid,
    _pipe: io::PipeWriter,
}

impl Drop for KillGuard {
    fn drop(&mut self) {
        let _ = kill_process(self.watcher, Signal::KILL);
        let _ = waitpid(Some(self.watcher), WaitOptions::empty());
    }
}
