//! Which of the server's scopes holds a project's memory.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Client;
use super::config::Config;
use super::fault::Fault;
use super::plugins;
use crate::files::Durability;
use crate::project::Project;
use crate::text::{sha256_hex, shorten, stable_hash};
use crate::world::World;

const CACHE: &str = "memory-scope.json";
/// After this, a binding that was changed during a session is noticed.
const CACHED_FOR: Duration = Duration::from_hours(1);
const LONGEST_ID: usize = 256;

/// Who wants memory.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Caller {
    /// The agent's name.
    pub label: Option<String>,
    pub session: String,
    pub cwd: Option<String>,
}

pub struct Scope {
    pub id: String,
    /// It was just created, and [`Scopes::bind`] has yet to bind the plugins' keys to it.
    pub unbound: bool,
}

pub struct Scopes<'a> {
    pub client: &'a Client<'a>,
    world: &'a World,
    project: &'a Project,
    caller: &'a Caller,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    /// A hash of the server, project and agent.
    key: u64,
    scope: String,
    at: u64,
}

#[derive(Deserialize)]
struct Found {
    scope_id: String,
}

impl<'a> Scopes<'a> {
    pub fn new(client: &'a Client, world: &'a World, caller: &'a Caller) -> Result<Self, Fault> {
        let nowhere = || Fault::Misconfigured("memory needs a project folder".into());
        let project = world.project().ok_or_else(nowhere)?;
        Ok(Self {
            client,
            world,
            project,
            caller,
        })
    }

    /// The configured or bound scope; never the default one, which all unbound projects share.
    pub fn find(&self) -> Result<Option<String>, Fault> {
        match &self.client.config.scope {
            Some(chosen) => Ok(Some(chosen.clone())),
            None => self.bound(),
        }
    }

