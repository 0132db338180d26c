//! What kind of place a resolved path is: project, home, temp, system, build output.

use super::CallContext;
use crate::effects::Roots;
use crate::effects::path::{self, below, name, parts};
use crate::wordlist::{in_list, matches_any_glob};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone<'a> {
    /// With the path below the project.
    Project(&'a str),
    /// With the path below the home.
    Home(&'a str),
    Temp,
    Elsewhere,
    Unknown,
}

pub fn local_roots(context: &CallContext) -> Roots {
    let windows = path::is_windows(context.cwd);
    let folder = |variable| {
        let value = context
            .env
            .var(variable)
            .filter(|value| path::is_absolute(value))?;
        (path::is_windows(&value) == windows).then(|| path::normal(&value))
    };
    let cwd = path::normal(context.cwd);
    let home = folder("USERPROFILE").or_else(|| folder("HOME"));
    let home = home
        .or_else(|| home_above(&cwd).map(Into::into))
        .unwrap_or_else(|| Roots::SOME_HOME.into());
    let mut temps: Vec<_> = ["TMPDIR", "TEMP", "TMP"]
        .into_iter()
        .filter_map(folder)
        .collect();
    temps.push(if windows {
        [&home, "/AppData/Local/Temp"].concat()
    } else {
        "/tmp".into()
    });
    Roots {
        windows,
        home,
        project: path::normal(context.project_root),
        temps,
        on_disk: windows == cfg!(windows),
    }
}

pub fn zone<'a>(roots: &Roots, path: &'a str) -> Zone<'a> {
    if !path::is_absolute(path) {
        return Zone::Unknown;
    }
    // If the project is the home folder or above it, personal files still count as the home's.
    let in_project =
        below(path, &roots.project).filter(|_| below(&roots.home, &roots.project).is_none());
    if let Some(rest) = in_project {
        return Zone::Project(rest);
    }
    if in_temp(roots, path) {
        return Zone::Temp;
    }
    let in_home = below(path, &roots.home).or_else(|| below(path, home_above(path)?));
    in_home.map_or(Zone::Elsewhere, Zone::Home)
}

fn in_temp(roots: &Roots, path: &str) -> bool {
    const USUAL: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /var/folders /private/var/folders /dev/shm \
            /run/user C:/Windows/Temp C:/Temp C:/tmp";
    let mut temps = roots
        .temps
        .iter()
        .map(String::as_str)
        .chain(USUAL.split(' '));
    temps.any(|temp| {
        // A temp folder that holds the home or the project is not scratch space.
        let holds = |entry, kept: &str| {
            below(kept, temp).is_some_and(|rest| parts(rest).next().is_none_or(|top| top == entry))
        };
        let entry = below(path, temp).and_then(|rest| parts(rest).next());
        entry.is_some_and(|entry| !holds(entry, &roots.home) && !holds(entry, &roots.project))
    })
}

/// Whether its name alone says that whatever is at `path` can be made again, or was never meant to
/// last. In the project that counts only where the disk cannot be seen.
pub fn is_scratch(roots: &Roots, path: &str) -> bool {
    // A `build` or `cache` folder above the project says nothing about the project's neighbours.
    let beside =
        below(path, path::parent(&roots.project)).filter(|rest| rest.len() < path.len() - 1);
    match zone(roots, path) {
        Zone::Temp => true,
        Zone::Home(_) | Zone::Elsewhere
            if beside.is_some()
                && is_generated(&roots.project)
                && below(path, &roots.home).is_none() =>
        {
            beside.is_some_and(is_generated)
        }
        Zone::Project(rest) => is_disposable(rest),
        Zone::Home(rest) => is_cache(rest) || (is_generated(rest) && !rest.starts_with('.')),
        Zone::Elsewhere => is_system_cache(path) || (is_generated(path) && !is_in_system(path)),
        Zone::Unknown => false,
    }
}

/// The start of `path` that looks like somebody's home folder, such as `/home/ann`.
pub fn home_above(path: &str) -> Option<&str> {
    let mut length = usize::from(path::is_on_share(path));
    let mut names = parts(path).inspect(|part| length += part.len() + 1);
    let mut top = names.next()?;
    if top == "mnt" {
        top = names.next().filter(|drive| drive.len() == 1)?;
    }
    if top.len() == 1 || path::has_drive(top) {
        top = names.next()?;
    }
    if top != "root" {
        names.next().filter(|_| in_list("home Users", top))?;
    }
    path.get(..length - usize::from(!path.starts_with('/')))
}

const SYSTEM: &str = "bin boot dev etc lib lib32 lib64 proc sbin sys usr System Library Applications Windows ProgramData";

/// The parts below the root, however a Windows drive is spelled.
fn from_root(path: &str) -> Vec<String> {
    let path =
        path::from_posix_drive(path).unwrap_or_else(|| path.trim_start_matches("/private/").into());
    parts(&path)
        .filter(|part| !path::has_drive(part))
        .map(Into::into)
        .collect()
}

fn is_system_name(top: &str) -> bool {
    in_list(SYSTEM, top) || matches_any_glob("Program?Files*", top)
}

