//! The workflow, through the real hooks and the real command line.

mod acceptance;
mod commands;
mod documents;
mod gate;
mod project;
mod prompts;
mod records;
mod saved_files;
mod vibe;
