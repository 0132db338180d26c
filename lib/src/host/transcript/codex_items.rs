//! The parts of Codex's transcript that its present and its legacy format share.

use crate::json::Json;
use crate::text::shell_quoted;
use crate::tool::{Action, Dialect};
use crate::transcript::Item;

/// How the host's own text begins in a user message.
const HOST_TAGS: [&str; 6] = [
    "<hook_prompt",
    "<environment_context>",
    "<user_instructions>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<user_shell_command>",
];

/// What the user typed, without what an editor put before it.
pub(super) fn prompt(text: &str) -> Option<Item> {
    let typed = match text.split_once("## My request for Codex:") {
        Some((context, request)) if context.trim_start().starts_with("# ") => request.trim(),
        _ => text,
    };
    let is_hosts = HOST_TAGS.iter().any(|tag| typed.starts_with(tag));
    (!is_hosts).then(|| Item::Prompt(typed.into()))
}

/// The script that the host handed to a shell, or else the words as one command.
pub(super) fn shell(command: Json) -> Option<Action> {
    let mut words: Vec<_> = command.items().filter_map(Json::text).collect();
    let flag = words
        .len()
        .checked_sub(2)
        .map(|place| words[place].to_ascii_lowercase());
    let dialect = match flag.as_deref() {
        Some("-lc" | "-c") if words[0].ends_with("sh") => Dialect::Bash,
        Some("-command") => Dialect::PowerShell,
        Some("/c") => Dialect::Cmd,
        _ if words.is_empty() => return None,
        _ => {
            let quoted: Vec<_> = words.iter().map(|word| shell_quoted(word)).collect();
            words = vec![quoted.join(" ")];
            Dialect::Bash
        }
    };
    Some(Action::Shell {
        command: words.pop()?,
        dialect,
    })
}
