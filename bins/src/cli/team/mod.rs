//! Protection for more than one machine: committed entries, managed entries and plugins.

pub mod committed;
pub mod external;
pub mod managed;
pub mod run_hook;
