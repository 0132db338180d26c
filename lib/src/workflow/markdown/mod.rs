//! A Markdown file as a person reads it: headings, list items and boxes, but not those inside
//! code or comments. It is more lenient than the standard, which knows no `-[x]` or `【 】`.

mod marks;
mod reader;

pub use self::marks::{STATUS_GLYPHS, is_status_word};
use self::reader::Fences;
use super::words::{TASK_LABELS, numbered};

/// Tools differ in what they take for a box.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    Usual,
    /// OpenSpec's: code and comments hide no box, and any one character in the brackets makes one.
    EveryBox,
    /// What the digests in approvals of format 1 were made with, so it never changes.
    FirstFormat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Prose,
    Item,
    Row,
    Code,
    Heading(usize),
}

/// A line that is not blank.
#[derive(Debug, Clone)]
pub struct Line {
    pub number: usize,
    pub indent: usize,
    pub kind: Kind,
    /// Whether its box is ticked, if it has one.
    pub tick: Option<bool>,
    pub mark: Mark,
    /// Without the marks of a heading, list or box.
    pub text: String,
    /// The index of the heading that it stands under.
    parent: Option<usize>,
}

/// How a box is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    /// `[-]` or `[~]`.
    pub(crate) is_started: bool,
    /// `[ ]*`, which is optional in Kiro.
    pub(crate) is_starred: bool,
    /// `⬜` or `✅` rather than brackets.
    pub(crate) is_glyph: bool,
}

impl Line {
    pub(crate) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Markdown {
    pub lines: Vec<Line>,
    /// The line of a code fence or comment that never ends, and so hides all after it.
    pub unclosed: Option<usize>,
}

impl Markdown {
    pub fn parse(text: &str) -> Self {
        Self::parse_as(text, Grammar::Usual)
    }

    pub fn parse_as(text: &str, grammar: Grammar) -> Self {
        match grammar {
            Grammar::FirstFormat => reader::read(text, grammar, Fences::Flat),
            Grammar::EveryBox => reader::read(text, grammar, Fences::None),
            Grammar::Usual => {
                // A plan that quotes a Markdown file nests fences of one length, against the
                // standard. It is read as it is rendered, unless that loses a whole task.
                let flat = reader::read(text, grammar, Fences::Flat);
                let hides_heading =
                    |line: &Line| line.kind == Kind::Code && line.text.starts_with("##");
                if flat.unclosed.is_none() && !flat.lines.iter().any(hides_heading) {
                    return flat;
                }
                let nested = reader::read(text, grammar, Fences::Nested);
                let tasks = |it: &Self| {
                    it.headings()
                        .filter_map(|it| numbered(&it.text, TASK_LABELS))
                        .count()
                };
                let is_better = flat.unclosed.is_some() || tasks(&nested) > tasks(&flat);
                if nested.unclosed.is_none() && is_better {
                    nested
                } else {
                    flat
                }
            }
        }
    }

    pub fn headings(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.is_heading())
    }

    /// The headings that a line stands under, nearest first. A heading stands under itself.
    pub fn headings_over<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = &'a Line> {
        std::iter::successors(Some(line), |line| Some(&self.lines[line.parent?]))
            .filter(|line| line.is_heading())
    }

    /// The first heading of level 1 is the title, which may hold any word. Later ones are sections.
    pub fn is_title(&self, line: &Line) -> bool {
        let is_top = |line: &&Line| line.kind == Kind::Heading(1);
        is_top(&line)
            && self
                .lines
                .iter()
                .find(is_top)
                .is_some_and(|first| first.number == line.number)
    }

    /// The line at this index, with its section or with what is indented below it.
    pub fn block(&self, index: usize) -> &[Line] {
        let first = &self.lines[index];
        let belongs = |line: &&Line| match (first.kind, line.kind) {
            (Kind::Heading(own), Kind::Heading(other)) => other > own,
            (Kind::Heading(_), _) => true,
            _ => !line.is_heading() && line.indent > first.indent,
        };
        let below = self.lines[index + 1..].iter().take_while(belongs).count();
        &self.lines[index..=index + below]
    }

    pub fn prose(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.kind != Kind::Code)
    }
}

