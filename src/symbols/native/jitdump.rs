//! Names for code that was compiled at run time, from a runtime's `jit-PID.dump`.
//!
//! The file is a header and then records, each with a type, a size and a time. Unlike a perf map it
//! says when each function was put at its address, so an address that is used again gets the right
//! name each time. The layout is in perf's `Documentation/jitdump-specification.txt`.
//!
//! Its source lines are not read, since runtimes disagree on where their addresses count from.

use std::ops::Range;
use std::path::Path;

use gimli::{Reader, RunTimeEndian};
use hashbrown::HashMap;

use super::answers::Answers;
use super::binary::Contents;
use super::dwarf::Slice;
use super::range_map::RangeMap;
use super::search::Search;

const MAGIC: u32 = 0x4a69_5444;
const RECORD_HEADER_BYTES: usize = 16;
const CODE_LOAD: u32 = 0;
const CODE_MOVE: u32 = 1;
/// The header's flag for times that are the processor's cycle counter, not nanoseconds.
const USES_CYCLE_COUNTER: u64 = 1;

/// The code of one function.
struct Code {
    /// Where its instructions are in the file.
    offsets: Range<u64>,
    /// Where its name is in the file.
    name: Range<usize>,
}

/// Code arriving at an address.
struct Placement {
    time: u64,
    address: u64,
    /// A position in [`JitDump::codes`].
    code: usize,
}

/// A dump that is replayed as time passes.
pub(crate) struct JitDump {
    contents: Contents,
    /// In the order of the file.
    codes: Vec<Code>,
    /// What has yet to be replayed, the latest first.
    future: Vec<Placement>,
    /// What to add to an address to get the offset in the file of the code that is there.
    present: RangeMap<u64>,
}

impl JitDump {
    /// Reads the records that are whole. `None` if there is no dump at `path`.
    pub(crate) fn open(path: &Path, search: &Search) -> Option<Self> {
        let contents = Contents::of_file(&search.in_recorded_root(path))?;
        let byte_order = match u32::from_le_bytes(*contents.first_chunk()?) {
            MAGIC => RunTimeEndian::Little,
            swapped if swapped.swap_bytes() == MAGIC => RunTimeEndian::Big,
            _ => return None,
        };
        let mut parser = Parser::default();
        // A runtime that was killed leaves a cut record. Code after it has no name, which is reported.
        parser.parse(Slice::new(&contents, byte_order)).ok();
        let Parser { codes, mut placements, .. } = parser;
        placements.sort_by_key(|placement| placement.time);
        placements.reverse();
        Some(Self { contents, codes, future: placements, present: RangeMap::default() })
    }

    /// The offset in the file of the code that was at an address. Times must not go backwards.
    pub(crate) fn offset_of(&mut self, address: u64, time: u64) -> Option<u64> {
        while let Some(placement) = self.future.pop_if(|placement| placement.time <= time) {
            let offsets = &self.codes[placement.code].offsets;
            let end = placement.address.saturating_add(offsets.end - offsets.start);
            let shift = offsets.start.wrapping_sub(placement.address);
            self.present.insert(placement.address..end, shift);
        }
        self.present.get(address).map(|(_, shift)| address.wrapping_add(shift))
    }

    /// Looks up what [`Self::offset_of`] gave.
    pub(crate) fn symbolize(&self, offsets: impl IntoIterator<Item = Option<u64>>) -> Answers {
        let mut answers = Answers::default();
        for offset in offsets {
            let position = |offset| self.codes.partition_point(|code| code.offsets.end <= offset);
            let code = offset.and_then(|offset| self.codes.get(position(offset)));
            let name = code.map(|code| &self.contents[code.name.clone()]);
            answers.push_jit(name);
        }
        answers
    }
}

#[derive(Default)]
struct Parser {
    codes: Vec<Code>,
    placements: Vec<Placement>,
    /// Positions in `codes`, by the runtime's own number for the code.
    by_index: HashMap<u64, usize>,
}

impl Parser {
    fn parse(&mut self, file: Slice<'_>) -> gimli::Result<()> {
        let mut header = file;
        header.skip(8)?; // The magic number and the version.
        let header_size = header.read_u32()?;
        header.skip(20)?; // The machine, the process and the time.
        let has_usable_times = header.read_u64()? & USES_CYCLE_COUNTER == 0;

        let mut rest = file;
        rest.skip(header_size as usize)?;
        while !rest.is_empty() {
            let kind = rest.read_u32()?;
            let size = rest.read_u32()? as usize;
            let time = rest.read_u64()?;
            let time = if has_usable_times { time } else { 0 };
            let body = rest.split(size.wrapping_sub(RECORD_HEADER_BYTES))?;
            match kind {
                CODE_LOAD => self.load(body, time, file)?,
                CODE_MOVE => self.relocate(body, time)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn load(&mut self, mut body: Slice<'_>, time: u64, file: Slice<'_>) -> gimli::Result<()> {
        body.skip(16)?; // The process, the thread and the address of the mapping.
        let address = body.read_u64()?;
        let size = body.read_u64()?;
        let index = body.read_u64()?;
        let name = range_in(file, body.read_null_terminated_slice()?);
        let instructions = range_in(file, body.split(size.try_into().unwrap_or(usize::MAX))?);

        let code = self.codes.len();
        let offsets = instructions.start as u64..instructions.end as u64;
        self.codes.push(Code { offsets, name });
        self.by_index.insert(index, code);
        self.placements.push(Placement { time, address, code });
        Ok(())
    }

    fn relocate(&mut self, mut body: Slice<'_>, time: u64) -> gimli::Result<()> {
        body.skip(24)?; // The process, the thread, the address of the mapping and the old address.
        let address = body.read_u64()?;
        body.skip(8)?; // The size, which cannot change.
        if let Some(&code) = self.by_index.get(&body.read_u64()?) {
            self.placements.push(Placement { time, address, code });
        }
        Ok(())
    }
}

fn range_in(file: Slice<'_>, part: Slice<'_>) -> Range<usize> {
    let start = part.offset_from(file);
    start..start + part.len()
}
