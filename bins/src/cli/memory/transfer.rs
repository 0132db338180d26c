//! Many memories at once: export, import, and the upload that `connect` offers.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::memory::local::LocalStore;
use tenter_lib::world::World;

use super::link::{Link, Target};
use super::store::{MemoryStore, Note, Place};
use super::{local, markdown};
use crate::cli::output::say;

const FILE_LIMIT: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Export {
    /// Name the file to write. Without it, the Markdown is printed
    file: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "file")]
    force: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Import {
    /// Name a Markdown file, or `-` for standard input. Each list item or paragraph becomes one memory
    file: PathBuf,
    /// Accept the text even if it looks like a secret
    #[arg(long)]
    not_secret: bool,
    #[command(flatten)]
    place: Place,
}

pub fn export(args: &Export, world: &World) -> Result<()> {
    let (mut memories, _) = args.place.open(world)?.list(usize::MAX, false)?;
    // A project's file may be shared, so the user's own stay out of it.
    memories.retain(|memory| memory.user == args.place.user);
    memories.reverse();
    let text = markdown::write(memories.iter().map(|memory| (&*memory.kind, &*memory.text)));
    let Some(file) = &args.file else {
        return args
            .place
            .target
            .print(&memories, || say!("{}", text.trim_end()));
    };
    ensure!(
        args.force || !file.exists(),
        "{} exists; --force replaces it",
        file.display()
    );
    files::write_atomic(file, text.as_bytes(), Access::Users, Durability::Synced)
        .with_context(|| format!("cannot write {}", file.display()))?;
    let count = memories.len();
    args.place.target.print(&json!({ "exported": count }), || {
        say!("Exported {count} to {}.", file.display())
    })
}

pub fn import(args: &Import, world: &World) -> Result<()> {
    let store = args.place.open(world)?;
    let name = args.file.display();
    let text = if args.file.as_os_str() == "-" {
        io::read_to_string(io::Read::take(io::stdin(), FILE_LIMIT)).map(Some)
    } else {
        files::read_decoded(&args.file, FILE_LIMIT)
    };
    let text = text
        .with_context(|| format!("cannot read {name}"))?
        .with_context(|| format!("there is no file {name}"))?;
    let mut notes = Vec::new();
    for (line, note) in markdown::read(&text) {
        let context = || format!("nothing was imported: {name}, line {line}");
        ensure!(
            !note.text.contains(['\u{fffd}', '\0']),
            "{}: it is not UTF-8 or UTF-16 text",
            context()
        );
        Note::checked_text(&note.text, args.not_secret, &*store).with_context(context)?;
        notes.push(note);
    }
    ensure!(
        !notes.is_empty(),
        "{name} has no list item or paragraph to import"
    );
    let added = store.add_new(&notes)?;
    let known = notes.len() - added;
    args.place
        .target
        .print(&json!({ "imported": added, "known": known }), || {
            say!("Imported {added}; {known} already there.")
        })
}

/// Nothing leaves the machine without a yes. The local memories stay, for after `disconnect`.
pub fn offer_upload(is_agreed: bool, before: &World) -> Result<()> {
    // The settings have just changed.
    let world = World::at(before.env.clone(), before.cwd().map(String::from));
    let log = local::read(&LocalStore::of_project(&world)?)?;
    let notes: Vec<_> = log
        .active()
        .map(|memory| Note {
            kind: memory.kind.clone(),
            text: memory.text.clone(),
        })
        .collect();
    if notes.is_empty() {
        return Ok(());
    }
    say!(
        "\nThis project has local memories ({}), which are not recalled while a server is set.",
        notes.len()
    );
    if !is_agreed && !is_confirmed("Upload them to the server? [y/N] ")? {
        say!("`tenter memory connect --upload` uploads them.");
        return Ok(());
    }
    let added = Link::open(&Target::default(), &world)?
        .add_new(&notes)
        .context("the server is saved, but the upload failed")?;
    say!("Uploaded {added}; {} already there.", notes.len() - added);
    Ok(())
}

fn is_confirmed(question: &str) -> io::Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    io::stderr().write_all(question.as_bytes())?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
