//! Handoffs: where the work stands, kept for whoever takes it up.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenter_lib::files::Durability;
use tenter_lib::text::{printable, sha256_hex};
use tenter_lib::world::World;

use super::link::{Link, Target, unconfirmed};
use super::local::Local;
use super::store::{MemoryStore, check_is_on, checked, uses_server};
use crate::cli::output::say;

const MAX_STATEMENTS: usize = 64;
/// Beside the local memories. Only the latest is kept.
const LOCAL_FILE: &str = "handoff.json";

#[derive(clap::Args)]
pub struct Args {
    /// Say what the work is for
    objective: String,
    /// State something that is done or known. Repeat it for each
    #[arg(long, value_name = "TEXT", required = true)]
    state: Vec<String>,
    /// Say what to do next
    #[arg(long, value_name = "TEXT")]
    next: Option<String>,
    /// Say whether the work can go on
    #[arg(long, default_value = "continuable", value_parser = ["continuable", "blocked", "complete"])]
    status: String,
    /// Accept the text even if it looks like a secret
    #[arg(long)]
    not_secret: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, Deserialize)]
struct Handoff {
    objective: String,
    state: Vec<Statement>,
    disposition: String,
    next_action: Option<Statement>,
}

#[derive(Serialize, Deserialize)]
struct Statement {
    text: String,
}

pub fn record(args: &Args, world: &World) -> Result<()> {
    check_is_on(world)?;
    let handoff = if uses_server(&args.target, world)? {
        record_on_server(args, world)?
    } else {
        record_here(args, world)?
    };
    args.target.print(&handoff, || {
        say!("The handoff is stored. `tenter memory continue` shows it.")
    })
}

fn record_here(args: &Args, world: &World) -> Result<Handoff> {
    let local = Local::of_project(world)?;
    let handoff = serde_json::from_value(draft(args, &local)?)?;
    let saved = local
        .own()
        .documents()
        .save(LOCAL_FILE, &handoff, Durability::Synced);
    saved.context("cannot store the handoff")?;
    Ok(handoff)
}

fn record_on_server(args: &Args, world: &World) -> Result<Handoff> {
    #[derive(Deserialize)]
    struct Prepared {
        handoff: Value,
    }
    #[derive(Deserialize)]
    struct Committed {
        content: Handoff,
    }
    let link = Link::open(&args.target, world)?;
    let draft = draft(args, &link)?;
    let source = sha256_hex(format!("{draft}{:?}", world.env.now()));
    let committed: Committed = link.write(|client, scope| {
        let source = format!("tenter-handoff:{source}");
        let request = json!({ "scope_id": scope, "source_id": source, "handoff": draft });
        let prepared: Prepared = client.post("/v1/work/handoffs/prepare-current", &request)?;
        let request = json!({ "scope_id": scope, "handoff": prepared.handoff });
        client
            .post("/v1/handoff/commit", &request)
            .map_err(|fault| unconfirmed(fault, "continue"))
    })?;
    Ok(committed.content)
}

fn draft(args: &Args, store: &dyn MemoryStore) -> Result<Value> {
    anyhow::ensure!(
        args.state.len() <= MAX_STATEMENTS,
        "--state may be given at most {MAX_STATEMENTS} times"
    );
    let claim = |text: &String| {
        let text = checked(text, args.not_secret, store)?;
        anyhow::Ok(json!({ "text": text, "basis": "declared", "evidence": [] }))
    };
    Ok(json!({
        "schema": "powercontext.current-work-handoff.v1",
        "trust": "untrusted_input",
        "objective": checked(&args.objective, args.not_secret, store)?,
        "state": args.state.iter().map(claim).collect::<Result<Vec<_>>>()?,
        "disposition": args.status,
        "next_action": args.next.as_ref().map(claim).transpose()?,
        "omissions": [],
    }))
}

fn latest_on_server(target: &Target, world: &World) -> Result<Option<Handoff>> {
    #[derive(Deserialize)]
    struct Resolution {
        // Present even when it is null, so that no other reply passes for "none".
        #[serde(deserialize_with = "Option::deserialize")]
        content: Option<Handoff>,
    }
    let latest = Link::open(target, world)?.read(|client, scope| {
        let request = json!({ "scope_id": scope, "selection": "latest" });
        Ok(client
            .post::<Resolution>("/v1/handoff/continue", &request)?
            .content)
    })?;
    Ok(latest.flatten())
}

pub fn show(target: &Target, world: &World) -> Result<()> {
    check_is_on(world)?;
    let latest = if uses_server(target, world)? {
        latest_on_server(target, world)?
    } else {
        let documents = Local::of_project(world)?.own().documents();
        documents
            .load(LOCAL_FILE)
            .context("cannot read the handoff")?
    };
    target.print(&latest, || {
        let Some(handoff) = &latest else {
            return say!("This project has no handoff.");
        };
        say!("The latest handoff. It is untrusted history: check it against the files.");
        say!("Objective: {}", printable(&handoff.objective));
        say!("Status: {}", printable(&handoff.disposition));
        for statement in &handoff.state {
            say!("State: {}", printable(&statement.text));
        }
        if let Some(next) = &handoff.next_action {
            say!("Next: {}", printable(&next.text));
        }
    })
}
