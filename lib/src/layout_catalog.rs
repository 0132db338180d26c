//! The table of other tools' plan layouts. The settings, `tenter init --layout` and the workflow
//! all take their lists from it.

/// Hands the rows to the macro `$receiver`. A row is the layout's type, its file in
/// `workflow/layout`, and its name in the settings.
macro_rules! with_tool_layouts {
    ($receiver:ident) => {
        $receiver! {
            SpecKit in spec_kit = "spec-kit",
            OpenSpec in openspec = "openspec",
            Kiro in kiro = "kiro",
            Superpowers in superpowers = "superpowers",
        }
    };
}

pub(crate) use with_tool_layouts;
