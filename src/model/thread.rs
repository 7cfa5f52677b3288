//! Threads and their processes.

use super::table::id;

id!(
    /// A thread of one [`ProfileBuilder`](crate::ProfileBuilder). The default is "not known".
    pub ThreadId
);

/// What the input says a thread is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ThreadRole {
    #[default]
    Unstated,
    /// The thread that `--main-thread` keeps.
    Main,
    /// A thread that is known not to be the main one, though it may be the only one in its file.
    Worker,
    /// The kernel's idle task.
    Idle,
}

/// A thread, with as much as the input knows of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Thread {
    /// The process id.
    pub pid: Option<i64>,
    /// The thread id.
    pub tid: Option<i64>,
    /// The thread's name, or empty.
    pub name: String,
    /// The process's name, or empty.
    pub process: String,
    pub(crate) role: ThreadRole,
}

impl Thread {
    /// A thread known by its name alone.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// `pid/tid`, or whichever of them is known.
    pub(crate) fn ids(&self) -> Option<String> {
        match (self.pid, self.tid) {
            (Some(pid), Some(tid)) => Some(format!("{pid}/{tid}")),
            (pid, tid) => pid.or(tid).map(|id| id.to_string()),
        }
    }
}
