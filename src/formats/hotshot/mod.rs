//! Python 2's hotshot logs: a binary record for each call, return and line, with the time since
//! the record before it.
//!
//! ```text
//! 23 00 04 "a.py"      file 0 is a.py
//! 43 00 01 01 "f"      the function at line 1 of file 0 is f
//! 00 01 03             enter it, 3 microseconds later
//! 11                   leave it, 4 microseconds later
//! ```

mod frames;
mod ledger;
mod record;
mod replay;

use ledger::Ledger;
use record::{Decoder, Fault, Record};
use replay::Replay;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::model::{ProfileBuilder, Unit};

pub(super) const FORMAT: Format = Format {
    name: "hotshot",
    summary: "Python 2's hotshot logs",
    page: include_str!("../../../formats/hotshot.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Calls, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Binary, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    match probe.bytes {
        // Without info records, a log starts with its two timing flags and its first file.
        [0x33, 0 | 1, 0x53, 0 | 1, 0x23, ..] | [0x53, 0 | 1, 0x33, 0 | 1, 0x23, ..] => {
            Match::Likely
        }
        bytes => Match::Certain.when(bytes.starts_with(b"\x13\x0fhotshot-version")),
    }
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    profile.about().is_of_one_thread = true;
    let mut decoder = Decoder::default();
    let unit = unit_of_time(input.probe()?.bytes);
    let mut replay = Replay::new(Ledger::new(unit, profile));
    let fault = loop {
        let (used, fault) =
            play(input.buffered(), input.offset(), &mut decoder, &mut replay, profile)?;
        input.advance(used);
        let position = Position::Byte(input.offset());
        if fault == Fault::Invalid || !input.extend_record().map_err(|error| error.at(position))? {
            break fault;
        }
    };
    let end = Position::Byte(input.offset());
    if fault == Fault::Invalid {
        // Records have no marker to find the next one by.
        profile.warn(Warning::skipped("skipped the rest of the log, from a bad record on").at(end));
    } else if !input.buffered().is_empty() {
        profile.warn(Warning::cut_off("skipped the last record, which is cut off").at(end));
    }
    replay.finish(profile, end)
}

/// Plays a block's records up to the first fault, and returns that with the length before it.
#[inline(never)]
fn play(
    block: &[u8],
    start: u64,
    decoder: &mut Decoder,
    replay: &mut Replay,
    profile: &mut ProfileBuilder,
) -> Result<(usize, Fault)> {
    let mut rest = block;
    loop {
        let left = rest.len();
        // Made for each record, positions would take a quarter of all the time.
        let position = move || Position::Byte(start + (block.len() - left) as u64);
        match decoder.next_record(&mut rest) {
            Ok(record) => {
                replay.apply(record, position, profile).map_err(|error| error.at(position()))?
            }
            Err(fault) => return Ok((block.len() - left, fault)),
        }
    }
}

/// Nanoseconds if the info records that open the log give a tick rate, as they do on Windows.
fn unit_of_time(mut header: &[u8]) -> Unit {
    let mut decoder = Decoder::default();
    let has_tick_rate = std::iter::from_fn(|| decoder.next_record(&mut header).ok())
        .take_while(|record| !matches!(record, Record::Enter { .. }))
        .any(|record| matches!(record, Record::TickRate(_)));
    if has_tick_rate { Unit::Nanoseconds } else { Unit::Microseconds }
}
