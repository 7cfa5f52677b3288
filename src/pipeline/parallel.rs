//! Working on many files at once, with few of them open or in memory.

use std::sync::mpsc;

use crate::base::error::Result;

/// How many results a worker may have waiting.
const LEAD: usize = 4;

/// Runs `work` for each number below `count` on up to `jobs` threads, and hands the results to
/// `take` in order. An error from `take` stops the work.
pub(super) fn in_order<R: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> R + Sync,
    mut take: impl FnMut(usize, R) -> Result<()>,
) -> Result<()> {
    let jobs = jobs.min(count);
    if jobs <= 1 {
        return (0..count).try_for_each(|at| take(at, work(at)));
    }
    std::thread::scope(|scope| {
        let mut queues = Vec::new();
        for first in 0..jobs {
            let (results, queue) = mpsc::sync_channel(LEAD);
            let mut share = (first..count).step_by(jobs).map(&work);
            let run = move || share.all(|result| results.send(result).is_ok());
            std::thread::Builder::new().spawn_scoped(scope, run)?;
            queues.push(queue);
        }
        for (at, queue) in (0..count).zip(queues.iter().cycle()) {
            // A worker is gone only if it panicked, and the scope passes that on.
            let Ok(result) = queue.recv() else { break };
            take(at, result)?;
        }
        Ok(())
    })
}
