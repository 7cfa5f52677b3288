//! Working on many files at once, with few of them open or in memory.

use std::sync::mpsc;

/// How many results a worker may have waiting.
const LEAD: usize = 4;

/// Runs `work` on up to `jobs` threads, and hands the results to `take` in the order of `items`.
/// An error from `take` stops the work.
pub(super) fn in_order<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(&T, R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let jobs = jobs.min(items.len());
    if jobs <= 1 {
        return items.iter().try_for_each(|item| take(item, work(item)));
    }
    std::thread::scope(|scope| {
        let mut queues = Vec::new();
        for first in 0..jobs {
            let ((results, queue), work) = (mpsc::sync_channel(LEAD), &work);
            let share = items.iter().skip(first).step_by(jobs);
            std::thread::Builder::new().spawn_scoped(scope, move || {
                share.map(work).all(|result| results.send(result).is_ok())
            })?;
            queues.push(queue);
        }
        items
            .iter()
            .zip(queues.iter().cycle())
            .try_for_each(|(item, queue)| take(item, queue.recv()?))
    })
}
