//! The server's own plugins, whose scope bindings and variables Tenter shares.

use std::path::PathBuf;

use serde_json::Value;

use super::address::Address;
use super::fault::Fault;
use crate::environment::Environment;
use crate::files;

pub struct Plugin {
    /// Tenter's name for the agent that it plugs into.
    label: &'static str,
    /// The server's name for it.
    pub integration: &'static str,
    prefix: &'static str,
    /// It binds the folder that the agent runs in, rather than the checkout around it.
    pub binds_folder: bool,
}

const fn plugin(
    label: &'static str,
    integration: &'static str,
    prefix: &'static str,
    binds_folder: bool,
) -> Plugin {
    Plugin {
        label,
        integration,
        prefix,
        binds_folder,
    }
}

static PLUGINS: [Plugin; 5] = [
    plugin("claude", "claude-code", "POWERCONTEXT_CLAUDE_", false),
    plugin("codex", "codex", "POWERCONTEXT_CODEX_", false),
    plugin("opencode", "opencode", "POWERCONTEXT_OPENCODE_", true),
    plugin("pi", "pi", "POWERCONTEXT_PI_", true),
    plugin("dsh", "dsh", "POWERCONTEXT_DSH_", true),
];

const SHARED_PREFIX: &str = "POWERCONTEXT_CLIENT_";
const CLIENT_FILE: &str = "POWERCONTEXT_CLIENT_CONFIG_FILE";

pub fn own(label: Option<&str>) -> Option<&'static Plugin> {
    PLUGINS.iter().find(|plugin| Some(plugin.label) == label)
}

/// All of them, the caller's own first.
pub fn in_order(label: Option<&str>) -> impl Iterator<Item = &'static Plugin> {
    let others = PLUGINS
        .iter()
        .filter(move |plugin| Some(plugin.label) != label);
    own(label).into_iter().chain(others)
}

/// The plugins' variables. Of several with one suffix, the caller's own wins, then the shared one.
pub struct Variables<'a> {
    env: &'a Environment,
    prefixes: Vec<&'static str>,
    /// The calling host's plugin, if it has one.
    own: Option<&'static str>,
}

impl<'a> Variables<'a> {
    pub fn of(env: &'a Environment, label: Option<&str>) -> Self {
        let mut prefixes: Vec<_> = in_order(label).map(|plugin| plugin.prefix).collect();
        prefixes.insert(own(label).is_some().into(), SHARED_PREFIX);
        let own = own(label).map(|plugin| plugin.prefix);
        Self { env, prefixes, own }
    }

    pub fn server(&self) -> Option<String> {
        self.prefixes
            .iter()
            .find_map(|prefix| server_of(self.env, prefix))
    }

    /// Without the plugins that are set up for another server, whose token is not for this one.
    pub fn for_server(mut self, server: &Address) -> Self {
        let is_this = |url: String| Address::parse(&url).as_ref() == Ok(server);
        self.prefixes
            .retain(|prefix| server_of(self.env, prefix).is_none_or(is_this));
        self
    }

    pub fn text(&self, suffix: &str) -> Option<String> {
        self.find(suffix).map(|(_, value)| value)
    }

    /// `expected` completes "it must be".
    pub fn parsed<T>(
        &self,
        suffix: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        let Some((prefix, value)) = self.find(suffix) else {
            return Ok(None);
        };
        let wrong = || Fault::Misconfigured(format!("{prefix}{suffix} must be {expected}"));
        parse(&value).map(Some).ok_or_else(wrong)
    }

    pub fn switch(&self, suffix: &str) -> Result<Option<bool>, Fault> {
        self.parsed(suffix, "true or false", truth)
    }

    fn find(&self, suffix: &str) -> Option<(&'static str, String)> {
        let set = |&prefix| Some((prefix, variable(self.env, prefix, suffix)?));
        // Another host's plugin that names no server here may hold a token for one in its own file.
        let may_give = |prefix: &&&'static str| {
            suffix != "AUTHORIZATION"
                || self.own.is_none_or(|own| **prefix == own)
                || server_of(self.env, prefix).is_some()
        };
        self.prefixes.iter().filter(may_give).find_map(set)
    }
}

pub(super) fn truth(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn variable(env: &Environment, prefix: &str, suffix: &str) -> Option<String> {
    let value = env.var(&[prefix, suffix].concat())?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn server_of(env: &Environment, prefix: &str) -> Option<String> {
    variable(env, prefix, "SERVER_URL").or_else(|| variable(env, prefix, "BASE_URL"))
}

/// The plugins' settings file, if a variable names one.
pub fn named_client_file(env: &Environment) -> Option<PathBuf> {
    let name = env.var(CLIENT_FILE)?;
    match name.strip_prefix("~/") {
        Some(rest) => Some(env.user_home()?.join(rest)),
        None => Some(name.into()),
    }
}

pub fn usual_client_file(env: &Environment) -> Option<PathBuf> {
    Some(env.user_home()?.join(".config/powercontext/clients.json"))
}

/// The server in the plugins' settings file.
pub fn server_in(file: Option<PathBuf>, label: Option<&str>) -> Result<Option<String>, Fault> {
    let Some(file) = file else {
        return Ok(None);
    };
    let wrong =
        |why: &dyn std::fmt::Display| Fault::Misconfigured(format!("{}: {why}", file.display()));
    let Some(text) = files::read_text(&file, 256 << 10).map_err(|error| wrong(&error))? else {
        return Ok(None);
    };
    let saved: Value = serde_json::from_str(&text).map_err(|error| wrong(&error))?;
    let server = |plugin: &Plugin| saved["hosts"][plugin.integration]["server_url"].as_str();
    Ok(in_order(label).find_map(server).map(String::from))
}
