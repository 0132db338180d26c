//! Single memories: remember, search, list, revise and forget.

use anyhow::Result;
use tenter_lib::text::printable;
use tenter_lib::world::World;

use super::store::{ACTIVE, Memory, MemoryStore, Note, Place, checked};
use crate::cli::output::{self, FAINT, painted, say};

#[derive(clap::Args)]
pub struct Text {
    /// Give the text, in quotes or as several words
    #[arg(value_name = "TEXT", required = true)]
    words: Vec<String>,
    /// Accept the text even if it looks like a secret
    #[arg(long)]
    not_secret: bool,
}

impl Text {
    fn for_memory(&self, store: &dyn MemoryStore) -> Result<String> {
        Ok(Note::checked_text(&self.words.join(" "), self.not_secret, store)?.into())
    }
}

#[derive(clap::Args)]
pub struct Remember {
    #[command(flatten)]
    text: Text,
    /// Say what kind of memory it is, usually `fact`, `decision`, `constraint`, `preference` or `working_note`
    #[arg(long, default_value = "fact", value_parser = word)]
    kind: String,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Search {
    #[command(flatten)]
    text: Text,
    /// Show at most this many memories
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u8).range(1..=50))]
    limit: u8,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct List {
    /// Show at most this many memories
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
    /// Include memories that were forgotten, revised, merged or retired
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Revise {
    /// Give the memory's id, as `list` and `search` show it
    #[arg(value_parser = word)]
    id: String,
    #[command(flatten)]
    text: Text,
    /// Change the memory's kind too
    #[arg(long, value_parser = word)]
    kind: Option<String>,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Forget {
    /// Give the memory's id, as `list` and `search` show it
    #[arg(value_parser = word)]
    id: String,
    #[command(flatten)]
    place: Place,
}

pub fn word(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let is_word = text.len() <= 128 && text.starts_with(char::is_alphanumeric);
    is_word
        .then(|| text.into())
        .ok_or("it must start with a letter or digit, and have at most 128 bytes")
}

pub fn remember(args: &Remember, world: &World) -> Result<()> {
    let store = args.place.open(world)?;
    let text = args.text.for_memory(&*store)?;
    checked(&args.kind, args.text.not_secret, &*store)?;
    let memory = store.remember(&Note {
        kind: args.kind.clone(),
        text,
    })?;
    args.place
        .target
        .print(&memory, || say!("Remembered as {}.", printable(&memory.id)))
}

pub fn search(args: &Search, world: &World) -> Result<()> {
    let store = args.place.open(world)?;
    let query = args.text.words.join(" ");
    let memories = store.search(
        checked(&query, args.text.not_secret, &*store)?,
        args.limit.into(),
    )?;
    args.place
        .target
        .print(&memories, || show(&memories, "No memory matches."))
}

pub fn list(args: &List, world: &World) -> Result<()> {
    let (memories, more) = args.place.open(world)?.list(args.limit.into(), args.all)?;
    let none = if args.place.user {
        "You have no memories of your own."
    } else {
        "This project has no memories."
    };
    args.place
        .target
        .print(&memories, || show(&memories, none))?;
    if more {
        output::warn("there are more; raise --limit to see them");
    }
    Ok(())
}

pub fn revise(args: &Revise, world: &World) -> Result<()> {
    let store = args.place.open(world)?;
    if let Some(kind) = &args.kind {
        checked(kind, args.text.not_secret, &*store)?;
    }
    let memory = store.revise(
        &args.id,
        &args.text.for_memory(&*store)?,
        args.kind.as_deref(),
    )?;
    args.place
        .target
        .print(&memory, || say!("Revised {}.", printable(&memory.id)))
}

pub fn forget(args: &Forget, world: &World) -> Result<()> {
    let memory = args.place.open(world)?.forget(&args.id)?;
    args.place.target.print(&memory, || {
        say!(
            "Forgot {}. `tenter memory list --all` still shows it.",
            printable(&memory.id)
        )
    })
}

fn show(memories: &[Memory], none: &str) {
    if memories.is_empty() {
        say!("{none}");
    }
    for Memory {
        id,
        kind,
        text,
        state,
        user,
    } in memories
    {
        let state = if state == ACTIVE { "" } else { state };
        let owner = if *user { " (user)" } else { "" };
        say!(
            "{}",
            painted(FAINT, format!("{id} {kind}{owner} {state}").trim_end())
        );
        for line in text.lines() {
            say!("  {}", printable(line));
        }
    }
}
