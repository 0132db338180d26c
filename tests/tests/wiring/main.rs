//! `tenter install`, `uninstall`, `status`, `smoke`, `scan` and `demo`.

mod checks;
mod every_host;
mod install;
mod legacy;
mod messages;
#[cfg(unix)]
mod team;
mod users_files;

use tenter_tests::Sandbox;

const CLAUDE: &str = "~/.claude/settings.json";
const CODEX: &str = "~/.codex/hooks.json";
const HOSTS: [(&str, &str); 2] = [("claude", CLAUDE), ("codex", CODEX)];

fn installed(host: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["install", "--host", host]).succeeded();
    sandbox
}

fn json(sandbox: &Sandbox, file: &str) -> serde_json::Value {
    serde_json::from_str(&sandbox.read(file)).unwrap()
}
