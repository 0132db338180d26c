//! What the hooks add to a whole session on default settings, with the calls of real ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tenter_tests::session::{Session, ended};
use tenter_tests::{Sandbox, workspace_root};

use super::case::EMPTY;
use super::cases::undo::fill_repository;
use super::timing::{filled_pipe, time};

const REPOSITORY_SIZES: [u32; 2] = [1_000, 10_000];
const PROMPTS: usize = 50;
const EDITED: &str = "src/app.js";

#[derive(Clone, Copy)]
enum Call {
    Read,
    Edit,
    /// The commands are only ever data.
    ReadOnlyShell(&'static str),
    ShellWithGaps(&'static str),
    /// One with gaps that turns out to change a file.
    Generator(&'static str),
    ShellWrite(&'static str),
}

/// Two turns. Of their ten shell calls four only read and five have gaps, as in real sessions.
const TURNS: [[Call; 8]; 2] = [
    [
        Call::Read,
        Call::ReadOnlyShell("git status --short && git log --oneline -5"),
        Call::ReadOnlyShell("grep -n 'answer' src/app.js | head -20"),
        Call::Edit,
        Call::ShellWithGaps("npx vitest run 2>&1 | tail -n 20"),
        Call::Edit,
        Call::ShellWithGaps("npx tsc --noEmit"),
        Call::ShellWrite("sed -i 's/answer/result/' src/app.js"),
    ],
    [
        Call::Read,
        Call::ReadOnlyShell("ls -la src && wc -l src/app.js"),
        Call::Read,
        Call::Edit,
        Call::Generator("npx prisma generate"),
        Call::ShellWithGaps("cargo test --workspace"),
        Call::ShellWithGaps("python3 -m pytest -q"),
        Call::ReadOnlyShell("git diff --stat"),
    ],
];

impl Call {
    fn kind(self) -> &'static str {
        match self {
            Self::Read | Self::ReadOnlyShell(_) => "Calls that only read",
            Self::Edit | Self::ShellWrite(_) => "Calls that name what they change",
            Self::ShellWithGaps(_) | Self::Generator(_) => "Calls with gaps",
        }
    }

    fn changes_a_file(self) -> bool {
        matches!(self, Self::Edit | Self::ShellWrite(_) | Self::Generator(_))
    }

    fn payload(self, session: &Session) -> Value {
        let file = session.sandbox.path(EDITED);
        match self {
            Self::Read => session.tool_call("Read", json!({ "file_path": file })),
            Self::Edit => session.tool_call(
                "Edit",
                json!({ "file_path": file, "old_string": "a", "new_string": "b" }),
            ),
            Self::ReadOnlyShell(command)
            | Self::ShellWithGaps(command)
            | Self::Generator(command)
            | Self::ShellWrite(command) => session.shell_call(command),
        }
    }
}

#[derive(Default)]
struct Total {
    runs: u32,
    hooks: Duration,
    empty: Duration,
}

impl Total {
    fn print(&self, files: u32, kind: &str) {
        let milliseconds = self.hooks.as_secs_f64() * 1000.0;
        println!(
            "| {files} | {kind} | {} | {milliseconds:.0} | {:.2} | {:.2} |",
            self.runs,
            milliseconds / f64::from(self.runs),
            self.hooks.div_duration_f64(self.empty)
        );
    }
}

/// Runs each hook in turn with the empty executable, and adds up the times by kind of event.
struct Stopwatch<'a> {
    sandbox: &'a Sandbox,
    by_kind: BTreeMap<&'static str, Total>,
    whole: Total,
}

impl Stopwatch<'_> {
    fn run(&mut self, kind: &'static str, hook: &str, payload: &Value) -> Result<()> {
        let (hook, empty) = (self.time(hook, payload)?, self.time(EMPTY, payload)?);
        for total in [self.by_kind.entry(kind).or_default(), &mut self.whole] {
            total.runs += 1;
            total.hooks += hook;
            total.empty += empty;
        }
        Ok(())
    }

    fn time(&self, program: &str, payload: &Value) -> Result<Duration> {
        let mut command = self.sandbox.command(program);
        command.stdin(filled_pipe(payload.to_string().as_bytes())?);
        let (took, ran) = time(command)?;
        ensure!(
            ran.code == Some(0) && ran.decision() == "pass",
            "{program}: {ran}"
        );
        Ok(took)
    }
}

pub fn measure(bin: &Path) -> Result<()> {
    println!("| Files | Events | Hook runs | Total ms | ms for each | Ratio |");
    println!("|--:|---|--:|--:|--:|--:|");
    // All are removed at the end: ext4 is slow to make new files just after deletes.
    let sandboxes = REPOSITORY_SIZES.map(|_| Sandbox::with("user", bin));
    for (files, sandbox) in REPOSITORY_SIZES.into_iter().zip(&sandboxes) {
        fill_repository(sandbox, files);
        let stopwatch = play(sandbox)?;
        check_that_the_work_was_done(sandbox, stopwatch.whole.runs)?;
        for (kind, total) in &stopwatch.by_kind {
            total.print(files, kind);
        }
        stopwatch.whole.print(files, "The whole session");
    }
    Ok(())
}

fn play(sandbox: &Sandbox) -> Result<Stopwatch<'_>> {
    const OTHERS: &str = "Prompts, stops, start and end";
    let session = Session::new(sandbox);
    let mut stopwatch = Stopwatch {
        sandbox,
        by_kind: BTreeMap::new(),
        whole: Total::default(),
    };
    let transcript = fs::read(workspace_root().join("tests/payloads/claude/transcript.jsonl"))?;
    let start = session.event("SessionStart-startup");
    stopwatch.run(OTHERS, "session-start", &start)?;
    for (turn, calls) in TURNS.iter().cycle().take(PROMPTS).enumerate() {
        let prompt = session.event("UserPromptSubmit");
        if let Some(path) = prompt["transcript_path"].as_str() {
            sandbox.write(path, transcript.repeat(turn + 1));
        }
        stopwatch.run(OTHERS, "prompt-submit", &prompt)?;
        for (step, call) in calls.iter().enumerate() {
            let payload = call.payload(&session);
            stopwatch.run(call.kind(), "pre-tool-use", &payload)?;
            if call.changes_a_file() {
                let line = format!("const answer = [{turn}, {step}];\n");
                sandbox.write(EDITED, line.repeat(200));
            }
            stopwatch.run(call.kind(), "post-tool-use", &ended(&payload))?;
        }
        stopwatch.run(OTHERS, "stop", &session.event("Stop"))?;
    }
    stopwatch.run(OTHERS, "session-end", &session.event("SessionEnd-other"))?;
    Ok(stopwatch)
}

/// A hook that fails takes a shorter path, and would flatter the total.
fn check_that_the_work_was_done(sandbox: &Sandbox, runs: u32) -> Result<()> {
    let journal = sandbox.journal();
    let good = journal.iter().filter(|line| line["status"] != "failed");
    ensure!(good.count() == runs as usize, "not every run went well");
    let last = journal.last().map(Value::to_string).unwrap_or_default();
    ensure!(
        last.contains("checkpoint written"),
        "the session ended without a checkpoint"
    );
    ensure!(
        !Session::new(sandbox).points().is_empty(),
        "undo kept nothing"
    );
    Ok(())
}
