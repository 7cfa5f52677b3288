//! The binary CPU profile, in the words of the machine that wrote it.
//!
//! ```text
//! 0 3 0 PERIOD 0          the third word is 1 for Java
//! COUNT DEPTH ADDRESS...  repeated
//! 0 1 0                   then text: the memory map, or Java's symbols
//! ```

use super::address_space::{AddressSpace, may_be_cut_symbol};
use super::stacks::{AddressStacks, Leaf};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::input::Input;
use crate::input::lines::Lines;
use crate::model::{Measure, Metric, Period, ProfileBuilder, Unit};

const METRIC: &str = "cpu";
const TRAILER: [u64; 3] = [0, 1, 0];
/// gperftools records up to 254 frames and Java agents a few thousand, so this many is damage.
const IMPOSSIBLE_DEPTH: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct WordLayout {
    width: usize,
    is_big_endian: bool,
}

impl WordLayout {
    /// The layout in which these bytes start with a header, if there is one.
    pub(super) fn of_header(bytes: &[u8]) -> Option<Self> {
        let layouts = [(8, false), (4, false), (8, true), (4, true)];
        let layouts = layouts.map(|(width, is_big_endian)| Self { width, is_big_endian });
        layouts.into_iter().find(|layout| {
            let header: Vec<u64> = layout.decode(bytes).take(5).collect();
            matches!(header[..], [0, 3, 0 | 1] | [0, 3, 0 | 1, _] | [0, 3, 0 | 1, _, 0])
        })
    }

    fn decode(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        bytes.chunks_exact(self.width).map(move |word| {
            if self.is_big_endian {
                word.iter().fold(0, append)
            } else {
                word.iter().rfold(0, append)
            }
        })
    }

    /// The next `count` words, or as many as the input has left.
    fn take(self, count: usize, input: &mut Input) -> Result<Vec<u64>> {
        let wanted = count * self.width;
        let length = input.peek(wanted)?.len().min(wanted);
        Ok(self.decode(input.advance(length)).collect())
    }
}

pub(super) fn read(context: Context<'_>, layout: WordLayout) -> Result<()> {
    let Context { input, profile, .. } = context;
    let [_, _, is_java, period, _] = layout.take(5, input)?[..] else {
        return Err(Error::malformed("the header is cut off").at(Position::Byte(0)));
    };
    let period = i64::try_from(period).map_err(|_| Error::overflow())?;
    let unit = Unit::Microseconds;
    let samples = profile.declare(Metric::samples());
    let time = profile.metric_of(METRIC, unit, Measure::CpuTime);
    profile.about().period = Some(Period { event: METRIC.to_owned(), unit, value: period });

    let mut stacks = AddressStacks::new(Leaf::Running);
    let space = loop {
        let position = Position::Byte(input.offset());
        let (count, mut addresses) = match next_record(input, layout)? {
            Record::Stack { count, addresses } => (count, addresses),
            Record::Trailer => break read_address_space(input, profile)?,
            Record::Broken(warning) => {
                profile.warn(warning.at(position));
                break AddressSpace::default();
            }
        };
        // The signal's context and the unwinder can both report the running address.
        if is_java == 0 && matches!(addresses[..], [leaf, caller, ..] if leaf == caller) {
            addresses.remove(0);
        }
        let time = count.checked_mul(period).ok_or_else(|| Error::overflow().at(position))?;
        let added = stacks.add(addresses, &[count, time], profile.budget());
        added.map_err(|error| error.at(position))?;
    };
    stacks.finish(&space, &[samples, time], profile)
}

enum Record {
    Stack {
        count: i64,
        addresses: Vec<u64>,
    },
    Trailer,
    /// Records have no marker to find the next one by, so reading ends here.
    Broken(Warning),
}

fn next_record(input: &mut Input, layout: WordLayout) -> Result<Record> {
    let cut_off = Record::Broken(Warning::cut_off("the file is cut off before its last record"));
    let damaged =
        Record::Broken(Warning::skipped("skipped the rest of the file, from a bad record on"));
    let [count, depth] = layout.take(2, input)?[..] else { return Ok(cut_off) };
    let (Ok(count), 1..IMPOSSIBLE_DEPTH) = (i64::try_from(count), depth) else {
        return Ok(damaged);
    };
    let addresses = layout.take(depth as usize, input)?;
    // An unwinder stops at an address of zero, and a wrong depth can swallow the trailer.
    let is_overwritten = addresses.windows(2).any(|pair| pair == [0, 0])
        || addresses.windows(3).any(|words| words == TRAILER);
    Ok(if is_overwritten {
        damaged
    } else if addresses.len() < depth as usize {
        cut_off
    } else if count == 0 && addresses == [0] {
        Record::Trailer
    } else {
        Record::Stack { count, addresses }
    })
}

fn read_address_space(input: &mut Input, profile: &mut ProfileBuilder) -> Result<AddressSpace> {
    let mut space = AddressSpace::default();
    let mut offset = input.offset();
    let mut lines = Lines::new(input);
    profile.note_record();
    while let Some(line) = lines.next_line()? {
        let position = Position::Byte(offset);
        offset += line.bytes.len() as u64 + 1;
        if WordLayout::of_header(line.bytes).is_some() {
            return Err(super::second_profile().at(position));
        }
        let text = line.text();
        let text = text.trim_start();
        if line.bytes.contains(&0) {
            profile.warn(Warning::skipped("skipped binary data after the trailer").at(position));
        } else if !line.terminated && may_be_cut_symbol(text) {
            profile.warn(super::cut_last_line().at(position));
        } else if space.read_line(text, profile.budget())? {
            profile.note_record();
        } else if !text.is_empty() {
            let warning = Warning::skipped("skipped a line that is no part of the memory map");
            profile.note_stray(warning.at(position));
        }
    }
    Ok(space)
}
