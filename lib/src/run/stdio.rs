//! Standard input under a deadline and unbuffered standard output, per platform.

pub use platform::{Input, prepare, write_out};

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io::{self, Write};
    use std::mem::ManuallyDrop;
    use std::os::fd::FromRawFd;
    use std::time::Duration;

    use rustix::buffer::spare_capacity;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::stdio::stdin;

    /// The little that a hook needs of the start-up that `no_main` leaves out.
    pub fn prepare() {
        // SAFETY: plain system calls, with no pointer but a literal path.
        unsafe {
            // A closed pipe or a file size limit must be an error to handle, not a signal.
            libc::signal(libc::SIGPIPE, libc::SIG_IGN);
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            // Else the next file opened would take a closed stream's place, and get the reply.
            for _ in (0..3).filter(|&stream| libc::fcntl(stream, libc::F_GETFD) < 0) {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }

    pub struct Input;

    impl Input {
        pub fn open() -> Self {
            Self
        }

        /// Adds what has arrived to the buffer's spare room. 0 is the end of the input.
        #[expect(clippy::unused_self, reason = "other platforms keep state")]
        pub fn read(&mut self, buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
            let mut waiting = [PollFd::from_borrowed_fd(stdin(), PollFlags::IN)];
            let timeout = Timespec::try_from(timeout).ok();
            if poll(&mut waiting, timeout.as_ref()) == Ok(0) {
                return Err(io::ErrorKind::TimedOut.into());
            }
            // Reading into room that was never zeroed leaves its unused pages untouched.
            Ok(rustix::io::read(stdin(), spare_capacity(buffer))?)
        }
    }

    pub fn write_out(text: &str) -> io::Result<()> {
        // SAFETY: `prepare` made sure that the descriptor is open, and it is never closed here.
        ManuallyDrop::new(unsafe { File::from_raw_fd(1) }).write_all(text.as_bytes())
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io::{self, Read, Write};
    use std::sync::mpsc::{self, Receiver, Sender};
    use std::thread::JoinHandle;
    use std::time::Duration;

    pub fn prepare() {}

    /// A pipe here cannot be waited on with a timeout, so a thread reads it, a chunk per request.
    pub struct Input {
        /// Taken while a read is under way, which may never end.
        idle: Option<(Sender<()>, JoinHandle<()>)>,
        chunks: Receiver<io::Result<Vec<u8>>>,
    }

    impl Input {
        pub fn open() -> Self {
            let (requests, requested) = mpsc::channel();
            let (sender, chunks) = mpsc::channel();
            let reader = std::thread::spawn(move || {
                let mut chunk = vec![0; 64 << 10];
                for () in requested {
                    let read = io::stdin().read(&mut chunk);
                    let _ = sender.send(read.map(|count| chunk[..count].to_vec()));
                }
            });
            Self {
                idle: Some((requests, reader)),
                chunks,
            }
        }

        /// Adds what has arrived to the buffer. 0 is the end of the input.
        pub fn read(&mut self, buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
            let (requests, reader) = self.idle.take().ok_or(io::ErrorKind::TimedOut)?;
            requests.send(()).map_err(io::Error::other)?;
            let chunk = self
                .chunks
                .recv_timeout(timeout)
                .or(Err(io::ErrorKind::TimedOut))?;
            self.idle = Some((requests, reader));
            let chunk = chunk?;
            buffer.extend_from_slice(&chunk);
            Ok(chunk.len())
        }
    }

    /// Under Wine, a process that ends with a second thread alive may lose its exit code.
    impl Drop for Input {
        fn drop(&mut self) {
            if let Some((requests, reader)) = self.idle.take() {
                drop(requests);
                let _ = reader.join();
            }
        }
    }

    pub fn write_out(text: &str) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    }
}
