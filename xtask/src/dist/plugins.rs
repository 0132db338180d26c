//! What hosts install by themselves: plugins, in a marketplace that Claude Code, Codex and Copilot
//! each read, and a Gemini extension for each platform. A session's start installs the release's
//! archive into the Tenter home.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use tenter_lib::event::EventKind;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::{Hook, Portable, Wiring};
use tenter_lib::text::{powershell_quoted, shell_quoted};

use super::archive::{self, File, Files};
use super::npm;
use super::release::{CHECKSUMS, Release};
use crate::target::{Os, Target};

pub const MARKETPLACE: &str = "marketplace";
const EXTENSIONS: &str = "gemini";
/// Each host, its manifest in the plugin, and the marketplace's.
const HOSTS: [(&str, &str, &str); 3] = [
    (
        "claude",
        ".claude-plugin/plugin.json",
        ".claude-plugin/marketplace.json",
    ),
    (
        "codex",
        ".codex-plugin/plugin.json",
        ".agents/plugins/marketplace.json",
    ),
    (
        "copilot",
        ".github/plugin/plugin.json",
        ".github/plugin/marketplace.json",
    ),
];

/// Codex reads and hashes all of a plugin before each hook, so its plugin carries no archive.
fn folder_of(host: &str) -> &'static str {
    match host {
        "codex" => "./plugins/tenter-codex",
        _ => "./plugins/tenter",
    }
}

/// The name is the one by which Gemini picks a release's file for the machine.
pub fn extension_archive(release: &Release, target: Target) -> PathBuf {
    let (os, cpu) = npm::platform(target);
    let ending = if target.os == Os::Windows {
        "zip"
    } else {
        "tar.gz"
    };
    let name = format!("{os}.{cpu}.tenter.{ending}");
    release.folder.join(EXTENSIONS).join(name)
}

pub fn write(release: &Release) -> Result<()> {
    let marketplace = release.clear(MARKETPLACE)?;
    // Git for Windows would give the scripts CRLF.
    File::plain("* -text\n").write(&marketplace.join(".gitattributes"))?;
    for (host, manifest_file, marketplace_file) in HOSTS {
        let carried = release.targets().filter(|_| host != "codex");
        let mut plugin = installer(release, carried)?;
        // Not `hooks/hooks.json`, which each of them would read as its own.
        let hooks_file = format!("hooks/{host}.json");
        let mut manifest = manifest(release);
        manifest["hooks"] = format!("./{hooks_file}").into();
        plugin.insert(manifest_file.into(), json_file(&manifest));
        plugin.insert(hooks_file, json_file(&hooks(host)));
        archive::extract(&plugin, &marketplace.join(folder_of(host)))?;
        json_file(&listing(release, host)).write(&marketplace.join(marketplace_file))?;
    }

    let extensions = release.clear(EXTENSIONS)?;
    for target in release.targets() {
        let mut files = installer(release, [target])?;
        files.insert(
            "gemini-extension.json".into(),
            json_file(&manifest(release)),
        );
        files.insert("hooks/hooks.json".into(), json_file(&hooks("gemini")));
        let (os, cpu) = npm::platform(target);
        archive::extract(&files, &extensions.join(format!("{os}.{cpu}")))?;
        fs::write(
            extension_archive(release, target),
            archive::pack(target.os, "", &files)?,
        )?;
    }
    Ok(())
}

/// These targets' archives, and the scripts that install the one for the machine.
fn installer(release: &Release, targets: impl IntoIterator<Item = Target>) -> Result<Files> {
    let mut files = Files::new();
    let archives = targets.into_iter().map(|it| release.archive_name(it));
    for name in archives.chain([CHECKSUMS, "install.sh", "install.ps1"].map(String::from)) {
        let bytes = fs::read(release.folder.join(&name))?;
        files.insert(name, File::plain(bytes));
    }
    let folder = release.folder.display().to_string();
    let source = release.address().unwrap_or(folder);
    for (name, script, source) in [
        (
            "setup.sh",
            include_str!("../../../dist/plugin/setup.sh"),
            shell_quoted(&source),
        ),
        (
            "setup.ps1",
            include_str!("../../../dist/plugin/setup.ps1"),
            powershell_quoted(&source),
        ),
    ] {
        let script = script
            .replace("@VERSION@", &release.version)
            .replace("'@SOURCE@'", &source);
        files.insert(name.into(), File::plain(script));
    }
    Ok(files)
}

fn manifest(release: &Release) -> Value {
    let mut manifest = json!({
        "name": "tenter",
        "version": release.version,
        "description": release.description,
        "author": { "name": "Tenter" },
        "license": release.license,
    });
    if let Some(url) = &release.repository {
        manifest["repository"] = json!(url);
    }
    manifest
}

fn listing(release: &Release, host: &str) -> Value {
    if host == "codex" {
        let plugin = json!({
            "name": "tenter",
            "source": { "source": "local", "path": folder_of(host) },
            "policy": { "installation": "AVAILABLE", "authentication": "ON_INSTALL" },
            "category": "Productivity",
        });
        return json!({ "name": "tenter", "plugins": [plugin] });
    }
    json!({
        "name": "tenter",
        "owner": { "name": "Tenter" },
        "metadata": { "description": release.description },
        "plugins": [{ "name": "tenter", "source": folder_of(host), "description": release.description }],
    })
}

pub fn hooks(host: &str) -> Value {
    let wiring = WIRINGS.into_iter().find(|it| it.host.name == host);
    let wiring = wiring.expect("Tenter knows the host");
    let json = wiring.json().expect("the host takes entries");
    json.document(|hook| entry(wiring, hook, json.portable))
}

type Fields = Vec<(&'static str, Value)>;

fn entry(wiring: &Wiring, hook: &Hook, portable: fn(&Portable) -> Fields) -> Fields {
    let host = wiring.host;
    let root = match host.name {
        "claude" => "CLAUDE_PLUGIN_ROOT",
        _ => "PLUGIN_ROOT",
    };
    let call = Portable::of_plugin(host, hook, root);
    let mut fields = portable(&call);
    match host.name {
        // With no shell, through the link that the setup script makes.
        "claude" if hook.kind != EventKind::SessionStart => {
            let program = format!("${{CLAUDE_PLUGIN_DATA}}/bin/{}", hook.kind.name());
            fields.retain(|(key, _)| *key != "command");
            fields.extend([
                ("command", program.into()),
                ("args", json!(call.call().arguments())),
            ]);
        }
        "gemini" => fields.push(("env", json!({ root: "${extensionPath}" }))),
        _ => {}
    }
    fields
}

fn json_file(value: &Value) -> File {
    File::plain(format!("{value:#}\n"))
}
