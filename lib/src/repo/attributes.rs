//! Which files git converts on their way into a blob: `.gitattributes` and `core.autocrlf`.

use std::path::Path;

use bstr::ByteSlice;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use gix_glob::pattern::Case;

use super::{Repo, read};

/// The attributes that matter: three that imply a filter, and three for line ends.
const NAMES: [&str; 6] = [
    "filter",
    "ident",
    "working-tree-encoding",
    "text",
    "crlf",
    "eol",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    None,
    /// CRLF may become LF.
    LineEnds,
    /// A filter such as Git LFS, `ident` or another encoding: the blob may be anything.
    Filter,
}

pub(super) struct Attributes {
    search: Search,
    known: MetadataCollection,
    case: Case,
    autocrlf: bool,
}

impl Attributes {
    pub fn read(repo: &Repo) -> Self {
        let mut attributes = Self {
            search: Search::default(),
            known: MetadataCollection::default(),
            case: Case::Sensitive,
            autocrlf: false,
        };
        let (Ok(config), Ok(index)) = (repo.settings(), repo.index()) else {
            return attributes;
        };
        attributes.case = config.case();
        attributes.autocrlf =
            config.flag("core.autocrlf", false) || config.is("core.autocrlf", "input");

        // The lowest rank first.
        let global = config.users_file("core.attributesFile", "attributes", &repo.root);
        let mut files: Vec<_> = global.into_iter().map(|file| (file, None)).collect();
        let paths = (0..index.len()).map(|at| index.path(at));
        let mut nested: Vec<_> = paths
            .filter(|it| it.ends_with(b"/.gitattributes"))
            .collect();
        nested.sort_by_key(|path| path.len());
        for path in [&b".gitattributes"[..]].into_iter().chain(nested) {
            files.push((repo.absolute(path), Some(repo.root())));
        }
        files.push((repo.common_dir.join("info/attributes"), None));
        for (file, root) in files {
            if let Some(text) = read(&file) {
                attributes.add(&text, &file, root);
            }
        }
        attributes
    }

    fn add(&mut self, text: &[u8], file: &Path, root: Option<&Path>) {
        let Self { search, known, .. } = self;
        if search.num_pattern_lists() == 0 {
            let builtin = b"[attr]binary -diff -merge -text";
            let _ = search.add_patterns_buffer(builtin, "builtin".into(), None, known, true);
        }
        let allows_macros = root.is_none() || file.parent() == root;
        let _ = search.add_patterns_buffer(text, file.into(), root, known, allows_macros);
    }

    pub fn may_convert(&self) -> bool {
        self.autocrlf || self.known.iter().any(|(name, _)| NAMES.contains(&name))
    }

    pub fn may_filter(&self) -> bool {
        self.known
            .iter()
            .any(|(name, _)| NAMES[..3].contains(&name))
    }

    pub fn conversion(&self, path: &[u8]) -> Conversion {
        let mut found = Outcome::default();
        found.initialize_with_selection(&self.known, NAMES);
        self.search.pattern_matching_relative_path(
            path.as_bstr(),
            self.case,
            Some(false),
            &mut found,
        );
        let states: Vec<_> = found
            .iter_selected()
            .map(|it| it.assignment.state)
            .collect();
        let is_on = |state: &StateRef| matches!(state, StateRef::Set | StateRef::Value(_));
        let (filters, line_ends) = states.split_at(3);
        if filters.iter().any(is_on) {
            return Conversion::Filter;
        }
        // `text` outranks the older `crlf`, which outranks `eol`.
        let chosen = line_ends.iter().find(|it| **it != StateRef::Unspecified);
        if chosen.map_or(self.autocrlf, is_on) {
            Conversion::LineEnds
        } else {
            Conversion::None
        }
    }
}
