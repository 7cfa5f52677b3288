//! From the lines of a call graph to frames. Few lines are distinct, so each is parsed once.

use super::layout::Layout;
use super::line::{FrameText, Line, SourceText, split_usual_frame};
use crate::base::text::from_bytes;
use crate::formats::shared::perf_symbols;
use crate::input::memo::{Digest, Memo};
use crate::model::{FrameId, FrameKind, Interner, ProfileBuilder, Site, StackId, Table, id};
use crate::symbols::hidden_classes::without_run_numbers;

id!(pub(super) GroupId);

/// What a line within a sample means.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Frame(FrameId),
    /// perf prints `(inlined)` in place of the module, which the real frame below has.
    Inlined(FrameId),
    /// Java methods inlined into one another, on one line.
    Group(GroupId),
    Source,
    Ignored,
    Notice,
    Unknown,
    /// A blank line or the next header.
    End,
}

#[derive(Clone, Default)]
pub(super) struct Frames {
    /// By [`key`], which leaves out the address and the offset.
    lines: Memo<Meaning>,
    /// By the whole line. A function has few call sites, so callers' lines repeat to the byte.
    caller_lines: Memo<Meaning>,
    /// By what follows the event, for samples that have no call graph.
    header_frames: Memo<Option<Meaning>>,
    groups: Table<GroupId, Vec<FrameId>>,
    group_ids: Interner<GroupId>,
    /// The frames of the sample being read, innermost first.
    chain: Vec<FrameId>,
    /// The inlined frames at the end of `chain` that wait for a module, and their address.
    waiting: usize,
    waiting_address: Vec<u8>,
    /// Some line of the sample was other than one plain frame.
    has_other_lines: bool,
}

impl Frames {
    #[inline]
    pub(super) fn meaning(
        &mut self,
        line: &[u8],
        layout: &Layout,
        profile: &mut ProfileBuilder,
    ) -> Meaning {
        if line.is_empty() {
            return Meaning::End;
        }
        let digest = key(line);
        self.lines.get(digest).unwrap_or_else(|| {
            let meaning = match Line::classify(line, layout) {
                // Every header is different, so they are not worth remembering.
                Line::Blank | Line::Header(_) => return Meaning::End,
                Line::Frame(text) => self.intern(text, layout, profile),
                Line::Source(_) => Meaning::Source,
                Line::Ignored => Meaning::Ignored,
                Line::Notice => Meaning::Notice,
                Line::Unknown => Meaning::Unknown,
            };
            self.lines.insert(digest, meaning);
            meaning
        })
    }

    /// The same as [`Self::meaning`], and quicker for a line that is not the first of its sample.
    #[inline]
    pub(super) fn meaning_of_caller(
        &mut self,
        line: &[u8],
        layout: &Layout,
        profile: &mut ProfileBuilder,
    ) -> Meaning {
        let digest = Digest::of(line);
        self.caller_lines.get(digest).unwrap_or_else(|| {
            let meaning = self.meaning(line, layout, profile);
            if line.is_empty() || !matches!(meaning, Meaning::End) {
                self.caller_lines.insert(digest, meaning);
            }
            meaning
        })
    }

    /// The frame that a header ends in, if it has one.
    pub(super) fn meaning_in_header(
        &mut self,
        rest: &[u8],
        has_payload: bool,
        layout: &Layout,
        profile: &mut ProfileBuilder,
    ) -> Option<Meaning> {
        let parse = |frames: &mut Self, profile: &mut ProfileBuilder| {
            let text = FrameText::in_header(rest, has_payload)?;
            let is_whole = text.module.is_some() || !layout.has_modules;
            Some(if is_whole { frames.intern(text, layout, profile) } else { Meaning::Unknown })
        };
        if has_payload {
            return parse(self, profile);
        }
        let digest = Digest::of(rest);
        self.header_frames.get(digest).unwrap_or_else(|| {
            let meaning = parse(self, profile);
            self.header_frames.insert(digest, meaning);
            meaning
        })
    }

    fn intern(
        &mut self,
        text: FrameText<'_>,
        layout: &Layout,
        profile: &mut ProfileBuilder,
    ) -> Meaning {
        let module = from_bytes(text.module.unwrap_or_default());
        let name = from_bytes(text.symbol);
        // With source lines, `(inlined)` moves to the next line and leaves no module on this one.
        let inlined = module == "inlined" || layout.has_modules && text.module.is_none();
        let module =
            if inlined || matches!(&*module, "[unknown]" | "unknown") { "" } else { &module };
        // With `-F ip` alone, the address is all that tells code apart.
        let name = if name.is_empty() && text.module.is_none() {
            format!("0x{}", from_bytes(text.address)).into()
        } else {
            name
        };
        let in_kernel = is_kernel_address(text.address);
        let site =
            Site { inlined, kind: in_kernel.then_some(FrameKind::Kernel), ..Site::default() };
        let mut frame = |name: &str, site| {
            let function =
                profile.function(perf_symbols::symbol(&without_run_numbers(name), module));
            profile.frame_at(function, site)
        };
        if let Some(parts) = perf_symbols::inlined_methods(&name, module) {
            let parts = parts.enumerate();
            let group = parts
                .map(|(depth, part)| frame(part, Site { inlined: depth > 0, ..site }))
                .collect();
            return Meaning::Group(self.group_ids.intern(&mut self.groups, group));
        }
        if inlined {
            Meaning::Inlined(frame(&name, site))
        } else {
            Meaning::Frame(frame(&name, site))
        }
    }

