//! Relative links between the Markdown pages.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tenter_tests::workspace_root;

use crate::read_page;

/// The Markdown files at the top and in `docs`.
fn pages() -> Vec<String> {
    let in_folder = |folder: &'static str| {
        let entries = fs::read_dir(workspace_root().join(folder)).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|it| it == "md"))
            .map(move |path| format!("{folder}{}", path.file_name().unwrap().display()))
    };
    in_folder("").chain(in_folder("docs/")).collect()
}

fn relative_links(markdown: &str) -> BTreeSet<String> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.into_string())
            }
            _ => None,
        })
        .filter(|link| !link.contains("://"))
        .collect()
}

/// As GitHub makes them: the heading "Vibe's gates" is `vibes-gates`.
fn anchors(markdown: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

fn resolves(page: &str, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let page = workspace_root().join(page);
    let target = if file.is_empty() {
        page
    } else {
        page.with_file_name(file)
    };
    let has_anchor = |text: String| anchors(&text).iter().any(|it| it == anchor);
    target.exists() && (anchor.is_empty() || fs::read_to_string(target).is_ok_and(has_anchor))
}

#[test]
fn every_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        let mut links = relative_links(&read_page(&page));
        links.retain(|link| !resolves(&page, link));
        broken.extend(links.iter().map(|link| format!("{page}: {link}")));
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_page_or_heading_is_a_broken_link() {
    assert!(resolves("docs/undo.md", "layouts.md#vibes-gates"));
    assert!(!resolves("docs/undo.md", "layouts.md#no-such-heading"));
    assert!(!resolves("docs/undo.md", "no-such-page.md"));
}

#[test]
fn both_readmes_link_to_every_page() {
    let links = relative_links(&read_page("README.md"));
    let chinese_links = relative_links(&read_page("README.zh-CN.md"));
    let differences: Vec<_> = links.symmetric_difference(&chinese_links).collect();
    assert_eq!(differences, ["README.md", "README.zh-CN.md"]);

    let mut unlinked = pages();
    unlinked.retain(|page| !links.contains(page) && Path::new(page).starts_with("docs"));
    assert!(unlinked.is_empty(), "not in the README: {unlinked:?}");
}
