//! Reduces each host's verdicts to one state, and all hosts to one sentence.

use anstyle::Style;
use tenter_lib::event::EventKind;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::screen::{Row, Screen, in_words};
use crate::cli::log::each_record;
use crate::cli::output::{BAD, GOOD, WARNING};
use crate::cli::wiring::executables;
use crate::cli::wiring::verdict::{Summary, Verdict, VerdictStatus};
use crate::cli::{doctor, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Protected,
    /// The hooks run, but a pause or `watch_only` keeps the guard from stopping anything.
    GuardOff,
    /// It depends on a switch in the host that no file shows, and the guard has not run there yet.
    Unconfirmed,
    NeedsStep,
    NotSetUp,
    /// The host held a session and called no hook.
    Silent,
    Broken,
}

impl State {
    fn label(self) -> (Style, &'static str) {
        match self {
            Self::Protected => (GOOD, "protected"),
            Self::GuardOff => (WARNING, "guard off"),
            Self::Unconfirmed => (WARNING, "unconfirmed"),
            Self::NeedsStep => (WARNING, "needs a step"),
            Self::NotSetUp => (WARNING, "not set up"),
            Self::Silent => (BAD, "calls no hook"),
            Self::Broken => (BAD, "broken"),
        }
    }
}

struct Host<'a> {
    wiring: &'static Wiring,
    verdicts: Vec<&'a Verdict>,
    state: State,
    is_project_only: bool,
    notes: Vec<String>,
}

impl<'a> Host<'a> {
    fn new(wiring: &'static Wiring, verdicts: Vec<&'a Verdict>, world: &World) -> Self {
        let status = verdicts.iter().find(|it| it.stage == "status");
        let no_summary = Summary::default();
        let summary = status.map_or(&no_summary, |it| &it.summary);
        let failed = |stages: &[&str]| {
            let mut verdicts = verdicts.iter();
            verdicts.any(|it| it.status == VerdictStatus::Failed && stages.contains(&it.stage))
        };
        let state = if failed(&["wire", "status", "smoke"]) {
            State::Broken
        } else if status
            .is_some_and(|it| matches!(it.status, VerdictStatus::Unwired | VerdictStatus::Skipped))
        {
            State::NotSetUp
        } else if !summary.problems.is_empty() {
            State::NeedsStep
        } else if failed(&["firing"]) {
            State::Silent
        } else if settings::guard_off(world).is_some() {
            State::GuardOff
        } else if !summary.reminders.is_empty() && !guard_has_run(wiring, summary, world) {
            State::Unconfirmed
        } else {
            State::Protected
        };
        let mut notes = [summary.problems.as_slice(), &summary.outdated].concat();
        // What `status` finds also fails the smoke test, in words that are harder to act on.
        let needs_note = |it: &&&Verdict| match it.stage {
            "status" => false,
            "smoke" if failed(&["status"]) => false,
            "legacy" => true,
            _ => doctor::is_fault(it),
        };
        let others = verdicts.iter().filter(needs_note);
        notes.extend(others.flat_map(|it| it.problems().to_vec()));
        if state != State::Protected {
            notes.extend(summary.reminders.iter().cloned());
        }
        Self {
            wiring,
            is_project_only: summary.is_project_only,
            verdicts,
            state,
            notes,
        }
    }
}

/// Trust is given folder by folder, so a project's entries are proven only by a run in that project.
fn guard_has_run(wiring: &Wiring, summary: &Summary, world: &World) -> bool {
    let here = world.project().map(|it| it.root.to_string_lossy());
    let mut has_run = false;
    // A journal that cannot be read proves nothing, and `doctor` reports it.
    let _ = each_record(world, |record| {
        has_run |= record.host == wiring.host.name
            && record.event == EventKind::PreToolUse.name()
            && (!summary.is_project_only || here.as_ref() == Some(&record.project));
    });
    has_run
}

pub struct Hosts<'a>(Vec<Host<'a>>);

impl<'a> Hosts<'a> {
    pub fn of(verdicts: &'a [Verdict], world: &World) -> Self {
        let hosts = tenter_lib::host::WIRINGS.into_iter().filter_map(|wiring| {
            let own = verdicts.iter().filter(|it| it.host == wiring.host.name);
            let own: Vec<_> = own.collect();
            (!own.is_empty()).then(|| Host::new(wiring, own, world))
        });
        Self(hosts.collect())
    }

    /// The whole screen of `install` and `status`. `next` is the step to take if all is well.
    pub fn show(&self, screen: &Screen, next: &str, world: &World) {
        if !self.0.is_empty() {
            screen.table(["Host", "State", "Hooks in"], &self.rows("status"));
        }
        self.show_notes(screen);
        let settings = settings::all_warnings(world);
        screen.notes("Settings", &settings);
        let next = self.next_step("status", world).unwrap_or_else(|| {
            let mend = "see the note on your settings above.";
            if settings.is_empty() { next } else { mend }.into()
        });
        let (style, verdict) = self.verdict(world);
        screen.verdict(style, &verdict, &next);
    }

