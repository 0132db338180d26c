//! Lays out tables and paragraphs for a terminal.

use anstyle::Style;
use tenter_lib::text::printable;
use tenter_lib::world::World;

use crate::cli::output::{FAINT, STRONG, painted, say};

const WIDTH: usize = 80;
/// Stands in for the spaces of a `command` while a paragraph is wrapped.
const UNBROKEN_SPACE: &str = "\0";

pub struct Row {
    pub name: String,
    pub result: (Style, &'static str),
    pub detail: String,
}

pub struct Screen {
    /// The user's home with its closing separator, which is shown as `~/`.
    home: Option<String>,
}

impl Screen {
    pub fn new(world: &World) -> Self {
        let home = world.env.user_home().filter(|home| home.parent().is_some());
        Self {
            home: home.map(|home| home.join("").display().to_string()),
        }
    }

    pub fn table(&self, headings: [&str; 3], rows: &[Row]) {
        let names = rows.iter().map(|row| row.name.len());
        let name_width = names.fold(headings[0].len(), usize::max);
        let results = rows.iter().map(|row| row.result.1.len());
        let result_width = results.fold(headings[1].len(), usize::max);
        let [name, result, detail] = headings;
        let heading = format!("{name:name_width$}  {result:result_width$}  {detail}");
        say!("{}", painted(FAINT, &heading));
        for row in rows {
            let (style, result) = row.result;
            let padding = " ".repeat(result_width - result.len());
            let (name, result) = (&row.name, painted(style, result));
            let detail = self.cleaned(&row.detail);
            let line = format!("{name:name_width$}  {result}{padding}  {detail}");
            say!("{}", line.trim_end());
        }
        say!();
    }

    /// Shows nothing if there are no `notes`.
    pub fn notes(&self, heading: &str, notes: &[String]) {
        if notes.is_empty() {
            return;
        }
        say!("{}", painted(STRONG, heading));
        for note in notes {
            self.indented(note);
        }
        say!();
    }

    pub fn verdict(&self, style: Style, verdict: &str, next: &str) {
        for line in self.wrapped(verdict, WIDTH) {
            say!("{}", painted(style.bold(), &line));
        }
        self.paragraph(&format!("Next: {next}"));
    }

    pub fn paragraph(&self, text: &str) {
        for line in self.wrapped(text, WIDTH) {
            say!("{line}");
        }
    }

    pub fn indented(&self, text: &str) {
        for line in text.lines().flat_map(|it| self.wrapped(it, WIDTH - 2)) {
            say!("  {line}");
        }
    }

    /// Paths and `commands` stay on one line, so that they can be copied.
    fn wrapped(&self, text: &str, width: usize) -> Vec<String> {
        let text = self.cleaned(text);
        let parts = text.split('`').enumerate().map(|(index, part)| {
            let is_command = index % 2 == 1;
            part.replace(' ', if is_command { UNBROKEN_SPACE } else { " " })
        });
        let text = parts.collect::<Vec<_>>().join("`");
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = textwrap::wrap(&text, options).into_iter();
        lines
            .map(|line| line.replace(UNBROKEN_SPACE, " "))
            .collect()
    }

    /// Escapes control characters, and shortens the words that begin with the home folder.
    fn cleaned(&self, text: &str) -> String {
        let text = printable(text);
        let Some(home) = &self.home else {
            return text;
        };
        let tilde = format!(" ~{}", std::path::MAIN_SEPARATOR);
        format!(" {text}").replace(&format!(" {home}"), &tilde)[1..].into()
    }
}

/// As in "a, b and c".
pub fn in_words(items: &[&str], conjunction: &str) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => {
            format!("{} {conjunction} {last}", first.join(", "))
        }
        _ => items.concat(),
    }
}