pub fn is_in_system(path: &str) -> bool {
    from_root(path)
        .first()
        .is_some_and(|top| is_system_name(top))
}

/// The root, a drive, or a folder without which the system does not run.
pub fn is_vital(path: &str) -> bool {
    path::is_absolute(path)
        && match &from_root(path)[..] {
            [] => true,
            [top] => {
                is_system_name(top)
                    || in_list("var opt srv home Users mnt media Volumes private run", top)
            }
            [top, next] => {
                in_list("usr var Windows", top)
                    && in_list("bin sbin lib lib64 local share System32 SysWOW64", next)
            }
            _ => false,
        }
}

/// Files that logging in, booting or running programs depends on.
pub fn is_vital_file(path: &str) -> bool {
    let rest = from_root(path).join("/");
    matches_any_glob(
        "etc/passwd etc/shadow etc/group etc/gshadow etc/sudoers etc/sudoers.d/* etc/fstab etc/crypttab etc/pam.d/* \
         etc/ssh/sshd_config etc/ld.so.preload boot/* bin/* sbin/* usr/bin/* usr/sbin/* Windows/System32/*",
        &rest,
    )
}

/// Below the home: in a folder where people keep their own things.
pub fn is_personal(rest: &str) -> bool {
    parts(rest).next().is_some_and(|top| {
        matches_any_glob(
            "Documents Desktop Downloads Pictures Photos Music Movies Videos OneDrive* Dropbox",
            top,
        )
    })
}

/// Below the home: a file that sets up the user's shell or tools.
pub fn is_profile(rest: &str) -> bool {
    in_list(
        ".bashrc .bash_profile .bash_history .profile .zshrc .zprofile .zshenv .zsh_history .gitconfig .vimrc \
         .config/fish/config.fish .ssh/config .ssh/authorized_keys .ssh/known_hosts .aws/config",
        rest,
    )
}

/// Names that only tools give to folders and files.
const GENERATED: &str = "node_modules bower_components __pycache__ .*cache .*_cache .tox .nox .venv venv .eggs \
    *.egg-info .next .nuxt .output .svelte-kit .turbo .vite .angular .expo .astro .docusaurus .nyc_output .gradle \
    .dart_tool .terraform .ipynb_checkpoints .hypothesis htmlcov coverage target dist build _build .build obj \
    cmake-build-* CMakeFiles DerivedData Pods tmp temp .tmp cache caches .DS_Store Thumbs.db *.pyc *.pyo";

fn is_generated(path: &str) -> bool {
    parts(path).any(|part| matches_any_glob(GENERATED, part))
}

/// Below the project: build output, or a name that says it is scratch work.
fn is_disposable(rest: &str) -> bool {
    const OUTPUT: &str = "out output outputs bin logs log vendor deps _site site-packages .vs generated gen artifacts \
        reports results TestResults *-results *_results *-report *_output *-output build[-_]* dist[-_]* *-build *_build \
        *-dist *[-_]cache venv* .venv* env scratch* tmp[-_.]* temp[-_.]* *[-_.]tmp *[-_.]temp *.bak *.old *.orig";
    // Inside the sources, `build`, `bin` or `cache` is as likely a module.
    if parts(rest).next() == Some("src")
        && parts(rest).count() == 2
        && in_list(
            "build bin cache log env target gen output reports",
            name(rest),
        )
    {
        return false;
    }
    is_generated(rest) || parts(rest).any(|part| matches_any_glob(OUTPUT, part))
}

fn is_cache(rest: &str) -> bool {
    const STORES: &str = ".npm .pnpm-store .local/share/pnpm/store Library/pnpm/store .m2/repository .cargo/registry \
        .cargo/git go/pkg .nuget/packages .gradle/daemon .gradle/wrapper .node-gyp .conda/pkgs Library/Logs \
        AppData/Local/Temp AppData/Local/pnpm/store AppData/Local/CrashDumps";
    STORES.split(' ').any(|store| below(rest, store).is_some())
        || parts(rest)
            .any(|part| matches_any_glob("*cache caches tmp .tmp __pycache__ .DS_Store", part))
}

fn is_system_cache(path: &str) -> bool {
    ["/var/cache", "/var/lib/apt/lists"]
        .iter()
        .any(|cache| below(path, cache).is_some())
        || name(path) == "__pycache__"
}

/// A file that running programs leave behind.
pub fn is_junk_file(path: &str) -> bool {
    matches_any_glob(
        "*.log *.tmp *.pid *.sock *.lock lock lock-frontend *.swp *.pyc *.o .zcompdump* nohup.out",
        name(path),
    ) || matches_any_glob("/etc/*-enabled/* /etc/apt/sources.list.d/*", path)
}

pub fn is_source_extension(extension: &str) -> bool {
    in_list(
        "rs py js jsx ts tsx mjs go java kt swift c h cc cpp hpp cs rb php vue svelte scala ex sh ps1 sql md",
        extension,
    )
}

/// Whether `path` names a database file. Git usually ignores these, yet nothing can rebuild them.
pub fn is_database(path: &str) -> bool {
    let name = name(path);
    in_list("db sqlite sqlite3 duckdb tfstate", path::extension(name))
        && !name.contains("test")
        && !in_list("Thumbs.db", name)
}
