//! The fields of a sample. Which of them are there depends on its event, and their order is fixed.

use super::cursor::{Cursor, Words};
use super::event::{Event, branch, counter, field};
use super::record::{Mode, Task};

/// What a sample says for its registers if the thread runs 64-bit code.
const ABI_64: u64 = 2;
/// A branch is where it came from, where it went, and flags.
const WORDS_PER_BRANCH: usize = 3;

pub(crate) struct Sample<'a> {
    pub(crate) mode: Mode,
    pub(crate) address: Option<u64>,
    pub(crate) task: Task,
    pub(crate) time: Option<u64>,
    pub(crate) period: u64,
    /// The running totals of the event, or of its whole group, which then take the period's place.
    pub(crate) counters: Option<Counters<'a>>,
    /// The addresses that the kernel found, innermost first, among marks that give their mode.
    pub(crate) chain: Words<'a>,
    /// The calls that the processor's last-branch records have open, innermost first.
    branch_calls: Words<'a>,
    pub(crate) user: UserState<'a>,
}

/// The state of a thread as it last left user mode.
#[derive(Clone, Copy, Default)]
pub(crate) struct UserState<'a> {
    /// One for each bit of the event's mask. There are none for a kernel thread.
    pub(crate) registers: Words<'a>,
    pub(crate) is_64_bit: bool,
    /// The bytes from the stack pointer upwards.
    pub(crate) stack: &'a [u8],
    /// The copy has all the bytes that were asked for, so the stack may go on beyond it.
    pub(crate) fills_limit: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Counters<'a> {
    words: Words<'a>,
    /// The number of words for each counter, of which the first is its value.
    stride: usize,
    id_position: usize,
}

impl<'a> Sample<'a> {
    #[inline]
    pub(super) fn parse(mut body: Cursor<'a>, mode: Mode, event: &Event) -> Option<Self> {
        let skip = |body: &mut Cursor<'_>, fields| body.bytes(event.count_of(fields) * 8).map(drop);
        skip(&mut body, field::IDENTIFIER)?;
        let address = if event.has(field::IP) { Some(body.u64()?) } else { None };
        let task = if event.has(field::TID) { Task::parse(&mut body)? } else { Task::UNKNOWN };
        let time = if event.has(field::TIME) { Some(body.u64()?) } else { None };
        skip(&mut body, field::ADDR | field::ID | field::STREAM_ID | field::CPU)?;
        let period =
            if event.has(field::PERIOD) { body.u64()? } else { event.fixed_period().unwrap_or(1) };
        let mut sample = Self {
            mode,
            address,
            task,
            time,
            period,
            counters: None,
            chain: Words::default(),
            branch_calls: Words::default(),
            user: UserState::default(),
        };
        if event.has(field::READ) {
            let counters = Counters::parse(&mut body, event.counter_fields)?;
            sample.counters = (event.counter_fields & counter::ID != 0).then_some(counters);
        }
        if event.has(field::CALLCHAIN) {
            sample.chain = counted_words(&mut body)?;
        }
        if event.has(field::RAW) {
            let size = body.u32()?;
            let payload = body.part(size)?;
            if event.is_off_cpu() {
                sample.take_off_cpu_payload(payload)?;
            }
        }
        if event.has(field::BRANCH_STACK) {
            sample.take_branches(&mut body, event.branch_fields)?;
        }
        sample.user = UserState::parse(&mut body, event)?;
        Some(sample)
    }

    /// Since Linux 6.16 a BPF program reports each long wait, and describes the thread that waited.
    fn take_off_cpu_payload(&mut self, mut payload: Cursor<'a>) -> Option<()> {
        self.mode = Mode::User;
        self.address = None;
        self.task = Task::parse(&mut payload)?;
        self.period = payload.u64()?;
        self.chain = counted_words(&mut payload)?;
        Some(())
    }

    fn take_branches(&mut self, body: &mut Cursor<'a>, fields: u64) -> Option<()> {
        let count = body.u64()?;
        if fields & branch::HW_INDEX != 0 {
            body.u64()?;
        }
        let branches = body.words(count.checked_mul(WORDS_PER_BRANCH as u64)?)?;
        if fields & branch::COUNTERS != 0 {
            body.words(count)?;
        }
        if fields & branch::CALL_STACK != 0 {
            self.branch_calls = branches;
        }
        Some(())
    }

    /// With `--call-graph lbr`: the entry of the running function, and the address of each open call.
    pub(crate) fn branch_calls(&self) -> Option<(u64, impl Iterator<Item = u64> + use<'a>)> {
        Some((self.branch_calls.get(1)?, self.branch_calls.iter().step_by(WORDS_PER_BRANCH)))
    }
}

impl<'a> UserState<'a> {
    #[inline]
    fn parse(body: &mut Cursor<'a>, event: &Event) -> Option<Self> {
        let mut state = Self::default();
        if event.has(field::REGS_USER) {
            let abi = body.u64()?;
            state.is_64_bit = abi == ABI_64;
            if abi != 0 {
                state.registers = body.words(event.register_mask.count_ones().into())?;
            }
        }
        if event.has(field::STACK_USER) {
            let limit = body.u64()?;
            if limit != 0 {
                let mut room = body.part(limit)?;
                let filled = body.u64()?;
                state.stack = room.bytes(filled)?;
                state.fills_limit = filled == limit;
            }
        }
        Some(state)
    }
}

impl<'a> Counters<'a> {
    fn parse(body: &mut Cursor<'a>, fields: u64) -> Option<Self> {
        let count_of = |wanted: u64| (fields & wanted).count_ones() as usize;
        let times = count_of(counter::TIME_ENABLED | counter::TIME_RUNNING);
        let stride = 1 + count_of(counter::ID | counter::LOST);
        if fields & counter::GROUP == 0 {
            let stride = stride + times;
            return Some(Self {
                words: body.words(stride as u64)?,
                stride,
                id_position: 1 + times,
            });
        }
        let count = body.u64()?;
        body.words(times as u64)?;
        Some(Self { words: body.words(count.checked_mul(stride as u64)?)?, stride, id_position: 1 })
    }

    /// The id and the value of each counter.
    pub(crate) fn iter(self) -> impl Iterator<Item = (u64, u64)> + use<'a> {
        let ids = self.words.iter().skip(self.id_position).step_by(self.stride);
        ids.zip(self.words.iter().step_by(self.stride))
    }
}

#[inline]
fn counted_words<'a>(body: &mut Cursor<'a>) -> Option<Words<'a>> {
    let count = body.u64()?;
    body.words(count)
}
