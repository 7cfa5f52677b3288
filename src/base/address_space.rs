//! Doing less at once under a cap on address space, such as `ulimit -v` sets.
//!
//! The limits bound what one input takes. They cannot bound what several take side by side, or the
//! space that the allocator sets aside for each thread.

/// What reading one input can take before it passes a limit.
const BYTES_PER_INPUT: u64 = 4_000_000_000;
/// A longest record, its copies, and the thread's share of the tables.
const BYTES_PER_THREAD: u64 = 1_000_000_000;

/// How many threads may parse at once.
pub(crate) fn most_threads() -> usize {
    shares_of(BYTES_PER_THREAD)
}

/// How many inputs may be read at once.
pub(crate) fn most_inputs() -> usize {
    shares_of(BYTES_PER_INPUT)
}

fn shares_of(bytes: u64) -> usize {
    cap().and_then(|cap| usize::try_from(cap / bytes).ok()).unwrap_or(usize::MAX).max(1)
}

#[cfg(target_os = "linux")]
fn cap() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(target_os = "linux"))]
fn cap() -> Option<u64> {
    None
}
