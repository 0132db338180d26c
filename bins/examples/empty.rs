//! The empty executable: the yardstick for a hook's start-up time.

fn main() {}
