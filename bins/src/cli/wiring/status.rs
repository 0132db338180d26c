//! Whether a host's config holds the entries that it should, and whether the host will run them.

use anyhow::Result;
use tenter_lib::host::wiring::{Wired, Wiring};
use tenter_lib::world::World;

use super::config::Config;
use super::verdict::{Verdict, Word};
use super::{Target, executables, wire};

#[derive(Default)]
struct Findings {
    wired_files: Vec<String>,
    /// What `tenter install` or the user must mend.
    faults: Vec<String>,
    /// What keeps right entries from running.
    obstacles: Vec<String>,
}

pub fn check(wiring: &Wiring, world: &World) -> Verdict {
    let mut found = Findings::default();
    for target in Target::both(wiring, world) {
        if let Err(error) = found.examine(&target, world) {
            found.faults.push(format!("{error:#}"));
        }
    }
    let Findings {
        wired_files: mut details,
        faults,
        mut obstacles,
    } = found;
    if details.len() > 1 {
        details.push("Wired for the user and for this project: a duplicate, of which each event counts once.".into());
    }
    obstacles.extend(
        world
            .load_settings()
            .problems
            .iter()
            .map(|problem| format!("Ignored settings: {problem}")),
    );
    obstacles.extend(world.settings().guard.problems());
    let word = if !faults.is_empty() {
        Word::Failed
    } else if details.is_empty() {
        details.push(format!("Run `tenter install --host {}`.", wiring.host.name));
        Word::Unwired
    } else if obstacles.is_empty() {
        Word::Wired
    } else {
        Word::Degraded
    };
    Verdict::of(
        "status",
        wiring,
        Ok((word, [details, faults, obstacles].concat())),
    )
}

impl Findings {
    fn examine(&mut self, target: &Target, world: &World) -> Result<()> {
        let config = Config::read(&target.file)?;
        let entries = config.ours();
        let view = Wired {
            env: &world.env,
            file: &target.file,
            config: &config.value(),
            project: target.project.as_deref(),
            entries: &entries,
        };
        self.obstacles.extend((target.wiring.obstacles)(&view));
        if entries.is_empty() {
            return Ok(());
        }
        self.wired_files.push(format!(
            "{} entries in {}",
            entries.len(),
            target.file.display()
        ));
        let before = self.faults.len();
        let wanted = wire::wanted(target, world)?;
        let bin = executables::installed_dir(world)?;
        for entry in &wanted {
            let (event, executable) = (
                entry.hook.event,
                executables::file_in(&bin, entry.hook.kind.name()),
            );
            let placed: Vec<_> = entries
                .iter()
                .filter(|placed| placed.event == event)
                .collect();
            self.faults.extend(match placed.as_slice() {
                [] => Some(format!("{event} has no entry")),
                [one] if !entry.is(one) => Some(format!("{event} has a stale entry")),
                [_] if !executables::is_runnable(&executable) => Some(format!(
                    "{} is missing or cannot be run",
                    executable.display()
                )),
                [_] => None,
                many => Some(format!("{event} has {} duplicate entries", many.len())),
            });
        }
        let surplus = entries
            .iter()
            .filter(|placed| wanted.iter().all(|entry| entry.hook.event != placed.event));
        self.faults
            .extend(surplus.map(|placed| format!("{} has a stale entry", placed.event)));
        if self.faults.len() > before {
            let level = if target.project.is_some() {
                " --project"
            } else {
                ""
            };
            self.faults.push(format!(
                "`tenter install --host {}{level}` mends this.",
                target.wiring.host.name
            ));
        }
        Ok(())
    }
}
