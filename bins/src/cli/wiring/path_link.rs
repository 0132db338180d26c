//! Makes `tenter`, and none of the hooks' plain names, reachable on PATH.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tenter_lib::environment::Environment;
use tenter_lib::files;
use tenter_lib::text::{powershell_quoted, shell_quoted};
use tenter_lib::world::World;

use super::executables::{file_in, installed_dir, is_runnable};

/// Under the user's home, in order of preference.
const FOLDERS: [&str; 3] = [".local/bin", "bin", ".cargo/bin"];
/// On Windows a link needs a privilege that most users lack, so a script stands in.
const LINK_NAME: &str = if cfg!(windows) {
    "tenter.cmd"
} else {
    "tenter"
};

fn path_folders(env: &Environment) -> Vec<PathBuf> {
    std::env::split_paths(&env.var("PATH").unwrap_or_default()).collect()
}

pub fn find_on_path(env: &Environment, program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) {
        &[".exe", ".cmd"]
    } else {
        &[""]
    };
    // A folder that `npx` puts on PATH for one run does not make a program reachable.
    let lasting = path_folders(env)
        .into_iter()
        .filter(|folder| !folder.ends_with("node_modules/.bin"));
    lasting
        .flat_map(|folder| {
            endings
                .iter()
                .map(move |ending| folder.join(format!("{program}{ending}")))
        })
        .find(|file| is_runnable(file))
}

fn candidates(env: &Environment) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = env
        .user_home()
        .iter()
        .flat_map(|home| FOLDERS.map(|name| home.join(name)))
        .collect();
    let apps = env.var("LOCALAPPDATA").filter(|_| cfg!(windows));
    folders.extend(apps.map(|data| Path::new(&data).join(r"Microsoft\WindowsApps")));
    folders
}

/// Says what was done, or what the user can do; nothing if `tenter` is reachable already.
pub fn ensure(world: &World) -> Result<Option<String>> {
    if find_on_path(&world.env, "tenter").is_some() {
        return Ok(None);
    }
    let program = file_in(&installed_dir(world)?, "tenter");
    let on_path = path_folders(&world.env);
    for folder in candidates(&world.env)
        .into_iter()
        .filter(|folder| on_path.contains(folder))
    {
        let link = folder.join(LINK_NAME);
        if fs::create_dir_all(&folder)
            .and_then(|()| make_link(&program, &link))
            .is_ok()
        {
            return Ok(Some(format!("Linked {}.", link.display())));
        }
    }
    let program = program.to_string_lossy();
    let command = if cfg!(windows) {
        format!(
            "Set-Alias tenter {}   # in your PowerShell profile",
            powershell_quoted(&program)
        )
    } else {
        format!(
            "export PATH=\"$HOME/.local/bin:$PATH\"   # also in your shell's profile\n  mkdir -p ~/.local/bin && ln -s {} ~/.local/bin/tenter",
            shell_quoted(&program)
        )
    };
    Ok(Some(format!(
        "No user folder is on your PATH. To run `tenter` by name:\n  {command}"
    )))
}

/// Removes the links that [`ensure`] made, and nothing else. Gives their paths.
pub fn remove(world: &World) -> Result<Vec<PathBuf>> {
    let mut removed = Vec::new();
    let program = file_in(&installed_dir(world)?, "tenter");
    for link in candidates(&world.env)
        .into_iter()
        .map(|folder| folder.join(LINK_NAME))
    {
        let is_script =
            || files::read_text(&link, 4096).ok().flatten() == Some(script(&program, &link));
        if fs::read_link(&link).is_ok_and(|target| target == program) || is_script() {
            fs::remove_file(&link)?;
            removed.push(link);
        }
    }
    Ok(removed)
}

fn make_link(program: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(program, link);
    #[cfg(not(unix))]
    fs::write(link, script(program, link))
}

/// cmd reads a script in the console's code page, so the part of the path that both share,
/// which holds the user's name, is left to `%~dp0`.
fn script(program: &Path, link: &Path) -> String {
    let mut folders = link.ancestors().skip(1).enumerate();
    let shared =
        folders.find_map(|(depth, folder)| Some((depth, program.strip_prefix(folder).ok()?)));
    let (start, rest) = shared.map_or((String::new(), program), |(depth, rest)| {
        (format!("%~dp0{}", r"..\".repeat(depth)), rest)
    });
    format!(
        "@\"{start}{}\" %*\r\n",
        rest.to_string_lossy().replace('%', "%%")
    )
}