    /// The hosts whose hooks would use another server or scope than `ours`, which [`Self::find`] gave.
    pub fn hosts_elsewhere(&self, ours: Option<&str>) -> Result<Vec<&'static str>, Fault> {
        let mut hosts = Vec::new();
        for label in plugins::in_order(None).map(|plugin| plugin.label) {
            // A host whose variables are wrong uses no memory, and its hooks say so.
            let Ok(Some(config)) = Config::of(self.world, Some(label)) else {
                continue;
            };
            let caller = Caller {
                label: Some(label.into()),
                ..self.caller.clone()
            };
            let theirs = Scopes {
                caller: &caller,
                ..*self
            };
            let scope = || {
                config
                    .scope
                    .clone()
                    .map_or_else(|| theirs.bound(), |id| Ok(Some(id)))
            };
            if config.server != self.client.config.server || scope()?.as_deref() != ours {
                hosts.push(label);
            }
        }
        Ok(hosts)
    }

    fn bound(&self) -> Result<Option<String>, Fault> {
        let own = plugins::own(self.caller.label.as_deref());
        let session = self.caller.session.trim();
        let own = own.filter(|_| !session.is_empty() && session.len() <= LONGEST_ID);
        let session = own.map(|own| key(own.integration, "session", session));
        let keys: Vec<_> = session.into_iter().chain(self.project_keys()).collect();
        let found = self.resolve(&keys, false)?;
        // A session that a plugin pinned to the default scope is not the user's choice of it.
        if own.is_some_and(|own| own.pins_sessions)
            && found.is_some()
            && found == self.resolve(&[], true)?
        {
            return self.resolve(&keys[1..], false);
        }
        Ok(found)
    }

    fn resolve(&self, keys: &[Value], allow_default: bool) -> Result<Option<String>, Fault> {
        let request = json!({ "binding_keys": keys, "allow_default": allow_default });
        match self.client.post("/v1/scope-bindings/resolve", &request) {
            Err(Fault::NoSuchScope) => Ok(None),
            found => checked(found?).map(Some),
        }
    }

    pub(crate) fn find_or_create(&self) -> Result<Scope, Fault> {
        self.or_create(self.find()?)
    }

    /// `found` is what [`Self::find`] gave.
    pub fn or_create(&self, found: Option<String>) -> Result<Scope, Fault> {
        Ok(Scope {
            unbound: found.is_none(),
            id: found.map_or_else(|| self.create(), Ok)?,
        })
    }

    /// Points the plugins' keys for this project, none of which was bound, at the scope.
    pub fn bind(&self, scope: &str) -> Result<(), Fault> {
        let checkout = self.checkouts().pop().unwrap_or_default();
        let theirs = plugins::in_order(None).map(|plugin| workspace(plugin.integration, &checkout));
        for key in theirs.chain([self.own_key()]) {
            let binding = json!({ "key": key, "scope_id": scope });
            self.client.put("/v1/scope-bindings", &binding, None)?;
        }
        Ok(())
    }

    /// Makes a request in the session's scope, which `known` holds from then on.
    /// A scope that the server has lost is looked up again, once.
    pub(super) fn with<T>(
        &self,
        known: &mut Option<Scope>,
        request: impl Fn(&str) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if known.is_none() {
            *known = self.cached().map(|id| Scope { id, unbound: false });
        }
        match known.as_ref().map(|scope| request(&scope.id)) {
            None | Some(Err(Fault::NoSuchScope)) => *known = None,
            Some(answer) => return answer,
        }
        let scope = known.insert(self.find_or_create()?);
        self.cache(&scope.id);
        request(&scope.id)
    }

    /// Creates the scope. The request is idempotent, so parallel hooks and all worktrees get the
    /// same one.
    fn create(&self) -> Result<String, Fault> {
        let repository = self.repository();
        let folder = main_checkout(&repository).unwrap_or(&repository);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let name = Some(name.trim()).filter(|name| !name.is_empty());
        let title = shorten(name.unwrap_or("project"), LONGEST_ID);
        let request = json!({
            "title": title,
            "summary": format!("Memory of the project {title}"),
            "idempotency_key": format!("tenter-{}", hash(&repository)),
        });
        checked(self.client.post("/v1/scopes", &request)?)
    }

    /// The first that is bound wins: what the agent's own plugin would send comes first.
    fn project_keys(&self) -> Vec<Value> {
        let Caller { label, cwd, .. } = self.caller;
        let mut keys = Vec::new();
        let folder = cwd
            .as_deref()
            .map(Path::new)
            .filter(|cwd| cwd.starts_with(&self.project.root));
        if let (Some(own), Some(folder)) = (plugins::own(label.as_deref()), folder) {
            if own.binds_folder {
                keys.push(workspace(own.integration, folder));
            } else if self.project.git_dir.is_none() {
                // With no checkout around it, the other plugins bind the folder too.
                let real = dunce::canonicalize(folder).ok();
                keys.extend(real.map(|folder| workspace(own.integration, &folder)));
            }
        }
        for checkout in self.checkouts() {
            let plugins = plugins::in_order(label.as_deref());
            keys.extend(plugins.map(|plugin| workspace(plugin.integration, &checkout)));
        }
        keys.push(self.own_key());
        keys.dedup();
        keys
    }

    fn own_key(&self) -> Value {
        key("tenter", "repository", &hash(&self.repository()))
    }

    fn repository(&self) -> PathBuf {
        dunce::simplified(&self.project.repository()).into()
    }

    /// The top of this checkout and, for a linked worktree, that of the main one.
    fn checkouts(&self) -> Vec<PathBuf> {
        let root = self.project.root.as_path();
        let is_top =
            |folder: &&Path| self.project.git_dir.is_some() && folder.join(".git").exists();
        let top = root.ancestors().find(is_top).unwrap_or(root);
        let mut checkouts = vec![dunce::canonicalize(top).unwrap_or_else(|_| top.into())];
        if self.project.linked_worktree {
            checkouts.extend(main_checkout(&self.repository()).map(PathBuf::from));
        }
        checkouts
    }

    fn cache_key(&self) -> u64 {
        stable_hash(&[
            &self.client.config.server.to_string(),
            self.client.config.scope.as_deref().unwrap_or_default(),
            &self.project.root.to_string_lossy(),
            self.caller.label.as_deref().unwrap_or_default(),
        ])
    }

    fn cached(&self) -> Option<String> {
        let session = self.world.session_state(&self.caller.session).ok()?;
        let cached: Cached = session.load(CACHE).ok()??;
        let age = self.world.env.now().as_secs().abs_diff(cached.at);
        (cached.key == self.cache_key() && age < CACHED_FOR.as_secs()).then_some(cached.scope)
    }

    fn cache(&self, scope: &str) {
        let cached = Cached {
            key: self.cache_key(),
            scope: scope.into(),
            at: self.world.env.now().as_secs(),
        };
        // Without it, the next prompt only asks again.
        let _ = (self.world.session_state(&self.caller.session))
            .and_then(|session| session.save(CACHE, &cached, Durability::Cached));
    }
}

fn main_checkout(repository: &Path) -> Option<&Path> {
    repository.parent().filter(|_| repository.ends_with(".git"))
}

fn checked(Found { scope_id }: Found) -> Result<String, Fault> {
    let is_id = !scope_id.trim().is_empty() && scope_id.len() <= LONGEST_ID;
    is_id.then_some(scope_id).ok_or(Fault::Malformed)
}

fn hash(path: &Path) -> String {
    sha256_hex(path.as_os_str().as_encoded_bytes())
}

fn workspace(integration: &str, folder: &Path) -> Value {
    key(integration, "workspace", &hash(folder))
}

fn key(integration: &str, kind: &str, id: &str) -> Value {
    json!({ "integration": integration, "kind": kind, "external_id": id })
}
