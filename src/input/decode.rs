//! From the bytes of a file to plain ones: compression and UTF-16 are found by their marks.

use std::io::{self, Cursor, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::decompress::{Compression, Decompressed};
use super::stream::Settings;
use crate::base::error::Result;
use crate::base::limits;

pub(super) type Stream = Box<dyn Read + Send>;

const SNIFF_BYTES: u64 = 4096;
/// gprof puts one between its tables.
const FORM_FEED: u8 = 0x0c;
const CHUNK_BYTES: usize = 256 << 10;

/// How the plain bytes of an input relate to those of its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    Verbatim,
    Recoded,
    Compressed,
}

/// The plain bytes of an input.
pub(super) struct Decoded {
    pub(super) stream: Stream,
    pub(super) packing: Packing,
}

pub(super) fn decode(raw: Stream, settings: &Settings) -> Result<Decoded> {
    let raw_bytes = Arc::new(AtomicU64::new(0));
    let counters = [Some(Arc::clone(&raw_bytes)), settings.progress.clone()];
    let (mut head, mut stream) = sniff(Box::new(Counted { inner: raw, counters }))?;
    let mut layers = 0;
    while let Some(compression) = Compression::of(&head) {
        layers += 1;
        limits::COMPRESSION_LAYERS.check(layers)?;
        let allowance =
            if layers == 1 { limits::FREE_EXPANSION } else { limits::FREE_NESTED_EXPANSION };
        let layer = Decompressed::new(stream, compression, Arc::clone(&raw_bytes), allowance)?;
        (head, stream) = sniff(Box::new(layer))?;
    }
    let is_utf16 = matches!(head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    if is_utf16 {
        (head, stream) = sniff(Box::new(DecodeReaderBytesBuilder::new().build(stream)))?;
    }
    let has_bare_returns = ends_lines_with_returns(&head);
    if has_bare_returns {
        stream = Box::new(CarriageReturns { inner: stream, after_return: false });
    }
    let packing = match layers {
        1.. => Packing::Compressed,
        _ if is_utf16 || has_bare_returns => Packing::Recoded,
        _ => Packing::Verbatim,
    };
    if packing != Packing::Verbatim && settings.jobs > 1 {
        stream = Box::new(ReadAhead::new(stream)?);
    }
    Ok(Decoded { stream, packing })
}

/// Whether it is text with several carriage returns and no line feed.
fn ends_lines_with_returns(head: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', head).count() > 1
        && head.iter().all(|&byte| byte >= b' ' || matches!(byte, b'\r' | b'\t' | FORM_FEED))
}

/// Copies the first bytes of a stream without taking them out of it.
fn sniff(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::with_capacity(SNIFF_BYTES as usize);
    let rest: Stream = match stream.by_ref().take(SNIFF_BYTES).read_to_end(&mut head) {
        Ok(_) => stream,
        Err(error) if head.is_empty() => return Err(error),
        Err(error) => Box::new(Failing(Some(error))),
    };
    Ok((head.clone(), Box::new(Cursor::new(head).chain(rest))))
}

/// Holds an error back until the bytes before it have been read.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Adds the bytes that pass through it to some counters.
struct Counted {
    inner: Stream,
    counters: [Option<Arc<AtomicU64>>; 2],
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        for counter in self.counters.iter().flatten() {
            counter.fetch_add(count as u64, Ordering::Relaxed);
        }
        Ok(count)
    }
}

/// Gives line feeds to text whose lines end in a carriage return.
struct CarriageReturns {
    inner: Stream,
    after_return: bool,
}

impl Read for CarriageReturns {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.inner.read(buffer)?;
            let mut kept = 0;
            for at in 0..count {
                let byte = buffer[at];
                // A progress display can open a file whose later lines end in both.
                let is_second_of_pair = self.after_return && byte == b'\n';
                self.after_return = byte == b'\r';
                if !is_second_of_pair {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Runs a stream on its own thread, a few chunks ahead of its consumer.
struct ReadAhead {
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    fn new(mut stream: Stream) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        std::thread::Builder::new().spawn(move || {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                let outcome = stream.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk);
                let is_last = chunk.len() < CHUNK_BYTES;
                let delivered = sender.send(Ok(chunk)).is_ok();
                if let Err(error) = outcome {
                    return drop(sender.send(Err(error)));
                }
                if is_last || !delivered {
                    return;
                }
            }
        })?;
        Ok(Self { chunks, current: Cursor::default() })
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else { return Ok(0) };
            self.current = Cursor::new(chunk?);
        }
        self.current.read(buffer)
    }
}
