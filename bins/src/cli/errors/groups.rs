//! Gathers the repeats of one failure under one name.

use std::collections::{BTreeSet, HashMap, VecDeque};

use serde::Serialize;
use tenter_lib::journal::Record;
use tenter_lib::redact::redact;
use tenter_lib::text::{printable, sha256_hex};
use tenter_lib::world::World;

/// Failures of further kinds are only counted.
const MAX_GROUPS: usize = 1000;
const EXAMPLES: usize = 5;
const MAX_PROJECTS: usize = 10;

/// All of its text is redacted and printable.
#[derive(Serialize)]
pub struct Group {
    /// `ERROR_` and a digest of host, event and message, the same on every machine.
    pub name: String,
    pub host: String,
    pub event: String,
    pub status: &'static str,
    /// The message without the numbers and paths that differ between repeats.
    pub message: String,
    pub count: u64,
    pub first: String,
    pub last: String,
    pub projects: BTreeSet<String>,
    /// The latest few, in the order in which they happened.
    pub examples: VecDeque<Example>,
}

#[derive(Serialize)]
pub struct Example {
    pub time: String,
    pub session: String,
    pub subject: String,
    pub detail: String,
}

pub struct Groups {
    home: Option<String>,
    by_cause: HashMap<[String; 3], Group>,
    pub left_out: u64,
}

impl Groups {
    pub fn new(world: &World) -> Self {
        let home = world
            .env
            .user_home()
            .map(|home| home.to_string_lossy().into_owned());
        Self {
            home: home.filter(|home| home.len() > 1),
            by_cause: HashMap::new(),
            left_out: 0,
        }
    }

    pub fn add(&mut self, record: &Record) {
        let skill = if record.is_hook() || record.skill.is_empty() {
            String::new()
        } else {
            format!("{}: ", record.skill)
        };
        let cause = [
            record.host.to_string(),
            record.event.to_string(),
            skill + &self.normalized(record),
        ];
        if self.by_cause.len() >= MAX_GROUPS && !self.by_cause.contains_key(&cause) {
            self.left_out += 1;
            return;
        }
        let group = self
            .by_cause
            .entry(cause)
            .or_insert_with_key(|cause| Group::new(cause, record));
        group.count += 1;
        record.ts.as_ref().clone_into(&mut group.last);
        if group.projects.len() < MAX_PROJECTS
            && !record.project.is_empty()
            && !group.projects.contains(&*record.project)
        {
            group.projects.insert(record.project.to_string());
        }
        if group.examples.len() == EXAMPLES {
            group.examples.pop_front();
        }
        group.examples.push_back(Example {
            time: record.ts.to_string(),
            session: record.session.to_string(),
            subject: record.subject().into(),
            detail: record.detail.to_string(),
        });
    }

    /// The most frequent first.
    pub fn finish(mut self) -> Vec<Group> {
        let mut groups: Vec<Group> = std::mem::take(&mut self.by_cause).into_values().collect();
        let clean = |text: &mut String| *text = printable(&redact(&self.without_home(text)));
        for group in &mut groups {
            let Group {
                host,
                event,
                message,
                first,
                last,
                projects,
                examples,
                ..
            } = group;
            [host, event, message, first, last]
                .into_iter()
                .for_each(clean);
            let mut listed = Vec::from_iter(std::mem::take(projects));
            listed.iter_mut().for_each(clean);
            projects.extend(listed);
            for Example {
                time,
                session,
                subject,
                detail,
            } in examples
            {
                [time, session, subject, detail].into_iter().for_each(clean);
            }
        }
        groups.sort_by(|a, b| (b.count, &a.name).cmp(&(a.count, &b.name)));
        groups
    }

    fn without_home(&self, text: &str) -> String {
        self.home
            .as_ref()
            .map_or_else(|| text.into(), |home| text.replace(home, "~"))
    }

    /// Redacted first: a secret is no longer recognised once its digits are gone.
    fn normalized(&self, record: &Record) -> String {
        let mut detail = redact(&record.detail);
        if record.project.len() > 1 && detail.contains(&*record.project) {
            detail = detail.replace(&*record.project, "PROJECT").into();
        }
        without_numbers(&self.without_home(&detail))
    }
}

impl Group {
    fn new([host, event, message]: &[String; 3], record: &Record) -> Self {
        Self {
            name: format!(
                "ERROR_{}",
                sha256_hex([&**host, event, message].join("\n"))[..8].to_uppercase()
            ),
            host: host.clone(),
            event: event.clone(),
            status: record.status.name(),
            message: message.clone(),
            count: 0,
            first: record.ts.to_string(),
            last: String::new(),
            projects: BTreeSet::new(),
            examples: VecDeque::new(),
        }
    }
}

/// Counts, places and ids become `N`, except where the number is what tells two faults apart.
fn without_numbers(message: &str) -> String {
    const MEANINGFUL_PREFIXES: [&str; 5] = [".rs:", "os error ", "HTTP ", "status ", "UTF-"];
    let mut normalized = String::with_capacity(message.len());
    let is_edge = |c: char| !c.is_ascii_alphanumeric();
    for piece in message.split_inclusive(is_edge) {
        let word = piece.trim_end_matches(is_edge);
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        let is_id = word.starts_with(|c: char| c.is_ascii_digit())
            || word.len() >= 4 && word.chars().all(|c| c.is_ascii_hexdigit());
        let varies = has_digit
            && (is_id || word.len() >= 12)
            && !MEANINGFUL_PREFIXES
                .iter()
                .any(|lead| normalized.ends_with(lead));
        normalized.extend([if varies { "N" } else { word }, &piece[word.len()..]]);
    }
    normalized
}

#[cfg(test)]
mod tests {
    use super::without_numbers;

    #[test]
    fn only_the_numbers_that_name_a_fault_stay() {
        for (message, normalized) in [
            ("EOF at line 1 column 57", "EOF at line N column N"),
            (
                "sessions/a3f09b12c4d5e6f7/x.json after 500ms",
                "sessions/N/x.json after N",
            ),
            ("panic at lib/src/a.rs:12:5", "panic at lib/src/a.rs:12:N"),
            (
                "sha256: denied (os error 13) 计划",
                "sha256: denied (os error 13) 计划",
            ),
        ] {
            assert_eq!(without_numbers(message), normalized);
        }
    }
}
