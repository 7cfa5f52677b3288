//! The rows of gprof's two tables. Their columns run out of line, so they are read by shape.
//!
//! Every parser here takes a `shift`, and multiplies costs by ten to the power of it.

use std::sync::LazyLock;

use regex::Regex;

use crate::input::number::{self, is_digits};

/// ` 12.12      0.10     0.04      120     0.33     0.73  pattern_search`
pub(super) struct FlatRow {
    pub(super) name: String,
    /// The part of the total, in hundredths of a percent.
    pub(super) share: i64,
    /// The sum of the self costs of this row and of all above it.
    pub(super) cumulative: i64,
    pub(super) own: i64,
    pub(super) calls: Option<i64>,
}

impl FlatRow {
    pub(super) fn of(line: &str, shift: i32) -> Option<Self> {
        let mut fields = Fields(line);
        let share = fields.cost(2)?;
        let cumulative = fields.cost(shift)?;
        let own = fields.cost(shift)?;
        let calls = fields.next_if(count);
        if calls.is_some() {
            let _self_per_call = fields.cost(0)?;
            let _total_per_call = fields.cost(0)?;
        }
        let name = fields.label().name;
        (!name.is_empty()).then_some(Self { name, share, cumulative, own, calls })
    }
}

/// The line of an entry's own function: `[8]  26.6  0.04  0.05  120+421  pattern_search [8]`.
pub(super) struct Primary {
    pub(super) label: Label,
    pub(super) index: i64,
    pub(super) own: i64,
    pub(super) children: i64,
    /// The calls of the function, without those that it makes itself.
    pub(super) calls: Option<i64>,
    pub(super) recursive_calls: Option<i64>,
}

impl Primary {
    pub(super) fn of(line: &str, shift: i32) -> Option<Self> {
        let mut fields = Fields(line);
        let index = fields.next_if(|field| count(field.strip_prefix('[')?.strip_suffix(']')?))?;
        let _share = fields.cost(0)?;
        let own = fields.cost(shift)?;
        let children = fields.cost(shift)?;
        let (calls, recursive_calls) = fields.next_if(|field| pair(field, '+')).unzip();
        let recursive_calls = recursive_calls.flatten();
        let label = fields.label();
        label.index?;
        Some(Self { label, index, own, children, calls, recursive_calls })
    }

    pub(super) fn whole_cost(&self) -> i64 {
        self.own.saturating_add(self.children)
    }
}

/// A caller or a callee: `0.03    0.00   12980/23480       find_char_unquote [10]`.
/// Within a cycle there is only a count: `37             eval_makefile <cycle 2> [64]`.
pub(super) struct Relative {
    pub(super) label: Label,
    pub(super) count: i64,
    /// All calls of the callee, or of its cycle from outside.
    pub(super) out_of: Option<i64>,
    pub(super) cost: Option<i64>,
}

impl Relative {
    pub(super) fn of(line: &str, shift: i32) -> Option<Self> {
        let mut fields = Fields(line);
        let parts = fields.cost(shift).zip(fields.cost(shift));
        let cost = parts.map(|(own, children)| own.saturating_add(children));
        let (count, out_of) = fields.next_if(|field| pair(field, '/'))?;
        let label = fields.label();
        (label.index.is_some() && !label.name.is_empty()).then_some(Self {
            label,
            count,
            out_of,
            cost,
        })
    }
}

/// `eval <cycle 2> [4]`, or `<cycle 2 as a whole> [3]`, whose name is empty.
pub(super) struct Label {
    pub(super) name: String,
    pub(super) cycle: Option<i64>,
    pub(super) index: Option<Index>,
}

/// What follows a name in the call graph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Index {
    /// `[4]`: the function has the entry of this number.
    Entry(i64),
    /// `(4)` or `[not printed]`: its entry is left out.
    Omitted,
}

/// Whether a line has the shape of a row of either table.
pub(super) fn is_row(line: &str) -> bool {
    FlatRow::of(line, 0).is_some()
        || Primary::of(line, 0).is_some()
        || Relative::of(line, 0).is_some()
}

/// The static functions on a line of the index, `[4] save (cart.c)  [2] spin`, with their files.
pub(super) fn files(line: &str) -> impl Iterator<Item = (i64, String)> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\[(\d+)\] [\w.$]+ \(([\w./+-]+\.\w+)\)").expect("the pattern is valid")
    });
    ITEM.captures_iter(line).filter_map(|item| Some((count(&item[1])?, item[2].to_owned())))
}

/// What is still to be read of a row.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn next_if<T>(&mut self, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (field, rest) = self.0.trim_start().split_once([' ', '\t'])?;
        parse(field).inspect(|_| self.0 = rest)
    }

    /// A cost always has a point, and a count never.
    fn cost(&mut self, shift: i32) -> Option<i64> {
        self.next_if(|field| {
            let (whole, _) = field.split_once('.')?;
            number::decimal(field.as_bytes(), shift).filter(|_| is_digits(whole.as_bytes()))
        })
    }

    fn label(self) -> Label {
        let text = self.0.trim();
        let (text, index) = split_index(text).map_or((text, None), |(text, it)| (text, Some(it)));
        let (name, cycle) = split_cycle(text).map_or((text, None), |(name, it)| (name, Some(it)));
        Label { name: name.to_owned(), cycle, index }
    }
}

fn split_index(label: &str) -> Option<(&str, Index)> {
    if let Some(rest) = label.strip_suffix("[not printed]") {
        return Some((rest.trim_end(), Index::Omitted));
    }
    let (rest, number) = label.strip_suffix([']', ')'])?.rsplit_once(['[', '('])?;
    let number = count(number)?;
    let index = if label.ends_with(']') { Index::Entry(number) } else { Index::Omitted };
    Some((rest.strip_suffix([' ', '\t'])?.trim_end(), index))
}

fn split_cycle(label: &str) -> Option<(&str, i64)> {
    let (name, cycle) = label.strip_suffix('>')?.rsplit_once("<cycle ")?;
    Some((name.trim_end(), count(cycle.trim_end_matches(" as a whole"))?))
}

fn count(field: &str) -> Option<i64> {
    number::integer(field.as_bytes()).filter(|_| is_digits(field.as_bytes()))
}

/// `5`, or `5/9` with the given separator.
fn pair(field: &str, separator: char) -> Option<(i64, Option<i64>)> {
    match field.split_once(separator) {
        Some((first, second)) => Some((count(first)?, Some(count(second)?))),
        None => Some((count(field)?, None)),
    }
}
