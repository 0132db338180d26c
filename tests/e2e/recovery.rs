//! Recovery in real hosts. The mock's summaries say nothing of the work, so whatever a request
//! holds under the checkpoint's opening came from Tenter.

use serde_json::{Value, json};
use tenter_tests::in_hosts;
use tenter_tests::rig::{
    self, Agent, Host, Request, Step, Turn, http_error, say, shell, subagent, tool, write,
};

const OPENING: &str = "Tenter checkpoint.";
const GOAL: &str = "Port the invoice parser to streaming, and keep the old API.";
const FAILING: &str = "echo ledger-$((40+2))-mismatch; exit 3";
const SUBJECTS: [&str; 5] = [
    "Tokenizer",
    "Grammar",
    "Error recovery",
    "Benchmarks",
    "Manual",
];

/// The request from its last checkpoint on.
#[track_caller]
fn assert_checkpoint_has(request: &Request, parts: &[&str]) {
    let text = request.text();
    let (_, checkpoint) = text
        .rsplit_once(OPENING)
        .unwrap_or_else(|| panic!("no checkpoint in:\n{text}"));
    for part in parts {
        assert!(checkpoint.contains(part), "no `{part}` in:\n{checkpoint}");
    }
}

fn compactions(turn: &Turn) -> usize {
    turn.events()
        .iter()
        .filter(|event| *event == "pre-compact ok")
        .count()
}

fn with_task_tools(agent: Agent) -> Agent {
    match agent.host {
        Host::Claude => agent.with_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1"),
        _ => agent.with_options(&["-c", "tools.update_plan.enabled=true"]),
    }
}

/// The whole list, with the task at this index in progress.
fn list(subject_key: &str, current: usize) -> Vec<Value> {
    let states = ["completed", "in_progress", "pending"];
    let task = |(index, subject): (usize, &&str)| {
        let state = states[usize::from(index >= current) + usize::from(index > current)];
        json!({ subject_key: subject, "status": state })
    };
    SUBJECTS.iter().enumerate().map(task).collect()
}

/// Completes the task before this one, and starts this one.
fn start_task(host: Host, index: usize) -> Vec<Step> {
    if host == Host::Codex {
        let plan = json!({ "plan": list("step", index) });
        return vec![tool(
            "exec",
            json!(format!("text(await tools.update_plan({plan}))")),
        )];
    }
    let set = |id: usize, state| {
        tool(
            "TaskUpdate",
            json!({ "taskId": id.to_string(), "status": state }),
        )
    };
    let mut steps = match index {
        0 => SUBJECTS
            .map(|subject| {
                tool(
                    "TaskCreate",
                    json!({ "subject": subject, "description": "Do it" }),
                )
            })
            .into(),
        _ => vec![set(index, "completed")],
    };
    steps.push(set(index + 1, "in_progress"));
    steps
}

fn five_tasks_survive(agent: &Agent, start: impl Fn(usize) -> Vec<Step>) {
    let mut steps = Vec::new();
    for (index, file) in ["src/tokenizer.js", "src/grammar.js", "src/errors.js"]
        .into_iter()
        .enumerate()
    {
        steps.extend(start(index));
        steps.push(write(file, "// work\n"));
    }
    let first = steps.len();
    steps.extend([
        write("src/resync.js", "// half\n").filling_the_context(),
        shell("echo one"),
        shell("echo two"),
        shell("echo three"),
        shell("echo four").filling_the_context(),
        say("Done."),
    ]);
    let turn = agent.prompt(GOAL, steps);

    assert_eq!(compactions(&turn), 2, "{turn}");
    for step in [first, first + 4] {
        let request = turn.after_step(step);
        assert_checkpoint_has(
            request,
            &[
                GOAL,
                "[completed] Tokenizer",
                "[completed] Grammar",
                "[in_progress] Error recovery",
                "[pending] Benchmarks",
                "[pending] Manual",
                "not committed:\n- src/tokenizer.js\n- src/grammar.js\n- src/errors.js\n- src/resync.js",
            ],
        );
        assert_eq!(request.text().matches(OPENING).count(), 1);
    }
    assert_checkpoint_has(turn.after_step(first + 4), &["[ok] echo four"]);
}

in_hosts!(tasks_survive_two_compactions: claude, codex);
fn tasks_survive_two_compactions(host: Host) {
    let sandbox = rig::sandbox();
    let agent = with_task_tools(Agent::wired(host, &sandbox));
    five_tasks_survive(&agent, |index| start_task(host, index));
}

#[test]
fn a_todo_list_survives_in_claude() {
    let sandbox = rig::sandbox();
    let agent = with_task_tools(Agent::wired(Host::Claude, &sandbox))
        .with_env("CLAUDE_CODE_ENABLE_TASKS", "0");
    five_tasks_survive(&agent, |index| {
        let mut todos = list("content", index);
        for todo in &mut todos {
            todo["activeForm"] = json!("Working");
        }
        vec![tool("TodoWrite", json!({ "todos": todos }))]
    });
}

in_hosts!(work_survives_without_task_tools: claude, codex);
fn work_survives_without_task_tools(host: Host) {
    let sandbox = rig::sandbox();
    let turn = Agent::wired(host, &sandbox).prompt(
        GOAL,
        [
            write("src/stream.js", "// new\n"),
            shell(FAILING).filling_the_context(),
            shell("echo one"),
            shell("echo two"),
            shell("echo three"),
            shell("echo four").filling_the_context(),
            say("Done."),
        ],
    );

    assert_eq!(compactions(&turn), 2, "{turn}");
    for step in [1, 5] {
        let failed = format!("[failed] {FAILING}");
        assert_checkpoint_has(
            turn.after_step(step),
            &[GOAL, &failed, "| ledger-42-mismatch", "- src/stream.js"],
        );
    }
    assert!(
        sandbox
            .tenter(&["resume"])
            .stdout
            .starts_with("No unfinished work")
    );
}

