//! A host's JSON config, edited in place so that comments, order and layout stay the user's.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;
use tenter_lib::host::wiring::{Layout, Placed};
use tenter_lib::text::without_bom;

use super::entry::{Lookalike, Wanted, command_of, committed_hook, input};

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
    bom: String,
    /// The top-level key that holds the entries.
    key: &'static str,
    root: CstRootNode,
    /// Whether the entries of `tenter install --team` count as ours. Otherwise they are left alone.
    with_committed: bool,
}

/// A hook entry in the file, ours or another tool's.
struct FoundEntry {
    event: String,
    place: (usize, usize),
    entry: CstObject,
    /// What stands in the event's list: the entry's group, or the entry itself.
    element: CstObject,
}

impl FoundEntry {
    fn value(&self) -> Value {
        self.entry.to_serde_value().unwrap_or_default()
    }

    fn as_ours(&self, with_committed: bool, all: &[Lookalike]) -> Option<Placed> {
        let entry = self.value();
        Some(Placed {
            kind: match committed_hook(&entry) {
                Some(kind) => with_committed.then_some(kind)?,
                None => Lookalike::of(&entry).filter(|it| it.is_ours(all))?.kind,
            },
            event: self.event.clone(),
            group: self.place.0,
            index: self.place.1,
            matcher: self.element.to_serde_value()?["matcher"]
                .as_str()
                .map(String::from),
            entry,
        })
    }

    fn is_alone(&self) -> bool {
        self.element
            .array_value("hooks")
            .is_none_or(|entries| entries.elements().len() == 1)
    }

    fn remove(self) {
        if self.is_alone() {
            self.element
        } else {
            self.entry
        }
        .remove();
    }
}

impl Config {
    pub fn parse(saved: &str, key: &'static str) -> Result<Self> {
        let text = without_bom(saved);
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
            .filter(|property| name_of(property) == key)
            .count()
            > 1
        {
            bail!("it has the key \"{key}\" twice");
        }
        Ok(Self {
            bom: saved[..saved.len() - text.len()].into(),
            key,
            root,
            with_committed: false,
        })
    }

    pub fn with_committed(self, with_committed: bool) -> Self {
        Self {
            with_committed,
            ..self
        }
    }

