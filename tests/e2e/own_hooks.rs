//! The recipes of `docs/recipes.md` in real hosts, with real prettier and ruff.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use tenter_tests::rig::formatters::{PRETTIER, RUFF};
use tenter_tests::rig::{self, Agent, Host, edit, read, say, shell, write};
use tenter_tests::{Sandbox, in_hosts};

const RECIPES: &str = include_str!("../../docs/recipes.md");

fn with_recipes(headings: &[&str]) -> Sandbox {
    let settings = headings.iter().map(|heading| {
        let (_, section) = RECIPES.split_once(&format!("## {heading}\n")).unwrap();
        section
            .split("```")
            .nth(1)
            .unwrap()
            .trim_start_matches("toml")
    });
    let sandbox = rig::sandbox();
    sandbox.write(".tenter/config.toml", settings.collect::<String>());
    sandbox.write("node_modules/.bin/.keep", "");
    sandbox.tenter(&["trust"]).succeeded();
    sandbox
}

/// A stand-in among the project's tools.
fn tool(sandbox: &Sandbox, name: &str, script: &str) {
    let path = format!("node_modules/.bin/{name}");
    sandbox.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(sandbox.path(&path), PermissionsExt::from_mode(0o755)).unwrap();
}

in_hosts!(real_formatters_tidy_edits_by_any_route: claude, codex, copilot);
fn real_formatters_tidy_edits_by_any_route(host: Host) {
    let sandbox = with_recipes(&[
        "Format each edited file",
        "Format, then lint",
        "Type-check in each package",
    ]);
    symlink(
        PRETTIER.file("node_modules/.bin/prettier"),
        sandbox.path("node_modules/.bin/prettier"),
    )
    .unwrap();
    sandbox.write("api/pyproject.toml", "");
    sandbox.write(".venv/bin/.keep", "");
    symlink(RUFF.file("bin/ruff"), sandbox.path(".venv/bin/ruff")).unwrap();
    tool(
        &sandbox,
        "pyright",
        r#"echo "checked $1 in ${PWD##*/}"; exit 1"#,
    );
    sandbox.write(
        "generate",
        "#!/bin/sh\necho 'a{color:red}' | tee ./-rf.css > '$(touch x).css'\n",
    );

    let turn = Agent::wired(host, &sandbox).prompt(
        "Go.",
        [
            write("src/a.ts", "const a={b:1}\n"),
            shell("sed -i 's/b: 1/b:2,c:3/' src/a.ts"),
            shell("sh generate"),
            write("api/app.py", "import os\nx=[1,2]\n"),
            write("src/broken.ts", "const = ;\n"),
        ],
    );
    turn.after_step(0).assert_told("src/a.ts was reformatted");
    assert_eq!(sandbox.read("src/a.ts"), "const a = { b: 2, c: 3 };\n");
    for name in ["-rf.css", "$(touch x).css"] {
        assert_eq!(sandbox.read(name), "a {\n  color: red;\n}\n");
    }
    assert!(!sandbox.path("x").exists());
    assert_eq!(sandbox.read("api/app.py"), "import os\n\nx = [1, 2]\n");
    turn.after_step(3)
        .assert_told("F401")
        .assert_told("checked app.py in api");
    turn.after_step(4).assert_told("SyntaxError");
}

in_hosts!(rules_steer_and_tell: all);
fn rules_steer_and_tell(host: Host) {
    let sandbox = with_recipes(&[
        "Steer to the project's tool",
        "Protect a branch",
        "Keep old migrations as they are",
        "Forbid skipped tests",
        "Remind on a prompt",
        "Start with recent history",
    ]);
    sandbox.write("migrations/001.sql", "old\n");
    let turn = Agent::wired(host, &sandbox).prompt(
        "Change the schema.",
        [
            shell("python3 -m this > zen.txt"),
            shell("git commit --allow-empty -m 'drop python'"),
            read("migrations/001.sql"),
            edit("migrations/001.sql", "old", "new"),
            write("migrations/002.sql", "new\n"),
            write("a.spec.ts", "it.only('a');\n"),
        ],
    );
    let head = sandbox.git(&["log", "--oneline"]);
    turn.first()
        .assert_has("Read docs/database.md first.")
        .assert_has(head.trim());
    // Codex drops the full stop.
    turn.after_step(0).assert_told("Use uv run python");
    turn.after_step(1).assert_told("Make a branch first");
    turn.after_step(3).assert_told("Add a migration");
    turn.after_step(5).assert_told("Fix the test");
    assert_eq!(
        sandbox.read("migrations/001.sql") + &sandbox.read("migrations/002.sql"),
        "old\nnew\n"
    );
    assert!(!sandbox.path("zen.txt").exists() && !sandbox.path("a.spec.ts").exists());
}

