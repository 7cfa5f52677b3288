//! Telling the kinds of line apart, each without its neighbours.

use bstr::ByteSlice;
use wide::u8x16;

use super::header::{ADDRESS_WIDTH, Field, Header};
use super::layout::{Headers, Layout};
use super::{notice, trailer};
use crate::base::text::last_open_bracket;
use crate::input::lines;
use crate::input::number::{self, is_digits, is_hex};

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Blank,
    /// A comment, or an annotation that has no weight.
    Ignored,
    /// One of perf's messages, or a side-band record with no header.
    Notice,
    Header(Header<'a>),
    Frame(FrameText<'a>),
    Source(SourceText<'a>),
    Unknown,
}

/// `55d0c0001234 parse+0x1c (/usr/bin/server)`
#[derive(Clone, Copy)]
pub(super) struct FrameText<'a> {
    pub(super) address: &'a [u8],
    pub(super) symbol: &'a [u8],
    pub(super) module: Option<&'a [u8]>,
}

/// `parse.c:12`, which belongs to the frame above it.
#[derive(Clone, Copy, Default)]
pub(super) struct SourceText<'a> {
    pub(super) file: &'a [u8],
    pub(super) line: u32,
    pub(super) inlined: bool,
}

impl<'a> Line<'a> {
    /// Whether it is perf's own, and yet no part of a sample.
    #[inline]
    pub(super) fn is_notice(&self) -> bool {
        match self {
            Self::Header(header) => is_side_band(header),
            other => matches!(other, Self::Notice),
        }
    }

    #[inline]
    pub(super) fn classify(raw: &'a [u8], layout: &Layout) -> Self {
        let line = raw.trim_ascii_end();
        let first = Field::first(line);
        if line.is_empty() {
            return Self::Blank;
        }
        if lines::is_binary(line) {
            return Self::Unknown;
        }
        if first.text == b"#" {
            return Self::Ignored;
        }
        // After a call graph, these fields are printed on the line that is otherwise blank.
        if trailer::starts_with(first.text)
            || trailer::is_page_size(first.text) && trailer::is_physical_address(line)
        {
            return Self::Blank;
        }
        if first.text.starts_with(b"PERF_RECORD_") {
            return Self::Notice;
        }
        let frame = FrameText::parse(line);
        if is_chain_frame(line) {
            return frame.map_or(Self::Unknown, Self::Frame);
        }
        let header = match layout.headers {
            Headers::Marked => Header::marked(line).filter(|header| {
                layout.fits(header) && (frame.is_none() || is_no_frame(header, first))
            }),
            Headers::BareWithFrame => Header::bare_with_frame(line),
            Headers::Bare => None,
        };
        if let Some(header) = header.filter(Header::has_time) {
            return Self::Header(header);
        }
        if notice::is_message(line) {
            return Self::Notice;
        }
        if layout.has_modules && trailer::is_physical_address(line) {
            return Self::Blank;
        }
        // A bare header such as `4817 1001001` would pass for a frame that has lost its padding.
        let frame = frame.filter(|frame| {
            layout.headers != Headers::Bare && (frame.module.is_some() || !layout.has_modules)
        });
        // Lines of source code, from `-F +srccode`, start with a bar.
        let other =
            if matches!(first.text, [b'#' | b'|', ..]) { Self::Ignored } else { Self::Unknown };
        let source = || SourceText::parse(line).map(Self::Source);
        header.map(Self::Header).or(frame.map(Self::Frame)).or_else(source).unwrap_or(other)
    }
}

/// `dd 297 cycles:` starts like a frame, and the frame `1f LazyCompile: f` like a header.
fn is_no_frame(header: &Header<'_>, first: Field<'_>) -> bool {
    header.has_time()
        || header.rest.is_empty()
        || Field::first(header.rest).is_address()
        || header.has_ids() && header.task.trim_ascii() != first.text
}

/// A record that is no sample, from options such as `--show-mmap-events`.
#[inline]
pub(super) fn is_side_band(header: &Header<'_>) -> bool {
    header.event.starts_with(b"PERF_RECORD_")
        || header.event.is_empty() && header.rest.trim_ascii_start().starts_with(b"PERF_RECORD_")
}

/// Whether it is laid out exactly as perf prints a frame of a call graph: a tab and an address.
#[inline]
pub(super) fn is_chain_frame(line: &[u8]) -> bool {
    let first = Field::first(line);
    first.before.contains(&b'\t')
        && first.is_address()
        && first.width() == ADDRESS_WIDTH
        && Header::marked(line)
            .is_none_or(|header| !header.has_ids() || header.task.trim_ascii() == first.text)
}

