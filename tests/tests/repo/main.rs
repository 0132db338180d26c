//! The library's reading of repositories, against real git.

#![cfg(unix)]

mod history;
mod queries;
mod random;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;
use tenter_lib::repo::{GitEnv, Query, Repo};

/// A home with a repository in it.
struct Scratch {
    home: TempDir,
    root: PathBuf,
}

impl Scratch {
    fn new(init_options: &str) -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().canonicalize().unwrap().join("repo");
        std::fs::create_dir(&root).unwrap();
        let scratch = Self { home, root };
        scratch.sh(&format!("git init -q -b main {init_options}"));
        scratch
    }

    fn try_sh(&self, script: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root);
        shell.env_clear().env("HOME", self.home.path());
        shell.env("PATH", std::env::var_os("PATH").unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        shell.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap()
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let output = self.try_sh(script);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}: {errors}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn env(&self) -> GitEnv {
        let var = |name: &str| (name == "GIT_CONFIG_NOSYSTEM").then(|| "1".into());
        GitEnv::new(Some(self.home.path().into()), var)
    }

    fn repo(&self) -> Repo {
        self.repo_at("")
    }

    fn repo_at(&self, path: impl AsRef<Path>) -> Repo {
        Repo::discover(&self.root.join(path), &self.env()).unwrap()
    }

    /// Such as `a.js Edited, new Untracked`.
    fn status(&self, query: &Query) -> String {
        let entries = self.repo().status(query).unwrap().entries;
        let lines = entries
            .iter()
            .map(|it| format!("{} {:?}", it.path, it.state));
        lines.collect::<Vec<_>>().join(", ")
    }
}
