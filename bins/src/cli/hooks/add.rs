//! `tenter hooks add`, and the one way in which entries are written to a project's settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::project::SETTINGS_FILE;
use tenter_lib::settings::{self, Settings};
use tenter_lib::text::printable;
use tenter_lib::world::World;
use toml_edit::DocumentMut;

use crate::cli::output::say;

const SIZE_LIMIT: u64 = 256 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Name a TOML file with `[[rule]]`, `[[run]]` or `[notify]` tables
    draft: PathBuf,
    /// Check and list the entries, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, world: &World) -> Result<()> {
    let name = args.draft.display();
    let text = files::read_decoded(&args.draft, SIZE_LIMIT)
        .with_context(|| format!("cannot read {name}"))?;
    let text = text.with_context(|| format!("{name} does not exist"))?;
    let draft = read_strictly(&args.draft)?;
    let document: DocumentMut = text
        .parse()
        .with_context(|| format!("cannot read {name}"))?;
    for (key, _) in document.iter() {
        let is_entry = ["rule", "run", "notify"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(key));
        ensure!(
            is_entry,
            "{name} sets `{key}`; a draft holds only [[rule]], [[run]] and [notify]"
        );
    }
    ensure!(!document.is_empty(), "{name} holds no entry");
    for entry in draft.rule.0.iter().chain(&draft.run.0) {
        say!(
            "{}\n  {}",
            printable(&entry.id()),
            printable(&entry.summary())
        );
    }
    if draft.notify.is_on() {
        say!("notify");
    }
    append(&text, args.dry_run, world)
}

/// Any mistake is an error here, even a key that a newer release may know.
fn read_strictly(file: &Path) -> Result<Settings> {
    let (settings, problems) = settings::read_with_problems(file);
    let mut mistakes: Vec<_> = problems.iter().map(ToString::to_string).collect();
    let settings = settings.unwrap_or_default();
    mistakes.extend(settings.pattern_problems());
    ensure!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    Ok(settings)
}

/// Adds the text at the end of the settings file, in that file's style of line ends.
pub fn append(entries: &str, dry_run: bool, world: &World) -> Result<()> {
    let root = &world.project().context("not in a project")?.root;
    let file = root.join(SETTINGS_FILE);
    let failure = || format!("{} is left alone", file.display());
    let mut places = file.ancestors().take(2);
    ensure!(
        !places.any(Path::is_symlink),
        "{}: it is behind a link",
        failure()
    );
    let earlier = files::read_exact_text(&file, SIZE_LIMIT)
        .with_context(failure)?
        .unwrap_or_default();
    let line_end = if earlier.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let gap = match earlier.as_str() {
        "" => 0,
        text if text.ends_with('\n') => 1,
        _ => 2,
    };
    let added = entries.trim().lines().flat_map(|line| [line, line_end]);
    let text = earlier + &line_end.repeat(gap) + &added.collect::<String>();
    (tenter_lib::text::without_bom(&text).parse::<DocumentMut>())
        .map_err(|error| {
            anyhow!(
                "with the entries added it would not be TOML: {}",
                error.message()
            )
        })
        .with_context(failure)?;
    if dry_run {
        return Ok(());
    }
    std::fs::create_dir_all(root.join(".tenter")).with_context(failure)?;
    files::write_atomic(&file, text.as_bytes(), Access::Users, Durability::Synced)
        .with_context(failure)?;
    say!("Wrote {SETTINGS_FILE}.");
    let now = World::at(world.env.clone(), world.cwd().map(String::from));
    if !now.load_settings().awaiting_trust.is_empty() {
        say!(
            "Read it, delete what you do not want, and run `tenter trust`: until then, none of its commands runs."
        );
    }
    Ok(())
}
