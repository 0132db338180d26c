//! Single memories on this machine.

use anyhow::{Context, Result, ensure};
use tenter_lib::memory::local::{self, LocalStore, Log, State};
use tenter_lib::world::World;

use super::store::{ACTIVE, FORGOTTEN, Memory, MemoryStore, Note};
use crate::cli::output;

pub struct Local<'a> {
    world: &'a World,
    /// New memories go to the first. A project also sees the user's, as its prompts do.
    stores: Vec<LocalStore>,
}

impl<'a> Local<'a> {
    pub fn of_user(world: &'a World) -> Result<Self> {
        Ok(Self {
            world,
            stores: vec![LocalStore::of_user(world)?],
        })
    }

    pub fn of_project(world: &'a World) -> Result<Self> {
        Ok(Self {
            world,
            stores: vec![LocalStore::of_project(world)?, LocalStore::of_user(world)?],
        })
    }

    pub fn own(&self) -> &LocalStore {
        &self.stores[0]
    }

    fn change(&self, id: &str, change: impl FnOnce(&mut local::Memory)) -> Result<Memory> {
        for store in &self.stores {
            if read(store)?.get(id).is_none() {
                continue;
            }
            return store.change(|writer| {
                let mut memory = writer.log.get(id).context("that memory is gone")?.clone();
                ensure!(
                    memory.state == State::Active,
                    "that memory is already forgotten; `tenter memory remember` makes a new one"
                );
                change(&mut memory);
                Ok(shown(writer.store(memory, self.world.env.now())?, store))
            });
        }
        anyhow::bail!("no memory has the id `{id}`; `tenter memory list` shows the ids")
    }
}

impl MemoryStore for Local<'_> {
    fn is_secret(&self, text: &str) -> bool {
        self.world.redactor().text(text) != text
    }

    fn remember(&self, note: &Note) -> Result<Memory> {
        let stored = self.own().change(|writer| {
            let known = writer
                .log
                .active()
                .find(|known| known.text == note.text)
                .cloned();
            match known {
                Some(known) if known.kind == note.kind => Ok(known),
                Some(known) => writer.store(
                    local::Memory {
                        kind: note.kind.clone(),
                        ..known
                    },
                    self.world.env.now(),
                ),
                None => writer.remember(&note.kind, &note.text, self.world.env.now()),
            }
        });
        Ok(shown(
            stored.with_context(|| cannot("write", self.own()))?,
            self.own(),
        ))
    }

    fn add_new(&self, notes: &[Note]) -> Result<usize> {
        let added = self.own().change(|writer| {
            let new = Note::not_among(notes, writer.log.active().map(|known| known.text.as_str()));
            for note in &new {
                writer.remember(&note.kind, &note.text, self.world.env.now())?;
            }
            std::io::Result::Ok(new.len())
        });
        added.with_context(|| cannot("write", self.own()))
    }

    fn search(&self, query: &str, limit: usize) -> Result<Vec<Memory>> {
        let mut found = Vec::new();
        for store in &self.stores {
            let matches = store
                .search(query, limit)
                .with_context(|| cannot("read", store))?;
            found.extend(
                matches
                    .into_iter()
                    .map(|found| (found.score, shown(found.memory, store))),
            );
        }
        found.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(found
            .into_iter()
            .take(limit)
            .map(|(_, memory)| memory)
            .collect())
    }

    /// Newest first.
    fn list(&self, limit: usize, inactive_too: bool) -> Result<(Vec<Memory>, bool)> {
        let mut memories = Vec::new();
        for store in &self.stores {
            let log = read(store)?;
            let wanted = log
                .all()
                .rev()
                .filter(|memory| inactive_too || memory.state == State::Active);
            memories.extend(wanted.map(|memory| shown(memory.clone(), store)));
        }
        // Forgetting adds a line too, but no new text.
        let mut seen = std::collections::HashSet::new();
        memories.retain(|memory| seen.insert((memory.id.clone(), memory.text.clone())));
        let has_more = memories.len() > limit;
        memories.truncate(limit);
        Ok((memories, has_more))
    }

    fn revise(&self, id: &str, text: &str, kind: Option<&str>) -> Result<Memory> {
        self.change(id, |memory| {
            memory.text = text.into();
            if let Some(kind) = kind {
                memory.kind = kind.into();
            }
        })
    }

    fn forget(&self, id: &str) -> Result<Memory> {
        self.change(id, |memory| memory.state = State::Forgotten)
    }
}

pub fn read(store: &LocalStore) -> Result<Log> {
    let log = store.read().with_context(|| cannot("read", store))?;
    if let Some(first) = log.damaged_lines.first() {
        output::warn(format!(
            "the memories in {} have lines that do not read ({}, from line {first}); they are passed over",
            store.folder().display(),
            log.damaged_lines.len()
        ));
    }
    Ok(log)
}

fn cannot(verb: &str, store: &LocalStore) -> String {
    format!("cannot {verb} the memories in {}", store.folder().display())
}

fn shown(memory: local::Memory, store: &LocalStore) -> Memory {
    let state = match memory.state {
        State::Active => ACTIVE,
        State::Forgotten => FORGOTTEN,
        State::Revised => "revised",
    };
    Memory {
        id: memory.id,
        kind: memory.kind,
        text: memory.text,
        state: state.into(),
        user: store.repository.is_none(),
    }
}
