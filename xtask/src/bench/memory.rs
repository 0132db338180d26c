//! A process's peak resident memory.
//!
//! `ru_maxrss` will not do: a child inherits its parent's. The process is instead held at its
//! exit, while `/proc` still shows the high-water mark of its own address space.

use std::process::Command;

#[cfg(not(target_os = "linux"))]
pub fn peak_kilobytes(_: Command) -> Option<u32> {
    None
}

/// `None` where tracing is forbidden.
#[cfg(target_os = "linux")]
pub fn peak_kilobytes(mut command: Command) -> Option<u32> {
    use std::os::unix::process::CommandExt;

    let trace = |request, pid: libc::pid_t, data: libc::c_int| {
        // SAFETY: none of the requests made here reads its arguments as pointers.
        match unsafe { libc::ptrace(request, pid, 0_usize, libc::c_long::from(data)) } {
            -1 => Err(std::io::Error::last_os_error()),
            _ => Ok(()),
        }
    };
    // SAFETY: `ptrace` may be called between fork and exec.
    unsafe { command.pre_exec(move || trace(libc::PTRACE_TRACEME, 0, 0)) };
    // Kept, because its pipes must stay open. It is reaped below.
    let child = command.spawn().ok()?;
    let pid = libc::pid_t::try_from(child.id()).ok()?;
    let (mut status, mut peak) = (0, None);
    // SAFETY: `status` outlives the call.
    while unsafe { libc::waitpid(pid, &raw mut status, 0) } == pid && libc::WIFSTOPPED(status) {
        trace(
            libc::PTRACE_SETOPTIONS,
            pid,
            libc::PTRACE_O_TRACEEXIT | libc::PTRACE_O_TRACEEXEC,
        )
        .ok()?;
        if status >> 16 == libc::PTRACE_EVENT_EXIT {
            peak = high_water_mark(pid);
        }
        let signal = Some(libc::WSTOPSIG(status)).filter(|signal| *signal != libc::SIGTRAP);
        trace(libc::PTRACE_CONT, pid, signal.unwrap_or(0)).ok()?;
    }
    peak
}

#[cfg(target_os = "linux")]
fn high_water_mark(pid: libc::pid_t) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}
