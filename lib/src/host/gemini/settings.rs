//! Reads Gemini CLI's own files, to tell whether it will run hooks here.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{SETTINGS, home};
use crate::event::EventKind;
use crate::host::managed;
use crate::host::wiring::Wired;

pub fn obstacles(wired: &Wired) -> Vec<String> {
    let mut found = Vec::from_iter(switched_off(wired.file, wired.config));
    for file in machines_settings(wired) {
        found.extend(switched_off(&file, &(wired.read)(&file)));
    }
    if !wired.entries.is_empty() || wired.has_managed || wired.has_plugin {
        // An extension's hooks run in any folder.
        found.extend(untrusted_folder(wired).filter(|_| !wired.has_plugin));
        found.extend(container_sandbox(wired));
    }
    found
}

/// The machine's settings and its defaults. Gemini joins their `disabled` lists with the user's.
fn machines_settings(wired: &Wired) -> Vec<PathBuf> {
    let moved = |name| wired.env.var(name).map(PathBuf::from);
    let settings = moved("GEMINI_CLI_SYSTEM_SETTINGS_PATH").or_else(|| managed::file_of("gemini"));
    let defaults = moved("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .or_else(|| Some(settings.as_ref()?.with_file_name("system-defaults.json")));
    settings.into_iter().chain(defaults).collect()
}

fn switched_off(file: &Path, settings: &Value) -> Option<String> {
    let (switches, file) = (&settings["hooksConfig"], file.display());
    if switches["enabled"] == false {
        return Some(format!(
            "`hooksConfig.enabled` is false in {file}, so no hook runs. Remove that key."
        ));
    }
    // An entry without a name, as the first release wrote them, is listed by its command.
    let is_ours = |listed: &Value| {
        let name = listed.as_str().unwrap_or_default();
        let names_a_hook = |kind: &EventKind| name.contains(kind.name());
        (name.starts_with("tenter-") || name.contains("--host gemini"))
            && EventKind::ALL.iter().any(names_a_hook)
    };
    switches["disabled"].as_array()?.iter().any(is_ours).then(|| {
        format!(
            "`hooksConfig.disabled` in {file} lists some of the hooks. Enable them with /hooks in `gemini`, or take them out of that list."
        )
    })
}

/// The value at `pointer` in the first of `files` that sets it.
fn setting(wired: &Wired, files: &[Option<PathBuf>], pointer: &str) -> Value {
    let mut files = files.iter().flatten();
    let value = files.find_map(|file| (wired.read)(file).pointer(pointer).cloned());
    value.unwrap_or_default()
}

fn users_settings(wired: &Wired) -> Option<PathBuf> {
    Some(home(wired.env)?.join(SETTINGS))
}

/// In an untrusted folder not even the user's own hooks run.
fn untrusted_folder(wired: &Wired) -> Option<String> {
    let variable = |name| wired.env.var(name).unwrap_or_default();
    let files = [managed::file_of("gemini"), users_settings(wired)];
    let is_trusted = match variable("GEMINI_CLI_TRUST_WORKSPACE").as_str() {
        _ if variable("GEMINI_RESTRICTED_MODE") == "true" => false,
        "true" => true,
        "false" => false,
        _ => setting(wired, &files, "/security/folderTrust/enabled") == false || is_listed(wired),
    };
    (!is_trusted).then(|| {
        format!(
            "Gemini runs no hook in a folder that you have not trusted, and {} is such a folder. Start `gemini` in your project and trust it.",
            wired.here.display()
        )
    })
}

/// The longest path in the list that covers the folder decides.
fn is_listed(wired: &Wired) -> bool {
    let list = wired.env.var("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let list = list
        .map(PathBuf::from)
        .or_else(|| Some(home(wired.env)?.join(".gemini/trustedFolders.json")));
    let rules = list.map(|file| (wired.read)(&file)).unwrap_or_default();
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let covers = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        let parent = path.parent().filter(|_| *level == "TRUST_PARENT");
        real(wired.here).starts_with(real(parent.unwrap_or(path)))
    };
    let rules = rules.as_object().into_iter().flatten().filter(covers);
    rules
        .max_by_key(|(path, _)| path.len())
        .is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

/// The host leaves `hooks` out of the settings that it gives to a container.
fn container_sandbox(wired: &Wired) -> Option<String> {
    let projects = Some(wired.here.join(SETTINGS));
    let files = [managed::file_of("gemini"), projects, users_settings(wired)];
    let chosen = wired.env.var("GEMINI_SANDBOX").unwrap_or_else(|| {
        let value = setting(wired, &files, "/tools/sandbox");
        let is_on = value == true || value["enabled"] == true;
        let command = value
            .as_str()
            .or(value["command"].as_str().filter(|_| is_on));
        command.map_or(is_on.to_string(), String::from)
    });
    let is_container = match chosen.trim().to_lowercase().as_str() {
        // There it chooses `sandbox-exec`.
        "true" | "1" => !cfg!(target_os = "macos"),
        command => ["docker", "podman", "runsc"].contains(&command),
    };
    is_container.then(|| {
        "Gemini's container sandbox is on (`tools.sandbox` or GEMINI_SANDBOX), and inside it only the entries of `tenter install --team` run. They need Tenter in the sandbox's image.".into()
    })
}
