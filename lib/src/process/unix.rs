//! The shell and the tree of processes on Linux and macOS.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;
use std::{fs, io};

const MARK: &str = "TENTER_COMMAND";

/// The process group of the command that is running, or 0.
static GROUP: AtomicI32 = AtomicI32::new(0);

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
        GROUP.store(tree.group, Relaxed);
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            // SAFETY: the handler makes only calls that are safe in one.
            unsafe { libc::signal(signal, end_with_group as *const () as libc::sighandler_t) };
        }
        Ok((child, tree))
    }

    /// Lets programs remove their lock files.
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

    /// Empty on systems without `/proc`.
    fn marked(&self) -> impl Iterator<Item = libc::pid_t> {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.filter_map(|process| {
            let id = process.file_name().to_str()?.parse().ok()?;
            let variables = fs::read(process.path().join("environ")).ok()?;
            memchr::memmem::find(&variables, self.mark.as_bytes()).map(|_| id)
        })
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        GROUP.store(0, Relaxed);
    }
}

/// A host that ends the hook, as when the user interrupts it, does not reach the command's group.
extern "C" fn end_with_group(signal: libc::c_int) {
    let group = GROUP.load(Relaxed);
    // SAFETY: all three calls are async-signal-safe, and the group is the command's own.
    unsafe {
        if group != 0 {
            libc::kill(-group, libc::SIGKILL);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
