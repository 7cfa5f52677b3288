//! The line that starts a sample. Every field is optional, and the first may hold anything:
//!
//! ```text
//! io [3] 1/4 5120/5133 [002]   845.031207:     250000 cpu-clock:ppp:
//! ```

use crate::base::text;
use crate::input::number::{self, is_digits, is_hex};
use crate::model::{Thread, ThreadRole};

/// The widths that perf pads its fields to. They settle what a lone number is.
const ID_WIDTH: usize = 5;
const PERIOD_WIDTH: usize = 10;
pub(super) const ADDRESS_WIDTH: usize = 16;

/// When a sample was taken.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Time {
    #[default]
    NotPrinted,
    /// `perf record --off-cpu` stamps its sums with a number near 2^64, so that they come last.
    Placeholder,
    Nanoseconds(i64),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Header<'a> {
    /// The command name, ids and processor.
    pub(super) task: &'a [u8],
    pub(super) time: Time,
    pub(super) period: Option<&'a [u8]>,
    /// Without its final colon. Empty if it is not printed.
    pub(super) event: &'a [u8],
    /// A tracepoint's payload, or the only frame of a sample that has no call graph.
    pub(super) rest: &'a [u8],
}

/// A run of bytes between blanks.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) before: &'a [u8],
    pub(super) text: &'a [u8],
    pub(super) after: &'a [u8],
}

impl<'a> Field<'a> {
    #[inline]
    pub(super) fn first(line: &'a [u8]) -> Self {
        Self::from(line, 0)
    }

    #[inline]
    fn from(line: &'a [u8], at: usize) -> Self {
        let (before, rest) = line.split_at(line.len() - line[at..].trim_ascii_start().len());
        let (text, after) =
            rest.split_at(rest.iter().position(|&byte| byte <= b' ').unwrap_or(rest.len()));
        Self { before, text, after }
    }

    pub(super) fn all(line: &'a [u8]) -> impl Iterator<Item = Self> {
        let next = move |field: &Self| Some(Self::from(line, line.len() - field.after.len()));
        std::iter::successors(Some(Self::first(line)), next)
            .take_while(|field| !field.text.is_empty())
    }

    fn last(line: &'a [u8]) -> Self {
        let text = line.trim_ascii_end();
        Self::from(line, text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |at| at + 1))
    }

    /// The last field, apart from the privilege level that `-F +misc` prints.
    fn last_before_mode(task: &'a [u8]) -> Self {
        let last = Self::last(task);
        let is_mode = last.text.len() <= 2 && last.text.iter().all(|byte| b"KUHGg".contains(byte));
        Some(Self::last(last.before))
            .filter(|previous| is_mode && (previous.is_processor() || previous.as_ids().is_some()))
            .unwrap_or(last)
    }

    /// Its length with the spaces before it, one of which may only be a separator.
    #[inline]
    pub(super) fn width(&self) -> usize {
        self.text.len() + self.before.iter().rev().take_while(|&&byte| byte == b' ').count()
    }

    pub(super) fn is_address(&self) -> bool {
        is_hex(self.text) && self.text.len() <= ADDRESS_WIDTH && self.width() >= ADDRESS_WIDTH
    }

    #[inline]
    fn as_event(&self) -> Option<&'a [u8]> {
        self.text
            .strip_suffix(b":")
            .filter(|name| name.first().is_some_and(u8::is_ascii_alphabetic))
    }

    /// From `41/43` or `43`: the process id if it is printed, and the thread id.
    fn as_ids(&self) -> Option<(Option<i64>, i64)> {
        match self.text.iter().position(|&byte| byte == b'/') {
            Some(at) => Some((
                Some(number::integer(&self.text[..at])?),
                number::integer(&self.text[at + 1..])?,
            )),
            None => Some((None, number::integer(self.text)?)),
        }
    }

    /// Whether it is the number of a processor, such as `[002]`.
    fn is_processor(&self) -> bool {
        let inner = self.text.strip_prefix(b"[").and_then(|text| text.strip_suffix(b"]"));
        inner.is_some_and(|inner| inner.len() >= 3 && number::integer::<i32>(inner).is_some())
    }
}

impl<'a> Header<'a> {
    /// A header that has a time or an event to be known by.
    #[inline]
    pub(super) fn marked(line: &'a [u8]) -> Option<Self> {
        Self::timed(line).or_else(|| Self::untimed(line))
    }

