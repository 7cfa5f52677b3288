//! Undoing gzip and zstd, and telling a cut stream from a corrupt one and from a bomb.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::decode::Stream;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::base::warning::Warning;

/// The largest window that `zstd --long` writes. Memory is used only as the window fills.
const ZSTD_WINDOW_BITS: u32 = if usize::BITS >= 64 { 31 } else { 30 };
/// A line or a value takes a reader about as long as this many bytes within one.
const RECORD_COST: u64 = 64;
/// Passing over this many spaces between the values of JSON is charged as one record.
const SPACES_PER_RECORD: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The compression of a stream that starts with `head`.
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second form is a skippable frame, which parallel compressors start with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    fn decoder(self, stream: Stream) -> Result<Stream> {
        Ok(match self {
            Self::Gzip => {
                let buffered = BufReader::with_capacity(64 << 10, stream);
                Box::new(flate2::bufread::MultiGzDecoder::new(buffered))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(stream)?;
                decoder.window_log_max(ZSTD_WINDOW_BITS)?;
                Box::new(decoder)
            }
        })
    }
}

/// A compressed stream that ends early or is corrupt.
#[derive(Debug, thiserror::Error)]
#[error("the {} stream is {}", compression.name(), self.state())]
pub(super) struct BrokenStream {
    compression: Compression,
    cause: io::Error,
}

impl BrokenStream {
    fn is_cut(&self) -> bool {
        self.cause.kind() == io::ErrorKind::UnexpectedEof
    }

    fn state(&self) -> String {
        if self.is_cut() { "cut off".to_owned() } else { format!("corrupt ({})", self.cause) }
    }

    /// What comes before a cut is good. What comes before a bad checksum may be anything.
    pub(super) fn warning(&self) -> Warning {
        if self.is_cut() {
            Warning::cut_off(self.to_string())
        } else {
            Warning::skipped(format!("skipped or garbled an unknown part, as {self}"))
        }
    }
}

/// One layer of decompression, whose growth is bounded.
pub(super) struct Decompressed {
    decoder: Stream,
    compression: Compression,
    /// The bytes taken from the file so far.
    raw_bytes: Arc<AtomicU64>,
    plain_bytes: u64,
    /// What is left to spend on bytes beyond [`limits::EXPANSION_RATIO`] times the file's.
    allowance: u64,
}

impl Decompressed {
    pub(super) fn new(
        stream: Stream,
        compression: Compression,
        raw_bytes: Arc<AtomicU64>,
        allowance: u64,
    ) -> Result<Self> {
        let decoder = compression.decoder(stream)?;
        Ok(Self { decoder, compression, raw_bytes, plain_bytes: 0, allowance })
    }

    /// Tells the decompressor's complaints from those of the system and of an outer layer.
    fn blame(&self, cause: io::Error) -> io::Error {
        let is_ours =
            cause.get_ref().is_some_and(|inner| inner.is::<BrokenStream>() || inner.is::<Error>());
        if is_ours || cause.raw_os_error().is_some() {
            return cause;
        }
        io::Error::other(BrokenStream { compression: self.compression, cause })
    }
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|cause| self.blame(cause))?;
        self.plain_bytes += count as u64;
        let earned = self.raw_bytes.load(Ordering::Relaxed).saturating_mul(limits::EXPANSION_RATIO);
        if self.plain_bytes > earned {
            let left = self.allowance.checked_sub(reading_cost(&buffer[..count]));
            self.allowance = left.ok_or_else(|| io::Error::other(too_much_growth()))?;
        }
        Ok(count)
    }
}

/// Gigabytes of long lines are read in seconds and tiny records are not, so both are charged for.
/// In data without lines, any byte that is no part of a word may start a record.
fn reading_cost(bytes: &[u8]) -> u64 {
    let records = match super::lines::count_feeds(bytes) {
        0 => {
            let others = bytes.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count();
            let spaces = bytes.iter().filter(|&&byte| byte == b' ').count();
            (others - spaces + spaces / SPACES_PER_RECORD) as u64
        }
        lines => lines,
    };
    bytes.len() as u64 + records * RECORD_COST
}

fn too_much_growth() -> Error {
    let cause = format!(
        "over the limit of {} times growth by decompression; decompress it first if it is real",
        limits::EXPANSION_RATIO
    );
    Error::new(ErrorKind::Limit, cause)
}
