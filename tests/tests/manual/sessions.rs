//! Runs the commands of the tutorial and the worked plan, as a reader would paste them.
//!
//! Each `sh` block is run. If a `text` block comes next, that is what it must print; `…` there
//! stands for the rest of a line. A block with no output shown must not fail.

use std::fmt::Write;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;
use tenter_tests::{Sandbox, bin_dir, on_windows};

use crate::read_page;

const END_OF_STEP: &str = "<end of step>\n";
const FAILURE: &str = "<a command failed>";

struct Step {
    commands: String,
    shown_output: Option<String>,
}

/// Each fenced block's language and text.
fn code_blocks(markdown: &str) -> Vec<(String, String)> {
    let mut events = Parser::new(markdown);
    let mut blocks = Vec::new();
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event {
            let lines = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push((language.into_string(), lines.collect()));
        }
    }
    blocks
}

fn steps(markdown: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for (language, text) in code_blocks(markdown) {
        match language.as_str() {
            "sh" => steps.push(Step {
                commands: text,
                shown_output: None,
            }),
            "text" => steps.last_mut().unwrap().shown_output = Some(text),
            other => panic!("a block of `{other}` would go untested"),
        }
    }
    steps
}

/// Without what differs between runs: the home folder, ids and ages.
fn normalised(text: &str) -> String {
    let varying = Regex::new(r"\b[0-9a-f]{8}\b|\d+ (s|min) ago").unwrap();
    varying.replace_all(text, "*").replace("/home/you", "~")
}

#[track_caller]
fn assert_prints(shown: &str, printed: &str, commands: &str) {
    let pattern = regex::escape(&normalised(shown)).replace('…', ".*");
    let pattern = Regex::new(&format!("^{pattern}$")).unwrap();
    assert!(
        pattern.is_match(&normalised(printed)),
        "{commands}\n--- printed\n{printed}--- but the page shows\n{shown}"
    );
}

fn follow(steps: &[Step]) {
    if on_windows() {
        return;
    }
    // The trap is set for each step, because the tutorial starts a shell of its own.
    let mut script = String::from("exec 2>&1\n");
    for Step { commands, .. } in steps {
        let trap = format!("trap 'echo \"{FAILURE}\"' ERR");
        writeln!(script, "{trap}\n{commands}printf '{END_OF_STEP}'").unwrap();
    }
    let sandbox = Sandbox::new();
    let mut bash = Command::new("bash");
    bash.env_clear();
    let mut bash = sandbox.prepared(bash);
    let ran = sandbox.run(bash.current_dir(bin_dir()), script.as_bytes());

    let outputs: Vec<_> = ran.stdout.split_terminator(END_OF_STEP).collect();
    assert_eq!(outputs.len(), steps.len(), "{ran}");
    for (step, printed) in steps.iter().zip(outputs) {
        let commands = &step.commands;
        if let Some(shown) = &step.shown_output {
            // `tenter check` exits 1 for a stop.
            let printed = printed.replace(&format!("{FAILURE}\n"), "");
            assert_prints(shown, &printed, commands);
        } else {
            assert!(!printed.contains(FAILURE), "{commands}\n{printed}");
        }
    }
}

#[test]
fn the_tutorial_runs_as_shown() {
    follow(&steps(&read_page("docs/tutorial.md")));
}

#[test]
fn the_worked_plan_runs_as_shown() {
    let tutorial = read_page("docs/tutorial.md");
    let (first_two_steps, _) = tutorial.split_once("\n## 3. ").unwrap();
    let page = read_page("docs/plan-example.md");
    follow(&steps(&format!("{first_two_steps}\n{page}")));
}

#[test]
fn the_readmes_show_what_the_demo_prints() {
    if on_windows() {
        return;
    }
    let demo = Sandbox::new().tenter(&["demo"]);
    let mut paragraphs = demo.succeeded().stdout.split("\n\n");
    let session = paragraphs.find(|it| it.starts_with("user ")).unwrap();
    for name in ["README.md", "README.zh-CN.md"] {
        let blocks = code_blocks(&read_page(name));
        let (_, shown) = blocks.iter().find(|it| it.0 == "text").unwrap();
        assert_prints(shown, &format!("{session}\n"), name);
    }
}
