//! Undo's store under kills, a crowd and a full disk: every listed point still restores.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tenter_tests::Sandbox;
use tenter_tests::session::{Session, Tree, ended};

use crate::{random, scale};

/// So small that sweeps run all the time.
const SMALL_STORE: &str = "[undo]\nmax_store_mb = 8\n";

/// The first is large enough to be cloned, and not read into memory.
fn write_files(sandbox: &Sandbox, folder: &str, round: usize) {
    for (file, lines) in [30_000, 2_000, 300, 10, 1, 1].into_iter().enumerate() {
        sandbox.write(
            &format!("{folder}/{file}"),
            format!("{round:6} {file} {folder:8}\n").repeat(lines / 2 + 1),
        );
    }
}

/// Gives how long it ran.
fn run_until(mut command: Command, input: &Value, kill_after: Option<Duration>) -> Duration {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let _ = child
        .stdin
        .take()
        .unwrap()
        .write_all(input.to_string().as_bytes());
    if let Some(pause) = kill_after {
        std::thread::sleep(pause);
        child.kill().unwrap();
    }
    child.wait().unwrap();
    started.elapsed()
}

/// `before` has the files as each call found them.
#[track_caller]
fn assert_restores(session: &Session, point: &Value, before: &HashMap<String, Tree>) {
    let undone = session.undo(&[point["id"].as_str().unwrap(), "--yes", "--", "."]);
    // The sweep after an earlier restore may have taken it.
    if undone.stderr.contains("no point has the id") {
        return;
    }
    undone.succeeded();
    let (now, then) = (session.tree(), before.get(point["call"].as_str().unwrap()));
    for file in point["files"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|_| then.is_some())
    {
        let file = std::path::Path::new(file.as_str().unwrap());
        assert!(now.get(file) == then.unwrap().get(file), "{point}");
    }
}

/// Reading a version checks its hash.
#[track_caller]
fn assert_all_are_whole(session: &Session) {
    use tenter_lib::undo::{Store, recorded_points};
    let home = session.sandbox.home.to_str().unwrap();
    let env = tenter_lib::environment::Environment::fixed(&[("HOME", home)], Duration::ZERO);
    let store = Store::of(&tenter_lib::world::World::at(env, None)).unwrap();
    for point in recorded_points(&store) {
        let versions = point
            .changes
            .iter()
            .flat_map(|change| [change.before, change.after]);
        // On a busy machine a hook may reach its deadline, and then says so.
        for version in versions.flatten().filter(|it| it.why_not_kept().is_none()) {
            store.read(&version, &point.git()).unwrap();
        }
    }
}

#[test]
fn kills_in_copying_restoring_and_sweeping() {
    let (sandbox, mut random) = (Sandbox::new(), random());
    let session = Session::new(&sandbox);
    sandbox.write("~/.tenter/config.toml", SMALL_STORE);
    let (mut before, mut usual) = (HashMap::new(), [Duration::ZERO; 3]);
    for round in 0..=scale(15, 500) {
        let mut run = |step: usize, command, input: &Value| {
            let is_killed = round > 0 && round % 3 == step;
            let took = run_until(
                command,
                input,
                is_killed.then(|| usual[step].mul_f64(random.f64())),
            );
            usual[step] = if is_killed { usual[step] } else { took };
        };
        let text = format!("unknown-program {round}");
        let call = session.shell_call(&text);
        write_files(&sandbox, "work", 2 * round);
        let found = session.tree();
        before.insert(text, found.clone());
        run(0, sandbox.command("pre-tool-use"), &call);
        write_files(&sandbox, "work", 2 * round + 1);
        run(1, sandbox.command("post-tool-use"), &ended(&call));
        let (mut undo, left) = (sandbox.command("tenter"), session.tree());
        undo.args(["undo", "--yes"]);
        run(2, undo, &Value::Null);

        let now = session.tree();
        // A killed undo may leave its temporary file, which the next one removes.
        for (path, file) in left.iter().filter(|it| !it.0.ends_with(".tenter-undo.tmp")) {
            assert!(
                [file, &found[path]].contains(&&now[path]),
                "{} is torn",
                path.display()
            );
        }
        assert_all_are_whole(&session);
        if round % 5 == 0 {
            let points = session.points();
            assert_restores(&session, &points[random.usize(..points.len())], &before);
            session.stop();
        }
    }
    for point in session.points() {
        assert_restores(&session, &point, &before);
    }
}

