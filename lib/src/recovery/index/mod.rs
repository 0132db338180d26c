//! A project's list of sessions, and the handoff that waits for the next one. Each worktree has its
//! own.

mod sweep;

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;

use super::session::{Checkpoint, Origin, Session, Trigger};
use super::step::Turn;
use super::uncommitted;
use crate::files::Durability;
use crate::state::{Store, file_name};
use crate::time::stamp;
use crate::world::World;

const PROJECTS: &str = "recovery";
const SESSIONS: &str = "sessions";
const HANDOFF: &str = "handoff.json";
/// Names the session that was left unfinished, until the user has been told of it.
const UNFINISHED: &str = "unfinished.json";
/// A handoff that nobody took must not surprise a session next week.
pub const HANDOFF_LIFETIME: Duration = Duration::from_hours(24);
/// An interrupted session is listed before one that may still be running, unless that one was
/// active this much later.
const INTERRUPTED_PRIORITY: Duration = Duration::from_hours(1);

pub struct SessionIndex<'a> {
    world: &'a World,
    store: Store,
}

/// A session that has not expired.
pub struct IndexedSession {
    session: Session,
    active: Duration,
    /// The checkpoint as stored, or why it does not open.
    saved: io::Result<Option<Checkpoint>>,
    has_newer_activity: bool,
}

impl<'a> SessionIndex<'a> {
    pub fn of(world: &'a World) -> io::Result<Self> {
        let root = world
            .project()
            .map_or(Path::new(""), |project| &project.root);
        let root = crate::files::real_path(root).unwrap_or_else(|_| root.into());
        let store = world
            .state()?
            .folder(PROJECTS)
            .folder(&file_name(&root.to_string_lossy()));
        Ok(Self { world, store })
    }

    /// Adds the session to the index, so that it can be found even if it is killed without any
    /// event.
    pub(crate) fn register(&self, origin: &Origin) -> io::Result<()> {
        self.store
            .folder(SESSIONS)
            .save(&entry_name(&origin.session), origin, Durability::Cached)
    }

    /// Adds the session only if its entry is missing or differs. Replacing a file makes some file
    /// systems write it out at once.
    pub(super) fn register_if_missing(&self, origin: &Origin) -> io::Result<()> {
        match self.origin_of(&origin.session) {
            Ok(Some(listed)) if listed == *origin => Ok(()),
            _ => self.register(origin),
        }
    }

    /// Stops offering the work once the new session has had a prompt.
    pub(crate) fn mark_handed_over(&self, session: &str, new_session: &str) -> io::Result<()> {
        self.unmark(session)?;
        self.origin_of(session)?.map_or(Ok(()), |origin| {
            self.register(&Origin {
                taken_by: Some(new_session.into()),
                ..origin
            })
        })
    }

    pub(crate) fn origin_of(&self, session: &str) -> io::Result<Option<Origin>> {
        self.store.folder(SESSIONS).load(&entry_name(session))
    }

    fn session(&self, id: &str) -> Option<Session> {
        Session::new(self.world, self.origin_of(id).ok()??).ok()
    }

    /// Whether another session has continued its work. One that was only opened has not.
    pub fn is_taken_over(&self, listed: &IndexedSession) -> bool {
        let new_session = listed.session.origin.taken_by.as_deref();
        new_session
            .and_then(|id| self.session(id))
            .is_some_and(|new_session| {
                new_session.checkpoint_file().exists()
                    || matches!(new_session.build_from_record(self.world), Ok(Some(_)))
            })
    }

    /// The likeliest to be resumed comes first.
    pub fn sessions(&self) -> Vec<IndexedSession> {
        let lifetime = self.world.settings().recovery.lifetime();
        let mut listed: Vec<_> = (self.entries())
            .filter_map(|(name, entered)| Some((self.session_in(&name)?, entered)))
            .filter(|(session, entered)| !self.is_expired(session, *entered, lifetime))
            .map(|(session, entered)| IndexedSession::new(session, entered))
            .collect();
        listed.sort_by_cached_key(|listed| {
            Reverse(
                listed.active
                    + if listed.was_interrupted(self.world) {
                        INTERRUPTED_PRIORITY
                    } else {
                        Duration::ZERO
                    },
            )
        });
        listed
    }

    pub fn hand_off(&self, checkpoint: &Checkpoint) -> io::Result<()> {
        self.store.save(HANDOFF, checkpoint, Durability::Synced)
    }

    pub fn handoff(&self) -> io::Result<Option<Checkpoint>> {
        let is_fresh = self.is_younger(HANDOFF, HANDOFF_LIFETIME);
        Ok(self.store.load(HANDOFF)?.filter(|_| is_fresh))
    }

    /// Takes the waiting handoff. If several sessions start at once, only one gets it.
    pub fn take_handoff(&self) -> io::Result<Option<Checkpoint>> {
        self.take_fresh(HANDOFF, HANDOFF_LIFETIME)
    }

    pub(crate) fn mark_unfinished(&self, session: &str) -> io::Result<()> {
        // Remove first: replacing a file is slower, and this is only a hint.
        self.store.remove(UNFINISHED)?;
        self.store.save(UNFINISHED, &session, Durability::Cached)
    }

