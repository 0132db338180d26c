//! `package.json` files, and the packages of a workspace.

use serde_json::Value;

use crate::effects::path;
use crate::programs::System;
use crate::programs::holes::sanitized;
use crate::wordlist::matches_glob;

pub struct Manifest {
    pub file: String,
    text: String,
    json: Value,
}

impl Manifest {
    pub fn read(system: &mut dyn System, file: &str) -> Option<Self> {
        let text = system.load(file)?;
        let json = serde_json::from_str(&text).ok()?;
        Some(Self {
            file: system.resolve(file),
            text,
            json,
        })
    }

    pub fn folder(&self) -> &str {
        path::parent(&self.file)
    }

    fn scripts(&self) -> &Value {
        self.json.get("scripts").unwrap_or(&self.json["tasks"])
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.scripts()
            .as_object()
            .into_iter()
            .flat_map(|scripts| scripts.keys().map(String::as_str))
    }

    /// A script's text and the line that it is on. Composer also takes a list of commands.
    pub fn script(&self, name: &str) -> Option<(String, u32)> {
        let text = match self.scripts().get(name)? {
            Value::Array(commands) => commands
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join("; "),
            script => script.as_str()?.into(),
        };
        let table = self
            .text
            .find("\"scripts\"")
            .or_else(|| self.text.find("\"tasks\""))
            .unwrap_or(0);
        let key = Value::from(name).to_string();
        let mut places = self.text[table..]
            .match_indices(&key)
            .map(|(at, _)| table + at);
        let at = places.find(|at| self.text[at + key.len()..].trim_start().starts_with(':'));
        let line = self.text[..at.unwrap_or(table)].matches('\n').count() + 1;
        Some((
            sanitized(&text).into_owned(),
            u32::try_from(line).unwrap_or(0),
        ))
    }

    /// Whether a filter such as `web`, `@acme/*` or `./apps/web` picks this package.
    pub fn is_picked_by(&self, filter: &str) -> bool {
        let filter = filter
            .trim_start_matches("...")
            .trim_end_matches("...")
            .trim_start_matches("./");
        let name = self.json["name"].as_str().unwrap_or_default();
        matches_glob(filter, name)
            || filter == path::name(name)
            || matches_glob(
                &format!("*/{}", filter.trim_end_matches('/')),
                self.folder(),
            )
    }

    /// The packages of the workspace whose root this is.
    pub fn members(&self, system: &mut dyn System) -> Vec<Self> {
        const MOST: usize = 200;
        let listed = &self.json["workspaces"];
        let listed = listed
            .get("packages")
            .unwrap_or(listed)
            .as_array()
            .into_iter()
            .flatten();
        let mut patterns: Vec<String> = listed
            .filter_map(Value::as_str)
            .map(|it| sanitized(it).into_owned())
            .collect();
        if patterns.is_empty() {
            let yaml = system
                .load(&format!("{}/pnpm-workspace.yaml", self.folder()))
                .unwrap_or_default();
            let lines = yaml
                .lines()
                .skip_while(|line| !line.starts_with("packages:"))
                .skip(1);
            let items = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
            let items = items.filter_map(|line| line.trim().strip_prefix('-'));
            patterns.extend(items.map(|item| item.trim().trim_matches(['"', '\'']).into()));
        }
        let patterns = patterns
            .iter()
            .filter(|pattern| !pattern.starts_with('!'))
            .take(32);
        let files: Vec<_> = patterns
            .flat_map(|pattern| system.expand(&format!("{}/{pattern}/package.json", self.folder())))
            .collect();
        files
            .iter()
            .take(MOST)
            .filter_map(|file| Self::read(system, file))
            .collect()
    }
}
