//! `cargo xtask publish`: turns the six archives in `target/dist` into a release.
//! It skips what is out already, so a run that failed midway can be repeated.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::release::Release;
use super::{cloud, inspect, manifests, npm, plugins, write_packages};
use crate::process::{Run, command};
use crate::target::Target;

#[derive(clap::Args)]
pub struct Args {
    /// The tag to release, which must name the version
    tag: String,
    /// Check the archives and write the packages, but upload nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let release = Release::of_workspace()?;
    check(&release, &args.tag)?;
    write_packages(&release)?;
    if args.dry_run {
        println!("{} is ready to publish", args.tag);
        return Ok(());
    }
    let view = command("gh").args(["release", "view", &args.tag]).read();
    if view.is_ok() {
        println!("{} is released already", args.tag);
    } else {
        command("gh")
            .args(["release", "create", &args.tag])
            .args(["--verify-tag", "--generate-notes"])
            .args(is_prerelease(&release).then_some("--prerelease"))
            .args(Target::ALL.map(|target| release.archive(target)))
            .args(Target::ALL.map(|target| plugins::extension_archive(&release, target)))
            .args(manifests::NAMES.map(|name| release.folder.join(name)))
            .args(cloud::NAMES.map(|name| release.folder.join(cloud::FOLDER).join(name)))
            .run()?;
    }
    let latest = ["release", "view", "--json=tagName", "--jq=.tagName"];
    if command("gh")
        .args(latest)
        .read()
        .is_ok_and(|tag| tag == args.tag)
    {
        publish_marketplace(&release)?;
    }
    // GitHub sets it in a job that may prove to a registry who it is.
    if std::env::var_os("ACTIONS_ID_TOKEN_REQUEST_URL").is_some() {
        publish_to_npm(&release)
    } else {
        println!("this is no trusted publisher, so the npm packages were not published");
        Ok(())
    }
}

fn is_prerelease(release: &Release) -> bool {
    release.version.contains('-')
}

/// Hosts clone a marketplace. Its branch has one commit, so that no earlier archives come along.
fn publish_marketplace(release: &Release) -> Result<()> {
    let git_dir = tempfile::tempdir()?;
    let git = |arguments: &[&str]| {
        command("git")
            .args(["-c", "credential.helper=!gh auth git-credential"])
            .args(["-c", "user.name=Tenter", "-c", "user.email="])
            .args(arguments)
            .current_dir(release.folder.join(plugins::MARKETPLACE))
            .env("GIT_DIR", git_dir.path())
            .env("GIT_WORK_TREE", ".")
            .run()
    };
    let repository = release.repository.as_deref().unwrap_or_default();
    git(&["init", "--quiet"])?;
    git(&["add", "--all", "--force"])?;
    git(&[
        "commit",
        "--quiet",
        "--message",
        &format!("Tenter {}", release.version),
    ])?;
    git(&["push", "--force", repository, "HEAD:refs/heads/plugins"])
}

fn check(release: &Release, tag: &str) -> Result<()> {
    let version = &release.version;
    ensure!(
        tag == format!("v{version}"),
        "the tag is {tag}, but the version is {version}"
    );
    ensure!(
        release.repository.is_some(),
        "there is no release address: set `repository` in bins/Cargo.toml"
    );
    for target in Target::ALL {
        let path = release.archive(target);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        inspect::archive(target, &bytes, false).with_context(|| match target.os {
            crate::target::Os::Windows => format!("{target} (a release needs Microsoft's own SDK)"),
            _ => target.to_string(),
        })?;
    }
    Ok(())
}

/// The launcher goes last, so that it never names a package that is not there.
fn publish_to_npm(release: &Release) -> Result<()> {
    let platforms = Target::ALL.into_iter().map(npm::package);
    for package in platforms.chain([npm::LAUNCHER.to_owned()]) {
        let version = format!("{package}@{}", release.version);
        let listed = command("npm").args(["view", &version, "version"]).read();
        if listed.is_ok_and(|listed| listed == release.version) {
            println!("{version} is published already");
            continue;
        }
        let folder = npm::folder(release, &package);
        command("npm")
            .args(["publish", "--access=public"])
            .args(is_prerelease(release).then_some("--tag=next"))
            .current_dir(folder)
            .run()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check;
    use crate::dist::release::sample;

    #[test]
    fn a_release_needs_its_tag_an_address_and_every_archive() {
        let said = |repository, tag| check(&sample(repository), tag).unwrap_err().to_string();
        assert_eq!(
            said(None, "v1.2"),
            "the tag is v1.2, but the version is 1.2.3"
        );
        assert!(said(None, "v1.2.3").contains("set `repository`"));
        assert!(said(Some("https://example.com/t"), "v1.2.3").contains("linux-musl.tar.gz"));
    }
}
