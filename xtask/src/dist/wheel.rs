//! A wheel for each platform. It puts only a launcher of `tenter` on PATH.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use super::archive::{self, File, Files};
use super::release::Release;
use crate::target::{Arch, Os, Target};

pub fn path(release: &Release, target: Target) -> PathBuf {
    let (version, tags) = (version(&release.version), tags(target).join("."));
    let name = format!("tenter-{version}-py3-none-{tags}.whl");
    release.folder.join("wheels").join(name)
}

/// As Python spells it: `1.0.0-rc.1` is `1.0.0rc1`.
fn version(semantic: &str) -> String {
    let (release, prerelease) = semantic.split_once('-').unwrap_or((semantic, ""));
    let prerelease = prerelease.replace("alpha", "a").replace("beta", "b");
    release.to_owned() + &prerelease.replace('.', "")
}

/// A static executable suits either C library.
fn tags(target: Target) -> Vec<String> {
    let arch = target.arch.name();
    match (target.os, target.arch) {
        (Os::Linux, _) => ["manylinux_2_17", "musllinux_1_1"]
            .map(|system| format!("{system}_{arch}"))
            .into(),
        (Os::Mac, Arch::X86_64) => vec!["macosx_10_12_x86_64".into()],
        (Os::Mac, Arch::Aarch64) => vec!["macosx_11_0_arm64".into()],
        (Os::Windows, Arch::X86_64) => vec!["win_amd64".into()],
        (Os::Windows, Arch::Aarch64) => vec!["win_arm64".into()],
    }
}

pub fn write(release: &Release) -> Result<()> {
    release.clear("wheels")?;
    for target in release.targets() {
        let files = contents(release, target, release.files(target)?);
        File::plain(archive::zip("", &files)?).write(&path(release, target))?;
    }
    Ok(())
}

fn contents(release: &Release, target: Target, archive: Files) -> Files {
    let version = version(&release.version);
    let info = format!("tenter-{version}.dist-info");
    let mut metadata = format!(
        "Metadata-Version: 2.4\nName: tenter\nVersion: {version}\nSummary: {}\n\
         License-Expression: {}\nRequires-Python: >=3.8\nDescription-Content-Type: text/markdown\n",
        release.description, release.license
    );
    metadata.extend((release.repository.iter()).map(|url| format!("Project-URL: Source, {url}\n")));
    let (mut files, mut readme) = (Files::new(), String::new());
    for (name, file) in archive {
        if file.executable {
            files.insert(format!("tenter/bin/{name}"), file);
        } else if name.starts_with("LICENSE") {
            let _ = writeln!(metadata, "License-File: {name}");
            files.insert(format!("{info}/licenses/{name}"), file);
        } else if name == "README.md" {
            readme = String::from_utf8_lossy(&file.bytes).into();
        }
    }
    let mut wheel = "Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\n".to_owned();
    for tag in tags(target) {
        let _ = writeln!(wheel, "Tag: py3-none-{tag}");
    }
    let texts = [
        ("tenter/__init__.py".into(), String::new()),
        (
            "tenter/__main__.py".into(),
            include_str!("../../../dist/wheel/__main__.py").into(),
        ),
        (format!("{info}/METADATA"), format!("{metadata}\n{readme}")),
        (format!("{info}/WHEEL"), wheel),
        (
            format!("{info}/entry_points.txt"),
            "[console_scripts]\ntenter = tenter.__main__:main\n".into(),
        ),
    ];
    files.extend(texts.map(|(name, text)| (name, File::plain(text))));
    let mut record = String::new();
    for (name, File { bytes, .. }) in &files {
        let digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(bytes));
        let _ = writeln!(record, "{name},sha256={digest},{}", bytes.len());
    }
    let _ = writeln!(record, "{info}/RECORD,,");
    files.insert(format!("{info}/RECORD"), File::plain(record));
    files
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prerelease_is_spelled_as_python_does() {
        let spelled = ["1.2.3", "1.0.0-rc.1", "2.0.0-beta.3"].map(super::version);
        assert_eq!(spelled, ["1.2.3", "1.0.0rc1", "2.0.0b3"]);
    }
}
