//! Each command line of the first release's manual, against what that release printed for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};
use tenter_tests::memory::Mock;
use tenter_tests::{Ran, Sandbox};

use crate::{fixture, home};

/// What must stay of a command's output, beside its exit code.
#[derive(Clone, Copy)]
enum Kept {
    /// All of it.
    Text,
    /// The `status=… stage=… host=…` lines.
    Verdicts,
    /// Every field of its JSON, with the field's type. More may be added.
    Fields,
    /// Its words are for people, and may change.
    Nothing,
}
use Kept::{Fields, Nothing, Text, Verdicts};

/// Each group runs in order, in a home of its own. `_` stands for a space within an argument.
/// The commands given to `check` are only data.
const GROUPS: &[&[(&str, Kept)]] = &[
    &[
        ("check git_status", Text),
        ("check git_push_--force", Nothing),
        ("check --json rm_data/users.csv", Fields),
        (
            "check --json --shell powershell Remove-Item_-Recurse_~",
            Fields,
        ),
        ("check --shell cmd rd_/s_/q_data", Nothing),
        ("check -", Text),
        ("check --history", Nothing),
        ("check --history --json", Fields),
        ("rules", Nothing),
        ("rules --json", Fields),
        ("log", Text),
        ("log --json", Text),
        ("log -n 3", Text),
        ("log --since 2d --status asked,blocked", Text),
        (
            "log --since 2020-03-01T14:30 --until 2099-03-01 --host claude --session sess",
            Text,
        ),
        ("log --project --event pre-tool-use", Text),
        ("log --project project --kind skill", Text),
        ("log --rule git. --grep PUSH", Text),
        ("log --audit", Text),
        ("log --plan login --json", Text),
        ("log --file app.js", Text),
        ("log --keyword approve", Text),
        ("log --drain", Text),
        ("log --drain", Text),
        (
            "log --drain --collector alerts --status blocked --batch 5 --to cat",
            Text,
        ),
        ("report --sessions 5 --output report.html", Nothing),
        ("report --json --since 2d", Fields),
        ("errors --degraded --output pages --publish true", Nothing),
        ("errors --json", Fields),
        ("skill list --since 2d", Text),
        ("skill list --json", Text),
        ("skill stages", Text),
        ("skill stages --json", Text),
        ("skill end deploy --failed", Nothing),
        ("skill end nothing --session session", Nothing),
        ("skill reset deploy", Nothing),
        ("skill reset", Nothing),
        ("skill stages --json", Text),
        ("resume", Nothing),
        ("resume --json", Fields),
        ("resume --list", Nothing),
        ("resume --list --json", Fields),
        ("resume --session sess --full", Nothing),
        ("resume --handoff", Nothing),
        ("resume --cancel", Nothing),
        ("pause 15m", Nothing),
        ("pause off", Nothing),
        ("allow 000000", Nothing),
        ("trust --dry-run", Nothing),
        ("trust --revoke", Nothing),
        ("trust", Nothing),
        ("generate bash", Nothing),
        ("generate zsh", Nothing),
        ("generate fish", Nothing),
        ("generate powershell", Nothing),
        ("generate man", Nothing),
        ("demo", Nothing),
    ],
    &[
        ("plan status", Nothing),
        ("plan status login --json", Fields),
        ("plan check", Nothing),
        ("plan check login --run-checks --json", Fields),
        ("plan approve login 000000", Nothing),
        ("plan close login", Nothing),
        ("plan approve login", Nothing),
        ("plan new small --simple", Nothing),
        ("plan new large --rounds", Nothing),
        ("plan new usual", Nothing),
        ("plan status --json", Fields),
        ("init --layout add --lang en --trust --approve", Nothing),
    ],
    &[
        ("install --dry-run --host claude,codex", Verdicts),
        (
            "install --replace-legacy --dry-run --host claude --json",
            Fields,
        ),
        ("install --host claude --host codex --json", Fields),
        (
            "install --host claude --host codex --project --json",
            Fields,
        ),
        ("install --host claude,codex", Verdicts),
        ("status --host claude,codex", Verdicts),
        ("status --host claude,codex --json", Fields),
        ("smoke --host claude", Verdicts),
        ("smoke --host codex --json", Fields),
        ("scan --host claude,codex", Verdicts),
        ("scan --json", Fields),
        ("doctor --host codex --json", Fields),
        ("repair --dry-run --host codex", Nothing),
        ("repair --host codex --json", Fields),
        ("uninstall --dry-run --host claude", Verdicts),
        ("uninstall --project --host codex --json", Fields),
        ("uninstall", Verdicts),
        ("status --host claude", Verdicts),
    ],
    &[
        ("memory connect SERVER --no-capture --allow-http", Nothing),
        ("memory status --json", Fields),
        (
            "memory remember We_use_pnpm. --kind decision --not-secret --json",
            Fields,
        ),
        ("memory list --all --host claude --json", Fields),
        ("memory list", Text),
        ("memory scope", Text),
        ("memory flush --json", Fields),
        ("memory skill skills", Nothing),
        ("memory disconnect", Nothing),
        ("memory connect SERVER --flush --project", Nothing),
        ("memory disconnect --project", Nothing),
    ],
];

