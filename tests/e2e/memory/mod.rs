//! Memory in real hosts, and against the real server.

mod server;
mod sessions;
mod turns;

const QUESTION: &str = "Which package manager do we use?";
const FACT: &str = "We use quokka as the package manager.";
