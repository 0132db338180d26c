//! A hook's few flags. None is refused: a hook must answer whatever it was started with.

use crate::host::{self, Entry, Host};

pub struct Arguments {
    pub host: &'static Host,
    /// Set by a flag, on hosts that run several files' entries.
    pub entry: Entry,
    pub wants_help: bool,
    pub not_understood: Vec<String>,
}

impl Arguments {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Self {
        let mut parsed = Self {
            host: host::DEFAULT,
            entry: Entry::User,
            wants_help: false,
            not_understood: Vec::new(),
        };
        while let Some(word) = words.next() {
            match word.as_str() {
                "--project" => parsed.entry = Entry::Project,
                "--imported" => parsed.entry = Entry::Imported,
                "--plugin" => parsed.entry = Entry::Plugin,
                "--managed" => parsed.entry = Entry::Managed,
                "--help" | "-h" | "--version" | "-V" => parsed.wants_help = true,
                "--host" => parsed.choose_host(&words.next().unwrap_or_default()),
                _ => match word.strip_prefix("--host=") {
                    Some(name) => parsed.choose_host(name),
                    None => parsed.not_understood.push(word),
                },
            }
        }
        parsed
    }

    fn choose_host(&mut self, name: &str) {
        match host::named(name) {
            Some(host) => self.host = host,
            None => self.not_understood.push(format!("--host {name}")),
        }
    }
}
