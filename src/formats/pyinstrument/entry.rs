//! What stands in a stack of pyinstrument: a function, a thread, or a marker.
//!
//! ```text
//! MainThread\0<thread>\0139908930121792
//! total\0/srv/shop/cart.py\017\x01cCart\x01l18
//! [await]
//! ```

use crate::formats::shared::idle_stacks::IdleStacks;
use crate::model::{
    FrameId, ProfileBuilder, SampleKey, Site, Symbol, Thread, ThreadId, ThreadRole,
};

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Call(FrameId),
    Thread(ThreadId),
    /// The caller is suspended.
    Waiting,
    /// The caller's own time, or the root above several threads.
    Nothing,
}

impl Entry {
    /// The function is defined at `line`. Either line is zero if it is not known.
    pub(super) fn new(
        name: &str,
        file: &str,
        line: u32,
        running_line: u32,
        profile: &mut ProfileBuilder,
    ) -> Self {
        match (name, file) {
            (_, "<thread>") => {
                let role = if name == "MainThread" { ThreadRole::Main } else { ThreadRole::Worker };
                Self::Thread(profile.thread(Thread { role, ..Thread::named(name) }))
            }
            ("[self]" | "[root]", _) => Self::Nothing,
            ("[await]" | "[out-of-context]", _) => Self::Waiting,
            _ => {
                let function = profile.function(Symbol::script(name, file, line));
                Self::Call(profile.frame_at(function, Site::at_line(running_line)))
            }
        }
    }

    /// Reads the form that sessions have. The class among its attributes is that of `self`, which
    /// differs from call to call, so it is no part of the function.
    pub(super) fn parse(text: &str, profile: &mut ProfileBuilder) -> Self {
        let mut attributes = text.split('\x01');
        let mut fields = attributes.next().unwrap_or_default().split('\0');
        let [name, file, line] = [(); 3].map(|()| fields.next().unwrap_or_default());
        let running_line = attributes.find_map(|it| it.strip_prefix('l')?.parse().ok());
        Self::new(name, file, line.parse().unwrap_or(0), running_line.unwrap_or(0), profile)
    }

    /// Where the weight goes that has this entry on top of `key`.
    pub(super) fn on_top_of(
        self,
        key: SampleKey,
        idle_stacks: &mut IdleStacks,
        profile: &mut ProfileBuilder,
    ) -> SampleKey {
        match self {
            Self::Call(frame) => SampleKey { stack: profile.stack(key.stack, frame), ..key },
            Self::Thread(thread) => SampleKey { thread, ..key },
            Self::Waiting => SampleKey { stack: idle_stacks.twin_of(key.stack, profile), ..key },
            Self::Nothing => key,
        }
    }
}
