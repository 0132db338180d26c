//! What a command line is for, so that a passing `go test ./...` clears a failed
//! `go test -run One | tail`.

use std::path::Path;

use crate::syntax::bash;
use crate::syntax::tree::{Kind, Link, Redirect, Script, literal};

/// A longer command is mostly a file's content.
const LONGEST_COMMAND: usize = 64 << 10;
/// Each runs the command that follows it.
const WRAPPERS: [&str; 22] = [
    "sudo",
    "time",
    "env",
    "nice",
    "timeout",
    "npx",
    "bunx",
    "uvx",
    "rtk",
    "wsl",
    "uv run",
    "poetry run",
    "pipenv run",
    "pnpm exec",
    "pnpm dlx",
    "npm exec",
    "bundle exec",
    "mise exec",
    "python -m",
    "python3 -m",
    "py -m",
    "go tool",
];
const LOOKUPS: &str = "ls dir cat head tail grep egrep rg find fd sed awk wc echo printf pwd which where type \
    command test [ stat file tree diff cmp sort uniq cut tr tee jq yq less nl sleep true false exit export set source \
    ps pgrep lsof du xargs basename dirname readlink findstr";
const POWERSHELL_LOOKUPS: [&str; 7] = [
    "get-",
    "select-",
    "out-",
    "write-",
    "where-",
    "test-path",
    "foreach-",
];
const GIT_LOOKUPS: &str = "diff log show status grep blame branch remote config rev-parse rev-list ls-files ls-tree \
    cat-file check-ignore merge-base show-ref describe view list api";
