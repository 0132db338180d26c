//! The server's own plugins, whose scope bindings and variables Tenter shares.

use std::path::PathBuf;

use serde_json::Value;

use super::address::Address;
use super::fault::Fault;
use crate::environment::Environment;
use crate::files;

pub struct Plugin {
    /// Tenter's name for the agent that it plugs into.
    pub(super) label: &'static str,
    /// The server's name for it.
    pub integration: &'static str,
    prefix: Prefix,
    /// It binds the folder that the agent runs in, rather than the checkout around it.
    pub(crate) binds_folder: bool,
    /// It binds each session to the scope that it finds, even if that is the shared default.
    pub(super) pins_sessions: bool,
}

/// The prefix of one plugin's environment variables.
#[derive(Clone, Copy)]
struct Prefix {
    text: &'static str,
    /// The suffixes that name its server, strongest first.
    urls: &'static [&'static str],
}

impl Prefix {
    const fn python(text: &'static str) -> Self {
        let urls = &["SERVER_URL", "BASE_URL"];
        Self { text, urls }
    }

    const fn node(text: &'static str) -> Self {
        let urls = &["BASE_URL", "SERVER_URL", "ENDPOINT"];
        Self { text, urls }
    }

    fn variable(self, env: &Environment, suffix: &str) -> Option<String> {
        let value = env.var(&[self.text, suffix].concat())?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn server(self, env: &Environment) -> Option<String> {
        self.urls
            .iter()
            .find_map(|suffix| self.variable(env, suffix))
    }
}

static PLUGINS: [Plugin; 5] = [
    Plugin {
        label: "claude",
        integration: "claude-code",
        prefix: Prefix::python("POWERCONTEXT_CLAUDE_"),
        binds_folder: false,
        pins_sessions: false,
    },
    Plugin {
        label: "codex",
        integration: "codex",
        prefix: Prefix::python("POWERCONTEXT_CODEX_"),
        binds_folder: false,
        pins_sessions: true,
    },
    Plugin {
        label: "opencode",
        integration: "opencode",
        prefix: Prefix::node("POWERCONTEXT_OPENCODE_"),
        binds_folder: true,
        pins_sessions: true,
    },
    Plugin {
        label: "pi",
        integration: "pi",
        prefix: Prefix::node("POWERCONTEXT_PI_"),
        binds_folder: true,
        pins_sessions: false,
    },
    Plugin {
        label: "dsh",
        integration: "dsh",
        prefix: Prefix::node("POWERCONTEXT_DSH_"),
        binds_folder: true,
        pins_sessions: false,
    },
];

const SHARED_PREFIX: Prefix = Prefix::python("POWERCONTEXT_CLIENT_");
const CLIENT_FILE: &str = "POWERCONTEXT_CLIENT_CONFIG_FILE";

pub(crate) fn own(label: Option<&str>) -> Option<&'static Plugin> {
    PLUGINS.iter().find(|plugin| Some(plugin.label) == label)
}

/// All of them, the caller's own first.
pub(crate) fn in_order(label: Option<&str>) -> impl Iterator<Item = &'static Plugin> {
    let others = PLUGINS
        .iter()
        .filter(move |plugin| Some(plugin.label) != label);
    own(label).into_iter().chain(others)
}

/// The plugins' variables. Of several with one suffix, the caller's own wins, then the shared one.
pub(crate) struct Variables<'a> {
    env: &'a Environment,
    prefixes: Vec<Prefix>,
    /// The calling host's plugin, if it has one.
    own: Option<Prefix>,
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
            .find_map(|prefix| prefix.server(self.env))
    }

    /// Without the plugins that are set up for another server, whose token is not for this one.
    pub fn for_server(mut self, server: &Address) -> Self {
        let is_this = |url: String| Address::parse(&url).as_ref() == Ok(server);
        self.prefixes
            .retain(|prefix| prefix.server(self.env).is_none_or(is_this));
        self
    }

    pub fn text(&self, suffix: &str) -> Option<String> {
        self.find(suffix).map(|(_, value)| value)
    }

    /// Parses a variable. `expected` completes the error "it must be …".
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

    /// The token. Another host's plugin that names no server is skipped: its token may be for one
    /// in its own file.
    pub(super) fn token(&self) -> Option<String> {
        let may_give = |prefix: &&Prefix| {
            self.own
                .is_none_or(|own| [own.text, SHARED_PREFIX.text].contains(&prefix.text))
                || prefix.server(self.env).is_some()
        };
        ["AUTHORIZATION", "API_TOKEN"]
            .into_iter()
            .find_map(|suffix| {
                let mut givers = self.prefixes.iter().filter(may_give);
                givers.find_map(|prefix| prefix.variable(self.env, suffix))
            })
    }

    fn find(&self, suffix: &str) -> Option<(&'static str, String)> {
        let set = |prefix: &Prefix| Some((prefix.text, prefix.variable(self.env, suffix)?));
        self.prefixes.iter().find_map(set)
    }
}

pub(super) fn truth(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The plugins' settings file, if a variable names one.
pub(crate) fn named_client_file(env: &Environment) -> Option<PathBuf> {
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
    let hosts = hosts_in(file)?;
    let server = |plugin: &Plugin| hosts[plugin.integration]["server_url"].as_str();
    Ok(in_order(label).find_map(server).map(String::from))
}

/// Whether that file accepts plain HTTP to this very server.
pub(super) fn allows_http_in(
    file: Option<PathBuf>,
    label: Option<&str>,
    server: &Address,
) -> Result<bool, Fault> {
    let hosts = hosts_in(file)?;
    let is_this = |url: &str| Address::parse(url).as_ref() == Ok(server);
    let entry = in_order(label)
        .map(|plugin| &hosts[plugin.integration])
        .find(|entry| entry["server_url"].as_str().is_some_and(is_this));
    Ok(entry.is_some_and(|entry| entry["allow_insecure_http"] == true))
}

/// Null if there is no such file.
fn hosts_in(file: Option<PathBuf>) -> Result<Value, Fault> {
    let Some(file) = file else {
        return Ok(Value::Null);
    };
    let wrong =
        |why: &dyn std::fmt::Display| Fault::Misconfigured(format!("{}: {why}", file.display()));
    let Some(text) = files::read_text(&file, 256 << 10).map_err(|error| wrong(&error))? else {
        return Ok(Value::Null);
    };
    let saved: Value = serde_json::from_str(&text).map_err(|error| wrong(&error))?;
    if saved.get("version").is_some_and(|version| *version != 1) {
        return Err(wrong(&"Tenter reads only version 1 of this file"));
    }
    Ok(saved["hosts"].clone())
}
