//! Walking the events of a trace, in either wrapper, and reporting any damage among them.

use serde::de::{Error as _, IgnoredAny};

use super::event::Event;
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::warning::{Warning, Warnings};
use crate::formats::api::Match;
use crate::input::json::{Json, Record};
use crate::model::ProfileBuilder;

/// One pass over a trace.
pub(super) trait Visitor {
    /// Takes the event that `text` starts with and gives its length, if that needs no position.
    /// Counting lines for each of millions of events would cost as much as reading them.
    fn quick_event(&mut self, _text: &[u8]) -> Result<Option<usize>> {
        Ok(None)
    }

    fn event(
        &mut self,
        event: &Event<'_>,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()>;

    /// Reads or skips a top-level member other than the events.
    fn member(&mut self, _key: &str, json: &mut Json<'_>, _: &mut ProfileBuilder) -> Result<()> {
        json.skip()
    }

    fn needs_another_pass(&self) -> bool {
        false
    }
}

/// Shows a trace to `visitor`, and returns the damage to its JSON.
pub(super) fn walk<V: Visitor>(
    json: &mut Json<'_>,
    visitor: &mut V,
    profile: &mut ProfileBuilder,
) -> Result<Warnings> {
    let is_trace = super::detect(&json.input().probe()?) == Match::Certain;
    let mut walk = Walk { json, visitor, profile, warnings: Warnings::default(), is_trace };
    match walk.document() {
        Ok(()) if !walk.is_trace => return Err(crate::formats::refusal::unknown_json()),
        Ok(()) => {}
        Err(error) if !walk.is_damage(&error) => return Err(error),
        Err(error) if walk.json.ended_early() => {
            walk.warn(Warning::cut_off("the trace is cut off; every whole event is kept"), &error);
        }
        Err(error) => {
            walk.warn(Warning::skipped("skipped the rest of the trace, which is bad JSON"), &error);
        }
    }
    Ok(walk.warnings)
}

struct Walk<'a, 'b, V> {
    json: &'a mut Json<'b>,
    visitor: &'a mut V,
    profile: &'a mut ProfileBuilder,
    warnings: Warnings,
    /// Something has been seen that only a trace has.
    is_trace: bool,
}

/// How a list of events ended.
#[derive(PartialEq)]
enum Ending {
    Bracket,
    /// The format lets a producer stop after any event.
    LeftOpen,
}

impl<V: Visitor> Walk<'_, '_, V> {
    fn document(&mut self) -> Result<()> {
        if self.json.take(b'[')? {
            self.events()?;
        } else {
            self.members()?;
        }
        self.warnings.push(self.json.text_after_the_end()?);
        Ok(())
    }

    fn members(&mut self) -> Result<()> {
        self.json.expect(b'{')?;
        while let Some(key) = self.json.next_key()? {
            self.is_trace |= matches!(key.as_str(), "traceEvents" | "stackFrames");
            if key != "traceEvents" {
                self.visitor.member(&key, self.json, self.profile)?;
                continue;
            }
            self.json.expect(b'[')?;
            if self.events()? == Ending::LeftOpen {
                return Err(self.json.expected("`]`"));
            }
        }
        Ok(())
    }

    fn events(&mut self) -> Result<Ending> {
        loop {
            self.quick_events()?;
            self.json.take(b',')?;
            match self.json.peek()? {
                None => return Ok(Ending::LeftOpen),
                Some(b']') => return self.json.take(b']').map(|_| Ending::Bracket),
                Some(b'{') => self.event_or_damage()?,
                Some(_) if self.is_trace => self.other_text()?,
                Some(_) => self.json.skip()?,
            }
        }
    }

    /// Passes over as many buffered events as the visitor takes without their positions.
    fn quick_events(&mut self) -> Result<()> {
        let buffered = self.json.input().buffered();
        let mut rest = buffered;
        while self.is_trace
            && let Some(next) = rest.strip_prefix(b",").map(<[u8]>::trim_ascii_start)
            && let Some(length) = self.visitor.quick_event(next)?
        {
            rest = &next[length..];
        }
        let taken = buffered.len() - rest.len();
        self.json.input().advance(taken);
        Ok(())
    }

    fn event_or_damage(&mut self) -> Result<()> {
        match self.event() {
            Err(error) if self.is_damage(&error) && !self.json.ended_early() => {
                self.warn(Warning::skipped("skipped an event that is bad JSON"), &error);
                self.json.take(b'{')?;
                self.json.skip_to_next_object().map(drop)
            }
            outcome => outcome,
        }
    }

    fn event(&mut self) -> Result<()> {
        let position = self.json.position();
        let outcome = self.json.with_record(|record| {
            let event = parse(record)?;
            self.is_trace |= event.phase() != 0;
            Ok(self.visitor.event(&event, position, self.profile))
        })?;
        if !self.visitor.needs_another_pass() {
            self.json.input().forgo_restart();
        }
        outcome.map_err(|error| error.at(position))
    }

    /// Text in place of an event is damage, unless it follows an array that was left open.
    fn other_text(&mut self) -> Result<()> {
        let as_trailer = self.json.skip_to_next_object()?;
        let warning = match self.json.peek()? {
            Some(_) => Warning::skipped("skipped an event that is bad JSON"),
            None => as_trailer.clone(),
        };
        self.warnings.push(Warning { position: as_trailer.position, ..warning });
        Ok(())
    }

    fn is_damage(&self, error: &Error) -> bool {
        self.is_trace && error.kind() == ErrorKind::Malformed
    }

    fn warn(&mut self, warning: Warning, cause: &Error) {
        self.warnings.push(Warning { position: cause.position(), ..warning });
    }
}

/// Parses an event, leaving it to serde_json to say what is wrong with a bad one.
pub(super) fn parse<'a>(record: &Record<'a>) -> serde_json::Result<Event<'a>> {
    if let Some((event, _)) = Event::parse(record.bytes) {
        return Ok(event);
    }
    serde_json::from_slice::<IgnoredAny>(record.bytes)?;
    Err(serde_json::Error::custom("expected an object that has each member once"))
}
