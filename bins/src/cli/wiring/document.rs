//! One config file as text, whatever its shape: our entries in it, and the text with or without them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::files;
use tenter_lib::host::Entry;
use tenter_lib::host::wiring::{Call, Json, Launch, Placed, Portable, Shape};
use tenter_lib::text::sha256_hex;
use tenter_lib::world::World;

use super::config::Config;
use super::entry::Wanted;
use super::{Target, executables, ledger, patch_row, shim};

const SIZE_LIMIT: u64 = 8 << 20;

/// The content of a JSON file that holds no entries of ours; null if it is missing or does not read.
pub fn content_of(file: &Path) -> Value {
    let text = files::read_text(file, SIZE_LIMIT).ok().flatten();
    let config = text.and_then(|text| Config::parse(&text, "hooks").ok());
    config.map(|config| config.value()).unwrap_or_default()
}

pub struct Document<'a> {
    target: &'a Target<'a>,
    world: &'a World,
    shape: Shape,
    /// The text as it was read; `None` if there is no file.
    pub saved: Option<String>,
    /// The entries of ours that start a hook.
    pub entries: Vec<Placed>,
    /// Its content, if it is JSON.
    pub value: Value,
    pub holds_ours: bool,
    /// It holds entries of `tenter install --team`, even if the target is not a committed one.
    pub holds_committed: bool,
}

/// The text with exactly our entries in it.
pub struct Edited {
    pub text: String,
    /// What is in it, in words.
    pub ours: String,
    /// How many stale entries were removed.
    pub purged: usize,
}

impl<'a> Document<'a> {
    pub fn read(target: &'a Target, world: &'a World) -> Result<Self> {
        Self::load(target, world).with_context(|| target.left_alone())
    }

    fn load(target: &'a Target, world: &'a World) -> Result<Self> {
        let saved = files::read_exact_text(&target.file, SIZE_LIMIT)?;
        let (shape, text) = (target.shape(world)?, saved.as_deref().unwrap_or_default());
        let mut holds_committed = false;
        let (entries, value, holds_ours) = match &shape {
            Shape::Json(json) => {
                let config = Config::parse(text, json.key)?.with_committed(target.is_committed);
                holds_committed = config.holds_committed();
                (config.ours(), config.value(), false)
            }
            Shape::Shim if shim::is_committed(text) && !target.is_committed => {
                holds_committed = true;
                (Vec::new(), Value::Null, false)
            }
            Shape::Shim => (
                shim::entries(text, target.wiring)?,
                Value::Null,
                !text.is_empty(),
            ),
            Shape::PatchRow { .. } => (Vec::new(), Value::Null, patch_row::without(text)? != text),
        };
        let holds_ours = if target.is_committed {
            holds_committed || (holds_ours && shim::is_committed(text))
        } else {
            holds_ours || !entries.is_empty()
        };
        Ok(Self {
            target,
            world,
            shape,
            saved,
            entries,
            value,
            holds_ours,
            holds_committed,
        })
    }

    fn text(&self) -> &str {
        self.saved.as_deref().unwrap_or_default()
    }

    fn config(&self, json: &Json) -> Result<Config> {
        Ok(Config::parse(self.text(), json.key)?.with_committed(self.target.is_committed))
    }

    /// Our part of the file in words, such as `10 entries`.
    pub fn summary(&self) -> String {
        self.in_words(self.entries.len())
    }

    fn in_words(&self, entries: usize) -> String {
        match self.shape {
            Shape::Json(_) => format!("{entries} entries"),
            Shape::Shim => format!("a shim for {entries} hooks"),
            Shape::PatchRow { .. } => "the row that loads the shim".into(),
        }
    }

    pub fn with_ours(&self) -> Result<Edited> {
        self.edit().with_context(|| self.target.left_alone())
    }

    fn edit(&self) -> Result<Edited> {
        let whole = |text: String, entries| {
            let purged = usize::from(self.holds_ours && text != self.text());
            Edited {
                text,
                ours: self.in_words(entries),
                purged,
            }
        };
        Ok(match &self.shape {
            Shape::Json(json) => {
                let (config, wanted) = (self.config(json)?, self.wanted(json)?);
                config.add_missing_keys(json.skeleton)?;
                let purged = config.set_ours(&wanted, json.layout)?;
                config
                    .drop_empty_lists(|event| self.entries.iter().any(|ours| ours.event == event));
                Edited {
                    text: config.to_string(),
                    ours: self.in_words(wanted.len()),
                    purged,
                }
            }
            // Git may have checked the file out with CRLF.
            Shape::Shim if self.text().contains("\r\n") => whole(
                shim::source(self.target, self.world)?.replace('\n', "\r\n"),
                self.target.wiring.hooks.len(),
            ),
            Shape::Shim => whole(
                shim::source(self.target, self.world)?,
                self.target.wiring.hooks.len(),
            ),
            Shape::PatchRow { plugin } => whole(
                patch_row::with(self.text(), plugin, self.target.project.is_some())?,
                0,
            ),
        })
    }

