//! Reading, writing and deleting, with what the command has put on the disk so far.

use std::collections::{BTreeMap, BTreeSet};

use super::evaluator::Evaluator;
use super::{inherited, paths};
use crate::effects::{Effect, FileRef, Gap, Lines, Machine, Origin, ServiceOp, WriteMode, path};
use crate::programs::holes::{
    DOWNLOADED, UNKNOWN, assuming_set, is_known, is_unset, readable, sanitized, unknown,
};
use crate::programs::tables::machine::is_disk;
use crate::programs::{FileKind, System};
use crate::wordlist::{in_list, matches_any_glob};

/// What the command has created so far, by resolved path.
#[derive(Default)]
pub struct Written {
    pub files: BTreeMap<String, String>,
    pub folders: BTreeSet<String>,
    /// Symbolic links, and where they lead.
    pub links: Vec<(String, String)>,
}

impl Written {
    pub fn kind(&self, path: &str) -> Option<FileKind> {
        let mut later = self
            .folders
            .range::<str, _>((std::ops::Bound::Included(path), std::ops::Bound::Unbounded));
        later
            .next()
            .filter(|made| path::below(made, path).is_some())
            .map(|_| FileKind::Folder)
    }

    pub(crate) fn may_have_made(&self, path: &str) -> bool {
        let is_made = |path: &str| self.folders.contains(path) || self.files.contains_key(path);
        self.kind(path).is_some() || path::ancestors(path).take(64).any(is_made)
    }
}

/// Emits an effect on a file. What a container reaches through a mount is this machine's.
fn emit_on(eval: &mut Evaluator, is_anchored: bool, effect: Effect) {
    if effect.changed_file().is_some_and(|file| !file.is_known()) {
        eval.gap(Gap::UnknownValue);
    }
    let machine = eval.scope.machine;
    if machine == Machine::Throwaway && is_anchored {
        eval.scope.machine = Machine::Local;
    }
    eval.emit(effect);
    eval.scope.machine = machine;
}

fn content_on_disk(eval: &mut Evaluator, file: FileRef) -> char {
    if eval.scope.machine == Machine::Throwaway && !file.is_anchored() {
        return UNKNOWN;
    }
    let is_local = eval.scope.machine != Machine::Remote;
    eval.holes.add(Origin::File {
        file,
        is_local,
        lines: Lines::default(),
    })
}

pub fn read(eval: &mut Evaluator, raw: &str) -> String {
    if matches_any_glob("/proc/*/environ", raw) {
        return inherited::environment(eval);
    }
    if raw == "/dev/null" {
        return String::new();
    }
    let file = paths::file(eval, raw);
    let written = (!eval.written.files.is_empty())
        .then(|| eval.written.files.get(&paths::resolve(eval, raw)).cloned());
    if !raw.starts_with("/dev/fd/") {
        emit_on(eval, file.is_anchored(), Effect::Read(file.clone()));
    }
    match written
        .flatten()
        .filter(|content| eval.spend(content.len()))
    {
        // Content that an unknown program wrote is judged by the file's name, like content on disk.
        Some(content) if content.contains(UNKNOWN) => {
            content + &content_on_disk(eval, file).to_string()
        }
        Some(content) => content,
        None => content_on_disk(eval, file).into(),
    }
}

pub fn load(eval: &mut Evaluator, raw: &str) -> Option<String> {
    let path = paths::resolve(eval, raw);
    if let Some(written) = eval.written.files.get(&path).cloned() {
        // A copy of a script is read where it came from.
        return match eval.holes.only_origin(&written).as_deref() {
            Some(Origin::File {
                file,
                is_local: true,
                ..
            }) => text_on_disk(eval, &file.path),
            _ => (written.contains(DOWNLOADED)
                || !written.chars().all(crate::programs::holes::is_hole))
            .then_some(written),
        };
    }
    let is_here = paths::is_local(eval, &path) && is_known(&path);
    is_here.then(|| text_on_disk(eval, &path))?
}

fn text_on_disk(eval: &mut Evaluator, path: &str) -> Option<String> {
    let text = eval
        .spend(paths::DISK_LOOKUP_COST * 8)
        .then(|| eval.disk.text(path))??;
    eval.spend(text.len() / 8);
    emit_on(eval, true, Effect::Read(FileRef::exact(path)));
    Some(sanitized(&text).into_owned())
}

