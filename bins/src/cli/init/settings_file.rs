//! The `[workflow]` table that `tenter init` adds to the project's settings.

use anyhow::{Context, Result};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::project::SETTINGS_FILE;
use tenter_lib::settings;
use tenter_lib::settings::workflow::{Language, LayoutName};
use tenter_lib::text::without_bom;
use tenter_lib::workflow::Workflow;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::cli::output::say;
use crate::cli::plan::commands::Commands;

/// Adds the keys that are missing. Commands are proposed only the first time, so that those which
/// the user removed stay away.
pub fn write(workflow: &Workflow, language: Language) -> Result<()> {
    let (workspace, layout) = (workflow.workspace, workflow.layout);
    let has_templates = !layout.templates().is_empty();
    let file = workspace.writable(SETTINGS_FILE)?;
    let failure = || format!("cannot write {}", file.display());
    let earlier = files::read_exact_text(&file, 1 << 20)
        .with_context(failure)?
        .unwrap_or_default();
    let mut document: DocumentMut = without_bom(&earlier).parse().with_context(failure)?;
    let table = document.entry("workflow").or_insert_with(toml_edit::table);
    let is_inline = table.is_inline_table();
    let table = table
        .as_table_like_mut()
        .context("`workflow` is not a table")?;
    if table.contains_key("layout") {
        say!("Kept {SETTINGS_FILE}.");
        return Ok(());
    }
    let kept = table.get("lang").and_then(Item::as_str);
    let written = format!(", language {}", kept.unwrap_or(language.word()));
    let commands = Commands::propose(workspace);
    let mut format = Table::from_iter(commands.format);
    format.set_implicit(true);
    let entries = [
        ("layout", Some(value(layout.name().word()))),
        ("lang", has_templates.then(|| value(language.word()))),
        (
            "dir",
            (layout.name() == LayoutName::Add).then(|| value(workspace.dir)),
        ),
        (
            "check",
            (!commands.check.is_empty()).then(|| value(Array::from_iter(commands.check))),
        ),
        (
            "format",
            (!format.is_empty()).then(|| {
                if is_inline {
                    value(format.into_inline_table())
                } else {
                    Item::Table(format)
                }
            }),
        ),
    ];
    for (key, item) in entries {
        if let Some(item) = item.filter(|_| !table.contains_key(key)) {
            table.insert(key, item);
        }
    }
    let mut text = document.to_string();
    if earlier.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    files::write_atomic(&file, text.as_bytes(), Access::Users, Durability::Synced)
        .with_context(failure)?;
    settings::read_file(&file).map_err(|problem| anyhow::anyhow!("{problem}"))?;
    say!(
        "Wrote {SETTINGS_FILE}: layout {}{}.",
        layout.name().word(),
        if has_templates { &written } else { "" }
    );
    Ok(())
}
