//! One hook entry in a JSON config: how ours is written, and how it is told from others'.

use jsonc_parser::cst::CstInputValue;
use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::host;
use tenter_lib::host::wiring::{Hook, Layout, Placed};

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
        placed.event == self.hook.event
            && placed.matcher.as_deref() == self.hook.matcher
            && placed.entry == entry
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

/// Which of our executables an entry runs, from this Tenter home or an earlier one.
pub fn hook_run_by(entry: &Value) -> Option<EventKind> {
    let command = command_of(entry)?.replace('\\', "/");
    let (folder, rest) = command.rsplit_once("/bin/")?;
    let mut words = rest.split(['\'', '"', ' ']).filter(|word| !word.is_empty());
    let name = words.next()?.trim_end_matches(".exe");
    let mut words = words.chain(
        entry["args"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str),
    );
    let names_a_host =
        words.next() == Some("--host") && words.next().and_then(host::named).is_some();
    let kind = EventKind::ALL.into_iter().find(|kind| kind.name() == name);
    kind.filter(|_| names_a_host || folder.ends_with("/.tenter"))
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
