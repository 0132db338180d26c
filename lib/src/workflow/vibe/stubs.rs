//! Lines of source that stand in for work not done.

use crate::text::stable_hash;
use crate::tool::Edit;
use crate::workflow::words::{has_any, letters};
use crate::workflow::workspace::Workspace;

/// In capitals only: a to-do application is full of `todo`.
const NOTES: &str = "TODO|FIXME";
const STUB_MARKERS: [&str; 8] = [
    "todo!(",
    "unimplemented!(",
    "NotImplementedE",
    "ot implemented",
    "ot yet implemented",
    "未实现",
    "待实现",
    "暂不实现",
];

pub struct Stub {
    pub line: usize,
    pub text: String,
    pub hash: String,
}

fn has_stub(text: &str) -> bool {
    has_any(text, NOTES) || STUB_MARKERS.iter().any(|marker| text.contains(marker))
}

/// False when the payload shows that the edit adds none, which spares reading the file.
pub fn may_add(edit: Option<&Edit>) -> bool {
    match edit {
        Some(Edit::Content(text)) => has_stub(text),
        Some(Edit::Substitute(steps)) => steps.iter().any(|step| has_stub(&step.new)),
        Some(Edit::Delete) => false,
        Some(Edit::Unknown) | None => true,
    }
}

pub fn in_file(workspace: Workspace, path: &str) -> Vec<Stub> {
    let text = workspace.text(path).unwrap_or_default();
    let lines = text.lines().enumerate().filter(|(_, line)| has_stub(line));
    let stub = |(index, line): (usize, &str)| Stub {
        line: index + 1,
        text: line.trim().into(),
        // Hash only the letters, so that reformatting keeps the hash.
        hash: format!("{:08x}", stable_hash(&[&letters(line)]) >> 32),
    };
    lines.map(stub).collect()
}

/// The hashes of the file's stubs that are not among those it had `before`.
pub fn added(workspace: Workspace, path: &str, before: &[String]) -> Vec<String> {
    let mut hashes: Vec<_> = in_file(workspace, path)
        .into_iter()
        .map(|stub| stub.hash)
        .collect();
    for old in before {
        if let Some(index) = hashes.iter().position(|hash| hash == old) {
            hashes.remove(index);
        }
    }
    hashes
}
