//! What is being asked now, which instructions still stand, and the plan.

use serde_json::{Value, json};
use tenter_tests::Sandbox;

use crate::transcript::{call, codex_prompt, codex_turn_end, line, prompt, ran, reply, wrote};
use crate::{GOAL, SECRET, Session, after_compacting, assert_has, assert_lacks, part};

const UNDER_WAY: &str = "The request under way";
const STANDING: &str = "The user's standing instructions";

fn turn(text: &str) -> String {
    prompt(text) + &reply("Done.")
}

#[test]
fn the_request_under_way_comes_first_and_a_finished_one_is_marked() {
    let deletion = "Delete the exports folder, but never touch the ledger.";
    let text = after_compacting(&[turn("hi"), turn(deletion), prompt(GOAL), wrote("a.js")]);
    assert!(text.find(GOAL) < text.find("Delete"), "{text}");
    assert_has(part(&text, UNDER_WAY), &[GOAL]);
    assert_has(part(&text, STANDING), &["never touch the ledger"]);
    assert_lacks(part(&text, STANDING), &["Delete"]);
    assert_has(
        &text,
        &["> [finished] Delete the exports", "> [finished] hi"],
    );

    let idle = after_compacting(&[turn(deletion)]);
    assert_has(
        part(&idle, "The user's last request, finished"),
        &[deletion],
    );
    assert_lacks(&idle, &[UNDER_WAY]);
}

#[test]
fn a_standing_instruction_outlives_any_number_of_requests() {
    let mut lines = vec![turn("hi"), turn(GOAL), turn("From now on never push.")];
    lines.extend((0..80).map(|number| {
        turn(&format!(
            "Rename the helper number {number} and don't log {number}."
        ))
    }));
    assert_has(
        part(&after_compacting(&lines), STANDING),
        &["> From now on never push."],
    );
}

#[test]
fn a_bare_answer_keeps_its_question() {
    let question = format!(
        "{} Shall I A) drop the table, or B) keep it?",
        "Some thoughts. ".repeat(400)
    );
    let mut lines = vec![prompt(GOAL), reply(&question), prompt("B"), wrote("a.js")];
    assert_has(
        part(&after_compacting(&lines), UNDER_WAY),
        &["> B\n", "or B) keep it?"],
    );
    lines.extend([
        reply("Kept."),
        prompt("Now write the manual for the parser."),
    ]);
    assert_has(
        part(&after_compacting(&lines), "Earlier"),
        &["] B\n", "or B) keep it?"],
    );
}

#[test]
fn what_the_host_says_in_the_users_place_is_never_theirs() {
    let queue = |operation: &str, content: Value| {
        line(&json!({ "type": "queue-operation", "operation": operation, "content": content }))
    };
    let text = after_compacting(&[
        prompt(&format!(
            "<system_instruction>MACHINE</system_instruction>\n{GOAL}"
        )),
        prompt("<ci-monitor-event>Never MACHINE</ci-monitor-event>"),
        prompt("<brand-new-notification id=\"1\">MACHINE</brand-new-notification>"),
        prompt("Operation stopped by hook: MACHINE"),
        line(
            &json!({ "type": "user", "origin": { "kind": "peer" }, "message": { "role": "user", "content": "MACHINE" } }),
        ),
        queue("enqueue", json!(r#"{"task_id":"MACHINE"}"#)),
        queue("enqueue", json!("Typed meanwhile.")),
        queue("remove", Value::Null).repeat(2),
        prompt("<date-picker>is broken</date-picker>"),
    ]);
    assert_has(&text, &[GOAL, "> Typed meanwhile.", "> <date-picker>"]);
    assert_lacks(&text, &["MACHINE"]);
}

#[test]
fn turns_undone_by_a_rewind_are_dropped() {
    let after = |parent: &str, id: &str, text: &str| {
        line(
            &json!({ "parentUuid": parent, "uuid": id, "type": "user", "message": { "role": "user", "content": text } }),
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write(".vibe/notes.md", "");
    let claude = Session::claude(&sandbox, "one").with(&[
        after("start", "1", GOAL) + &reply("Done."),
        after("reply", "2", "Never mention UNDONE.") + &wrote("UNDONE.js") + &reply("UNDONE"),
        after("later", "3", "More UNDONE.") + &ran("echo UNDONE", ""),
        after("reply", "4", "Write the manual instead."),
        after("start", "5", "Continue.").replace(r#""uuid""#, r#""isMeta":true,"uuid""#),
    ]);
    let claude = claude.compact();
    assert_lacks(&sandbox.read(".vibe/last_task_context.jsonl"), &["UNDONE"]);
    let codex = Session::codex(&sandbox, "two").with(&[
        codex_prompt(GOAL) + &codex_turn_end(),
        codex_prompt("Never mention UNDONE.") + &codex_turn_end(),
        codex_prompt("More UNDONE.") + &codex_turn_end(),
        line(&json!({ "type": "event_msg", "payload": { "type": "thread_rolled_back", "num_turns": 2 } })),
        codex_prompt("Write the manual instead."),
    ]);
    for text in [claude, codex.compact()] {
        assert_has(
            &text,
            &["> Write the manual instead.", &format!("[finished] {GOAL}")],
        );
        assert_lacks(&text, &["UNDONE"]);
    }
}

fn plan(lines_each: usize) -> String {
    let section = |number| {
        format!(
            "## Step {number}\n\n{}",
            format!("Detail of part {number}.\n").repeat(lines_each)
        )
    };
    format!(
        "# Streaming\n\n{}",
        (1..=12).map(section).collect::<String>()
    )
}

#[test]
fn a_plan_is_shown_whole_or_as_an_outline_with_a_file() {
    let ways: [fn(&str) -> String; 3] = [
        |plan| prompt(&format!("Implement the following plan:\n\n{plan}")),
        |plan| {
            call(
                "ExitPlanMode",
                &json!({ "plan": plan }),
                "User has approved your plan.",
                false,
            )
        },
        |plan| {
            call(
                "ExitPlanMode",
                &json!({}),
                &format!("Approved.\n\n## Approved Plan (edited by user):\n{plan}"),
                false,
            )
        },
    ];
    for way in ways {
        let short = after_compacting(&[prompt(GOAL), way(&plan(2))]);
        assert_eq!(short.matches("Detail of").count(), 24, "{short}");

        let (sandbox, long) = (Sandbox::new(), plan(80));
        let mut lines = vec![prompt(GOAL), way(&format!("{long}Use {SECRET}"))];
        lines.extend(
            (0..60).map(|number| turn(&format!("Now look at the module number {number}, please."))),
        );
        let text = Session::claude(&sandbox, "one").with(&lines).compact();
        assert_has(
            part(&text, "The plan"),
            &["## Step 1\n", "## Step 7\n", "## Step 12\n"],
        );
        let (_, rest) = text.split_once("The whole text is in ").unwrap();
        let whole = sandbox.read(rest.lines().next().unwrap());
        assert_has(&whole, &[&long, "Use [redacted]"]);
    }
    let refused = call(
        "ExitPlanMode",
        &json!({ "plan": plan(2) }),
        "The user doesn't want to proceed with this tool use.",
        true,
    );
    assert_lacks(&after_compacting(&[prompt(GOAL), refused]), &["Detail of"]);
}

#[test]
fn a_rule_that_is_given_again_comes_after_what_lifted_it() {
    let text =
        after_compacting(&["Never push.", "You can push now.", "Never push.", GOAL].map(turn));
    assert_has(
        part(&text, STANDING),
        &["> You can push now.\n> Never push."],
    );
}
