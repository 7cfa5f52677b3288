//! `debug=1`: a heading, then records of figures and addresses, each with its frames as comments.
//!
//! The frames add inlined calls and leave out the runtime's, so the addresses are not used.

use super::labels;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::pprof_heading::{Heading, figures};
use crate::formats::shared::thread_dumps::{DumpedStack, cut_stack, skip_line};
use crate::input::Input;
use crate::input::lines::{Line, Lines};
use crate::input::number::is_hex;
use crate::model::{FrameId, MetricId, ProfileBuilder, SampleKey, Site, StackId, Symbol, UNLISTED};

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let mut lines = Lines::new(input);
    let mut current: Option<Records> = None;
    while let Some(line) = lines.next_line()? {
        let placed = |error: Error| error.at(line.position);
        match (Heading::parse(line.bytes), &mut current) {
            (Some(heading), _) => {
                if let Some(earlier) = current.take() {
                    earlier.make_way_for(&heading, profile).map_err(placed)?;
                }
                profile.start_recording();
                current = Some(Records::new(heading, line.position));
            }
            (None, Some(records)) => records.read_line(line, profile).map_err(placed)?,
            (None, None) if line.bytes.is_empty() => {}
            (None, None) => skip_line(line, profile),
        }
    }
    let records = current.ok_or_else(|| Error::not_a_profile("there is no Go profile or dump"))?;
    records.finish(Warning::cut_off, profile)
}

/// One profile. How to scale a record can depend on all the others, so they are held to the end.
struct Records {
    heading: Heading,
    position: Position,
    whole: Vec<(SampleKey, Vec<i64>)>,
    open: Option<(DumpedStack, Vec<i64>)>,
    /// Once a line is skipped, a total that the records fall short of needs no warning of its own.
    has_skipped: bool,
}

impl Records {
    fn new(heading: Heading, position: Position) -> Self {
        Self { heading, position, whole: Vec::new(), open: None, has_skipped: false }
    }

    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        let text = text.trim_start();
        if text.is_empty() {
            self.open.iter_mut().for_each(|(stack, _)| stack.is_whole = true);
        } else if self.read_entry(text, profile)? {
            profile.note_record();
        } else if !line.terminated && text.starts_with(|c: char| c == '#' || c.is_ascii_digit()) {
            self.open.take_if(|(stack, _)| !stack.is_whole);
            profile.warn(cut_stack().at(line.position));
        } else {
            self.has_skipped = true;
            skip_line(line, profile);
            // The line may have been the figures of the frames that follow.
            if self.open.as_ref().is_some_and(|(stack, _)| stack.is_whole) {
                self.close(profile)?;
            }
        }
        Ok(())
    }

    /// False if the line is no part of the profile.
    fn read_entry(&mut self, text: &str, profile: &mut ProfileBuilder) -> Result<bool> {
        if let Some(comment) = text.strip_prefix('#') {
            return self.read_comment(comment.trim_start(), profile);
        }
        if let Some((key, value)) = text.split_once('=') {
            return Ok(self.heading.set(key.trim(), value.trim()));
        }
        let row = text.split_once('@').and_then(|(before, _)| figures(before));
        let Some(row) = row.filter(|row| row.len() == self.heading.figures_in_a_row()) else {
            return Ok(false);
        };
        self.close(profile)?;
        self.open = Some((DumpedStack::default(), row));
        Ok(true)
    }

    fn read_comment(&mut self, comment: &str, profile: &mut ProfileBuilder) -> Result<bool> {
        if comment == "runtime.MemStats" {
            self.close(profile)?;
        }
        let Some((stack, _)) = &mut self.open else {
            return Ok(comment.starts_with(|c: char| c.is_ascii_alphabetic()));
        };
        if let Some(labels) = comment.strip_prefix("labels: ").and_then(labels::parse) {
            stack.key.labels = profile.labels(labels);
        } else if let Some(frame) = frame(comment, profile) {
            stack.push(frame)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn close(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let Some((DumpedStack { key, frames, .. }, row)) = self.open.take() else { return Ok(()) };
        let stack = profile.extend_stack(StackId::ROOT, frames.into_iter().rev());
        profile.budget().hold(size_of_val(&*row))?;
        profile.budget().reserve(&mut self.whole, 1)?;
        self.whole.push((SampleKey { stack, ..key }, row));
        profile.check_limits()
    }

    /// Counts of one kind are samples of a moment, and add up. Every other profile holds all that
    /// has happened since the program started, so two of them would count that twice.
    fn make_way_for(self, next: &Heading, profile: &mut ProfileBuilder) -> Result<()> {
        match (&self.heading, next) {
            (Heading::Count { name, .. }, Heading::Count { name: next, .. }) if name == next => {
                self.finish(Warning::skipped, profile)
            }
            _ => Err(Error::malformed("a second profile follows; pass each as a file of its own")),
        }
    }

    /// What the heading's totals hold beyond the records, as the figures of one more.
    fn shortfall(&self) -> Option<Vec<i64>> {
        let rows = self.whole.iter().map(|(_, row)| row).chain(self.open.iter().map(|it| &it.1));
        self.heading.beyond(rows.map(Vec::as_slice))
    }

    /// `damage` makes the warning for records that are missing.
    fn finish(
        mut self,
        damage: fn(&'static str) -> Warning,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let is_short = self.shortfall().is_some();
        let is_cut = |stack: &DumpedStack| !stack.is_whole && (is_short || stack.frames.is_empty());
        let has_cut_stack = self.open.take_if(|(stack, _)| is_cut(stack)).is_some();
        self.close(profile)?;
        if let Some(row) = self.shortfall() {
            let unlisted = profile.frame(Symbol::native(UNLISTED));
            self.whole.push((profile.stack(StackId::ROOT, unlisted).into(), row));
        }
        if is_short || has_cut_stack {
            let message =
                "the profile ends early; what its heading counts beyond that is [unlisted]";
            let damage = if self.has_skipped { Warning::cut_off } else { damage };
            profile.warn(damage(message).at(self.position));
        }
        if let Heading::Contention(contention) = &mut self.heading {
            contention.settle_go_scale(self.whole.iter().map(|(_, row)| row[1]), profile);
        }
        let metrics = self.heading.metrics().into_iter().map(|metric| profile.declare(metric));
        let metrics: Vec<MetricId> = metrics.collect();
        metrics.last().into_iter().for_each(|&last| profile.set_default_metric(last));
        profile.about().period = Some(self.heading.period());
        for (key, row) in self.whole {
            let values: Vec<_> = metrics.iter().copied().zip(self.heading.values(&row)?).collect();
            profile.add(key, &values)?;
        }
        Ok(())
    }
}

/// `0x4e0298  main.waiter+0x18  shop/main.go:10`, or a bare address outside Go's code.
fn frame(text: &str, profile: &mut ProfileBuilder) -> Option<FrameId> {
    let (address, rest) = text.split_once(['\t', ' ']).unwrap_or((text, ""));
    address.strip_prefix("0x").filter(|digits| is_hex(digits.as_bytes()))?;
    if rest.is_empty() {
        return Some(profile.frame(Symbol::native(if address == "0x0" { "" } else { address })));
    }
    let (name, rest) = rest.split_once("+0x")?;
    let (file, line) = rest.split_once(['\t', ' '])?.1.rsplit_once(':')?;
    let site = Site::at_line(line.parse().ok()?);
    let function = profile.function(Symbol::native(name.trim()).defined_at(file.trim(), 0));
    Some(profile.frame_at(function, site))
}
