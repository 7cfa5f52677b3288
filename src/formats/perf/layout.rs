//! Which fields a file has, learnt from its first sample. With that, any line can be read alone.

use super::header::{Field, Header};
use super::line::{FrameText, Line, is_chain_frame, is_side_band};
use crate::formats::shared::perf_events::is_tracepoint;
use crate::input::{Probe, lines};

/// What the headers of a file can be known by.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Headers {
    /// They have a time or an event.
    #[default]
    Marked,
    /// They have no time and no event, and are whatever comes before the frames.
    Bare,
    /// They have no time and no event, and each sample is one line that ends in its frame.
    BareWithFrame,
}

#[derive(Clone, Default)]
pub(super) struct Layout {
    pub(super) headers: Headers,
    pub(super) has_times: bool,
    pub(super) has_events: bool,
    pub(super) has_frames: bool,
    pub(super) has_modules: bool,
    /// The offset of the first sample. What comes before it is not data, whatever it looks like.
    pub(super) start: u64,
    /// What the blank line after a sample holds, such as a carriage return.
    pub(super) blank_line: Vec<u8>,
}

impl Layout {
    /// `None` if the probe holds no sample.
    pub(super) fn of(probe: &Probe<'_>) -> Option<Self> {
        let mut samples = Self::of_each_sample(probe);
        let first = samples.next().or_else(|| Self::bare_with_frames(probe))?;
        // Frames that come before a header with a time have lost theirs, as after `tail`.
        let second =
            samples.next().filter(|(_, it)| first.1.headers == Headers::Bare && it.has_times);
        let (first, mut layout) = second.unwrap_or(first);
        layout.start = probe.offset_of(first);
        let mut later_lines = lines::split(&probe.bytes[layout.start as usize..]);
        // An inlined frame shows nothing either way.
        let chain = later_lines
            .clone()
            .take(100)
            .map(<[u8]>::trim_ascii_end)
            .filter(|line| is_chain_frame(line));
        layout.has_modules |=
            chain.filter_map(FrameText::parse).any(|frame| frame.has_real_module());
        layout.blank_line =
            later_lines.find(|line| line.trim_ascii().is_empty()).unwrap_or_default().to_vec();
        Some(layout)
    }

    /// The first line of each sample, and the layout that it suggests.
    fn of_each_sample<'a>(probe: &Probe<'a>) -> impl Iterator<Item = (&'a [u8], Self)> {
        let following = probe.lines().skip(1).chain([&b""[..]]);
        let mut previous: &[u8] = b"";
        let mut is_in_sample = false;
        probe.lines().zip(following).filter_map(move |(line, next)| {
            let before = std::mem::replace(&mut previous, line);
            is_in_sample &= !line.is_empty();
            let sample = if is_chain_frame(line) {
                let first = if before.is_empty() { line } else { before };
                (!is_in_sample).then(|| (first, Self::bare(Headers::Bare)))
            } else {
                Self::marked(line, next).map(|layout| (line, layout))
            };
            is_in_sample |= sample.is_some();
            sample
        })
    }

    fn bare(headers: Headers) -> Self {
        Self { headers, has_frames: true, ..Self::default() }
    }

    /// Whether a header has the fields that the first one had.
    #[inline]
    pub(super) fn fits(&self, header: &Header<'_>) -> bool {
        (header.has_time() || !self.has_times)
            && (!header.event.is_empty() || !self.has_events || is_side_band(header))
    }

    /// The layout that a line suggests, if it is a header with a time or an event.
    fn marked(line: &[u8], next: &[u8]) -> Option<Self> {
        let Line::Header(header) = Line::classify(line, &Self::default()) else { return None };
        let has_times = header.has_time();
        let has_events = !header.event.is_empty();
        // In `tmux: server 7` the colon is the command's. Only a frame or a payload follows an event.
        let has_no_place = !header.rest.is_empty()
            && !Field::first(header.rest).is_address()
            && !is_tracepoint(header.event);
        if !has_times && !header.has_ids() && has_no_place {
            return None;
        }
        let (next_frame, next_header) = match Line::classify(next, &Self::default()) {
            Line::Frame(frame) => (Some(frame), None),
            Line::Header(header) => (None, Some(header)),
            _ => (None, None),
        };
        let ends_in_event =
            |header: &Header<'_>| !header.event.is_empty() && header.rest.is_empty();
        let frame = next_frame.or_else(|| {
            FrameText::in_header(header.rest, header.event.contains(&b':') && !has_times)
        });
        let has_modules = frame.is_some_and(|frame| frame.has_real_module());
        let has_path = frame
            .and_then(|frame| frame.module)
            .is_some_and(|module| matches!(module, [b'/' | b'[', ..]));
        let has_address = is_chain_frame(next) || Field::first(header.rest).is_address();
        // Prose and logs have colons too, so it takes more than one sign.
        let signs = [
            has_times,
            has_events,
            header.has_ids(),
            header.has_processor(),
            has_path,
            has_times && next_frame.is_some(),
            ends_in_event(&header)
                && (header.period.is_some()
                    || next_header.is_some_and(|next| ends_in_event(&next))),
        ];
        let is_sample = has_address
            || signs.iter().filter(|&&sign| sign).count() >= 3
            || next_frame.is_some() && has_path;
        (is_sample && !is_side_band(&header)).then(|| Self {
            has_times,
            has_events,
            has_frames: frame.is_some(),
            has_modules,
            ..Self::default()
        })
    }

    /// The first sample and the layout, if the lines are like `app 7 40c7e4 parse`.
    fn bare_with_frames<'a>(probe: &Probe<'a>) -> Option<(&'a [u8], Self)> {
        let frame = |line| FrameText::in_header(Header::bare_with_frame(line)?.rest, false);
        let is_sample = |line: &&'a [u8]| {
            frame(line).is_some_and(|frame| match frame.symbol {
                // A table's long numbers pass for addresses, but its next column is no name.
                [] | [b'0'..=b'9' | b'-', ..] | [b'<', b'-', ..] => false,
                _ => true,
            })
        };
        let data =
            probe.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#")).take(100);
        let first = data.clone().find(is_sample)?;
        let has_modules = frame(first)?.module.is_some();
        let layout = Self { has_modules, ..Self::bare(Headers::BareWithFrame) };
        let is_source = |line: &&[u8]| matches!(Line::classify(line, &layout), Line::Source(_));
        let samples = data.clone().filter(is_sample).count();
        let lines = data.filter(|line| !is_source(line)).count();
        (samples >= 2 && samples * 10 >= lines * 9).then_some((first, layout))
    }
}
