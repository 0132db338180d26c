//! One session's sources, and the checkpoint that is made from them.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fold::Fold;
use super::step::Step;
use super::work::Work;
use super::{texts, uncommitted};
use crate::event::Event;
use crate::files::Durability;
use crate::host::transcript::{self, Format, Transcript};
use crate::state::{Store, file_name};
use crate::time::stamp;
use crate::transcript::{Item, Purpose};
use crate::world::World;

const CHECKPOINT: &str = "checkpoint.json";
/// The work that a handoff gave this session to start from.
const INHERITED: &str = "inherited.json";
/// Steps that the transcript does not hold.
const RECORDED_STEPS: &str = "steps.jsonl";
const FILES: [&str; 3] = [CHECKPOINT, INHERITED, RECORDED_STEPS];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub host: String,
    pub session: String,
    pub time: String,
    #[serde(rename = "occasion")]
    pub trigger: Trigger,
    /// A line that names the active plan.
    pub plan: Option<String>,
    pub work: Work,
    /// Where in the transcript the last completed task ends.
    pub(crate) task_offset: u64,
    /// The parts of the transcript that the user undid by rewinding.
    #[serde(skip)]
    pub undone: Vec<RangeInclusive<u64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Compaction,
    Failure,
    SessionEnd,
    /// Made when asked for, of a session that was killed or still runs.
    #[serde(other)]
    Request,
}

/// All that is needed to find a session's sources again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub host: String,
    pub session: String,
    pub transcript: Option<PathBuf>,
    /// The session that its work was handed to.
    pub(crate) taken_by: Option<String>,
}

impl Origin {
    pub fn of(event: &Event, world: &World) -> Self {
        Self {
            host: world.host.unwrap_or_default().into(),
            session: event.session.clone(),
            transcript: event.transcript.clone(),
            taken_by: None,
        }
    }
}

/// The format of the event's transcript, if it has one that can be read.
pub fn format_of(event: &Event, world: &World) -> Option<&'static Format> {
    event
        .transcript
        .as_ref()
        .and(transcript::format_of(world.host?))
}

#[derive(Serialize, Deserialize)]
struct Recorded {
    /// How long the transcript was at the time: the step's place among its items.
    at: u64,
    step: Step,
}

struct Folded {
    work: Work,
    task_offset: u64,
    has_acted: bool,
    undone: Vec<RangeInclusive<u64>>,
}

/// The ranges are in order.
pub fn is_within(ranges: &[RangeInclusive<u64>], offset: u64) -> bool {
    let begun = ranges.partition_point(|range| *range.start() <= offset);
    ranges[..begun]
        .last()
        .is_some_and(|range| range.contains(&offset))
}

pub struct Session {
    pub origin: Origin,
    pub store: Store,
}

impl Session {
    pub fn new(world: &World, origin: Origin) -> io::Result<Self> {
        let store = world.session_state(&origin.session)?;
        Ok(Self { origin, store })
    }

    /// With a store of the subagent's own, since it has a context of its own.
    pub(crate) fn of_agent(&self, agent: Option<&str>) -> Self {
        Self {
            origin: self.origin.clone(),
            store: agent.map_or_else(
                || self.store.clone(),
                |id| self.store.folder(&file_name(id)),
            ),
        }
    }

    pub fn transcript(&self) -> io::Result<Option<Transcript>> {
        self.readable()
            .map_or(Ok(None), |(format, path)| format.open(path))
    }

    fn readable(&self) -> Option<(&'static Format, &Path)> {
        transcript::format_of(&self.origin.host).zip(self.origin.transcript.as_deref())
    }

