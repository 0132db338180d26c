//! Export, import, and the upload of local memories.

use tenter_tests::memory::REMEMBER;

use crate::local::{listed, remember};
use crate::*;

#[test]
fn an_export_is_imported_whole_and_once() {
    let (from, to) = (Sandbox::new(), Sandbox::new());
    remember(&from, &[FACT]);
    remember(&from, &["--kind", "decision", "No ORM:\n\n- it hid joins"]);
    remember(&from, &["--user", "I am private."]);
    let exported = run_memory(&from, &["export"]).stdout;
    insta::assert_snapshot!(exported, @r"
    # Memories

    ## decision

    - No ORM:

      - it hid joins

    ## fact

    - We install with pnpm.
    ");
    let windows = format!("\u{feff}{}", exported.replace('\n', "\r\n"));
    to.write(
        "notes.md",
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    for expected in [
        "Imported 2; 0 already there.\n",
        "Imported 0; 2 already there.\n",
    ] {
        assert_eq!(run_memory(&to, &["import", "notes.md"]).stdout, expected);
    }
    assert_eq!(run_memory(&to, &["export"]).stdout, exported);
    assert_fails(&run_memory(&to, &["export", "notes.md"]), "--force");
}

#[test]
fn one_bad_memory_stops_the_whole_import() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", "- Fine.\n- DB_PASSWORD=hunter2abc\n");
    assert_fails(&run_memory(&sandbox, &["import", "notes.md"]), "line 2");
    assert_eq!(listed(&sandbox, &[]).len(), 0);
}

#[test]
fn connect_offers_to_upload_and_sends_nothing_unasked() {
    let (sandbox, server) = (Sandbox::new(), Mock::start());
    remember(&sandbox, &[FACT]);
    remember(&sandbox, &["--user", "I am private."]);
    let offered = run_memory(&sandbox, &["connect", &server.url()]);
    assert!(
        offered.succeeded().stdout.contains("connect --upload"),
        "{offered}"
    );
    assert_eq!(server.sent(REMEMBER).len(), 0);

    run_memory(&sandbox, &["connect", "--upload"]).succeeded();
    let sent: Vec<_> = server
        .sent(REMEMBER)
        .iter()
        .map(|body| text(&body["text"]))
        .collect();
    assert_eq!(sent, [FACT]);
    assert_eq!(listed(&sandbox, &["--local"]), [FACT, "I am private."]);
}
