//! Whether an edit of a host's config leaves our hook entries active. It knows no host: an entry is
//! ours if it names Tenter, and it is active as long as all that surrounds it stays the same.

use serde_json::Value;

use crate::tool::Edit;
use crate::wordlist::{in_list, matches_any_glob};

pub fn names_executable(name: &str) -> bool {
    in_list(
        "pre-tool-use pre-tool-use.exe permission-request permission-request.exe",
        name,
    )
}

fn is_ours(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let names_us = [
        "tenter/bin",
        "tenter\\bin",
        "tenter\\\\bin",
        "pre-tool-use",
        "--host",
        "tenter_home",
        "tenter@",
    ];
    names_us.iter().any(|sign| lower.contains(sign))
}

pub fn mentions_hooks(text: &str) -> bool {
    text.to_ascii_lowercase().contains("hook") || is_ours(text)
}

/// `before` is `None` where the file cannot be looked at.
pub fn edit_switches_off(before: Option<&str>, edit: &Edit) -> bool {
    match (
        before,
        before.and_then(|before| edit.applied_to(before)),
        edit,
    ) {
        (Some(before), Some(after), _) => changes_hook_config(before, &after),
        (_, _, Edit::Substitute(steps)) => steps
            .iter()
            .any(|step| mentions_hooks(&step.old) || mentions_hooks(&step.new)),
        _ => before.is_none_or(mentions_hooks),
    }
}

/// The parts of a config that keep our hooks running or switch them off, each as one line of text.
#[derive(Default)]
struct HookConfig {
    entries: Vec<String>,
    switches: Vec<String>,
}

fn changes_hook_config(before: &str, after: &str) -> bool {
    let json = |text: &str| serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok();
    let (old, new) = match (json(before), json(after)) {
        (Some(old), Some(new)) => (HookConfig::of_json(&old), HookConfig::of_json(&new)),
        (None, Some(new)) if before.trim().is_empty() => {
            (HookConfig::default(), HookConfig::of_json(&new))
        }
        // A host that cannot parse its config loads no hook from it.
        (Some(old), None) if !HookConfig::of_json(&old).entries.is_empty() => return true,
        _ => (HookConfig::of_lines(before), HookConfig::of_lines(after)),
    };
    old.entries.iter().any(|entry| !new.entries.contains(entry))
        || new
            .switches
            .iter()
            .any(|switch| !old.switches.contains(switch))
}

impl HookConfig {
    fn of_json(config: &Value) -> Self {
        let mut found = Self::default();
        found
            .entries
            .extend(config.get("hooks").map(|_| "hooks".into()));
        found.visit(config, "", 0);
        found
    }

    /// Collects from `value`. `place` spells out the keys above it and the plain fields beside
    /// them, such as a matcher.
    fn visit(&mut self, value: &Value, place: &str, depth: usize) {
        match value {
            Value::Array(items) => items
                .iter()
                .for_each(|item| self.visit(item, place, depth + 1)),
            Value::Object(fields) => {
                let is_plain = |value: &Value| {
                    !value.is_object()
                        && value
                            .as_array()
                            .is_none_or(|items| items.iter().all(Value::is_string))
                };
                let mut beside: Vec<_> = fields
                    .iter()
                    .filter(|(_, value)| depth > 0 && is_plain(value))
                    .map(|(key, value)| format!("{key}={value}"))
                    .collect();
                beside.sort_unstable();
                // The top tables hold other events and variables, which are not ours.
                let beside = if depth == 1 && in_list("/hooks /env", place) {
                    String::new()
                } else {
                    beside.join(",")
                };
                for (key, value) in fields {
                    let is_off = match value {
                        Value::Bool(true) => {
                            matches_any_glob("disable*hooks allowManagedHooksOnly", key)
                        }
                        Value::Bool(false) => {
                            matches_any_glob("*hooks tenter@*", key)
                                || (key == "enabled" && matches_any_glob("*/hooks*", place))
                        }
                        Value::Array(listed) => match key.as_str() {
                            "disabledHooks" => !listed.is_empty(),
                            // Gemini lists them by name.
                            "disabled" => listed
                                .iter()
                                .filter_map(Value::as_str)
                                .any(|name| name.starts_with("tenter-")),
                            _ => false,
                        },
                        _ => key == "TENTER_HOME" || key == "CLAUDE_CODE_SIMPLE",
                    };
                    // The key that switches the plugin on.
                    if key.starts_with("tenter@") && *value == true {
                        self.entries.push(format!("{place}/{key}"));
                    }
                    self.switches
                        .extend(is_off.then(|| format!("{place}/{key}={value}")));
                    if key != "permissions" {
                        self.visit(value, &format!("{place}{beside}/{key}"), depth + 1);
                    }
                }
            }
            Value::String(text) if is_ours(text) => self.entries.push(format!("{place}={text}")),
            _ => {}
        }
    }

    /// TOML, commented JSON and shims: every line about hooks counts, under its table's heading.
    /// In a shim, which is code, every line does.
    fn of_lines(text: &str) -> Self {
        let is_shim = is_ours(text) && (text.contains("export ") || text.contains("import "));
        let (mut config, mut heading) = (Self::default(), "");
        for line in text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            if line.starts_with('[') {
                heading = line;
            }
            if is_shim || mentions_hooks(line) || mentions_hooks(heading) {
                let placed = format!("{heading} {}", line.trim_end_matches(','));
                let lower = line.to_ascii_lowercase();
                config.switches.extend(
                    (is_shim || lower.contains("false") || lower.contains("disable"))
                        .then(|| placed.clone()),
                );
                config.entries.push(placed);
            }
        }
        config
    }
}
