//! The memory server's configuration: the settings and the plugins' variables, joined and checked.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Map, Value};

use super::address::Address;
use super::fault::Fault;
use super::plugins::{self, Variables};
use super::token::Token;
use crate::settings::memory::MemorySettings;
use crate::world::World;

const DEADLINE_MS: u32 = 800;
/// Hosts are told to wait ten seconds for the hook.
const LONGEST_DEADLINE: Duration = Duration::from_secs(8);
/// Leaves room, in what a host lets through, for the other features' text.
const RECALL_BYTES: usize = 6000;
const FLUSH_CALLS: usize = 4;

pub struct Config {
    pub server: Address,
    pub token: Option<Token>,
    /// Used instead of the project's own.
    pub scope: Option<String>,
    pub capture: bool,
    pub capture_bytes: usize,
    pub flush: bool,
    pub flush_calls: usize,
    /// The longest that a prompt waits for memory, in all.
    pub deadline: Duration,
    /// For each request that a prompt waits for.
    pub request_timeout: Option<Duration>,
    pub recall_bytes: usize,
    /// Further fields of the recall request.
    pub recall_options: Map<String, Value>,
    /// Certificates to trust instead of the built-in ones.
    pub authorities: Option<String>,
}

impl Config {
    /// `None` when memory is off. `label` names the calling agent.
    pub fn of(world: &World, label: Option<&str>) -> Result<Option<Self>, Fault> {
        let settings = &world.settings().memory;
        if is_switched_off(world) {
            return Ok(None);
        }
        let server = named_server(world, label)?;
        // A setting that could not be read may be the one that keeps this project's prompts from
        // being sent.
        if let (Some(_), Some(problem)) = (&server, world.load_settings().problem_with("memory")) {
            return Err(Fault::Misconfigured(problem.to_string()));
        }
        server
            .map(|url| Self::at(&url, None, settings, world, label))
            .transpose()
    }

    /// The configuration for the server at `url`, instead of the configured one, with `token` if
    /// given.
    pub fn at(
        url: &str,
        token: Option<Token>,
        settings: &MemorySettings,
        world: &World,
        label: Option<&str>,
    ) -> Result<Self, Fault> {
        let server = Address::parse(url)?;
        let variables = Variables::of(&world.env, label).for_server(&server);
        let allows_http = variables
            .switch("ALLOW_INSECURE_HTTP")?
            .or(settings.allow_http);
        let saved_consent =
            || plugins::allows_http_in(plugins::named_client_file(&world.env), label, &server);
        if !server.secure && !server.is_loopback() && !allows_http.map_or_else(saved_consent, Ok)? {
            return Err(Fault::Misconfigured(format!(
                "{server} is not on this machine, so it needs https, or `tenter memory connect --allow-http`"
            )));
        }
        let own_deadline = settings.deadline_ms.unwrap_or(DEADLINE_MS);
        let own_deadline = within("deadline_ms", own_deadline as usize, 1..=8000)?;
        let deadline = duration(&variables, "HTTP_BUDGET")?
            .unwrap_or(Duration::from_millis(own_deadline as u64));
        let own_bytes = settings.recall_bytes.unwrap_or(RECALL_BYTES);
        let own_bytes = within("recall_bytes", own_bytes, 512..=32768)?;
        // What the settings turn off, no variable turns on.
        let unless_off = |own: Option<bool>, suffix, default| {
            let given = variables.switch(suffix)?.or(own).unwrap_or(default);
            Ok::<_, Fault>(given && own != Some(false))
        };
        Ok(Self {
            token: match token {
                None => Token::find(world, &variables, &server)?,
                given => given,
            },
            scope: variables
                .text("SCOPE_ID")
                .or_else(|| settings.scope.clone()),
            capture: unless_off(settings.capture, "CAPTURE_PROMPTS", true)?,
            capture_bytes: within("capture_bytes", settings.capture_bytes(), 0..=200_000)?,
            flush: unless_off(settings.flush, "FLUSH_ON_CAPTURE", false)?,
            flush_calls: number(&variables, "FLUSH_MAX_CALLS", 1..=16)?.unwrap_or(FLUSH_CALLS),
            deadline: deadline.min(LONGEST_DEADLINE),
            request_timeout: duration(&variables, "REQUEST_TIMEOUT")?,
            recall_bytes: number(&variables, "MAX_BYTES", 512..=32768)?.unwrap_or(own_bytes),
            recall_options: recall_options(&variables)?,
            authorities: world.env.var("SSL_CERT_FILE"),
            server,
        })
    }

    /// Whether the text must be kept from the server.
    pub fn is_secret(&self, text: &str, world: &World) -> bool {
        world.redactor().text(text) != text
            || self.token.as_ref().is_some_and(|token| token.is_in(text))
    }
}

