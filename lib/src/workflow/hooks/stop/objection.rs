//! What comes of a stop that does not pass: a block, or a notice of what is still open.

use super::{RULE, SHOWN_TO_USER, StopAttempt};
use crate::outcome::{Decision, Outcome};
use crate::text::stable_hash;
use crate::workflow::session::Judged;
use crate::workflow::words::{bullets, counted};

const SHOWN_TO_MODEL: usize = 40;

/// What keeps a stop from passing.
pub struct Objection {
    pub headline: String,
    pub items: Vec<String>,
    /// For the model only: what failed commands printed, and what to do.
    pub advice: String,
    pub may_block: bool,
}

impl Objection {
    /// An objection that only the user can fix, and that does not block.
    pub fn notice(headline: String, items: Vec<String>) -> Self {
        Self {
            headline,
            items,
            advice: String::new(),
            may_block: false,
        }
    }

    /// Blocks the stop, or tells the user. No host's loop protection can be relied on, so blocks
    /// are counted here, and one after which nothing changed is not repeated.
    pub(super) fn raise(&self, stop: &StopAttempt, changes: usize, outcome: &mut Outcome) {
        let StopAttempt {
            hook,
            session,
            stopping,
        } = stop;
        let hash = stable_hash(&[&self.items.concat(), &changes.to_string()]);
        let blocks = session.blocks().all();
        let gave_up_before = session
            .judged()
            .all()
            .last()
            .is_some_and(|last| last.gave_up && last.hash == hash);
        let is_stuck = stopping.blocked_before && blocks.last().is_none_or(|last| *last == hash);
        let gave_up = gave_up_before
            || is_stuck
            || !self.may_block
            || blocks.len() >= hook.workflow.settings.max_blocks();
        let is_excused = stopping.waiting || asks_the_user(&stopping.last_message);
        outcome.attempt(
            "noting the verdict",
            session.judged().add(&Judged {
                hash,
                changes,
                gave_up,
            }),
        );
        let headline = &self.headline;
        outcome.note(format!(
            "{headline}: {}",
            counted(self.items.len(), "finding", "findings")
        ));
        // A block that cannot be counted could go on for ever.
        if !gave_up
            && !is_excused
            && outcome
                .attempt("counting blocks", session.blocks().add(&hash))
                .is_some()
        {
            let list = bullets(&self.items, SHOWN_TO_MODEL);
            let reason = format!(
                "Tenter: {headline}:\n{list}\n{} If you need the user's decision, end your message with the question.",
                self.advice
            );
            outcome.decide(RULE, Decision::BlockStop(reason));
        } else if !gave_up_before {
            let list = bullets(&self.items, SHOWN_TO_USER);
            outcome.tell_user(format!("Tenter lets the agent stop. {headline}:\n{list}"));
        }
    }
}

/// Whether the message ends in a question, perhaps followed by choices, or asks for an approval.
pub fn asks_the_user(message: &str) -> bool {
    let is_question = |line: &str| {
        line.trim_end_matches(['*', '_', '`', ')', '）', '"', '”', ' '])
            .ends_with(['?', '？'])
    };
    let is_choice =
        |line: &str| line.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '*'));
    let mut lines = message
        .lines()
        .map(str::trim)
        .rev()
        .filter(|line| !line.is_empty());
    message.contains("tenter plan approve")
        || message.contains("tenter pause --gate")
        || lines
            .find(|line| is_question(line) || !is_choice(line))
            .is_some_and(is_question)
}
