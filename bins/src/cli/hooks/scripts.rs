//! Finds the hooks in the hosts' configs that are not Tenter's.

use std::path::PathBuf;

use serde_json::Value;
use tenter_lib::host::WIRINGS;
use tenter_lib::world::World;

use crate::cli::wiring::Target;
use crate::cli::wiring::document::content_of;
use crate::cli::wiring::entry::Lookalike;

/// The files that teams commit, beside those that `tenter install` writes.
const SHARED_FILES: [&str; 2] = [".claude/settings.json", ".qoder/settings.json"];
const COMMAND_KEYS: [&str; 6] = ["command", "bash", "exec", "powershell", "url", "prompt"];

pub struct Script {
    pub file: PathBuf,
    pub event: String,
    pub matcher: Option<String>,
    pub command: String,
}

pub fn find(world: &World) -> Vec<Script> {
    let mut scripts = Vec::new();
    for file in config_files(world) {
        let config = content_of(&file);
        // Each value, with the event and the matcher that it stands under.
        let mut pending = vec![(config.get("hooks").unwrap_or(&config), "", None)];
        while let Some((value, event, matcher)) = pending.pop() {
            let text = |key: &str| value[key].as_str().filter(|text| !text.is_empty());
            let (event, matcher) = (
                text("trigger").unwrap_or(event),
                text("matcher").or(matcher),
            );
            if let Some(command) = COMMAND_KEYS.into_iter().find_map(text) {
                let args = value["args"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str);
                scripts.extend(
                    (!event.is_empty() && Lookalike::of(value).is_none()).then(|| Script {
                        file: file.clone(),
                        event: event.into(),
                        matcher: matcher.map(String::from),
                        command: std::iter::once(command)
                            .chain(args)
                            .collect::<Vec<_>>()
                            .join(" "),
                    }),
                );
            } else if let Value::Array(items) = value {
                pending.extend(items.iter().rev().map(|item| (item, event, matcher)));
            } else if let Value::Object(fields) = value {
                for (key, inner) in fields.iter().rev() {
                    let names_event = event.is_empty() && inner.is_array();
                    pending.push((inner, if names_event { key } else { event }, matcher));
                }
            }
        }
    }
    scripts
}

fn config_files(world: &World) -> Vec<PathBuf> {
    let targets = WIRINGS
        .into_iter()
        .flat_map(|wiring| Target::both(wiring, world));
    let mut files: Vec<_> = targets.map(|target| target.file).collect();
    // A host that reads one file of a folder named `hooks` reads them all.
    let folders = files
        .iter()
        .filter_map(|file| file.parent())
        .filter(|folder| folder.ends_with("hooks"));
    let listed = folders
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .flatten();
    files.extend(listed.map(|entry| entry.path()).collect::<Vec<_>>());
    if let Some(project) = world.project() {
        files.extend(SHARED_FILES.map(|file| project.root.join(file)));
    }
    files.retain(|file| file.extension().is_some_and(|end| end == "json"));
    files.sort_unstable();
    files.dedup();
    files
}
