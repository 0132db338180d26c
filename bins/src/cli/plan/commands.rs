//! Proposes format and check commands from the manifests that a project has.

use serde_json::Value;
use tenter_lib::workflow::workspace::Workspace;
use toml_edit::DocumentMut;

const WEB_FILES: &str = "js,jsx,mjs,cjs,ts,tsx,css,json";

#[derive(Default)]
pub struct Commands {
    /// File extensions, and the command for them.
    pub format: Vec<(&'static str, String)>,
    pub check: Vec<String>,
}

impl Commands {
    pub fn propose(workspace: Workspace) -> Self {
        let mut commands = Self::default();
        if let Some(manifest) = workspace.text("Cargo.toml") {
            commands.for_cargo(&manifest);
        }
        if let Some(manifest) = workspace.text("package.json") {
            commands.for_node(
                workspace,
                &serde_json::from_str(&manifest).unwrap_or_default(),
            );
        }
        if let Some(manifest) = workspace.text("pyproject.toml") {
            commands.for_python(workspace, &manifest);
        }
        if workspace.path("go.mod").exists() {
            commands.format.push(("go", "gofmt -w {file}".into()));
            commands
                .check
                .extend(["go vet ./...".into(), "go test ./...".into()]);
        }
        commands
    }

    /// Run by itself, rustfmt assumes the 2015 edition.
    fn for_cargo(&mut self, manifest: &str) {
        let manifest: DocumentMut = manifest.parse().unwrap_or_default();
        let workspace = manifest.get("workspace");
        let packages = [
            manifest.get("package"),
            workspace.and_then(|table| table.get("package")),
        ];
        let edition = packages
            .into_iter()
            .find_map(|package| package?.get("edition")?.as_str()?.parse().ok());
        let edition: u16 = edition.unwrap_or(2021);
        self.format
            .push(("rs", format!("rustfmt --edition {edition} {{file}}")));
        self.check.push(
            if workspace.is_some() {
                "cargo test --workspace"
            } else {
                "cargo test"
            }
            .into(),
        );
    }

    fn for_node(&mut self, workspace: Workspace, manifest: &Value) {
        let has = |file: &str| workspace.path(file).exists();
        let uses = |package| {
            ["dependencies", "devDependencies"]
                .iter()
                .any(|list| manifest[list][package].is_string())
        };
        let (manager, tool) = match () {
            () if has("pnpm-lock.yaml") => ("pnpm", "pnpm exec"),
            () if has("yarn.lock") => ("yarn", "yarn"),
            () if has("bun.lock") || has("bun.lockb") => ("bun run", "bun run"),
            // Never fetches a tool that the project does not have.
            () => ("npm", "npx --no-install"),
        };
        if uses("prettier") || has(".prettierrc") {
            self.format
                .push((WEB_FILES, format!("{tool} prettier --write {{file}}")));
        } else if uses("@biomejs/biome") {
            self.format
                .push((WEB_FILES, format!("{tool} biome format --write {{file}}")));
        }
        if has("tsconfig.json") || uses("typescript") {
            self.check.push(format!("{tool} tsc --noEmit"));
        }
        if manifest["scripts"]["test"]
            .as_str()
            .is_some_and(|script| !script.contains("no test specified"))
        {
            self.check.push(format!("{manager} test"));
        }
    }

    fn for_python(&mut self, workspace: Workspace, manifest: &str) {
        let managers = [("uv.lock", "uv run "), ("poetry.lock", "poetry run ")];
        let manager = managers
            .into_iter()
            .find(|(lock, _)| workspace.path(lock).exists());
        let run = manager.map_or("", |(_, run)| run);
        let formatters = [("ruff", "ruff format"), ("black", "black --quiet")];
        if let Some((_, formatter)) = formatters
            .into_iter()
            .find(|(name, _)| manifest.contains(name))
        {
            self.format
                .push(("py", format!("{run}{formatter} {{file}}")));
        }
        if manifest.contains("mypy") {
            self.check.push(format!("{run}mypy ."));
        }
        if manifest.contains("pytest") || workspace.path("tests").is_dir() {
            self.check.push(format!("{run}pytest"));
        }
    }
}
