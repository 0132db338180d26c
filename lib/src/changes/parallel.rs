//! Works through a list on several threads, where it is long enough to be worth it.

use std::ops::Range;

use crate::repo;

/// Calls `work` on batches of at most `run` indexes below `count`. The results come in no order.
pub(super) fn in_batches<R: Send>(
    count: usize,
    run: usize,
    work: impl Fn(Range<usize>) -> Vec<R> + Sync,
) -> impl Iterator<Item = R> {
    let parts = repo::run_all(0..count, |range, results: &mut Vec<R>, more| {
        if range.len() <= run {
            results.extend(work(range));
            return 0;
        }
        // Jobs are taken from the end.
        let starts = range.step_by(run).rev();
        more.extend(starts.map(|start| start..count.min(start + run)));
        usize::MAX / 2
    });
    parts.into_iter().flatten()
}
