//! The text files of a release: checksums, installers, and the Homebrew and Scoop manifests.

use std::fmt::Write;

use anyhow::Result;
use serde_json::{Map, json};

use super::archive::{self, File, Files};
use super::release::{CHECKSUMS, Release};
use crate::target::{Arch, Os, Target};

pub type Sums = [(Target, String)];

pub const NAMES: [&str; 5] = [
    CHECKSUMS,
    "install.sh",
    "install.ps1",
    "tenter.rb",
    "tenter.json",
];

pub fn write(release: &Release, sums: &Sums) -> Result<()> {
    let installer = |text| Some(File::executable(with_address(text, release)));
    let contents = [
        Some(File::plain(checksums(release, sums))),
        installer(include_str!("../../../dist/install.sh")),
        installer(include_str!("../../../dist/install.ps1")),
        homebrew(release, sums).map(File::plain),
        scoop(release, sums).map(File::plain),
    ];
    let named = NAMES.into_iter().zip(contents);
    let files: Files = named
        .filter_map(|(name, file)| Some((name.into(), file?)))
        .collect();
    archive::extract(&files, &release.folder)
}

fn checksums(release: &Release, sums: &Sums) -> String {
    sums.iter().fold(String::new(), |mut text, (target, sum)| {
        let _ = writeln!(text, "{sum}  {}", release.archive_name(*target));
        text
    })
}

/// Fills in the installer's empty default.
fn with_address(installer: &str, release: &Release) -> String {
    let address = release.address().unwrap_or_default();
    installer.replace(
        "'' # the release address",
        &format!("'{address}' # the release address"),
    )
}

/// Where the archives are published, or their local folder while there is no address.
pub fn address(release: &Release) -> String {
    release.address().unwrap_or_else(|| local_url(release))
}

fn url(release: &Release, target: Target) -> String {
    format!("{}/{}", address(release), release.archive_name(target))
}

fn local_url(release: &Release) -> String {
    let path = release.folder.to_string_lossy().replace('\\', "/");
    let bytes = path.trim_start_matches('/').bytes();
    bytes.fold("file:///".to_owned(), |mut url, byte| {
        if byte.is_ascii_alphanumeric() || b"/:.-_".contains(&byte) {
            url.push(byte.into());
        } else {
            let _ = write!(url, "%{byte:02X}");
        }
        url
    })
}

fn homebrew(release: &Release, sums: &Sums) -> Option<String> {
    let mut downloads = String::new();
    for (os, system) in [(Os::Mac, "macos"), (Os::Linux, "linux")] {
        let mut blocks = String::new();
        for (target, sum) in sums.iter().filter(|(target, _)| target.os == os) {
            let arch = match target.arch {
                Arch::X86_64 => "intel",
                Arch::Aarch64 => "arm",
            };
            let url = url(release, *target);
            let _ = writeln!(
                blocks,
                "    on_{arch} do\n      url \"{url}\"\n      sha256 \"{sum}\"\n    end"
            );
        }
        if !blocks.is_empty() {
            let _ = write!(downloads, "\n  on_{system} do\n{blocks}  end\n");
        }
    }
    let homepage = release.repository.clone();
    let formula = include_str!("../../../dist/tenter.rb.in")
        .replace("@DESCRIPTION@", &release.description)
        .replace(
            "@HOMEPAGE@",
            &homepage.unwrap_or_else(|| local_url(release)),
        )
        .replace("@VERSION@", &release.version)
        .replace("@DOWNLOADS@\n", &downloads);
    (!downloads.is_empty()).then_some(formula)
}

fn scoop(release: &Release, sums: &Sums) -> Option<String> {
    let mut architectures = Map::new();
    for (target, sum) in sums.iter().filter(|(target, _)| target.os == Os::Windows) {
        let arch = match target.arch {
            Arch::X86_64 => "64bit",
            Arch::Aarch64 => "arm64",
        };
        let download = json!({
            "url": url(release, *target),
            "hash": sum,
            "extract_dir": release.stem(*target),
        });
        architectures.insert(arch.into(), download);
    }
    let manifest = json!({
        "version": release.version,
        "description": release.description,
        "homepage": release.repository.clone().unwrap_or_else(|| local_url(release)),
        "license": release.license.replace(" OR ", "|"),
        "architecture": architectures,
        "bin": "tenter.exe",
        "notes": "Run 'tenter install' now and after each update, to wire this version.",
    });
    (!architectures.is_empty()).then(|| format!("{manifest:#}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dist::release::sample;

    const ADDRESS: &str = "https://example.com/t/releases/download/v1.2.3";

    fn sums() -> Vec<(Target, String)> {
        Target::ALL.map(|it| (it, format!("sum-of-{it}"))).into()
    }

    #[test]
    fn homebrew_pairs_each_archive_with_its_checksum() {
        let formula = homebrew(&sample(Some("https://example.com/t")), &sums()).unwrap();
        let mac = format!(
            "  on_macos do
    on_intel do
      url \"{ADDRESS}/tenter-1.2.3-x86_64-apple-darwin.tar.gz\"
      sha256 \"sum-of-x86_64-apple-darwin\"
    end
    on_arm do
      url \"{ADDRESS}/tenter-1.2.3-aarch64-apple-darwin.tar.gz\"
      sha256 \"sum-of-aarch64-apple-darwin\"
    end
  end

  on_linux do"
        );
        assert!(formula.contains(&mac), "{formula}");
        assert!(!formula.contains('@') && !formula.contains("windows"));
    }

    #[test]
    fn scoop_exposes_only_the_command_line() {
        let text = scoop(&sample(None), &sums()).unwrap();
        let manifest: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(manifest["bin"], "tenter.exe");
        assert_eq!(
            manifest["architecture"]["arm64"],
            json!({
                "url": "file:///some%20folder/dist/tenter-1.2.3-aarch64-pc-windows-msvc.zip",
                "hash": "sum-of-aarch64-pc-windows-msvc",
                "extract_dir": "tenter-1.2.3-aarch64-pc-windows-msvc",
            })
        );
        assert_eq!(scoop(&sample(None), &sums()[..4]), None);
    }

    #[test]
    fn both_installers_take_the_address() {
        let release = sample(Some("https://example.com/t"));
        for installer in [
            include_str!("../../../dist/install.sh"),
            include_str!("../../../dist/install.ps1"),
        ] {
            assert_eq!(
                with_address(installer, &release).matches(ADDRESS).count(),
                1
            );
        }
    }
}
