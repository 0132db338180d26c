//! Plans and settings as people really save them.

use crate::project::*;

const BOXES: &str = "## Build and lint\n\n- [x] [T] builds — evidence: 0 errors\n- [ ] [T] tests pass\n- [ ] [R] runs\n\n```\n- [ ] an example\n```\n";

#[test]
fn every_way_of_saving_a_checklist_reads_the_same() {
    let project = Project::approved(&[]);
    let variants = [
        BOXES.into(),
        BOXES.replace('\n', "\r\n"),
        BOXES.replace('\n', "\r"),
        BOXES.replace('\n', "  \n\n"),
        format!("\u{feff}{BOXES}"),
        format!("---\ntitle: Login\n---\nChecklist\n=========\n\n{BOXES}"),
        BOXES.to_uppercase(),
        BOXES.to_lowercase(),
        BOXES.replace("- [", "* [").replace("[x]", "[X]"),
        BOXES.replace("- [", "1. ["),
        BOXES
            .replace('[', "［")
            .replace("［ ", "［　")
            .replace(']', "］")
            .replace("evidence: ", "证据："),
        BOXES.replace('[', "【").replace(']', "】"),
        BOXES.replace("```", "~~~"),
        BOXES.replace(" — evidence: ", "\u{a0}—\u{a0}evidence\u{202f}:\u{a0}"),
    ];
    for text in variants {
        project.write(CHECKLIST, &text);
        let report = project.tenter(&["plan", "check", "--json"]).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let own: Vec<_> = findings
            .filter(|finding| finding["file"] == CHECKLIST)
            .collect();
        assert_eq!(own.len(), 1, "{text:?}: {own:#?}");
        has(
            &own[0]["text"].as_str().unwrap().to_lowercase(),
            &["open: ", "tests pass"],
        );
        has(
            project.status()["plan"]["summary"].as_str().unwrap(),
            &["1 of 4 done"],
        );
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_keep_the_approval() {
    let project = Project::approved(&[]);
    for path in [
        PLAN,
        SETTINGS,
        &format!("{DAY}/login.approval.json"),
        &format!("{DAY}/login.audit.jsonl"),
    ] {
        project.write(
            path,
            format!("\u{feff}{}", project.read(path).replace('\n', "\r\n")),
        );
    }
    assert!(project.try_write("src/app.js", "1").is_silent());
    assert_eq!(project.records(&[]).len(), 2);
    refused(&project.stop());
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_never_taken_as_done() {
    let utf16: Vec<u8> = BOXES.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str); 4] = [
        (&utf16, "UTF-8"),
        (b"- [ ] \xb2\xe2\xca\xd4\n", "UTF-8"),
        (b"```\n- [ ] hidden\n", "never closed"),
        (&vec![b'a'; 3 << 20], "limit"),
    ];
    for (content, cause) in cases {
        let project = Project::approved(&[]);
        project.edit("src/app.js", "1");
        project.tick(PLAN);
        project.write(CHECKLIST, content);
        has(&refused(&project.stop()), &[CHECKLIST, cause]);
    }
}

#[test]
fn a_damaged_approval_approves_nothing_and_is_not_replaced() {
    let project = Project::approved(&[]);
    let path = format!("{DAY}/login.approval.json");
    project.write(&path, "<<<<<<< ours\n");
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["login.approval.json cannot be read"],
    );
    has(
        &project.tenter(&["plan", "approve"]).stderr,
        &["mend or remove it"],
    );
    assert_eq!(project.read(&path), "<<<<<<< ours\n");
}

#[test]
fn a_wrong_setting_is_named_with_its_line() {
    let project = Project::initialised(&[]);
    for (line, cause) in [
        ("gate = 'strict'", "not one of off, warn, block"),
        ("gaet = 'off'", "unknown field"),
        ("dir = '../elsewhere'", "not a folder inside the project"),
        ("check_timeout = '1h'", "at most 9m"),
        ("min_rahs = 120", "at most 100"),
    ] {
        project.write(SETTINGS, format!("[workflow]\nlayout = 'ADD'\n{line}\n"));
        let ran = project.tenter(&["plan", "check"]);
        assert_eq!(ran.code, Some(1));
        has(&ran.stderr, &["config.toml:3", cause]);
    }
}

#[test]
fn a_devlog_that_cannot_take_its_entry_is_named_and_the_acceptance_waits() {
    for content in [&b"# \xb2\xe2\xca\xd4\n"[..], b"#\0 \0a\0"] {
        let project = Project::approved(&[]);
        project.edit("src/app.js", "1");
        project.tick(PLAN);
        project.write(DEVLOG, content);
        has(&passed(&project.stop()), &[DEVLOG, "UTF-8"]);
        has(&project.journal().pop().unwrap().to_string(), &[DEVLOG]);
        assert_eq!(std::fs::read(project.path(DEVLOG)).unwrap(), content);
        assert_eq!(project.status()["plan"]["state"], "active");

        project.write(DEVLOG, "# Notes\n");
        has(&passed(&project.stop()), &["login is accepted"]);
        has(&project.read(DEVLOG), &["# Notes", "`src/app.js`"]);
    }
}

#[test]
fn a_draft_that_cannot_be_read_has_not_lapsed_and_no_approval_is_offered() {
    let project = Project::initialised(&[]);
    project.write(PLAN, PLAN_TEXT);
    project.write(CHECKLIST, b"- [ ] \xb2\xe2");
    assert_eq!(project.status()["plan"]["approval"]["state"], "draft");
    for said in [
        project.tenter(&["plan", "status"]).stdout,
        project.tenter(&["plan", "check"]).stdout,
        project
            .tenter(&["init", "--approve"])
            .succeeded()
            .stdout
            .clone(),
        project.prompt("tenter plan approve login").notice(),
        project.start().context(),
        refused(&project.try_write("src/app.js", "1")),
    ] {
        has(&said, &[&format!("{CHECKLIST} cannot be read"), "UTF-8"]);
        lacks(&said, &["lapsed", "plan approve"]);
    }
}