    /// The last column is the summary of `stage`.
    pub fn rows(&self, stage: &str) -> Vec<Row> {
        let row = |host: &Host| {
            let verdict = host.verdicts.iter().find(|it| it.stage == stage);
            Row {
                name: host.wiring.title.into(),
                result: host.state.label(),
                detail: verdict.map_or_else(String::new, |it| it.summary.cell.clone()),
            }
        };
        self.0.iter().map(row).collect()
    }

    pub fn show_notes(&self, screen: &Screen) {
        for host in &self.0 {
            screen.notes(host.wiring.title, &host.notes);
        }
    }

    pub fn titles_in(&self, state: State, conjunction: &str) -> String {
        self.titles(|host| host.state == state, conjunction)
    }

    fn titles(&self, is_wanted: impl Fn(&Host) -> bool, conjunction: &str) -> String {
        let hosts = self.0.iter().filter(|host| is_wanted(host));
        let titles: Vec<_> = hosts.map(|host| host.wiring.title).collect();
        in_words(&titles, conjunction)
    }

    fn has(&self, state: State) -> bool {
        self.0.iter().any(|host| host.state == state)
    }

    pub fn verdict(&self, world: &World) -> (Style, String) {
        if self.0.is_empty() {
            return (BAD, "You are not protected: no host was found.".into());
        }
        if let Some(off) = settings::guard_off(world) {
            return (WARNING, format!("You are not protected: {}.", off.cause));
        }
        let protected = |in_project: bool| {
            let is_wanted =
                |it: &Host| it.state == State::Protected && it.is_project_only == in_project;
            self.titles(is_wanted, "and")
        };
        let (everywhere, here) = (protected(false), protected(true));
        let mut places = Vec::new();
        places.extend((!everywhere.is_empty()).then(|| format!("in {everywhere}")));
        places.extend((!here.is_empty()).then(|| format!("in {here} for this project only")));
        let places = places.join(", and ");
        let others = self.titles(|host| host.state != State::Protected, "or");
        if others.is_empty() {
            (GOOD, format!("You are protected {places}."))
        } else if !places.is_empty() {
            let verdict = format!("You are protected {places}, but not in {others}.");
            (WARNING, verdict)
        } else if self.has(State::Unconfirmed) {
            let verdict = "The hooks are in place, but nothing shows yet that they run.";
            (WARNING, verdict.into())
        } else if self.has(State::Broken) || self.has(State::Silent) {
            (BAD, "You are not protected.".into())
        } else {
            (BAD, "You are not protected yet.".into())
        }
    }

    /// The step for the worst state, if any needs one. `command` is the one that checks again.
    pub fn next_step(&self, command: &str, world: &World) -> Option<String> {
        let titles = |state| self.titles_in(state, "and");
        let has_failed_to_wire = |host: &Host| {
            let mut verdicts = host.verdicts.iter();
            verdicts.any(|it| it.stage == "wire" && it.status == VerdictStatus::Failed)
        };
        let is_outdated = |host: &Host| {
            let mut verdicts = host.verdicts.iter();
            verdicts.any(|it| !it.summary.outdated.is_empty())
        };
        Some(if self.0.is_empty() {
            "install an agent such as Claude Code or Codex, then run `tenter install`. If you have one, name it with `--host`.".into()
        } else if self.0.iter().any(has_failed_to_wire) {
            "correct what the note above names, then run `tenter install` again.".into()
        } else if self.has(State::Broken) || self.0.iter().any(is_outdated) {
            "run `tenter repair`.".into()
        } else if self.has(State::NeedsStep) {
            let hosts = titles(State::NeedsStep);
            format!("do what is noted above for {hosts}, then run `tenter {command}`.")
        } else if self.has(State::Silent) {
            let hosts = titles(State::Silent);
            format!("start a new session of {hosts}, then run `tenter {command}`.")
        } else if self.has(State::Unconfirmed) {
            let hosts = titles(State::Unconfirmed);
            format!(
                "check the note above for {hosts}, have the agent run any command, then run `tenter {command}`."
            )
        } else if self.has(State::NotSetUp) {
            let hosts = self.0.iter().filter(|it| it.state == State::NotSetUp);
            let names: Vec<_> = hosts.map(|host| host.wiring.host.name).collect();
            let arguments = format!("install --host {}", names.join(","));
            if executables::can_install(world) {
                format!("run `tenter {arguments}`.")
            } else {
                format!("{}, with `{arguments}`.", executables::USE_COMPLETE_COPY)
            }
        } else {
            settings::guard_off(world)?.remedy.into()
        })
    }
}