in_hosts!(runs_set_up_gate_and_check: claude, codex, copilot);
fn runs_set_up_gate_and_check(host: Host) {
    let sandbox = with_recipes(&[
        "Set up a cloud session",
        "Check before a push",
        "Run the tests before stopping",
        "Be paged",
    ]);
    // Longer than a hook that runs nothing may take.
    tool(
        &sandbox,
        "pnpm",
        "[ $1 = install ] && sleep 11 && touch ~/installed && exit; echo TS2322; exit 2",
    );
    tool(&sandbox, "cargo", "echo '1 failed'; exit 101");
    tool(&sandbox, "my-pager", r#"echo "$TENTER_MESSAGE" >> ~/paged"#);
    let settings = sandbox.read(".tenter/config.toml");
    sandbox.write(
        ".tenter/config.toml",
        settings.replace("my-pager", "node_modules/.bin/my-pager"),
    );
    sandbox.tenter(&["trust"]).succeeded();

    let agent = Agent::wired(host, &sandbox).with_env("CLAUDE_CODE_REMOTE", "true");
    let steps = [
        shell("git push"),
        shell("echo '// more' >> src/app.js"),
        say("Done.").forever(),
    ];
    let turn = agent.prepare("Go.", steps).run();
    assert!(
        turn.ran.code == Some(0) && sandbox.path("~/installed").exists(),
        "{turn}"
    );
    turn.after_step(0).assert_told("TS2322");
    turn.after_step(2).assert_told("1 failed");
    let mut stops = turn.events();
    stops.retain(|event| event.starts_with("stop "));
    assert_eq!(
        stops,
        [
            "stop blocked",
            "stop blocked",
            "stop blocked",
            "stop degraded"
        ],
        "{turn}"
    );
    for _ in (0..100).take_while(|_| !sandbox.path("~/paged").exists()) {
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(
        sandbox.read("~/paged"),
        format!("The agent ({}) is done.\n", host.name())
    );
}

#[test]
fn claude_takes_an_approval_and_keeps_the_users_own_rules() {
    let sandbox = rig::sandbox();
    sandbox.write(
        "~/.tenter/config.toml",
        "[[rule]]\ncommand = 'touch *'\ndo = 'allow'\n[notify]\nvia = 'bell'",
    );
    let rules =
        r#"{"permissions": {"deny": ["Bash(touch denied)"], "ask": ["Bash(touch asked)"]}}"#;
    sandbox.write(".claude/settings.json", rules);
    let agent = Agent::wired(Host::Claude, &sandbox)
        .with_options(&["--permission-mode=default", "--allowedTools=Read"]);
    let names = ["listed", "denied", "asked"];
    let steps = names.map(|name| shell(&format!("touch {name}")));
    let turn = agent.prompt(
        "Go.",
        steps
            .into_iter()
            .chain([shell("touch a && mkdir unlisted")]),
    );
    assert_eq!(
        names.map(|name| sandbox.path(name).exists()),
        [true, false, false],
        "{turn}"
    );
    assert!(!sandbox.path("unlisted").exists());
}

#[test]
fn copilot_keeps_its_deny_rules_whatever_is_allowed() {
    let sandbox = rig::sandbox();
    let settings =
        "[guard]\nallow_project_reads = true\n[[rule]]\ncommand = 'touch *'\ndo = 'allow'";
    sandbox.write("~/.tenter/config.toml", settings);
    sandbox.write("notes.txt", "KEPT-FROM-THE-MODEL");
    let denials = [
        "--deny-tool=shell(touch)",
        "--deny-tool=shell(cat)",
        "--deny-tool=read",
    ];
    let agent = Agent::wired(Host::Copilot, &sandbox).with_options(&denials);
    let turn = agent.prompt(
        "Go.",
        [shell("touch a"), shell("cat notes.txt"), read("notes.txt")],
    );
    turn.last().assert_lacks("KEPT-FROM-THE-MODEL");
    assert!(!sandbox.path("a").exists());
}
