//! `tenter --help` and `docs/commands.md`.

use std::collections::BTreeSet;
use std::fs;

use insta::assert_snapshot;
use tenter_tests::{Sandbox, workspace_root};

fn printed(args: &[&str]) -> String {
    Sandbox::new().tenter(args).succeeded().stdout.clone()
}

#[test]
fn the_help_is_grouped_by_task() {
    let help = printed(&["--help"]).replace("tenter.exe", "tenter");
    assert_snapshot!(help, @"
    Tenter adds undo, a guard and your own hooks to AI coding agents

    Usage: tenter <COMMAND>

    Set up:
      install    Add the hooks to each host (agent program) found on this machine
      status     Show whether you are protected in each host
      doctor     Run every check, and show when each host last called a hook
      repair     Fix what `doctor` finds, or say how to fix it
      demo       Play a sample session, to show what Tenter does
      uninstall  Take the hooks out of the hosts' config files

    Undo and the guard:
      undo       Take back the agent's last change to your files
      check      Show what the guard would say to a command, without running it
      rules      List the guard's rules, and whether each asks or denies
      allow      Let one stopped call through, using the code in its message
      pause      Pause the guard, and the checks on plans and skills, for a while

    Your own hooks:
      hooks      List, propose and add your own rules, commands and notifications
      trust      Accept project settings that run commands or loosen the guard

    Recovery and memory:
      resume     Show unfinished work, or hand it to the next session
      memory     Store, find or forget facts about this project

    Plans and skills:
      init       Make agents in this project work to a plan that you approve
      plan       Make, show, approve, check and close plans
      skill      Mark a skill as finished, or show skills' runs and stages

    See what happened:
      log        Show what the agent did, and what the hooks answered
      report     Write an HTML page that sums up what the hooks did
      errors     Write a Markdown page for each kind of hook failure

    For scripts and packages:
      smoke      Run each hook as its host would, in a scratch folder
      scan       Look for hooks that failed in the last 7 days
      generate   Print shell completions, the man page or the command reference

    Options:
      -h, --help     Print help
      -V, --version  Print version

    Start with `tenter install`. `tenter help COMMAND` explains one command.
    ");
}

/// The man page lists clap's own commands, and the reference those that have a task.
#[test]
fn every_command_has_one_task() {
    let (man, reference) = (
        printed(&["generate", "man"]),
        printed(&["generate", "markdown"]),
    );
    let defined = man.lines().filter_map(|line| line.strip_prefix(".SS "));
    let mut defined: Vec<_> = defined.collect();
    let headings = reference.lines().filter(|line| line.starts_with("###"));
    let mut listed: Vec<_> = headings
        .map(|it| it.trim_start_matches(['#', ' ']))
        .collect();
    defined.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, defined);
}

#[test]
fn every_argument_is_explained_by_a_sentence() {
    let reference = printed(&["generate", "markdown"]);
    let rows = reference.lines().filter(|line| line.starts_with("| `"));
    let meanings: BTreeSet<_> = rows.filter_map(|row| row.split(" | ").nth(1)).collect();
    assert!(meanings.len() > 100, "{reference}");
    for meaning in meanings {
        let first_word = meaning.split(' ').next().unwrap();
        let is_fragment = ["A", "The", "Only", "By", "As", "What", "How"].contains(&first_word);
        assert!(
            meaning.starts_with(char::is_uppercase) && !is_fragment,
            "{meaning}"
        );
    }
}

#[test]
fn the_reference_is_current() {
    let page = printed(&["generate", "markdown"]);
    let file = workspace_root().join("docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == page,
        "docs/commands.md is out of date: run this test with UPDATE_DOCS=1"
    );
}
