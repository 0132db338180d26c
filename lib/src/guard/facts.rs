//! What rules may ask about besides the effects: the settings, the roots and the disk.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use super::CallContext;
use super::disk::LocalDisk;
use crate::effects::{Machine, Roots, path};
use crate::environment::USUAL_HOME;
use crate::settings::guard::GuardSettings;
use crate::settings::paths::{Bases, PathMatcher};

/// The time for all of one call's directory walks. A call that needs longer is asked about.
const TIME_FOR_WALKS: Duration = Duration::from_secs(5);

/// What rules know besides the effects. Each part is worked out when first asked for.
pub struct Facts<'a> {
    pub context: &'a CallContext<'a>,
    pub settings: &'a GuardSettings,
    pub disk: &'a LocalDisk<'a>,
    remote: OnceCell<Roots>,
    free: OnceCell<PathMatcher>,
    protected: OnceCell<PathMatcher>,
    hook_files: OnceCell<Vec<String>>,
    tenter_home: OnceCell<String>,
    deadline: OnceCell<Instant>,
}

impl<'a> Facts<'a> {
    pub fn new(
        context: &'a CallContext<'a>,
        settings: &'a GuardSettings,
        disk: &'a LocalDisk<'a>,
    ) -> Self {
        Self {
            context,
            settings,
            disk,
            remote: OnceCell::new(),
            free: OnceCell::new(),
            protected: OnceCell::new(),
            hook_files: OnceCell::new(),
            tenter_home: OnceCell::new(),
            deadline: OnceCell::new(),
        }
    }

    pub fn local(&self) -> &Roots {
        &self.disk.roots
    }

    pub(crate) fn roots(&self, machine: Machine) -> &Roots {
        if machine == Machine::Local {
            self.local()
        } else {
            self.remote.get_or_init(Roots::remote)
        }
    }

    /// `None` where it cannot be seen.
    pub fn exists(&self, machine: Machine, path: &str) -> Option<bool> {
        (machine == Machine::Local).then(|| self.disk.exists(path))?
    }

    fn bases(&self) -> Bases<'_> {
        Bases {
            project: &self.local().project,
            home: &self.local().home,
            env: self.context.env,
        }
    }

    pub(crate) fn is_free(&self, machine: Machine, path: &str) -> bool {
        machine == Machine::Local
            && !self.settings.free_paths.is_empty()
            && self
                .free
                .get_or_init(|| self.settings.free(&self.bases()))
                .covers(path)
    }

    /// `None` if no path is protected.
    pub(crate) fn protected(&self) -> Option<&PathMatcher> {
        let matcher = || {
            self.protected
                .get_or_init(|| self.settings.protected(&self.bases()))
        };
        (!self.settings.protected_paths.is_empty()).then(matcher)
    }

    pub(crate) fn hook_files(&self) -> &[String] {
        self.hook_files.get_or_init(self.context.hook_files)
    }

    pub fn tenter_home(&self) -> &str {
        self.tenter_home.get_or_init(|| {
            let below_home = |rest: &str| path::join(&self.local().home, &rest.replace('\\', "/"));
            let as_given = |chosen: String| {
                if path::is_absolute(&chosen) {
                    path::normal(&chosen)
                } else {
                    below_home(USUAL_HOME)
                }
            };
            self.context.env.place_tenter_home(below_home, as_given)
        })
    }

    pub(crate) fn deadline(&self) -> Instant {
        *self
            .deadline
            .get_or_init(|| Instant::now() + TIME_FOR_WALKS)
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.deadline() < Instant::now()
    }
}
