//! The frames and threads of samples, which text and MOJO spell alike.

use crate::model::{
    FrameId, FrameKind, Label, ProfileBuilder, SampleKey, Site, StackId, Symbol, Thread,
    ThreadRole, UNKNOWN,
};

/// The file that austinp gives a frame of the kernel.
pub(super) const KERNEL: &str = "kernel";
/// The name of a function whose code Austin could not read.
pub(super) const UNREAD: &str = "<unknown>";
/// Stands for the part of a stack that changed while Austin was reading it.
pub(super) const INVALID: &str = "INVALID";
/// Ends each stack that was sampled during a garbage collection.
pub(super) const GC: &str = "GC";

/// The frame for `file:function:line`.
pub(super) fn intern(file: &str, name: &str, line: i64, profile: &mut ProfileBuilder) -> FrameId {
    let (symbol, site) = match (file, name) {
        ("", INVALID) => (Symbol::native(UNKNOWN), Site::default()),
        ("", GC) => (Symbol::native("(garbage collector)"), Site::default()),
        (KERNEL, _) => (Symbol::native(name), Site::of_kind(FrameKind::Kernel)),
        // Here austinp has an address for the file, and an offset for the line.
        _ if file.starts_with("native@") => {
            (Symbol::native(if name == UNREAD { UNKNOWN } else { name }), Site::default())
        }
        // Austin 3 writes nothing for a name that is not ASCII.
        (_, "" | UNREAD) => (Symbol::script(UNKNOWN, file, 0), at_line(line)),
        _ => (Symbol::script(name, file, 0), at_line(line)),
    };
    let function = profile.function(symbol);
    profile.frame_at(function, site)
}

/// Code that has no line, such as a function's prologue, is at -1.
fn at_line(line: i64) -> Site<'static> {
    Site::at_line(line.try_into().unwrap_or(0))
}

/// A thread within one of the interpreters of a process.
pub(super) struct Runner<'a> {
    pub(super) pid: i64,
    pub(super) interpreter: i64,
    /// The thread's id, or else its name.
    pub(super) thread: Result<i64, &'a str>,
}

impl Runner<'_> {
    /// The key of its samples, but for their stacks.
    pub(super) fn intern(&self, profile: &mut ProfileBuilder) -> SampleKey {
        let name = self.thread.err().unwrap_or_default();
        let thread = profile.thread(Thread {
            pid: Some(self.pid),
            tid: self.thread.ok(),
            role: if name == "MainThread" { ThreadRole::Main } else { ThreadRole::Unstated },
            ..Thread::named(name)
        });
        let label = (self.interpreter != 0)
            .then(|| Label::text("interpreter", self.interpreter.to_string()));
        SampleKey { stack: StackId::ROOT, thread, labels: profile.labels(Vec::from_iter(label)) }
    }
}
