//! Our row in DSH's patch file, a YAML list. It is edited by lines, so that the rest stays as it is.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tenter_lib::text::without_bom;
use yaml_rust2::{Yaml, YamlLoader};

const ID: &str = "tenter-hooks";
/// A row replaces an earlier one with the same id.
const PROJECT_ID: &str = "tenter-project-hooks";
const EMPTY_LIST: &str = "[]";

pub fn with(text: &str, plugin: &Path, in_project: bool) -> Result<String> {
    let id = if in_project { PROJECT_ID } else { ID };
    let plugin = plugin
        .to_str()
        .context("the shim's path is not valid Unicode")?;
    let present = rows(text)?;
    let ours: Vec<_> = present.iter().filter(|row| is_ours(row)).collect();
    if matches!(ours[..], [row] if row["insert"][0]["name"].as_str() == Some(plugin)) {
        return Ok(text.into());
    }
    let others = without(text)?;
    let (bom, body) = others.split_at(others.len() - without_bom(&others).len());
    let mut edited: String = [bom]
        .into_iter()
        .chain(
            body.split_inclusive('\n')
                .filter(|line| line.trim_end() != EMPTY_LIST),
        )
        .collect();
    let (end, indent) = (line_end(text), indent_of(body));
    if edited != bom && !edited.ends_with('\n') {
        edited.push_str(end);
    }
    // A JSON string is a YAML one too.
    let name = serde_json::to_string(plugin)?;
    for line in [
        "- insert:".into(),
        format!("    - id: {id}"),
        format!("      name: {name}"),
    ] {
        edited.extend([indent, &line, end]);
    }
    let kept = |rows: Vec<Yaml>| {
        rows.split_last()
            .is_some_and(|(last, rest)| is_ours(last) && rest.len() + ours.len() == present.len())
    };
    ensure!(
        rows(&edited).is_ok_and(kept),
        "a row cannot be added at its end; write its list with one `- ` per row"
    );
    Ok(edited)
}

pub fn without(text: &str) -> Result<String> {
    if !rows(text)?.iter().any(is_ours) {
        return Ok(text.into());
    }
    let (bom, body) = text.split_at(text.len() - without_bom(text).len());
    let (indent, mut kept) = (indent_of(body), String::from(bom));
    let lines: Vec<_> = body.split_inclusive('\n').collect();
    let starts_a_row = |line: &str| {
        line.strip_prefix(indent)
            .is_some_and(|rest| rest.starts_with('-'))
    };
    for row in lines.chunk_by(|_, next| !starts_a_row(next)) {
        let is_our_row = rows(&row.concat()).is_ok_and(|rows| rows.iter().any(is_ours));
        kept.extend(
            row.iter()
                .copied()
                .filter(|line| !is_our_row || is_comment_or_blank(line)),
        );
    }
    let left = rows(&kept)?;
    ensure!(
        !left.iter().any(is_ours),
        "the row `{ID}` cannot be cut out; write its list with one `- ` per row"
    );
    if left.is_empty() {
        kept.extend([EMPTY_LIST, line_end(text)]);
    }
    Ok(kept)
}

fn rows(text: &str) -> Result<Vec<Yaml>> {
    match &YamlLoader::load_from_str(without_bom(text))?[..] {
        [] | [Yaml::Null | Yaml::BadValue] => Ok(Vec::new()),
        [Yaml::Array(rows)] => Ok(rows.clone()),
        _ => bail!("it does not hold a YAML list"),
    }
}

fn is_ours(row: &Yaml) -> bool {
    matches!(row["insert"].as_vec().map(Vec::as_slice), Some([plugin]) if matches!(plugin["id"].as_str(), Some(ID | PROJECT_ID)))
}

fn is_comment_or_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn indent_of(body: &str) -> &str {
    let first = body
        .lines()
        .find(|line| line.trim_start().starts_with('-') && !line.starts_with("---"));
    first.map_or("", |line| &line[..line.len() - line.trim_start().len()])
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
