//! The shell and the tree of processes on Linux and macOS.

use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::SystemTime;
use std::{fs, io};

const MARK: &str = "TENTER_COMMAND";

/// The line as the system's shell would run it.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// A process group, and a mark in the environment for the children that leave it.
pub struct Tree {
    group: libc::pid_t,
    mark: String,
}

impl Tree {
    pub fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!("{}-{}", std::process::id(), time.as_nanos());
        let child = command.env(MARK, &id).process_group(0).spawn()?;
        let tree = Self {
            group: child.id().cast_signed(),
            mark: format!("{MARK}={id}\0"),
        };
        Ok((child, tree))
    }

    /// Ends the group if this process dies first, as when a host kills an interrupted hook.
    pub fn kill_with_this_process(&self) -> io::Result<KillGuard> {
        let (reader, writer) = io::pipe()?;
        let pipe = reader.as_raw_fd();
        // SAFETY: the child makes only async-signal-safe calls, and never returns.
        unsafe {
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    libc::setpgid(0, 0);
                    for other in
                        (0..=pipe.max(writer.as_raw_fd()).max(255)).filter(|&it| it != pipe)
                    {
                        libc::close(other);
                    }
                    // Nothing is ever written, so this returns when the parent is gone.
                    if libc::read(pipe, [0u8].as_mut_ptr().cast(), 1) == 0 {
                        libc::kill(-self.group, libc::SIGKILL);
                    }
                    libc::_exit(0)
                }
                watcher => Ok(KillGuard {
                    watcher,
                    _pipe: writer,
                }),
            }
        }
    }

    /// Sends `SIGTERM`, which lets programs remove their lock files.
    pub fn ask_to_end(&self) {
        self.signal(libc::SIGTERM);
    }

    pub fn kill(&self) {
        self.signal(libc::SIGKILL);
    }

    fn signal(&self, signal: libc::c_int) {
        for target in std::iter::once(-self.group).chain(self.marked()) {
            // SAFETY: a plain system call, aimed at processes that the command started.
            unsafe { libc::kill(target, signal) };
        }
    }

    /// The processes that have the mark in their environment. Empty on systems without `/proc`.
    fn marked(&self) -> impl Iterator<Item = libc::pid_t> {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.filter_map(|process| {
            let id = process.file_name().to_str()?.parse().ok()?;
            let variables = fs::read(process.path().join("environ")).ok()?;
            memchr::memmem::find(&variables, self.mark.as_bytes()).map(|_| id)
        })
    }
}

/// Keeps the watcher process alive until it is dropped.
pub struct KillGuard {
    watcher: libc::pid_t,
    _pipe: io::PipeWriter,
}

impl Drop for KillGuard {
    fn drop(&mut self) {
        // SAFETY: plain system calls, on a child that nothing else waits for.
        unsafe {
            libc::kill(self.watcher, libc::SIGKILL);
            libc::waitpid(self.watcher, std::ptr::null_mut(), 0);
        }
    }
}
