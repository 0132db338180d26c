//! `docs/settings.schema.json` names exactly the keys that the settings take.

use serde_json::Value;
use tenter_lib::settings::Settings;

/// The keys that serde lists when it meets an unknown one under this table heading.
fn keys_taken(heading: &str) -> Vec<String> {
    let error = toml::from_str::<Settings>(&format!("{heading}\nunknown = 1")).unwrap_err();
    let mut keys: Vec<_> = error
        .message()
        .split('`')
        .skip(3)
        .step_by(2)
        .filter(|key| !key.starts_with('$'))
        .map(String::from)
        .collect();
    keys.sort();
    keys
}

fn check(table: &Value, path: &str, heading: &str) -> usize {
    let Some(properties) = table["properties"].as_object() else {
        return 0;
    };
    assert_eq!(
        properties.keys().cloned().collect::<Vec<_>>(),
        keys_taken(heading),
        "{heading}"
    );
    let below = properties.iter().map(|(key, property)| {
        let path = format!("{path}.{key}");
        let path = path.trim_start_matches('.');
        check(property, path, &format!("[{path}]"))
            + check(&property["items"], path, &format!("[[{path}]]"))
    });
    1 + below.sum::<usize>()
}

#[test]
fn the_schema_matches_the_settings() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.schema.json");
    let schema: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert!(check(&schema, "", "") > 5);
}
