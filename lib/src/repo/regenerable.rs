//! What tools can make again: build output, dependencies and caches.

use std::path::Path;

/// Folders that only tools make, and that nobody works in.
const TOOLS_FOLDERS: &str = "node_modules bower_components jspm_packages __pycache__ __pypackages__ .cache .*_cache \
    .*-cache .tox .nox .venv .eggs *.egg-info site-packages .next .nuxt .output .svelte-kit .turbo .vite .angular .expo \
    .astro .docusaurus .nyc_output .gradle .dart_tool .terraform .ipynb_checkpoints .hypothesis htmlcov .build \
    .stack-work dist-newstyle elm-stuff .pnpm-store .pixi .direnv .cxx zig-cache zig-out cmake-build-* CMakeFiles \
    DerivedData .vs";

/// Folders that people also keep sources in. They count only where git ignores them.
const OUTPUT_FOLDERS: &str = "target dist build builds _build obj bin out lib-cov coverage vendor deps _deps Pods \
    Carthage venv venv[-_0-9]* .venv* tmp temp .tmp .temp cache caches .*cache *[-_]cache log logs _site gen \
    generated __generated__ Debug Release x64 x86 build[-_.]* dist[-_]* *[-_]build *-dist bazel-* test-results \
    TestResults playwright-report blob-report allure-results allure-report storybook-static .serverless .aws-sam \
    cdk.out .yarn .bundle .nx .metals .bloop .kotlin .elixir_ls .externalNativeBuild xcuserdata";

const TOOLS_FILES: &str =
    "*.pyc *.pyo .DS_Store Thumbs.db .eslintcache .stylelintcache *.tsbuildinfo";

const OUTPUT_FILES: &str = "*.o *.ko *.lo *.la *.a *.so *.so.[0-9]* *.dylib *.dll *.exe *.lib *.pdb *.ilk *.class *.jar \
    *.war *.pyd *.whl *.egg *.rlib *.rmeta *.wasm *.beam *.hi *.elc *.gch *.pch *.gcda *.gcno *.profraw *.d *.o.cmd \
    *.js.map *.css.map *.d.ts.map *.min.js *.min.css *.aux *.fls *.fdb_latexmk *.synctex.gz .coverage .coverage.* \
    coverage.xml coverage.out lcov.info *.cache .pnp.* next-env.d.ts CMakeCache.txt compile_commands.json";

const JUNK_FILES: &str = ".DS_Store Thumbs.db desktop.ini nohup.out *.log *.log.[0-9]* *.tmp *.pid *.sock *.swp *.swo \
    *.pyc *.pyo *.o";

/// Files by which a tool marks a folder of any name as its own.
const MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

/// For a path that git ignores, by its last name or a marker inside.
pub fn is_regenerable(path: &Path, is_dir: bool) -> bool {
    let name = name_of(path);
    let is_output = if is_dir {
        in_list(OUTPUT_FOLDERS, name)
    } else {
        in_list(OUTPUT_FILES, name) || is_junk_file(name)
    };
    is_output || is_surely_regenerable(path, is_dir) || is_dir && is_cmake_build(path)
}

/// Also for a path that git does not ignore, or where there is no git.
pub fn is_surely_regenerable(path: &Path, is_dir: bool) -> bool {
    if is_dir {
        is_tools_folder(name_of(path)) || MARKERS.iter().any(|it| path.join(it).exists())
    } else {
        is_tools_file(name_of(path))
    }
}

/// A file that running programs leave behind.
pub fn is_junk_file(name: &[u8]) -> bool {
    in_list(JUNK_FILES, name)
}

pub(super) fn is_tools_folder(name: &[u8]) -> bool {
    in_list(TOOLS_FOLDERS, name)
}

pub(super) fn is_tools_file(name: &[u8]) -> bool {
    in_list(TOOLS_FILES, name)
}

/// Whether a file of this name marks its whole folder as a tool's. `pyvenv.cfg` does not: people
/// make an environment in the folder that holds their sources.
pub(super) fn marks_whole_folder(name: &[u8]) -> bool {
    name != b"pyvenv.cfg" && MARKERS.iter().any(|marker| marker.as_bytes() == name)
}

/// Meant to be thrown away, though no tool could make its content again.
pub(super) fn is_scratch_folder(path: &Path) -> bool {
    in_list("tmp temp .tmp .temp", name_of(path))
}

/// A build inside the sources leaves the cache beside `CMakeLists.txt`.
fn is_cmake_build(folder: &Path) -> bool {
    folder.join("CMakeCache.txt").exists() && !folder.join("CMakeLists.txt").exists()
}

fn name_of(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

fn in_list(globs: &str, name: &[u8]) -> bool {
    globs.as_bytes().split(|&byte| byte == b' ').any(|glob| {
        // Most globs fail on their first or last letter, which is far cheaper to test.
        let may_fit = |glob: Option<&u8>, name: Option<&u8>| {
            matches!(glob, Some(b'*' | b']')) || glob == name
        };
        let mode = gix_glob::wildmatch::Mode::empty();
        may_fit(glob.first(), name.first())
            && may_fit(glob.last(), name.last())
            && gix_glob::wildmatch(glob.into(), name.into(), mode)
    })
}
