//! The body of a callgrind file: `key=name` lines that set the context, and lines of costs.

use super::call_tree::{self, CallTree, FiberRole};
use super::cost_lines::{Batch, CostLine, Meaning, StatedCall};
use super::creator::Creator;
use super::fields::{amount, fields, line_number, position};
use super::header::Header;
use super::names::{Kind, Name, Names};
use super::sums::{EventId, IdleFrame, Named, Sums};
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::relay::Relay;
use crate::base::warning::Warning;
use crate::formats::callgrind::marks::{CYCLE_CLOSER, FIRST_ENTRY, IDLE_FRAME, IDLE_SECTION};
use crate::input::lines::Line;
use crate::input::number;
use crate::model::{Entry, Id, ProfileBuilder, StringId};

/// Xdebug starts each appended run with this.
const NEW_RUN: &[u8] = b"==== NEW PROFILING FILE";
/// The file of PHP's own functions, whose costs Xdebug puts at the line of the call.
const PHP_INTERNAL: &str = "php:internal";

/// All that a file says.
pub(super) struct File {
    pub(super) header: Header,
    pub(super) names: Names,
    pub(super) sums: Sums,
}

pub(super) struct Parser {
    header: Header,
    names: Names,
    sums: Relay<Sums>,
    /// The latest lines of costs, which are still to be passed on.
    batch: Batch,
    /// No line of costs has followed the last `events:` line.
    is_at_start_of_run: bool,
    /// The file has Xdebug's header, but a record for each function and not for each call.
    is_summed: bool,
    context: Context,
    next_call: NextCall,
    /// The costs of the line that is being read.
    costs: Vec<(EventId, i64)>,
    last_line: Position,
    /// The last line was one of a header, in which the format allows any key.
    is_in_header: bool,
    /// The lines are of our section of idle samples, whose figures come again as stacks.
    is_in_idle_section: bool,
}

/// What the lines so far say about the next costs.
#[derive(Default)]
struct Context {
    object: StringId,
    /// From `fl=`.
    function_file: StringId,
    /// From `fl=`, `fi=` or `fe=`.
    file: StringId,
    /// No costs have followed the last `fi=` or `fe=`.
    file_is_unused: bool,
    function: Option<Named>,
    /// Whether the function is named at a level of recursion.
    entry: Entry,
    callee: Name,
    /// The function is one that we add, whose calls the file has elsewhere too.
    repeats_calls: bool,
}

/// What the lines since the last call say about the next one.
#[derive(Default)]
struct NextCall {
    object: Option<StringId>,
    file: Option<StringId>,
    has_callee: bool,
    /// The callee is named at a level of recursion, though the call is not recursive.
    is_first_entry: bool,
    /// The count and the callee's line, once `calls=` has been read.
    stated: Option<(i64, u32)>,
}

impl Parser {
    pub(super) fn new(budget: &Budget, jobs: usize) -> Self {
        Self {
            header: Header::default(),
            names: Names::new(budget),
            sums: Relay::new(Sums::new(budget), jobs),
            batch: Batch::new(),
            is_at_start_of_run: true,
            is_summed: false,
            context: Context::default(),
            next_call: NextCall::default(),
            costs: Vec::new(),
            last_line: Position::Line(1),
            is_in_header: false,
            is_in_idle_section: false,
        }
    }

    /// Makes these lines quicker to read, which changes nothing else.
    pub(super) fn expect(&self, lines: &[u8]) {
        self.names.expect(lines);
    }

    pub(super) fn read_line(
        &mut self,
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let text = line.bytes.trim_ascii_start();
        let Some(&first) = text.first() else { return Ok(()) };
        self.last_line = line.position;
        // Where a last line is still to come, another without an end has lost part of itself.
        let is_closing = text.starts_with(b"totals:") || text.starts_with(b"summary:");
        let is_understood = match first {
            _ if !line.terminated && self.awaits_last_line() && !is_closing => false,
            b'#' => return self.read_comment(text, profile),
            b'0'..=b'9' | b'+' | b'-' | b'*' => self.read_cost_line(text, line, profile)?,
            _ => text.starts_with(NEW_RUN) || self.read_keyed_line(text, line, profile)?,
        };
        if is_understood {
            profile.note_record();
        } else {
            self.skip(line, profile);
        }
        Ok(())
    }

    fn skip(&mut self, line: &Line<'_>, profile: &mut ProfileBuilder) {
        // If that was a `calls=` line, the next is the cost of a call and no self cost.
        if self.next_call.has_callee {
            self.next_call.stated.get_or_insert_default();
        }
        let warning = if !line.terminated && self.header.is_part_open() {
            Warning::cut_off("skipped the last line, which is cut off")
        } else {
            Warning::skipped("skipped a line that is not callgrind data")
        };
        profile.note_stray(warning.at(line.position));
    }

