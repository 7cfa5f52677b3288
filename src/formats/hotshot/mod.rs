mod ledger;
mod record;
mod replay;
mod shortcuts;
mod steps;

use ledger::Ledger;
use record::{Decoder, Fault, Record};
use replay::Replay;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::model::ProfileBuilder;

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
    let mut decoder = Decoder::default();
    let mut replay = Replay::new(Ledger::new(profile, is_timed_in_ticks(input.probe()?.bytes)));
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
        profile.warn(Warning::cut_off("skipped the rest of the log, from a bad record on").at(end));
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
            Ok(record) => replay.apply(record, position, profile).map_err(|e| e.at(position()))?,
            Err(fault) => return Ok((block.len() - left, fault)),
        }
    }
}

/// Whether the info records that open the log give a tick rate, as they do on Windows.
fn is_timed_in_ticks(mut header: &[u8]) -> bool {
    let mut decoder = Decoder::default();
    std::iter::from_fn(|| decoder.next_record(&mut header).ok())
        .take_while(|record| !matches!(record, Record::Enter { .. }))
        .any(|record| matches!(record, Record::TickRate(_)))
}
