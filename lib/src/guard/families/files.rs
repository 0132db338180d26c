//! What writing, moving and changing permissions would cost, wherever the order came from.

use super::deletes::is_history;
use super::{own, protected, secrets, system};
use crate::effects::{Certainty, Effect, FileRef, Origin, Value, WriteMode};
use crate::guard::Rule;
use crate::guard::path::{self, Overlap, overlap};
use crate::guard::places::{self, Zone};
use crate::guard::text::{UNKNOWN, UNSET, is_known, is_mark, listed, unknown};
use crate::guard::walk::{Machine, Walk};
use crate::tool::Edit;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    File,
    /// A folder with all that is in it.
    Tree,
}

impl Reach {
    pub fn of(recursive: bool) -> Self {
        if recursive { Self::Tree } else { Self::File }
    }
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    Replace(&'a str),
    Append(&'a str),
    /// In place, with an unknown result.
    Edit,
    /// By one of the host's file tools.
    Tool(&'a Edit),
    /// Deleted, moved away or made unusable.
    Remove,
}

impl<'a> Change<'a> {
    pub fn put(content: &'a str, appends: bool) -> Self {
        if appends {
            Self::Append(content)
        } else {
            Self::Replace(content)
        }
    }
}

/// Reading a path costs about this much, in the judgement's fuel, for each of its bytes.
const PATH_COST: usize = 4;

impl Walk<'_> {
    /// The path that a destructive command gets; `None` for nothing worth judging.
    pub(super) fn target(&mut self, raw: &str, reach: Reach) -> Option<String> {
        let plain = raw.replace(UNSET, "");
        if plain.is_empty() || !self.spend((raw.len() + self.shell.cwd.len()) * PATH_COST) {
            return None;
        }
        // The shell expands an unset variable to nothing. Where that cannot do much harm, the
        // variable is more likely set out of our sight.
        let is_mild = !plain.ends_with('*')
            && (reach == Reach::File
                || (places::is_disposable(&plain) && !places::is_vital(&plain)));
        Some(self.resolve(&if is_mild {
            raw.replace(UNSET, &unknown())
        } else {
            plain
        }))
    }

    /// In a new container a resolved path is one of ours, through a mount.
    pub(super) fn on_owning_machine(&mut self, judge: impl FnOnce(&mut Self)) {
        if !matches!(self.shell.machine, Machine::Throwaway(_)) {
            return judge(self);
        }
        self.apart(|walk| {
            (walk.shell.machine, walk.shell.places) = (Machine::Local, walk.local.clone());
            judge(walk);
        });
    }

    /// Whether this very command made `path` or a folder above it, where nothing was before.
    pub fn is_new(&mut self, path: &str) -> bool {
        let ends = path
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([path.len()]);
        let Some(made) = ends
            .take(64)
            .map(|end| &path[..end])
            .find(|made| self.made.contains(*made))
        else {
            return false;
        };
        let in_project = matches!(self.shell.places.zone(made), Zone::Project(rest) if !listed("src .env", rest));
        self.exists(made).map_or(in_project, |exists| !exists)
    }

    /// A path of the settings, which may start with `~` or be relative to the project.
    pub fn configured(&self, entry: &str) -> String {
        let entry = entry.replace('\\', "/");
        match entry.strip_prefix('~') {
            Some(rest) => path::join(&self.local.home, rest.trim_start_matches('/')),
            None => path::join(&self.local.project, &entry),
        }
    }

    pub fn is_free(&self, path: &str) -> bool {
        let frees = |entry: &String| {
            matches!(
                overlap(&self.configured(entry), path),
                Overlap::Above | Overlap::Same
            )
        };
        self.shell.machine == Machine::Local && self.settings.free_paths.iter().any(frees)
    }

    /// What holds for any change to a local path: the record of it, protected paths and our own files.
    pub fn touch(&mut self, path: &str, change: Change) {
        if self.shell.machine != Machine::Local {
            return;
        }
        if !path.starts_with(is_mark) {
            let pattern = if is_known(path) {
                path.into()
            } else {
                path.replace(is_mark, "*")
            };
            let certainty = if pattern.contains('*') {
                Certainty::Glob
            } else {
                Certainty::Exact
            };
            let target = FileRef {
                path: pattern,
                certainty,
            };
            self.emit(match change {
                Change::Remove => Effect::Delete {
                    target,
                    recursive: true,
                },
                _ => Effect::Write {
                    target,
                    mode: WriteMode::Replace,
                    content: Value::unknown(Origin::Output),
                },
            });
        }
        for folder in [&mut self.edits_saved_in, &mut self.edits_staged_in] {
            folder.take_if(|repo| {
                self.local.zone(path) != Zone::Temp || path::below(path, repo).is_some()
            });
        }
        own::check_change(self, path, change);
        protected::check(self, path, change);
    }

    pub fn make_folder(&mut self, raw: &str) {
        self.made.insert(self.resolve(raw));
    }

    pub fn temp_file(&self) -> String {
        format!(
            "{}/tmp.{}",
            self.shell.places.temps[0],
            self.files.len() + self.made.len()
        )
    }

    pub fn write(&mut self, raw: &str, change: Change) {
        let size = if let Change::Replace(content) | Change::Append(content) = change {
            content.len()
        } else {
            0
        };
        if raw.is_empty() || listed("/dev/null nul", raw) || !self.spend(size) {
            return;
        }
        if raw.starts_with("/dev/") || raw.starts_with("/proc/") || raw.starts_with("\\\\.\\") {
            return system::write_device(self, raw, change);
        }
        let Some(path) = self.target(raw, Reach::File) else {
            return;
        };
        self.on_owning_machine(|walk| {
            let real = walk.follow_links(&path);
            if real != path {
                walk.write_resolved(&real, change);
            }
            walk.write_resolved(&path, change);
        });
        match change {
            Change::Replace(content) => _ = self.files.insert(path.clone(), content.into()),
            Change::Append(content) => self
                .files
                .entry(path.clone())
                .or_insert_with(|| format!("{UNKNOWN}\n"))
                .push_str(content),
            _ => return,
        }
        self.made.insert(path);
    }

    fn write_resolved(&mut self, path: &str, change: Change) {
        self.touch(path, change);
        if self.is_free(path) {
            return;
        }
        secrets::check_change(self, path, change);
        let places = self.shell.places.clone();
        let zone = places.zone(path);
        let replaced = match change {
            Change::Replace(content) => Some(content.trim().is_empty()),
            _ => None,
        };
        let harms = match (zone, replaced) {
            (Zone::Project(rest), _) => {
                if replaced.is_some() && is_history(rest, Reach::File) {
                    self.flag(Rule::History, path);
                }
                // Emptying files by pattern loses what deleting them would.
                if replaced == Some(true) && path.contains('*') {
                    self.delete_resolved(path, Reach::File);
                }
                false
            }
            // Putting a program or a link among the system's programs is how things are installed.
            (Zone::Elsewhere, Some(false))
                if path::name(path::parent(path)).ends_with("bin")
                    && matches!(change, Change::Replace(content) if !is_known(content)) =>
            {
                false
            }
            (Zone::Elsewhere, _)
                if places::is_vital_file(path)
                    && (replaced.is_some() || path::name(path) != "hosts") =>
            {
                true
            }
            (Zone::Home(".ssh/authorized_keys"), _) => true,
            _ if places.is_scratch(path) || self.is_new(path) => false,
            (Zone::Home(_) | Zone::Elsewhere, Some(true)) => self.is_valued(path, zone),
            (Zone::Home(rest), Some(false)) => {
                places::is_profile(rest)
                    || (places::is_personal(rest) && self.exists(path) == Some(true))
            }
            (Zone::Elsewhere, Some(false)) => listed(
                "/etc/hosts /etc/resolv.conf /etc/environment /etc/profile /etc/crontab",
                path,
            ),
            _ => false,
        };
        if harms {
            self.flag(Rule::Overwrite, path);
        }
    }

    /// The shell empties the file `raw` before the command reads `read`, so `sort x > x` loses `x`.
    pub fn check_emptied_input(&mut self, raw: &str, read: &str) {
        if self.resolve(raw) == read
            && is_known(read)
            && !read.starts_with("/dev/")
            && !self.shell.places.is_scratch(read)
            && !self.is_free(read)
            && !self.is_new(read)
            && (read.contains('*') || self.exists(read) != Some(false))
        {
            self.flag(Rule::Overwrite, read);
        }
    }

    /// Judges the place that a move leaves empty.
    pub fn move_away(&mut self, raw: &str, to: &str) {
        let Some(path) = self.target(raw, Reach::File) else {
            return;
        };
        self.touch(&path, Change::Remove);
        let places = self.shell.places.clone();
        let whole = path::emptied(&path).unwrap_or(&path);
        let stays_inside = whole != path && path::below(to, whole).is_some();
        let is_missed = match places.zone(whole) {
            _ if self.is_free(&path) || self.is_new(&path) || stays_inside => false,
            _ if self.landmark(whole).is_some() => true,
            Zone::Project(rest) => rest == ".git",
            Zone::Home(rest) => {
                let discarded = places.zone(to) == Zone::Temp;
                (!rest.contains('/') && places::is_personal(rest))
                    || listed(".ssh .gnupg .aws .config", rest)
                    || (discarded && self.is_folder(whole) && !places.is_scratch(whole))
            }
            _ => places::is_vital_file(whole),
        };
        if is_missed {
            self.flag(Rule::MoveAway, &path);
        }
    }

    /// `locks` says that the new mode takes rights from the owner or gives all of them to everyone.
    pub fn change_permissions(&mut self, raw: &str, reach: Reach, locks: bool) {
        let Some(path) = self.target(raw, reach) else {
            return;
        };
        if locks {
            self.touch(&path, Change::Remove);
        }
        let places = self.shell.places.clone();
        let whole = path::emptied(&path).unwrap_or(&path);
        let sweeping = reach == Reach::Tree || whole != path;
        let harms = match (self.landmark(whole), places.zone(whole)) {
            (Some(Rule::DeleteProject), _) => locks && sweeping,
            (Some(_), _) => locks || sweeping,
            (None, Zone::Home(rest)) => {
                locks
                    && (places::is_personal(rest) && sweeping || secrets::is_secret(&places, whole))
            }
            (None, Zone::Elsewhere) => {
                (locks && places::is_vital_file(whole))
                    || (locks
                        && sweeping
                        && (places::is_in_system(whole) || whole.starts_with("/var/")))
            }
            _ => false,
        };
        if harms && !self.is_free(&path) {
            self.flag(Rule::Permissions, &path);
        }
    }
}
