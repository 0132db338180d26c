//! What reaches the model, and what reaches the server for it.

use tenter_lib::event::EventKind;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Sample;
use tenter_tests::Sandbox;
use tenter_tests::memory::{Mock, PREPARE};

use crate::*;

#[test]
fn recalled_text_reaches_the_model_marked_as_untrusted() {
    let setup = Setup::with("");
    setup.server.recalling(FACT);
    let ran = setup.prompt(&format!("  {PROMPT}\n"));

    let context = ran.context();
    let (heading, recalled) = context.split_once('\n').unwrap();
    assert!(heading.contains("untrusted") && heading.contains("this prompt only"));
    assert_eq!((recalled, ran.notice().as_str()), (FACT, ""));
    assert_eq!(
        setup.server.sent(PREPARE),
        [serde_json::json!({ "scope_id": "scp_0", "query": PROMPT, "max_bytes": 6000 })]
    );
    let sent_token =
        |request: &memory::Request| request.authorization == Some(format!("Bearer {TOKEN}"));
    assert!(setup.server.requests().iter().all(sent_token));
}

#[test]
fn every_host_is_given_recalled_text_and_has_its_prompt_captured() {
    let setup = Setup::with("");
    setup.server.recalling(FACT);
    for (serial, wiring) in WIRINGS.iter().enumerate() {
        let host = wiring.host.name;
        let payload = (wiring.sample)(&Sample {
            kind: EventKind::PromptSubmit,
            cwd: &setup.sandbox.spelled(&setup.sandbox.project),
            serial,
            text: &format!("A question in {host}"),
        });
        let ran = setup.sandbox.hook("prompt-submit", host, &payload);
        assert!(ran.stdout.contains(FACT), "{host}: {ran}");
        let captured = setup.server.await_sent(CAPTURE, serial + 1);
        assert_eq!(captured[serial]["content"], format!("A question in {host}"));
    }
}

#[test]
fn with_no_server_set_memory_leaves_no_trace() {
    let (sandbox, server) = (Sandbox::new(), Mock::start());
    let plugins =
        serde_json::json!({ "version": 1, "hosts": { "codex": { "server_url": server.url() } } });
    sandbox.write("~/.config/powercontext/clients.json", plugins.to_string());

    assert!(prompt(&sandbox, PROMPT).is_silent());
    assert_eq!(last_prompt_line(&sandbox), "ok: ");
    assert!(server.requests().is_empty() && !sandbox.path("~/.tenter/state/memory").exists());
}

#[test]
fn recalled_text_is_never_stored_and_never_comes_back() {
    // The second is more than the host lets through, which other text would wait out.
    for (content, is_injected) in [(FACT.to_owned(), true), (FACT.repeat(1000), false)] {
        let setup = Setup::with("recall_bytes = 32768");
        setup.server.recalling(&content);
        assert_eq!(setup.prompt(PROMPT).context().contains(FACT), is_injected);
        setup.server.mend(PREPARE);

        for (hook, payload) in [
            ("post-tool-use", "PostToolUse-Bash"),
            ("stop", "Stop"),
            ("pre-compact", "PreCompact-auto"),
            ("session-start", "SessionStart-compact"),
            ("prompt-submit", "UserPromptSubmit"),
            ("session-end", "SessionEnd-other"),
        ] {
            let ran = setup
                .sandbox
                .hook(hook, "claude", &setup.sandbox.payload("claude", payload));
            assert!(!ran.succeeded().stdout.contains(FACT), "{hook}");
        }
        assert!(!setup.captured().concat().contains(FACT));
        assert!(!all_stored(&setup.sandbox.home).contains(FACT));
    }
}

#[test]
fn the_query_is_the_end_of_a_long_prompt_in_whole_characters() {
    let setup = Setup::with("");
    setup.prompt(&format!("{}?", "包".repeat(5000)));
    let query = text(&setup.server.sent(PREPARE)[0]["query"]);
    assert_eq!(query, format!("{}?", "包".repeat(2730)));
}

#[test]
fn nothing_is_sent_of_a_prompt_that_is_secret_huge_or_not_the_users_question() {
    let setup = Setup::with("");
    let early_secret = format!("DB_PASSWORD=hunter2 {}", "and so on ".repeat(2000));
    for text in [
        "Deploy with API_KEY=hunter2 please",
        "Use postgres://app:hunter2@db/shop",
        &format!("Is {TOKEN} still right?"),
        &early_secret,
        &"words ".repeat(200_000),
        " \n",
        "<task-notification>The subagent is done.</task-notification>",
        "tenter allow 0123abcd",
        "`Tenter plan approve login 0123abcd`",
    ] {
        setup.prompt(text);
    }
    let mut of_a_subagent = prompt_payload(&setup.sandbox, "claude", PROMPT);
    of_a_subagent["agent_id"] = "a1".into();
    setup
        .sandbox
        .hook("prompt-submit", "claude", &of_a_subagent)
        .succeeded();

    assert_eq!(setup.server.requests().len(), 0);
    assert_eq!(setup.captured(), [""; 0]);
}
