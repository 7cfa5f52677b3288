//! The records of the kernel that bear on a profile.

use std::borrow::Cow;
use std::ops::Range;

use super::cursor::{Cursor, Words};
use super::event::Event;
use super::sample::Sample;
use super::stream::RawRecord;

/// The types of records.
pub(crate) mod kind {
    pub const MMAP: u32 = 1;
    pub const LOST: u32 = 2;
    pub const COMM: u32 = 3;
    pub const THROTTLE: u32 = 5;
    pub const FORK: u32 = 7;
    pub const SAMPLE: u32 = 9;
    pub const MMAP2: u32 = 10;
    pub const LOST_SAMPLES: u32 = 13;
    pub const KSYMBOL: u32 = 17;
    pub const CALLCHAIN_DEFERRED: u32 = 22;

    /// Records from this type on are written by perf, not by the kernel.
    pub const FIRST_OF_PERF: u32 = 64;
    pub const ATTR: u32 = 64;
    pub const EVENT_TYPE: u32 = 65;
    pub const TRACING_DATA: u32 = 66;
    pub const BUILD_ID: u32 = 67;
    pub const FINISHED_ROUND: u32 = 68;
    pub const AUXTRACE_INFO: u32 = 70;
    pub const AUXTRACE: u32 = 71;
    pub const EVENT_UPDATE: u32 = 78;
    pub const FEATURE: u32 = 80;
    pub const COMPRESSED: u32 = 81;
    pub const COMPRESSED2: u32 = 83;

    /// Leaves room for the types that the kernel, perf and Android's simpleperf will add.
    #[inline]
    pub fn is_possible(kind: u32) -> bool {
        matches!(kind, 1..32 | 64..96 | 32768..32800)
    }
}

/// The bits of a header's `misc`, whose meaning depends on the type of the record.
mod misc {
    pub const MODE: u16 = 7;
    pub const MAPS_TIMED_OUT: u16 = 1 << 12;
    pub const MMAP_IS_DATA: u16 = 1 << 13;
    pub const FORK_IS_MADE_UP: u16 = 1 << 13;
    pub const MMAP_HAS_BUILD_ID: u16 = 1 << 14;
    pub const LOST_TO_FILTER: u16 = 1 << 15;
}

const KSYMBOL_UNREGISTER: u16 = 1;

/// Whose address space an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Kernel,
    User,
    /// A hypervisor or a guest, of which a recording has no map.
    Other,
}

impl Mode {
    pub(super) fn of(misc: u16) -> Self {
        match misc & misc::MODE {
            1 => Self::Kernel,
            0 | 2 => Self::User,
            _ => Self::Other,
        }
    }
}

/// A thread and its process. An id that is not known is -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) pid: i32,
    pub(crate) tid: i32,
}

impl Task {
    pub(super) const UNKNOWN: Self = Self { pid: -1, tid: -1 };

    #[inline]
    pub(super) fn parse(body: &mut Cursor<'_>) -> Option<Self> {
        Some(Self { pid: body.i32()?, tid: body.i32()? })
    }
}

/// A file or some memory appearing in an address space.
pub(crate) struct Mmap<'a> {
    pub(crate) mode: Mode,
    pub(crate) pid: i32,
    pub(crate) addresses: Range<u64>,
    /// The offset in the file. For the kernel's image, the address of the symbol in its name.
    pub(crate) offset: u64,
    pub(crate) path: Cow<'a, str>,
    pub(crate) is_code: bool,
    /// Zero if it is not known.
    pub(crate) inode: u64,
    /// Empty if it is not known.
    pub(crate) build_id: &'a [u8],
    /// perf gave up listing what the process had mapped before the recording began.
    pub(crate) ends_partial_list: bool,
}

pub(crate) enum Record<'a> {
    Sample(Sample<'a>),
    /// The user part of the stacks of a thread's samples that have this cookie.
    DeferredChain {
        cookie: u64,
        chain: Words<'a>,
    },
    Mmap(Mmap<'a>),
    /// A thread got a name, perhaps by starting a program.
    Comm {
        task: Task,
        name: Cow<'a, str>,
    },
    /// Where `shares_maps` is false, perf describes a process that was running already.
    Fork {
        child: Task,
        parent: Task,
        shares_maps: bool,
    },
    /// The kernel made code, such as a BPF program. Without a name it has removed it.
    KernelCode {
        addresses: Range<u64>,
        name: Option<Cow<'a, str>>,
    },
    /// A buffer was full, and this many records were dropped.
    Overflow(u64),
    /// The processor dropped this many samples, or perf sums up those that were dropped.
    LostSamples(u64),
    Throttle,
    Other,
}

impl<'a> Record<'a> {
    /// `None` if the record is too short for its fields.
    #[inline]
    pub(crate) fn parse(raw: &'a RawRecord, event: &Event) -> Option<Self> {
        let mut body = raw.body();
        Some(match raw.kind {
            kind::SAMPLE => Self::Sample(Sample::parse(body, Mode::of(raw.misc), event)?),
            kind::CALLCHAIN_DEFERRED => {
                let cookie = body.u64()?;
                let count = body.u64()?;
                Self::DeferredChain { cookie, chain: body.words(count)? }
            }
            kind::MMAP | kind::MMAP2 => Self::Mmap(Mmap::parse(raw)?),
            kind::COMM => Self::Comm { task: Task::parse(&mut body)?, name: body.into_text() },
            kind::FORK => {
                let processes = [body.i32()?, body.i32()?];
                Self::Fork {
                    child: Task { pid: processes[0], tid: body.i32()? },
                    parent: Task { pid: processes[1], tid: body.i32()? },
                    shares_maps: raw.misc & misc::FORK_IS_MADE_UP == 0,
                }
            }
            kind::KSYMBOL => {
                let start = body.u64()?;
                let addresses = start..start.saturating_add(body.u32()?.into());
                body.u16()?; // What sort of code it is.
                let is_removed = body.u16()? & KSYMBOL_UNREGISTER != 0;
                Self::KernelCode { addresses, name: (!is_removed).then(|| body.into_text()) }
            }
            kind::LOST => Self::Overflow(body.into_words().get(1)?),
            kind::LOST_SAMPLES if raw.misc & misc::LOST_TO_FILTER == 0 => {
                Self::LostSamples(body.u64()?)
            }
            kind::THROTTLE => Self::Throttle,
            _ => Self::Other,
        })
    }
}

impl<'a> Mmap<'a> {
    fn parse(raw: &'a RawRecord) -> Option<Self> {
        let mut body = raw.body();
        let pid = Task::parse(&mut body)?.pid;
        let start = body.u64()?;
        let addresses = start..start.saturating_add(body.u64()?);
        let offset = body.u64()?;
        let mut inode = 0;
        let mut build_id = &[][..];
        if raw.kind == kind::MMAP2 {
            let mut identity = body.part(24)?;
            if raw.misc & misc::MMAP_HAS_BUILD_ID == 0 {
                inode = identity.into_words().get(1)?;
            } else {
                let length = identity.bytes(4)?[0];
                build_id = identity.bytes(length)?;
            }
            body.bytes(8)?; // The protection and the flags.
        }
        Some(Self {
            mode: Mode::of(raw.misc),
            pid,
            addresses,
            offset,
            path: body.into_text(),
            is_code: raw.misc & misc::MMAP_IS_DATA == 0,
            inode,
            build_id,
            ends_partial_list: raw.misc & misc::MAPS_TIMED_OUT != 0,
        })
    }
}