    pub fn holds_committed(&self) -> bool {
        let is_committed = |found: &FoundEntry| committed_hook(&found.value()).is_some();
        self.entries().iter().any(is_committed)
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    pub fn ours(&self) -> Vec<Placed> {
        self.own_entries()
            .into_iter()
            .map(|(placed, _)| placed)
            .collect()
    }

    fn own_entries(&self) -> Vec<(Placed, FoundEntry)> {
        let entries = self.entries();
        let all: Vec<_> = entries
            .iter()
            .filter_map(|found| Lookalike::of(&found.value()))
            .collect();
        let with_place =
            |found: FoundEntry| Some((found.as_ours(self.with_committed, &all)?, found));
        entries.into_iter().filter_map(with_place).collect()
    }

    pub fn add_missing_keys(&self, skeleton: &str) -> Result<()> {
        let top = self.root.object_value_or_set();
        for property in properties_of(skeleton)? {
            if top.get(&name_of(&property)).is_none() {
                top.append(
                    &name_of(&property),
                    input(&property.to_serde_value().unwrap_or_default()),
                );
            }
        }
        Ok(())
    }

    /// Makes our entries exactly these, and gives the number of stale ones that went.
    /// Others' entries keep their positions where they can: Codex binds trust to those.
    pub fn set_ours(&self, wanted: &[Wanted], layout: Layout) -> Result<usize> {
        let mut stale = self.own_entries();
        let mut take = |test: &dyn Fn(&(Placed, FoundEntry)) -> bool| {
            stale
                .iter()
                .position(test)
                .map(|index| stale.remove(index).1)
        };
        let mut replaced = 0;
        for entry in wanted {
            if take(&|(placed, _)| entry.is(placed)).is_some() {
                continue;
            }
            if let Some(found) =
                take(&|(placed, found)| placed.event == entry.hook.event && found.is_alone())
            {
                found.element.replace_with(entry.element());
                replaced += 1;
            } else {
                self.list_for(entry.hook.event, layout)?
                    .append(entry.element());
            }
        }
        let purged = replaced + stale.len();
        for (_, found) in stale {
            found.remove();
        }
        Ok(purged)
    }

    /// Drops the empty lists of the events that pass `test`. A host may warn of an event that it
    /// does not know, even one with no entries.
    pub fn drop_empty_lists(&self, test: impl Fn(&str) -> bool) {
        let events = self
            .root
            .object_value()
            .and_then(|top| top.object_value(self.key));
        for event in events.map(|events| events.properties()).unwrap_or_default() {
            if is_empty(&event) && test(&name_of(&event)) {
                event.remove();
            }
        }
    }

    /// Removes the entries whose command passes `test`, and returns those commands.
    pub fn remove_commands(&self, test: impl Fn(&str) -> bool) -> Vec<String> {
        let mut removed = Vec::new();
        for found in self.entries() {
            if let Some(command) = command_of(&found.value()).filter(|command| test(command)) {
                removed.push(command.to_owned());
                found.remove();
            }
        }
        removed
    }

    /// Drops the empty lists, and the keys that were only there for our entries, unless the
    /// user's own version of the file had them.
    pub fn prune(&self, original: &Value, skeleton: &str) {
        let Some(top) = self.root.object_value() else {
            return;
        };
        self.drop_empty_lists(|event| original[self.key].get(event).is_none());
        // Hooks that the user added since may need those keys.
        let is_as_before = |holder: &CstObjectProp| {
            is_empty(holder) || holder.to_serde_value().as_ref() == original.get(self.key)
        };
        let Some(holder) = top.get(self.key).filter(is_as_before) else {
            return;
        };
        let added = properties_of(skeleton)
            .unwrap_or_default()
            .into_iter()
            .filter_map(|wanted| {
                top.get(&name_of(&wanted))
                    .filter(|present| present.to_serde_value() == wanted.to_serde_value())
            });
        for property in added
            .chain([holder])
            .filter(|property| original.get(name_of(property)).is_none())
        {
            property.remove();
        }
    }

    fn list_for(&self, event: &str, layout: Layout) -> Result<CstArray> {
        let (top, key) = (self.root.object_value_or_set(), self.key);
        if layout == Layout::Triggers {
            return top
                .array_value_or_create(key)
                .with_context(|| format!("\"{key}\" is not a list"));
        }
        let events = top
            .object_value_or_create(key)
            .with_context(|| format!("\"{key}\" is not an object"))?;
        events
            .array_value_or_create(event)
            .with_context(|| format!("\"{key}\".\"{event}\" is not a list"))
    }

    /// Every entry, in any of the layouts.
    fn entries(&self) -> Vec<FoundEntry> {
        let Some(holder) = self.root.object_value().and_then(|top| top.get(self.key)) else {
            return Vec::new();
        };
        let objects = |list: CstArray| {
            let numbered = list.elements().into_iter().enumerate();
            numbered
                .filter_map(|(index, node): (_, CstNode)| Some((index, node.as_object()?)))
                .collect::<Vec<_>>()
        };
        let mut found = Vec::new();
        for list in holder
            .object_value()
            .map_or_else(|| vec![holder.clone()], |events| events.properties())
        {
            for (group, element) in list.array_value().map(objects).unwrap_or_default() {
                let trigger = element
                    .get("trigger")
                    .and_then(|trigger| trigger.to_serde_value()?.as_str().map(String::from));
                let event = trigger.unwrap_or_else(|| name_of(&list));
                for (index, entry) in element
                    .array_value("hooks")
                    .map_or_else(|| vec![(0, element.clone())], objects)
                {
                    found.push(FoundEntry {
                        event: event.clone(),
                        place: (group, index),
                        entry,
                        element: element.clone(),
                    });
                }
            }
        }
        found
    }
}

/// The text to save, with a byte-order mark only if the file had one.
impl fmt::Display for Config {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.bom, self.root)
    }
}

fn is_empty(property: &CstObjectProp) -> bool {
    match property.to_serde_value() {
        Some(Value::Array(items)) => items.is_empty(),
        Some(Value::Object(fields)) => fields.is_empty(),
        _ => false,
    }
}

fn name_of(property: &CstObjectProp) -> String {
    property.decoded_name().unwrap_or_default()
}

fn properties_of(object: &str) -> Result<Vec<CstObjectProp>> {
    let root = CstRootNode::parse(object, &SYNTAX).map_err(|error| anyhow!("{error}"))?;
    Ok(root.object_value_or_set().properties())
}
