//! Reads Claude Code's own files, for its release and for settings that keep hooks from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::HOST;
use crate::environment::Environment;
use crate::files;
use crate::host::portable::RUN_HOOK;
use crate::host::switches::{DISABLE_ALL, switched_off};
use crate::host::wiring::Wired;
use crate::host::{duplicate_hooks, managed};

pub const MANAGED_DIR: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};
const BARE: &str = "CLAUDE_CODE_SIMPLE";
const MANAGED_ONLY: &str = "allowManagedHooksOnly";
const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";
const FIRST_WITH_SKILL_COMMANDS: [u32; 3] = [2, 1, 332];

pub fn config_dir(env: &Environment) -> Option<PathBuf> {
    env.var("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(env.user_home()?.join(".claude")))
}

/// Whether the release that the user last opened has `PreSkillShellCommand`. With none on record,
/// yes.
pub fn knows_skill_commands(env: &Environment) -> bool {
    let folder = env
        .var("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| env.user_home());
    let state = folder
        .map(|folder| read_state(&folder.join(".claude.json")))
        .unwrap_or_default();
    state["lastReleaseNotesSeen"]
        .as_str()
        .is_none_or(|release| {
            let numbers = release
                .split(['.', '-'])
                .map_while(|part| part.parse::<u32>().ok());
            numbers.ge(FIRST_WITH_SKILL_COMMANDS)
        })
}

pub fn obstacles(wired: &Wired) -> Vec<String> {
    let mut found = Vec::from_iter(switched_off(wired.file, wired.config, DISABLE_ALL));
    // Also check the files of the same level that `tenter install` does not write.
    found.extend(match wired.project {
        Some(root) => in_other_file(
            &root.join(".claude").join("settings.json"),
            &[DISABLE_ALL],
            wired.read,
        ),
        None => in_managed_files(Path::new(MANAGED_DIR), wired.read),
    });
    // These restrictions do not apply to plugins or to managed entries.
    found.retain(|obstacle| {
        let is_plugins_only = obstacle.contains(PLUGINS_ONLY);
        !(wired.has_plugin && is_plugins_only
            || wired.has_managed && (is_plugins_only || obstacle.contains(MANAGED_ONLY)))
    });
    let is_bare = |value: &str| ["1", "true"].contains(&value);
    let in_settings = wired.config["env"][BARE].as_str();
    if in_settings.is_some_and(is_bare) || wired.env.var(BARE).is_some_and(|it| is_bare(&it)) {
        found.push(format!(
            "{BARE} is set, which is the same as `--bare`: no hook runs. Unset it."
        ));
    }
    found
}

/// The obstacles in the administrator's files, the only place where the managed-only and
/// plugins-only switches count.
fn in_managed_files(folder: &Path, read: fn(&Path) -> Value) -> Vec<String> {
    let listed = folder
        .join("managed-settings.d")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<_> = listed
        .map(|entry| entry.path())
        .filter(|file| {
            file.extension()
                .is_some_and(|extension| extension == "json")
        })
        .chain([folder.join("managed-settings.json")])
        .collect();
    files.sort_unstable();
    files
        .iter()
        .flat_map(|file| {
            let switches = in_other_file(file, &[DISABLE_ALL, MANAGED_ONLY], read);
            switches.into_iter().chain(plugins_only(file, &read(file)))
        })
        .collect()
}

/// The setting lists what is locked to plugins. Any other value but `false` locks everything.
fn plugins_only(file: &Path, config: &Value) -> Option<String> {
    let locks_hooks = match &config[PLUGINS_ONLY] {
        Value::Null | Value::Bool(false) => false,
        Value::Array(locked) => locked.iter().any(|it| it == "hooks"),
        _ => true,
    };
    locks_hooks.then(|| {
        format!(
            "\"{PLUGINS_ONLY}\" in {} stops a user's and a project's hooks. Install Tenter's plugin, or have your administrator deploy what `tenter install --managed` prints.",
            file.display()
        )
    })
}

fn in_other_file(file: &Path, switches: &[&str], read: fn(&Path) -> Value) -> Vec<String> {
    let config = read(file);
    let hooks = config["hooks"].to_string();
    // Committed and managed entries are meant to stand beside the user's.
    let is_meant = hooks.contains(RUN_HOOK) || managed::are_in(&hooks);
    let duplicates = (!is_meant && duplicate_hooks::names_host(&hooks, HOST.name)).then(|| {
        format!(
            "{} holds duplicate entries for Tenter. Remove them by hand.",
            file.display()
        )
    });
    switches
        .iter()
        .filter_map(|key| switched_off(file, &config, key))
        .chain(duplicates)
        .collect()
}

/// Reads the host's state file, which keeps every project's history and so can be large.
fn read_state(file: &Path) -> Value {
    let text = files::read_text(file, 64 << 20).ok().flatten();
    serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_managed_drop_in_can_switch_hooks_off() {
        let managed = tempfile::tempdir().unwrap();
        let drop_ins = managed.path().join("managed-settings.d");
        std::fs::create_dir(&drop_ins).unwrap();
        for name in ["10-hooks.json", "old.json.bak"] {
            std::fs::write(drop_ins.join(name), r#"{"allowManagedHooksOnly": true}"#).unwrap();
        }
        let found = in_managed_files(managed.path(), read_state);
        assert!(
            matches!(&found[..], [one] if one.contains("10-hooks.json")),
            "{found:?}"
        );
    }

    #[test]
    fn only_a_lock_that_covers_hooks_is_an_obstacle() {
        for (value, locks) in [
            ("true", true),
            (r#"["skills", "hooks"]"#, true),
            (r#""yes""#, true),
            (r#"["skills"]"#, false),
            ("false", false),
        ] {
            let managed = tempfile::tempdir().unwrap();
            let text = format!(r#"{{"{PLUGINS_ONLY}": {value}}}"#);
            std::fs::write(managed.path().join("managed-settings.json"), text).unwrap();
            let found = in_managed_files(managed.path(), read_state);
            assert_eq!(found.len(), usize::from(locks), "{value}");
        }
    }
}
