//! The names, frames and call stacks that a sequence has defined, by their ids.

use hashbrown::HashMap;

use super::proto::{
    CounterDescriptor, Frame, InternedData, InternedString, Line, Mapping, TaskContext, TracePacket,
};
use super::symbols::{self, Symbols};
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::model::{FrameId, ProfileBuilder, StackId, Symbol, UNKNOWN};

/// About what an entry of a table takes in memory, beside its text or its list.
const ENTRY_BYTES: usize = 64;

type ById<T> = HashMap<u64, T>;

#[derive(Default)]
pub(super) struct Interned {
    /// Some definitions may be in packets that the trace has lost, so a missing one is no damage.
    pub(super) may_have_gaps: bool,
    tables: Tables,
    /// The most that the tables have ever held, which is what the budget has been charged.
    most_bytes: usize,
}

#[derive(Default)]
struct Tables {
    bytes: usize,
    event_names: ById<FrameId>,
    function_names: ById<Vec<u8>>,
    build_ids: ById<Vec<u8>>,
    mapping_paths: ById<Vec<u8>>,
    source_paths: ById<Vec<u8>>,
    /// Android 10's one table for names, paths and build ids.
    strings: ById<Vec<u8>>,
    mappings: ById<Mapping>,
    frames: ById<Frame>,
    callstacks: ById<Vec<u64>>,
    task_contexts: ById<TaskContext>,
    counters: ById<CounterDescriptor>,
    /// What each frame has come to, outermost first, and each call stack.
    known_frames: ById<Vec<FrameId>>,
    known_stacks: ById<StackId>,
}

impl Interned {
    pub(super) fn clear(&mut self) {
        self.tables = Tables::default();
    }

    /// Takes the definitions out of a packet.
    #[inline]
    pub(super) fn add(
        &mut self,
        packet: &mut TracePacket,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        use std::mem::take;
        if let Some(data) = packet.interned_data.take() {
            self.tables.add(*data, Vec::new(), profile);
        }
        if let Some(dump) = &mut packet.profile_packet {
            let data = InternedData {
                mappings: take(&mut dump.mappings),
                frames: take(&mut dump.frames),
                callstacks: take(&mut dump.callstacks),
                ..InternedData::default()
            };
            self.tables.add(data, take(&mut dump.strings), profile);
        }
        if self.tables.bytes > self.most_bytes {
            profile.budget().hold(self.tables.bytes - self.most_bytes)?;
            self.most_bytes = self.tables.bytes;
        }
        Ok(())
    }

