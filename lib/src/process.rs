//! Runs a command that the user configured, under a deadline that ends all it started.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// The end of the output is kept, since that is where tools sum up.
const OUTPUT_LIMIT: usize = 64 << 10;
const LONGEST_NAP: Duration = Duration::from_millis(20);
/// A daemon that the command left behind may hold the pipe for ever.
const OUTPUT_PATIENCE: Duration = Duration::from_millis(200);

pub struct Ran {
    /// `None` when the deadline ended it.
    pub status: Option<ExitStatus>,
    /// Standard output and standard error, as they came.
    pub output: String,
}

impl Ran {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// How it ended, to follow the command in a sentence.
    pub fn ending(&self) -> String {
        match self.status.map(|status| status.code()) {
            None => "did not finish in time and was stopped".into(),
            Some(None) => "was killed by a signal".into(),
            Some(Some(0)) => "passed".into(),
            Some(Some(code)) => format!("failed with exit code {code}"),
        }
    }
}

/// How a command line names a variable as one word, so that its value is never read as code.
pub fn variable(name: &str) -> String {
    if cfg!(windows) {
        format!("\"%{name}%\"")
    } else {
        format!("\"${name}\"")
    }
}

/// Runs a command line with the system's shell: `sh`, or `cmd` on Windows.
pub fn run(line: &str, folder: &Path, vars: &[(&str, &Path)], limit: Duration) -> io::Result<Ran> {
    let (reader, writer) = io::pipe()?;
    let mut command = platform::shell(line);
    command
        .current_dir(folder)
        .envs(vars.iter().copied())
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let (mut child, tree) = platform::Tree::spawn(command)?;
    let chunks = read_in_background(reader);
    let mut output = Vec::new();
    let status = chunks.and_then(|chunks| {
        let status = wait(&mut child, limit, &chunks, &mut output)?;
        if status.is_none() {
            tree.kill();
        }
        let end = Instant::now() + OUTPUT_PATIENCE;
        while let Some(left) = end.checked_duration_since(Instant::now())
            && let Ok(chunk) = chunks.recv_timeout(left)
        {
            keep(&mut output, &chunk);
        }
        Ok(status)
    });
    if status.is_err() {
        tree.kill();
    }
    let _ = child.try_wait();
    Ok(Ran {
        status: status?,
        output: String::from_utf8_lossy(&output).into_owned(),
    })
}

fn read_in_background(mut reader: io::PipeReader) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, chunks) = mpsc::sync_channel(16);
    std::thread::Builder::new().spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(count @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    })?;
    Ok(chunks)
}

fn wait(
    child: &mut Child,
    limit: Duration,
    chunks: &Receiver<Vec<u8>>,
    output: &mut Vec<u8>,
) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || started.elapsed() >= limit {
            return Ok(status);
        }
        match chunks.recv_timeout(LONGEST_NAP) {
            Ok(chunk) => keep(output, &chunk),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                std::thread::sleep((started.elapsed() / 8).min(LONGEST_NAP))
            }
        }
    }
}

fn keep(output: &mut Vec<u8>, chunk: &[u8]) {
    output.extend_from_slice(chunk);
    output.drain(..output.len().saturating_sub(OUTPUT_LIMIT));
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::time::SystemTime;
    use std::{fs, io};

    const MARK: &str = "TENTER_COMMAND";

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

        pub fn kill(&self) {
            for target in std::iter::once(-self.group).chain(self.marked()) {
                // SAFETY: a plain system call, aimed at processes that the command started.
                unsafe { libc::kill(target, libc::SIGKILL) };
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
}

#[cfg(windows)]
mod platform {
    use std::ffi::c_void;
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};
    use std::{io, ptr};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn CreateJobObjectW(attributes: *const c_void, name: *const u16) -> HandleOrNull;
        fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
        fn TerminateJobObject(job: RawHandle, exit_code: u32) -> i32;
    }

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
            let mut child = command.spawn()?;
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

        pub fn kill(&self) {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_mins(1);

    #[test]
    fn a_variable_is_one_word_and_never_code() {
        let value = Path::new("a b; $(echo no) 'c'");
        let line = format!("printf '<%s>' {}; echo bad >&2; exit 3", variable("FILE"));
        let ran = run(&line, Path::new("/"), &[("FILE", value)], MINUTE).unwrap();
        assert_eq!(ran.output, "<a b; $(echo no) 'c'>bad\n");
        assert_eq!(ran.ending(), "failed with exit code 3");
    }

    #[test]
    fn only_the_end_of_a_long_output_is_kept() {
        let ran = run("seq 200000", Path::new("/"), &[], MINUTE).unwrap();
        assert!(ran.succeeded() && ran.output.ends_with("\n200000\n"));
        assert_eq!(ran.output.len(), OUTPUT_LIMIT);
    }
}
