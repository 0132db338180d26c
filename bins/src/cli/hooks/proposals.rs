//! Entries for the formatters, linters, tests and package managers that a project's files show.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tenter_lib::files;
use tenter_lib::repo::{self, Next};
use tenter_lib::settings::user_hooks::Entry;
use tenter_lib::text::printable;

const SCRIPTS: &str = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}";
const WEB_FILES: &str = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,css,scss,json}";
const NO_PACKAGES: [&str; 12] = [
    "node_modules",
    "target",
    "vendor",
    "dist",
    "build",
    "venv",
    "examples",
    "tests",
    "test",
    "docs",
    "third_party",
    "fixtures",
];

/// A file that shows a tool, the files that it is for, its formatter and its tests.
const SIMPLE: &[(&str, &str, &str, &[&str])] = &[
    (
        "go.mod",
        "*.go",
        "gofmt -w {files}",
        &["go vet ./...", "go test ./..."],
    ),
    (
        "deno.json",
        "*.{js,jsx,ts,tsx}",
        "deno fmt {files}",
        &["deno lint"],
    ),
    (
        "mix.exs",
        "*.{ex,exs,heex}",
        "mix format {files}",
        &["mix test"],
    ),
    (
        "pubspec.yaml",
        "*.dart",
        "dart format {files}",
        &["dart analyze"],
    ),
    ("build.zig", "*.zig", "zig fmt {files}", &["zig build test"]),
    (
        ".rubocop.yml",
        "*.rb",
        "bundle exec rubocop --autocorrect --force-exclusion {files}",
        &[],
    ),
    (
        ".clang-format",
        "*.{c,h,cc,cpp,hpp}",
        "clang-format -i {files}",
        &[],
    ),
    ("pint.json", "*.php", "vendor/bin/pint {files}", &[]),
    (".swiftformat", "*.swift", "swiftformat {files}", &[]),
    ("stylua.toml", "*.lua", "stylua {files}", &[]),
    ("main.tf", "*.tf", "terraform fmt {files}", &[]),
    ("Package.swift", "*.swift", "", &["swift test"]),
    ("gradlew", "*.{java,kt,kts}", "", &["./gradlew test"]),
    ("pom.xml", "*.{java,kt}", "", &["mvn --quiet test"]),
];

pub struct Proposal {
    comment: String,
    name: String,
    /// The entry's TOML keys, each with its values. One that has `do` is a rule, and any other a run.
    keys: Vec<(&'static str, Vec<String>)>,
}

impl Proposal {
    fn values(&self, key: &str) -> &[String] {
        let found = self.keys.iter().find(|(name, _)| *name == key);
        found.map_or(&[], |(_, values)| values)
    }

    /// Whether an existing entry has the same name or runs the same command.
    pub fn is_equivalent(&self, entry: &Entry) -> bool {
        let without_files = |line: &str| line.split(" {file").next().unwrap_or_default().to_owned();
        let runs_same = |line: &String| {
            self.values("run")
                .iter()
                .any(|it| without_files(it) == without_files(line))
        };
        entry.name.as_ref() == Some(&self.name)
            || entry.run().is_some_and(|run| {
                run.root == self.values("root") && run.lines.iter().any(runs_same)
            })
            || entry
                .when
                .command
                .iter()
                .any(|it| self.values("command").contains(it))
    }

    pub fn to_toml(&self) -> String {
        let table = if self.values("do").is_empty() {
            "run"
        } else {
            "rule"
        };
        let name = toml_edit::Value::from(&self.name);
        let mut text = format!(
            "# {}\n[[{table}]]\nname = {name}\n",
            printable(&self.comment)
        );
        for (key, values) in &self.keys {
            let value: toml_edit::Value = match &values[..] {
                [one] => one.into(),
                _ => values.iter().collect(),
            };
            let _ = writeln!(text, "{key} = {value}");
        }
        text
    }
}

/// Proposals for the root, and for nearby folders that have a kind of manifest that their parents lack.
pub fn for_project(root: &Path) -> Vec<Proposal> {
    let mut folders = vec![String::new()];
    repo::walk(root, 5000, |found| {
        let is_package = found.file_type.is_dir()
            && !found.name.starts_with('.')
            && !NO_PACKAGES.contains(&found.name);
        folders.extend(is_package.then(|| found.relative.to_owned()));
        if is_package && found.depth < 2 {
            Next::Continue
        } else {
            Next::SkipFolder
        }
    });
    let mut proposals = Vec::new();
    for relative in folders {
        let mut package = Package {
            root,
            path: root.join(&relative),
            relative,
            manifest: "",
            proposals: &mut proposals,
        };
        package.propose();
    }
    proposals
}

struct Package<'a> {
    root: &'a Path,
    path: PathBuf,
    relative: String,
    /// The file that the next proposals come from.
    manifest: &'static str,
    proposals: &'a mut Vec<Proposal>,
}