    pub(super) fn event_name(
        &self,
        id: u64,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> FrameId {
        self.tables.event_names.get(&id).copied().unwrap_or_else(|| self.undefined(at, profile))
    }

    pub(super) fn task_context(&self, id: u64) -> Option<&TaskContext> {
        self.tables.task_contexts.get(&id)
    }

    pub(super) fn counter(&self, id: u64) -> Option<&CounterDescriptor> {
        self.tables.counters.get(&id)
    }

    pub(super) fn stack(
        &mut self,
        id: u64,
        symbols: &Symbols,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<StackId> {
        if let Some(&stack) = self.tables.known_stacks.get(&id) {
            return Ok(stack);
        }
        let Some(frame_ids) = self.tables.callstacks.get(&id) else {
            self.undefined(at, profile);
            return Ok(StackId::ROOT);
        };
        let mut stack = StackId::ROOT;
        let mut depth = 0;
        for frame_id in frame_ids {
            if !self.tables.known_frames.contains_key(frame_id) {
                let frames = self.tables.frames_of(*frame_id, symbols, profile);
                let frames = frames.unwrap_or_else(|| vec![self.undefined(at, profile)]);
                self.tables.bytes += ENTRY_BYTES + size_of_val(&frames[..]);
                self.tables.known_frames.insert(*frame_id, frames);
            }
            let frames = &self.tables.known_frames[frame_id];
            depth += frames.len();
            limits::STACK_DEPTH.check(depth)?;
            stack = profile.extend_stack(stack, frames.iter().copied());
        }
        self.tables.known_stacks.insert(id, stack);
        Ok(stack)
    }

    /// Reports the use of an id that has no definition, and gives the frame to show for it.
    #[cold]
    pub(super) fn undefined(&self, at: Position, profile: &mut ProfileBuilder) -> FrameId {
        let warning = if self.may_have_gaps {
            Warning::repaired("a name or a stack was defined before the trace, and is not known")
        } else {
            Warning::skipped("skipped a name or a stack that is not defined")
        };
        profile.warn(warning.at(at));
        profile.frame(Symbol::native(UNKNOWN))
    }
}

impl Tables {
    fn add(
        &mut self,
        data: InternedData,
        strings: Vec<InternedString>,
        profile: &mut ProfileBuilder,
    ) {
        let mut is_redefined = false;
        let mut hold = |bytes: usize, was_known: bool| {
            self.bytes += if was_known { 0 } else { ENTRY_BYTES + bytes };
            is_redefined |= was_known;
        };
        for (table, entries) in [
            (&mut self.function_names, data.function_names),
            (&mut self.build_ids, data.build_ids),
            (&mut self.mapping_paths, data.mapping_paths),
            (&mut self.source_paths, data.source_paths),
            (&mut self.strings, strings),
        ] {
            for InternedString { iid, text } in entries {
                hold(text.len(), table.insert(iid, text).is_some());
            }
        }
        for InternedString { iid, text } in data.event_names {
            hold(0, self.event_names.insert(iid, symbols::span_frame(&text, profile)).is_some());
        }
        for mapping in data.mappings {
            let bytes = size_of_val(&mapping.path_string_ids[..]);
            hold(bytes, self.mappings.insert(mapping.iid, mapping).is_some());
        }
        for frame in data.frames {
            hold(0, self.frames.insert(frame.iid, frame).is_some());
        }
        for stack in data.callstacks {
            let bytes = size_of_val(&stack.frame_ids[..]);
            hold(bytes, self.callstacks.insert(stack.iid, stack.frame_ids).is_some());
        }
        for task in data.task_contexts {
            hold(0, self.task_contexts.insert(task.iid, task).is_some());
        }
        for counter in data.counter_descriptors {
            hold(counter.name.len(), self.counters.insert(counter.iid, counter).is_some());
        }
        if is_redefined {
            self.known_frames = ById::default();
            self.known_stacks = ById::default();
        }
    }

    /// The id 0 need not be defined, and then stands for no text.
    fn text<'a>(&'a self, table: &'a ById<Vec<u8>>, id: u64) -> Option<&'a [u8]> {
        let text = self.strings.get(&id).or_else(|| table.get(&id));
        text.map(Vec::as_slice).or((id == 0).then_some(&[][..]))
    }

    /// A frame with those that are inlined into it. `None` if it needs an id that is not defined.
    fn frames_of(
        &self,
        id: u64,
        symbols: &Symbols,
        profile: &mut ProfileBuilder,
    ) -> Option<Vec<FrameId>> {
        let frame = self.frames.get(&id)?;
        let (path, build_id) = match self.mappings.get(&frame.mapping_id) {
            Some(mapping) => {
                (self.path_of(mapping)?, self.text(&self.build_ids, mapping.build_id)?)
            }
            None => (frame.mapping_id == 0).then(Default::default)?,
        };
        let own = [Line {
            function_name: self.text(&self.function_names, frame.function_name_id)?.to_vec(),
            source_file: self.text(&self.source_paths, frame.source_path_iid)?.to_vec(),
            line_number: frame.line_number,
        }];
        let lines = symbols.lines_at(&path, build_id, frame.rel_pc).unwrap_or(&own);
        let module = from_bytes(&path);
        let outermost_first = lines.iter().rev().enumerate();
        let frame_of = |(depth, line)| symbols::code_frame(line, &module, depth > 0, profile);
        Some(outermost_first.map(frame_of).collect())
    }

    /// Android splits a path at its slashes, and drops the first. Others write it as one part.
    fn path_of(&self, mapping: &Mapping) -> Option<Vec<u8>> {
        /// Longer than any system allows, so that a list of ids cannot stand for gigabytes.
        const MOST_PATH_BYTES: usize = 1 << 16;
        let mut path = Vec::new();
        for &id in &mapping.path_string_ids {
            let part = self.text(&self.mapping_paths, id)?;
            if mapping.path_string_ids.len() > 1 && !part.starts_with(b"/") {
                path.push(b'/');
            }
            path.extend_from_slice(part);
            (path.len() <= MOST_PATH_BYTES).then_some(())?;
        }
        Some(path)
    }
}
