//! The shell and the tree of processes on Windows.

use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Component, Path, Prefix};
use std::process::{Child, Command};
use std::{io, ptr};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateJobObjectW(attributes: *const c_void, name: *const u16) -> HandleOrNull;
    fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
    fn TerminateJobObject(job: RawHandle, exit_code: u32) -> i32;
    fn SetInformationJobObject(job: RawHandle, class: u32, limits: *const c_void, size: u32)
    -> i32;
    fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
}

/// Keeps children from inheriting the hook's standard streams. On Windows a child gets every
/// inheritable handle, and a host waits for as long as anything holds the hook's pipes.
pub fn keep_own_streams() {
    const HANDLE_FLAG_INHERIT: u32 = 1;
    for handle in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: the call takes no pointer, and only fails on a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Given a network path, cmd would run the line in the Windows folder.
pub fn check_folder(folder: &Path) -> io::Result<()> {
    match folder.components().next() {
        Some(Component::Prefix(start))
            if matches!(start.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)) =>
        {
            Err(io::Error::other(
                "cmd cannot work in a network folder; open the project through a drive letter",
            ))
        }
        _ => Ok(()),
    }
}

/// The line as the system's shell would run it.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd.exe");
    command.raw_arg(format!("/d /s /c \"{line}\""));
    command
}

/// A job object, which every descendant joins.
pub struct Tree(OwnedHandle);

impl Tree {
    pub fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        // SAFETY: both arguments may be null.
        let job = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        keep_own_streams();
        // Else the child of a hook with no console would open a window.
        let mut child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let joined =
            unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
        let error = io::Error::last_os_error();
        if joined == 0 && child.try_wait()?.is_none() {
            child.kill()?;
            return Err(error);
        }
        Ok((child, Self(job)))
    }

    /// Ends the job if this process dies first, as when a host kills an interrupted hook.
    pub fn kill_with_this_process(&self) -> io::Result<KillGuard<'_>> {
        const KILL_ON_JOB_CLOSE: u64 = 0x2000;
        self.set_limit_flags(KILL_ON_JOB_CLOSE)
            .map(|()| KillGuard(self))
    }

    fn set_limit_flags(&self, flags: u64) -> io::Result<()> {
        const EXTENDED_LIMITS: u32 = 9;
        // `JOBOBJECT_EXTENDED_LIMIT_INFORMATION` on 64-bit Windows: the flags follow two times.
        let mut limits = [0u64; 18];
        limits[2] = flags;
        // SAFETY: the handle is open, and the size is that of `limits`.
        match unsafe {
            SetInformationJobObject(
                self.0.as_raw_handle(),
                EXTENDED_LIMITS,
                limits.as_ptr().cast(),
                144,
            )
        } {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }

    /// Windows has no gentler way for a program without a window.
    pub fn ask_to_end(&self) {
        self.kill();
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Until it is dropped, the job ends when this process does.
pub struct KillGuard<'a>(&'a Tree);

impl Drop for KillGuard<'_> {
    fn drop(&mut self) {
        let _ = self.0.set_limit_flags(0);
    }
}
