//! The plan that is being worked on. Finding it reads every plan, so the answer is cached in the
//! Tenter home until one of the files that it came from changes.

use std::fs;

use serde::{Deserialize, Serialize};

use super::approval::{self, ApprovalStatus};
use super::catalog::Catalog;
use super::focus::{Focus, Interest, LAST_SESSION};
use super::layout::{SPEC_KIT_VARIABLES, Scope};
use super::paths::folder_of;
use super::plan::{Files, Plan, Position, TaskCount, covers, steps};
use super::words::distinct;
use super::{Workflow, stamp};
use crate::files::Durability;
use crate::state::{Store, file_name};
use crate::text::shorten;

/// How long the cache lasts, which bounds how long a plan put by hand into an old folder goes
/// unnoticed.
const LIFETIME_SECONDS: u64 = 120;
const NEXT_TASKS_KEPT: usize = 5;

/// What the hooks need to know of a plan.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Active {
    pub files: Files,
    pub status: ApprovalStatus,
    pub code: String,
    /// Why it cannot be approved.
    pub obstacle: Option<String>,
    pub position: Position,
    /// Its step, round and count of tasks.
    pub summary: String,
    pub count: TaskCount,
    /// The documents to read, the files to touch and the first tasks to do.
    pub documents: Vec<String>,
    pub planned: Vec<String>,
    pub next: Vec<String>,
}

impl Active {
    pub fn of(workflow: &Workflow, plan: &Plan) -> Self {
        let position = steps::current(plan);
        let next = steps::due(plan, position).into_iter().take(NEXT_TASKS_KEPT);
        Self {
            files: plan.files.clone(),
            status: plan.approval_status(),
            code: approval::code(plan),
            obstacle: approval::obstacle(plan),
            position,
            summary: plan.summary(),
            count: plan.count(),
            documents: plan.documents.iter().map(|it| it.path.clone()).collect(),
            planned: plan
                .planned(workflow.workspace)
                .into_iter()
                .map(|it| it.path)
                .collect(),
            next: next.map(|task| shorten(task.text(), 120).into()).collect(),
        }
    }

    pub fn is_approved(&self) -> bool {
        self.status == ApprovalStatus::Approved
    }

    /// One line with the plan, its step and its round.
    pub fn line(&self) -> String {
        format!(
            "Active plan {}: {}; {}.",
            self.files.name, self.summary, self.status
        )
    }

    pub fn approve_command(&self) -> String {
        approval::command(&self.files.name, &self.code)
    }

    /// Whether the plan allows this file. A plan that lists no files, or only some, allows all.
    pub(crate) fn expects(&self, path: &str) -> bool {
        self.planned.is_empty()
            || self.files.layout().conventions().scope == Scope::Partial
            || self.planned.iter().any(|planned| covers(planned, path))
    }
}

/// A [`Focus`], in the form that is cached.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Overview {
    pub active: Option<Active>,
    pub is_guess: bool,
    pub sign: Option<Interest>,
    /// The names of the open plans, one a line.
    pub open: String,
}

impl Overview {
    /// The active plan, unless it is a mere guess among another tool's plans.
    pub fn certain_plan(&self) -> Option<&Active> {
        let active = self.active.as_ref();
        active.filter(|it| !self.is_guess || it.files.layout().conventions().is_native)
    }
}

#[derive(Serialize, Deserialize)]
struct Cached {
    /// Seconds since the epoch.
    at: u64,
    watched: Vec<String>,
    stamp: u64,
    overview: Overview,
}

/// The active plan, from the cache if that is good.
pub(crate) fn get(workflow: &Workflow) -> Option<Active> {
    overview(workflow).active
}

pub(crate) fn overview(workflow: &Workflow) -> Overview {
    let known = workflow
        .overview
        .take()
        .or_else(|| Cache::of(workflow)?.load());
    let overview = known.unwrap_or_else(|| refresh(workflow));
    workflow.overview.replace(Some(overview.clone()));
    overview
}

