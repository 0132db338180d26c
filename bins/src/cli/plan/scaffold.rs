//! The templates, commands and prompts that `tenter init` puts into a project.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tenter_lib::settings::workflow::{Language, LayoutName};
use tenter_lib::workflow::Workflow;

/// Where a file goes, and its text in English and in Chinese. `*` is the layout's own folder.
type Row = (&'static str, [&'static str; 2]);

macro_rules! rows {
    ($layout:literal: $($file:literal => $place:expr),+ $(,)?) => {
        &[$(($place, [
            include_str!(concat!("../../../templates/", $layout, "/en/", $file, ".md")),
            include_str!(concat!("../../../templates/", $layout, "/zh/", $file, ".md")),
        ])),+]
    };
    ($layout:literal templates: $($file:literal),+ $(,)?) => {
        rows!($layout: $($file => concat!("*/templates/", $file, ".md")),+)
    };
}

const ADD: [&[Row]; 2] = [
    rows!("add" templates:
        "simple-plan-template", "spec-template", "tasks-template", "checklist-template",
        "review-template", "standard-plan-template", "add-route-template-heavyweight",
        "add-route-template", "handoff-single-round-template", "handoff-multi-round-template",
        "review-implementation-template", "review-runtime-template", "prd-standard-template",
    ),
    rows!("add": "index" => "*/plans/index.md"),
];

const VIBE: [&[Row]; 2] = [
    rows!("vibe" templates: "design-template", "plan-template"),
    rows!("vibe":
        "vibe-brainstorming" => ".claude/commands/vibe-brainstorming.md",
        "vibe-plan" => ".claude/commands/vibe-plan.md",
        "vibe-execute" => ".claude/commands/vibe-execute.md",
        "brainstorming" => ".claude/skills/brainstorming/SKILL.md",
        "writing-plans" => ".claude/skills/writing-plans/SKILL.md",
        "test-driven-development" => ".claude/skills/test-driven-development/SKILL.md",
        "subagent-driven-development" => ".claude/skills/subagent-driven-development/SKILL.md",
        "implementer-prompt" => ".claude/skills/subagent-driven-development/implementer-prompt.md",
        "spec-reviewer-prompt" => ".claude/skills/subagent-driven-development/spec-reviewer-prompt.md",
        "quality-reviewer-prompt" => ".claude/skills/subagent-driven-development/code-quality-reviewer-prompt.md",
    ),
];

/// Each file's path in the project, and its text.
pub fn files(workflow: &Workflow, language: Language) -> Vec<(String, &'static str)> {
    let rows = match workflow.layout.name() {
        LayoutName::Add => ADD,
        LayoutName::Vibe => VIBE,
        _ => return Vec::new(),
    };
    let file = |(place, [english, chinese]): Row| {
        let text = if language == Language::Chinese {
            chinese
        } else {
            english
        };
        (place.replace('*', workflow.workspace.dir), text)
    };
    rows.concat().into_iter().map(file).collect()
}

/// Never replaces a file. False if one is there already.
pub fn create(path: &Path, text: &str) -> Result<bool> {
    let failure = || format!("cannot write {}", path.display());
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .with_context(failure)?;
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => created
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map(|()| true)
            .with_context(failure),
    }
}
