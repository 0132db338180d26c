//! `tenter check --explain`, and what programs with a function of their own are found to do.

use tenter_lib::tool::{Action, Dialect};
use tenter_tests::Sandbox;

use crate::place::Place;

#[test]
fn effects_come_with_their_sources_and_gaps() {
    let sandbox = Sandbox::with_unsaved_work();
    sandbox.write(
        "package.json",
        "{\n\"scripts\": {\n\"clean\": \"rm -rf src && frob\"\n}}",
    );
    let ran = sandbox.tenter(&["check", "--explain", "npm run clean"]);

    insta::assert_snapshot!(ran.stdout, @r"
    ask  files.delete-work
    This deletes ~/project/src, with work that git could not restore. Not saved anywhere else: src/app.js, src/draft.js. It is at package.json:3, which `npm run clean` runs.
    Instead: Move it aside instead, or commit the work first.

    Effects
      run          npm run clean
      read         ~/project/package.json
      run          rm -rf src  ← npm run clean → package.json:3 → rm -rf src
      delete       ~/project/src  ← npm run clean → package.json:3 → rm -rf src
      run          frob  ← npm run clean → package.json:3 → frob

    Gaps: it may do more
      program      frob  ← npm run clean → package.json:3 → frob
      program      the package manager
    ");
    let report = sandbox
        .tenter(&["check", "--explain", "--json", "cat a | wc -l"])
        .json();
    assert_eq!(report["effects"][1]["kind"], "read");
    assert_eq!(report["gaps"], serde_json::json!([]));
    assert_eq!(report["read_only"], true);
}

#[track_caller]
fn assert_read_only(dialect: Dialect, expected: bool, commands: &str) {
    let place = Place::new();
    let is_wrong = |command: &&str| {
        let action = Action::Shell {
            command: (*command).into(),
            dialect,
        };
        place.judge(action).analysis.is_read_only() != expected
    };
    assert_eq!(
        commands
            .lines()
            .map(str::trim)
            .filter(is_wrong)
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn everyday_reads_are_proved_to_change_nothing() {
    assert_read_only(
        Dialect::Bash,
        true,
        r#"cd src && ls -la | head -20; pwd
        git log --oneline -5 && git status --short && git diff HEAD~1 -- src | tail
        git branch --show-current; git stash list; git remote -v; git config user.name
        sed -n '1,20p;/a/,/b/{s/x/y/g;p}' README.md 2>/dev/null
        rg -n 'a|b' src --glob '*.js' | sort -u | awk -F: '$2 > 3 {print $1}'
        find . -name '*.js' -exec grep -l a {} +
        for f in src/*.js; do echo "$f"; wc -l "$f"; done
        [ -f a ] && cat a || echo none >&2
        gh pr view 3 --json title | jq -r .title
        node --version"#,
    );
    assert_read_only(
        Dialect::PowerShell,
        true,
        "Get-ChildItem src | Select-Object -First 3; gc README.md",
    );
}

#[test]
fn what_may_write_is_not() {
    assert_read_only(
        Dialect::Bash,
        false,
        r#"ls > a
        cat <> a
        sort -o a b
        sort --out=a b
        uniq a b
        sed -i s/a/b/ a
        sed -ni p a
        sed 'w b' a
        sed 's/a/b/w b' a
        sed '1e date' a
        sed -f script a
        sed $(cat options) a
        awk '{print > "b"}' a
        awk '{print | "sh"}' a
        awk 'BEGIN {system(c)}'
        find . -fprint a
        find . -exec frob {} +
        fd -X frob
        rg --pre frob a
        tree -o a
        date -s now
        git diff --output=a
        git log --outp=a
        git -c core.pager=frob log
        git branch new
        git tag v1
        git stash
        git config user.name a
        git reflog expire --all
        git frob
        GIT_EXTERNAL_DIFF=frob git diff
        PATH=. ls
        env LD_PRELOAD=a ls
        ./ls
        $(cat program) a
        echo "$(touch a)"
        cat <(touch a)
        time -o a ls; /usr/bin/time -o a ls
        curl -o a https://example.com
        curl -c a https://example.com
        curl -X POST https://example.com
        gh api repos/a/b/issues -f title=c
        python3 -c 'print(1)'
        i=0; while true; do [ $i = 1 ] && touch a; i=1; done
        n=0; ((n++)); [ $n = 1 ] && touch a
        if grep -q a b; then m=1; else m=2; fi; [ $m = 1 ] && touch a"#,
    );
    assert_read_only(
        Dialect::PowerShell,
        false,
        "(gi a).MoveTo('b')\n(gi a).IsReadOnly = $true\n[IO.File]::Create('a')",
    );
}
