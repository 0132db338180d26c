//! The state of one judgement: what the shell would hold, what was written, and what was found.

mod paths;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::families::custom::Patterns;
use super::places::Places;
use super::repo::Index;
use super::text::{readable, unknown};
use super::{CallContext, Finding, Judgement, Rule, path};
use crate::effects::{self, Analysis, Effect, Gap, Origin, Source, TracedEffect, TracedGap, Value};
use crate::settings::guard::GuardSettings;
use crate::shell::syntax::{MAX_DEPTH, Parsed, tree};
use crate::tool::Dialect;

/// The work that one judgement may do, in bytes handled. Expansion can outgrow any input.
const FUEL: usize = 48 << 20;
/// What is kept back for the commands that follow one too large to judge.
const RESERVE: usize = 1 << 20;
/// What a step costs besides its text.
const STEP: usize = 16;

#[derive(Clone)]
pub enum Function {
    Bash(Rc<tree::Command>),
    PowerShell(Rc<str>),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Machine {
    Local,
    /// A server or a running container.
    Remote,
    /// A new container, where only mounted folders matter: its path for each, and ours.
    Throwaway(Rc<[(String, String)]>),
}

/// A test that parts the files which a variable runs over.
pub struct Selection {
    pub name: String,
    /// What the variable stands for on this side of the test, and on the other.
    pub here: String,
    pub otherwise: String,
}

/// What a subshell may change without its parent seeing it.
#[derive(Clone)]
pub struct Shell {
    pub dialect: Dialect,
    pub machine: Machine,
    pub places: Rc<Places>,
    pub cwd: Rc<str>,
    /// Where the shell still is if a `cd` to an absent folder failed, and nothing stopped it then.
    pub stranded: Option<Rc<str>>,
    /// The same, while it is open whether a `&&` or `||` follows the `cd`.
    pub may_strand: Option<Rc<str>>,
    pub exits_on_error: bool,
    /// `$0`, `$1` and so on.
    pub positional: Rc<[String]>,
    /// Variables may have been set out of sight, or an unset one ends the shell.
    pub nothing_unset: bool,
    /// Functions and aliases being run, which are not entered again.
    pub running: Vec<Rc<str>>,
    /// Commands run side by side here, in a pipeline or the background.
    pub forked: bool,
}

pub struct Walk<'a> {
    pub scene: &'a CallContext<'a>,
    pub settings: &'a GuardSettings,
    pub local: Rc<Places>,
    pub shell: Shell,
    pub functions: BTreeMap<String, Function>,
    /// What the command has put into files so far, by resolved path.
    pub files: BTreeMap<String, String>,
    /// Paths that the command made, and those whose existence it tested or that it backed up.
    pub made: BTreeSet<String>,
    pub tested: BTreeSet<String>,
    pub analysis: Analysis,
    /// Symbolic links that the command made, and where they lead.
    pub links: Vec<(String, String)>,
    /// Commands that run when the shell ends.
    pub traps: Vec<String>,
    /// Where the secret text now in flight came from.
    pub secret_source: String,
    pub patterns: Patterns,
    pub hook_files: std::cell::OnceCell<Vec<String>>,
    pub git_index: std::cell::OnceCell<Option<Index>>,
    /// The command has stashed or committed the edits in this folder, and made none since.
    pub edits_saved_in: Option<Rc<str>>,
    /// The stash or commit that did so took the untracked files too.
    pub untracked_saved: bool,
    /// The same two, for `git add`.
    pub edits_staged_in: Option<Rc<str>>,
    pub untracked_staged: bool,
    /// Where moved things are now, and where they came from.
    pub moved: Vec<(String, String)>,
    /// The file that the present pipeline read last.
    pub last_read: String,
    pub selection: Option<Selection>,
    pub depth: usize,
    variables: BTreeMap<String, Vec<String>>,
    /// Earlier values, to undo a subshell's assignments without copying every variable.
    trail: Vec<(String, Option<Vec<String>>)>,
    stop: Option<Finding>,
    fuel: usize,
    reserve: usize,
}

impl<'a> Walk<'a> {
    pub fn new(scene: &'a CallContext<'a>, settings: &'a GuardSettings) -> Self {
        let local = Rc::new(Places::local(scene));
        let shell = Shell {
            dialect: Dialect::Bash,
            machine: Machine::Local,
            places: Rc::clone(&local),
            cwd: path::normal(scene.cwd).into(),
            stranded: None,
            may_strand: None,
            exits_on_error: false,
            positional: Rc::new([]),
            nothing_unset: false,
            running: Vec::new(),
            forked: false,
        };
        Self {
            scene,
            settings,
            local,
            shell,
            functions: BTreeMap::new(),
            files: BTreeMap::new(),
            made: BTreeSet::new(),
            tested: BTreeSet::new(),
            analysis: Analysis::default(),
            links: Vec::new(),
            traps: Vec::new(),
            secret_source: String::new(),
            patterns: Patterns::default(),
            hook_files: std::cell::OnceCell::new(),
            git_index: std::cell::OnceCell::new(),
            edits_saved_in: None,
            untracked_saved: false,
            edits_staged_in: None,
            untracked_staged: false,
            moved: Vec::new(),
            last_read: String::new(),
            selection: None,
            depth: 0,
            variables: BTreeMap::new(),
            trail: Vec::new(),
            stop: None,
            fuel: FUEL - RESERVE,
            reserve: RESERVE,
        }
    }

