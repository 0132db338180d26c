//! The command line as a person sees it: the help, the reference, and the screens of a terminal.

mod help;
#[cfg(unix)]
mod log;
#[cfg(unix)]
mod screens;
