//! `tenter resume`.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::json;
use tenter_lib::recovery::{self, Audience, Budget, Checkpoint, IndexedSession, SessionIndex};
use tenter_lib::text::{printable, shorten};
use tenter_lib::world::World;

use super::output::{self, FAINT, GOOD, STRONG, painted, say};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    /// Give the unfinished work to the next new session in this project, in any host
    #[arg(long)]
    handoff: bool,
    /// Cancel a handoff that no session has taken yet
    #[arg(long, conflicts_with_all = ["handoff", "list", "session", "full", "json"])]
    cancel: bool,
    /// List this project's sessions
    #[arg(long, conflicts_with_all = ["handoff", "session", "full"])]
    list: bool,
    /// Choose the session whose id begins with this, even if it finished
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Show everything that was saved, not only what fits the token budget
    #[arg(long, conflicts_with = "handoff")]
    full: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    world.load_settings().problems.iter().for_each(output::warn);
    if !world.settings().recovery.enabled() {
        bail!("recovery is off: the settings say `enabled = false` under [recovery]");
    }
    let index = SessionIndex::of(world)?;
    if args.cancel {
        let taken = index.take_handoff().context("cannot remove the handoff")?;
        say!(
            "{}",
            if taken.is_some() {
                "The handoff is cancelled."
            } else {
                "No handoff was waiting."
            }
        );
    } else if args.list {
        list(&index, world, args.json)?;
    } else {
        show(args, &index, world)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show(args: &Args, index: &SessionIndex, world: &World) -> Result<()> {
    let waiting = match (&args.session, args.handoff) {
        (None, false) => index
            .handoff()
            .context("cannot read the handoff; `tenter resume --cancel` removes it")?,
        _ => None,
    };
    let is_handed = args.handoff || waiting.is_some();
    let chosen = match (&args.session, waiting) {
        (Some(id), _) => Some(named(id, index, world)?),
        (None, None) => likeliest_checkpoint(index, world)?,
        (None, waiting) => waiting,
    };
    let Some(checkpoint) = chosen else {
        const OTHERS: &str = "`tenter resume --list` shows finished sessions too.";
        if args.handoff {
            bail!("no unfinished work to hand off in this project. {OTHERS}");
        } else if args.json {
            return output::json(&json!({ "checkpoint": null, "handoff": false, "text": null }));
        }
        say!("No unfinished work in this project. {OTHERS}");
        return Ok(());
    };
    if args.handoff {
        index
            .hand_off(&checkpoint)
            .context("cannot store the handoff")?;
    }
    let text = if args.full {
        checkpoint.render(
            Audience::NextSession,
            Budget::UNLIMITED,
            world.project().map(|project| &*project.root),
            None,
        )
    } else {
        recovery::text_for(Audience::NextSession, &checkpoint, world)
    };
    if args.json {
        return output::json(
            &json!({ "checkpoint": checkpoint, "handoff": is_handed, "text": text }),
        );
    }
    say!("{}\n\n{text}\n", title(&checkpoint));
    if is_handed {
        say!(
            "{}",
            painted(
                GOOD,
                "The next new session in this project gets this, in any host, within 24 hours."
            )
        );
    } else {
        let session = if args.session.is_some() {
            " and the same --session"
        } else {
            ""
        };
        say!(
            "With --handoff{session}, the next new session here gets this. --list shows all sessions."
        );
    }
    Ok(())
}

fn likeliest_checkpoint(index: &SessionIndex, world: &World) -> Result<Option<Checkpoint>> {
    for listed in index
        .sessions()
        .into_iter()
        .filter(|listed| !index.is_taken_over(listed))
    {
        if let Some(checkpoint) = open(listed, world)?
            && checkpoint.work.is_unfinished()
        {
            return Ok(Some(checkpoint));
        }
    }
    Ok(None)
}

fn named(id: &str, index: &SessionIndex, world: &World) -> Result<Checkpoint> {
    let mut found = index.sessions();
    let is_whole = found.iter().any(|listed| listed.id() == id);
    found.retain(|listed| {
        if is_whole {
            listed.id() == id
        } else {
            listed.id().starts_with(id)
        }
    });
    match (found.pop(), found.len()) {
        (Some(listed), 0) => {
            open(listed, world)?.with_context(|| format!("session `{id}` has no recorded work"))
        }
        (Some(_), others) => bail!(
            "{} sessions begin with `{id}`; give more of the id",
            others + 1
        ),
        (None, _) => {
            bail!("no session of this project begins with `{id}`; see `tenter resume --list`")
        }
    }
}

fn open(listed: IndexedSession, world: &World) -> Result<Option<Checkpoint>> {
    let id = listed.id().to_owned();
    listed
        .checkpoint(world)
        .with_context(|| format!("cannot read the checkpoint of session {id}"))
}

fn list(index: &SessionIndex, world: &World, as_json: bool) -> Result<()> {
    let opened = index
        .sessions()
        .into_iter()
        .map(|listed| open(listed, world));
    let readable = opened.filter_map(|opened| {
        opened
            .map_err(|error| output::warn(format!("{error:#}")))
            .ok()
    });
    let checkpoints: Vec<_> = readable.flatten().collect();
    if as_json {
        return output::json(&checkpoints);
    }
    if checkpoints.is_empty() {
        say!("No sessions with recorded work in this project.");
    }
    for checkpoint in &checkpoints {
        let subject = checkpoint
            .work
            .subject()
            .and_then(|text| text.lines().next());
        say!(
            "{}\n  {}",
            title(checkpoint),
            printable(&shorten(subject.unwrap_or_default(), 100))
        );
    }
    Ok(())
}

fn title(checkpoint: &Checkpoint) -> String {
    format!(
        "{} {} session {} {}",
        painted(FAINT, &checkpoint.time),
        printable(&checkpoint.host),
        painted(STRONG, &checkpoint.session),
        checkpoint.ending()
    )
}
