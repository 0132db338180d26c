//! `tenter memory connect` and `disconnect`: the `[memory]` table of a settings file.

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::memory::address::Address;
use tenter_lib::memory::circuit_breaker::{CircuitBreaker, Step};
use tenter_lib::memory::client::Client;
use tenter_lib::memory::config::{Config, named_server};
use tenter_lib::memory::plugins;
use tenter_lib::memory::token::{self, Token};
use tenter_lib::project::SETTINGS_FILE;
use tenter_lib::settings::{self, USER_FILE};
use tenter_lib::text::without_bom;
use tenter_lib::world::World;
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::health::{self, Server};
use super::transfer;
use crate::cli::output::{self, say};

const USUAL_SERVER: &str = "http://127.0.0.1:8000";

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    /// Give the server's address. Without it, the server now in use is tried, and then port 8000 of this machine
    url: Option<String>,
    /// Read the token from standard input, and save it in a file that only you can read
    #[arg(long)]
    token_stdin: bool,
    /// Recall memories, but store no prompts on the server
    #[arg(long)]
    no_capture: bool,
    /// Store each prompt and have the server turn it into memories at once, which calls the server's model
    #[arg(long, conflicts_with = "no_capture")]
    flush: bool,
    /// Accept plain HTTP to another machine, where others can read prompts and the token
    #[arg(long)]
    allow_http: bool,
    /// Upload this project's local memories without asking
    #[arg(long)]
    upload: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Place {
    /// Change this project's settings instead of your own
    #[arg(long)]
    project: bool,
}

impl Place {
    fn file(&self, world: &World) -> Result<PathBuf> {
        Ok(if self.project {
            world
                .project()
                .context("not in a project")?
                .root
                .join(SETTINGS_FILE)
        } else {
            world.tenter_home()?.join(USER_FILE)
        })
    }
}

pub fn connect(args: &Args, world: &World) -> Result<()> {
    let file = args.place.file(world)?;
    let mut table = Table::read(file)?;
    let config = candidate(args, world)?;
    let server = Client::new(&config, health::TIMEOUT)
        .and_then(|client| Server::check(&client))
        .map_err(|fault| {
            let advice = health::advice(&fault, &config.server).unwrap_or_default();
            anyhow!("{} was not saved: {fault}\n{advice}", config.server)
        })?;

    if let Some(token) = config.token.as_ref().filter(|_| args.token_stdin) {
        let file = token::file(world, &config.server)?;
        files::write_atomic(
            &file,
            token.header().as_bytes(),
            Access::Private,
            Durability::Synced,
        )
        .with_context(|| format!("cannot write {}", file.display()))?;
    }
    table.set("server", config.server.to_string())?;
    table.entries()?.remove("enabled");
    table.entries()?.remove("allow_http");
    for (given, key, value) in [
        (args.no_capture, "capture", false),
        // Only what is captured can be flushed.
        (args.flush, "capture", true),
        (args.flush, "flush", true),
        (args.allow_http, "allow_http", true),
    ] {
        if given {
            table.set(key, value)?;
        }
    }
    table.save(&args.place, world)?;
    CircuitBreaker::of(world, &config.server).record(Step::Recall, None)?;

    say!(
        "Connected to PowerContext {} at {}.",
        server.version,
        config.server
    );
    say!("Saved in {}.", table.file.display());
    let in_effect = warn_if_not_in_effect(Some(&config.server), world);
    describe(in_effect.as_ref().unwrap_or(&config), &server);
    if let Some(in_effect) = in_effect {
        warn_of_overruled_options(args, &config, &in_effect);
        transfer::offer_upload(args.upload, world)?;
    } else if args.upload {
        bail!("nothing was uploaded, since this server is not the one in use here");
    }
    Ok(())
}

/// The settings as they will be, so that the check is of what is saved.
fn candidate(args: &Args, world: &World) -> Result<Config> {
    let mut settings = world.settings().memory.clone();
    // Consent to plain HTTP was for the server that is being replaced.
    settings.allow_http = Some(args.allow_http);
    if args.flush {
        (settings.capture, settings.flush) = (Some(true), Some(true));
    } else if args.no_capture {
        settings.capture = Some(false);
    }
    let url = match args.url.clone() {
        Some(url) => url,
        None => usual_server(world)?,
    };
    let given = args.token_stdin.then(token_from_stdin).transpose()?;
    Ok(Config::at(&url, given, &settings, world, None)?)
}

fn usual_server(world: &World) -> Result<String> {
    let known = match named_server(world, None)? {
        None => plugins::server_in(plugins::usual_client_file(&world.env), None)?,
        named => named,
    };
    Ok(known.unwrap_or_else(|| USUAL_SERVER.into()))
}

