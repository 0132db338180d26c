//! `tenter install --team`: entries that hold no path, in files that are meant to be committed.

use std::fs;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::repo::{GitEnv, Repo};
use tenter_lib::world::World;

use crate::cli::output::{self, say};
use crate::cli::wiring::document::Document;
use crate::cli::wiring::verdict::{self, Verdict, VerdictStatus};
use crate::cli::wiring::{ChangeArgs, Target, executables, git_exclude, ledger, path_link, wire};

/// Writes entries for every host unless some are named, since teammates may use other hosts.
pub fn install(args: &ChangeArgs, world: &World) -> Result<ExitCode> {
    // An older Tenter would downgrade the team's entries.
    if let Some(too_old) = world.settings().too_old() {
        bail!(too_old);
    }
    let mut chosen = Vec::new();
    for wiring in WIRINGS.into_iter().filter(|it| args.hosts.includes(it)) {
        let targets = Target::committed(wiring, world)?;
        if !targets.is_empty() || !args.hosts.named.is_empty() {
            chosen.push((wiring, targets));
        }
    }
    executables::install(world, args.dry_run)?;
    let verdicts: Vec<_> = chosen
        .iter()
        .map(|(wiring, targets)| {
            Verdict::of("wire", wiring, write(wiring, targets, world, args.dry_run))
        })
        .collect();
    let exit = verdict::report(&verdicts, args.json, world)?;
    if args.dry_run {
        return Ok(exit);
    }
    let link_note = path_link::ensure(world)?;
    if !args.json && verdicts.iter().any(Verdict::is_fine) {
        link_note.iter().for_each(output::line);
        say!(
            "Commit these files. `tenter status` tells what each host still needs from you, such as trust in the folder."
        );
    }
    Ok(exit)
}

/// Writes no file unless every one of the host's can take the entries.
fn write(
    wiring: &Wiring,
    targets: &[Target],
    world: &World,
    dry_run: bool,
) -> Result<(VerdictStatus, Vec<String>)> {
    ensure!(
        !targets.is_empty(),
        "{} reads no hooks from a project, so each user runs `tenter install`",
        wiring.title
    );
    let plan = |target| {
        refuse_link_out(target)?;
        let document = Document::read(target, world)?;
        let edited = document.with_ours()?;
        Ok((target, document, edited))
    };
    let mut details = Vec::new();
    for (target, document, edited) in targets.iter().map(plan).collect::<Result<Vec<_>>>()? {
        let (file, ours) = (target.file.display(), edited.ours);
        if document.saved.as_ref() == Some(&edited.text) {
            details.push(format!("{file} is up to date"));
        } else if dry_run {
            details.push(format!("would write {ours} to {file}"));
        } else {
            details.extend(wire::back_up(target, &document, world)?);
            wire::save(&target.file, &edited.text)?;
            details.push(format!("wrote {ours} to {file}"));
        }
        // `--project` may have wired and hidden the same file, which now belongs to the repository.
        if !dry_run && ledger::load(world).contains_key(&target.file) {
            git_exclude::set(target, false)?;
            ledger::set(world, &target.file, None).context("cannot record the change")?;
        }
    }
    if dry_run {
        return Ok((VerdictStatus::Skipped, details));
    }
    let ignored = targets.iter().filter_map(|it| ignored_by_git(it, world));
    let ignored: Vec<_> = ignored.collect();
    let status = if ignored.is_empty() {
        VerdictStatus::Wired
    } else {
        VerdictStatus::Degraded
    };
    Ok((status, [details, ignored].concat()))
}

/// Refuses a link that leaves the project: git would commit only the link, and its target may be
/// the user's personal config.
fn refuse_link_out(target: &Target) -> Result<()> {
    let mut places = target.file.ancestors();
    let real = places.find_map(|place| dunce::canonicalize(place).ok());
    let root = target
        .project
        .as_ref()
        .map(dunce::canonicalize)
        .transpose()?;
    ensure!(
        real.zip(root)
            .is_none_or(|(real, root)| real.starts_with(root)),
        "{} is left alone: it leads out of the project",
        target.file.display()
    );
    Ok(())
}

/// What to tell the user, if the file would reach no teammate.
pub fn ignored_by_git(target: &Target, world: &World) -> Option<String> {
    let env = GitEnv::new(world.env.user_home(), |name| world.env.var(name));
    let repo = Repo::discover(&target.file, &env)?;
    repo.is_ignored(&target.file, false).then(|| {
        format!(
            "Git ignores {}, so it reaches no teammate. Add it with `git add --force`.",
            target.file.display()
        )
    })
}

pub fn uninstall(args: &ChangeArgs, world: &World) -> Result<ExitCode> {
    let mut verdicts = Vec::new();
    for wiring in WIRINGS.into_iter().filter(|it| args.hosts.includes(it)) {
        for target in Target::committed(wiring, world)? {
            let removed = remove(&target, world, args.dry_run).transpose();
            verdicts.extend(removed.map(|removed| Verdict::of("purge", wiring, removed)));
        }
    }
    if verdicts.is_empty() && !args.json {
        say!("This project has no committed entries.");
    }
    verdict::report(&verdicts, args.json, world)
}

fn remove(
    target: &Target,
    world: &World,
    dry_run: bool,
) -> Result<Option<(VerdictStatus, Vec<String>)>> {
    let document = Document::read(target, world)?;
    if !document.holds_ours {
        return Ok(None);
    }
    let change = format!("{} from {}", document.summary(), target.file.display());
    if dry_run {
        return Ok(Some((
            VerdictStatus::Skipped,
            vec![format!("would remove {change}")],
        )));
    }
    let mut details = Vec::from_iter(wire::back_up(target, &document, world)?);
    if let Some(text) = document.without_committed()? {
        wire::save(&target.file, &text)?;
    } else {
        fs::remove_file(&target.file).with_context(|| format!("cannot remove {change}"))?;
        // Removes the folders that are now empty, and stops at the first that is not.
        let mut folders = target.file.ancestors().skip(1);
        let _ = folders
            .by_ref()
            .take_while(|folder| Some(*folder) != target.project.as_deref())
            .try_for_each(fs::remove_dir);
    }
    details.push(format!("removed {change}"));
    Ok(Some((VerdictStatus::Purged, details)))
}
