//! The binary CPU profile, in the words of the machine that wrote it.
//!
//! ```text
//! 0 3 0 PERIOD 0          the third word is 1 for Java
//! COUNT DEPTH ADDRESS...  repeated
//! 0 1 0                   then text: the memory map, or Java's symbols
//! ```

use super::addresses::AddressStacks;
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::Input;
use crate::input::lines::Lines;
use crate::model::{Metric, ProfileBuilder, Unit};

#[derive(Clone, Copy)]
pub(super) struct Words {
    width: usize,
    is_big_endian: bool,
}

impl Words {
    pub(super) fn of_header(bytes: &[u8]) -> Option<Self> {
        let layouts = [(8, false), (4, false), (8, true), (4, true)];
        layouts.into_iter().map(|(width, is_big_endian)| Self { width, is_big_endian }).find(|it| {
            let header: Vec<u64> = it.decode(bytes).take(5).collect();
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

    /// `None` if the input ends first.
    fn take(self, count: usize, input: &mut Input) -> Result<Option<Vec<u64>>> {
        let length = count * self.width;
        let is_there = input.peek(length)?.len() >= length;
        Ok(is_there.then(|| self.decode(input.advance(length)).collect()))
    }
}

pub(super) fn read(input: &mut Input, words: Words, profile: &mut ProfileBuilder) -> Result<()> {
    let metrics = [profile.declare(Metric::samples()), profile.metric("cpu", Unit::Microseconds)];
    let Some(&[_, _, is_java, period, _]) = words.take(5, input)?.as_deref() else {
        return Err(Error::malformed("the header is cut off").at(Position::Byte(0)));
    };
    let mut stacks = AddressStacks::default();
    loop {
        let position = Position::Byte(input.offset());
        let (count, mut addresses) = match record(input, words)? {
            Record::Stack(count, addresses) => (count, addresses),
            Record::End => break describe_addresses(input, &mut stacks, profile)?,
            Record::Broken(warning) => break profile.warn(warning.at(position)),
        };
        // The signal's context and the unwinder can both report the running address.
        if is_java == 0 && matches!(addresses[..], [leaf, caller, ..] if leaf == caller) {
            addresses.remove(0);
        }
        let time = count.checked_mul(period).and_then(|time| i64::try_from(time).ok());
        let values = i64::try_from(count).ok().zip(time).ok_or_else(Error::overflow);
        values
            .and_then(|(count, time)| stacks.add(addresses, &[count, time]))
            .map_err(|error| error.at(position))?;
    }
    stacks.finish(&metrics, profile)
}

enum Record {
    Stack(u64, Vec<u64>),
    End,
    Broken(Warning),
}

fn record(input: &mut Input, words: Words) -> Result<Record> {
    let cut_off = Record::Broken(Warning::cut_off("the file is cut off before its last record"));
    let Some(&[count, depth]) = words.take(2, input)?.as_deref() else { return Ok(cut_off) };
    if limits::STACK_DEPTH.check(depth).is_err() {
        let message = "skipped the rest of the file, after a record of impossible length";
        return Ok(Record::Broken(Warning::skipped(message)));
    }
    Ok(match words.take(depth as usize, input)? {
        Some(addresses) if count == 0 && addresses == [0] => Record::End,
        Some(addresses) => Record::Stack(count, addresses),
        None => cut_off,
    })
}

/// The format lets any other text stand among these lines.
fn describe_addresses(
    input: &mut Input,
    stacks: &mut AddressStacks,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let start = Position::Byte(input.offset());
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        if Words::of_header(line.bytes).is_some() {
            return Err(super::second_profile().at(start));
        }
        let text = line.text();
        if !line.terminated && stacks.is_cut_among_symbols(text.trim_start()) {
            profile.warn(Warning::cut_off("the names of the addresses are cut off").at(start));
        } else {
            stacks.describe(text.trim_start())?;
        }
    }
    Ok(())
}
