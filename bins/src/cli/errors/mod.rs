//! `tenter errors`: a Markdown page for each kind of failure, and an index.

pub mod groups;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use askama::Template;
use serde_json::json;
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::outcome::Status;
use tenter_lib::text::shorten;
use tenter_lib::world::World;

use self::groups::{Group, Groups};
use super::log::filter::ScopeArgs;
use super::log::{each_record, user_command};
use super::output::{self, STRONG, painted, say};
use super::wiring::executables::VERSION;

const INDEX: &str = "ERROR_INDEX";

#[derive(clap::Args)]
pub struct Args {
    /// Write the pages to this folder instead of `errors` in the Tenter home
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Include the hooks that did only part of their job
    #[arg(long)]
    degraded: bool,
    /// Run this shell command for each page, the index last. It gets the page on standard input,
    /// and the page's name and file in `TENTER_PAGE` and `TENTER_PAGE_FILE`
    #[arg(long, value_name = "COMMAND")]
    publish: Option<String>,
    /// Print the kinds of failure as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(Template)]
#[template(path = "error.md")]
struct ErrorPage<'a> {
    group: &'a Group,
}

#[derive(Template)]
#[template(path = "error-index.md")]
struct IndexPage<'a> {
    groups: &'a [Group],
    left_out: u64,
}

struct Page {
    name: String,
    file: PathBuf,
    text: String,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let (scope, mut groups) = (args.scope.resolve(world), Groups::new(world));
    let mut damaged = each_record(world, |record| {
        let is_wanted =
            record.status == Status::Failed || (args.degraded && record.status == Status::Degraded);
        if is_wanted && scope.matches(record) {
            groups.add(record);
        }
    })?;
    damaged.report();
    let (left_out, groups) = (groups.left_out, groups.finish());
    let pages = write_pages(args, world, &groups, left_out)?;
    let index = pages.last().map(|page| &page.file);
    if args.json {
        output::json(&json!({ "index": index, "errors": groups, "left_out": left_out }))?;
    } else {
        for group in &groups {
            let Group {
                name,
                count,
                host,
                event,
                message,
                ..
            } = group;
            say!(
                "{} {count:>5}×  {host} {event}: {}",
                painted(STRONG, name),
                shorten(message, 100)
            );
        }
        match index {
            Some(index) => say!("The pages are listed in {}.", index.display()),
            None => say!("No failure is in the journal, so no page was written."),
        }
    }
    Ok(output::exit_code(
        args.publish
            .as_ref()
            .is_none_or(|command| publish(command, &pages)),
    ))
}

/// The index comes last, so that its links lead somewhere.
fn write_pages(args: &Args, world: &World, groups: &[Group], left_out: u64) -> Result<Vec<Page>> {
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let (folder, access) = match &args.output {
        Some(folder) => (folder.clone(), Access::Users),
        None => (world.tenter_home()?.join("errors"), Access::Private),
    };
    let texts = groups
        .iter()
        .map(|group| (&*group.name, ErrorPage { group }.render()));
    texts
        .chain([(INDEX, IndexPage { groups, left_out }.render())])
        .map(|(name, text)| Page::write(&folder, name, text? + "\n", access))
        .collect()
}

impl Page {
    fn write(folder: &Path, name: &str, text: String, access: Access) -> Result<Self> {
        let file = std::path::absolute(folder.join(format!("{name}.md")))?;
        files::write_atomic(&file, text.as_bytes(), access, Durability::Cached)
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(Self {
            name: name.into(),
            file,
            text,
        })
    }
}

/// One page that is refused does not hold up the others.
fn publish(line: &str, pages: &[Page]) -> bool {
    let mut all_taken = true;
    for Page { name, file, text } in pages {
        let mut command = tenter_lib::process::shell(line);
        command
            .env("TENTER_PAGE", name)
            .env("TENTER_PAGE_FILE", file)
            .stdout(io::stderr());
        if let Err(error) = user_command::feed(&mut command, text) {
            output::error(&error.context(format!("{name} is written but not published")));
            all_taken = false;
        }
    }
    all_taken
}

/// One line as a code span, in which Markdown and HTML mean nothing.
fn code(text: &str) -> String {
    let longest = text
        .split(|c| c != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.trim().is_empty() {
        "none".into()
    } else {
        [&fence, gap, text, gap, &fence].concat()
    }
}