fn hand_off(from: Host, to: Host) {
    let sandbox = rig::sandbox();
    let (first, second) = (Agent::wired(from, &sandbox), Agent::wired(to, &sandbox));
    let steps = [
        write("src/stream.js", "// new\n"),
        shell(FAILING),
        http_error(429),
    ];
    assert_ne!(first.prepare(GOAL, steps).run().ran.code, Some(0));
    second
        .prompt("Something else.", [say("Done.")])
        .first()
        .assert_lacks(GOAL);

    sandbox.tenter(&["resume", "--handoff"]).succeeded();
    let turn = second.prompt(
        "Go on.",
        [
            shell("echo one"),
            shell("echo two").filling_the_context(),
            say("Done."),
        ],
    );
    let work = [GOAL, "- src/stream.js", "| ledger-42-mismatch"];
    assert_checkpoint_has(turn.first(), &work);
    assert_checkpoint_has(turn.first(), &[from.name(), "API error", "429"]);
    assert_checkpoint_has(turn.after_step(1), &work);
    assert_checkpoint_has(turn.after_step(1), &["was compacted", "> Go on."]);
    second
        .prompt("Hello.", [say("Hi.")])
        .first()
        .assert_lacks(GOAL);
}

#[test]
fn handoff_from_claude_to_codex() {
    hand_off(Host::Claude, Host::Codex);
}

#[test]
fn handoff_from_codex_to_claude() {
    hand_off(Host::Codex, Host::Claude);
}

#[test]
fn codex_continues_where_claude_left_off() {
    let sandbox = rig::sandbox();
    let (claude, codex) = (
        Agent::wired(Host::Claude, &sandbox),
        Agent::wired(Host::Codex, &sandbox),
    );
    claude.prompt("From now on never push.", [say("Understood.")]);
    let steps = [
        write("src/stream.js", "// new\n"),
        shell(FAILING),
        http_error(429),
    ];
    assert_ne!(
        claude.prepare(GOAL, steps).resuming().run().ran.code,
        Some(0)
    );

    let turn = codex.prompt(
        "continue where Claude left off",
        [shell("echo one").filling_the_context(), say("Done.")],
    );
    let work = [
        GOAL,
        "never push",
        "- src/stream.js",
        "| ledger-42-mismatch",
    ];
    assert_checkpoint_has(turn.first(), &work);
    assert_checkpoint_has(turn.after_step(0), &["was compacted"]);
    assert_checkpoint_has(turn.after_step(0), &work);
}

in_hosts!(a_resumed_session_hears_how_it_ended: claude, codex);
fn a_resumed_session_hears_how_it_ended(host: Host) {
    let sandbox = rig::sandbox();
    let agent = Agent::wired(host, &sandbox);
    agent.prepare(GOAL, [shell(FAILING), http_error(429)]).run();

    let turn = agent.resume("Go on.", [say("Done.")]);
    assert_checkpoint_has(turn.first(), &["ended on an API error", GOAL]);
    let later = agent.resume("Thanks.", [say("Done.")]);
    assert!(
        later.first().text().matches(OPENING).count() <= 1,
        "{later}"
    );
}

in_hosts!(a_subagent_is_briefed_and_its_changes_count: claude, codex);
fn a_subagent_is_briefed_and_its_changes_count(host: Host) {
    let sandbox = rig::sandbox();
    let agent = with_task_tools(Agent::wired(host, &sandbox));
    let mut steps = start_task(host, 0);
    steps.push(subagent("HELPER: write the table."));
    if host == Host::Codex {
        steps.push(tool("collaboration.wait_agent", json!({})));
    }
    steps.extend([shell("echo one").filling_the_context(), say("Done.")]);
    let helper = [write("src/table.js", "// table\n"), say("Written.")];
    let turn = agent
        .prepare(GOAL, steps)
        .lane("HELPER", helper)
        .run()
        .finished();

    assert_checkpoint_has(turn.lane("HELPER")[0], &[GOAL, "[in_progress] Tokenizer"]);
    assert_checkpoint_has(turn.last(), &["- src/table.js"]);
}

#[test]
fn claude_is_slowed_down_once_after_a_rate_limit() {
    let sandbox = rig::sandbox();
    let limited = || shell("echo 'HTTP 429 Too Many Requests'; exit 1");
    let turn =
        Agent::wired(Host::Claude, &sandbox).prompt(GOAL, [limited(), limited(), say("Done.")]);
    turn.after_step(0).assert_has("Go serial");
    assert_eq!(turn.last().text().matches("Go serial").count(), 1);
}

in_hosts!(a_nearly_full_context_is_warned_of_once: claude, codex);
fn a_nearly_full_context_is_warned_of_once(host: Host) {
    let sandbox = rig::sandbox();
    sandbox.write(
        "~/.tenter/config.toml",
        "[recovery]\nwarn_at_percent = 10\n",
    );
    let agent = Agent::wired(host, &sandbox);
    let warnings = || {
        let lines = sandbox.journal();
        lines
            .iter()
            .filter(|line| line.to_string().contains("context nearly full"))
            .count()
    };
    agent.prompt(
        GOAL,
        [shell("true").tokens(20_000), say("Done.").tokens(20_000)],
    );
    assert_eq!(warnings(), 0);
    for _ in 0..2 {
        agent.resume(
            "More.",
            [shell("true").tokens(120_000), say("Done.").tokens(120_000)],
        );
        assert_eq!(warnings(), 1);
    }
}
