//! Collects a command's output as it comes, so that the command never blocks on a full pipe.

use std::collections::VecDeque;
use std::io::{self, PipeWriter, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Bytes kept of each end: compilers put the first error at the start, and test runners sum up at
/// the end.
const KEPT: usize = 256 << 10;
/// A daemon that the command left behind may hold the pipe for ever.
const END_TIMEOUT: Duration = Duration::from_millis(200);

pub struct Capture {
    kept: Arc<Mutex<Kept>>,
    /// Disconnects at the end of the pipe.
    end: Receiver<()>,
}

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    has_gap: bool,
}

impl Capture {
    pub fn start() -> io::Result<(Self, PipeWriter)> {
        let (mut reader, writer) = io::pipe()?;
        let (sender, end) = mpsc::sync_channel(0);
        let kept = Arc::<Mutex<Kept>>::default();
        let shared = Arc::clone(&kept);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.add(&buffer[..count]);
            }
            drop(sender);
        })?;
        Ok((Self { kept, end }, writer))
    }

    pub fn finish(self) -> String {
        let _ = self.end.recv_timeout(END_TIMEOUT);
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let Kept {
            mut head,
            tail,
            has_gap,
        } = std::mem::take(&mut *kept);
        if has_gap {
            head.extend_from_slice(b"\n[...]\n");
        }
        head.extend(tail);
        String::from_utf8_lossy(&head).into_owned()
    }
}

impl Kept {
    fn add(&mut self, chunk: &[u8]) {
        if self.head.len() < KEPT {
            return self.head.extend_from_slice(chunk);
        }
        self.tail.extend(chunk);
        let excess = self.tail.len().saturating_sub(KEPT);
        self.has_gap |= excess > 0;
        self.tail.drain(..excess);
    }
}
