//! The lines of a callgrind file: `key: value` headers, `key=name` context, and costs.

use bstr::ByteSlice;
use hashbrown::{HashMap, HashSet};

use super::Creator;
use super::fields::{amount, fields, line_number, position};
use super::sums::{Call, Event, EventId, Function, NameId, Place, Row, Sums, row};
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::callgrind::{NO_NAME, SELF_ONLY_NOTE};
use crate::input::lines::Line;
use crate::input::number;
use crate::model::{ProfileBuilder, UNKNOWN};

/// The format knows three: `instr`, `bb` and `line`.
const MOST_POSITIONS: usize = 16;

/// Each kind of name has its own numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Object,
    File,
    Function,
}

#[derive(Clone, Copy, Default)]
struct Name {
    id: NameId,
    /// It was `f'2`, Valgrind's name for `f` while another call of `f` is open.
    is_re_entry: bool,
}

/// What the lines since the last call say about the next one.
#[derive(Default)]
struct NextCall {
    object: Option<NameId>,
    file: Option<NameId>,
    has_callee: bool,
    /// The count and the callee's line, once `calls=` has been read.
    stated: Option<(i64, u32)>,
}

/// A file is one or more parts, each with its own header and totals.
#[derive(Default)]
struct Part {
    own: Row,
    summary: Row,
    /// It has begun, and its `totals:` line has not come yet.
    is_open: bool,
}

#[derive(Default)]
pub(super) struct Parser {
    sums: Sums,
    numbered: HashMap<(Kind, u64), Name>,
    long_names: HashMap<String, String>,
    self_only: HashSet<String>,
    event_ids: HashMap<String, EventId>,
    columns: Vec<EventId>,
    /// The last value of each position column, to which the next may be relative.
    positions: Vec<u64>,
    line_column: Option<usize>,
    part: Part,

    object: NameId,
    /// From `fl=`.
    function_file: NameId,
    /// From `fl=`, `fi=` or `fe=`.
    file: NameId,
    file_is_unused: bool,
    function: Option<Function>,
    callee: Name,
    next_call: NextCall,

    costs: Vec<(EventId, i64)>,
    last_line: Option<Position>,
    /// What the line that is being read has shown to be wrong with those before it.
    damage: Option<&'static str>,
}

impl Parser {
    pub(super) fn line(&mut self, line: &Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.bytes.trim_ascii_start();
        self.last_line = Some(line.position);
        // Where totals are still to come, a line without an end has lost part of itself.
        let is_cut = !line.terminated && self.expects_totals() && !text.starts_with(b"totals:");
        let is_understood = match text.first() {
            None | Some(b'#') => true,
            _ if is_cut => false,
            // Xdebug starts each appended run so.
            _ if text.starts_with(b"==== NEW PROFILING FILE") => true,
            Some(b'0'..=b'9' | b'+' | b'-' | b'*') => self.cost_line(text)?.is_some(),
            Some(_) => self.keyed_line(text)?.is_some(),
        };
        if !is_understood {
            // If that was a `calls=` line, the next is the cost of a call and no self cost.
            if self.next_call.has_callee {
                self.next_call.stated.get_or_insert_default();
            }
            let warning = if line.terminated {
                Warning::skipped("skipped a line that is not callgrind data")
            } else {
                Warning::cut_off("skipped the last line, which is cut off")
            };
            profile.warn(warning.at(line.position));
        }
        if let Some(damage) = self.damage.take() {
            profile.warn(Warning::repaired(damage).at(line.position));
        }
        Ok(())
    }

    pub(super) fn finish(mut self, profile: &mut ProfileBuilder) -> Result<Sums> {
        let end = self.last_line.unwrap_or(Position::Line(1));
        if self.columns.is_empty() {
            return Err(Error::malformed("the file has no `events:` line").at(end));
        }
        if self.expects_totals() || self.next_call.stated.is_some() {
            profile.warn(Warning::cut_off("the file is cut off before its totals").at(end));
            if !self.sums.own.is_empty() {
                let summary = std::mem::take(&mut self.part.summary);
                self.close_part(&summary)?;
            }
        }
        for event in self.sums.events.values_mut() {
            event.long_name = self.long_names.remove(&event.name);
            event.is_self_only = self.self_only.contains(&event.name);
        }
        Ok(self.sums)
    }

    fn expects_totals(&self) -> bool {
        self.part.is_open && self.sums.creator.is_thorough()
    }

