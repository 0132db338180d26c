//! Code that comes from the network.

use crate::guard::Rule;
use crate::guard::text::DOWNLOADED;
use crate::guard::walk::Walk;

/// `runner` is about to run `code`. A downloaded value inside known code is only data.
pub fn check_code(walk: &mut Walk, runner: &str, code: &str) {
    let start = code
        .trim_start_matches(|c: char| c != DOWNLOADED && (c.is_control() || " &.{(".contains(c)));
    if start.starts_with(DOWNLOADED) {
        walk.flag(Rule::DownloadRun, runner);
    }
}
