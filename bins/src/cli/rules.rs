//! `tenter rules`: every rule, with the strength that it has here.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use tenter_lib::guard::{Rule, Strength};
use tenter_lib::settings::guard::GuardSettings;
use tenter_lib::text::printable;
use tenter_lib::world::World;

use super::output::{self, BAD, FAINT, WARNING, painted, say};
use super::settings;

#[derive(clap::Args)]
pub struct Args {
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    id: String,
    strength: &'static str,
    stops: String,
    alternative: Option<String>,
}

/// Lists them with broken settings too: the message for a misspelt rule sends the user here.
pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let rows = rows(&world.settings().guard);
    if args.json {
        output::json(&rows)?;
    } else {
        show(&rows);
    }
    settings::ensure_rules_are_valid(world)?;
    settings::warn_if_not_in_effect(world);
    Ok(ExitCode::SUCCESS)
}

fn show(rows: &[Row]) {
    let widths = rows.iter().map(|row| row.id.chars().count());
    let width = widths.max().unwrap_or(0);
    for row in rows {
        let style = match row.strength {
            "deny" => BAD,
            "ask" => WARNING,
            _ => FAINT,
        };
        let strength = painted(style, &format!("{:4}", row.strength));
        say!(
            "{:width$}  {strength}  {}",
            printable(&row.id),
            printable(&row.stops)
        );
    }
}

fn rows(settings: &GuardSettings) -> Vec<Row> {
    let word = |strength: Option<Strength>| strength.map_or("off", Strength::word);
    let built_in = Rule::ALL.iter().map(|&rule| Row {
        id: rule.info().id.into(),
        strength: word(settings.strength(rule)),
        stops: rule.info().stops.into(),
        alternative: Some(rule.info().alternative.into()),
    });
    let custom = settings.custom.iter().map(|rule| {
        let conditions = rule.program.iter().chain(&rule.args).chain(&rule.regex);
        Row {
            id: rule.id.clone(),
            strength: word(rule.strength),
            stops: conditions.map(String::as_str).collect::<Vec<_>>().join(" "),
            alternative: rule.safer.clone(),
        }
    });
    built_in.chain(custom).collect()
}