#[test]
fn sixteen_agents_share_the_store() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.tenter/config.toml", "[undo]\nmax_store_mb = 48\n");
    let names: Vec<_> = (0..16).map(|agent| format!("agent{agent}")).collect();
    let work = |name: &str| {
        let session = Session {
            id: name,
            ..Session::new(&sandbox)
        };
        let mut before = HashMap::new();
        write_files(&sandbox, name, 0);
        for round in 1..=scale(2, 40) {
            // Every other call scans the project, and sees the other agents' files change.
            let text = match round % 2 {
                0 => format!("rm {name}/0 {name}/1 # {round}"),
                _ => format!("unknown-program {name} {round}"),
            };
            let call = session.shell_call(&text);
            let own = Session {
                folder: name,
                ..session
            }
            .tree()
            .into_iter();
            if round % 2 == 0 {
                before.insert(
                    text,
                    own.map(|(path, file)| (std::path::Path::new(name).join(path), file))
                        .collect(),
                );
            }
            let first = session.before(&call);
            write_files(&sandbox, name, round);
            let second = session.after(&call);
            assert!(
                !format!("{first}{second}").contains("could not"),
                "{first}{second}"
            );
        }
        before
    };
    let before: HashMap<String, Tree> = std::thread::scope(|scope| {
        let agents: Vec<_> = names
            .iter()
            .map(|name| scope.spawn(|| work(name)))
            .collect();
        agents
            .into_iter()
            .flat_map(|agent| agent.join().unwrap())
            .collect()
    });
    let session = Session::new(&sandbox);
    assert_all_are_whole(&session);
    let mut points = session.points();
    points.retain(|point| point["not_kept"] == serde_json::json!([]));
    points.retain(|point| before.contains_key(point["call"].as_str().unwrap()));
    assert!(points.len() >= 8, "{}", points.len());
    for point in points.iter().take(scale(4, 100)) {
        assert_restores(&session, point, &before);
    }
}

/// The whole home is a small disk, in a mount namespace of the test's own.
#[test]
#[ignore = "needs mount namespaces; `cargo xtask stress` runs it"]
fn a_full_disk_loses_no_listed_point() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let calls =
        ["rm notes.txt", "unknown-program", "rm later.txt"].map(|it| session.shell_call(it));
    let [first, second, third] = &calls;
    let send = |hook, payload: &Value| format!("echo '{payload}' | \"$BIN\"/{hook}");
    let script = [
        "mount -t tmpfs -o size=1m none ~; mkdir -p ~/project; cd ~/project".into(),
        "seq 5000 > notes.txt; seq 6000 > other.txt".into(),
        send("pre-tool-use", first) + "; rm notes.txt",
        send("post-tool-use", &ended(first)),
        send("pre-tool-use", second) + "; rm other.txt; seq 7000 > later.txt",
        "cat /dev/zero > ~/filler 2> /dev/null || :".into(),
        send("post-tool-use", &ended(second)),
        send("pre-tool-use", third),
        "\"$BIN\"/tenter undo --yes -- other.txt || echo refused while full; ls -A; rm ~/filler"
            .into(),
        "for file in other.txt notes.txt; do \"$BIN\"/tenter undo --yes -- $file; done".into(),
        "seq 5000 | cmp - notes.txt; seq 6000 | cmp - other.txt; seq 7000 | cmp - later.txt".into(),
    ];
    let mut command = sandbox.prepared(Command::new("unshare"));
    command.args([
        "--mount",
        "--map-root-user",
        "sh",
        "-ec",
        &script.join("\n"),
    ]);
    let ran = sandbox.run(command.env("BIN", &sandbox.bin), b"");
    for said in [
        "could not take a copy",
        "It would destroy later.txt",
        "refused while full\nlater.txt\n",
    ] {
        assert!(ran.succeeded().stdout.contains(said), "{said}: {ran}");
    }
}
