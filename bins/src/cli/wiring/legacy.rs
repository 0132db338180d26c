//! The script hooks of add-coder and `VibeEngineering` in a project, whose work Tenter takes over.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tenter_lib::workflow::Workflow;
use tenter_lib::workflow::layout::add::has_add_coder;
use tenter_lib::world::World;

use super::config::Config;
use super::document::Document;
use super::verdict::{Verdict, VerdictStatus};
use super::{Target, wire};

/// Where add-coder and Vibe put their entries, by host. A folder stands for the JSON files in it.
const PLACES: [(&str, &str); 8] = [
    ("claude", ".claude/settings.json"),
    ("claude", ".claude/settings.local.json"),
    ("codex", ".codex/hooks.json"),
    ("qoder", ".qoder/settings.json"),
    ("qoder", ".qoder/settings.local.json"),
    ("trae", ".trae/hooks.json"),
    ("trae", "hooks.json"),
    ("vscode", ".github/hooks"),
];

const ADD_SCRIPTS: [&str; 19] = [
    "session-start",
    "session-end",
    "prompt-submit",
    "pre-tool-use",
    "post-tool-use",
    "post-tool-failure",
    "post-tool-use-failure",
    "stop",
    "stop-check",
    "stop-failure",
    "pre-compact",
    "subagent-guard",
    "subagent-start",
    "subagent-stop",
    "notification",
    "permission-gate",
    "permission-denied",
    "doc-format-guard",
    "review-checklist",
];

#[derive(Clone, Copy)]
pub enum Action {
    Report,
    /// List what [`Action::Replace`] would take out.
    DryRun,
    Replace,
}

/// One verdict for each of the current project's files that holds such hooks, among `hosts`.
pub fn check(hosts: &[&str], world: &World, action: Action) -> Vec<Verdict> {
    let Some(root) = world.project().map(|project| &project.root) else {
        return Vec::new();
    };
    let has_add = has_add_coder(root);
    let is_legacy = |command: &str| {
        let command = command.replace('\\', "/");
        is_vibe_hook(&command) || (has_add && is_add_coder_hook(&command))
    };
    let mut verdicts = Vec::new();
    for (host, place) in PLACES {
        // Copilot CLI runs VS Code's files.
        let is_chosen = hosts.contains(&host) || (host == "vscode" && hosts.contains(&"copilot"));
        let Some(wiring) = super::named(host).filter(|_| is_chosen) else {
            continue;
        };
        for file in json_files(&root.join(place)) {
            let target = Target {
                wiring,
                file,
                project: Some(root.clone()),
                is_committed: false,
            };
            let found = examine(&target, world, &is_legacy, action).transpose();
            verdicts.extend(found.map(|found| Verdict::of("legacy", wiring, found)));
        }
    }
    verdicts
}

fn examine(
    target: &Target,
    world: &World,
    is_legacy: &dyn Fn(&str) -> bool,
    action: Action,
) -> Result<Option<(VerdictStatus, Vec<String>)>> {
    // The host runs no hook from a file that does not parse.
    let Ok(document) = Document::read(target, world) else {
        return Ok(None);
    };
    let config = Config::parse(document.saved.as_deref().unwrap_or_default(), "hooks")?;
    let commands = config.remove_commands(is_legacy);
    let (count, file) = (commands.len(), target.file.display());
    if count == 0 {
        return Ok(None);
    }
    let (status, mut details) = match action {
        Action::Report => {
            let found = format!(
                "{file} has {count} script hooks of add-coder or Vibe, {}.",
                effect(world)
            );
            let offer = "`tenter install --replace-legacy` takes those entries out; the scripts stay on disk.";
            return Ok(Some((VerdictStatus::Degraded, vec![found, offer.into()])));
        }
        Action::DryRun => (
            VerdictStatus::Skipped,
            vec![format!("would remove {count} script hooks from {file}")],
        ),
        Action::Replace => {
            let backup = wire::replace(target, &document, &config.to_string(), world)?;
            let removed = format!("removed {count} script hooks from {file}");
            (
                VerdictStatus::Purged,
                backup.into_iter().chain([removed]).collect(),
            )
        }
    };
    details.extend(commands.iter().map(|command| format!("- {command}")));
    Ok(Some((status, details)))
}

fn effect(world: &World) -> &'static str {
    let yields =
        Workflow::of(world).is_some() && tenter_lib::events::plans::workflow(world).is_none();
    if yields {
        "and Tenter leaves the workflow to them"
    } else {
        "which run beside Tenter's own hooks"
    }
}

fn json_files(place: &Path) -> Vec<PathBuf> {
    let Ok(folder) = place.read_dir() else {
        return vec![place.into()];
    };
    let mut files: Vec<_> = folder.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "json"));
    files.sort();
    files
}

/// Vibe's hooks are one-line commands that name one of two files in `.vibe`.
fn is_vibe_hook(command: &str) -> bool {
    command.contains(".vibe")
        && ["last_task_context", "session-start-prompt"]
            .iter()
            .any(|file| command.contains(file))
}

fn is_add_coder_hook(command: &str) -> bool {
    command.split("/hooks/").skip(1).any(|rest| {
        let file = rest.split(['\'', '"', ' ']).next().unwrap_or_default();
        file.split_once('.')
            .is_some_and(|(name, end)| ADD_SCRIPTS.contains(&name) && ["sh", "mjs"].contains(&end))
    })
}
