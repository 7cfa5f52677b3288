//! One gzip stream, from pieces that are made and compressed on several threads.
//!
//! Each piece ends on a whole byte, so the pieces join into one member. Some viewers would read only
//! the first of several members.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use crate::base::error::Result;
use crate::base::parallel;

/// Deflate, with no name, time or operating system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/// A last block that holds nothing.
const END_OF_BLOCKS: [u8; 2] = [3, 0];

/// Compresses what `piece` gives for each number below `count`. The bytes do not depend on
/// the number of jobs.
pub(super) fn write(
    count: usize,
    jobs: usize,
    piece: impl Fn(usize) -> io::Result<Vec<u8>> + Sync,
    out: &mut dyn Write,
) -> Result<()> {
    let compress = |at| -> io::Result<(Crc, Vec<u8>)> {
        let bytes = piece(at)?;
        let mut crc = Crc::new();
        crc.update(&bytes);
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        encoder.write_all(&bytes)?;
        Ok((crc, encoder.flush_finish()?))
    };
    out.write_all(&HEADER)?;
    let mut whole = Crc::new();
    parallel::in_order(count, jobs, compress, |_, piece| {
        let (crc, bytes) = piece?;
        whole.combine(&crc);
        Ok(out.write_all(&bytes)?)
    })?;
    out.write_all(&END_OF_BLOCKS)?;
    Ok(out.write_all(&[whole.sum(), whole.amount()].map(u32::to_le_bytes).concat())?)
}
