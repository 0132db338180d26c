//! `tenter plan check`. It reads the project alone, so it runs in CI.

use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;
use tenter_lib::text::printable;
use tenter_lib::user_hooks::run_checks;
use tenter_lib::workflow::Workflow;
use tenter_lib::workflow::catalog::Catalog;
use tenter_lib::workflow::focus::Focus;
use tenter_lib::workflow::plan::Plan;
use tenter_lib::workflow::verdict::{Extent, Verdict};

use crate::cli::output::{self, BAD, GOOD, STRONG, WARNING, painted, say};

#[derive(clap::Args)]
pub struct Args {
    /// Name the plan. Without it, the active plan is checked, or else the one accepted last
    name: Option<String>,
    /// Also run the project's check commands, trusted or not
    #[arg(long)]
    run_checks: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, workflow: &Workflow) -> Result<ExitCode> {
    let catalog = Catalog::scan(workflow);
    let named = args
        .name
        .as_deref()
        .map(|name| super::named(&catalog, name).cloned());
    let files = named.transpose()?.or_else(|| super::default_plan(workflow));
    if files.is_none() && !Focus::of(&catalog).open.is_empty() {
        bail!("several plans are open; name one that `tenter plan status` lists");
    }
    let Some(files) = files.as_ref().or_else(|| catalog.last_finished()) else {
        bail!("there is no plan. {}", super::how_to_start(workflow));
    };
    let plan = catalog.load(files);
    let commands = [
        &workflow.settings.check[..],
        &workflow.settings.untrusted_checks,
    ]
    .concat();
    let wanted: &[_] = if args.run_checks { &commands } else { &[] };
    let checks = run_checks(
        workflow.world,
        wanted,
        workflow.workspace.root,
        workflow.settings.check_timeout(),
    );
    let verdict = Verdict::of(workflow, &plan, Extent::Whole, checks);
    if args.json {
        output::json(&json!({
            "plan": plan.name(),
            "passed": verdict.passes(),
            "findings": verdict.findings,
            "checks": verdict.checks,
            "dps": verdict.dps,
            "rahs": verdict.rahs,
        }))?;
    } else {
        show(&plan, &verdict, commands.len());
    }
    Ok(output::exit_code(verdict.passes()))
}

fn show(plan: &Plan, verdict: &Verdict, commands: usize) {
    say!(
        "{}: {}",
        painted(STRONG, plan.name()),
        printable(&plan.summary())
    );
    for finding in &verdict.findings {
        let label = if finding.blocks {
            painted(BAD, "fail")
        } else {
            painted(WARNING, "note")
        };
        say!("  {label} {}", printable(&finding.to_string()));
    }
    for check in &verdict.checks {
        if check.passed {
            say!(
                "  {} `{}`",
                painted(GOOD, "pass"),
                printable(&check.command)
            );
        }
        for line in check.output.lines() {
            say!("       {}", printable(line));
        }
    }
    for score in verdict.dps.iter().chain(&verdict.rahs) {
        say!("{score}");
    }
    if verdict.checks.len() < commands {
        say!("The check commands were not run; --run-checks runs them.");
    }
    match verdict.blocking().count() {
        0 => say!("{}", painted(GOOD, "Passed.")),
        count => say!("{}", painted(BAD, &format!("Failed: {count} to resolve."))),
    }
}
