//! Which fields a file has, learnt from its first sample. With that, any line can be read alone.

use super::header::{Field, Header};
use super::line::{FrameText, Line, is_chain_frame, is_side_band};
use crate::input::{Probe, lines};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Headers {
    /// They have a time or an event.
    #[default]
    Marked,
    /// They have neither, and are whatever comes before the frames.
    Bare,
    /// They have neither, and each sample is one line.
    BareWithFrame,
}

#[derive(Clone, Default)]
pub(super) struct Layout {
    pub(super) headers: Headers,
    pub(super) has_times: bool,
    pub(super) has_events: bool,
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
        let (mut first, mut layout) = samples.next().or_else(|| Self::bare_with_frames(probe))?;
        let later: Vec<_> = samples.take(200).collect();
        let bare = later.iter().filter(|(_, it)| it.headers == Headers::Bare).count();
        match (layout.headers, &later[..]) {
            // The first sample has lost its header. Only a time is proof, as a command may be `tmux: a`.
            (Headers::Bare, [second, third, ..]) if second.1.has_times && third.1.has_times => {
                (first, layout) = second.clone();
            }
            // Such a command, or a stray line, has passed for a header with an event.
            (Headers::Marked, _) if bare >= 2 && bare * 2 > later.len() => {
                layout = Self { headers: Headers::Bare, ..Self::default() };
            }
            _ => {}
        }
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
        let (mut previous, mut is_in_sample): (&[u8], _) = (b"", false);
        probe.lines().zip(following).filter_map(move |(line, next)| {
            let before = std::mem::replace(&mut previous, line);
            is_in_sample &= !line.is_empty();
            let sample = if is_chain_frame(line) {
                let first = if before.is_empty() { line } else { before };
                (!is_in_sample).then(|| (first, Self { headers: Headers::Bare, ..Self::default() }))
            } else {
                Self::marked(line, next).map(|layout| (line, layout))
            };
            is_in_sample |= sample.is_some();
            sample
        })
    }

    /// Whether a header has the fields that the first one had.
    #[inline]
    pub(super) fn fits(&self, header: &Header<'_>) -> bool {
        (header.time.is_some() || !self.has_times)
            && (!header.event.is_empty() || !self.has_events || is_side_band(header))
    }

    fn marked(line: &[u8], next: &[u8]) -> Option<Self> {
        let Line::Header(header) = Line::classify(line, &Self::default()) else { return None };
        let (has_times, has_events) = (header.time.is_some(), !header.event.is_empty());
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
            has_modules,
            ..Self::default()
        })
    }

    fn bare_with_frames<'a>(probe: &Probe<'a>) -> Option<(&'a [u8], Self)> {
        let frame = |line| FrameText::in_header(Header::bare_with_frame(line)?.rest, false);
        let is_sample = |line: &&'a [u8]| {
            frame(line).is_some_and(|frame| {
                frame.symbol.first().is_some_and(|byte| !byte.is_ascii_digit())
            })
        };
        let data =
            probe.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#")).take(100);
        let first = data.clone().find(is_sample)?;
        let has_modules = frame(first)?.module.is_some();
        let layout = Self { headers: Headers::BareWithFrame, has_modules, ..Self::default() };
        let is_source = |line: &&[u8]| matches!(Line::classify(line, &layout), Line::Source(_));
        let (samples, lines) =
            (data.clone().filter(is_sample).count(), data.filter(|line| !is_source(line)).count());
        (samples >= 2 && samples * 10 >= lines * 9).then_some((first, layout))
    }
}