/// Programs whose operands name the job, by language. Those with no language can run anything.
const RUNNERS: [(&str, &str); 7] = [
    ("", "make just mise task nx turbo bazel cmake ninja rake"),
    ("js", "npm pnpm yarn bun deno ng next vite"),
    ("rust", "cargo"),
    ("go", "go"),
    ("python", "hatch pdm"),
    ("java", "mvn mvnw gradle gradlew sbt"),
    (
        "other",
        "dotnet swift mix composer flutter dart zig xcodebuild",
    ),
];
const TOOLS: [(Check, &str, &str); 12] = [
    (Check::Test, "js", "jest vitest mocha playwright cypress"),
    (Check::Test, "python", "pytest unittest tox nox"),
    (Check::Test, "other", "rspec phpunit ctest bats"),
    (Check::Lint, "js", "eslint biome oxlint stylelint"),
    (Check::Lint, "python", "ruff flake8 pylint mypy pyright"),
    (Check::Lint, "go", "golangci-lint staticcheck"),
    (Check::Lint, "other", "rubocop shellcheck vale"),
    (Check::Build, "js", "tsc vue-tsc webpack"),
    (Check::Build, "other", "gcc g++ clang javac rustc"),
    (Check::Format, "js", "prettier"),
    (Check::Format, "python", "black"),
    (Check::Format, "go", "gofmt"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Test,
    Lint,
    Build,
    Format,
}

/// One command of a line that does more than look something up.
#[derive(Debug, Clone, Default)]
pub struct Job {
    pub program: String,
    pub check: Option<Check>,
    /// For a check, what narrows it: files, packages and test names. Otherwise all the operands.
    pub operands: Vec<String>,
    /// A later command's exit code stands in for its own, as in `npm test | tail`.
    pub is_masked: bool,
    /// `e2e` in `npm run test:e2e` or `go test -tags=e2e`.
    variant: String,
    language: &'static str,
    is_runner: bool,
    /// The last part of the folder that the line went to first, if it did.
    folder: String,
}

/// What a command line does, as far as its words show.
#[derive(Default)]
pub struct CommandLine {
    pub jobs: Vec<Job>,
    /// The paths that it may write to by name.
    pub written: Vec<String>,
    /// Where its last `cd` went.
    folder: String,
}

pub fn jobs_in(command: &str) -> Vec<Job> {
    CommandLine::of(command).jobs
}

impl CommandLine {
    pub fn of(command: &str) -> Self {
        let command = &command[..command.floor_char_boundary(LONGEST_COMMAND)];
        let mut line = Self::default();
        line.collect(&bash::parse(command, 0).tree, false);
        line
    }

    fn collect(&mut self, script: &Script, is_masked: bool) {
        let last_unchained = script
            .iter()
            .rposition(|pipeline| pipeline.link != Link::And);
        for (place, pipeline) in script.iter().enumerate() {
            for (stage, command) in pipeline.stages.iter().enumerate() {
                let is_masked =
                    is_masked || Some(place) < last_unchained || stage + 1 < pipeline.stages.len();
                for redirect in &command.redirects {
                    if let Redirect::Write { target, .. } = redirect {
                        self.add_written(&literal(target));
                    }
                }
                match &command.kind {
                    Kind::Simple { words, .. } => {
                        self.add(&words.iter().map(literal).collect::<Vec<_>>(), is_masked)
                    }
                    Kind::Subshell(body) | Kind::Group(body) => self.collect(body, is_masked),
                    Kind::For { body, .. } | Kind::While { body, .. } => self.collect(body, true),
                    _ => {}
                }
            }
        }
    }

    fn add(&mut self, words: &[String], is_masked: bool) {
        let Some((program, arguments)) = unwrapped(words).split_first() else {
            return;
        };
        if program == "cd" {
            self.folder = arguments.first().cloned().unwrap_or_default();
            return;
        }
        let is_in_place = |word: &String| {
            word.starts_with("-i") || in_list("-pi -w --write --fix --in-place", word)
        };
        let edits =
            in_list("sed perl gofmt prettier eslint", program) && arguments.iter().any(is_in_place);
        if edits || in_list("tee touch cp mv rm", program) {
            let sources = usize::from(program == "cp");
            let paths = arguments
                .iter()
                .filter(|word| !word.starts_with('-'))
                .skip(sources);
            paths.for_each(|path| self.add_written(path));
        }
        let folder = last_part(&self.folder).into();
        self.jobs.extend(Job::of(program, arguments).map(|job| Job {
            is_masked,
            folder,
            ..job
        }));
    }

    fn add_written(&mut self, path: &str) {
        if !path.is_empty() && !path.starts_with("/dev/") {
            self.written
                .push(Path::new(&self.folder).join(path).to_string_lossy().into());
        }
    }
}

impl Job {
    fn of(program: &str, arguments: &[String]) -> Option<Self> {
        let program = last_part(program).to_lowercase();
        let program = program.trim_end_matches(".exe").to_owned();
        let mut operands = operands(arguments);
        let is_lookup = match program.as_str() {
            "git" => operands
                .first()
                .is_none_or(|word| in_list(GIT_LOOKUPS, word)),
            "gh" => operands
                .iter()
                .take(2)
                .any(|word| in_list(GIT_LOOKUPS, word)),
            name => {
                in_list(LOOKUPS, name)
                    || POWERSHELL_LOOKUPS
                        .iter()
                        .any(|start| name.starts_with(start))
            }
        };
        let is_inline_script = in_list("python python3 node perl ruby", &program)
            && arguments
                .first()
                .is_none_or(|first| in_list("-c -e -", first));
        let runs_nothing = |word: &String| {
            in_list(
                "--collect-only --co --no-run --list --listTests --dry-run --help --version",
                word,
            )
        };
        if is_lookup || is_inline_script || arguments.iter().any(runs_nothing) {
            return None;
        }
        let mut job = Self::default();
        if let Some(&(check, language, _)) = TOOLS.iter().find(|tool| in_list(tool.2, &program)) {
            (job.check, job.language) = (Some(check), language);
            operands.retain(|word| !in_list("run check test", word));
        } else if let Some(&(language, _)) =
            RUNNERS.iter().find(|runner| in_list(runner.1, &program))
        {
            (job.language, job.is_runner) = (language, true);
            let is_installing = operands
                .first()
                .is_some_and(|word| in_list("add install i get remove", word));
            let named = operands
                .iter()
                .take(4)
                .position(|word| !word.contains('/') && check_named(word).is_some());
            if let Some(place) = named.filter(|_| !is_installing) {
                let name = operands.remove(place);
                job.check = check_named(&name);
                job.variant = name.split_once(':').unwrap_or_default().1.into();
                operands.retain(|word| !in_list("run run-script", word));
                if let Some(tags) = arguments
                    .iter()
                    .find_map(|word| word.strip_prefix("-tags="))
                {
                    job.variant = tags.into();
                }
            } else if operands.is_empty() && language.is_empty() {
                job.check = Some(Check::Build);
            }
        } else {
            job.check = check_named(&program);
        }
        Some(Self {
            program,
            operands,
            ..job
        })
    }

    /// Whether passing this shows that `failed`, which printed `output`, would now pass too.
    pub fn covers(&self, failed: &Self, command: &str, output: &str) -> bool {
        let (Some(check), Some(failed_check)) = (self.check, failed.check) else {
            return self.program == failed.program
                && self.operands.first() == failed.operands.first();
        };
        let runs = |one: &Self, other: &Self| {
            one.is_runner && (one.language.is_empty() || one.language == other.language)
        };
        let is_same_tool =
            self.program == failed.program || runs(self, failed) || runs(failed, self);
        let is_same_folder =
            self.folder == failed.folder || self.folder.is_empty() || failed.folder.is_empty();
        if !is_same_tool || !is_same_folder {
            return false;
        }
        if check != failed_check {
            // What is tested has been built, as has what `go vet` or `cargo clippy` passes.
            let builds =
                check == Check::Test || check == Check::Lint && in_list("go cargo", &self.program);
            return failed_check == Check::Build && builds && failed.language != "js";
        }
        let is_same_variant = self.variant == failed.variant
            || in_list("ci all fix", &self.variant)
            || if self.variant.is_empty() {
                in_list("unit ci", &failed.variant)
            } else {
                command.contains(&self.variant)
            };
        let is_wider = |operand: &String| {
            failed
                .operands
                .iter()
                .any(|narrow| narrow.starts_with(operand))
                || output
                    .lines()
                    .any(|line| super::output::shows_failure(line) && line.contains(operand))
        };
        is_same_variant && self.operands.iter().all(is_wider)
    }

    /// The operands after the subcommand, if this is `git SUBCOMMAND`.
    pub fn git(&self, subcommand: &str) -> Option<&[String]> {
        let (first, rest) = self.operands.split_first()?;
        (self.program == "git" && first == subcommand).then_some(rest)
    }
}

fn unwrapped(mut words: &[String]) -> &[String] {
    loop {
        let wrapper = WRAPPERS
            .iter()
            .map(|wrapper| wrapper.split(' '))
            .find(|wrapper| {
                wrapper
                    .clone()
                    .eq(words.iter().take(wrapper.clone().count()))
            });
        let Some(wrapper) = wrapper else { return words };
        words = &words[wrapper.count()..];
        let is_own = |word: &&String| {
            word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
        };
        words = &words[words.iter().take_while(is_own).count()..];
    }
}

/// The arguments without options, counts, and words such as `./...` that mean "everything".
fn operands(arguments: &[String]) -> Vec<String> {
    let is_value = |place: usize| {
        place > 0
            && in_list(
                "-C -c -tags --reporter --config --tb",
                &arguments[place - 1],
            )
    };
    let words = arguments
        .iter()
        .enumerate()
        .filter(|&(place, _)| !is_value(place));
    words
        .map(|(_, word)| {
            word.trim_start_matches("./")
                .trim_start_matches('^')
                .trim_end_matches(['.', '/', '$'])
        })
        .filter(|word| word.starts_with(|c: char| c != '-' && !c.is_ascii_digit()))
        .map(String::from)
        .collect()
}

fn check_named(name: &str) -> Option<Check> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .find_map(|word| match word {
            "test" | "tests" | "nextest" | "spec" | "e2e" | "verify" | "vitest" | "jest" => {
                Some(Check::Test)
            }
            "lint" | "clippy" | "vet" | "markdownlint" | "eslint" => Some(Check::Lint),
            "build" | "compile" | "check" | "typecheck" | "tsc" => Some(Check::Build),
            "fmt" | "format" => Some(Check::Format),
            _ => None,
        })
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\'])
        .find(|part| !part.is_empty())
        .unwrap_or(path)
}