    /// `outcome` is how the reading of lines has ended.
    pub(super) fn finish(
        mut self,
        outcome: Result<()>,
        profile: &mut ProfileBuilder,
    ) -> Result<File> {
        let end = self.last_line;
        let is_cut_off = self.awaits_last_line() || self.next_call.stated.is_some();
        let outcome = self.sums.send(self.batch).and(outcome);
        let mut sums = self.sums.finish(outcome)?;
        if self.header.columns.is_empty() {
            return Err(Error::malformed("the file has no `events:` line").at(end));
        }
        if is_cut_off {
            profile.warn(Warning::cut_off("the file is cut off before its totals").at(end));
            self.header.close_cut_part()?;
        }
        if self.is_summed {
            sums.call_tree = CallTree::default();
        }
        sums.call_tree.end_run();
        Ok(File { header: self.header, names: self.names, sums })
    }

    /// Whether the creator ends each part with a line of totals, and that has not come yet.
    fn awaits_last_line(&self) -> bool {
        let header = &self.header;
        let is_xdebug = header.creator == Creator::Xdebug && !self.is_summed;
        header.is_part_open() && (is_xdebug || header.creator.checksum_key().is_some())
    }

    /// Returns false, as the other `read_` methods do, if the line makes no sense.
    fn read_keyed_line(
        &mut self,
        text: &[u8],
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let Some(at) = text.iter().position(|byte| matches!(byte, b'=' | b':')) else {
            return Ok(false);
        };
        let key = &text[..at];
        let value = text[at + 1..].trim_ascii_start();
        if text[at] == b'=' {
            self.is_in_header = false;
            return self.read_context(key, value);
        }
        if key == b"events" {
            self.end_part(line, profile)?;
        }
        let is_known = self.header.read_line(key, value, line, profile)?;
        if matches!(key, b"totals" | b"summary") {
            self.next_call = NextCall::default();
            self.is_in_header &= key == b"summary";
            return Ok(is_known);
        }
        self.is_in_header |= is_known;
        Ok(is_known || self.is_in_header && key.iter().all(u8::is_ascii_alphanumeric))
    }

    fn end_part(&mut self, line: &Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        if self.awaits_last_line() {
            let warning = Warning::skipped("skipped the end of a part, which is missing");
            profile.warn(warning.at(line.position));
            self.header.close_cut_part()?;
        }
        self.is_at_start_of_run = true;
        self.is_in_idle_section = false;
        Ok(())
    }

    fn read_comment(&mut self, text: &[u8], profile: &mut ProfileBuilder) -> Result<()> {
        if self.header.creator != Creator::Profconv {
            return Ok(());
        }
        if text == FIRST_ENTRY.as_bytes() {
            self.next_call.is_first_entry = true;
            return Ok(());
        }
        profile.budget().hold(size_of::<IdleFrame>() + 8 * text.len())?;
        self.is_in_idle_section |= text == IDLE_SECTION.as_bytes();
        let Some(figures) = text.strip_prefix(IDLE_FRAME.as_bytes()) else {
            self.header.read_comment(text);
            return Ok(());
        };
        // A frame that makes no sense is left out, which the totals then show.
        let mut fields = fields(figures);
        let depth = fields.next().and_then(number::integer::<usize>);
        let line = fields.next().and_then(number::integer::<u32>);
        if let Some((depth, line)) = depth.zip(line).filter(|_| self.is_in_idle_section)
            && self.header.read_costs(fields, &mut self.costs)?
        {
            self.header.count_in(&self.costs)?;
            self.add_line(line, Meaning::IdleFrame { depth })?;
        }
        Ok(())
    }

    /// `cfn=(12) parse`
    fn read_context(&mut self, key: &[u8], value: &[u8]) -> Result<bool> {
        if self.header.creator == Creator::Cachegrind && !matches!(key, b"fl" | b"fn") {
            self.header.creator = Creator::Other;
        }
        let kind = match key {
            b"ob" | b"cob" => Kind::Object,
            b"fl" | b"fi" | b"fe" | b"cfi" | b"cfl" | b"jfi" => Kind::File,
            b"fn" | b"cfn" | b"jfn" => Kind::Function,
            b"calls" => return self.read_calls(value),
            b"jump" | b"jcnd" | b"frfn" => return Ok(true),
            _ => return Ok(false),
        };
        // A number that was never defined must not leave its costs with the name before it.
        let known = self.names.read(kind, value, &self.header)?;
        let name = known.unwrap_or_default();
        let context = &mut self.context;
        match key {
            b"ob" => context.object = name.text,
            b"fl" => {
                context.function_file = name.text;
                context.file = name.text;
            }
            b"fi" | b"fe" => {
                context.file = name.text;
                context.file_is_unused = true;
            }
            b"fn" => self.begin_function(name),
            b"cob" => self.next_call.object = Some(name.text),
            b"cfi" | b"cfl" => self.next_call.file = (!value.is_empty()).then_some(name.text),
            b"cfn" => {
                context.callee = name;
                self.next_call.has_callee = true;
            }
            _ => {}
        }
        Ok(known.is_some())
    }

