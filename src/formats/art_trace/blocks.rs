//! The records of versions 4 and 5, which come in blocks of one thread. Each number in a block is
//! the difference from the one before it, in LEB128.
//!
//! ```text
//! 00 THREAD LENGTH "main"
//! 01 METHOD LENGTH "shop.Cart   add   (I)V   Cart.java"
//! 02 THREAD COUNT LENGTH  method|action wall cpu  method|action wall cpu ...
//! 03 LENGTH "*version ..."
//! ```
//!
//! Where the header gives a rate of ticks, a record is `ticks|action cpu`, and then the method if
//! it is an entry.

use integer_encoding::VarInt;

use super::records::{Action, Event, Item, counted_text, number};
use crate::base::error::Result;
use crate::input::records::Step;

/// The first byte of a block of events.
pub(super) const EVENTS: u8 = 2;

/// Anything but a block of events, and its length.
pub(super) fn definition(bytes: &[u8]) -> Result<(Item<'_>, usize), Step> {
    let id = |width| number(bytes, 1, width).ok_or(Step::NeedsMore);
    match bytes[0] {
        // No thread has the id 0, so a run of zeros is not taken for names.
        0 if id(4)? != 0 => {
            let (name, end) = counted_text(bytes, 5, 2)?;
            Ok((Item::Thread(id(4)? as u32, name), end))
        }
        1 => {
            let (description, end) = counted_text(bytes, 9, 2)?;
            Ok((Item::Method(id(8)?, description), end))
        }
        3 => counted_text(bytes, 1, 2).map(|(text, end)| (Item::Key(text), end)),
        _ => Err(Step::NoRecord),
    }
}

/// Visits the events of a block, unless they fail to fill it exactly.
pub(super) fn events(
    bytes: &[u8],
    has_two_clocks: bool,
    ticks_per_second: u64,
    visit: impl FnMut(Event) -> Result<()>,
) -> Result<Step> {
    let (Some(thread), Some(count), Ok((rest, end))) =
        (number(bytes, 1, 4), number(bytes, 5, 3), counted_text(bytes, 8, 4))
    else {
        return Ok(Step::NeedsMore);
    };
    let thread = thread as u32;
    let mut block = Block { rest, thread, has_two_clocks, ticks_per_second, ..Block::default() };
    let mut trial = block.clone();
    if trial.by_ref().take(count as usize).count() as u64 != count || !trial.rest.is_empty() {
        return Ok(Step::NoRecord);
    }
    block.try_for_each(visit).map(|()| Step::Took(end))
}

/// The events that are left of a block, and the numbers of the last one.
#[derive(Clone, Default)]
struct Block<'a> {
    rest: &'a [u8],
    thread: u32,
    has_two_clocks: bool,
    ticks_per_second: u64,
    method: u64,
    time: u64,
    cpu_time: u64,
}

impl Block<'_> {
    fn unsigned(&mut self) -> Option<u64> {
        let (value, length) = u64::decode_var(self.rest)?;
        self.rest = &self.rest[length..];
        Some(value)
    }

    /// In two's complement, which is not the zigzag of protobuf.
    fn signed(&mut self) -> Option<u64> {
        let length = self.rest.iter().take(10).position(|&byte| byte < 0x80)? + 1;
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        let sign = if digits[length - 1] & 0x40 == 0 { 0 } else { u64::MAX };
        Some(digits.iter().rev().fold(sign, |number, &digit| number << 7 | u64::from(digit & 0x7f)))
    }

    fn next_in_nanoseconds(&mut self) -> Option<Event> {
        self.method = self.method.wrapping_add(self.signed()?);
        self.time = self.time.wrapping_add(self.unsigned()?);
        if self.has_two_clocks {
            self.cpu_time = self.cpu_time.wrapping_add(self.unsigned()?);
        }
        let Self { thread, time, cpu_time, .. } = *self;
        Some(Event { thread, action: Action::of(self.method)?, time, cpu_time })
    }

    /// The unit of this layout's CPU time is not documented, so that is passed over.
    fn next_in_ticks(&mut self) -> Option<Event> {
        self.time = self.time.wrapping_add(self.signed()?);
        if self.has_two_clocks {
            self.signed()?;
        }
        let action = match Action::of(self.time)? {
            Action::Enter(_) => {
                self.method = self.method.wrapping_add(self.signed()?);
                Action::Enter(self.method)
            }
            Action::Exit(_) => Action::Exit(None),
        };
        let time = u128::from(self.time >> 2) * 1_000_000_000 / u128::from(self.ticks_per_second);
        Some(Event { thread: self.thread, action, time: time.try_into().ok()?, cpu_time: 0 })
    }
}

impl Iterator for Block<'_> {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        if self.ticks_per_second == 0 { self.next_in_nanoseconds() } else { self.next_in_ticks() }
    }
}
