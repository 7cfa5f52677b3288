//! Goroutine dumps: `debug=2`, a panic, `SIGQUIT` or `runtime.Stack`.

use super::traceback::{Goroutine, Location, announces_dump, is_notice, split_call};
use crate::base::error::{Position, Result};
use crate::base::text;
use crate::base::warning::Warning;
use crate::formats::shared::thread_dumps::{DumpedStack, cut_stack, skip_line};
use crate::input::Input;
use crate::input::lines::{Line, Lines};
use crate::model::{MetricId, ProfileBuilder, SampleKey, Site, Symbol, Unit};

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    // This is the name that the same profile has with `debug=1` and as protobuf.
    let count = profile.metric("goroutine", Unit::Count);
    let mut parser = Parser { count, ..Parser::default() };
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    parser.finish(profile)
}

/// A line that is a frame's function if a location follows it.
struct HeldLine {
    bytes: Vec<u8>,
    position: Position,
    terminated: bool,
}

#[derive(Default)]
struct Parser {
    count: MetricId,
    goroutine: Option<DumpedStack>,
    held: Option<HeldLine>,
    /// The frames being read are of a goroutine's ancestor or of the runtime's own stack.
    is_in_other_stack: bool,
    is_dump_announced: bool,
    has_goroutines: bool,
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let whole = line.text();
        let text = whole.trim_start();
        if text.is_empty() {
            let is_between_frames = self.held.is_none();
            self.goroutine.iter_mut().for_each(|open| open.is_whole |= is_between_frames);
            return Ok(());
        }
        if let Some(held) = self.held.take() {
            let call = text::from_bytes(held.bytes.trim_ascii_start());
            if let Some(location) = Location::parse(text)
                && self.read_frame(&call, &location, held.position, profile)?
            {
                return Ok(());
            }
            // A location that is cut off leaves a function without one.
            if !line.terminated && self.is_within_stack() && split_call(&call).is_some() {
                self.held = Some(held);
                return Ok(());
            }
            self.skip(&held, profile)?;
        }
        if let Some(goroutine) = Goroutine::parse(text) {
            self.open(&goroutine, profile)?;
        } else if text.starts_with("...") && text.ends_with(" frames elided...") {
            self.goroutine.iter_mut().try_for_each(|open| open.push_truncation(profile))?;
        } else if text.starts_with("non-Go function at pc=") {
            let frame = profile.frame(Symbol::native(""));
            self.goroutine.iter_mut().try_for_each(|open| open.push(frame))?;
        } else if text == "runtime stack:" || text.starts_with("[originating from goroutine ") {
            self.close(profile)?;
            self.is_in_other_stack = true;
        } else if announces_dump(text) {
            self.close(profile)?;
            self.is_dump_announced = true;
        } else if is_notice(text) {
            self.goroutine.iter_mut().for_each(|open| open.is_whole = true);
        } else {
            let Line { bytes, position, terminated } = line;
            self.held = Some(HeldLine { bytes: bytes.to_vec(), position, terminated });
        }
        Ok(())
    }

    /// False if the two lines are not a frame after all.
    fn read_frame(
        &mut self,
        call: &str,
        location: &Location<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        if call.starts_with("created by ") {
            if self.goroutine.is_some() {
                profile.note_record();
            } else if !self.is_in_other_stack {
                self.skip_orphan(position, profile);
            }
            return self.close(profile).map(|()| true);
        }
        let foreign = (if call == "non-Go function" { "" } else { call }, false);
        let Some((name, inlined)) = location.is_foreign.then_some(foreign).or(split_call(call))
        else {
            return Ok(false);
        };
        match &mut self.goroutine {
            Some(goroutine) => {
                let function = profile.function(Symbol::native(name).defined_at(location.file, 0));
                let site = Site { inlined, ..Site::at_line(location.line) };
                goroutine.push(profile.frame_at(function, site))?;
                profile.note_record();
            }
            None if self.is_in_other_stack => {}
            None if location.has_offset => self.skip_orphan(position, profile),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Frames without a heading are an edge only before the first goroutine.
    fn skip_orphan(&self, position: Position, profile: &mut ProfileBuilder) {
        let warning = Warning::skipped("skipped a frame that is in no goroutine").at(position);
        if self.has_goroutines { profile.warn(warning) } else { profile.note_stray(warning) }
    }

    fn is_within_stack(&self) -> bool {
        self.goroutine.as_ref().is_some_and(|open| !open.is_whole)
    }

    fn skip(&mut self, held: &HeldLine, profile: &mut ProfileBuilder) -> Result<()> {
        let &HeldLine { ref bytes, position, terminated } = held;
        skip_line(Line { bytes, position, terminated }, profile);
        if self.is_within_stack() { Ok(()) } else { self.close(profile) }
    }

    fn open(&mut self, goroutine: &Goroutine<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        self.close(profile)?;
        // A dump has no first line of its own, but starts with the goroutine that prints it.
        if std::mem::take(&mut self.is_dump_announced) || goroutine.state == "running" {
            profile.start_recording();
        }
        profile.note_record();
        self.has_goroutines = true;
        let labels = profile.labels(goroutine.labels());
        self.goroutine = Some(DumpedStack::new(SampleKey { labels, ..SampleKey::default() }));
        Ok(())
    }

    fn close(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        self.is_in_other_stack = false;
        self.goroutine.take().map_or(Ok(()), |open| open.add(&[(self.count, 1)], profile))
    }

    fn finish(mut self, profile: &mut ProfileBuilder) -> Result<()> {
        if let Some(held) = self.held.take() {
            let text = text::from_bytes(held.bytes.trim_ascii_start());
            if text.starts_with("created by ") {
                profile.warn(Warning::cut_off("the dump is cut off").at(held.position));
            } else if !held.terminated || self.is_within_stack() && split_call(&text).is_some() {
                self.goroutine.take_if(|open| !open.is_whole);
                profile.warn(cut_stack().at(held.position));
            } else {
                self.skip(&held, profile)?;
            }
        }
        if self.goroutine.take_if(|open| open.frames.is_empty() && !open.is_whole).is_some() {
            profile.warn(cut_stack());
        }
        self.close(profile)
    }
}
