//! Adds our entries to one config file, and takes them out again.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::host::wiring::Call;
use tenter_lib::text::sha256_hex;
use tenter_lib::time::stamp;
use tenter_lib::world::World;

use super::config::{Config, Wanted};
use super::verdict::Word;
use super::{Target, executables, git_exclude, ledger};

pub fn wanted(target: &Target, world: &World) -> Result<Vec<Wanted>> {
    let bin = executables::installed_dir(world)?;
    let wanted = target.wiring.hooks.iter().map(|hook| {
        let path = executables::file_in(&bin, hook.kind.name());
        let executable = path
            .to_str()
            .context("the Tenter home's path is not valid Unicode")?;
        let call = Call {
            kind: hook.kind,
            executable,
            in_project: target.project.is_some(),
        };
        Ok(Wanted {
            hook,
            fields: (target.wiring.entry)(&call),
        })
    });
    wanted.collect()
}

pub fn wire(target: &Target, world: &World, dry_run: bool) -> Result<(Word, Vec<String>)> {
    let file = target.file.display();
    let config = Config::read(&target.file)?;
    let wanted = wanted(target, world)?;
    let purged = config
        .set_ours(&wanted)
        .with_context(|| format!("{file} is left alone"))?;
    let text = config.to_string();
    git_exclude::refuse_if_tracked(target)?;
    if config.saved.as_ref() == Some(&text) {
        return Ok((Word::Wired, vec![format!("{file} is up to date")]));
    }
    if dry_run {
        return Ok((
            Word::Skipped,
            vec![format!(
                "would write {} entries to {file}, and purge {purged} stale ones",
                wanted.len()
            )],
        ));
    }
    let mut details = Vec::from_iter(back_up(target, &config, world)?);
    let earlier = ledger::load(world).remove(&target.file);
    let entry = ledger::Entry {
        host: target.wiring.host.name.into(),
        project: target.project.clone(),
        original: without_ours(config.saved, earlier.as_ref())?,
        written: sha256_hex(&text),
        made_folder: earlier.is_some_and(|entry| entry.made_folder)
            || !target.file.parent().is_some_and(Path::exists),
    };
    ledger::set(world, &target.file, Some(entry)).context("cannot record the wiring")?;
    git_exclude::set(target, true)?;
    save(&target.file, &text)?;
    details.extend((purged > 0).then(|| format!("purged {purged} stale entries")));
    details.push(format!("wrote {} entries to {file}", wanted.len()));
    Ok((Word::Wired, details))
}

pub fn unwire(target: &Target, world: &World, dry_run: bool) -> Result<(Word, Vec<String>)> {
    let file = target.file.display();
    let config = Config::read(&target.file)?;
    let count = config.ours().len();
    let entry = ledger::load(world).remove(&target.file);
    if dry_run {
        return Ok((
            Word::Skipped,
            vec![format!("would remove {count} entries from {file}")],
        ));
    }
    let mut details = Vec::new();
    if count > 0 {
        details.extend(back_up(target, &config, world)?);
        match without_ours(config.saved, entry.as_ref())? {
            Some(text) => save(&target.file, &text)?,
            None => fs::remove_file(files::link_target(&target.file))
                .with_context(|| format!("cannot remove {file}"))?,
        }
    }
    if let Some(entry) = entry {
        // This fails, as it should, once anything else lives there.
        let _ = target
            .file
            .parent()
            .filter(|_| entry.made_folder)
            .map(fs::remove_dir);
        git_exclude::set(target, false)?;
        ledger::set(world, &target.file, None).context("cannot record the change")?;
    }
    details.push(format!("removed {count} entries from {file}"));
    Ok((Word::Purged, details))
}

/// The file as the user would have it without us; `None` if there would be no file.
fn without_ours(saved: Option<String>, entry: Option<&ledger::Entry>) -> Result<Option<String>> {
    let Some(text) = &saved else { return Ok(None) };
    if let Some(entry) = entry.filter(|entry| entry.written == sha256_hex(text)) {
        return Ok(entry.original.clone());
    }
    let config = Config::parse(saved)?;
    if config.set_ours(&[])? > 0 {
        config.prune(&Config::parse(entry.and_then(|entry| entry.original.clone()))?.value());
    }
    Ok(Some(config.to_string()))
}

fn back_up(target: &Target, config: &Config, world: &World) -> Result<Option<String>> {
    let Some(text) = &config.saved else {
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

fn save(file: &Path, text: &str) -> Result<()> {
    files::write_atomic(file, text.as_bytes(), Access::Users, Durability::Synced)
        .with_context(|| format!("cannot write {}", file.display()))
}