fn in_list(list: &str, word: &str) -> bool {
    crate::text::pieces(list, b' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mends(passed: &str, failed: &str) -> bool {
        jobs_in(passed)[0].covers(&jobs_in(failed)[0], failed, "--- FAIL: TestNamed")
    }

    #[test]
    fn a_check_is_mended_by_one_at_least_as_wide() {
        for (passed, failed) in [
            (
                "go test ./...",
                "go test -v -run TestOne ./cmd 2>&1 | tail -20",
            ),
            ("go test -run TestNamed", "go test ./..."),
            ("mise run test:ci", "cd /app && go test ./cmd/..."),
            ("npm test", "npx jest src/a.test.js"),
            (
                "uv run pytest tests/ -q",
                "python -m pytest tests/test_a.py",
            ),
            ("cargo test", "cargo build"),
            ("go test -tags=e2e -run '^TestNamed$'", "mise run test:e2e"),
            ("git -C /app push -u origin fix", "git push"),
        ] {
            assert!(mends(passed, failed), "{passed} after {failed}");
        }
        for (passed, failed) in [
            ("pytest tests/b.py", "pytest tests/a.py"),
            ("cargo test parser", "cargo test"),
            ("npm run lint", "npm test"),
            ("npm run test:e2e", "npm test"),
            ("cargo test", "npm test"),
            ("cd api && npm test", "cd web && npm test"),
            ("git add .", "git push"),
        ] {
            assert!(!mends(passed, failed), "{passed} after {failed}");
        }
    }
}
