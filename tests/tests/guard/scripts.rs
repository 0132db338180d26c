//! Scripts and task files on disk: only what would run is judged, and a stop names file and line.

use tenter_lib::tool::{Action, Dialect};

use crate::place::Place;

/// Each line of `table` is `pass` or the place that the stop must name, then the command.
#[track_caller]
fn assert_places(files: &[(&str, &str)], table: &str) {
    for saved_as in [
        |text: &str| text.to_owned(),
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let place = Place::new();
        for (name, text) in files {
            place.sandbox.write(name, saved_as(text));
        }
        let mistake = |line: &str| {
            let (expected, command) = line.trim().split_once(' ').unwrap();
            let action = Action::Shell {
                command: command.trim().into(),
                dialect: Dialect::Bash,
            };
            let reason = place.judge(action).finding.map(|finding| finding.reason);
            let is_right = reason.as_ref().map_or(expected == "pass", |reason| {
                reason.contains(&format!(" at {expected},"))
            });
            (!is_right).then(|| format!("{reason:?}, not {}", line.trim()))
        };
        assert_eq!(
            table.lines().filter_map(mistake).collect::<Vec<_>>(),
            [""; 0]
        );
    }
}

pub const SHELL: &str = r#"#!/usr/bin/env bash
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
hard=0
while [[ $# -gt 0 ]]; do
  case "$1" in
    --hard) hard=1; shift ;;
    -h|--help) echo usage; exit 0 ;;
    *) task="$1"; shift ;;
  esac
done
if [ "$hard" -eq 1 ]; then
  git reset --hard
fi
[[ "${WIPE:-no}" == yes ]] && git clean -fd
case "${task:-build}" in
  build) rm -rf dist ;;
  db) drop_all ;;
esac
"#;

#[test]
fn a_shell_script_follows_its_arguments() {
    assert_places(
        &[
            ("bin/dev.sh", SHELL),
            ("bin/lib.sh", "drop_all() {\n  dropdb shop\n}\n"),
            (
                "opts.sh",
                "while getopts fo: c; do case $c in f) f=1;; esac; done\n[ \"$f\" = 1 ] || exit\nrm -rf src\n",
            ),
            ("count.sh", "hard=0\nif (( hard )); then rm -rf src; fi\n"),
            ("again.sh", "./again.sh x \"$@\"\n"),
        ],
        "pass          bin/dev.sh
        pass          bash bin/dev.sh build
        pass          bin/dev.sh --help --hard
        bin/dev.sh:13 bin/dev.sh build --hard
        bin/dev.sh:13 cd bin && ./dev.sh \"$(frob)\"
        bin/dev.sh:15 WIPE=yes bin/dev.sh
        bin/lib.sh:2  sh bin/dev.sh db
        bin/lib.sh:2  . bin/lib.sh; drop_all
        pass          sh opts.sh -o a
        opts.sh:3     sh opts.sh -o a -f
        opts.sh:3     cat opts.sh | sh -s -- -f
        pass          ./again.sh; bash absent.sh; sh count.sh",
    );
}

