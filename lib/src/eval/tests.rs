//! Runs an example of each row in the programs' tables.

use super::{Disk, Inherited, analyze};
use crate::effects::{Analysis, Effect, Origin, Roots};
use crate::programs::{Command, Does, FileKind, GROUPS, GitQuestion};
use crate::tool::{Action, Dialect, ToolCall};

struct NoDisk;

impl Disk for NoDisk {
    fn kind(&self, _: &str) -> Option<FileKind> {
        None
    }
    fn real_path(&self, _: &str) -> Option<String> {
        None
    }
    fn expand(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
    fn text(&self, _: &str) -> Option<String> {
        None
    }
    fn variable(&self, _: &str) -> Inherited {
        Inherited::Unset
    }
    fn git(&self, _: &str, _: GitQuestion) -> Option<String> {
        None
    }
}

fn analysis(command: &str) -> Analysis {
    let action = Action::Shell {
        command: command.into(),
        dialect: Dialect::Bash,
    };
    analyze(
        &ToolCall {
            name: "Bash".into(),
            action,
        },
        "/p",
        &Roots::remote(),
        &NoDisk,
    )
}

/// The row's own example, or else one for each of its phrases.
fn examples(row: &Command) -> Vec<String> {
    if let Some(example) = row.example {
        return vec![example.into()];
    }
    let option = row.with.split(' ').next().filter(|name| !name.is_empty());
    let option = option.map(|name| {
        if name.len() == 1 {
            format!("-{name}")
        } else {
            format!("--{name}")
        }
    });
    let arg = row.with_arg.split(' ').next().unwrap_or_default();
    let example = |phrase| {
        format!("{phrase} {arg} {}", option.as_deref().unwrap_or_default()).replace('*', "x")
    };
    row.phrases.split('|').map(example).collect()
}

fn has(analysis: &Analysis, does: Does) -> bool {
    let mut effects = analysis.effects.iter().map(|it| &it.effect);
    match does {
        Does::Nothing | Does::Inspect | Does::Show | Does::Query => analysis.is_read_only(),
        Does::Service(wanted) => effects.any(|effect| matches!(effect, Effect::Service { op, .. } if *op == wanted)),
        Does::PrintCredential => effects.any(|effect| {
            matches!(effect, Effect::Print(text) if text.origins().any(|origin| matches!(origin, Origin::Credential(_))))
        }),
        Does::Unknown => !analysis.gaps.is_empty() && !effects.any(|effect| matches!(effect, Effect::Service { .. })),
    }
}

#[test]
fn every_row_does_what_it_says_under_each_of_its_names() {
    let mut mistakes = Vec::new();
    for program in GROUPS.iter().copied().flatten() {
        let first_name = program.names.split(' ').next();
        for row in program.commands {
            // An example that is written out may suit only the first name.
            let names = program
                .names
                .split_whitespace()
                .filter(|name| row.example.is_none() || Some(*name) == first_name);
            for (name, args) in
                names.flat_map(|name| examples(row).into_iter().map(move |args| (name, args)))
            {
                let command = format!("{} {args}", name.replace('*', "x"));
                if !has(&analysis(&command), row.does) {
                    mistakes.push(format!("{command}: not {:?}", row.does));
                }
            }
        }
    }
    assert_eq!(mistakes, [""; 0]);
}

#[test]
fn only_declared_names_have_two_tables() {
    // Task runners and launchers that also publish or reset, and AWS's and GitHub's `copilot`.
    const SHARED: &str = "npm pnpm yarn bun deno npx uv poetry pdm hatch rye lerna composer railway heroku doppler op \
        infisical manage.py django-admin rails wsl cargo mix mvn mvnw gradle gradlew dotnet supabase atlas copilot";
    let mut names: Vec<_> = GROUPS
        .iter()
        .copied()
        .flatten()
        .flat_map(|it| it.names.split_whitespace())
        .collect();
    names.sort_unstable();
    let twice = names
        .windows(2)
        .filter(|pair| pair[0] == pair[1])
        .map(|pair| pair[0]);
    let undeclared: Vec<_> = twice
        .filter(|name| !SHARED.split_whitespace().any(|shared| shared == *name))
        .collect();
    assert_eq!(undeclared, [""; 0]);
}