/// Reads the plans again, whatever was cached.
pub(crate) fn refresh(workflow: &Workflow) -> Overview {
    let catalog = Catalog::scan(workflow);
    let focus = Focus::of(&catalog);
    let names: Vec<_> = focus.open.iter().map(|files| &*files.name).collect();
    let overview = Overview {
        active: focus
            .active
            .map(|files| Active::of(workflow, &catalog.load(files))),
        is_guess: focus.is_guess,
        sign: focus.sign,
        open: names.join("\n"),
    };
    let mut watched = catalog.watched.clone();
    if let Some(Active {
        files, documents, ..
    }) = &overview.active
    {
        watched.push(files.approval());
        watched.extend(
            files
                .folders
                .iter()
                .chain(&files.ledgers)
                .chain(documents)
                .cloned(),
        );
        if !files.is_host_plan() {
            watched.push(folder_of(&files.records).into());
            watched.extend(documents.iter().map(|path| folder_of(path).into()));
        }
    }
    if let Some(cache) = Cache::of(workflow) {
        cache.save(watched, overview.clone());
    }
    workflow.overview.replace(Some(overview.clone()));
    overview
}

/// Clears the cache, so that every session of the project reads the plans again at once.
pub fn forget(workflow: &Workflow) {
    workflow.overview.take();
    let _ = workflow
        .world
        .state()
        .and_then(|state| state.remove(&shared_name(workflow)));
    if let Ok(state) = workflow.state()
        && let Ok(Some(id)) = state.load::<String>(LAST_SESSION)
    {
        let _ = state.save(LAST_SESSION, &id, Durability::Cached);
    }
}

/// The cached overview. Sessions share one until they have touched a plan.
struct Cache<'a> {
    workflow: &'a Workflow<'a>,
    store: Store,
    name: String,
    is_shared: bool,
}

impl<'a> Cache<'a> {
    fn of(workflow: &'a Workflow<'a>) -> Option<Self> {
        let own = workflow
            .session
            .as_ref()
            .filter(|it| !it.mentions().is_empty());
        let name = shared_name(workflow);
        let (store, name) = match own {
            Some(session) => (session.store.clone(), name.replace('/', "-")),
            None => (workflow.world.state().ok()?, name),
        };
        Some(Self {
            workflow,
            store,
            name,
            is_shared: own.is_none(),
        })
    }

    fn load(&self) -> Option<Overview> {
        let cached: Cached = self.store.load(&self.name).ok()??;
        let stamps = cached
            .watched
            .iter()
            .map(|path| stamp::of_path(&self.workflow.workspace.path(path)));
        let is_good = cached.at.abs_diff(self.workflow.world.env.now().as_secs())
            <= LIFETIME_SECONDS
            && stamps.fold(0, stamp::mix) == cached.stamp;
        is_good.then_some(cached.overview)
    }

    /// Keeps nothing while a file is so fresh that its stamp could miss the next change.
    fn save(&self, mut watched: Vec<String>, overview: Overview) {
        let state = self.workflow.state().ok().filter(|_| !self.is_shared);
        watched.extend(state.map(|state| state.path(LAST_SESSION).to_string_lossy().into()));
        let (watched, now) = (distinct(watched), self.workflow.world.env.now());
        let stamp = watched.iter().try_fold(0, |sum, path| {
            match fs::metadata(self.workflow.workspace.path(path)) {
                Ok(file) => {
                    stamp::is_settled(&file, now).then(|| stamp::mix(sum, stamp::of(&file)))
                }
                Err(_) => Some(stamp::mix(sum, stamp::ABSENT)),
            }
        });
        let cached = stamp.map(|stamp| Cached {
            at: now.as_secs(),
            watched,
            stamp,
            overview,
        });
        // It is only a cache, so a failure is ignored.
        let _ = match cached {
            Some(cached) => self.store.save(&self.name, &cached, Durability::Cached),
            None => self.store.remove(&self.name),
        };
    }
}

fn shared_name(workflow: &Workflow) -> String {
    let root = workflow.workspace.root.to_string_lossy();
    let (layout, dir) = (workflow.layout.name().word(), workflow.workspace.dir);
    let mut key = [env!("CARGO_PKG_VERSION"), &root, layout, dir].join("\n");
    let variables = SPEC_KIT_VARIABLES.iter().filter(|_| workflow.uses_tool());
    key.extend(variables.filter_map(|name| workflow.world.env.var(name)));
    ["workflow/", &file_name(&key), ".json"].concat()
}
