//! The names of functions, files and objects: `(12) parse` defines a number, `(12)` uses it, and
//! `parse` does without.

use std::ops::Index;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::creator::Creator;
use super::header::Header;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::formats::callgrind::marks::{NO_NAME, split_level};
use crate::input::lines::first_line;
use crate::input::number;
use crate::model::{Entry, Id, StringId, StringInterner, Strings, UNKNOWN};

/// About what a name takes in the indexes, beside its text.
const ENTRY_BYTES: usize = 48;

/// Each kind of name has its own numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Object,
    File,
    Function,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    pub(super) text: StringId,
    /// [`Entry::Again`] for `f'2`, which names `f` while another call of `f` is open.
    pub(super) entry: Entry,
}

/// Names by their number. Writers count upwards, so a list holds most without hashing.
#[derive(Default)]
struct Numbered {
    low: Vec<Option<Name>>,
    high: HashMap<u64, Name>,
    count: u64,
}

impl Numbered {
    /// How far a number may be above twice the count of names, and still go into the list.
    const SLACK: u64 = 1 << 19;

    fn get(&self, number: u64) -> Option<Name> {
        let low = usize::try_from(number).ok().and_then(|at| *self.low.get(at)?);
        low.or_else(|| self.high.get(&number).copied())
    }

    /// Returns whether this takes more room.
    fn insert(&mut self, number: u64, name: Name) -> bool {
        let is_new = if number < 2 * self.count + Self::SLACK {
            self.low.resize(self.low.len().max(number as usize + 1), None);
            self.low[number as usize].replace(name).is_none()
        } else {
            self.high.insert(number, name).is_none()
        };
        self.count += u64::from(is_new);
        is_new
    }
}

/// Distinct texts.
#[derive(Default)]
pub(super) struct Texts {
    strings: Strings,
    index: StringInterner,
}

impl Texts {
    pub(super) fn id(&mut self, text: &str, budget: &Budget) -> Result<StringId> {
        let known = self.strings.len();
        let id = self.index.intern(&mut self.strings, text);
        if id.index() == known {
            budget.hold(ENTRY_BYTES + text.len())?;
        }
        Ok(id)
    }
}

impl Index<StringId> for Texts {
    type Output = str;

    fn index(&self, id: StringId) -> &str {
        &self.strings[id]
    }
}

pub(super) struct Names {
    pub(super) functions: Texts,
    /// Files and objects are few, and are quicker to find when they are kept apart.
    pub(super) paths: Texts,
    /// One for each [`Kind`].
    numbered: [Numbered; 3],
    budget: Budget,
}

impl Names {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            functions: Texts::default(),
            paths: Texts::default(),
            numbered: Default::default(),
            budget: budget.clone(),
        }
    }

    /// The name that the value of a line such as `fn=` stands for. `None` for an unknown number.
    pub(super) fn read(
        &mut self,
        kind: Kind,
        value: &[u8],
        header: &Header,
    ) -> Result<Option<Name>> {
        let (number, text) =
            split_number(value).map_or((None, value), |(it, text)| (Some(it), text));
        if let Some(number) = number.filter(|_| text.is_empty()) {
            // Old versions of Valgrind define an object's number with an empty name.
            let nameless = (kind == Kind::Object).then(Name::default);
            return Ok(self.numbered[kind as usize].get(number).or(nameless));
        }
        let text = from_bytes(text);
        let ((bare, entry), texts) = match kind {
            Kind::Function => (without_context(&text, header), &mut self.functions),
            Kind::Object | Kind::File => ((&*text, Entry::Unmarked), &mut self.paths),
        };
        let name =
            Name { text: texts.id(if bare == NO_NAME { "" } else { bare }, &self.budget)?, entry };
        if let Some(number) = number
            && self.numbered[kind as usize].insert(number, name)
        {
            self.budget.hold(ENTRY_BYTES)?;
        }
        Ok(Some(name))
    }

    /// Readies the names of the functions in lines that are about to be read.
    pub(super) fn expect(&self, lines: &[u8]) {
        let is_key = |&at: &usize| matches!(lines[..at], [.., b'\n'] | [.., b'\n', b'c']);
        let keys = memchr::memmem::find_iter(lines, b"fn=").filter(is_key);
        let values = keys.map(|at| first_line(&lines[at + 3..]).0);
        let mut numbers = Vec::new();
        let spelled_out = values.filter_map(|value| {
            let Some((number, text)) = split_number(value) else { return Some(value) };
            numbers.push(number);
            (!text.is_empty()).then_some(text)
        });
        self.functions.index.expect(&self.functions.strings, spelled_out);
        let numbered = &self.numbered[Kind::Function as usize];
        std::hint::black_box(numbers.into_iter().filter_map(|number| numbered.get(number)).count());
    }

    pub(super) fn unknown_function(&mut self) -> Result<StringId> {
        self.functions.id(UNKNOWN, &self.budget)
    }
}

fn split_number(value: &[u8]) -> Option<(u64, &[u8])> {
    let rest = value.strip_prefix(b"(")?;
    let end = rest.find_byte(b')')?;
    let number = number::weight(&rest[..end]).ok()??;
    Some((number.unsigned_abs(), rest[end + 1..].trim_ascii_start()))
}

/// Takes off what follows a function's name: its level of recursion, as in `f'2`, and with
/// Callgrind's `--separate-callers` its callers, as in `f'2'main`.
fn without_context<'a>(name: &'a str, header: &Header) -> (&'a str, Entry) {
    let parts = match header.creator {
        Creator::Callgrind => split_callers(name),
        Creator::Profconv if !header.has_levels => None,
        _ => split_level(name),
    };
    let Some((bare, context)) = parts else { return (name, Entry::Unmarked) };
    let level = context.split('\'').next().and_then(|it| number::integer::<u32>(it.as_bytes()));
    (bare, if level.is_some_and(|level| level > 1) { Entry::Again } else { Entry::Unmarked })
}

/// Splits at the first apostrophe that does not start one of Rust's lifetimes, as in `Iter<'_>`.
fn split_callers(name: &str) -> Option<(&str, &str)> {
    let is_separator = |&(at, _): &(usize, &str)| at > 0 && !name[..at].ends_with(['<', '&', ' ']);
    let (at, _) = name.match_indices('\'').find(is_separator)?;
    Some((&name[..at], &name[at + 1..]))
}