    pub fn finish(self) -> Judgement {
        Judgement {
            finding: self.stop,
            analysis: self.analysis,
        }
    }

    pub fn emit(&mut self, effect: Effect) {
        let machine = match self.shell.machine {
            Machine::Local => effects::Machine::Local,
            Machine::Remote => effects::Machine::Remote,
            Machine::Throwaway(_) => effects::Machine::Throwaway,
        };
        self.analysis.effects.push(TracedEffect {
            effect,
            machine,
            source: Source::default(),
        });
    }

    /// A program is a gap unless all that it does to files is followed.
    pub fn note_run(&mut self, command: &[String]) {
        const FOLLOWED: &str =
            "ls cat head tail wc grep echo printf pwd true rm cp mv touch mkdir tee";
        let Some((first, args)) = command.split_first() else {
            return;
        };
        let program = super::programs::program_name(first);
        let reads_git = program == "git" && args.first().is_some_and(|verb| verb == "status");
        if !reads_git && !super::text::listed(FOLLOWED, &program) {
            self.analysis.gaps.push(TracedGap {
                gap: Gap::UnknownProgram(program.clone()),
                source: Source::default(),
                position: self.analysis.effects.len(),
            });
        }
        let value = |arg: &String| {
            if super::text::is_known(arg) {
                Value::text(arg)
            } else {
                Value::unknown(Origin::Output)
            }
        };
        self.emit(Effect::Run {
            program,
            args: args.iter().map(value).collect(),
            file: None,
        });
    }

    /// Records that `rule` applies to `subject`. The first of the strongest stops is kept.
    pub fn flag(&mut self, rule: Rule, subject: &str) {
        if let Some(strength) = self.settings.strength(rule) {
            self.record(Finding::new(
                rule,
                strength,
                &crate::redact::excerpt(&readable(subject), 200),
            ));
        }
    }

    pub fn record(&mut self, stop: Finding) {
        // A pause waives every stop but those that protect the guard, so one of those is named first.
        let rank = |stop: &Finding| {
            (
                stop.rule.starts_with("guard.") && stop.rule != Rule::Unjudged.info().id,
                stop.strength,
            )
        };
        let Some(kept) = &mut self.stop else {
            return self.stop = Some(stop);
        };
        let strength = kept.strength.max(stop.strength);
        if rank(kept) < rank(&stop) {
            *kept = stop;
        }
        kept.strength = strength;
    }

    /// Pays for a step over `bytes` of text; false once the judgement has done all it may.
    pub fn spend(&mut self, bytes: usize) -> bool {
        let had_fuel = self.fuel > 0;
        self.fuel = self.fuel.saturating_sub(bytes.saturating_add(STEP));
        if had_fuel && self.fuel == 0 {
            self.flag(
                Rule::Unjudged,
                "its loops and expansions are too large to follow",
            );
        }
        self.fuel > 0
    }

    pub fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    /// Runs `inner` on half the reserve if the fuel is spent, so that what is plainly never meant is
    /// still denied. What was skipped may have set any variable, or changed the folder.
    pub fn even_if_exhausted<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let borrows = self.is_exhausted();
        if borrows {
            self.fuel = self.reserve / 2;
            self.reserve -= self.fuel;
            self.shell.nothing_unset = true;
            (self.shell.cwd, self.shell.stranded) = (unknown().into(), None);
        }
        let result = inner(self);
        if borrows {
            self.reserve += std::mem::take(&mut self.fuel);
        }
        result
    }

    pub fn spend_on(&mut self, words: &[String]) -> bool {
        self.spend(words.iter().map(|word| word.len() + STEP).sum())
    }

    /// Runs `inner` one level down, unless that is too deep.
    pub fn nested<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > MAX_DEPTH {
            self.flag(Rule::Unjudged, "it is nested deeper than 64");
            return T::default();
        }
        self.depth += 1;
        let result = if self.spend(0) {
            inner(self)
        } else {
            T::default()
        };
        self.depth -= 1;
        result
    }

    /// Parses `text`, if there is fuel for it.
    pub fn parse<T: Default>(&mut self, text: &str, parser: fn(&str, usize) -> Parsed<T>) -> T {
        if !self.spend(text.len() * 4) {
            return T::default();
        }
        let parsed = parser(text, self.depth);
        if parsed.too_deep {
            self.flag(Rule::Unjudged, "it is nested deeper than 64");
        }
        parsed.tree
    }

    /// Runs `inner` as another process: its variables and folder do not last, and its traps run.
    pub fn apart<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (shell, mark) = (self.shell.clone(), self.trail.len());
        let earlier_traps = self.traps.len();
        let result = inner(self);
        if self.traps.len() > earlier_traps {
            let shown = self.run_traps(earlier_traps);
            self.show(&shown);
        }
        self.shell = shell;
        for (name, before) in self.trail.split_off(mark).into_iter().rev() {
            match before {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(&name),
            };
        }
        result
    }

    /// Runs `inner` on another machine, in `cwd` or else in its home.
    pub fn elsewhere<T>(
        &mut self,
        machine: Machine,
        cwd: Option<&str>,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.apart(|walk| {
            walk.shell.places = Rc::new(Places::remote());
            walk.shell.cwd = cwd.unwrap_or(&walk.shell.places.home).into();
            (
                walk.shell.machine,
                walk.shell.dialect,
                walk.shell.nothing_unset,
            ) = (machine, Dialect::Bash, true);
            walk.forget_loaded();
            inner(walk)
        })
    }
}
