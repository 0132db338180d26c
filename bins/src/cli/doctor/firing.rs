//! When each host last called a hook, and whether it has held a session since without calling any.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use jiff::Timestamp;
use tenter_lib::event::EventKind;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::journal::Record;
use tenter_lib::time::stamp;
use tenter_lib::world::World;

use super::our_files;
use crate::cli::log::each_record;
use crate::cli::report::figures::length;
use crate::cli::wiring::ledger;
use crate::cli::wiring::verdict::{Summary, Verdict, VerdictStatus};

/// What hosts call the folder of their sessions' files.
const SESSION_FOLDERS: [&str; 5] = [
    "projects",
    "sessions",
    "session-state",
    "tmp",
    "conversations",
];
const SESSION_ENDINGS: [&str; 3] = [".jsonl", ".jsonl.zstd", ".jsonl.zst"];
const MAX_DEPTH: usize = 4;
/// Hosts go on writing to a session for a while after its last event.
const WRITES_AFTER_LAST_HOOK: Duration = Duration::from_hours(12);
/// Some hosts end a session's file name with only the start of its id. Elsewhere in a name that
/// proves nothing: many ids begin with the time.
const ID_PREFIX_LENGTH: usize = 8;

pub struct HookActivity {
    by_host: HashMap<String, HostActivity>,
    pub damaged_lines: usize,
}

#[derive(Default)]
struct HostActivity {
    time: String,
    event: String,
    guard_time: Option<String>,
    sessions: HashSet<String>,
}

impl HostActivity {
    fn add(&mut self, record: &Record) {
        record.ts.as_ref().clone_into(&mut self.time);
        record.event.as_ref().clone_into(&mut self.event);
        if record.event == EventKind::PreToolUse.name() {
            record
                .ts
                .as_ref()
                .clone_into(self.guard_time.get_or_insert_default());
        }
        if !record.session.is_empty() && !self.sessions.contains(&*record.session) {
            self.sessions.insert(record.session.to_string());
        }
    }

    /// Whether a file written at `time` may belong to a session in which hooks fired.
    fn may_have_written(&self, file: &Path, time: Duration) -> bool {
        let last = parsed(&self.time);
        let (path, stem) = (
            file.to_string_lossy(),
            file.file_stem().unwrap_or_default().to_string_lossy(),
        );
        let is_its_file = |id: &String| {
            path.contains(id) || stem.ends_with(&id[..id.floor_char_boundary(ID_PREFIX_LENGTH)])
        };
        time <= last
            || (time <= last + WRITES_AFTER_LAST_HOOK && self.sessions.iter().any(is_its_file))
    }
}

impl HookActivity {
    pub fn read(world: &World) -> Result<Self> {
        let mut by_host: HashMap<String, HostActivity> = HashMap::new();
        let damage = each_record(world, |record| {
            if record.is_hook()
                && EventKind::ALL
                    .iter()
                    .any(|kind| kind.name() == record.event)
            {
                by_host
                    .entry(record.host.to_string())
                    .or_default()
                    .add(record);
            }
        })?;
        Ok(Self {
            by_host,
            damaged_lines: damage.lines,
        })
    }

    pub fn check(&self, wiring: &Wiring, world: &World) -> Verdict {
        let firing = self.by_host.get(wiring.host.name);
        let ago = |time: Duration| {
            let seconds = world.env.now().saturating_sub(time).as_secs().max(1);
            format!("{} ago", length(seconds * 1_000_000))
        };
        let when = |time: Duration| format!("{}, at {}", ago(time), stamp(time));
        let mut details = match firing {
            None => vec![
                "No hook has fired yet, so nothing proves that the host calls them.".to_owned(),
            ],
            Some(HostActivity {
                time,
                event,
                guard_time,
                ..
            }) => vec![
                format!("Last fired {}: {event}", when(parsed(time))),
                guard_time
                    .as_ref()
                    .map_or("The guard has not been called yet.".into(), |time| {
                        format!("The guard last ran {}", when(parsed(time)))
                    }),
            ],
        };
        let silent = silent_session(wiring, firing, world);
        let status = match (&silent, firing) {
            (Some(_), _) => VerdictStatus::Failed,
            (None, Some(_)) => VerdictStatus::Ok,
            (None, None) => VerdictStatus::Skipped,
        };
        let problems = silent.iter().map(|(time, _)| {
            format!(
                "It was used {}, and called no hook. A session that began before `tenter install`, or with an option such as `--bare`, runs none.",
                ago(*time)
            )
        });
        let summary = Summary {
            cell: firing.map_or("no hook has run yet".into(), |firing| {
                format!("a hook last ran {}", ago(parsed(&firing.time)))
            }),
            problems: problems.collect(),
            ..Summary::default()
        };
        details.extend(silent.map(|(time, file)| {
            format!(
                "{} was used {}, and fired no hook: {}\nMend what the other checks name, then start a new session, with no option that skips hooks (such as `--bare`).",
                wiring.title,
                when(time),
                file.display()
            )
        }));
        Verdict {
            summary,
            ..Verdict::of("firing", wiring, Ok((status, details)))
        }
    }
}

fn parsed(stamp: &str) -> Duration {
    let time = stamp.parse::<Timestamp>().unwrap_or_default();
    time.as_duration().try_into().unwrap_or_default()
}

fn modified(path: &Path) -> Option<Duration> {
    fs::metadata(path)
        .ok()?
        .modified()
        .ok()?
        .duration_since(SystemTime::UNIX_EPOCH)
        .ok()
}

/// The newest session file, written after the install, whose session is not in the journal.
/// `None` if only a project is wired, since sessions in other folders then rightly call no hook.
fn silent_session(
    wiring: &Wiring,
    firing: Option<&HostActivity>,
    world: &World,
) -> Option<(Duration, PathBuf)> {
    let config = our_files(wiring, world)
        .into_iter()
        .find(|target| target.project.is_none())?
        .file;
    let wired_at =
        modified(&world.state().ok()?.path(ledger::FILE)).or_else(|| modified(&config))?;
    let mut files = Vec::new();
    for mut root in (wiring.traces)(&world.env) {
        if root.is_file() {
            root.pop();
        }
        for folder in SESSION_FOLDERS {
            collect_sessions(&root.join(folder), 0, &mut files);
        }
    }
    let timed = files
        .into_iter()
        .filter_map(|file| Some((modified(&file)?, file)));
    timed
        .filter(|(time, file)| {
            *time > wired_at && firing.is_none_or(|firing| !firing.may_have_written(file, *time))
        })
        .max()
}

fn collect_sessions(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && depth < MAX_DEPTH {
            collect_sessions(&entry.path(), depth + 1, files);
        } else if SESSION_ENDINGS
            .iter()
            .any(|end| entry.file_name().to_string_lossy().ends_with(end))
        {
            files.push(entry.path());
        }
    }
}
