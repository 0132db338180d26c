//! A project's templates, and whether a document has all that its template asks for.

mod kinds;
mod schema;

pub use self::kinds::{Kind, kinds};
use self::schema::Schema;
use super::Workflow;
use super::layout::Style;
use super::paths::{extension, file_name, inside};
use super::plan::{Document, Role, add_name};
use super::verdict::Finding;
use super::words::fold;

/// About 500 tokens.
const INDEX_LIMIT: usize = 1600;
const TOP_TEMPLATES: usize = 5;

impl Workflow<'_> {
    /// One line for each template that the project has.
    pub(super) fn template_index(&self) -> Option<String> {
        let folder = self.layout.templates();
        let mut names: Vec<_> = self
            .layout
            .list(&folder)
            .into_iter()
            .map(|entry| entry.0)
            .collect();
        names.retain(|name| extension(name).eq_ignore_ascii_case("md"));
        let mut lines = Vec::new();
        for kind in kinds(self.layout.style) {
            if let Some(index) = names
                .iter()
                .position(|name| name.strip_suffix(".md") == Some(kind.template))
            {
                lines.push(format!("{}: {}", names.remove(index), kind.purpose));
            }
        }
        lines.extend(names);
        let mut length = 0;
        let fitting = lines.iter().take_while(|line| {
            length += line.len() + 3;
            length <= INDEX_LIMIT
        });
        let fitting = fitting.count();
        (fitting > 0).then(|| {
            format!(
                "Templates in {folder}/:\n{}",
                super::words::bullets(&lines, fitting)
            )
        })
    }

    /// The paths and texts of the templates that are needed most.
    pub(super) fn top_templates(&self) -> impl Iterator<Item = (String, String)> {
        let paths = kinds(self.layout.style)
            .iter()
            .map(|kind| self.template_path(kind.template));
        let texts = paths.filter_map(|path| self.layout.text(&path).map(|text| (path, text)));
        texts.take(TOP_TEMPLATES)
    }

    pub fn template_path(&self, template: &str) -> String {
        format!("{}/{template}.md", self.layout.templates())
    }

    /// What a workflow document lacks. Where several templates could be its own, the one that it
    /// comes closest to is taken. Nothing for any other file.
    pub fn check_document(&self, path: &str) -> Vec<Finding> {
        let templates = self.templates_for(path);
        if templates.is_empty() {
            return Vec::new();
        }
        let document = Document::load(&self.layout, Role::Plan, path.into());
        if let Some(fault) = Finding::unreadable(&document) {
            return vec![fault];
        }
        let schemas = templates.iter().map(|template| Schema::of(self, template));
        let closest = schemas.min_by_key(|schema| schema.distance(&document));
        closest
            .map(|schema| schema.problems(&document))
            .unwrap_or_default()
    }

    fn templates_for(&self, path: &str) -> Vec<String> {
        let name = fold(file_name(path));
        let is_in = |part| inside(path, &self.layout.part(part)).is_some();
        if !self.layout.holds(path)
            || extension(&name) != "md"
            || is_in("templates")
            || is_in("vocabulary")
        {
            return Vec::new();
        }
        let known: &[&str] = match (self.layout.style, add_name(&name).map(|parts| parts.1)) {
            (Style::Vibe, _) if name.ends_with("-design.md") => &["design"],
            (Style::Vibe, Some(Role::Plan)) => &["plan"],
            (Style::Vibe, _) | (_, Some(Role::Devlog)) => return Vec::new(),
            (_, Some(Role::Plan)) => &["standard-plan", "simple-plan"],
            (_, Some(Role::Route)) => &["add-route", "add-route-template-heavyweight"],
            (_, Some(Role::Handoff)) => &["handoff-single-round", "handoff-multi-round"],
            _ if matches!(&*name, "spec.md" | "tasks.md" | "checklist.md") => {
                &[&name[..name.len() - 3]]
            }
            _ if name.contains("review-implementation") => &["review-implementation"],
            _ if name.contains("review-runtime") => &["review-runtime"],
            _ if name.contains("-review") => &["review"],
            _ if name.starts_with("prd") || name.contains("-prd") => {
                &["prd-standard", "prd-incremental"]
            }
            _ => return self.own_templates_for(&name),
        };
        let full = |kind: &&str| {
            if kind.contains("-template") {
                (*kind).into()
            } else {
                format!("{kind}-template")
            }
        };
        let exists = |template: &String| {
            kinds(self.layout.style)
                .iter()
                .any(|kind| kind.template == template)
                || self.layout.path(&self.template_path(template)).exists()
        };
        known.iter().map(full).filter(exists).collect()
    }

    /// A project's `X-template.md` is for the documents with `X` in their names.
    fn own_templates_for(&self, name: &str) -> Vec<String> {
        let listed = self.layout.list(&self.layout.templates());
        let kinds = listed
            .iter()
            .filter_map(|(file, _)| file.strip_suffix("-template.md"));
        let longest = kinds
            .filter(|kind| super::words::has_word(name, &fold(kind)))
            .max_by_key(|kind| kind.len());
        Vec::from_iter(longest.map(|kind| format!("{kind}-template")))
    }
}