    /// The session that left work unfinished, if nobody has heard of it yet. It is given once.
    pub(crate) fn take_unfinished(&self) -> io::Result<Option<Checkpoint>> {
        let lifetime = self.world.settings().recovery.lifetime();
        let marked = self.take_fresh::<String>(UNFINISHED, lifetime)?;
        let listed = marked
            .and_then(|id| self.session(&id))
            .map(|session| IndexedSession::new(session, Duration::ZERO));
        Ok(listed
            .filter(|listed| listed.was_interrupted(self.world))
            .and_then(|listed| listed.saved.ok()?))
    }

    pub(crate) fn unmark(&self, session: &str) -> io::Result<()> {
        if self.store.load::<String>(UNFINISHED)?.as_deref() == Some(session) {
            self.store.remove(UNFINISHED)?;
        }
        Ok(())
    }

    /// Withdraws the session's handoff and unfinished mark, because it has been resumed.
    pub(crate) fn withdraw(&self, session: &str) -> io::Result<()> {
        self.unmark(session)?;
        if self
            .handoff()?
            .is_some_and(|handoff| handoff.session == session)
        {
            self.store.remove(HANDOFF)?;
        }
        Ok(())
    }

    /// Removes a document, and gives it unless it is too old.
    fn take_fresh<T: DeserializeOwned>(
        &self,
        name: &str,
        lifetime: Duration,
    ) -> io::Result<Option<T>> {
        let written = modified(&self.store.path(name));
        if written.is_zero() {
            return Ok(None);
        }
        Ok(self
            .store
            .take(name)?
            .filter(|_| written + lifetime > self.world.env.now()))
    }

    /// The name and time of each entry.
    fn entries(&self) -> impl Iterator<Item = (String, Duration)> {
        let files = fs::read_dir(self.store.path(SESSIONS)).into_iter();
        files
            .flatten()
            .flatten()
            .filter_map(|file| Some((file.file_name().into_string().ok()?, modified(&file.path()))))
    }

    fn session_in(&self, entry: &str) -> Option<Session> {
        let origin: Origin = self.store.folder(SESSIONS).load(entry).ok()??;
        // A write that was killed leaves its temporary file behind.
        let is_entry = entry == entry_name(&origin.session);
        is_entry.then_some(Session::new(self.world, origin).ok()?)
    }

    fn is_expired(&self, session: &Session, entered: Duration, lifetime: Duration) -> bool {
        let is_old = |time: Duration| time + lifetime <= self.world.env.now();
        is_old(entered) && session.own_files().all(|file| is_old(modified(&file)))
    }

    fn is_younger(&self, name: &str, lifetime: Duration) -> bool {
        modified(&self.store.path(name)) + lifetime > self.world.env.now()
    }
}

impl IndexedSession {
    fn new(session: Session, entered: Duration) -> Self {
        let worked = session
            .sources()
            .map(|file| modified(&file))
            .max()
            .unwrap_or_default();
        let saved_at = modified(&session.checkpoint_file());
        Self {
            saved: session.saved(),
            active: worked.max(saved_at).max(entered),
            has_newer_activity: worked > saved_at,
            session,
        }
    }

    pub fn id(&self) -> &str {
        &self.session.origin.session
    }

    pub(crate) fn taken_by(&self) -> Option<&str> {
        self.session.origin.taken_by.as_deref()
    }

    pub fn host(&self) -> &str {
        &self.session.origin.host
    }

    /// Whether it failed or ended with work unfinished, and has not been taken up since.
    fn was_interrupted(&self, world: &World) -> bool {
        let Ok(Some(saved)) = &self.saved else {
            return false;
        };
        // A longer transcript proves nothing: hosts write a few last lines after their last hook.
        let has_continued = || match self.session.build_from_record(world) {
            Ok(Some(Checkpoint { work, .. })) if !matches!(work.turn, Turn::Failed(_)) => {
                !work.is_unfinished() || !work.has_same_prompts(&saved.work)
            }
            _ => false,
        };
        matches!(saved.trigger, Trigger::Failure | Trigger::SessionEnd)
            && !(self.has_newer_activity && has_continued())
    }

    /// The stored checkpoint, or a new one if the session has worked on since.
    pub fn checkpoint(self, world: &World) -> io::Result<Option<Checkpoint>> {
        if !self.has_newer_activity
            && let Ok(Some(mut saved)) = self.saved
        {
            // The user may have committed since.
            uncommitted::drop_committed(&mut saved.work, &self.session.origin.session, world);
            saved.work.clean(world.redactor());
            return Ok(Some(saved));
        }
        let built = self.session.build_checkpoint(world, Trigger::Request);
        let (mut fresh, saved) = match (built, self.saved) {
            (Ok(Some(fresh)), saved) => (fresh, saved.ok().flatten()),
            (Err(error), Ok(None)) => return Err(error),
            (_, saved) => return saved,
        };
        fresh.time = stamp(self.active);
        // Hosts write a few last lines after their last hook.
        Ok(Some(match saved {
            Some(saved) if saved.work == fresh.work => saved,
            saved => Checkpoint {
                plan: saved.and_then(|saved| saved.plan),
                ..fresh
            },
        }))
    }
}

fn entry_name(session: &str) -> String {
    file_name(session) + ".json"
}

/// Zero for a file that is not there.
fn modified(file: &Path) -> Duration {
    let time = file.metadata().and_then(|found| found.modified()).ok();
    time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
        .unwrap_or_default()
}