    /// The text with our entries cut out; `None` if nothing of the user's is left in a file that we made.
    /// `original` is the file before we first touched it.
    pub fn without_ours(&self, original: Option<&str>) -> Result<Option<String>> {
        if !self.holds_ours {
            return Ok(self.saved.clone());
        }
        Ok(match &self.shape {
            Shape::Json(json) => {
                let config = self.config(json)?;
                config.set_ours(&[], json.layout)?;
                config.prune(
                    &Config::parse(original.unwrap_or_default(), json.key)?.value(),
                    json.skeleton,
                );
                let text = config.to_string();
                let is_empty = text.chars().all(|c| c.is_whitespace() || "{}".contains(c));
                Some(text).filter(|_| original.is_some() || !is_empty)
            }
            Shape::Shim => None,
            Shape::PatchRow { .. } => Some(patch_row::without(self.text())?)
                .filter(|text| original.is_some() || text.trim() != "[]"),
        })
    }

    /// No record tells what a committed file was before. One that stays keeps the keys that its
    /// host wants.
    pub fn without_committed(&self) -> Result<Option<String>> {
        match (&self.shape, self.without_ours(None)?) {
            (Shape::Json(json), Some(_)) => self.without_ours(Some(json.skeleton)),
            (_, rest) => Ok(rest),
        }
    }

    /// How our entries differ from what `tenter install` would write.
    pub fn faults(&self) -> Result<Vec<String>> {
        let Shape::Json(json) = &self.shape else {
            let is_stale = self.with_ours()?.text != self.text();
            return Ok(Vec::from_iter(is_stale.then(|| {
                format!("{} is stale or was changed", self.target.file.display())
            })));
        };
        let wanted = self.wanted(json)?;
        let fault = |entry: &Wanted| {
            let event = entry.hook.event;
            match self
                .entries
                .iter()
                .filter(|placed| placed.event == event)
                .collect::<Vec<_>>()[..]
            {
                [] => Some(format!("{event} has no entry")),
                [one] => (!entry.is(one)).then(|| format!("{event} has a stale entry")),
                ref many => Some(format!("{event} has {} duplicate entries", many.len())),
            }
        };
        let surplus = self
            .entries
            .iter()
            .filter(|placed| wanted.iter().all(|entry| entry.hook.event != placed.event));
        let surplus = surplus.map(|placed| format!("{} has a stale entry", placed.event));
        Ok(wanted.iter().filter_map(fault).chain(surplus).collect())
    }

    /// Whether entries that differ from today's are simply an earlier release's, and so still run.
    /// The ledger tells, if the file is untouched. Claude Code keeps editing its files, and there
    /// only the timeouts have changed.
    pub fn is_from_earlier_release(&self) -> Result<bool> {
        let recorded = ledger::load(self.world).remove(&self.target.file);
        let is_untouched = recorded.is_some_and(|it| it.written == sha256_hex(self.text()));
        // A Tenter home that was moved takes its ledger along.
        let bin = executables::installed_dir(self.world)?;
        let bin = Value::from(bin.to_string_lossy()).to_string();
        let bin = bin.trim_matches('"');
        let names_this_home = [bin.to_owned(), bin.replace(r"\\", "/")]
            .iter()
            .any(|path| self.text().contains(path));
        if is_untouched && names_this_home {
            return Ok(true);
        }
        let Shape::Json(json) = &self.shape else {
            return Ok(false);
        };
        let wanted = self.wanted(json)?;
        let is_there = |it: &Wanted| self.entries.iter().any(|one| it.is_apart_from_timeout(one));
        Ok(wanted.len() == self.entries.len() && wanted.iter().all(is_there))
    }

    /// How the host would start an entry.
    pub fn launch(&self, placed: &Placed) -> Option<Launch> {
        match &self.shape {
            Shape::Json(json) => (json.launch)(&placed.entry),
            _ => Some(shim::launch(placed, self.target.wiring)),
        }
    }

    fn wanted(&self, json: &Json) -> Result<Vec<Wanted>> {
        let wanted = json.hooks.iter().map(|hook| {
            if self.target.is_committed {
                let call = Portable::committed(self.target.wiring.host, hook);
                return Ok(Wanted::new(hook, (json.portable)(&call), json.layout));
            }
            with_call(self.target, self.world, hook.kind, |call| {
                let fields = (json.entry)(call);
                ensure!(
                    !fields.is_empty(),
                    "this host cannot start {}; set TENTER_HOME to a path with no space or symbol",
                    call.executable
                );
                Ok(Wanted::new(hook, fields, json.layout))
            })?
        });
        wanted.collect()
    }
}

/// Calls `describe` with the command line of an event's installed executable.
pub fn with_call<T>(
    target: &Target,
    world: &World,
    kind: EventKind,
    describe: impl FnOnce(&Call) -> T,
) -> Result<T> {
    let path = executables::file_in(&executables::installed_dir(world)?, kind.name());
    Ok(describe(&Call {
        host: target.wiring.host.name,
        kind,
        executable: path
            .to_str()
            .context("the Tenter home's path is not valid Unicode")?,
        entry: if target.project.is_some() {
            Entry::Project
        } else {
            Entry::User
        },
        file: &target.file,
    }))
}
