//! Doing independent jobs at once.

use std::num::NonZeroUsize;
#[cfg(feature = "symbols")]
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use super::error::Result;

/// How many results a worker may have waiting.
const LEAD: usize = 4;

/// More threads than this only cost memory.
const MOST_JOBS: usize = 256;

/// The number of threads to use, which is that of the cores unless another is wanted.
pub(crate) fn job_count(wanted: Option<NonZeroUsize>) -> usize {
    let jobs = wanted.or_else(|| std::thread::available_parallelism().ok());
    jobs.map_or(1, NonZeroUsize::get).min(MOST_JOBS)
}

/// Runs `work` for each number below `count` on up to `jobs` threads, and hands the results to
/// `take` in order. An error from `take` stops the work.
pub(crate) fn in_order<R: Send>(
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

/// The result of `work` for each item, in order. Up to `jobs` threads, the caller's among them,
/// each take the next item when they are free, so the largest items should come first.
#[cfg(feature = "symbols")]
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let run = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, run).ok();
        let helpers: Vec<_> = (1..jobs.min(items.len())).filter_map(start).collect();
        let mut results = run();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}
