//! Which work a completed task takes with it, and what becomes of tasks that were handed over.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::transcript::{call, failed, prompt, ran, reply, set, task, wrote};
use crate::{GOAL, Session, after_compacting, assert_has, assert_lacks};

fn todos(list: &[(&str, &str)]) -> String {
    let todos: Vec<_> = list
        .iter()
        .map(|(subject, state)| json!({ "content": subject, "status": state }))
        .collect();
    call("TodoWrite", &json!({ "todos": todos }), "", false)
}

#[test]
fn a_task_in_progress_keeps_its_work_when_another_is_completed() {
    let by_id = [
        task("One") + &task("Two") + &set(1, "in_progress"),
        set(2, "in_progress"),
        set(1, "completed"),
        set(2, "completed"),
    ];
    let by_list = [
        todos(&[("One", "in_progress"), ("Two", "pending")]),
        todos(&[("One", "in_progress"), ("Two", "in_progress")]),
        todos(&[("One, reworded", "completed"), ("Two", "in_progress")]),
        todos(&[("Two", "completed")]),
    ];
    for [start_one, start_two, end_one, end_two] in [by_id, by_list] {
        let mut lines = vec![
            prompt(GOAL),
            start_one,
            ran("make one", ""),
            start_two,
            wrote("two.js"),
            ran("make two", ""),
            failed("npm test", "boom"),
            end_one,
        ];
        let text = after_compacting(&lines);
        assert_has(
            &text,
            &[
                "in progress began, oldest first:\n- [ok] make two",
                "[failed] npm test",
                "| boom",
            ],
        );
        assert_lacks(&text, &["make one"]);
        lines.push(end_two);
        let text = after_compacting(&lines);
        assert_lacks(&text, &["make two", "npm test"]);
        assert_has(&text, &["- two.js"]);
    }
}

#[test]
fn a_task_that_first_appears_as_completed_is_no_boundary() {
    let plan = todos(&[("Look around", "completed"), ("Fix", "in_progress")]);
    for tasks in [
        plan.clone(),
        todos(&[("Fix", "pending")]) + &plan,
        set(7, "completed"),
    ] {
        let text = after_compacting(&[
            prompt(GOAL),
            wrote("half.js"),
            failed("make", "boom"),
            tasks,
        ]);
        assert_has(&text, &["Files changed:\n- half.js", "| boom"]);
    }
}

#[test]
fn tasks_that_were_handed_over_do_not_stay_open() {
    let sandbox = Sandbox::new();
    Session::claude(&sandbox, "one")
        .with(&[prompt(GOAL), task("Grammar")])
        .fail();
    sandbox.tenter(&["resume", "--handoff"]).succeeded();
    let next = Session::claude(&sandbox, "two");
    next.start("startup");
    let next = next.with(&[prompt("Go on."), reply("All done.")]);
    assert_has(
        &next.compact(),
        &["Tasks at the handoff", "[pending] Grammar"],
    );
    next.end();
    assert!(
        Session::claude(&sandbox, "three")
            .start("startup")
            .is_silent()
    );
    assert_has(&sandbox.tenter(&["resume"]).stdout, &["No unfinished work"]);

    next.append(&[task("Manual")]);
    let text = next.compact();
    assert_has(&text, &["Tasks:\n- #1 [pending] Manual"]);
    assert_lacks(&text, &["Grammar"]);
}