    fn begin_function(&mut self, name: Name) {
        let context = &mut self.context;
        // Python's lsprof gives a function's file with `fi=`.
        if std::mem::take(&mut context.file_is_unused) {
            context.function_file = context.file;
        }
        context.file = context.function_file;
        let named = Named { name: name.text, file: context.file, object: context.object };
        context.function = Some(named);
        context.entry = name.entry;
        context.repeats_calls = self.header.creator == Creator::Profconv
            && &self.names.functions[name.text] == CYCLE_CLOSER;
        context.callee = Name::default();
        self.next_call = NextCall::default();
    }

    /// `calls=3 0x4620 +12`: a count, and the position of the callee.
    fn read_calls(&mut self, value: &[u8]) -> Result<bool> {
        let header = &self.header;
        let mut fields = fields(value);
        let count = fields.next().map(amount).transpose()?.flatten().filter(|&count| count >= 0);
        let line =
            header.line_column.and_then(|at| position(fields.nth(at)?, header.positions[at]));
        // Even after a bad count, the next line is the cost of a call and no self cost.
        self.next_call.stated = Some((count.unwrap_or(0), line_number(line)));
        Ok(count.is_some())
    }

    /// `0x4620 +2 61 0 61`: positions, then costs. Those left out are zero.
    fn read_cost_line(
        &mut self,
        text: &[u8],
        line: &Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let header = &mut self.header;
        // Valgrind can name a callee and then not call it. Elsewhere the `calls=` line is lost.
        if std::mem::take(&mut self.next_call.has_callee)
            && self.next_call.stated.is_none()
            && matches!(header.creator, Creator::Xdebug | Creator::Profconv)
        {
            self.next_call.stated = Some((1, 0));
            let warning = Warning::skipped("skipped the count of a call that has no `calls=` line");
            profile.warn(warning.at(line.position));
        }
        let call = self.next_call.stated.is_some().then(|| std::mem::take(&mut self.next_call));
        let mut fields = fields(text);
        for last in &mut header.positions {
            let Some(next) = fields.next().and_then(|field| position(field, *last)) else {
                return Ok(false);
            };
            *last = next;
        }
        if !header.read_costs(fields, &mut self.costs)? {
            return Ok(false);
        }
        self.context.file_is_unused = false;
        let line = line_number(header.line_column.map(|at| header.positions[at]));
        match call {
            Some(_) if self.context.repeats_calls => {}
            Some(call) => self.add_call(line, &call)?,
            // The source of a jump has a position alone.
            None if self.costs.is_empty() || self.is_in_idle_section => {}
            None => self.add_own_costs(line)?,
        }
        Ok(true)
    }

    fn add_own_costs(&mut self, line: u32) -> Result<()> {
        let is_xdebug = self.header.creator == Creator::Xdebug;
        let Named { name, file, .. } = self.context.function.unwrap_or_default();
        let role = if is_xdebug { FiberRole::of(&self.names.functions[name]) } else { None };
        if role == Some(FiberRole::Switches) {
            self.header.note_fiber_switch();
        } else {
            self.header.count_in(&self.costs)?;
        }
        self.is_summed |=
            is_xdebug && self.costs.iter().any(|(event, _)| event.index() >= call_tree::EVENTS);
        let is_definition = is_xdebug && &self.names.paths[file] != PHP_INTERNAL;
        self.add_line(line, Meaning::Own { is_definition, role })
    }

    fn add_call(&mut self, line: u32, call: &NextCall) -> Result<()> {
        let (count, first_line) = call.stated.unwrap_or_default();
        let Name { text: name, entry } = self.context.callee;
        let entry = if call.is_first_entry { Entry::Unmarked } else { entry };
        let file = call.file.unwrap_or(self.context.file);
        let object = call.object.unwrap_or(self.context.object);
        let is_nested = entry == Entry::Again && self.context.entry == Entry::Again;
        let call = StatedCall {
            callee: Named { name, file, object },
            first_line,
            count,
            entry,
            is_nested,
        };
        if self.is_in_idle_section {
            return self.add_line(line, Meaning::IdleCall(call));
        }
        // Xdebug writes `calls=1 0 0`. Anything else is from a tool that has summed the calls.
        self.is_summed |= self.header.creator == Creator::Xdebug && (count, first_line) != (1, 0);
        self.add_line(line, Meaning::Call(call))
    }

    #[inline]
    fn add_line(&mut self, line: u32, meaning: Meaning) -> Result<()> {
        let function = match self.context.function {
            Some(function) => function,
            None => Named { name: self.names.unknown_function()?, ..Named::default() },
        };
        self.batch.costs.extend_from_slice(&self.costs);
        self.batch.lines.push(CostLine {
            position: self.last_line,
            function,
            file: self.context.file,
            line,
            cost_count: self.costs.len(),
            meaning,
            is_in_call_tree: self.header.creator == Creator::Xdebug && !self.is_summed,
            starts_run: std::mem::take(&mut self.is_at_start_of_run),
        });
        if self.batch.is_full() {
            self.sums.send(std::mem::replace(&mut self.batch, Batch::new()))
        } else {
            Ok(())
        }
    }
}
