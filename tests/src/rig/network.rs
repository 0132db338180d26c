//! Keeps hosts off the network.

/// Moves this thread, and whatever it starts from now on, to a network that has only loopback.
///
/// A scenario that starts a server of its own calls this first. Returns false where the
/// system does not allow it; the hosts are then only pointed at the mock.
pub fn isolate() -> bool {
    thread_local!(static ISOLATED: bool = enter_namespace());
    ISOLATED.with(|isolated| *isolated)
}

#[cfg(not(target_os = "linux"))]
fn enter_namespace() -> bool {
    false
}

#[cfg(target_os = "linux")]
fn enter_namespace() -> bool {
    // SAFETY: takes no pointer, and a network namespace belongs to the calling thread alone.
    if unsafe { libc::unshare(libc::CLONE_NEWNET) } != 0 {
        return false;
    }
    raise_loopback().expect("the new namespace's loopback comes up");
    true
}

#[cfg(target_os = "linux")]
fn raise_loopback() -> std::io::Result<()> {
    use std::os::fd::AsRawFd;

    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    // SAFETY: an `ifreq` of zeros is valid.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    for (slot, letter) in request.ifr_name.iter_mut().zip(b"lo") {
        *slot = libc::c_char::try_from(*letter).expect("ASCII");
    }
    request.ifr_ifru.ifru_flags = libc::IFF_UP.try_into().expect("a small flag");
    // SAFETY: the socket is open and the request outlives the call.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}
