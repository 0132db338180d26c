//! A host's JSON config, edited in place so that comments, order and layout stay the user's.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::files;
use tenter_lib::host::wiring::{Hook, Placed};
use tenter_lib::text::without_bom;

const SIZE_LIMIT: u64 = 8 << 20;

/// JSON with comments and trailing commas, and nothing looser: a host would not read that.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Config {
    /// The text as it was read; `None` if there is no file.
    pub saved: Option<String>,
    root: CstRootNode,
}

/// An entry that should be in the file.
pub struct Wanted {
    pub hook: &'static Hook,
    pub fields: Vec<(&'static str, Value)>,
}

impl Wanted {
    pub fn is(&self, placed: &Placed) -> bool {
        let entry: Value = self.fields.iter().cloned().collect();
        placed.event == self.hook.event
            && placed.matcher.as_deref() == self.hook.matcher
            && placed.entry == entry
    }

    fn group(&self) -> CstInputValue {
        let entry = self
            .fields
            .iter()
            .map(|(key, value)| ((*key).to_owned(), input(value)))
            .collect();
        let matcher = self
            .hook
            .matcher
            .map(|matcher| ("matcher".to_owned(), matcher.into()));
        let hooks = (
            "hooks".to_owned(),
            CstInputValue::Array(vec![CstInputValue::Object(entry)]),
        );
        CstInputValue::Object(matcher.into_iter().chain([hooks]).collect())
    }
}

/// An entry of ours, with its nodes.
struct Found {
    placed: Placed,
    node: CstNode,
    group: CstObject,
}

impl Config {
    pub fn read(file: &Path) -> Result<Self> {
        let saved = files::read_exact_text(file, SIZE_LIMIT).map_err(anyhow::Error::from);
        saved
            .and_then(Self::parse)
            .with_context(|| format!("{} is left alone", file.display()))
    }

    pub fn parse(saved: Option<String>) -> Result<Self> {
        let text = without_bom(saved.as_deref().unwrap_or_default());
        let root = CstRootNode::parse(text, &SYNTAX).map_err(|error| anyhow!("{error}"))?;
        if root.value().is_some() && root.object_value().is_none() {
            bail!("it does not hold a JSON object");
        }
        let top = root
            .object_value()
            .map(|top| top.properties())
            .unwrap_or_default();
        if top
            .iter()
            .filter(|property| property.decoded_name().as_deref() == Some("hooks"))
            .count()
            > 1
        {
            bail!("it has the key \"hooks\" twice");
        }
        Ok(Self { saved, root })
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    pub fn ours(&self) -> Vec<Placed> {
        self.find_ours()
            .into_iter()
            .map(|found| found.placed)
            .collect()
    }

    /// Makes our entries exactly these, and gives the number of stale ones that went.
    /// Others' entries keep their positions where they can: Codex binds trust to those.
    pub fn set_ours(&self, wanted: &[Wanted]) -> Result<usize> {
        let mut stale = self.find_ours();
        let mut take = |test: &dyn Fn(&Found) -> bool| {
            stale.iter().position(test).map(|index| stale.remove(index))
        };
        let mut replaced = 0;
        for entry in wanted {
            if take(&|found| entry.is(&found.placed)).is_some() {
                continue;
            }
            if let Some(found) =
                take(&|found| found.placed.event == entry.hook.event && found.is_alone())
            {
                found.group.replace_with(entry.group());
                replaced += 1;
            } else {
                self.groups_of(entry.hook.event)?.append(entry.group());
            }
        }
        let purged = replaced + stale.len();
        for found in stale {
            if found.is_alone() {
                found.group.remove()
            } else {
                found.node.remove()
            }
        }
        Ok(purged)
    }

    /// Drops the lists that are empty, unless the user's own version of the file had them.
    pub fn prune(&self, original: &Value) {
        for event in self.events() {
            let is_empty = event
                .array_value()
                .is_some_and(|groups| groups.elements().is_empty());
            if is_empty
                && original["hooks"]
                    .get(event.decoded_name().unwrap_or_default())
                    .is_none()
            {
                event.remove();
            }
        }
        let hooks = self.root.object_value().and_then(|top| top.get("hooks"));
        let is_empty = |hooks: &CstObjectProp| {
            hooks
                .object_value()
                .is_some_and(|events| events.properties().is_empty())
        };
        if let Some(hooks) =
            hooks.filter(|hooks| is_empty(hooks) && original.get("hooks").is_none())
        {
            hooks.remove();
        }
    }

    fn groups_of(&self, event: &str) -> Result<CstArray> {
        let hooks = self
            .root
            .object_value_or_set()
            .object_value_or_create("hooks")
            .context("\"hooks\" is not an object")?;
        hooks
            .array_value_or_create(event)
            .with_context(|| format!("\"hooks\".\"{event}\" is not a list"))
    }

    fn events(&self) -> Vec<CstObjectProp> {
        let hooks = self
            .root
            .object_value()
            .and_then(|top| top.object_value("hooks"));
        hooks.map(|hooks| hooks.properties()).unwrap_or_default()
    }

    fn find_ours(&self) -> Vec<Found> {
        let elements = |list: Option<CstArray>| {
            list.map(|list| list.elements())
                .unwrap_or_default()
                .into_iter()
                .enumerate()
        };
        let mut ours = Vec::new();
        for event in self.events() {
            for (group_index, group) in elements(event.array_value()) {
                let Some(group) = group.as_object() else {
                    continue;
                };
                for (index, node) in elements(group.array_value("hooks")) {
                    let entry = node.to_serde_value().unwrap_or_default();
                    let Some(kind) = hook_run_by(&entry) else {
                        continue;
                    };
                    let matcher = group
                        .to_serde_value()
                        .and_then(|group| group["matcher"].as_str().map(String::from));
                    let event = event.decoded_name().unwrap_or_default();
                    let placed = Placed {
                        event,
                        group: group_index,
                        index,
                        matcher,
                        kind,
                        entry,
                    };
                    ours.push(Found {
                        placed,
                        node,
                        group: group.clone(),
                    });
                }
            }
        }
        ours
    }
}

impl Found {
    fn is_alone(&self) -> bool {
        self.group
            .array_value("hooks")
            .is_some_and(|entries| entries.elements().len() == 1)
    }
}

/// The text to save, with a byte-order mark only if the file had one.
impl fmt::Display for Config {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let saved = self.saved.as_deref().unwrap_or_default();
        write!(
            out,
            "{}{}",
            &saved[..saved.len() - without_bom(saved).len()],
            self.root
        )
    }
}

/// Which of our executables an entry runs, from this Tenter home or an earlier one.
fn hook_run_by(entry: &Value) -> Option<EventKind> {
    let command = entry["command"].as_str()?.replace('\\', "/");
    let (folder, rest) = command.rsplit_once("/bin/")?;
    let name = rest.split(['\'', '"', ' ']).next()?;
    let names_a_host = entry["args"][0] == "--host" || rest.contains(" --host ");
    let kind = EventKind::ALL
        .into_iter()
        .find(|kind| kind.name() == name.trim_end_matches(".exe"));
    kind.filter(|_| names_a_host || folder.ends_with("/.tenter"))
}

fn input(value: &Value) -> CstInputValue {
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
