//! A child that outlives its hook. A host waits until the hook's pipes close, so the child
//! must hold none of them.

use std::io::{self, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde::Serialize;

use super::PIPE_CAPACITY;

const WRITE_TIMEOUT: Duration = Duration::from_millis(500);

/// Starts the `tenter` that is installed beside this hook, with a job as JSON on its input.
pub fn start_tenter(args: &[&str], job: &impl Serialize) -> io::Result<()> {
    let input = serde_json::to_vec(job)?;
    let name = ["tenter", std::env::consts::EXE_SUFFIX].concat();
    let mut command = Command::new(std::env::current_exe()?.with_file_name(name));
    command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    detach_from_group(&mut command);
    let pipe = command.spawn()?.stdin.ok_or(io::ErrorKind::BrokenPipe)?;
    feed(pipe, input)
}

fn feed(mut pipe: ChildStdin, input: Vec<u8>) -> io::Result<()> {
    if input.len() <= PIPE_CAPACITY {
        return pipe.write_all(&input);
    }
    let (sender, written) = mpsc::sync_channel(1);
    std::thread::Builder::new().spawn(move || sender.send(pipe.write_all(&input)))?;
    let written = written.recv_timeout(WRITE_TIMEOUT);
    written.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
}

/// Puts the child in its own process group: hosts and terminals signal the hook's whole group when
/// they end.
#[cfg(unix)]
fn detach_from_group(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(windows)]
fn detach_from_group(command: &mut Command) {
    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    super::platform::keep_own_streams();
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    std::os::windows::process::CommandExt::creation_flags(command, flags);
}

/// For the child, before it opens anything: closes whatever else the host left open in the hook.
pub fn close_inherited() {
    #[cfg(unix)]
    {
        let listed = ["/proc/self/fd", "/dev/fd"]
            .into_iter()
            .find_map(|list| std::fs::read_dir(list).ok());
        let open: Vec<libc::c_int> = (listed.into_iter().flatten())
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
            .collect();
        for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
            // SAFETY: nothing in this process owns a descriptor yet; the listing's own is closed.
            unsafe { libc::close(descriptor) };
        }
    }
}
