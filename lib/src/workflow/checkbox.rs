//! The parts of a box's line: `[T] text — verify: how — evidence: what was seen | audit: ID`.

use super::markdown::{Kind, Line};
use super::words::{fold, letters, narrow};

const EVIDENCE: [&str; 3] = ["evidence", "证据", "proof"];
const AUDIT: [&str; 2] = ["audit", "审计"];
/// These start ordinary sentences too, so like [`AUDIT`] they count only after a separator.
const VERIFIED: [&str; 1] = ["verified"];
const CRITERION: [&str; 2] = ["verify", "验证"];
/// Separators that end a note. The others may also stand inside one.
const BREAKS: &str = "—–-|";
const SEPARATORS: &str = "—–-|;,.(。";
const NOT_FILLED_IN: &str =
    "|tbd|todo|na|none|pending|x|xx|xxx|evidence|auditid|id|待填|待填写|待补充|待定|待验证|无|证据";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checkbox {
    /// What is to be done, without what was added as it was ticked.
    pub text: String,
    /// `t` for build time, `e` for static, `r` for run time.
    pub tag: Option<char>,
    pub evidence: Option<String>,
    pub audit: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Evidence,
    Audit,
    /// How the box is to be verified, which is part of what is approved.
    Criterion,
}

/// What to make of a `verify:` inside evidence, as in `evidence: 14 passed (verify: see the log)`.
#[derive(Clone, Copy, PartialEq)]
pub enum VerifyInEvidence {
    Criteria,
    Evidence,
    /// For approvals of format 1.
    EvidenceOnceFilled,
}

/// A label with its colon, as offsets.
struct Found {
    label: Label,
    start: usize,
    end: usize,
}

impl Checkbox {
    /// Reads a box and the lines indented below it, which may hold its evidence.
    pub fn read(block: &[Line]) -> Self {
        let text = &block[0].text;
        let mut checkbox = Self {
            text: without_notes(text).into(),
            tag: tag(text),
            ..Self::default()
        };
        let own = block[1..].iter().take_while(|line| line.tick.is_none());
        for index in (0..=own.count()).filter(|&index| block[index].kind != Kind::Code) {
            checkbox.take_notes(&block[index..]);
        }
        checkbox
    }

    /// Takes the notes of the first line.
    fn take_notes(&mut self, lines: &[Line]) {
        for (label, value) in notes(&lines[0], VerifyInEvidence::Criteria) {
            let field = match label {
                Label::Evidence => &mut self.evidence,
                Label::Audit => &mut self.audit,
                Label::Criterion => continue,
            };
            if field.as_deref().is_none_or(is_unfilled) {
                *field = Some(value.into());
            }
        }
        if let Some(evidence) = self.evidence.as_mut().filter(|value| value.is_empty()) {
            let is_fence = |text: &str| text.starts_with("```") || text.starts_with("~~~");
            for line in evidence_below(lines, VerifyInEvidence::Criteria) {
                if !is_fence(&line.text) && !is_note(&line.text) {
                    evidence.extend([line.text.as_str(), " "]);
                }
            }
        }
    }
}

/// Each label of a line, with its value.
fn notes(line: &Line, verify_in_evidence: VerifyInEvidence) -> Vec<(Label, &str)> {
    let text = line.text.as_str();
    let found = labels(text, usize::from(line.tick.is_some()));
    let (mut notes, mut in_evidence) = (Vec::new(), false);
    for (index, note) in found.iter().enumerate() {
        let end = found.get(index + 1).map_or(text.len(), |next| next.start);
        let value = trim(text[note.end..end].trim_start_matches('*')).trim_start();
        match note.label {
            Label::Evidence => {
                in_evidence = match verify_in_evidence {
                    VerifyInEvidence::Criteria => false,
                    VerifyInEvidence::Evidence => true,
                    VerifyInEvidence::EvidenceOnceFilled => !is_unfilled(value),
                }
            }
            Label::Audit => {}
            Label::Criterion => {
                let lead = text[..note.start].trim_end_matches(is_padding);
                in_evidence &= !lead
                    .chars()
                    .next_back()
                    .is_some_and(|c| BREAKS.contains(narrow(c)));
                if in_evidence {
                    continue;
                }
            }
        }
        notes.push((note.label, value));
    }
    notes
}

/// The lines over which the evidence of the first line goes on: deeper ones, and a code fence.
/// What is below a box is its description, unless the box ends in a bare label.
pub fn evidence_below(lines: &[Line], verify_in_evidence: VerifyInEvidence) -> &[Line] {
    let (first, below) = (&lines[0], &lines[1..]);
    let goes_on = notes(first, verify_in_evidence)
        .pop()
        .is_some_and(|(label, value)| {
            if first.tick.is_some() {
                label == Label::Evidence && value.is_empty()
            } else {
                label != Label::Criterion && first.kind != Kind::Code
            }
        });
    let belongs = |line: &&Line| {
        let least = first.indent + usize::from(line.kind != Kind::Code);
        goes_on && line.tick.is_none() && line.indent >= least
    };
    &below[..below.iter().take_while(belongs).count()]
}

