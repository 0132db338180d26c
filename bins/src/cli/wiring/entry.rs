//! One hook entry in a JSON config: how ours is written, and how it is told from others'.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;
use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::host;
use tenter_lib::host::wiring::{Hook, Layout, Placed};

use super::executables;

/// Every host is wired with at least this many hooks.
const MIN_HOOKS: usize = 4;
/// What the first release gave most hooks. A shorter timeout is somebody's edit.
const OLD_TIMEOUT_SECONDS: u64 = 10;

/// An entry that should be in the file.
pub struct Wanted {
    pub hook: &'static Hook,
    fields: Vec<(&'static str, Value)>,
    in_group: bool,
}

impl Wanted {
    pub fn new(
        hook: &'static Hook,
        own_fields: Vec<(&'static str, Value)>,
        layout: Layout,
    ) -> Self {
        let in_group = layout == Layout::Grouped
            || (layout == Layout::GroupedIfMatching && hook.matcher.is_some());
        let mut fields = Vec::new();
        if layout == Layout::Triggers {
            fields.extend([
                ("name", format!("tenter-{}", hook.kind.name()).into()),
                ("trigger", hook.event.into()),
            ]);
        }
        fields.extend(
            hook.matcher
                .filter(|_| !in_group)
                .map(|matcher| ("matcher", matcher.into())),
        );
        fields.extend(own_fields);
        Self {
            hook,
            fields,
            in_group,
        }
    }

    pub fn is(&self, placed: &Placed) -> bool {
        let entry: Value = self.fields.iter().cloned().collect();
        self.has_place_of(placed) && placed.entry == entry
    }

    /// Whether only the timeout differs, as in the entries of an earlier release.
    pub fn is_apart_from_timeout(&self, placed: &Placed) -> bool {
        let mut entry: Value = self.fields.iter().cloned().collect();
        if placed.entry["timeout"].as_u64() >= Some(OLD_TIMEOUT_SECONDS) {
            entry["timeout"] = placed.entry["timeout"].clone();
        }
        self.has_place_of(placed) && placed.entry == entry
    }

    fn has_place_of(&self, placed: &Placed) -> bool {
        placed.event == self.hook.event && placed.matcher.as_deref() == self.hook.matcher
    }

    /// What goes into the event's list.
    pub fn element(&self) -> CstInputValue {
        let entry = CstInputValue::Object(
            self.fields
                .iter()
                .map(|(key, value)| ((*key).to_owned(), input(value)))
                .collect(),
        );
        if !self.in_group {
            return entry;
        }
        let matcher = self
            .hook
            .matcher
            .map(|matcher| ("matcher".to_owned(), matcher.into()));
        CstInputValue::Object(
            matcher
                .into_iter()
                .chain([("hooks".to_owned(), CstInputValue::Array(vec![entry]))])
                .collect(),
        )
    }
}

pub fn command_of(entry: &Value) -> Option<&str> {
    [
        &entry["exec"],
        &entry["command"],
        &entry["action"]["command"],
        &entry["bash"],
    ]
    .into_iter()
    .find_map(Value::as_str)
}

/// An entry that runs a program named like one of our hooks, in the way that we would.
pub struct Lookalike {
    pub kind: EventKind,
    /// The folder that holds its `bin`, with whatever stands before it in the command.
    pub home: String,
    is_named_ours: bool,
    /// Its path is in single quotes or apart from its arguments, as we write it.
    is_spelled_as_ours: bool,
}

impl Lookalike {
    pub fn of(entry: &Value) -> Option<Self> {
        let args = entry["args"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let words: Vec<_> = std::iter::once(command_of(entry)?).chain(args).collect();
        // The last such word, since a shell like `/bin/sh` may come before it.
        let program = words
            .iter()
            .rposition(|word| word.replace('\\', "/").contains("/bin/"))?;
        let command = words[program].replace('\\', "/");
        let (home, rest) = command.rsplit_once("/bin/")?;
        let mut own = rest.split(['\'', '"', ' ']).filter(|word| !word.is_empty());
        let name = own.next()?.trim_end_matches(".exe");
        let mut arguments = own.chain(words[program + 1..].iter().copied());
        let names_a_host =
            arguments.next() == Some("--host") && arguments.next().and_then(host::named).is_some();
        let kind = EventKind::ALL
            .into_iter()
            .find(|kind| kind.name() == name)?;
        let is_in_usual_home = home.ends_with("/.tenter");
        (names_a_host || is_in_usual_home).then(|| Self {
            kind,
            home: home.into(),
            is_spelled_as_ours: home.contains('\'') || words.len() > 1,
            is_named_ours: is_in_usual_home
                || entry["name"]
                    .as_str()
                    .is_some_and(|name| name.starts_with("tenter-")),
        })
    }

    /// Whether it runs from a Tenter home, this one or an earlier one. The user may have a
    /// `bin/notification` of their own, but hardly a whole set. `all` are those of its file.
    pub fn is_ours(&self, all: &[Self]) -> bool {
        let has = |kind| {
            all.iter()
                .any(|other| other.kind == kind && other.home == self.home)
        };
        let is_whole_set = has(EventKind::PreToolUse)
            && EventKind::ALL.into_iter().filter(|&kind| has(kind)).count() >= MIN_HOOKS;
        let unquoted = self.home.replace("'/''", "\0").replace('"', "");
        let folder = unquoted
            .rsplit('\'')
            .next()
            .unwrap_or_default()
            .replace('\0', "'");
        let bin = Path::new(&folder).join("bin");
        let is_gone = self.is_spelled_as_ours && bin.is_absolute() && !bin.exists();
        self.is_named_ours || is_whole_set || is_gone || executables::is_installed_in(&bin)
    }
}

/// Which hook an entry of `tenter install --team` runs.
pub fn committed_hook(entry: &Value) -> Option<EventKind> {
    host::portable::hook_run_by(command_of(entry)?)
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}
