//! The workflow, through the real hooks and the real command line.

mod acceptance;
mod approvals;
mod commands;
mod documents;
mod gate;
mod layouts;
mod plan_mode;
mod project;
mod prompts;
mod records;
mod saved_files;
mod sessions;
mod verdicts;
mod vibe;