/// Any value of `TENTER_MEMORY` but a true one switches memory off, so a typo sends nothing.
pub fn is_switched_off(world: &World) -> bool {
    let switch = world.env.var("TENTER_MEMORY");
    switch.is_some_and(|value| plugins::truth(&value) != Some(true))
        || world.settings().memory.enabled == Some(false)
}

/// The URL as it was written. The plugins' usual settings file is not read: memory would be
/// on without the user having asked Tenter for it.
pub fn named_server(world: &World, label: Option<&str>) -> Result<Option<String>, Fault> {
    let named = Variables::of(&world.env, label).server();
    match named.or_else(|| world.settings().memory.server.clone()) {
        None => plugins::server_in(plugins::named_client_file(&world.env), label),
        named => Ok(named),
    }
}

fn bounds(range: &RangeInclusive<usize>) -> String {
    format!("a whole number from {} to {}", range.start(), range.end())
}

fn within(key: &str, value: usize, range: RangeInclusive<usize>) -> Result<usize, Fault> {
    let wrong = || Fault::Misconfigured(format!("memory.{key} must be {}", bounds(&range)));
    range.contains(&value).then_some(value).ok_or_else(wrong)
}

fn number(
    variables: &Variables,
    suffix: &str,
    range: RangeInclusive<usize>,
) -> Result<Option<usize>, Fault> {
    variables.parsed(suffix, &bounds(&range), |text| {
        text.parse().ok().filter(|value| range.contains(value))
    })
}

/// Some plugins count in seconds and some in milliseconds.
fn duration(variables: &Variables, stem: &str) -> Result<Option<Duration>, Fault> {
    let in_unit = |unit: &str, per_second: f64| {
        variables.parsed(&[stem, unit].concat(), "a number above 0", |text| {
            let length = Duration::try_from_secs_f64(text.parse::<f64>().ok()? / per_second);
            length.ok().filter(|length| !length.is_zero())
        })
    };
    Ok(in_unit("_SECONDS", 1.0)?.or(in_unit("_MS", 1000.0)?))
}

fn recall_options(variables: &Variables) -> Result<Map<String, Value>, Fault> {
    let mut options = Map::new();
    if variables.switch("INCLUDE_CODE")? == Some(true) {
        options.insert("include_code".into(), true.into());
    }
    let object = |text: &str| serde_json::from_str(text).ok().filter(Value::is_object);
    if let Some(assembly) = variables.parsed("CONTEXT_ASSEMBLY", "a JSON object", object)? {
        options.insert("assembly".into(), assembly);
    }
    Ok(options)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::Environment;

    /// Nothing here opens a socket.
    fn config(url: &str, variable: (&str, &str)) -> Result<Config, Fault> {
        let home = tempfile::tempdir().unwrap();
        let variables = [("TENTER_HOME", home.path().to_str().unwrap()), variable];
        let world = World::at(Environment::fixed(&variables, Duration::ZERO), None);
        Config::at(url, None, &MemorySettings::default(), &world, None)
    }

    #[test]
    fn plain_http_to_another_machine_needs_consent() {
        let consent = |word| ("POWERCONTEXT_CLIENT_ALLOW_INSECURE_HTTP", word);
        assert!(config("http://example.com", consent("no")).is_err());
        assert!(config("http://example.com", consent("")).is_err());
        assert!(config("http://example.com", consent("yes")).is_ok());
        assert!(config("https://example.com", consent("no")).is_ok());
    }

    #[test]
    fn consent_in_the_plugins_file_is_for_its_own_server_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let named = (
            "POWERCONTEXT_CLIENT_CONFIG_FILE",
            file.path().to_str().unwrap(),
        );
        for (version, consent, url, is_taken) in [
            (1, true, "http://example.com", true),
            (1, true, "http://example.org", false),
            (1, false, "http://example.com", false),
            (2, true, "http://example.com", false),
        ] {
            let pi = serde_json::json!({ "server_url": "http://example.com/mcp", "allow_insecure_http": consent });
            let saved = serde_json::json!({ "version": version, "hosts": { "pi": pi } });
            std::fs::write(&file, saved.to_string()).unwrap();
            assert_eq!(config(url, named).is_ok(), is_taken, "{url} in {saved}");
        }
    }

    #[test]
    fn the_deadline_is_800_ms_and_no_variable_takes_it_past_the_hosts() {
        let deadline = |variable| {
            config("http://localhost:9", variable)
                .unwrap()
                .deadline
                .as_millis()
        };
        assert_eq!(deadline(("UNUSED", "")), 800);
        assert_eq!(deadline(("POWERCONTEXT_PI_HTTP_BUDGET_MS", "250")), 250);
        assert_eq!(
            deadline(("POWERCONTEXT_CODEX_HTTP_BUDGET_SECONDS", "60")),
            8000
        );
    }
}