    pub(super) fn clear(&mut self) {
        self.chain.clear();
        self.waiting = 0;
        self.has_other_lines = false;
    }

    /// Whether each line of the sample so far was one frame, whatever its neighbours are.
    pub(super) fn is_line_by_line(&self) -> bool {
        !self.has_other_lines
    }

    pub(super) fn is_empty(&self) -> bool {
        self.chain.is_empty()
    }

    /// Adds what a line means to the sample being read.
    #[inline]
    pub(super) fn push(
        &mut self,
        meaning: Meaning,
        line: &[u8],
        layout: &Layout,
        profile: &mut ProfileBuilder,
    ) {
        self.has_other_lines |= !matches!(meaning, Meaning::Frame(_));
        match meaning {
            Meaning::Frame(frame) => {
                if self.waiting > 0 {
                    self.give_module(frame, line, profile);
                }
                self.chain.push(frame);
            }
            Meaning::Inlined(frame) => {
                if self.waiting_address != address(line) {
                    self.end_without_real_frame(profile);
                    self.waiting_address = address(line).to_vec();
                }
                self.waiting += 1;
                self.chain.push(frame);
            }
            Meaning::Group(group) => {
                self.end_without_real_frame(profile);
                self.chain.extend(self.groups[group].iter().rev());
            }
            Meaning::Source => {
                if let (Line::Source(source), Some(frame)) =
                    (Line::classify(line, layout), self.chain.last_mut())
                {
                    *frame = with_source(*frame, source, profile);
                }
            }
            Meaning::Ignored | Meaning::Notice | Meaning::Unknown | Meaning::End => {}
        }
    }

    /// Puts the waiting inlined frames in the module of the real frame at their address.
    #[cold]
    fn give_module(&mut self, real: FrameId, line: &[u8], profile: &mut ProfileBuilder) {
        if self.waiting_address != address(line) {
            return self.end_without_real_frame(profile);
        }
        let first = self.chain.len() - std::mem::take(&mut self.waiting);
        for frame in &mut self.chain[first..] {
            *frame = profile.frame_in_module_of(*frame, real);
        }
    }

    /// perf marks a real function as inlined too if DWARF has another name for it, such as
    /// `__GI___libc_malloc`. Where all frames at an address are marked, the last one is real.
    #[inline]
    fn end_without_real_frame(&mut self, profile: &mut ProfileBuilder) {
        if std::mem::take(&mut self.waiting) > 0
            && let Some(frame) = self.chain.last_mut()
        {
            let old = profile.so_far().frames[*frame];
            let file = profile.so_far().site(*frame).file.to_owned();
            let site =
                Site { file: &file, line: old.line, kind: Some(old.kind), ..Site::default() };
            *frame = profile.frame_at(old.function, site);
        }
    }

    /// The frames that were collected, on top of `base`.
    pub(super) fn stack(&mut self, base: StackId, profile: &mut ProfileBuilder) -> StackId {
        self.end_without_real_frame(profile);
        profile.extend_stack(base, self.chain.iter().rev().copied())
    }
}

/// What decides a line's meaning. A function is sampled at many addresses and offsets, and a memo
/// without them is small enough to stay in the processor's cache.
#[inline]
fn key(line: &[u8]) -> Digest {
    let parts = split_usual_frame(line).and_then(|(address, text)| {
        // A module can hold a plus too, as libstdc++ does.
        let plus = memchr::memrchr_iter(b'+', text).find(|&at| text[at..].starts_with(b"+0x"))?;
        let symbol = &text[..plus];
        let offset = &text[plus + 3..];
        let digits = offset.iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
        (digits > 0 && offset[digits..].starts_with(b" ("))
            .then(|| (address, symbol, &offset[digits..]))
    });
    match parts {
        Some((address, symbol, module)) => {
            Digest::of(symbol).then(Digest::of(module), is_kernel_address(address).into())
        }
        None => Digest::of(line),
    }
}

/// All ones is what perf prints where unwinding failed.
#[inline]
fn is_kernel_address(address: &[u8]) -> bool {
    address.len() == 16 && address.starts_with(b"ffff") && address != b"ffffffffffffffff"
}

fn address(line: &[u8]) -> &[u8] {
    super::header::Field::first(line).text
}

fn with_source(frame: FrameId, source: SourceText<'_>, profile: &mut ProfileBuilder) -> FrameId {
    let old = profile.so_far().frames[frame];
    let file = from_bytes(source.file);
    let site = Site {
        file: &file,
        line: source.line,
        inlined: old.inlined || source.inlined,
        kind: Some(old.kind),
        address: None,
    };
    profile.frame_at(old.function, site)
}
