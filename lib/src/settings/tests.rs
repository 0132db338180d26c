//! `docs/settings.schema.json` has the keys, types and words that `schemars` finds in the settings.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::Settings;
use super::paths::PathPatterns;
use super::user_hooks::values::{List, Time, Variables};

/// Gives the schema of a type whose `Deserialize` is written by hand.
macro_rules! schema {
    ($name:ident $(<$item:ident>)?, |$generator:pat_param| $schema:tt) => {
        impl$(<$item: JsonSchema>)? JsonSchema for $name$(<$item>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

/// `guard.rules`, in which an unquoted `git.clean` is a nested table.
pub struct LevelsByName<T>(std::marker::PhantomData<T>);

schema!(LevelsByName<T>, |it| {
    "type": "object",
    "additionalProperties": { "anyOf": [it.subschema_for::<T>(), it.subschema_for::<BTreeMap<String, T>>()] }
});
schema!(List<T>, |it| { "anyOf": [it.subschema_for::<T>(), it.subschema_for::<Vec<T>>()] });
schema!(PathPatterns, |it| { "anyOf": [it.subschema_for::<List<String>>()] });
schema!(Time, |_| { "type": ["string", "integer"] });
schema!(Variables, |_| { "type": ["object", "string", "array"] });

/// Adds a line for each thing that `schema` accepts at `path`, such as `undo.enabled: boolean` or
/// `workflow.gate = "warn"`. Descriptions, defaults and bounds are left out.
fn describe(schema: &Value, root: &Value, path: &str, lines: &mut BTreeSet<String>) {
    let each = |key: &str| match &schema[key] {
        Value::Null => &[][..],
        Value::Array(items) => &items[..],
        one => std::slice::from_ref(one),
    };
    if let Some(pointer) = schema["$ref"].as_str() {
        describe(root.pointer(&pointer[1..]).unwrap(), root, path, lines);
    }
    for choice in each("anyOf") {
        describe(choice, root, path, lines);
    }
    lines.extend(each("enum").iter().map(|word| format!("{path} = {word}")));
    let types = each("type").iter().filter_map(Value::as_str);
    for name in types.filter(|name| *name != "null" && each("enum").is_empty()) {
        lines.insert(format!("{path}: {name}"));
    }
    for (key, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if schema[key].is_object() {
            describe(&schema[key], root, &format!("{path}{step}"), lines);
        }
    }
    // Keys such as `$line` are the reader's own.
    let properties = schema["properties"].as_object().into_iter().flatten();
    for (key, property) in properties.filter(|(key, _)| !key.starts_with('$')) {
        let path = format!("{path}.{key}");
        describe(property, root, path.trim_start_matches('.'), lines);
    }
}

fn accepted_by(schema: &Value) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    describe(schema, schema, "", &mut lines);
    lines
}

#[test]
fn the_published_schema_matches_the_settings() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.schema.json");
    let published = accepted_by(&serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap());
    let mut real = accepted_by(schemars::schema_for!(Settings).as_value());
    // `schemars` does not list a key's other spellings.
    real.insert("guard.custom[].id: string".into());
    assert!(real.contains("rule[].unless[].worktree = \"linked\""));
    let missing: Vec<_> = real.difference(&published).collect();
    let surplus: Vec<_> = published.difference(&real).collect();
    assert!(
        missing.is_empty() && surplus.is_empty(),
        "In docs/settings.schema.json, add {missing:#?} and remove {surplus:#?}"
    );
}
