//! Gives a session another's work when the user types "continue where Claude left off".

use std::io;

use super::index::SessionIndex;
use super::requests::Request;
use super::restore::take_over;
use super::session::{Checkpoint, Session};
use super::with_session;
use crate::event::Event;
use crate::outcome::Outcome;
use crate::world::World;

/// The request is looked for in this many bytes at the prompt's start.
const OPENING: usize = 200;
/// How many sessions are opened in search of the one that is meant.
const MOST_OPENED: usize = 8;

/// The request is a clause that opens with one of these.
const VERBS: [&str; 13] = [
    "continue",
    "resume",
    "pick up",
    "pick it up",
    "pick this up",
    "carry on",
    "take over",
    "take it from",
    "finish",
    "keep going",
    "继续",
    "接着",
    "接手",
];
const FILLERS: [&str; 14] = [
    "please ",
    "ok ",
    "okay ",
    "now ",
    "so ",
    "and ",
    "just ",
    "let's ",
    "lets ",
    "can you ",
    "could you ",
    "i want you to ",
    "请",
    "帮我",
];
/// The most bytes after the phrase. "Resume the last session, please" is a request; a longer
/// sentence more likely describes a feature.
const MOST_AFTER_PHRASE: usize = 12;
const HOSTS: [&str; 12] = [
    "claude",
    "codex",
    "copilot",
    "gemini",
    "cursor",
    "opencode",
    "kiro",
    "qoder",
    "trae",
    "antigravity",
    "dsh",
    "pi",
];
/// What follows a host's name where its work is meant, rather than code that bears its name.
const AFTER_HOST: [&str; 20] = [
    " left",
    " stopped",
    " was ",
    " started",
    " began",
    " ended",
    " got ",
    " did",
    " had ",
    " ran out",
    " hit ",
    " session ",
    " s work",
    " s task",
    " s session",
    " s last",
    "的工作",
    "的任务",
    "没",
    "未",
];
const EARLIER_WORK: [&str; 21] = [
    "we left off",
    "you left off",
    "it left off",
    "i left off",
    "agent left off",
    "where we stopped",
    "where it stopped",
    "where we were",
    "last session",
    "previous session",
    "earlier session",
    "other session",
    "other agent",
    "previous agent",
    "unfinished work",
    "上次",
    "上一个会话",
    "之前的工作",
    "刚才的",
    "中断的",
    "未完成的",
];

/// Whose work the user asks for.
#[derive(Debug, PartialEq, Eq)]
enum Wanted {
    OfHost(&'static str),
    OfAnyHost,
}

pub fn continue_if_asked(event: &Event, world: &World, outcome: &mut Outcome) {
    let Some(wanted) = event
        .typed_prompt()
        .and_then(wanted_in)
        .filter(|_| !event.repeat)
    else {
        return;
    };
    with_session(
        event,
        world,
        outcome,
        "handing the work over",
        |session, outcome| {
            // In a session with work of its own, "where we left off" means that work.
            let names_other_host =
                matches!(wanted, Wanted::OfHost(host) if host != session.origin.host);
            if !names_other_host && (session.has_inherited() || has_worked(session, world)?) {
                return Ok(());
            }
            let index = SessionIndex::of(world)?;
            match find(&wanted, session, &index, world) {
                Some(checkpoint) => take_over(checkpoint, session, &index, world, outcome),
                None => Ok(()),
            }
        },
    );
}

fn has_worked(session: &Session, world: &World) -> io::Result<bool> {
    let own = session.build_from_record(world)?.map(|own| own.work);
    let is_task = |request: &Request| !request.is_bare() && wanted_in(&request.text).is_none();
    Ok(own.is_some_and(|own| {
        own.requests.0.iter().any(is_task) || !own.commands.is_empty() || !own.files.is_empty()
    }))
}

/// The latest session, even one that ended its turn: the user says that there is more to do.
fn find(wanted: &Wanted, own: &Session, index: &SessionIndex, world: &World) -> Option<Checkpoint> {
    let candidates = index.sessions().into_iter().filter(|listed| {
        listed.id() != own.origin.session
            && !matches!(wanted, Wanted::OfHost(host) if *host != listed.host())
    });
    candidates.take(MOST_OPENED).find_map(|listed| {
        // This session has it already.
        if listed.taken_by() == Some(&own.origin.session) {
            return Some(None);
        }
        listed.checkpoint(world).ok()?.map(Some)
    })?
}

fn wanted_in(prompt: &str) -> Option<Wanted> {
    let opening = prompt[..prompt.floor_char_boundary(OPENING)].to_ascii_lowercase();
    let request = opening
        .split(|c: char| ",.;:!?\n，。；：！？".contains(c))
        .find(|clause| {
            let mut clause = clause.trim_start();
            while let Some(rest) = FILLERS
                .iter()
                .find_map(|filler| clause.strip_prefix(filler))
            {
                clause = rest;
            }
            VERBS.iter().any(|verb| clause.starts_with(verb))
        })?;
    let words = format!(
        " {} ",
        opening.replace(|c: char| c.is_ascii_punctuation() || "’\n".contains(c), " ")
    )
    .replace("claude code", "claude")
    .replace(" cli ", " ");
    let is_named = |host: &&str| {
        words.match_indices(host).any(|(place, _)| {
            let (before, after) = (&words[..place], &words[place + host.len()..]);
            let is_last = after.trim().is_empty()
                && (before.ends_with(" from ") || before.ends_with(" after "));
            !before.ends_with(|c: char| c.is_ascii_alphanumeric())
                && (is_last
                    || AFTER_HOST.iter().any(|next| {
                        after.starts_with(next)
                            || !next.is_ascii() && after.trim_start().starts_with(next)
                    }))
        })
    };
    let is_earlier = || {
        EARLIER_WORK.iter().any(|phrase| {
            request
                .split_once(phrase)
                .is_some_and(|(_, rest)| rest.len() <= MOST_AFTER_PHRASE)
        })
    };
    HOSTS
        .into_iter()
        .find(is_named)
        .map(Wanted::OfHost)
        .or_else(|| is_earlier().then_some(Wanted::OfAnyHost))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_to_continue_is_told_from_a_task_that_names_a_host() {
        for prompt in [
            "continue where Claude left off",
            "Please pick up Claude Code's work.",
            "Claude ran out of quota, take over",
            "finish what claude started",
            "take over from Claude",
            "继续 Claude 的工作",
        ] {
            assert_eq!(
                wanted_in(prompt),
                Some(Wanted::OfHost("claude")),
                "{prompt}"
            );
        }
        assert_eq!(
            wanted_in("Resume where we left off"),
            Some(Wanted::OfAnyHost)
        );
        for prompt in [
            "continue",
            "finish the Claude adapter",
            "the api stopped, continue",
            "Claude left a bug here",
            "The upload should resume where the user left off",
            "Resume the last session when the app starts",
            "修复断点续传：下载应该从上次的位置继续",
        ] {
            assert_eq!(wanted_in(prompt), None, "{prompt}");
        }
    }
}