    /// A header that has a time, which is the first decimal number that ends in a colon.
    #[inline]
    fn timed(line: &'a [u8]) -> Option<Self> {
        let (task, time, rest) = memchr::memchr_iter(b':', line).find_map(|colon| {
            let start = line[..colon]
                .iter()
                .rposition(|&byte| !matches!(byte, b'0'..=b'9' | b'.'))
                .map_or(0, |at| at + 1);
            let task = &line[..start];
            let rest = &line[colon + 1..];
            let stands_alone = task.last().is_none_or(u8::is_ascii_whitespace)
                && rest.first().is_none_or(u8::is_ascii_whitespace);
            Some((task, Time::parse(&line[start..colon]).filter(|_| stands_alone)?, rest))
        })?;
        let mut header = Self { task: without_time_of_day(task), time, rest, ..Self::default() };
        let mut field = Field::first(rest);
        if is_digits(field.text) {
            let next = Field::first(field.after);
            if next.as_event().is_some() || field.width() < ADDRESS_WIDTH {
                header.period = Some(field.text);
                header.rest = field.after;
                field = next;
            }
        }
        if let Some(event) = field.as_event() {
            header.event = event;
            header.rest = field.after;
        }
        Some(header)
    }

    /// A header that has no time, but an event.
    fn untimed(line: &'a [u8]) -> Option<Self> {
        let mut events = Field::all(line).filter(|field| field.as_event().is_some()).take(2);
        // A command name can end in a colon too, but no number comes before it.
        let follows_number = |field: &Field<'_>| {
            matches!(field.before.trim_ascii_end().last(), Some(b'0'..=b'9' | b']'))
        };
        let first = events.next()?;
        let field = events
            .next()
            .filter(|second| !follows_number(&first) && follows_number(second))
            .unwrap_or(first);
        Some(Self { event: field.as_event()?, rest: field.after, ..Self::bare(field.before) })
    }

    /// A header with no time and no event. Any line would pass for one.
    pub(super) fn bare(text: &'a [u8]) -> Self {
        let last = Field::last(text);
        let previous = Field::last(last.before);
        let follows_ids = previous.is_processor()
            || previous.as_ids().is_some_and(|(pid, _)| pid.is_some() || last.width() <= ID_WIDTH);
        if is_digits(last.text) && (last.width() >= PERIOD_WIDTH || follows_ids) {
            Self {
                task: without_time_of_day(last.before),
                period: Some(last.text),
                ..Self::default()
            }
        } else {
            Self { task: without_time_of_day(text), ..Self::default() }
        }
    }

    /// A bare header that its sample's only frame follows on the same line.
    pub(super) fn bare_with_frame(line: &'a [u8]) -> Option<Self> {
        let address = Field::all(line).filter(Field::is_address).last()?;
        let (header, rest) = line.split_at(address.before.trim_ascii_end().len());
        Some(Self { rest, ..Self::bare(header) })
    }

    pub(super) fn has_time(&self) -> bool {
        self.time != Time::NotPrinted
    }

    pub(super) fn has_ids(&self) -> bool {
        self.has_processor() || Field::last_before_mode(self.task).as_ids().is_some()
    }

    pub(super) fn has_processor(&self) -> bool {
        Field::last_before_mode(self.task).is_processor()
    }
}

/// The thread of a header's first fields, which are taken from the right.
pub(super) fn thread(task: &[u8]) -> Thread {
    let mut last = Field::last_before_mode(task);
    if last.is_processor() {
        last = Field::last(last.before);
    }
    let ids = last.as_ids();
    let name = &task[..last.before.len() + if ids.is_some() { 0 } else { last.text.len() }];
    let name = text::from_bytes(name.trim_ascii()).into_owned();
    let pid = ids.and_then(|(pid, _)| pid);
    let tid = ids.map(|(_, tid)| tid);
    let is_idle = tid.is_none_or(|tid| tid == 0) && name.starts_with("swapper");
    Thread {
        pid,
        tid,
        role: if is_idle { ThreadRole::Idle } else { ThreadRole::Unstated },
        ..Thread::named(name)
    }
}

impl Time {
    /// From digits and points, of which there has to be one: `1602.160679`.
    #[inline]
    fn parse(seconds: &[u8]) -> Option<Self> {
        let point = seconds.iter().position(|&byte| byte == b'.')?;
        let fraction = &seconds[point + 1..];
        let scale = 10_i64.pow(9_u32.checked_sub(fraction.len() as u32)?);
        let fraction = number::weight(fraction).ok()?? * scale;
        let whole = number::weight(&seconds[..point]).ok()??.checked_mul(1_000_000_000);
        let nanoseconds = whole.and_then(|whole| whole.checked_add(fraction));
        Some(nanoseconds.map_or(Self::Placeholder, Self::Nanoseconds))
    }
}

/// A header's first fields without the `2024-05-01 10:00:00.500000` that `-F +tod` puts after them.
#[inline]
fn without_time_of_day(task: &[u8]) -> &[u8] {
    let clock = Field::last(task);
    if !matches!(clock.text, [_, _, b':', _, _, b':', _, _, b'.', ..]) {
        return task;
    }
    let date = Field::last(clock.before);
    if matches!(date.text, [_, _, _, _, b'-', _, _, b'-', _, _]) { date.before } else { task }
}