fn token_from_stdin() -> Result<Token> {
    let text = io::read_to_string(io::stdin().take(token::SIZE_LIMIT));
    Ok(Token::parse(&text.context("cannot read the token")?)?)
}

fn describe(config: &Config, server: &Server) {
    let stored = if config.capture {
        ", and stored there"
    } else {
        ""
    };
    say!(
        "What you type is sent to it for recall{stored}, unless it looks as if it holds a secret."
    );
    if let Some(caveat) = server.caveat(config) {
        say!("{caveat}");
    }
    say!();
    say!("To teach an agent the commands:  tenter memory skill ~/.claude/skills");
    say!(
        "For the server's other tools:    claude mcp add --transport http powercontext {}/mcp/",
        config.server
    );
}

pub fn disconnect(place: &Place, world: &World) -> Result<()> {
    let mut table = Table::read(place.file(world)?)?;
    let Some(saved) = table.entries()?.remove("server") else {
        bail!("{} names no memory server", table.file.display());
    };
    table.entries()?.remove("allow_http");
    table.save(place, world)?;
    // Your other projects may name the same server.
    if let Some(Ok(server)) = saved
        .as_str()
        .filter(|_| !place.project)
        .map(Address::parse)
    {
        match std::fs::remove_file(token::file(world, &server)?) {
            Err(error) if files::is_absent(&error) => {}
            removed => removed.context("cannot remove the token")?,
        }
    }
    say!(
        "Removed the server from {}. Its memories stay on it.",
        table.file.display()
    );
    warn_if_not_in_effect(None, world);
    Ok(())
}

/// Gives the settings as the hooks now read them, if they use the wanted server.
fn warn_if_not_in_effect(wanted: Option<&Address>, before: &World) -> Option<Config> {
    let world = World::at(before.env.clone(), before.cwd().map(String::from));
    match Config::of(&world, None) {
        _ if health::awaits_trust(&world) => output::warn(health::switched_off(&world)),
        Ok(Some(config)) if Some(&config.server) != wanted => output::warn(format!(
            "a POWERCONTEXT_* variable or another settings file names {}, which is used here",
            config.server
        )),
        Ok(None) if wanted.is_some() => output::warn(health::switched_off(&world)),
        Ok(config) => return config,
        Err(fault) => output::warn(fault),
    }
    None
}

fn warn_of_overruled_options(args: &Args, checked: &Config, in_effect: &Config) {
    let [given, used] = [checked, in_effect].map(|config| config.token.as_ref().map(Token::header));
    for (option, is_overruled) in [
        (
            "--flush",
            args.flush && !(in_effect.capture && in_effect.flush),
        ),
        ("--no-capture", args.no_capture && in_effect.capture),
        ("--token-stdin", args.token_stdin && given != used),
    ] {
        if is_overruled {
            output::warn(format!(
                "{option} is saved, but a variable or another settings file overrules it here"
            ));
        }
    }
}

/// A settings file whose `[memory]` table is being changed. All else in it stays as it is.
struct Table {
    file: PathBuf,
    original: String,
    document: DocumentMut,
}

impl Table {
    fn read(file: PathBuf) -> Result<Self> {
        settings::read_file(&file).map_err(|problem| anyhow!("{problem}"))?;
        let original = files::read_exact_text(&file, u64::MAX)?.unwrap_or_default();
        let document = without_bom(&original).parse()?;
        Ok(Self {
            file,
            original,
            document,
        })
    }

    fn entries(&mut self) -> Result<&mut dyn TableLike> {
        let table = self
            .document
            .entry("memory")
            .or_insert_with(toml_edit::table);
        table
            .as_table_like_mut()
            .context("`memory` must be a table")
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let slot = self.entries()?.entry(key).or_insert(Item::None);
        let mut value = value.into();
        if let Some(old) = slot.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *slot = value.into();
        Ok(())
    }

    fn save(&self, place: &Place, world: &World) -> Result<()> {
        let mut text = self.document.to_string();
        if self.original.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let mark = &self.original[..self.original.len() - without_bom(&self.original).len()];
        files::create_private_dir(world.tenter_home()?)?;
        let is_own_and_new = !place.project && self.file.symlink_metadata().is_err();
        let access = if is_own_and_new {
            Access::Private
        } else {
            Access::Users
        };
        files::write_atomic(
            &self.file,
            [mark, &text].concat().as_bytes(),
            access,
            Durability::Synced,
        )
        .with_context(|| format!("cannot write {}", self.file.display()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tenter_lib::environment::Environment;

    use super::*;

    #[test]
    fn with_nothing_set_the_server_is_looked_for_on_its_own_default_port() {
        let world = World::at(Environment::fixed(&[], Duration::ZERO), None);
        assert_eq!(usual_server(&world).unwrap(), "http://127.0.0.1:8000");
    }
}
