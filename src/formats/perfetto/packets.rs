//! Recognising a trace, and taking its packets one at a time, out of compressed ones too.

use std::io::Read;

use integer_encoding::VarInt;

use super::proto::TracePacket;
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::limits;
use crate::base::warning::{Warning, Warnings};
use crate::formats::api::Match;
use crate::input::protobuf::{self, Field, Fields, Flaw, start_of_field};
use crate::input::records::{self, Ending, Step};
use crate::input::{Input, Probe};

/// The first byte of each packet: field 1, with a length.
const PACKET_KEY: u8 = 0x0a;
/// Detection trusts a file after this many well-formed packets, whatever follows.
const CONVINCING_PACKETS: usize = 4;
const FTRACE_EVENTS: u64 = 1;
const COMPRESSED_PACKETS: [u64; 2] = [50, 133];

/// There is no magic number, so a packet must have a field that other formats' messages lack.
pub(super) fn detect(probe: &Probe<'_>) -> Match {
    if !probe.bytes.starts_with(&[PACKET_KEY]) || !probe.looks_binary() {
        return Match::No;
    }
    let is_telling = |field: Field<'_>| match field.content {
        // A timestamp or a sequence.
        None => matches!(field.number, 8 | 10) && field.encoded[0] & 7 == 0,
        // A track, the configuration, the mark that the service writes now and then, or packets.
        Some(_) => matches!(field.number, 60 | 33 | 36 | 50 | 133),
    };
    let mut packets = Fields::of(probe.bytes);
    let mut is_told = false;
    for (index, packet) in packets.by_ref().enumerate() {
        let Some(content) = packet.content.filter(|_| packet.number == 1) else {
            return Match::No;
        };
        let mut fields = Fields::of(content);
        is_told |= fields.by_ref().map(is_telling).fold(false, |any, this| any | this);
        if fields.flaw.is_some() {
            return Match::No;
        }
        if is_told && index + 1 >= CONVINCING_PACKETS {
            return Match::Certain;
        }
    }
    let first = start_of_field(probe.bytes, 1).unwrap_or_default();
    let is_compressed = COMPRESSED_PACKETS.iter().any(|&it| start_of_field(first, it).is_some());
    match packets.flaw {
        Some(Flaw::NoField) => Match::Likely.when(is_told),
        _ if is_told || is_compressed => Match::Certain,
        _ => Match::Maybe.when(!probe.is_whole && packets.offset > 0),
    }
}

/// Visits each packet, and gives what was wrong with the others.
pub(super) fn walk(
    input: &mut Input,
    visit: impl FnMut(&mut TracePacket, Position) -> Result<()>,
) -> Result<Warnings> {
    let mut walk = Walk { visit, damage: Warnings::default(), read: 0, unpacked: 0 };
    let ending = records::for_each(input, |bytes, at| match split_packet(bytes) {
        Ok((packet, length)) => walk.take(packet, at).map(|()| Step::Took(length)),
        Err(step) => Ok(step),
    })?;
    let ending = match ending {
        Ending::CutOff(at) if !is_start_of_packet(input.buffered()) => Ending::NoRecord(at),
        other => other,
    };
    ending.damage().into_iter().for_each(|damage| walk.damage.push(damage));
    Ok(walk.damage)
}

/// The content of the packet that the bytes start with, and its whole length.
#[inline]
fn split_packet(bytes: &[u8]) -> Result<(&[u8], usize), Step> {
    let rest = bytes.strip_prefix(&[PACKET_KEY]).ok_or(Step::NoRecord)?;
    let no_length = if rest.len() < 10 { Step::NeedsMore } else { Step::NoRecord };
    let (length, digits) = usize::decode_var(rest).ok_or(no_length)?;
    let content = rest[digits..].get(..length).ok_or(Step::NeedsMore)?;
    Ok((content, 1 + digits + length))
}

/// Tells a cut from a damaged length that reaches past the end. The packets that such a length
/// takes in read as ftrace events, of which one packet has no more than one bundle.
fn is_start_of_packet(tail: &[u8]) -> bool {
    let mut fields = Fields::of(start_of_field(tail, 1).unwrap_or_default());
    fields.by_ref().filter(|field| field.number == FTRACE_EVENTS).count() <= 1
        && fields.flaw != Some(Flaw::NoField)
}

struct Walk<V> {
    visit: V,
    damage: Warnings,
    /// The length of all packets so far, and of what the compressed ones among them held.
    read: u64,
    unpacked: u64,
}

impl<V: FnMut(&mut TracePacket, Position) -> Result<()>> Walk<V> {
    fn take(&mut self, bytes: &[u8], at: Position) -> Result<()> {
        self.read += bytes.len() as u64;
        match &mut protobuf::decode::<TracePacket>(bytes)? {
            Some(TracePacket { compressed_packets: Some(packed), .. }) => {
                self.unpack(Ok(flate2::bufread::ZlibDecoder::new(&packed[..])), at)
            }
            Some(TracePacket { zstd_compressed_packets: Some(packed), .. }) => {
                self.unpack(zstd::Decoder::with_buffer(&packed[..]), at)
            }
            Some(packet) => (self.visit)(packet, at),
            None => self.skip(at),
        }
    }

    /// The packets within have the position of the one that holds them.
    fn unpack(&mut self, decoder: std::io::Result<impl Read>, at: Position) -> Result<()> {
        let mut bytes = Vec::new();
        let most = limits::RECORD_BYTES.most + 1;
        let outcome = decoder.and_then(|decoder| decoder.take(most).read_to_end(&mut bytes));
        limits::RECORD_BYTES.check(bytes.len())?;
        self.unpacked += bytes.len() as u64;
        if self.unpacked > limits::FREE_NESTED_EXPANSION + self.read * limits::EXPANSION_RATIO {
            let cause = "the compressed packets expand more than any trace does";
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        if outcome.is_err() {
            return self.skip(at);
        }
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let Ok((content, length)) = split_packet(rest) else { return self.skip(at) };
            match &mut protobuf::decode::<TracePacket>(content)? {
                Some(
                    packet @ TracePacket {
                        compressed_packets: None,
                        zstd_compressed_packets: None,
                        ..
                    },
                ) => (self.visit)(packet, at)?,
                _ => self.skip(at)?,
            }
            rest = &rest[length..];
        }
        Ok(())
    }

    fn skip(&mut self, at: Position) -> Result<()> {
        self.damage.push(Warning::skipped("skipped an unreadable packet").at(at));
        Ok(())
    }
}
