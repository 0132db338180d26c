//! `tenter --help`, with the commands grouped by task. Clap itself can only list them all together.

use std::fmt::Write;

use clap::Command;

/// Every command that is not hidden belongs to one task. The command reference follows this order.
const TASKS: [(&str, &[&str]); 7] = [
    (
        "Set up",
        &["install", "status", "doctor", "repair", "demo", "uninstall"],
    ),
    (
        "Undo and the guard",
        &["undo", "check", "rules", "allow", "pause"],
    ),
    ("Your own hooks", &["hooks", "trust"]),
    ("Recovery and memory", &["resume", "memory"]),
    ("Plans and skills", &["init", "plan", "skill"]),
    ("See what happened", &["log", "report", "errors"]),
    ("For scripts and packages", &["smoke", "scan", "generate"]),
];

/// Each task with its commands.
pub fn tasks(tenter: &Command) -> impl Iterator<Item = (&'static str, Vec<&Command>)> {
    TASKS.into_iter().map(|(task, names)| {
        let commands = names.iter().filter_map(|name| tenter.find_subcommand(name));
        (task, commands.collect())
    })
}

pub fn grouped(tenter: Command) -> Command {
    let styles = tenter.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (task, commands) in tasks(&tenter) {
        let _ = writeln!(template, "\n{heading}{task}:{heading:#}");
        for command in commands {
            let about = command.get_about().unwrap_or_default();
            let name = command.get_name();
            let _ = writeln!(template, "  {literal}{name:10}{literal:#} {about}");
        }
    }
    let _ = write!(
        template,
        "\n{heading}Options:{heading:#}\n{{options}}\n\n\
        Start with `tenter install`. `tenter help COMMAND` explains one command.\n"
    );
    tenter.help_template(template)
}
