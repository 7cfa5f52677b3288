//! Walking the events of a trace, in either wrapper, past any damage.

use memchr::memmem::Finder;

use super::event::Event;
use crate::base::error::{ErrorKind, Position, Result};
use crate::base::warning::{Warning, Warnings};
use crate::input::json::{Json, Record};
use crate::model::ProfileBuilder;

pub(super) trait Visitor {
    /// Events of other phases may be skipped without being parsed.
    const PHASES: &[u8];

    /// Returns false if the event lacks something that its kind must have.
    fn event(
        &mut self,
        event: &Event<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<bool>;

    /// Reads or skips a top-level member other than the events.
    fn member(
        &mut self,
        key: &str,
        json: &mut Json<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()>;

    fn needs_second_pass(&self) -> bool;
}

/// Shows a trace to `visitor`, and returns the damage that it met.
pub(super) fn walk<V: Visitor>(
    json: &mut Json<'_>,
    visitor: &mut V,
    profile: &mut ProfileBuilder,
) -> Result<Warnings> {
    let is_trace = super::detect(&json.input().probe()?) == crate::formats::api::Match::Certain;
    let mut walk = Walk {
        json,
        visitor,
        profile,
        phase_key: Finder::new("\"ph\""),
        warnings: Warnings::default(),
        is_trace,
    };
    match walk.document() {
        Ok(()) if walk.is_trace => Ok(walk.warnings),
        Ok(()) => Err(crate::formats::refusal::unknown_json()),
        Err(error) if walk.is_trace && error.kind() == ErrorKind::Malformed => {
            let warning = if walk.json.ended_early() {
                Warning::cut_off("the trace is cut off; every whole event is kept")
            } else {
                Warning::skipped("skipped the rest of the trace, which is bad JSON")
            };
            walk.warnings.push(Warning { position: error.position(), ..warning });
            Ok(walk.warnings)
        }
        Err(error) => Err(error),
    }
}

struct Walk<'a, 'b, V> {
    json: &'a mut Json<'b>,
    visitor: &'a mut V,
    profile: &'a mut ProfileBuilder,
    phase_key: Finder<'static>,
    warnings: Warnings,
    /// Something has been seen that only a trace has.
    is_trace: bool,
}

/// How a list of events ended.
#[derive(PartialEq)]
enum Ending {
    Bracket,
    /// The format lets a producer stop after any event.
    EndOfInput,
}

impl<V: Visitor> Walk<'_, '_, V> {
    fn document(&mut self) -> Result<()> {
        if self.json.take(b'[')? {
            self.events()?;
        } else {
            self.json.expect(b'{')?;
            while let Some(key) = self.json.next_key()? {
                self.is_trace |= matches!(key.as_str(), "traceEvents" | "stackFrames");
                if key != "traceEvents" {
                    self.visitor.member(&key, self.json, self.profile)?;
                    continue;
                }
                self.json.expect(b'[')?;
                if self.events()? == Ending::EndOfInput {
                    return Err(self.json.expected("`]`"));
                }
            }
        }
        self.warnings.push(self.json.text_after_the_end()?);
        Ok(())
    }

    fn events(&mut self) -> Result<Ending> {
        // Where events start lines, the column at which they do.
        let (mut column, mut first_line) = (None, None);
        loop {
            self.json.take(b',')?;
            match self.json.peek()? {
                None => return Ok(Ending::EndOfInput),
                Some(b']') => return self.json.take(b']').map(|_| Ending::Bracket),
                Some(_) => {}
            }
            if column.is_none() {
                let (line, at) = self.json.input().line_and_column();
                column = (*first_line.get_or_insert(line) != line).then_some(at);
            }
            match self.event() {
                Err(error)
                    if self.is_trace
                        && error.kind() == ErrorKind::Malformed
                        && !self.json.ended_early() =>
                {
                    let warning = Warning::skipped("skipped an event that is bad JSON");
                    self.warnings.push(Warning { position: error.position(), ..warning });
                    if !self.json.find_next_object(column)? {
                        return Ok(Ending::EndOfInput);
                    }
                }
                other => other?,
            }
        }
    }

    #[inline]
    fn event(&mut self) -> Result<()> {
        let (is_known, phase_key) = (self.is_trace, &self.phase_key);
        let is_wanted = |record: &Record<'_>| {
            !is_known || !record.is_one_line || may_have_phase(record.bytes, phase_key, V::PHASES)
        };
        if self.json.skip_record_unless(is_wanted) {
            return Ok(());
        }
        let position = self.json.position();
        let is_sound = self.json.with_record(|record| {
            // An event that straddles two reads gets here unasked, and must fare like any other.
            if !is_wanted(record) {
                return Ok(Ok(true));
            }
            match serde_json::from_str::<Event<'_>>(&record.text()) {
                Ok(event) => {
                    self.is_trace |= event.phase() != 0;
                    Ok(self.visitor.event(&event, position, self.profile))
                }
                Err(error) if error.is_data() && record.is_one_line => Ok(Ok(false)),
                Err(error) => Err(error),
            }
        })?;
        if !is_sound.map_err(|error| error.at(position))? {
            self.warnings.push(
                Warning::skipped(
                    "skipped an event that lacks a field, or has one of the wrong type",
                )
                .at(position),
            );
        }
        if !self.visitor.needs_second_pass() {
            self.json.input().forgo_restart();
        }
        Ok(())
    }
}

/// Whether an event may have one of these phases, found without parsing it. Its arguments can
/// have a member `ph` too.
#[inline]
fn may_have_phase(event: &[u8], key: &Finder<'_>, phases: &[u8]) -> bool {
    let phase = |at: usize| {
        let value = event[at + key.needle().len()..].trim_ascii_start().strip_prefix(b":")?;
        value.trim_ascii_start().strip_prefix(b"\"")?.first()
    };
    let mut found = key.find_iter(event).filter_map(phase).peekable();
    found.peek().is_none() || found.any(|phase| phases.contains(phase))
}
