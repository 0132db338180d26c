//! The two things that a shell command can say about skills: that it reads one, or ends one.

use std::iter::Peekable;
use std::str::Chars;

use super::name::normal_name;
use crate::tool::Dialect;

const READERS: &str = "cat head tail sed awk less more bat batcat nl type get-content gc";
const SHELLS: &str = "sh bash zsh dash pwsh powershell cmd";
/// Words that may come before a program.
const LEADERS: &str = "do then else if ! { time env command";
const DEEPEST: usize = 3;

/// A `tenter skill end` in a command.
#[derive(Debug, PartialEq, Eq)]
pub struct Ending {
    pub skill: Option<String>,
    pub failed: bool,
    /// Nothing else in the command decides whether it runs.
    pub stands_alone: bool,
}

pub fn ending(command: &str, dialect: Dialect) -> Option<Ending> {
    if !command.contains("skill end") {
        return None;
    }
    let commands = split(command, dialect);
    let words = commands.iter().find_map(|words| match program_of(words)? {
        (program, [skill, end, rest @ ..])
            if program == "tenter" && skill == "skill" && end == "end" =>
        {
            Some(rest)
        }
        _ => None,
    })?;
    let mut names = words.iter().filter(|word| *word != "--failed");
    let skill = match (names.next(), names.next()) {
        (None, _) => None,
        (Some(name), None) if !name.starts_with('$') => Some(normal_name(name)?),
        _ => return None,
    };
    Some(Ending {
        skill,
        failed: words.iter().any(|word| word == "--failed"),
        stands_alone: commands.len() == 1,
    })
}

/// The arguments of the programs that print files, behind the folder of any `cd`.
pub fn files_read(command: &str, dialect: Dialect) -> Vec<String> {
    let mut files = Vec::new();
    collect_reads(command, dialect, 0, &mut files);
    files
}

fn collect_reads(command: &str, dialect: Dialect, depth: usize, files: &mut Vec<String>) {
    let mut folder = String::new();
    for words in split(command, dialect) {
        let Some((program, args)) = program_of(&words) else {
            continue;
        };
        let edits = |arg: &String| {
            program == "sed" && (arg.starts_with("-i") || arg.starts_with("--in-place"))
        };
        if is_listed("cd pushd set-location", &program) {
            folder.extend([args.last().map_or("", String::as_str), "/"]);
        } else if is_listed(READERS, &program) && !args.iter().any(edits) {
            files.extend(args.iter().map(|arg| format!("{folder}{arg}")));
        }
        let inner_commands = args.iter().filter_map(|arg| {
            if is_listed(SHELLS, &program) {
                arg.contains(' ').then_some(arg.as_str())
            } else {
                Some(arg.split_once("$(")?.1)
            }
        });
        for inner in inner_commands.filter(|_| depth < DEEPEST) {
            collect_reads(inner, dialect, depth + 1, files);
        }
    }
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The program's bare name in lower case, and its arguments.
fn program_of(words: &[String]) -> Option<(String, &[String])> {
    let start = words
        .iter()
        .position(|word| !word.contains('=') && !is_listed(LEADERS, word))?;
    let file = words[start]
        .rsplit(['/', '\\'])
        .next()?
        .to_ascii_lowercase();
    Some((file.trim_end_matches(".exe").into(), &words[start + 1..]))
}

/// Simple commands as unquoted words, without what they write to. A here-document is data, so
/// the reading ends with the line that begins one.
fn split(command: &str, dialect: Dialect) -> Vec<Vec<String>> {
    let mut text = command.chars().peekable();
    let (mut commands, mut words) = (Vec::new(), Vec::<String>::new());
    let mut has_document = false;
    while let Some(&next) = text.peek() {
        match next {
            '\n' if has_document => break,
            '#' => while text.next_if(|&c| c != '\n').is_some() {},
            '>' => {
                words.pop_if(|last| last == "1" || last == "2");
                while text.next_if(|&c| matches!(c, '>' | '&' | ' ')).is_some() {}
                word(&mut text, dialect);
            }
            '<' => has_document |= text.next().and(text.next_if_eq(&'<')).is_some(),
            _ if is_separator(next) => {
                text.next();
                commands.push(std::mem::take(&mut words));
            }
            _ if next.is_whitespace() => drop(text.next()),
            _ => words.push(word(&mut text, dialect)),
        }
    }
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    commands
}

fn is_separator(c: char) -> bool {
    matches!(c, ';' | '&' | '|' | '(' | ')' | '\n')
}

fn word(text: &mut Peekable<Chars>, dialect: Dialect) -> String {
    let (mut word, mut quote) = (String::new(), None);
    let ends = |c: char| c.is_whitespace() || is_separator(c) || c == '<' || c == '>';
    while let Some(next) = text.next_if(|&c| quote.is_some() || !ends(c)) {
        match (quote, next) {
            (None, '\'' | '"') => quote = Some(next),
            (Some(open), _) if open == next => quote = None,
            (None, '\\') if dialect == Dialect::Bash => {
                word.extend(text.next().filter(|&c| c != '\n'))
            }
            (Some('"'), '\\') if dialect == Dialect::Bash => {
                word.push(text.next_if_eq(&'"').unwrap_or(next))
            }
            _ => word.push(next),
        }
    }
    word
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ends(command: &str) -> Option<(Option<String>, bool, bool)> {
        ending(command, Dialect::Bash).map(|end| (end.skill, end.failed, end.stands_alone))
    }

    #[test]
    fn an_end_is_told_from_talk_about_one() {
        let plan = || Some("plan".to_owned());
        assert_eq!(
            ends("tenter skill end plan 2>&1\n"),
            Some((plan(), false, true))
        );
        assert_eq!(
            ends("~/.tenter/bin/tenter skill end --failed"),
            Some((None, true, true))
        );
        assert_eq!(
            ends("npm test && tenter skill end 'plan'"),
            Some((plan(), false, false))
        );
        assert_eq!(ends("echo 'tenter skill end plan'"), None);
        assert_eq!(ends("tenter skill end --help"), None);
        assert_eq!(ends("tenter skill end $NAME"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_read_is_found_whatever_follows_it(rest in r#"[a-c <>&|;#'"\\$()\n]{0,40}"#) {
            let files = files_read(&format!("cat a/SKILL.md; {rest}"), Dialect::Bash);
            prop_assert_eq!(files.first().map(String::as_str), Some("a/SKILL.md"));
        }
    }
}
