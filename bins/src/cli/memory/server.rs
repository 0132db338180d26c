//! Single memories on a server.

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use tenter_lib::memory::client::Client;
use tenter_lib::memory::fault::Fault;

use super::link::{Link, unconfirmed};
use super::store::{ACTIVE, FORGOTTEN, Memory, MemoryStore, Note};

/// This many memories of the greatest length still fit in one reply.
const PAGE: usize = 50;
const NO_MEMORIES: &str = "this project has no memories";

/// A memory as the server lists it.
#[derive(Deserialize)]
struct Record {
    artifact: Artifact,
    kind: String,
    text: String,
    state: String,
}

#[derive(Deserialize)]
struct Artifact {
    artifact_id: String,
}

#[derive(Deserialize)]
struct Written {
    records: Vec<Record>,
}

impl From<Record> for Memory {
    fn from(
        Record {
            artifact,
            kind,
            text,
            state,
        }: Record,
    ) -> Self {
        Self {
            id: artifact.artifact_id,
            kind,
            text,
            state,
            user: false,
        }
    }
}

impl Written {
    /// A reply that shows no such record is no proof of a write.
    fn record_in_state(self, state: &str) -> Result<Memory, Fault> {
        let record = self
            .records
            .into_iter()
            .find(|record| record.state == state);
        record.map(Memory::from).ok_or(Fault::Malformed)
    }
}

impl MemoryStore for Link<'_> {
    fn is_secret(&self, text: &str) -> bool {
        self.config.is_secret(text, self.world)
    }

    fn remember(&self, note: &Note) -> Result<Memory> {
        self.write(|client, scope| write(client, scope, note))
    }

    fn add_new(&self, notes: &[Note]) -> Result<usize> {
        self.write(|client, scope| {
            let (known, _) = first(client, scope, usize::MAX, false)?;
            let new = Note::not_among(notes, known.iter().map(|memory| memory.text.as_str()));
            for (done, note) in new.iter().enumerate() {
                write(client, scope, note).with_context(|| {
                    format!(
                        "{done} of {} were stored; running this again adds the rest",
                        new.len()
                    )
                })?;
            }
            Ok(new.len())
        })
    }

    fn search(&self, query: &str, limit: usize) -> Result<Vec<Memory>> {
        #[derive(Deserialize)]
        struct Hits {
            hits: Vec<Hit>,
        }
        #[derive(Deserialize)]
        struct Hit {
            memory: Record,
        }
        let found = self.read(|client, scope| {
            let request = json!({ "scope_id": scope, "query": query, "limit": limit });
            Ok(client.post::<Hits>("/v1/memory/search", &request)?.hits)
        })?;
        Ok(found
            .into_iter()
            .flatten()
            .map(|hit| hit.memory.into())
            .collect())
    }

    fn list(&self, limit: usize, inactive_too: bool) -> Result<(Vec<Memory>, bool)> {
        let listed = self.read(|client, scope| Ok(first(client, scope, limit, inactive_too)?))?;
        Ok(listed.unwrap_or_default())
    }

    fn revise(&self, id: &str, text: &str, kind: Option<&str>) -> Result<Memory> {
        let revised = self.read(|client, scope| {
            let path = path_of(scope, id);
            // The server would take the new text, and still never recall it.
            let state = lifecycle(client, &path)?.state;
            ensure!(
                state == ACTIVE,
                "that memory is {state}; `tenter memory remember` makes a new one"
            );
            let current = client.get(&path)?;
            let kind = match kind {
                Some(kind) => json!(kind),
                None => current.json::<Value>()?["content"]["kind"].take(),
            };
            let request = json!({ "content": { "kind": kind, "text": text } });
            let stored: Value = (client.put(&path, &request, current.etag.as_deref()))
                .and_then(|reply| reply.json())
                .map_err(|fault| unconfirmed(fault, "list"))?;
            let field = |name| {
                stored["content"][name]
                    .as_str()
                    .map(String::from)
                    .ok_or(Fault::Malformed)
            };
            Ok(Memory {
                id: id.into(),
                kind: field("kind")?,
                text: field("text")?,
                state,
                user: false,
            })
        })?;
        revised.context(NO_MEMORIES)
    }

    fn forget(&self, id: &str) -> Result<Memory> {
        let forgotten = self.read(|client, scope| {
            let Lifecycle {
                artifact,
                state,
                state_version,
            } = lifecycle(client, &path_of(scope, id))?;
            ensure!(state == ACTIVE, "that memory is already {state}");
            let request = json!({
                "scope_id": scope,
                "target": { "artifact": artifact, "state_version": state_version },
                "state": FORGOTTEN,
            });
            let written: Written = client.post("/v1/atomic-memory/lifecycle", &request)?;
            Ok(written.record_in_state(FORGOTTEN)?)
        })?;
        forgotten.context(NO_MEMORIES)
    }
}

fn write(client: &Client, scope: &str, note: &Note) -> Result<Memory> {
    let request = json!({ "scope_id": scope, "kind": note.kind, "text": note.text });
    (client.post::<Written>("/v1/memory/remember", &request))
        .and_then(|written| written.record_in_state(ACTIVE))
        .map_err(|fault| unconfirmed(fault, "list"))
}

/// At most `limit` memories, and whether there are more.
pub fn first(
    client: &Client,
    scope: &str,
    limit: usize,
    inactive_too: bool,
) -> Result<(Vec<Memory>, bool), Fault> {
    #[derive(Deserialize)]
    struct Page {
        entries: Vec<Record>,
        next_cursor: Option<String>,
    }
    let mut memories = Vec::new();
    let mut cursor = None;
    loop {
        let request = json!({
            "scope_id": scope,
            "limit": PAGE.min(limit - memories.len()),
            "include_inactive": inactive_too,
            "cursor": cursor,
        });
        let page: Page = client.post("/v1/memory/entries/list", &request)?;
        cursor = page.next_cursor;
        memories.extend(page.entries.into_iter().map(Memory::from));
        if cursor.is_none() || memories.len() >= limit {
            return Ok((memories, cursor.is_some()));
        }
    }
}

#[derive(Deserialize)]
struct Lifecycle {
    artifact: Value,
    state: String,
    state_version: u64,
}

fn lifecycle(client: &Client, path: &str) -> Result<Lifecycle, Fault> {
    client.get(&format!("{path}/state"))?.json()
}

fn path_of(scope: &str, id: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    let [scope, id] = [scope, id].map(|part| utf8_percent_encode(part, ESCAPED));
    format!("/v1/scopes/{scope}/artifacts/atomic-memory/{id}")
}
