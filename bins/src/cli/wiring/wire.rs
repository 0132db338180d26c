//! Adds our entries to config files, and takes them out again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::text::sha256_hex;
use tenter_lib::time::stamp;
use tenter_lib::world::World;

use super::document::Document;
use super::verdict::VerdictStatus;
use super::{Target, git_exclude, ledger};

/// The detail lines of the stages `backup`, `purge` and `wire`.
#[derive(Default)]
pub struct Steps {
    pub backed_up: Vec<String>,
    pub purged: Vec<String>,
    pub wrote: Vec<String>,
}

/// Writes no file unless every one of them can take our entries.
pub fn wire_all(targets: &[Target], world: &World, dry_run: bool) -> Result<Steps> {
    let plan = |target| {
        let document = Document::read(target, world)?;
        let edited = document.with_ours()?;
        anyhow::ensure!(
            !document.holds_committed,
            "{}: it holds the team's entries, which protect this project already",
            target.left_alone()
        );
        git_exclude::refuse_if_tracked(target)?;
        Ok((target, document, edited))
    };
    let mut steps = Steps::default();
    for (target, document, edited) in targets.iter().map(plan).collect::<Result<Vec<_>>>()? {
        let (file, ours, purged) = (target.file.display(), edited.ours, edited.purged);
        if document.saved.as_ref() == Some(&edited.text) {
            steps.wrote.push(format!("{file} is up to date"));
        } else if dry_run {
            steps.wrote.push(format!(
                "would write {ours} to {file}, and purge {purged} stale entries"
            ));
        } else {
            git_exclude::set(target, true)?;
            steps
                .backed_up
                .extend(replace(target, &document, &edited.text, world)?);
            steps
                .purged
                .extend((purged > 0).then(|| format!("purged {purged} stale entries from {file}")));
            steps.wrote.push(format!("wrote {ours} to {file}"));
        }
    }
    Ok(steps)
}

/// Backs a file up, records how to give it back, and saves its new text. Says where the backup is.
pub fn replace(
    target: &Target,
    document: &Document,
    text: &str,
    world: &World,
) -> Result<Option<String>> {
    let backup = back_up(target, document, world)?;
    let ledger = ledger::load(world);
    let entry = ledger::Entry {
        host: target.wiring.host.name.into(),
        project: target.project.clone(),
        original: text_without_tenter(document, ledger.get(&target.file))?,
        written: sha256_hex(text),
        made_folder: ledger::made_folder(&ledger, &target.file)
            .or_else(|| first_missing_folder(&target.file)),
    };
    ledger::set(world, &target.file, Some(entry)).context("cannot record the wiring")?;
    save(&target.file, text)?;
    Ok(backup)
}

pub fn unwire(
    target: &Target,
    world: &World,
    dry_run: bool,
) -> Result<(VerdictStatus, Vec<String>)> {
    let file = target.file.display();
    let document = Document::read(target, world)?;
    let entry = ledger::load(world).remove(&target.file);
    let restored = text_without_tenter(&document, entry.as_ref())?;
    let (verb, done, change) = if document.holds_ours {
        (
            "remove",
            "removed",
            format!("{} from {file}", document.summary()),
        )
    } else if restored == document.saved {
        ("find", "found", format!("nothing of Tenter's in {file}"))
    } else {
        ("put", "put", format!("the replaced hooks back in {file}"))
    };
    if dry_run {
        return Ok((
            VerdictStatus::Skipped,
            vec![format!("would {verb} {change}")],
        ));
    }
    let mut details = Vec::new();
    if restored != document.saved {
        details.extend(back_up(target, &document, world)?);
        match restored {
            Some(text) => save(&target.file, &text)?,
            None => fs::remove_file(files::link_target(&target.file))
                .with_context(|| format!("cannot remove {file}"))?,
        }
    }
    if let Some(entry) = entry {
        let is_made = |folder: &&Path| {
            entry
                .made_folder
                .as_ref()
                .is_some_and(|made| folder.starts_with(made))
        };
        // Removes the folders that we made, and stops at the first that is not empty.
        let _ = target
            .file
            .ancestors()
            .skip(1)
            .take_while(is_made)
            .try_for_each(fs::remove_dir);
        git_exclude::set(target, false)?;
        ledger::set(world, &target.file, None).context("cannot record the change")?;
    }
    details.push(format!("{done} {change}"));
    Ok((VerdictStatus::Purged, details))
}

/// The file as the user would have it without us; `None` if there would be no file.
fn text_without_tenter(
    document: &Document,
    entry: Option<&ledger::Entry>,
) -> Result<Option<String>> {
    match entry {
        Some(entry)
            if document
                .saved
                .as_ref()
                .is_some_and(|text| entry.written == sha256_hex(text)) =>
        {
            Ok(entry.original.clone())
        }
        _ => document.without_ours(entry.and_then(|entry| entry.original.as_deref())),
    }
}

fn first_missing_folder(file: &Path) -> Option<PathBuf> {
    file.ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .last()
        .map(PathBuf::from)
}

pub fn back_up(target: &Target, document: &Document, world: &World) -> Result<Option<String>> {
    let Some(text) = &document.saved else {
        return Ok(None);
    };
    let folder = world
        .tenter_home()?
        .join("backups")
        .join(target.wiring.host.name);
    // One run may back up the files of several projects, all with one name.
    let name = format!(
        "{}-{}",
        stamp(world.env.now()).replace(':', ""),
        &sha256_hex(text)[..8]
    );
    let backup = folder
        .join(name)
        .join(target.file.file_name().unwrap_or_default());
    files::write_atomic(
        &backup,
        text.as_bytes(),
        Access::Private,
        Durability::Synced,
    )
    .with_context(|| format!("cannot back up to {}", backup.display()))?;
    Ok(Some(format!("backed up to {}", backup.display())))
}

pub fn save(file: &Path, text: &str) -> Result<()> {
    files::write_atomic(file, text.as_bytes(), Access::Users, Durability::Synced)
        .with_context(|| format!("cannot write {}", file.display()))
}