/// What is approved of a box or of a note below it: the box's text, and any criterion.
pub fn approved_part(line: &Line, verify_in_evidence: VerifyInEvidence) -> String {
    let mut text = String::new();
    if line.tick.is_some() {
        text.push_str(without_notes(&line.text));
    }
    for (label, value) in notes(line, verify_in_evidence) {
        if label == Label::Criterion {
            text.extend([" ", value]);
        }
    }
    text
}

/// A box's text up to its first label.
pub fn without_notes(text: &str) -> &str {
    trim(
        labels(text, 1)
            .first()
            .map_or(text, |note| &text[..note.start]),
    )
}

/// Whether a line is nothing but labels and their values, as on a line of its own below a box.
pub fn is_note(text: &str) -> bool {
    labels(text, 0)
        .first()
        .is_some_and(|note| trim(&text[..note.start]).is_empty())
}

/// Empty, or still the template's placeholder.
pub fn is_unfilled(value: &str) -> bool {
    let folded = fold(value);
    let bare = folded.trim_matches(['`', ' ', '*', '_']);
    let wrapped = |open, close| bare.starts_with(open) && bare.ends_with(close);
    let word = letters(bare);
    wrapped('{', '}') || wrapped('<', '>') || NOT_FILLED_IN.split('|').any(|known| known == word)
}

fn trim(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_whitespace() || c == '*' || SEPARATORS.contains(narrow(c)))
}

fn tag(text: &str) -> Option<char> {
    let text = fold(text);
    let tagged = |letter: &char| {
        let tag = format!("[{letter}]");
        let text = without_notes(&text).trim_matches(['`', '*', ' ']);
        text.starts_with(&tag) || text.ends_with(&tag)
    };
    ['t', 'e', 'r'].into_iter().find(tagged)
}

fn is_padding(c: char) -> bool {
    c == '*' || narrow(c) == ' '
}

/// The labels that start at or after the offset `from`.
fn labels(text: &str, from: usize) -> Vec<Found> {
    let colons = text.match_indices([':', '：']);
    let label_before = |(colon, mark): (usize, &str)| {
        let before = text[..colon].trim_end_matches(is_padding);
        let starts = |word: &&str| {
            let start = before.len().checked_sub(word.len())?;
            before
                .get(start..)?
                .eq_ignore_ascii_case(word)
                .then_some(start)
        };
        let lead = |start: usize| text[..start].trim_end_matches(is_padding);
        let is_set_off = |start: &usize| {
            let lead = lead(*start);
            lead.is_empty() || lead.ends_with(|c| SEPARATORS.contains(narrow(c)))
        };
        let is_spaced = |start: &usize| lead(*start).len() < *start || is_set_off(start);
        let evidence = EVIDENCE.iter().find_map(starts).filter(is_spaced);
        let evidence = evidence.or_else(|| VERIFIED.iter().find_map(starts).filter(is_set_off));
        let audit = AUDIT.iter().find_map(starts).filter(is_set_off);
        let criterion = CRITERION.iter().find_map(starts).filter(is_set_off);
        let (label, start) = match (evidence, audit) {
            (Some(start), _) => (Label::Evidence, start),
            (_, Some(start)) => (Label::Audit, start),
            _ => (Label::Criterion, criterion?),
        };
        let end = colon + mark.len();
        (lead(start).len() >= from).then_some(Found { label, start, end })
    };
    colons.filter_map(label_before).collect()
}

#[cfg(test)]
mod tests {
    use super::super::markdown::Markdown;
    use super::*;

    fn read(text: &str) -> Checkbox {
        Checkbox::read(Markdown::parse(text).block(0))
    }

    #[test]
    fn evidence_is_found_however_it_is_set_off() {
        for text in [
            "- [x] [T] builds — 证据: 0 errors|审计: op-1",
            "- [x] [T] builds——证据：0 errors｜审计：op-1",
            "- [x] [T] builds - **Evidence:** 0 errors; Audit: op-1",
            "- [x] [T] builds\n  - evidence: 0 errors\n  - audit: op-1",
        ] {
            let expected = Checkbox {
                text: "[T] builds".into(),
                tag: Some('t'),
                evidence: Some("0 errors".into()),
                audit: Some("op-1".into()),
            };
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn a_label_inside_a_sentence_is_text() {
        for text in [
            "Add an audit: every login",
            "验证: 登录成功",
            "Users verify: by mail",
        ] {
            assert_eq!(read(&format!("- [ ] {text}")).text, text);
        }
    }

    #[test]
    fn placeholders_are_no_evidence() {
        assert!(
            ["", "…", "{{what you saw}}", "`<id>`", "（待填写）", "TBD"]
                .into_iter()
                .all(is_unfilled)
        );
        assert!(!is_unfilled("12 tests pass"));
    }
}