/// The address and the rest of a line that starts with a tab, a padded address and a symbol.
#[inline]
pub(super) fn split_usual_frame(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let ([b'\t', field @ .., b' '], text) = line.split_first_chunk::<{ ADDRESS_WIDTH + 2 }>()?
    else {
        return None;
    };
    let field = u8x16::new(*field);
    let splat = u8x16::splat;
    let within = |from: u8, to: u8| field.max(splat(from)).min(splat(to)).cmp_eq(field);
    let digits = (within(b'0', b'9') | within(b'a', b'f')).move_mask() as u16;
    let spaces = field.cmp_eq(splat(b' ')).move_mask() as u16;
    let padding = spaces.trailing_ones() as usize;
    let is_address = padding < ADDRESS_WIDTH && digits == u16::MAX << padding;
    (is_address && text.first().is_some_and(|&byte| byte > b' '))
        .then(|| (&line[1 + padding..=ADDRESS_WIDTH], text))
}

impl<'a> FrameText<'a> {
    #[inline]
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        let first = Field::first(line);
        let is_frame = is_hex(first.text)
            && first.text.len() <= ADDRESS_WIDTH
            && (!first.after.is_empty() || first.is_address());
        is_frame.then(|| Self::after(first))
    }

    /// Whether it names a module, and does not have `(inlined)` in that place.
    pub(super) fn has_real_module(&self) -> bool {
        self.module.is_some_and(|module| module != b"inlined")
    }

    /// The frame that ends a header, after any other fields.
    pub(super) fn in_header(rest: &'a [u8], has_payload: bool) -> Option<Self> {
        let rest = trailer::without(rest);
        let padded = Field::all(rest)
            .filter(|field| field.is_address() && (!has_payload || !field.after.is_empty()))
            .last();
        padded
            .map(Self::after)
            .filter(|frame| !has_payload || frame.module.is_some())
            .or_else(|| Self::parse(rest).filter(|_| !has_payload))
    }

    /// The symbol and the module that follow an address.
    fn after(address: Field<'a>) -> Self {
        let text = address.after;
        // A path may hold brackets, and one that holds half a pair starts at the first ` (/`.
        let opening = text.strip_suffix(b")").and_then(|inner| {
            let stands_alone = |&at: &usize| text[..at].last().is_some_and(u8::is_ascii_whitespace);
            let partner = last_open_bracket(inner);
            let unclosed_path = partner
                .and_then(|at| last_open_bracket(&inner[..at]))
                .filter(|&at| inner[at..].starts_with(b"(/"));
            unclosed_path.or(partner).filter(stands_alone).or_else(|| Some(inner.find(" (/")? + 1))
        });
        let module = opening.map(|at| &text[at + 1..text.len() - 1]);
        let module = module
            .map(|module| without_offset(module.strip_suffix(b" (deleted)").unwrap_or(module)));
        let symbol = without_offset(text[..opening.unwrap_or(text.len())].trim_ascii());
        Self { address: address.text, symbol, module }
    }
}

/// A name without its final `+0x1c`.
fn without_offset(text: &[u8]) -> &[u8] {
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    text[..text.len() - digits].strip_suffix(b"+0x").filter(|_| digits > 0).unwrap_or(text)
}

impl<'a> SourceText<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let indented =
            line.first().is_some_and(u8::is_ascii_whitespace).then(|| line.trim_ascii())?;
        let stripped = indented.strip_suffix(b" (inlined)");
        let inlined = stripped.is_some();
        let text = stripped.unwrap_or(indented);
        let text = text.split_once_str(" (discriminator").map_or(text, |(text, _)| text);
        // Without debug information perf prints `libc.so.6[271ca]` or `main+18`.
        let is_placeless = text
            .strip_suffix(b"]")
            .and_then(|text| text.rsplit_once_str("["))
            .is_some_and(|(_, address)| is_hex(address))
            || text.rsplit_once_str("+").is_some_and(|(_, offset)| is_digits(offset))
            || text.ends_with(b":?");
        if is_placeless {
            return Some(Self { inlined, ..Self::default() });
        }
        let (file, line) = text.rsplit_once_str(":")?;
        Some(Self {
            file: if file == b"??" { b"" } else { file },
            line: number::integer(line)?,
            inlined,
        })
    }
}
