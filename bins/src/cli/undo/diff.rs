//! `tenter undo --diff`: from what is there now to what undo would put there. An agent may run it,
//! so it shows no secret.

use std::time::Duration;
use std::{fs, io};

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use tenter_lib::changes::{FilePath, Version};
use tenter_lib::guard::is_secret_file;
use tenter_lib::repo::path_bytes;
use tenter_lib::text::printable;
use tenter_lib::undo::{Plan, Step};
use tenter_lib::world::World;

use super::preview;
use crate::cli::output::{BAD, FAINT, GOOD, STRONG, WARNING, painted, say};

const HUNK: Style = AnsiColor::Cyan.on_default();
/// The search for the shortest diff gives up after this long. The diff is then longer, but correct.
const SEARCH_TIME: Duration = Duration::from_secs(1);

pub fn show(plan: &Plan, cwd: &FilePath, world: &World) {
    for step in &plan.steps {
        let path = step.path.shown_from(cwd);
        let label = |side, version: Option<Version>| {
            version.map_or("/dev/null".into(), |_| {
                format!("{side}/{}", path.trim_start_matches('/'))
            })
        };
        say!(
            "{}",
            painted(STRONG, &format!("--- {}", label("a", step.from)))
        );
        say!(
            "{}",
            painted(STRONG, &format!("+++ {}", label("b", step.to)))
        );
        if let Some(obstacle) = &step.obstacle {
            say!(
                "{}",
                painted(
                    WARNING,
                    &format!("Undo would leave this file: {}.", preview::why(obstacle))
                )
            );
        }
        if let (Some(from), Some(to)) = (step.from, step.to)
            && !from.has_mode_of(&to)
        {
            remark(&format!("From {} to {}.", kind(from), kind(to)));
        }
        if is_secret_file(&step.path.to_string()) {
            remark("It may hold secrets, so its content is left out.");
        } else if let Ok(sides) = sides(plan, step) {
            content(&sides, world);
        }
    }
}

fn kind(version: Version) -> String {
    if version.is_link {
        "a link".into()
    } else {
        format!("mode {:o}", version.mode)
    }
}

fn remark(text: &str) {
    say!("{}", painted(FAINT, text));
}

fn sides(plan: &Plan, step: &Step) -> io::Result<[Vec<u8>; 2]> {
    let now = match step.from {
        None => Vec::new(),
        Some(from) if from.why_not_kept().is_some() => {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Some(from) if from.is_link => path_bytes(&fs::read_link(step.path.to_path())?).into(),
        Some(_) => fs::read(step.path.to_path())?,
    };
    Ok([now, step.to.map_or(Ok(Vec::new()), |to| plan.read(&to))?])
}

fn content([old, new]: &[Vec<u8>; 2], world: &World) {
    if old.contains(&0) || new.contains(&0) {
        return remark(&format!(
            "Binary: from {} to {} bytes.",
            old.len(),
            new.len()
        ));
    }
    let texts = [old, new].map(|bytes| String::from_utf8_lossy(bytes));
    let [old_text, new_text] = [0, 1].map(|side| world.redactor().text(&texts[side]));
    if old != new && old_text == new_text {
        return remark("It differs only in a secret, or in bytes that are not UTF-8.");
    }
    let diff = TextDiff::configure()
        .timeout(SEARCH_TIME)
        .diff_lines(&*old_text, &*new_text);
    for hunk in diff.unified_diff().iter_hunks() {
        say!("{}", painted(HUNK, &hunk.header().to_string()));
        for line in hunk.iter_changes() {
            let (style, mark) = match line.tag() {
                ChangeTag::Delete => (BAD, '-'),
                ChangeTag::Insert => (GOOD, '+'),
                ChangeTag::Equal => (Style::new(), ' '),
            };
            let text = line.value().strip_suffix('\n').unwrap_or(line.value());
            let parts: Vec<_> = text.split('\t').map(printable).collect();
            say!("{style}{mark}{}{style:#}", parts.join("\t"));
            if line.missing_newline() {
                say!("\\ No newline at end of file");
            }
        }
    }
}