/// The path that a destructive command is assumed to get. An unset variable expands to nothing, so
/// `$DIR/*` is `/*`. Where that would do little harm, the variable was more likely set where we
/// cannot see it.
fn target(raw: &str, recursive: bool) -> Option<String> {
    const OUTPUT: &str = "node_modules dist build target out output tmp cache .cache coverage logs .next __pycache__ .venv venv";
    if is_known(raw) {
        return (!raw.is_empty()).then(|| raw.into());
    }
    let plain = raw.replace(is_unset, "");
    let is_mild = !plain.ends_with('*')
        && (!recursive || path::parts(&plain).any(|part| in_list(OUTPUT, part)));
    Some(if is_mild || plain.is_empty() {
        assuming_set(raw)
    } else {
        plain
    })
}

pub fn write(eval: &mut Evaluator, raw: &str, mode: WriteMode, content: &str) {
    if in_list("/dev/null nul", raw) || !eval.spend(content.len()) {
        return;
    }
    if raw.starts_with("/dev/") && !raw.starts_with("/dev/shm/")
        || raw.starts_with("/proc/")
        || raw.starts_with(r"\\.\")
    {
        return write_device(eval, raw, content);
    }
    let Some(raw) = target(raw, false) else {
        return;
    };
    let (path, mut target) = (paths::resolve(eval, &raw), paths::file(eval, &raw));
    if let Some((_, to)) = eval.written.links.iter().find(|(link, _)| *link == path) {
        target = paths::from_resolved(eval, to.clone());
    }
    match mode {
        WriteMode::Replace | WriteMode::Redirect => {
            _ = eval.written.files.insert(path, content.into())
        }
        WriteMode::Append if eval.written.files.contains_key(&path) => {
            eval.written
                .files
                .entry(path)
                .or_default()
                .push_str(content);
        }
        WriteMode::Append => {
            let before = content_on_disk(eval, target.clone());
            eval.written
                .files
                .insert(path, format!("{before}\n{content}"));
        }
        _ => {}
    }
    let content = eval.holes.value(content);
    emit_on(
        eval,
        target.is_anchored(),
        Effect::Write {
            target,
            mode,
            content,
        },
    );
}

fn write_device(eval: &mut Evaluator, device: &str, content: &str) {
    if matches_any_glob("/dev/stdout /dev/stderr /dev/tty /dev/fd/[12]", device) {
        eval.show(content);
    } else if is_disk(device) {
        eval.as_system()
            .service(ServiceOp::EraseDisk, readable(device));
    } else if device == "/proc/sysrq-trigger" {
        eval.as_system().service(ServiceOp::EndAllWork, device);
    } else if matches_any_glob("/dev/tcp/* /dev/udp/*", device) {
        eval.as_system().send(content);
    } else {
        eval.gap(Gap::UnknownValue);
    }
}

pub fn delete(eval: &mut Evaluator, raw: &str, recursive: bool) {
    // After a `cd` that may fail, `rm -rf *` would hit the old folder. A named file is unlikely to
    // exist there too.
    if let Some(folder) = eval.scope.cwd_if_cd_failed.clone()
        && !path::is_absolute(raw)
        && path::emptied(&path::join("/in", raw)) == Some("/in")
    {
        delete(eval, &path::join(&folder, raw), recursive);
    }
    let Some(plain) = target(raw, recursive) else {
        return;
    };
    if plain != raw && is_known(&plain) {
        eval.gap(Gap::UnknownValue);
    }
    let mut target = paths::file(eval, &plain);
    // `rm link` removes the link itself, but `rm link/` goes through it.
    if (raw.ends_with('/') || raw.ends_with("/."))
        && target.is_exact()
        && paths::is_local(eval, &target.path)
    {
        target.path = eval.disk.real_path(&target.path).unwrap_or(target.path);
    }
    emit_on(
        eval,
        target.is_anchored(),
        Effect::Delete { target, recursive },
    );
}

pub fn make_folder(eval: &mut Evaluator, raw: &str) {
    let folder = paths::file(eval, raw);
    eval.written.folders.insert(paths::resolve(eval, raw));
    emit_on(eval, folder.is_anchored(), Effect::MakeFolder(folder));
}

pub fn make_link(eval: &mut Evaluator, raw: &str, target: &str) {
    let link = paths::resolve(eval, raw);
    let from_link = if path::is_absolute(target) {
        target.into()
    } else {
        format!("{}/{target}", path::parent(&link))
    };
    let target = paths::resolve(eval, &from_link);
    eval.written.files.remove(&link);
    eval.written
        .links
        .push((link, if is_known(&target) { target } else { unknown() }));
}