/// The text outside `code spans`.
pub fn without_code(text: &str) -> String {
    text.split('`').step_by(2).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boxes(text: &str) -> Vec<(bool, String)> {
        let lines = Markdown::parse(text).lines.into_iter();
        lines
            .filter_map(|line| Some((line.tick?, line.text)))
            .collect()
    }

    #[test]
    fn boxes_are_read_however_they_are_typed() {
        for start in [
            "- [_]",
            "* [_]",
            "+ [_]",
            "-[_]",
            "1. [_]",
            "12) [_]",
            "１．［_］",
            "3、【_】",
            "[_]",
            "\t- [_]",
            "> - [_]",
            "- [ _ ]",
            "－　［_］",
            "- \\[_\\]",
            "### [_]",
            "| [_] |",
            "- 1. [_]",
            "- **[_]**",
            "- [_]*",
            "- [_]\\*",
            "\u{1b}[1;32m- [_]\u{1b}[0m",
        ] {
            for (mark, ticked) in [
                (" ", false),
                ("", false),
                ("~", false),
                ("x", true),
                ("X", true),
                ("√", true),
            ] {
                let line = format!("{} Ship it", start.replace('_', mark));
                let expected = (line != "| [] | Ship it").then(|| (ticked, "Ship it".to_owned()));
                assert_eq!(boxes(&line), Vec::from_iter(expected), "{line}");
            }
        }
    }

    #[test]
    fn what_only_looks_like_a_box_is_none() {
        for text in [
            "- [x](https://example.com)",
            "- [T] a tag",
            "Write `- [ ] task` for each.",
            "```\n- [ ] a\n```",
            "~~~md\n```\n- [ ] a\n~~~",
            "````\n```\n- [ ] a\n```\n````",
            "1. ```\n   - [ ] a\n   ```",
            "<!--\n- [ ] a\n-->",
        ] {
            assert_eq!(boxes(text), [], "{text}");
            assert_eq!(Markdown::parse(text).unclosed, None, "{text}");
        }
    }

    #[test]
    fn inline_code_opens_no_fence_and_an_open_fence_is_reported() {
        assert_eq!(boxes("```a``` and `<!--`\r- [ ] b").len(), 1);
        assert_eq!(Markdown::parse("a\r\n```\r\n- [ ] b").unclosed, Some(2));
    }

    #[test]
    fn a_box_may_stand_inside_emphasis() {
        for (text, expected) in [
            ("- **[ ] Task 2**", "**Task 2**"),
            ("**- [ ] Task 2**", "**Task 2**"),
            ("### _[ ] Task 2_", "_Task 2_"),
            ("- [ ]**Task 2**", "**Task 2**"),
        ] {
            assert_eq!(boxes(text), [(false, expected.into())], "{text}");
        }
    }

    #[test]
    fn a_quoted_file_may_hold_fences_of_its_own() {
        let quoted = "```markdown\n```sh\nls\n```\n- [ ] example\n```\n## Task 2\n- [ ] real";
        let forgotten = "```js\na\n```sh\nls\n```\n- [ ] real";
        let in_a_string = "```py\ns = r\n        ```\nr\n```\n- [ ] real";
        for text in [quoted, forgotten, in_a_string] {
            assert_eq!(boxes(text), [(false, "real".into())], "{text}");
        }
    }

    #[test]
    fn a_check_mark_is_a_tick_only_in_a_table_of_work() {
        let ticks = |text| boxes(text).into_iter().map(|it| it.0).collect::<Vec<_>>();
        assert_eq!(ticks("| Task | Status |\n|-|-|\n| a | ✔️ done |"), [true]);
        assert_eq!(ticks("| 1 | 2 |\n| a | ✅ |\n| b | ⬜ |"), [true, false]);
        assert_eq!(ticks("| Host | Hooks |\n|-|-|\n| a | ✅ |"), [false; 0]);
        assert_eq!(
            ticks("| Part | Status |\n|-|-|\n| a | ✅ exists |"),
            [false; 0]
        );
    }

    #[test]
    fn a_line_knows_its_headings() {
        let markdown = Markdown::parse("Title\n===\n## A\n### B\n## C ##\ntext");
        let over = markdown.headings_over(markdown.lines.last().unwrap());
        assert_eq!(
            over.map(|line| &line.text).collect::<Vec<_>>(),
            ["C", "Title"]
        );
    }
}
