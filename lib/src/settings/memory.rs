//! The `[memory]` table.

use serde::Deserialize;

use super::Section;

const CAPTURE_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MemorySettings {
    pub enabled: Option<bool>,
    pub server: Option<String>,
    pub allow_http: Option<bool>,
    pub scope: Option<String>,
    pub capture: Option<bool>,
    pub flush: Option<bool>,
    pub deadline_ms: Option<u32>,
    pub recall_bytes: Option<usize>,
    capture_bytes: Option<usize>,
}

impl MemorySettings {
    /// The longest prompt that is captured.
    pub(crate) fn capture_bytes(&self) -> usize {
        self.capture_bytes.unwrap_or(CAPTURE_BYTES)
    }

    /// Each switch sends more when it is on: its name, its value and its default.
    fn switches(&self) -> [(&'static str, Option<bool>, bool); 4] {
        [
            ("enabled", self.enabled, true),
            ("allow_http", self.allow_http, false),
            ("capture", self.capture, true),
            ("flush", self.flush, false),
        ]
    }
}

impl Section for MemorySettings {
    fn needing_trust(&self, user: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, ours, theirs) in [
            ("server", &self.server, &user.server),
            ("scope", &self.scope, &user.scope),
        ] {
            if let Some(value) = ours.as_ref().filter(|_| ours != theirs) {
                lines.push(format!("memory.{name} = {value:?}"));
            }
        }
        for ((name, ours, default), (_, theirs, _)) in
            self.switches().into_iter().zip(user.switches())
        {
            if ours == Some(true) && !theirs.unwrap_or(default) {
                lines.push(format!("memory.{name} = true"));
            }
        }
        if let Some(bytes) = self.capture_bytes
            && bytes > user.capture_bytes()
        {
            lines.push(format!("memory.capture_bytes = {bytes}"));
        }
        lines
    }

    fn with_project(self, project: Self, trusted: bool) -> Self {
        let switch = |user: Option<bool>, project: Option<bool>| {
            project.filter(|&on| trusted || !on).or(user)
        };
        let most_captured = self.capture_bytes();
        Self {
            enabled: switch(self.enabled, project.enabled),
            server: project.server.filter(|_| trusted).or(self.server),
            allow_http: switch(self.allow_http, project.allow_http),
            scope: project.scope.filter(|_| trusted).or(self.scope),
            capture: switch(self.capture, project.capture),
            flush: switch(self.flush, project.flush),
            deadline_ms: project.deadline_ms.or(self.deadline_ms),
            recall_bytes: project.recall_bytes.or(self.recall_bytes),
            capture_bytes: project
                .capture_bytes
                .filter(|&bytes| trusted || bytes <= most_captured)
                .or(self.capture_bytes),
        }
    }
}