    /// The files that change when the session does something.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        let transcript = self.readable().map(|(_, path)| path.to_owned());
        transcript
            .into_iter()
            .chain([self.store.path(RECORDED_STEPS)])
    }

    pub fn record(&self, world: &World, steps: impl IntoIterator<Item = Step>) -> io::Result<()> {
        let length = self.readable().and_then(|(_, path)| path.metadata().ok());
        let at = length.map_or(0, |found| found.len());
        steps.into_iter().try_for_each(|mut step| {
            step.clean(world.redactor());
            self.store.append(RECORDED_STEPS, &Recorded { at, step })
        })
    }

    pub(crate) fn has_inherited(&self) -> bool {
        self.store.path(INHERITED).exists()
    }

    pub fn inherit(&self, work: Work) -> io::Result<()> {
        self.store
            .save(INHERITED, &work.handed_over(), Durability::Cached)
    }

    /// The session as it stands. `None` if its sources are gone or tell nothing: work that it
    /// inherited is its own only once it has done something.
    pub(crate) fn build_checkpoint(
        &self,
        world: &World,
        trigger: Trigger,
    ) -> io::Result<Option<Checkpoint>> {
        self.build(world, trigger, true)
    }

    /// The same without a look at the work tree, for a caller that needs no files.
    pub(crate) fn build_from_record(&self, world: &World) -> io::Result<Option<Checkpoint>> {
        self.build(world, Trigger::Request, false)
    }

    fn build(
        &self,
        world: &World,
        trigger: Trigger,
        checks_files: bool,
    ) -> io::Result<Option<Checkpoint>> {
        let transcript = self.transcript()?;
        if transcript.is_none() && self.readable().is_some() {
            return Ok(None);
        }
        // A rewind is known only after what it undid, so then the record is read a second time.
        let mut folded = self.fold(transcript.as_ref(), &[])?;
        if !folded.undone.is_empty() {
            folded = self.fold(transcript.as_ref(), &folded.undone)?;
        }
        let mut work = folded.work;
        if !folded.has_acted || work.is_empty() {
            return Ok(None);
        }
        if checks_files {
            uncommitted::drop_committed(&mut work, &self.origin.session, world);
        }
        work.clean(world.redactor());
        Ok(Some(Checkpoint {
            host: self.origin.host.clone(),
            session: self.origin.session.clone(),
            time: stamp(world.env.now()),
            trigger,
            plan: None,
            work,
            task_offset: folded.task_offset,
            undone: folded.undone,
        }))
    }

    /// The transcript's items and the recorded steps, in the order in which they happened.
    fn fold(
        &self,
        transcript: Option<&Transcript>,
        skipped: &[RangeInclusive<u64>],
    ) -> io::Result<Folded> {
        let inherited = self.store.load(INHERITED).ok().flatten();
        let mut fold = Fold::starting_from(inherited.unwrap_or_default());
        let (mut task_offset, mut has_acted, mut undone) = (0, false, Vec::new());
        let mut apply = |offset, step: Step| {
            if !is_within(skipped, offset) {
                has_acted |= !matches!(step, Step::Turn(_));
                if fold.apply(step) {
                    task_offset = offset;
                }
            }
        };
        let mut recording = self
            .store
            .appended::<Recorded>(RECORDED_STEPS)?
            .into_iter()
            .peekable();
        if let Some(transcript) = transcript {
            transcript.read(Purpose::Session, &mut |offset, item| {
                while let Some(earlier) = recording.next_if(|recorded| recorded.at < offset) {
                    apply(earlier.at, earlier.step);
                }
                if let Item::Rewound { from } = item {
                    // One that reaches further back takes in the later ones.
                    let kept =
                        undone.partition_point(|range: &RangeInclusive<u64>| *range.start() < from);
                    undone.truncate(kept);
                    undone.push(from..=offset - 1);
                }
                Step::of_item(item, &mut |step| apply(offset, step));
            })?;
        }
        recording.for_each(|recorded| apply(recorded.at, recorded.step));
        Ok(Folded {
            work: fold.finish(),
            task_offset,
            has_acted,
            undone,
        })
    }

    pub(crate) fn checkpoint_file(&self) -> PathBuf {
        self.store.path(CHECKPOINT)
    }

    pub(crate) fn saved(&self) -> io::Result<Option<Checkpoint>> {
        // Try twice: a parallel write may have swapped the file with its spare.
        self.store
            .load(CHECKPOINT)
            .or_else(|_| self.store.load(CHECKPOINT))
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> io::Result<()> {
        self.store.save_with_spare(CHECKPOINT, checkpoint)
    }

    pub(crate) fn retire(&self) -> io::Result<()> {
        self.store.remove_with_spare(CHECKPOINT)
    }

    pub(crate) fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        FILES.iter().map(|name| self.store.path(name))
    }

    /// Removes everything that holds the session's words.
    pub fn forget(&self) -> io::Result<()> {
        texts::remove(&self.store)?;
        FILES
            .iter()
            .try_for_each(|name| self.store.remove_with_spare(name))
    }
}
