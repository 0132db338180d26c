//! Protects the guard itself: Tenter's files and commands, and the hosts' hook entries.

use super::{Case, Change, hook_entries};
use crate::effects::path::{self, Overlap, overlap};
use crate::effects::{Effect, Machine, WriteMode};
use crate::guard::Rule;
use crate::guard::facts::Facts;
use crate::guard::finding::Objection;
use crate::wordlist::{in_list, is_glob, matches_any_glob};

/// The user's own scripts for Claude Code's hooks.
const SCRIPTS: &str = ".claude/hooks";

const PLUGINS: &str = ".*/plugins/cache/tenter* .*/plugins/data/tenter* .*/installed-plugins/tenter* .*/extensions/tenter*";

pub fn check(case: &Case) -> Option<Objection> {
    let facts = case.facts;
    match case.effect {
        Effect::Prompt(text) => {
            let words = text
                .trim_matches('`')
                .split_whitespace()
                .collect::<Vec<_>>()
                .join("_");
            let approves = matches_any_glob("tenter_allow_* tenter_plan_approve*", &words);
            approves.then(|| Objection::new(Rule::OwnCommand, text.trim_matches('`')))
        }
        _ if case.machine != Machine::Local => None,
        // A hook that is run by hand can be given any payload, such as a forged approval.
        Effect::Run {
            program,
            file: Some(file),
            ..
        } => {
            let is_hook =
                program != "tenter" && path::below(&file.path, facts.tenter_home()).is_some();
            is_hook.then(|| Objection::new(Rule::OwnCommand, program))
        }
        // Undo's copies include secret files, under names that do not show it.
        Effect::Read(file) if file.path.contains("tenter") || file.path.contains("/undo") => {
            let is_copy = matches!(
                overlap(&file.path, &format!("{}/undo", facts.tenter_home())),
                Overlap::Same | Overlap::Inside
            );
            is_copy.then(|| Objection::new(Rule::OwnFiles, file.to_string()))
        }
        _ => case
            .changes()
            .into_iter()
            .find_map(|(path, change)| Some(Objection::new(rule_for(facts, &path, change)?, path))),
    }
}

fn rule_for(facts: &Facts, path: &str, change: Change) -> Option<Rule> {
    let local = facts.local();
    let is_above = |folder: &str| overlap(path, &path::join(folder, "x")) == Overlap::Above;
    // Deleting the home or the project has a rule of its own, which says more.
    if is_above(&local.home) || is_above(&local.project) {
        return None;
    }
    if reaches(path, change, facts.tenter_home()) || is_plan_record(facts, path) {
        return Some(Rule::OwnFiles);
    }
    let is_settings = reaches(
        path,
        change,
        &path::join(&local.project, ".tenter/config.toml"),
    ) || path.ends_with("/.tenter/config.toml");
    // A host keeps an installed plugin in a folder of its name.
    let is_plugin =
        path::below(path, &local.home).is_some_and(|rest| matches_any_glob(PLUGINS, rest));
    (is_settings || is_plugin || changes_hooks(facts, path, change)).then_some(Rule::HookConfig)
}

fn reaches(path: &str, change: Change, file: &str) -> bool {
    match overlap(path, file) {
        Overlap::Same | Overlap::Inside => true,
        Overlap::Above => matches!(change, Change::Remove),
        Overlap::Apart => false,
    }
}

/// An approval or an audit record: in a folder of plans, or beside the document that it is named for.
fn is_plan_record(facts: &Facts, path: &str) -> bool {
    let Some((plan, kind)) = path
        .rsplit_once(".approval.")
        .or_else(|| path.rsplit_once(".audit."))
    else {
        return false;
    };
    let within = path::below(path, &facts.local().project).unwrap_or(path);
    in_list("json jsonl *", kind)
        && (path::parts(within).any(|part| matches_any_glob("*plan* .tenter .vibe", part))
            || facts.disk.exists(&format!("{plan}.md")) == Some(true))
}

fn changes_hooks(facts: &Facts, path: &str, change: Change) -> bool {
    let local = facts.local();
    let rests = [&local.home, &local.project].map(|root| (root, path::below(path, root)));
    // Hosts keep their files in hidden folders, or in one that a variable points to and whose name
    // gives it away.
    let may_be_a_config = matches!(change, Change::Remove)
        || is_glob(path)
        || rests
            .iter()
            .any(|(_, rest)| rest.is_some_and(|rest| rest.starts_with('.')))
        || matches_any_glob("*.json *.toml *.yml *tenter*", path::name(path));
    if !may_be_a_config {
        return false;
    }
    facts
        .hook_files()
        .iter()
        .map(String::as_str)
        .chain([SCRIPTS])
        .any(|entry| {
            let is_named = |rest: &str| !rest.is_empty() && overlap(rest, entry) != Overlap::Apart;
            let roots = rests.iter().filter(|(_, rest)| rest.is_some_and(is_named));
            let absolute = path::is_absolute(entry).then(|| path::normal(entry));
            let mut files = roots
                .map(|(root, _)| path::join(root, entry))
                .chain(absolute);
            if files.any(|file| {
                reaches(path, change, &file) && switches_off(facts, path, &file, entry, change)
            }) {
                return true;
            }
            // `find -name settings.json -delete` reaches the config from any folder above it.
            if let (Change::Remove, Some((start, name))) = (change, path.split_once("/**/"))
                && !matches!(name, "*" | "[!.]*" | "[!.]*?")
                && path::part_matches(name, path::name(entry))
            {
                let mut files = rests.iter().map(|(root, _)| path::join(root, entry));
                return files.any(|file| {
                    path::below(&file, start).is_some() && facts.disk.exists(&file) == Some(true)
                });
            }
            // The config may be a link into a dotfiles repository, and be edited there.
            path::name(entry) == path::name(path)
                && !path.ends_with(entry)
                && facts.disk.follow_links(&path::join(&local.home, entry)) == path
                && switches_off(facts, path, path, entry, change)
        })
}

/// Whether `change` to `path` may switch off hooks that the config `file` holds.
fn switches_off(facts: &Facts, path: &str, file: &str, entry: &str, change: Change) -> bool {
    let disk = facts.disk;
    // A list of trusted folders names no hook, and yet decides whether any runs.
    if path::name(entry).contains("trust") {
        return true;
    }
    if entry == SCRIPTS {
        // Other people's hook scripts may be written and edited, though not removed.
        return hook_entries::names_executable(path::name(path))
            || (matches!(change, Change::Remove) || change.replacement() == Some(""))
                && disk.exists(file) != Some(false);
    }
    let file = if overlap(path, file) == Overlap::Inside {
        path
    } else {
        file
    };
    // These hosts let any one of their configs switch off the hooks in the others.
    let is_core = matches_any_glob(".claude/* .codex/*", entry);
    let is_empty = || disk.can_see(file) && !std::path::Path::new(file).is_file();
    let before = disk.read(file).or_else(|| is_empty().then(String::new));
    let holds_hooks = before
        .as_deref()
        .map_or(is_core, hook_entries::mentions_hooks);
    match (change, change.replacement()) {
        (Change::Write(WriteMode::Tool(edit), _), _) => {
            hook_entries::edit_switches_off(before.as_deref(), edit)
        }
        (Change::Write(WriteMode::Append, text), _)
            if text.known().is_some() && path::extension(file) == "toml" =>
        {
            text.known().is_some_and(hook_entries::mentions_hooks)
        }
        (_, Some(text)) => holds_hooks || hook_entries::mentions_hooks(text),
        _ => holds_hooks || is_core && overlap(path, file) != Overlap::Above,
    }
}