impl Package<'_> {
    fn propose(&mut self) {
        if self.takes("package.json") {
            self.node();
        }
        if self.takes("pyproject.toml")
            || (!self.has_above("pyproject.toml") && self.takes("requirements.txt"))
        {
            self.python();
        }
        if self.takes("Cargo.toml") {
            self.rust();
        }
        for &(manifest, files, formatter, checks) in SIMPLE {
            if self.takes(manifest) {
                let tool = formatter
                    .trim_start_matches("bundle exec ")
                    .split(' ')
                    .next()
                    .unwrap_or_default();
                if !tool.is_empty() {
                    self.on_edit(
                        tool.rsplit('/').next().unwrap_or(tool),
                        "Formats",
                        files,
                        formatter,
                    );
                }
                self.at_stop(files, checks.iter().map(ToString::to_string).collect());
            }
        }
    }

    fn takes(&mut self, manifest: &'static str) -> bool {
        self.manifest = manifest;
        self.has(manifest) && !self.has_above(manifest)
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    fn has_above(&self, name: &str) -> bool {
        let mut above = self
            .path
            .ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(self.root));
        above.any(|folder| folder.join(name).exists())
    }

    fn has_one_starting(&self, start: &str) -> bool {
        let mut entries = self.path.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(start))
    }

    fn text(&self, name: &str) -> String {
        files::read_decoded(&self.path.join(name), 1 << 20)
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    fn node(&mut self) {
        let manifest: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let uses = |package| {
            ["dependencies", "devDependencies"]
                .iter()
                .any(|list| manifest[list][package].is_string())
        };
        let declared = manifest["packageManager"]
            .as_str()
            .and_then(|text| text.split('@').next());
        let locks = [
            ("pnpm-lock.yaml", "pnpm"),
            ("yarn.lock", "yarn"),
            ("bun.lock", "bun"),
            ("bun.lockb", "bun"),
            ("package-lock.json", "npm"),
        ];
        let chosen = (locks.iter().find(|(_, name)| declared == Some(name)))
            .or_else(|| locks.iter().find(|(lock, _)| self.has(lock)))
            .map(|(_, name)| *name);
        // With Plug'n'Play there is no node_modules/.bin.
        let exec = if self.has(".pnp.cjs") { "yarn " } else { "" };
        if uses("prettier")
            || self.has_one_starting(".prettierrc")
            || self.has_one_starting("prettier.config.")
        {
            self.on_edit(
                "prettier",
                "Formats",
                WEB_FILES,
                &format!("{exec}prettier --write --ignore-unknown {{files}}"),
            );
        } else if uses("@biomejs/biome") || self.has_one_starting("biome.json") {
            let line = format!("{exec}biome check --write --no-errors-on-unmatched {{files}}");
            self.on_edit("biome", "Formats and lints", WEB_FILES, &line);
        }
        for linter in ["eslint", "oxlint"]
            .into_iter()
            .filter(|linter| uses(linter))
        {
            self.on_edit(
                linter,
                "Lints",
                "*.{js,jsx,mjs,ts,tsx}",
                &format!("{exec}{linter} {{files}}"),
            );
        }
        let manager = chosen.unwrap_or("npm");
        let script = |name: &str| manifest["scripts"][name].as_str();
        let types = ["typecheck", "type-check", "check-types", "check:types"]
            .into_iter()
            .find(|name| script(name).is_some());
        let mut checks = Vec::from_iter(types.map(|name| format!("{manager} run {name}")));
        if checks.is_empty() && self.has("tsconfig.json") {
            checks.push(format!("{exec}tsc --noEmit"));
        }
        if script("test")
            .is_some_and(|text| !text.contains("no test specified") && !text.contains("--watch"))
        {
            // Without CI=true, some test runners stay in watch mode.
            checks.push(format!("CI=true {manager} run test"));
        }
        self.at_stop(SCRIPTS, checks);
        if chosen.is_some() {
            let others = ["npm", "pnpm", "yarn", "bun"]
                .into_iter()
                .filter(|other| *other != manager);
            let commands = others.flat_map(|other| {
                ["install", "i", "add", "ci"].map(|verb| format!("{other} {verb} *"))
            });
            let is_real =
                |command: &String| !command.ends_with(" ci *") || command.starts_with("npm");
            self.steer(
                manager,
                commands.filter(is_real).collect(),
                &format!("This project uses {manager}."),
            );
        }
    }

    fn python(&mut self) {
        let manifests = [
            "pyproject.toml",
            "requirements.txt",
            "requirements-dev.txt",
            ".pre-commit-config.yaml",
        ];
        let text = manifests.map(|name| self.text(name)).join("\n");
        // Not the `black` of a comment, or of `[tool.isort] profile = "black"`.
        let lines = || {
            text.lines()
                .filter(|line| !line.trim_start().starts_with('#') && !line.contains("profile"))
        };
        let uses = |tool| {
            lines().any(|line| {
                line.split(|it: char| !it.is_alphanumeric())
                    .any(|word| word == tool)
            })
        };
        let locks = [
            ("uv.lock", "uv"),
            ("poetry.lock", "poetry"),
            ("pdm.lock", "pdm"),
        ];
        let manager = locks
            .into_iter()
            .find(|(lock, _)| self.has(lock))
            .map(|(_, name)| name);
        let run = manager
            .map(|name| format!("{name} run "))
            .unwrap_or_default();
        let has_ruff = uses("ruff") || self.has("ruff.toml") || self.has(".ruff.toml");
        if uses("black") && !text.contains("ruff.format") && !text.contains("ruff-format") {
            self.on_edit(
                "black",
                "Formats",
                "*.py",
                &format!("{run}black --quiet {{files}}"),
            );
        } else if has_ruff {
            self.on_edit(
                "ruff-format",
                "Formats",
                "*.py",
                &format!("{run}ruff format --force-exclude {{files}}"),
            );
        }
        if has_ruff {
            // With --fix it would remove an import that the next edit uses.
            self.on_edit(
                "ruff-check",
                "Lints",
                "*.py",
                &format!("{run}ruff check --force-exclude {{files}}"),
            );
        }
        let checks = [
            ("mypy", "mypy ."),
            ("pyright", "pyright"),
            ("pytest", "pytest -q"),
        ];
        let present = checks
            .into_iter()
            .filter(|(tool, _)| uses(tool) || self.has(&format!("{tool}.ini")));
        self.at_stop(
            "*.py",
            present.map(|(_, line)| format!("{run}{line}")).collect(),
        );
        if let Some(manager) = manager {
            let commands = [
                "pip install *",
                "pip3 install *",
                "python *",
                "python3 *",
                "pytest *",
            ];
            let say = format!(
                "This project uses {manager}: `{manager} add` for packages, and `{manager} run` for Python and its tools."
            );
            self.steer(manager, commands.map(String::from).into(), &say);
        }
    }

    /// Run by itself, rustfmt assumes the 2015 edition.
    fn rust(&mut self) {
        let manifest: toml_edit::DocumentMut = self.text("Cargo.toml").parse().unwrap_or_default();
        let workspace = manifest.get("workspace");
        let packages = [
            manifest.get("package"),
            workspace.and_then(|table| table.get("package")),
        ];
        let edition = packages
            .into_iter()
            .find_map(|package| package?.get("edition")?.as_str()?.parse::<u16>().ok());
        let line = edition.map_or("cargo fmt --all".into(), |year| {
            format!("rustfmt --edition {year} {{files}}")
        });
        self.on_edit("rustfmt", "Formats", "*.rs", &line);
        let scope = if workspace.is_some() {
            " --workspace"
        } else {
            ""
        };
        self.at_stop("*.rs", vec![format!("cargo test{scope}")]);
    }

    fn on_edit(&mut self, tool: &str, job: &str, files: &str, line: &str) {
        let comment = format!("{job} each file that the agent changes; errors go back to it.");
        self.add_run(tool, comment, "edited", files, vec![line.into()]);
    }

    fn at_stop(&mut self, files: &str, lines: Vec<String>) {
        let kind = files
            .trim_start_matches(['*', '.', '{'])
            .split(',')
            .next()
            .unwrap_or_default();
        let comment =
            "Sends the agent back to work, three times at most, if it leaves this failing.";
        if !lines.is_empty() {
            self.add_run(
                &format!("{kind}-checks"),
                comment.into(),
                "stop",
                files,
                lines,
            );
        }
    }

    fn add_run(&mut self, name: &str, comment: String, on: &str, files: &str, lines: Vec<String>) {
        let mut keys = vec![("on", vec![on.into()])];
        let name = if self.relative.is_empty() {
            keys.push(("files", vec![files.into()]));
            name.into()
        } else {
            keys.push(("files", vec![format!("{}/**/{files}", self.relative)]));
            keys.push(("root", vec![self.manifest.into()]));
            format!("{}/{name}", self.relative)
        };
        keys.push(("run", lines));
        self.proposals.push(Proposal {
            comment,
            name,
            keys,
        });
    }

    /// Proposed only for the root's package manager, because the rule applies to the whole project.
    fn steer(&mut self, manager: &str, commands: Vec<String>, say: &str) {
        if self.relative.is_empty() {
            self.proposals.push(Proposal {
                comment: "Steers the agent to the project's package manager.".into(),
                name: manager.into(),
                keys: vec![
                    ("command", commands),
                    ("do", vec!["steer".into()]),
                    ("say", vec![say.into()]),
                ],
            });
        }
    }
}
