//! Both install scripts, from each kind of source and from sources that are wrong.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use tenter_tests::{Ran, Sandbox};

use super::{Trial, WIRE, bare, guards, new_user};
use crate::dist::archive;
use crate::dist::release::{CHECKSUMS, sha256};
use crate::target::{Arch, Os, Target};
use crate::tools::{Tool, conda};

pub fn shell(trial: &Trial) -> Result<()> {
    let script = trial.release.folder.join("install.sh");
    let installer = || {
        let mut sh = bare("sh");
        sh.arg(&script);
        sh
    };
    let name = trial.release.archive_name(trial.target);
    each_source(&installer, &name, &trial.archive()?)
}

pub fn powershell(trial: &Trial) -> Result<()> {
    let script = trial.release.folder.join("install.ps1");
    if cfg!(windows) {
        let installer = || {
            let mut powershell = bare("powershell");
            powershell
                .args(["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"])
                .arg(&script);
            let processor = "PROCESSOR_ARCHITECTURE";
            powershell.envs(std::env::var_os(processor).map(|value| (processor, value)));
            powershell
        };
        return each_source(
            &installer,
            &trial.release.archive_name(trial.target),
            &trial.archive()?,
        );
    }
    // PowerShell for Linux cannot start a Windows program, so this zip file holds the Linux ones.
    Tool::Powershell.require()?;
    let windows = Target::new(Arch::X86_64, Os::Windows);
    let mut files = trial.files()?;
    files.insert("tenter.exe".into(), files["tenter"].clone());
    let zip = archive::pack(Os::Windows, &trial.release.stem(windows), &files)?;
    let installer = || {
        let mut pwsh = bare(conda::POWERSHELL.find().unwrap_or_default());
        pwsh.args(["-NoProfile", "-File"])
            .arg(&script)
            .envs(tenter_tests::runner::QUIET_POWERSHELL)
            .env("PROCESSOR_ARCHITECTURE", "AMD64");
        pwsh
    };
    each_source(&installer, &trial.release.archive_name(windows), &zip)
}

fn each_source(installer: &dyn Fn() -> Command, name: &str, archive: &[u8]) -> Result<()> {
    let scratch = tempfile::Builder::new()
        .prefix("a release [1] 发布")
        .tempdir()?;
    let folder = scratch.path().display().to_string();
    let install = |source: &str| -> (Sandbox, Ran) {
        let user = new_user();
        let ran = user.run(user.prepared(installer()).arg(source).args(WIRE), b"");
        (user, ran)
    };
    let works = |source: &str| {
        let (user, ran) = install(source);
        ensure!(ran.code == Some(0), "from {source}: {ran}");
        guards(&user)
    };
    let refuses = |source: &str, cause: &str| {
        let (user, ran) = install(source);
        let is_refused = ran.code == Some(1) && ran.stderr.contains(cause);
        ensure!(is_refused, "no error with {cause:?}: {ran}");
        ensure!(
            !user.path("~/.tenter").exists(),
            "installed despite {cause:?}"
        );
        Ok(())
    };
    let list = |text: String| fs::write(scratch.path().join(CHECKSUMS), text);
    let sum = sha256(archive);
    let address = serve(scratch.path())?;

    fs::write(scratch.path().join(name), archive)?;
    refuses(&folder, CHECKSUMS)?;
    refuses(&address, CHECKSUMS)?;
    list(format!("{sum}  {name}\n"))?;
    works(&folder)?;
    works(&address)?;
    list(format!("\u{feff}{} *{name}\r\n\r\n", sum.to_uppercase()))?;
    works(&format!("{folder}/"))?;
    let older = name.replacen("tenter-", "tenter-0.0.", 1);
    list(format!("{sum}  {older}\n{sum}  {name}\n"))?;
    refuses(&folder, "several")?;
    works(&format!("{folder}/{name}"))?;
    list(format!("{sum}  tenter-1.0.0-some-other-machine.zip\n"))?;
    refuses(&folder, "lists no")?;
    list(format!("{}  {name}\n", sha256(b"other bytes")))?;
    refuses(&address, "checksum")
}

/// Serves a folder on loopback until xtask ends, and gives its address.
pub fn serve(folder: &Path) -> Result<String> {
    let server = tiny_http::Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let address = format!("http://{}", server.server_addr());
    let folder = PathBuf::from(folder);
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let name = Path::new(request.url()).file_name().unwrap_or_default();
            let _ = match fs::File::open(folder.join(name)) {
                Ok(file) => request.respond(tiny_http::Response::from_file(file)),
                Err(_) => request.respond(tiny_http::Response::empty(404)),
            };
        }
    });
    Ok(address)
}