/// `GROUP.POSITION LINE` and what was printed, for each line.
fn run_all() -> BTreeMap<String, Value> {
    let server = Mock::start();
    let mut results = BTreeMap::new();
    for (group, lines) in GROUPS.iter().enumerate() {
        let sandbox = home::unpack();
        for (position, &(line, kept)) in lines.iter().enumerate() {
            let words = line.replace("SERVER", &server.url());
            let words = words.split(' ').map(|word| word.replace('_', " "));
            let ran = sandbox.run(sandbox.command("tenter").args(words), b"ls");
            let result = json!({ "exit": ran.code, "output": kept_of(&ran, kept, &sandbox) });
            results.insert(format!("{group}.{position:02} {line}"), result);
        }
    }
    results
}

fn kept_of(ran: &Ran, kept: Kept, sandbox: &Sandbox) -> Vec<String> {
    let text = home::with_placeholders(sandbox, home::yesterday(), &ran.stdout);
    let lines = text.lines().map(String::from);
    match kept {
        Text => lines.collect(),
        Verdicts => lines.filter(|line| line.starts_with("status=")).collect(),
        Fields => fields("", &ran.json()).into_iter().collect(),
        Nothing => Vec::new(),
    }
}

/// As in `.plan.tasks[].done: bool`.
fn fields(path: &str, value: &Value) -> BTreeSet<String> {
    let kind = match value {
        Value::Object(object) => {
            let inner = |(key, value)| fields(&format!("{path}.{key}"), value);
            return object.iter().flat_map(inner).collect();
        }
        Value::Array(items) => {
            let inner = |item| fields(&format!("{path}[]"), item);
            return items
                .iter()
                .flat_map(inner)
                .chain([format!("{path}: list")])
                .collect();
        }
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    [format!("{path}: {kind}")].into()
}

/// Each command's long options, and each subcommand's, as `--help` lists them.
fn options(sandbox: &Sandbox, command: &[&str]) -> BTreeSet<String> {
    let help = sandbox.tenter(&[command, &["--help"]].concat());
    let lines = help.succeeded().stdout.lines().map(str::trim_start);
    let listed = lines.filter(|line| line.starts_with('-') && !line.starts_with("- "));
    let words = listed.flat_map(|line| line.split([' ', ',']).take(3));
    words
        .filter(|word| word.starts_with('-'))
        .map(String::from)
        .collect()
}

fn rules_with_strengths(sandbox: &Sandbox) -> BTreeSet<String> {
    let rules = sandbox.tenter(&["rules"]);
    let rows = rules
        .stdout
        .lines()
        .map(|row| row.split_whitespace().take(2));
    rows.map(|words| words.collect::<Vec<_>>().join(" "))
        .collect()
}

pub fn record() {
    let sandbox = Sandbox::new();
    let man = sandbox.tenter(&["generate", "man"]).stdout;
    let commands = man
        .lines()
        .filter_map(|line| line.strip_prefix(".SS tenter "));
    let with_options = |it: &str| {
        (
            it.to_owned(),
            options(&sandbox, &it.split(' ').collect::<Vec<_>>()),
        )
    };
    let recorded = json!({
        "runs": run_all(),
        "options": commands.map(with_options).collect::<BTreeMap<_, _>>(),
        "rules": rules_with_strengths(&sandbox),
    });
    fs::write(fixture("commands.json"), format!("{recorded:#}\n")).unwrap();
}

fn recorded(part: &str) -> Value {
    let text = fs::read_to_string(fixture("commands.json")).unwrap();
    serde_json::from_str::<Value>(&text).unwrap()[part].take()
}

fn missing(then: &Value, now: &BTreeSet<String>) -> Vec<String> {
    let then: BTreeSet<String> = serde_json::from_value(then.clone()).unwrap();
    then.difference(now).cloned().collect()
}

#[test]
fn every_command_line_answers_as_it_did() {
    let (then, now) = (recorded("runs"), run_all());
    let kinds = GROUPS
        .iter()
        .flat_map(|lines| lines.iter().map(|line| line.1));
    let mut changes = Vec::new();
    for ((line, now), kept) in now.iter().zip(kinds) {
        let (then, output) = (&then[line], &now["output"]);
        if let (Fields, true) = (kept, then["exit"] == now["exit"]) {
            let lost = missing(
                &then["output"],
                &serde_json::from_value(output.clone()).unwrap(),
            );
            changes.extend(lost.iter().map(|field| format!("{line} lost {field}")));
        } else if then != now {
            changes.push(format!("{line}\nthen {then:#}\nnow {now:#}"));
        }
    }
    assert!(changes.is_empty(), "{}", changes.join("\n"));
}

#[test]
fn every_command_keeps_its_options() {
    let (sandbox, commands) = (Sandbox::new(), recorded("options"));
    for (command, then) in commands.as_object().unwrap() {
        let now = options(&sandbox, &command.split(' ').collect::<Vec<_>>());
        assert_eq!(missing(then, &now), [""; 0], "{command}");
    }
}

#[test]
fn every_rule_keeps_its_name_and_strength() {
    let now = rules_with_strengths(&Sandbox::new());
    assert_eq!(missing(&recorded("rules"), &now), [""; 0]);
}