    /// Here and below, `None` is a line that makes no sense.
    fn keyed_line(&mut self, text: &[u8]) -> Result<Option<()>> {
        let Some(at) = text.find_byteset(b"=:") else { return Ok(None) };
        let (key, value) = (&text[..at], text[at + 1..].trim_ascii_start());
        if text[at] == b':' { self.header(key, value) } else { self.context(key, value) }
    }

    /// `events: Ir Dr Dw`
    fn header(&mut self, key: &[u8], value: &[u8]) -> Result<Option<()>> {
        let text = value.to_str_lossy();
        match key {
            b"creator" => self.sums.creator = Creator::of(&text),
            b"events" if !text.is_empty() => self.begin_part(&text)?,
            b"positions" if text.split_whitespace().count() <= MOST_POSITIONS => {
                self.positions = vec![0; text.split_whitespace().count()];
                self.line_column = text.split_whitespace().position(|name| name == "line");
            }
            b"event" => {
                if let Some((name, long_name)) = text.split_once(':') {
                    self.long_names.insert(name.trim().to_owned(), long_name.trim().to_owned());
                }
            }
            b"desc" => self.self_only.extend(text.strip_prefix(SELF_ONLY_NOTE).map(str::to_owned)),
            b"summary" | b"totals" => {
                // Some writers put the summary first, where it has no events to go with.
                if self.read_costs(fields(value))?.is_none() {
                    return Ok((key == b"summary").then_some(()));
                }
                self.next_call = NextCall::default();
                let mut stated = Row::default();
                stated.add(&self.costs, 0)?;
                match key {
                    b"summary" => self.part.summary = stated,
                    _ => {
                        let exceeds =
                            |&event: &EventId| self.part.own.cost(event) > stated.cost(event);
                        if self.expects_totals() && self.columns.iter().any(exceeds) {
                            self.damage = Some("the self costs exceed `totals:`, which is ignored");
                        }
                        self.close_part(&stated)?;
                    }
                }
            }
            b"version" | b"cmd" | b"pid" | b"thread" | b"part" => {}
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn begin_part(&mut self, events: &str) -> Result<()> {
        self.columns.clear();
        for name in events.split_whitespace() {
            let new = || self.sums.events.push(Event { name: name.to_owned(), ..Event::default() });
            self.columns.push(*self.event_ids.entry_ref(name).or_insert_with(new));
            limits::METRICS.check(self.sums.events.len())?;
        }
        if self.positions.is_empty() {
            (self.positions, self.line_column) = (vec![0], Some(0));
        }
        self.positions.fill(0);
        self.part = Part { is_open: true, ..Part::default() };
        Ok(())
    }

    fn close_part(&mut self, stated: &Row) -> Result<()> {
        let part = std::mem::take(&mut self.part);
        let missing =
            |&event| (event, stated.cost(event).saturating_sub(part.own.cost(event)).max(0));
        if !part.is_open {
            return Ok(());
        }
        self.sums.unlisted.add(&self.columns.iter().map(missing).collect::<Vec<_>>(), 0)
    }

    /// `cfn=(12) parse`
    fn context(&mut self, key: &[u8], value: &[u8]) -> Result<Option<()>> {
        let kind = match key {
            b"ob" | b"cob" => Kind::Object,
            b"fl" | b"fi" | b"fe" | b"cfi" | b"cfl" | b"jfi" => Kind::File,
            b"fn" | b"cfn" | b"jfn" => Kind::Function,
            b"calls" => return self.calls(value),
            b"jump" | b"jcnd" | b"frfn" => return Ok(Some(())),
            _ => return Ok(None),
        };
        // A number that was never defined must not leave its costs with the name before it.
        let known = self.name(kind, value)?;
        let name = known.unwrap_or_default();
        match key {
            b"ob" => self.object = name.id,
            b"fl" => (self.function_file, self.file) = (name.id, name.id),
            b"fi" | b"fe" => (self.file, self.file_is_unused) = (name.id, true),
            b"fn" => self.begin_function(name.id),
            b"cob" => self.next_call.object = Some(name.id),
            b"cfi" | b"cfl" => self.next_call.file = (!value.is_empty()).then_some(name.id),
            b"cfn" => (self.callee, self.next_call.has_callee) = (name, true),
            _ => {}
        }
        Ok(known.map(drop))
    }

    fn begin_function(&mut self, name: NameId) {
        // Python's lsprof gives a function's file with `fi=`.
        if std::mem::take(&mut self.file_is_unused) {
            self.function_file = self.file;
        }
        self.file = self.function_file;
        self.function = Some(Function { name, file: self.file, object: self.object });
        (self.callee, self.next_call) = Default::default();
    }

    /// `(12) parse` defines a number, `(12)` uses it, and `parse` does without.
    fn name(&mut self, kind: Kind, value: &[u8]) -> Result<Option<Name>> {
        let numbered = value.strip_prefix(b"(").and_then(|rest| {
            let (digits, text) = rest.split_once_str(")")?;
            Some((number::integer::<u64>(digits)?, text.trim_ascii_start()))
        });
        let text = match numbered {
            Some((number, [])) => {
                // Old versions of Valgrind define an object's number with an empty name.
                let nameless = (kind == Kind::Object).then(Name::default);
                return Ok(self.numbered.get(&(kind, number)).copied().or(nameless));
            }
            Some((_, text)) => text.to_str_lossy(),
            None => value.to_str_lossy(),
        };
        let has_levels = kind == Kind::Function && self.sums.creator != Creator::Profconv;
        let level = text
            .rsplit_once('\'')
            .filter(|(_, level)| has_levels && number::is_digits(level.as_bytes()));
        let bare = level.map_or(&*text, |(bare, _)| bare);
        let id = self.sums.names.id(if bare == NO_NAME { "" } else { bare })?;
        let name = Name { id, is_re_entry: level.is_some() };
        self.numbered.extend(numbered.map(|(number, _)| ((kind, number), name)));
        Ok(Some(name))
    }

    /// `calls=3 0x4620 +12`: a count, and the position of the callee.
    fn calls(&mut self, value: &[u8]) -> Result<Option<()>> {
        let mut fields = fields(value);
        let count = fields.next().map(amount).transpose()?.flatten().filter(|&count| count >= 0);
        let line = self.line_column.and_then(|at| position(fields.nth(at)?, self.positions[at]));
        // Even after a bad count, the next line is the cost of a call and no self cost.
        self.next_call.stated = Some((count.unwrap_or(0), line_number(line)));
        Ok(count.map(drop))
    }

    /// `0x4620 +2 61 0 61`: positions, then costs. Those left out are zero.
    fn cost_line(&mut self, text: &[u8]) -> Result<Option<()>> {
        // Valgrind can name a callee and then not call it. Elsewhere the `calls=` line is lost.
        if std::mem::take(&mut self.next_call.has_callee)
            && self.next_call.stated.is_none()
            && matches!(self.sums.creator, Creator::Xdebug | Creator::Profconv)
        {
            self.next_call.stated = Some(Default::default());
            self.damage = Some("a call has lost its `calls=` line, and so its count");
        }
        let call =
            self.next_call.stated.map(|stated| (stated, std::mem::take(&mut self.next_call)));
        let mut fields = fields(text);
        for last in &mut self.positions {
            let Some(next) = fields.next().and_then(|field| position(field, *last)) else {
                return Ok(None);
            };
            *last = next;
        }
        if self.read_costs(fields)?.is_none() {
            return Ok(None);
        }
        self.file_is_unused = false;
        let function = match self.function {
            Some(function) => function,
            None => Function { name: self.sums.names.id(UNKNOWN)?, ..Function::default() },
        };
        let line = line_number(self.line_column.map(|at| self.positions[at]));
        let (site, width) = (Place { function, file: self.file, line }, self.sums.events.len());
        match call {
            Some(((count, first_line), NextCall { object, file, .. })) => {
                let (object, file) = (object.unwrap_or(self.object), file.unwrap_or(self.file));
                let callee = Function { name: self.callee.id, file, object };
                if first_line != 0 {
                    let lowest = self.sums.first_lines.entry(callee).or_insert(first_line);
                    *lowest = first_line.min(*lowest);
                }
                // The cost of a re-entry is part of that of the call which is still open.
                let costs = if self.callee.is_re_entry { &[] } else { &self.costs[..] };
                row(&mut self.sums.calls, Call { site, callee }, width + 1)?.add(costs, count)?;
            }
            // The source of a jump has a position alone.
            None if self.costs.is_empty() => {}
            None => {
                limits::SYMBOLS.check(self.sums.own.len())?;
                row(&mut self.sums.own, site, width)?.add(&self.costs, 0)?;
                self.part.own.add(&self.costs, 0)?;
            }
        }
        Ok(Some(()))
    }

    fn read_costs<'a>(&mut self, fields: impl Iterator<Item = &'a [u8]>) -> Result<Option<()>> {
        self.costs.clear();
        for (column, field) in fields.enumerate() {
            match (self.columns.get(column), amount(field)?) {
                (Some(&event), Some(cost)) => self.costs.push((event, cost)),
                (None, Some(0)) => {}
                _ => return Ok(None),
            }
        }
        Ok((!self.columns.is_empty()).then_some(()))
    }
}
