//! `tenter plan`.

mod check;
pub mod commands;
mod new;
pub mod scaffold;
mod status;

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use tenter_lib::text::printable;
use tenter_lib::workflow::Workflow;
use tenter_lib::workflow::approval::{self, Standing};
use tenter_lib::workflow::plan::{Catalog, Files, Plan};
use tenter_lib::workflow::verdict::Extent;
use tenter_lib::world::World;

use super::output::{STRONG, painted, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a plan's documents from the project's templates
    New(new::Args),
    /// Show the active plan, its step and round, and the other plans
    Status(status::Args),
    /// Approve a plan as it reads now, and make it the active one
    Approve {
        /// By default the active plan
        name: Option<String>,
        /// Approve only if the plan still has this code
        code: Option<String>,
    },
    /// Judge a whole plan; exit 1 if anything is missing
    Check(check::Args),
    /// End a plan without accepting it; approving it opens it again
    Close {
        /// By default the active plan
        name: Option<String>,
    },
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let workflow = workflow(world)?;
    // What was changed by hand shows in the hooks at once.
    workflow.forget_active();
    match &args.command {
        Command::New(args) => new::run(args, &workflow)?,
        Command::Status(args) => status::run(args, &workflow)?,
        Command::Approve { name, code } => approve(
            &workflow,
            &mut chosen(&workflow, name.as_deref())?,
            code.as_deref(),
            "terminal",
        )?,
        Command::Check(args) => return check::run(args, &workflow),
        Command::Close { name } => close(&workflow, &mut chosen(&workflow, name.as_deref())?)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A broken settings file is an error here: a check that ignored it could pass by mistake.
pub fn workflow(world: &World) -> Result<Workflow<'_>> {
    if let Some(problem) = world.load_settings().problem_with("workflow") {
        bail!("{problem}");
    }
    Workflow::of(world).context("this project has no workflow; `tenter init` turns one on")
}

pub fn named<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Files> {
    let found = catalog.named(name);
    found.with_context(|| format!("there is no plan named {name}; `tenter plan status` lists them"))
}

fn chosen(workflow: &Workflow, name: Option<&str>) -> Result<Plan> {
    let catalog = Catalog::scan(workflow.layout);
    let files = match name {
        Some(name) => named(&catalog, name)?,
        None => catalog
            .active()
            .context("no plan is active; name one, or make one with `tenter plan new NAME`")?,
    };
    Ok(Plan::load(&workflow.layout, files))
}

pub fn approve(workflow: &Workflow, plan: &mut Plan, code: Option<&str>, via: &str) -> Result<()> {
    let approved = workflow.approve(plan, code, via);
    approved.with_context(|| format!("cannot approve {}", plan.name()))?;
    say!(
        "Approved {} (code {}):",
        painted(STRONG, plan.name()),
        approval::code(plan)
    );
    for document in &plan.documents {
        let gaps = match workflow.check_document(&document.path).len() {
            0 => String::new(),
            count => format!(" (gaps: {count}; `tenter plan check` lists them)"),
        };
        say!("  {}{gaps}", printable(&document.path));
    }
    if let Some(warning) = plan.scope_warning() {
        say!("{warning}");
    }
    if plan.standing() == Standing::DesignApproved {
        say!("The plan comes next, and needs an approval of its own.");
    }
    Ok(())
}

fn close(workflow: &Workflow, plan: &mut Plan) -> Result<()> {
    let name = painted(STRONG, plan.name());
    if let Some(closing) = &plan.approvals.closed {
        say!("{name} was already closed at {}.", printable(&closing.at));
        return Ok(());
    }
    let open = workflow
        .judge(plan, Extent::Whole, Vec::new())
        .progress
        .open()
        .count();
    let detail = format!("boxes left open: {open}");
    let closed = workflow.close(plan, false, detail.clone());
    closed.with_context(|| format!("cannot close {}", plan.name()))?;
    say!("Closed {name}; {detail}.");
    Ok(())
}
