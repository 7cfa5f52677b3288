//! What each event means. A trace numbers its kinds of event itself, and says for each number which
//! event of which provider it is.

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::events::Events;
use super::header::Version;

const SAMPLER: &str = "Microsoft-DotNETCore-SampleProfiler";
const RUNTIME: &str = "Microsoft-Windows-DotNETRuntime";
const RUNDOWN: &str = "Microsoft-Windows-DotNETRuntimeRundown";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Weight(Source),
    /// A method's code has just been compiled or loaded.
    MethodLoad,
    /// A method's code has been in place for some time.
    MethodListed,
    Module,
    Process(ProcessEvent),
    Other,
}

/// An event that has weight. The first that a trace has gives the default metric.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// The kernel's sample of a running thread.
    Cpu,
    /// The runtime's sample of a managed thread, running or not.
    ThreadSample,
    /// A thread is back on a processor.
    ContextSwitch,
    /// Some 100 KB have been allocated since the last such event.
    AllocationTick,
}

/// What `dotnet-trace collect-linux` says of a process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ProcessEvent {
    Start,
    Mapping,
    Unmapping,
    Symbol,
}

impl Meaning {
    fn of(provider: &str, id: u64, name: &str) -> Self {
        match (provider, id, name) {
            (SAMPLER, 0, _) => Self::Weight(Source::ThreadSample),
            (RUNTIME, 10, _) => Self::Weight(Source::AllocationTick),
            (RUNTIME, 143, _) => Self::MethodLoad,
            (RUNTIME, 144, _) | (RUNDOWN, 143 | 144, _) => Self::MethodListed,
            (RUNTIME, 152 | 153, _) | (RUNDOWN, 153 | 154, _) => Self::Module,
            ("Universal.Events", _, "cpu") => Self::Weight(Source::Cpu),
            ("Universal.Events", _, "cswitch") => Self::Weight(Source::ContextSwitch),
            ("Universal.System", _, name) => Self::Process(match name {
                "ExistingProcess" | "ProcessCreate" => ProcessEvent::Start,
                "ProcessMapping" => ProcessEvent::Mapping,
                "ProcessMappingUnload" => ProcessEvent::Unmapping,
                "ProcessSymbol" => ProcessEvent::Symbol,
                _ => return Self::Other,
            }),
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
pub(super) struct Metadata(HashMap<u32, Meaning>);

impl Metadata {
    #[inline]
    pub(super) fn meaning(&self, metadata_id: u32) -> Option<Meaning> {
        self.0.get(&metadata_id).copied()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// `None` if the block is damaged.
    pub(super) fn read_block(&mut self, mut body: Cursor<'_>, version: Version) -> Option<()> {
        if version == Version::Four {
            let mut rows = Events::of(body, version)?;
            while !rows.is_empty() {
                let mut row = rows.next()?.payload;
                let metadata_id = row.u32()?;
                self.0.insert(metadata_id, Meaning::of(&row.utf16()?, row.u32()?.into(), ""));
            }
            return Some(());
        }
        let _header = body.sized()?;
        while !body.is_empty() {
            let mut row = body.sized()?;
            let metadata_id = row.varint()?.try_into().ok()?;
            self.0.insert(metadata_id, Meaning::of(&row.utf8()?, row.varint()?, &row.utf8()?));
        }
        Some(())
    }
}
