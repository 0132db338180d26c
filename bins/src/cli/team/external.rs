//! Entries that `tenter install` did not write: a plugin's, and an administrator's.

use std::path::{Path, PathBuf};

use tenter_lib::files;
use tenter_lib::host::managed;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use crate::cli::wiring::document::content_of;
use crate::cli::wiring::{Target, executables};

const PLUGIN: &str = "tenter@tenter";

#[derive(Default)]
pub struct ExternalHooks {
    /// The file that switches the plugin on.
    pub plugin: Option<PathBuf>,
    pub managed: Option<PathBuf>,
    pub obstacle: Option<&'static str>,
}

impl ExternalHooks {
    pub fn find(wiring: &Wiring, world: &World) -> Self {
        let users = Target::all(wiring, world, false).unwrap_or_default();
        let folder = users.first().and_then(|target| target.file.parent());
        let managed = managed::file_of(wiring.host.name);
        let managed = managed.filter(|file| starts_a_guard(&text_of(file)));
        let mut found = folder.map_or_else(Self::default, |it| plugin(wiring.host.name, it));
        if found.plugin.is_some() && is_off_in_project(wiring, world) {
            found.obstacle = Some("This project's settings switch Tenter's plugin off.");
        } else if found.plugin.is_some() && executables::installed_version(world).is_none() {
            let unproven = "The plugin has not installed its executables yet. Start a new session.";
            found.obstacle = found.obstacle.or(Some(unproven));
        }
        Self { managed, ..found }
    }

    /// A few words for each that was found.
    pub fn names(&self) -> Vec<String> {
        let plugin = self.plugin.iter().map(|_| "Tenter's plugin".into());
        let managed = self.managed.iter().map(|file| file.display().to_string());
        plugin.chain(managed).collect()
    }

    /// A line for each that was found.
    pub fn descriptions(&self) -> Vec<String> {
        let plugin = self
            .plugin
            .iter()
            .map(|file| ("Tenter's plugin is on", file));
        let managed = self
            .managed
            .iter()
            .map(|file| ("Managed entries are", file));
        let line = |(what, file): (_, &PathBuf)| format!("{what} in {}", file.display());
        plugin.chain(managed).map(line).collect()
    }
}

/// Whether a managed file has Tenter's entries, and the executables that they name are there.
fn starts_a_guard(text: &str) -> bool {
    let is_there = |word: &str| {
        let folder = word.split_once("pre-tool-use").map(|(folder, _)| folder);
        folder.is_some_and(|folder| {
            let folder = folder.replace(r"\\", r"\");
            executables::is_runnable(&executables::file_in(folder.as_ref(), "pre-tool-use"))
        })
    };
    managed::are_in(text) && text.split(['"', '\'']).any(is_there)
}

/// A project's private file ranks above its shared one.
fn is_off_in_project(wiring: &Wiring, world: &World) -> bool {
    let folder = match wiring.host.name {
        "claude" => ".claude",
        "copilot" => ".github/copilot",
        _ => return false,
    };
    let choice = |name| {
        let file = world.project()?.root.join(folder).join(name);
        content_of(&file)["enabledPlugins"][PLUGIN].as_bool()
    };
    choice("settings.local.json").or_else(|| choice("settings.json")) == Some(false)
}

/// Looks for Tenter's plugin. `folder` holds the host's user-level hook config.
fn plugin(host: &str, folder: &Path) -> ExternalHooks {
    let by_settings = |file: PathBuf| {
        let is_on = content_of(&file)["enabledPlugins"][PLUGIN] == true;
        (is_on.then_some(file), None)
    };
    let (plugin, obstacle) = match host {
        "claude" => by_settings(folder.join("settings.json")),
        "copilot" => by_settings(folder.with_file_name("settings.json")),
        "codex" => in_codex(folder.join("config.toml")),
        "gemini" => in_gemini(&folder.join("extensions")),
        _ => (None, None),
    };
    ExternalHooks {
        obstacle: obstacle.filter(|_| plugin.is_some()),
        plugin,
        managed: None,
    }
}

fn in_codex(file: PathBuf) -> (Option<PathBuf>, Option<&'static str>) {
    let config = tenter_lib::host::codex::read_config(&file).unwrap_or_default();
    let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
    let is_approved = states.any(|(key, state)| {
        key.starts_with(PLUGIN)
            && key.contains(":pre_tool_use:")
            && state["trusted_hash"].is_string()
            && state["enabled"] != false
    });
    (
        (config["plugins"][PLUGIN]["enabled"] == true).then_some(file),
        (!is_approved).then_some("The plugin's hooks are not trusted yet. Start `codex` and approve them in its hook review, or with /hooks."),
    )
}

fn in_gemini(extensions: &Path) -> (Option<PathBuf>, Option<&'static str>) {
    let choices = content_of(&extensions.join("extension-enablement.json"));
    let mut folders = choices["tenter"]["overrides"]
        .as_array()
        .into_iter()
        .flatten();
    let is_off_somewhere = folders.any(|it| it.as_str().is_some_and(|it| it.starts_with('!')));
    (
        Some(extensions.join("tenter")).filter(|folder| folder.join("hooks/hooks.json").is_file()),
        is_off_somewhere.then_some(
            "The extension is disabled for some folders. Run `gemini extensions enable tenter`.",
        ),
    )
}

fn text_of(file: &Path) -> String {
    let text = files::read_text(file, 1 << 20).ok().flatten();
    text.unwrap_or_default()
}