pub const POWERSHELL: &str = "param([switch]$Hard, [string]$Task = 'build')
if ($Hard) {
    git reset --hard
} elseif ($Task -eq 'none') { return }
switch ($Task) {
    'build' { Remove-Item \"$PSScriptRoot/dist\" -Recurse }
    default { Remove-Item \"$PSScriptRoot/src\" -Recurse }
}
";

#[test]
fn a_powershell_script_follows_its_parameters() {
    assert_places(
        &[("dev.ps1", POWERSHELL)],
        "pass      pwsh dev.ps1
        pass      pwsh -File dev.ps1 -Task none
        dev.ps1:3 pwsh -NoProfile -File dev.ps1 -Hard
        dev.ps1:7 pwsh -c './dev.ps1 -Task all'",
    );
}

pub const PYTHON: &str = "import shutil, sys
from pathlib import Path
ROOT = Path(__file__).resolve().parents[1]
def wipe(folder):
    shutil.rmtree(ROOT / folder)
def unused():
    shutil.rmtree(Path.home())
def main():
    if '--all' in sys.argv:
        wipe('src')
    else:
        wipe('dist')
if __name__ == '__main__':
    main()
";

pub const JAVASCRIPT: &str = "const fs = require('fs');
const reset = async () => {
  fs.rmSync('src', { recursive: true });
};
app.post('/reset', async () => { await db.user.deleteMany(); });
const task = process.argv[2];
if (task === 'reset') { reset(); } else { console.log(fs.readFileSync('README.md')); }
";

#[test]
fn a_program_runs_only_the_functions_that_it_calls() {
    assert_places(
        &[
            ("tools/tidy.py", PYTHON),
            ("tidy.js", JAVASCRIPT),
            ("reset.sql", "SELECT 1;\n\n-- all\nDROP TABLE orders;\n"),
        ],
        "pass            python3 tools/tidy.py
        tools/tidy.py:5 uv run tools/tidy.py --all
        tools/tidy.py:5 python3 -m tools.tidy --all
        pass            node tidy.js
        tidy.js:3       node tidy.js reset
        reset.sql:4     psql shop -f reset.sql
        reset.sql:4     mysql shop < reset.sql
        reset.sql:4     sqlite3 shop.db '.read reset.sql'",
    );
}

pub const PACKAGE: &str = r#"{
  "workspaces": ["apps/*"],
  "scripts": {
    "prefresh": "git clean -fd",
    "fresh": "tsc",
    "clean": "rimraf",
    "all": "run-s clean fresh",
    "loop": "npm run loop"
  }
}"#;

#[test]
fn package_scripts_run_with_their_steps_before_and_after() {
    assert_places(
        &[("package.json", PACKAGE), ("apps/api/package.json", r#"{"name": "@shop/api", "scripts": {"reset": "npm run db", "db": "prisma migrate reset"}}"#)],
        "package.json:4          npm run fresh
        package.json:4          cd docs && yarn all
        pass                    npm run --ignore-scripts fresh; pnpm clean dist; npm run loop; npm run absent
        package.json:6          npm run clean -- src
        apps/api/package.json:1 pnpm --filter @shop/api reset
        apps/api/package.json:1 npm run reset -w apps/api
        apps/api/package.json:1 npx turbo run reset",
    );
}

pub const MAKEFILE: &str = "OUT ?= dist
include more.mk
.PHONY: all clean
all: clean
\t@echo done
clean:
\t-$(RM) -r $(OUT) \\
\t  coverage
ifeq ($(DEEP),1)
\tgit clean -fd
endif
fresh:
\t$(MAKE) down
";

pub const JUSTFILE: &str = "out := \"dist\"
alias r := reset
clean folder=out:
    @rm -rf {{folder}}
[confirm]
reset: (clean \"target\")
    #!/bin/sh
    docker compose down -v
";

#[test]
fn make_and_just_run_their_goals_and_what_those_need() {
    assert_places(
        &[
            ("Makefile", MAKEFILE),
            ("more.mk", ".hidden down:\n\tdocker compose down -v\n"),
            ("justfile", JUSTFILE),
        ],
        "pass        make all; make -n fresh; make absent
        Makefile:7  make -j 4 all OUT=src
        Makefile:10 make clean DEEP=1
        more.mk:2   make fresh
        pass        just; just clean target; just --list
        justfile:4  just clean src
        justfile:8  just r",
    );
}

#[test]
fn a_script_that_is_too_large_to_follow_is_a_gap_and_no_stop() {
    let endless = format!("d=$(echo {}); rm -rf \"$d\"/*\n", "{a,b}".repeat(40));
    assert_places(&[("big.sh", &endless)], "pass sh big.sh");
    let place = Place::new();
    place.sandbox.write("big.sh", endless);
    assert_eq!(place.bash("sh big.sh; git reset --hard"), "git.reset-hard");
}
