//! Where an administrator's hook entries go. Users cannot switch these off.

use std::path::PathBuf;

/// A host's file on Linux, macOS and Windows.
pub struct ManagedFile {
    pub host: &'static str,
    linux: &'static str,
    macos: &'static str,
    pub windows: &'static str,
    /// It holds other settings too, so ours are merged into it.
    pub is_shared: bool,
}

pub static FILES: [ManagedFile; 5] = [
    ManagedFile {
        host: "claude",
        linux: "/etc/claude-code/managed-settings.d/tenter.json",
        macos: "/Library/Application Support/ClaudeCode/managed-settings.d/tenter.json",
        windows: r"C:\Program Files\ClaudeCode\managed-settings.d\tenter.json",
        is_shared: false,
    },
    ManagedFile {
        host: "codex",
        linux: "/etc/codex/requirements.toml",
        macos: "/etc/codex/requirements.toml",
        windows: r"C:\ProgramData\OpenAI\Codex\requirements.toml",
        is_shared: true,
    },
    ManagedFile {
        host: "gemini",
        linux: "/etc/gemini-cli/settings.json",
        macos: "/Library/Application Support/GeminiCli/settings.json",
        windows: r"C:\ProgramData\gemini-cli\settings.json",
        is_shared: true,
    },
    ManagedFile {
        host: "copilot",
        linux: "/etc/github-copilot/policy.d/tenter.json",
        macos: "/etc/github-copilot/policy.d/tenter.json",
        windows: r"C:\ProgramData\GitHub\Copilot\policy.d\tenter.json",
        is_shared: false,
    },
    ManagedFile {
        host: "cursor",
        linux: "/etc/cursor/hooks.json",
        macos: "/Library/Application Support/Cursor/hooks.json",
        windows: r"C:\ProgramData\Cursor\hooks.json",
        is_shared: true,
    },
];

impl ManagedFile {
    pub fn here(&self) -> PathBuf {
        if cfg!(windows) {
            self.windows
        } else if cfg!(target_os = "macos") {
            self.macos
        } else {
            self.linux
        }
        .into()
    }
}

pub fn file_of(host: &str) -> Option<PathBuf> {
    let file = FILES.iter().find(|file| file.host == host)?;
    Some(file.here())
}

/// Whether config text holds entries that `tenter install --managed` printed.
pub fn are_in(text: &str) -> bool {
    text.contains("pre-tool-use") && text.contains("--managed")
}
