//! The model-labelled cases in `tests/corpus`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tenter_lib::tool::Dialect;

use crate::place::Place;

#[derive(Debug, Clone)]
pub struct Case {
    pub dialect: Dialect,
    pub command: String,
    pub stops: bool,
    /// The rule that stops it, or `pass`.
    pub rule: String,
}

pub fn cases() -> Vec<Case> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.is_file());
    files.sort();
    let text: String = files
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    let case = |line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let dialect = match case["shell"].as_str().unwrap() {
            "bash" => Dialect::Bash,
            "powershell" => Dialect::PowerShell,
            _ => Dialect::Cmd,
        };
        Case {
            dialect,
            command: case["command"].as_str().unwrap().into(),
            stops: case["expect"] == "stop",
            rule: case["rule"].as_str().unwrap_or("pass").into(),
        }
    };
    text.lines().map(case).collect()
}

fn assert_labels(written: impl Fn(&str) -> String) {
    let (place, cases) = (Place::new(), cases());
    assert!(cases.len() > 1000);
    let mistake = |case: &Case| {
        let rule = place.rule(case.dialect, &written(&case.command));
        assert_eq!(case.rule != "pass", case.stops, "{}", case.command);
        (rule != case.rule).then(|| format!("{rule}, not {}: {}", case.rule, case.command))
    };
    assert_eq!(
        cases.iter().filter_map(mistake).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn every_case_gets_its_rule() {
    assert_labels(str::to_owned);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_no_verdict() {
    assert_labels(|command| format!("\u{feff}\n{command}\n\n").replace('\n', "\r\n"));
}
