//! The tables of strings, addresses and stacks. Each is numbered from 1, and 0 stands for none.

use std::ops::Range;

use super::LostLine;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::model::{FrameId, ProfileBuilder, Site, StackId, Symbol, UNKNOWN};

/// heaptrack's own tools hide these, so that the cost is their callers', as it is with `malloc`.
const ALLOCATORS: [&str; 4] = [
    "operator new(unsigned long)",
    "operator new[](unsigned long)",
    "operator new(unsigned int)",
    "operator new[](unsigned int)",
];

#[derive(Default)]
pub(super) struct Stacks {
    strings: Vec<Box<str>>,
    /// Where the frames of each address are in `frames`.
    addresses: Vec<Range<usize>>,
    /// For each address, its function and then those that are inlined into it.
    frames: Vec<FrameId>,
    stacks: Vec<StackId>,
}

/// The row with this number, or `None` for number 0.
fn row<T>(table: &[T], number: u64) -> Result<Option<&T>, LostLine> {
    let Some(index) = number.checked_sub(1) else { return Ok(None) };
    usize::try_from(index).ok().and_then(|index| table.get(index)).map(Some).ok_or(LostLine)
}

impl Stacks {
    pub(super) fn is_empty(&self) -> bool {
        self.strings.is_empty() && self.stacks.is_empty()
    }

    pub(super) fn get(&self, number: u64) -> Result<StackId, LostLine> {
        Ok(row(&self.stacks, number)?.copied().unwrap_or(StackId::ROOT))
    }

    pub(super) fn add_string(&mut self, text: &[u8], budget: &Budget) -> Result<()> {
        budget.hold(text.len())?;
        budget.reserve(&mut self.strings, 1)?;
        self.strings.push(from_bytes(text).into());
        Ok(())
    }

    /// `sources` has a function, a file and a line for each frame, innermost first. Without debug
    /// information it has a function alone, or nothing.
    pub(super) fn add_address(
        &mut self,
        module: u64,
        sources: &[u64],
        profile: &mut ProfileBuilder,
    ) -> Result<Result<(), LostLine>> {
        let sources = if sources.is_empty() { &[0] } else { sources };
        let start = self.frames.len();
        for (depth, source) in sources.chunks(3).rev().enumerate() {
            let field = |at: usize| source.get(at).copied().unwrap_or(0);
            let text = |number| row(&self.strings, number).map(|text| text.map_or("", |it| it));
            let [Ok(module), Ok(name), Ok(file)] = [module, field(0), field(1)].map(text) else {
                return Ok(Err(LostLine));
            };
            if ALLOCATORS.contains(&name) {
                continue;
            }
            let symbol = Symbol::native(name).in_module(module).defined_at(file, 0);
            // A few digits can stand for any name, so the line counts as if it were spelled out.
            profile.budget().hold(symbol.text_bytes())?;
            let function = profile.function(symbol);
            let line = field(2).try_into().unwrap_or(0);
            let frame =
                profile.frame_at(function, Site { inlined: depth > 0, ..Site::at_line(line) });
            profile.budget().reserve(&mut self.frames, 1)?;
            self.frames.push(frame);
        }
        profile.budget().reserve(&mut self.addresses, 1)?;
        self.addresses.push(start..self.frames.len());
        Ok(Ok(()))
    }

    pub(super) fn add_stack(
        &mut self,
        address: u64,
        caller: u64,
        profile: &mut ProfileBuilder,
    ) -> Result<Result<(), LostLine>> {
        let (Ok(address), Ok(caller)) = (row(&self.addresses, address), self.get(caller)) else {
            return Ok(Err(LostLine));
        };
        let frames = match address {
            Some(frames) => &self.frames[frames.clone()],
            None => &[profile.frame(Symbol::native(UNKNOWN))],
        };
        profile.budget().hold(size_of_val(frames))?;
        let stack = profile.extend_stack(caller, frames.iter().copied());
        profile.check_limits()?;
        profile.budget().reserve(&mut self.stacks, 1)?;
        self.stacks.push(stack);
        Ok(Ok(()))
    }
}
