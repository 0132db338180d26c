//! Git's config files, from the system's to the worktree's, with their includes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use gix_config::file::{Metadata, includes, init};
use gix_config::{File, Source};

use super::{Repo, failure, read};

/// Where git would look for the user's own files.
#[derive(Debug, Clone, Default)]
pub struct GitEnv(Arc<ConfigPaths>);

#[derive(Debug, Default)]
struct ConfigPaths {
    home: Option<PathBuf>,
    /// `~/.config/git`, or what `XDG_CONFIG_HOME` makes of it.
    xdg: Option<PathBuf>,
    /// The lowest rank first.
    configs: Vec<PathBuf>,
}

impl GitEnv {
    pub fn new(home: Option<PathBuf>, var: impl Fn(&str) -> Option<String>) -> Self {
        let path = |name| var(name).map(PathBuf::from);
        // Git for Windows prefers `HOME` to the profile folder.
        let home = path("HOME").filter(|it| it.is_absolute()).or(home);
        let xdg = path("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let xdg = xdg.map(|folder| folder.join("git"));
        let mut configs = Vec::new();
        if var("GIT_CONFIG_NOSYSTEM").is_none_or(|it| matches!(&*it, "0" | "false" | "no" | "off"))
        {
            if let Some(chosen) = path("GIT_CONFIG_SYSTEM") {
                configs.push(chosen);
            } else if cfg!(windows) {
                // Its installer puts `core.autocrlf` here.
                let per_user = path("LOCALAPPDATA").map(|folder| folder.join("Programs"));
                let folders = path("ProgramFiles").into_iter().chain(per_user);
                configs.extend(folders.map(|folder| folder.join("Git/etc/gitconfig")));
            } else {
                configs.push("/etc/gitconfig".into());
            }
        }
        if let Some(chosen) = path("GIT_CONFIG_GLOBAL") {
            configs.push(chosen);
        } else {
            configs.extend(xdg.iter().map(|folder| folder.join("config")));
            configs.extend(home.iter().map(|home| home.join(".gitconfig")));
        }
        Self(Arc::new(ConfigPaths { home, xdg, configs }))
    }
}

/// A key's value outside any repository.
pub fn global_config(env: &GitEnv, key: &str) -> Option<String> {
    let mut config = Config::empty(env);
    for path in &env.0.configs {
        config
            .add(path, includes::conditional::Context::default())
            .ok()?;
    }
    config.string(key)
}

pub(super) struct Config {
    file: File,
    env: GitEnv,
    pub hash: gix_hash::Kind,
}

impl Config {
    fn empty(env: &GitEnv) -> Self {
        Self {
            file: File::new(Metadata::api()),
            env: env.clone(),
            hash: gix_hash::Kind::Sha1,
        }
    }

    pub fn of_repo(repo: &Repo) -> io::Result<Self> {
        let head = read(&repo.git_dir.join("HEAD")).unwrap_or_default();
        let branch = head
            .strip_prefix(b"ref:")
            .map(|it| it.trim_ascii().as_bstr());
        let conditions = includes::conditional::Context {
            git_dir: Some(&repo.git_dir),
            branch_name: branch.and_then(|name| name.try_into().ok()),
        };
        let mut config = Self::empty(&repo.env);
        for path in &repo.env.0.configs {
            config.add(path, conditions)?;
        }
        config.add(&repo.common_dir.join("config"), conditions)?;
        if config.flag("extensions.worktreeConfig", false) {
            config.add(&repo.git_dir.join("config.worktree"), conditions)?;
        }
        if config.is("extensions.objectFormat", "sha256") {
            config.hash = gix_hash::Kind::Sha256;
        }
        Ok(config)
    }

    fn add(&mut self, path: &Path, conditions: includes::conditional::Context) -> io::Result<()> {
        let Some(mut bytes) = read(path) else {
            return Ok(());
        };
        let home = gix_config::path::interpolate::Context {
            git_install_dir: None,
            home_dir: self.env.0.home.as_deref(),
            home_for_user: None,
        };
        let options = init::Options {
            includes: includes::Options::follow(home, conditions),
            lossy: true,
            ignore_io_errors: true,
        };
        let source = Metadata::from(Source::Local).at(path);
        let file = File::from_bytes_owned(&mut bytes, source, options)
            .map_err(|error| failure(format!("{}: {error}", path.display())))?;
        self.file.append(file).map_err(failure)?;
        Ok(())
    }

    pub fn string(&self, key: &str) -> Option<String> {
        gix_config::KeyRef::parse_unvalidated(key.into())?;
        Some(self.file.string(key)?.to_string())
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.string(key)
            .is_some_and(|it| it.eq_ignore_ascii_case(value))
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.file.boolean(key).ok().flatten().unwrap_or(default)
    }

    /// The file that `key` names, or else the one called `usual` among the user's git files.
    pub fn users_file(&self, key: &str, usual: &str, root: &Path) -> Option<PathBuf> {
        let Some(chosen) = self.string(key) else {
            return Some(self.env.0.xdg.as_ref()?.join(usual));
        };
        match chosen.strip_prefix("~/") {
            Some(rest) => Some(self.env.0.home.as_ref()?.join(rest)),
            None => Some(root.join(chosen)),
        }
    }

    pub fn case(&self) -> gix_glob::pattern::Case {
        if self.flag("core.ignoreCase", false) {
            gix_glob::pattern::Case::Fold
        } else {
            gix_glob::pattern::Case::Sensitive
        }
    }
}
