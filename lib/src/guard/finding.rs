//! Why a call should not run unasked, in words for the user and the agent.

use super::{Rule, Strength};
use crate::effects::{Roots, Source, path};
use crate::redact;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub rule: String,
    pub strength: Strength,
    /// Sentences: what would be lost, and in which script.
    pub reason: String,
    /// A sentence: a way that loses nothing.
    pub alternative: String,
}

impl Finding {
    pub fn of(rule: Rule, strength: Strength, subject: &str) -> Self {
        let info = rule.info();
        Self {
            rule: info.id.into(),
            strength,
            reason: info.reason.replacen("{}", subject, 1),
            alternative: info.alternative.into(),
        }
    }

    /// Whether the rule guards Tenter itself. Such a finding holds even during a pause.
    pub(crate) fn protects_the_guard(&self) -> bool {
        self.rule.starts_with("guard.") && self.rule != Rule::Unjudged.info().id
    }

    /// The stronger of two findings; `kept` if they are equal. One that protects the guard always
    /// wins.
    pub(crate) fn stronger(kept: Option<Self>, next: Self) -> Self {
        let Some(kept) = kept else { return next };
        let rank = |finding: &Self| (finding.protects_the_guard(), finding.strength);
        let strength = kept.strength.max(next.strength);
        Self {
            strength,
            ..if rank(&kept) < rank(&next) {
                next
            } else {
                kept
            }
        }
    }
}

/// A rule's match on one effect. It becomes a [`Finding`] once the settings give it a strength.
pub struct Objection {
    pub rule: Rule,
    subject: String,
    /// The files that would be lost.
    files: Vec<String>,
    /// For an effect that covers a whole file, such as SQL: how many lines into it the match is.
    line_offset: u32,
}

impl Objection {
    pub fn new(rule: Rule, subject: impl Into<String>) -> Self {
        Self {
            rule,
            subject: subject.into(),
            files: Vec::new(),
            line_offset: 0,
        }
    }

    pub fn losing(self, files: Vec<String>) -> Self {
        Self { files, ..self }
    }

    pub fn lines_down(self, line_offset: u32) -> Self {
        Self {
            line_offset,
            ..self
        }
    }

    pub fn finding(&self, strength: Strength, source: &Source, roots: &Roots) -> Finding {
        const MOST_NAMED: usize = 5;
        let shown = |text: &str| redact::excerpt(&text.replace(char::is_control, " "), 200);
        let mut finding = Finding::of(self.rule, strength, &shown(&self.subject));
        if !self.files.is_empty() {
            let first = self.files.iter().take(MOST_NAMED);
            let names: Vec<_> = first
                .map(|file| shown(path::below(file, &roots.project).unwrap_or(file)))
                .collect();
            let more = match self.files.len() - names.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            finding
                .reason
                .extend([" Not saved anywhere else: ", &names.join(", "), &more, "."]);
        }
        if let (Some(first), Some(last)) = (source.steps.first(), source.steps.last()) {
            let line = last.line.saturating_add(self.line_offset).to_string();
            finding.reason.extend([
                " It is at ",
                &shown(&last.file),
                ":",
                &line,
                ", which `",
                &shown(&first.started_by),
                "` runs.",
            ]);
        }
        finding
    }
}
