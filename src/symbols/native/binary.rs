//! An ELF file that is open for reading: its identity, its layout and its sections.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};

use gimli::RunTimeEndian;
use memmap2::Mmap;
use object::{CompressionFormat, Object, ObjectSection, ObjectSegment};

/// The most that deflate can expand. Debug information expands about threefold.
const MAX_COMPRESSION_RATIO: u64 = 1032;
/// The page sizes that Linux uses. A recording does not say which was in effect.
const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

/// The contents of a file.
pub(super) enum Contents {
    Mapped(Mmap),
    Copied(Vec<u8>),
}

impl Contents {
    /// `None` unless `path` is a regular file. A profile may name any path, and opening a pipe or
    /// a device could block.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let file = File::open(path).ok()?;
        // SAFETY: the bytes are only read, by parsers that check every offset. A file that is
        // truncated meanwhile ends the process, but linkers and package managers replace files.
        // Little of a binary is looked at. A recording of Node.js takes 59 MB this way, and
        // reading that binary alone would take 99 MB.
        #[allow(unsafe_code)]
        let map = unsafe { Mmap::map(&file) };
        map.ok().map(Self::Mapped)
    }
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Copied(bytes) => bytes,
        }
    }
}

/// A part of the file that the loader maps.
#[derive(Clone)]
struct Segment {
    offsets: Range<u64>,
    /// The addresses that the file's symbols and debug information use.
    addresses: Range<u64>,
    is_code: bool,
}

/// An executable, a shared library, or the debug file of one.
pub(crate) struct Binary {
    contents: Contents,
    pub(super) path: PathBuf,
    /// Empty if the file has none.
    pub(super) build_id: Vec<u8>,
    segments: Vec<Segment>,
}

impl Binary {
    /// `None` if there is no ELF file at `path`.
    pub(super) fn open(path: &Path) -> Option<Self> {
        Self::new(Contents::of_file(path)?, path)
    }

    pub(super) fn new(contents: Contents, path: &Path) -> Option<Self> {
        let elf = object::File::parse(&*contents).ok()?;
        let build_id = elf.build_id().ok().flatten().unwrap_or_default().to_vec();
        let mut segments = Vec::new();
        for segment in elf.segments() {
            let (offset, file_size) = segment.file_range();
            segments.push(Segment {
                offsets: offset..offset.checked_add(file_size)?,
                addresses: segment.address()..segment.address().checked_add(segment.size())?,
                is_code: segment.permissions().executable(),
            });
        }
        // The files that `perf inject --jit` makes have sections alone.
        if segments.is_empty()
            && let Some(text) = elf.section_by_name(".text")
            && let Some((offset, size)) = text.file_range()
        {
            segments.push(Segment {
                offsets: offset..offset.checked_add(size)?,
                addresses: text.address()..text.address().checked_add(size)?,
                is_code: true,
            });
        }
        Some(Self { contents, path: path.to_owned(), build_id, segments })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.contents
    }

    /// `None` only if the file has changed since it was opened.
    pub(super) fn elf(&self) -> Option<object::File<'_>> {
        object::File::parse(self.bytes()).ok()
    }

    pub(super) fn has_section(&self, name: &str) -> bool {
        let elf = self.elf();
        let section = elf.as_ref().and_then(|elf| elf.section_by_name(name));
        section.is_some_and(|section| section.file_range().is_some())
    }

    /// The address in the file's own terms of the byte at an offset.
    pub(super) fn address_at(&self, offset: u64) -> Option<u64> {
        let segment = self.segments.iter().find(|segment| segment.offsets.contains(&offset))?;
        segment.addresses.start.checked_add(offset - segment.offsets.start)
    }

    /// The address at which the first segment starts.
    pub(super) fn base_address(&self) -> u64 {
        self.segments.first().map_or(0, |segment| segment.addresses.start)
    }

    /// Whether a loader would map exactly these offsets for the file's code.
    pub(super) fn has_code_at(&self, mapped: &Range<u64>) -> bool {
        let code = self.segments.iter().filter(|segment| segment.is_code);
        let mut expected: Vec<_> = code.map(|segment| segment.offsets.clone()).collect();
        // The loader reserves the whole image with the permissions of its first segment.
        if let (Some(first), Some(last)) = (self.segments.first(), self.segments.last())
            && first.is_code
        {
            expected.push(0..last.addresses.end.saturating_sub(first.addresses.start));
        }
        let fits = |range| PAGE_SIZES.iter().any(|&page| whole_pages(range, page) == *mapped);
        expected.iter().any(fits)
    }

    /// Gives a debug file the layout of its binary, which it lacks, from where the binary's code
    /// was mapped. False if that cannot be done for certain.
    pub(super) fn infer_layout(&mut self, mapped: &[Range<u64>]) -> bool {
        let mut code = self.segments.iter_mut().filter(|segment| segment.is_code);
        let (Some(segment), None) = (code.next(), code.next()) else { return false };
        for page in PAGE_SIZES {
            let pages = whole_pages(&segment.addresses, page);
            let length = pages.end.saturating_sub(pages.start);
            if let Some(offsets) = mapped.iter().find(|range| range.end - range.start == length) {
                let code = Segment { offsets: offsets.clone(), addresses: pages, is_code: true };
                self.segments.iter_mut().for_each(|segment| segment.offsets = 0..0);
                self.segments.push(code);
                return true;
            }
        }
        false
    }
}

fn whole_pages(range: &Range<u64>, page: u64) -> Range<u64> {
    range.start / page * page..range.end.div_ceil(page).saturating_mul(page)
}

pub(super) fn byte_order(elf: &object::File<'_>) -> RunTimeEndian {
    if elf.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big }
}

/// The plain bytes of a section, which are empty if it is absent. `None` if it is damaged.
pub(super) fn section_bytes<'a>(elf: &object::File<'a>, name: &str) -> Option<Cow<'a, [u8]>> {
    let Some(section) = elf.section_by_name(name) else { return Some(Cow::Borrowed(&[])) };
    let stored = section.compressed_data().ok()?;
    let size = stored.uncompressed_size;
    if stored.format == CompressionFormat::None {
        return Some(Cow::Borrowed(stored.data));
    }
    if size / MAX_COMPRESSION_RATIO > stored.data.len() as u64 {
        return None;
    }
    let mut plain = vec![0; usize::try_from(size).ok()?];
    match stored.format {
        CompressionFormat::Zlib => {
            flate2::bufread::ZlibDecoder::new(stored.data).read_exact(&mut plain).ok()?;
        }
        CompressionFormat::Zstandard => {
            zstd::Decoder::with_buffer(stored.data).ok()?.read_exact(&mut plain).ok()?;
        }
        _ => return None,
    }
    Some(Cow::Owned(plain))
}
