//! Undoing compression and text encodings, both found by content.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::stream::Settings;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;

pub(super) type Stream = Box<dyn Read + Send>;

const SNIFF_BYTES: u64 = 4096;
const CHUNK_BYTES: usize = 256 << 10;
const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// A compressed stream that ends early or is corrupt. What came before it is good.
#[derive(Debug, thiserror::Error)]
#[error("the {format} stream is cut off or corrupt ({cause})")]
pub(super) struct BrokenStream {
    format: &'static str,
    cause: io::Error,
}

/// The plain bytes of an input.
pub(super) struct Decoded {
    pub(super) stream: Stream,
    /// Whether they are the very bytes of the input.
    pub(super) verbatim: bool,
}

pub(super) fn decode(raw: Stream, settings: &Settings) -> Result<Decoded> {
    let raw_bytes = Arc::new(AtomicU64::new(0));
    let counters = [Some(Arc::clone(&raw_bytes)), settings.progress.clone()];
    let (mut head, mut stream) = sniff(Box::new(Counted { inner: raw, counters }))?;
    let mut layers = 0;
    loop {
        let (format, inner): (_, Stream) = match head[..] {
            [0x1f, 0x8b, ..] => {
                let buffered = BufReader::with_capacity(64 << 10, stream);
                ("gzip", Box::new(flate2::bufread::MultiGzDecoder::new(buffered)))
            }
            // The second form is a skippable frame, which parallel compressors start with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                ("zstd", Box::new(zstd::Decoder::new(stream)?))
            }
            _ => break,
        };
        layers += 1;
        limits::COMPRESSION_LAYERS.check(layers)?;
        let raw_bytes = Arc::clone(&raw_bytes);
        let free_bytes =
            if layers == 1 { limits::FREE_EXPANSION } else { limits::FREE_NESTED_EXPANSION };
        (head, stream) =
            sniff(Box::new(Decompressed { inner, format, raw_bytes, free_bytes, plain_bytes: 0 }))?;
    }
    let mut verbatim = layers == 0;
    if let Some(encoding) = utf16_order(&head) {
        let mut transcoder = DecodeReaderBytesBuilder::new();
        transcoder.encoding(Some(encoding)).bom_override(true);
        (head, stream) = sniff(Box::new(transcoder.build(stream)))?;
        verbatim = false;
    }
    if head.starts_with(UTF8_MARK) {
        stream.read_exact(&mut [0; UTF8_MARK.len()])?;
        verbatim = false;
    }
    if head.contains(&b'\r')
        && head.iter().all(|&byte| byte >= b' ' || matches!(byte, b'\r' | b'\t'))
        && head.iter().filter(|&&byte| byte == b'\r').count() > 1
    {
        stream = Box::new(CarriageReturns { inner: stream, after_return: false });
        verbatim = false;
    }
    if !verbatim && settings.jobs > 1 {
        stream = Box::new(ReadAhead::new(stream)?);
    }
    Ok(Decoded { stream, verbatim })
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

/// Without a mark, UTF-16 shows as ASCII with a zero after, or before, every character.
fn utf16_order(head: &[u8]) -> Option<&'static Encoding> {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let is_ascii_at = |at: usize| {
        let pairs = head.chunks_exact(2).take(32);
        let ascii = pairs.clone().filter(|pair| is_text(pair[at]) && pair[1 - at] == 0).count();
        ascii >= 3 && ascii * 4 >= pairs.len() * 3
    };
    match head {
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if is_ascii_at(0) => Some(UTF_16LE),
        _ if is_ascii_at(1) => Some(UTF_16BE),
        _ => None,
    }
}

/// Holds an error back until the bytes before it have been read.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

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

/// Bounds a decompressor's growth, and tells its complaints from the operating system's.
struct Decompressed {
    inner: Stream,
    format: &'static str,
    raw_bytes: Arc<AtomicU64>,
    free_bytes: u64,
    plain_bytes: u64,
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer).map_err(|cause| {
            let is_ours = cause
                .get_ref()
                .is_some_and(|inner| inner.is::<BrokenStream>() || inner.is::<Error>());
            if is_ours || cause.raw_os_error().is_some() {
                return cause;
            }
            io::Error::other(BrokenStream { format: self.format, cause })
        })?;
        self.plain_bytes += count as u64;
        let earned = self.raw_bytes.load(Ordering::Relaxed).saturating_mul(limits::EXPANSION_RATIO);
        if self.plain_bytes > self.free_bytes.max(earned) {
            let cause = format!(
                "over the limit of {} times growth by decompression; decompress it first if it is real",
                limits::EXPANSION_RATIO
            );
            return Err(io::Error::other(Error::new(ErrorKind::Limit, cause)));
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
            let (count, mut kept) = (self.inner.read(buffer)?, 0);
            for at in 0..count {
                let byte = buffer[at];
                // A progress display can open a file whose later lines end in both.
                if !(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n') {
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
