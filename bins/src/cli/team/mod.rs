//! Protection for more than one machine: committed entries, managed entries and plugins.

pub mod committed;
pub mod elsewhere;
pub mod managed;
pub mod run_hook;
