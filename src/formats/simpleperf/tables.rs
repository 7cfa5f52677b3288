//! What a report's samples refer to: its events, its files with their symbols, and its threads.

use hashbrown::HashMap;

use super::proto::{self, CallChainEntry, MetaInfo, Record};
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::formats::shared::perf_symbols;
use crate::model::{FrameId, ProfileBuilder, Thread};

#[derive(Default)]
pub(super) struct Tables {
    pub(super) meta_info: MetaInfo,
    files: HashMap<u32, File>,
    threads: HashMap<u32, proto::Thread>,
}

struct File {
    /// For code that has no symbol.
    unknown: FrameId,
    symbols: Vec<FrameId>,
}

impl Tables {
    pub(super) fn learn(&mut self, record: Record, profile: &mut ProfileBuilder) -> Result<()> {
        if let Some(file) = record.file {
            profile.budget().hold(size_of::<File>() + size_of::<FrameId>() * file.symbols.len())?;
            let path = from_bytes(&file.path);
            let mut frame =
                |name: &[u8]| profile.frame(perf_symbols::symbol(&from_bytes(name), &path));
            let unknown = frame(b"");
            let symbols = file.symbols.iter().map(|name| frame(name)).collect();
            self.files.insert(file.id, File { unknown, symbols });
        } else if let Some(thread) = record.thread {
            profile.budget().hold(size_of::<proto::Thread>() + thread.name.len())?;
            self.threads.insert(thread.thread_id, thread);
        } else if let Some(meta_info) = record.meta_info {
            self.meta_info = meta_info;
        }
        profile.check_limits()
    }

    pub(super) fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// `None` if the report lacks the file or the symbol.
    #[inline]
    pub(super) fn frame(&self, entry: &CallChainEntry) -> Option<FrameId> {
        let file = self.files.get(&entry.file_id)?;
        match entry.symbol_id {
            -1 => Some(file.unknown),
            index => file.symbols.get(index as usize).copied(),
        }
    }

    /// A process has the name of its main thread.
    pub(super) fn thread(&self, tid: u32) -> Thread {
        let name_of = |id| self.threads.get(&id).map(|it| from_bytes(&it.name).into_owned());
        let pid = self.threads.get(&tid).map(|thread| thread.process_id);
        Thread {
            pid: pid.map(i64::from),
            tid: Some(tid.into()),
            name: name_of(tid).unwrap_or_default(),
            process: pid.and_then(name_of).unwrap_or_default(),
            ..Thread::default()
        }
    }
}
