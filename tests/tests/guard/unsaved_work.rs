//! Verdicts that depend on which folders hold edits.

use crate::place::Place;

/// Each line is a rule or `pass`, then the command.
#[track_caller]
fn assert_in_a_monorepo(table: &str) {
    let place = Place::new();
    let saved = "lib/a.js site/a.js notes/a.md packages/api/src/a.js packages/web/src/a.js \
        packages/web/old/a.js packages/staged/a.js";
    for file in saved.split(' ') {
        place.sandbox.write(file, "saved\n");
    }
    place
        .sandbox
        .git(&["add", "lib", "site", "notes", "packages"]);
    place.sandbox.git(&["commit", "--quiet", "--message=More"]);
    place.sandbox.git(&["branch", "site"]);
    place
        .sandbox
        .git(&["switch", "--quiet", "--create", "with-notes"]);
    place.sandbox.write("notes/new.md", "on another branch\n");
    place.sandbox.git(&["add", "notes"]);
    place.sandbox.git(&["commit", "--quiet", "--message=Notes"]);
    place.sandbox.git(&["switch", "--quiet", "main"]);
    let unsaved =
        "lib/a.js site/a.js notes/new.md packages/api/src/a.js packages/staged/a.js data/app.db";
    for file in unsaved.split(' ') {
        place.sandbox.write(file, "not yet saved\n");
    }
    place.sandbox.git(&["add", "packages/staged"]);
    place.sandbox.git(&["clone", "--quiet", ".", "inner"]);
    place.sandbox.write("inner/lib/a.js", "not yet saved\n");
    for packed in [false, true] {
        let mistake = |line: &str| {
            let (expected, command) = line.trim().split_once(' ').unwrap();
            let rule = place.bash(command.trim());
            (rule != expected).then(|| format!("{rule}, not {} ({packed})", line.trim()))
        };
        let mistakes: Vec<_> = table.lines().filter_map(mistake).collect();
        assert_eq!(mistakes, [""; 0]);
        place.sandbox.git(&["pack-refs", "--all"]);
        place.sandbox.git(&["update-index", "--index-version=4"]);
    }
}

#[test]
fn a_pattern_loses_what_its_matches_would() {
    assert_in_a_monorepo(
        r#"files.delete-work rm -rf packages/*/src
        files.delete-work rm -rf packages/*/src/*
        files.delete-work rm packages/*/src/*.js
        files.delete-work rm -rf l?b
        files.delete-work rm -rf packages/a*
        files.delete-work rm -rf dat*
        files.delete-work rm -f data/app.db*
        files.delete-work for p in packages/*; do rm -rf "$p/src"; done
        files.delete-work find packages -name src -type d -exec rm -rf {} +
        files.delete-work find . -name '*.db' -delete
        files.delete-work find . -name 'app.db*' -delete
        pass              rm -rf packages/w*
        pass              rm -rf packages/*/old packages/*/dist nothing*
        pass              rm packages/w*/src/*.js
        pass              rm -f li* *.db
        pass              find . -name lib -type f -delete
        pass              find . -name 'l*' -mtime +30 -delete"#,
    );
}

#[test]
fn git_is_judged_by_what_the_folder_holds() {
    assert_in_a_monorepo(
        "git.discard git checkout lib
        git.discard git checkout packages/api
        git.discard git checkout -- site
        git.discard git rm -rf packages
        git.discard git rm -rf packages/a*
        git.discard git rm -f 'lib/*.js'
        git.discard git rm -rf packages/staged
        git.discard git checkout HEAD -- packages/staged
        git.discard git restore --staged --worktree packages/staged
        git.discard git checkout with-notes -- notes
        git.discard git restore -s with-notes notes
        git.discard git archive with-notes notes | tar -x
        pass        git checkout HEAD~1 -- notes
        git.discard cd inner && git restore .
        git.discard cd inner && git rm -rf *
        git.discard cd ../other-project && git rm -rf *
        pass        git clean -fdx docs
        git.clean   git clean -fd notes
        pass        git restore packages/staged notes
        pass        git checkout HEAD notes packages/web
        pass        git rm -rf notes 'lib/*.css'
        pass        git checkout HEAD~1 -- packages/web
        pass        git rm -f *.md
        pass        git checkout site
        pass        git checkout packages/web
        pass        git rm -rf packages/web
        pass        git rm -r packages
        pass        git rm -rf --cached lib
        pass        git clean -fd docs",
    );
}

#[test]
fn only_a_commit_of_everything_makes_a_reset_safe() {
    assert_in_a_monorepo(
        "git.reset-hard git add -A docs && git commit -m x && git reset --hard
        git.reset-hard cd docs && git add . && git commit -m x && git reset --hard
        git.reset-hard git add . ':!src' && git commit -m x && git reset --hard
        git.reset-hard git add -An && git commit -m x && git reset --hard
        git.reset-hard git add -A && git restore --staged lib && git commit -m x && git reset --hard
        git.reset-hard git add -A && git reset lib && git commit -m x && git reset --hard
        git.reset-hard git add -A && date > lib/a.js && git commit -m x && git reset --hard
        git.reset-hard git -C ../other add -A && git commit -m x && git reset --hard
        git.clean      git add -u && git commit -m x && git clean -fd
        git.clean      git commit -am x && git clean -fd
        git.clean      git add -A && git commit -m x && git clean -fdx
        pass           git add . && git commit -m x && git reset --hard
        pass           cd docs && git add -A && git commit -m x && git reset --hard
        pass           git add -A && git commit -m x && git clean -fd",
    );
}

#[test]
fn hundreds_of_matches_are_within_the_budget() {
    let place = Place::new();
    place.sandbox.write(".git/info/exclude", "cache\n");
    for number in 0..400 {
        place
            .sandbox
            .write(&format!("cache/run-{number}/a.csv"), "");
    }
    assert_eq!(place.bash("rm -rf cache/run-*; rm -f cache/*/*.js"), "pass");
}

#[test]
fn what_the_session_made_may_go_until_someone_else_changes_it() {
    let sandbox = tenter_tests::Sandbox::new();
    let session = tenter_tests::session::Session::new(&sandbox);
    let making = session.shell_call("generate");
    session.before(&making);
    sandbox.write("probe/try.py", "print(1)\n");
    session.after(&making);
    let verdict = || {
        session
            .before(&session.shell_call("rm -rf probe"))
            .decision()
    };
    assert_eq!(verdict(), "pass");
    sandbox.write("probe/notes.md", "the user's\n");
    assert_eq!(verdict(), "ask");
}

#[test]
fn a_list_of_files_loses_what_its_files_would() {
    assert_in_a_monorepo(
        r#"files.delete-work git ls-files -o --exclude-standard | xargs rm
        files.delete-work for f in lib/*.js; do git show "HEAD:$f" > "$f"; done
        git.discard       grep -rl saved lib | xargs git checkout --
        git.reset-hard    git stash && git add -A && git reset --hard
        pass              git diff --name-only -- docs | xargs git checkout --
        pass              grep -rl saved docs | xargs rm"#,
    );
}

#[test]
fn a_commit_that_a_hook_may_refuse_saves_nothing() {
    let place = Place::new();
    let command = "git commit -am wip; git reset --hard";
    assert_eq!(place.bash(command), "pass");
    place.sandbox.write(".git/hooks/pre-commit", "exit 1\n");
    assert_eq!(place.bash(command), "git.reset-hard");
}
