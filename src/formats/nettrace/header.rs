//! The start of a trace: its version, its clock and its process.

use super::blocks::{self, object_type};
use super::cursor::Cursor;
use crate::base::error::{Error, Position, Result};
use crate::input::Input;

const MAGIC: &[u8] = b"Nettrace";
const SERIALIZER: &[u8] = b"\x14\0\0\0!FastSerialization.1";
/// The header is within this many bytes, since version 6 gives a block's size in three.
const MOST_BYTES: usize = (1 << 24) + 32;

/// The two layouts of a trace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    /// Versions 4 and 5, whose blocks are the objects of .NET's `FastSerialization`.
    Four,
    Six,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) version: Version,
    /// When the trace began, in nanoseconds since 1970.
    pub(super) start: Option<i64>,
    start_ticks: u64,
    ticks_per_second: u64,
    pub(super) pointer_size: usize,
    pub(super) pid: Option<i64>,
    /// The nanoseconds that the sampler was asked to leave between samples.
    pub(super) interval: Option<i64>,
}

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    matches!(bytes.strip_prefix(MAGIC), Some([0 | 0x14, ..]))
}

impl Header {
    pub(super) fn read(input: &mut Input) -> Result<Self> {
        loop {
            let mut bytes = Cursor(input.buffered());
            let newer = |major| {
                Error::unsupported(format!(
                    "this is version {major} of the format, and the last that can be read is 6"
                ))
            };
            if let Some(header) = Self::parse(&mut bytes).transpose().map_err(newer)? {
                input.advance(input.buffered().len() - bytes.0.len());
                return Ok(header);
            }
            if input.buffered().len() > MOST_BYTES || !input.extend_record()? {
                let cause = "the trace's header is damaged or cut off";
                return Err(Error::malformed(cause).at(Position::Byte(0)));
            }
        }
    }

    /// The error is the number of a version that is too new.
    fn parse(bytes: &mut Cursor<'_>) -> Option<Result<Self, u32>> {
        bytes.take(MAGIC.len()).filter(|magic| magic.0 == MAGIC)?;
        if let Some(rest) = bytes.0.strip_prefix(SERIALIZER) {
            bytes.0 = rest;
            object_type(bytes).filter(|&name| name == b"Trace")?;
            let mut header = Self::parse_clock(Version::Four, bytes)?;
            header.pid = Some(bytes.u32()?.into());
            let _processors = bytes.u32()?;
            header.interval = Some(bytes.u32()?.into());
            return (bytes.u8()? == blocks::END_OBJECT).then_some(Ok(header));
        }
        let [0, major, _minor] = [bytes.u32()?, bytes.u32()?, bytes.u32()?] else { return None };
        if major > 6 {
            return Some(Err(major));
        }
        let (1, size) = blocks::kind_and_size(bytes)? else { return None };
        let mut block = bytes.take(size)?;
        let mut header = Self::parse_clock(Version::Six, &mut block)?;
        for _ in 0..block.u32()? {
            let key = block.utf8()?;
            let value = block.utf8()?.parse().ok();
            match &*key {
                "ProcessId" => header.pid = value,
                "ExpectedCPUSamplingRate" => header.interval = value,
                _ => {}
            }
        }
        Some(Ok(header))
    }

    fn parse_clock(version: Version, bytes: &mut Cursor<'_>) -> Option<Self> {
        let mut date = bytes.take(16)?;
        Some(Self {
            version,
            start: since_1970([(); 8].map(|()| date.u16().map_or(0, i64::from))),
            start_ticks: bytes.u64()?,
            ticks_per_second: bytes.u64().filter(|&ticks| ticks > 0)?,
            pointer_size: bytes.u32().filter(|size| matches!(size, 4 | 8))? as usize,
            pid: None,
            interval: None,
        })
    }

    /// The moment of a timestamp, in nanoseconds since 1970.
    #[inline]
    pub(super) fn time(&self, ticks: u64) -> i64 {
        let elapsed = self.nanoseconds(ticks.saturating_sub(self.start_ticks));
        self.start.unwrap_or(0).saturating_add(elapsed)
    }

    #[inline]
    pub(super) fn nanoseconds(&self, ticks: u64) -> i64 {
        let nanoseconds = u128::from(ticks) * 1_000_000_000 / u128::from(self.ticks_per_second);
        nanoseconds.try_into().unwrap_or(i64::MAX)
    }
}

/// Takes the fields of Windows's `SYSTEMTIME`, and gives nanoseconds.
fn since_1970([year, month, _weekday, day, hour, minute, second, milli]: [i64; 8]) -> Option<i64> {
    const DAYS_BEFORE_1970: i64 = 719_468;
    // A year that starts in March has its leap day last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year / 4 - year / 100 + year / 400;
    let days = year * 365 + leap_days + (153 * month + 2) / 5 + day - 1 - DAYS_BEFORE_1970;
    let seconds = ((days * 24 + hour) * 60 + minute) * 60 + second;
    (seconds * 1_000 + milli).checked_mul(1_000_000).filter(|&time| time > 0)
}

#[cfg(test)]
mod tests {
    use super::since_1970;

    /// The seconds are those of `date -u -d '2024-02-29 23:59:58' +%s`.
    #[test]
    fn dates_count_leap_days() {
        assert_eq!(since_1970([2024, 2, 4, 29, 23, 59, 58, 7]), Some(1_709_251_198_007_000_000));
        assert_eq!(since_1970([2024, 3, 5, 1, 0, 0, 0, 0]), Some(1_709_251_200_000_000_000));
        assert_eq!(since_1970([0; 8]), None);
    }
}
