//! The rows of gprof's two tables. Their columns run out of line, so they are read by shape.

use crate::input::number::{self, is_digits};

/// ` 12.12      0.10     0.04      120     0.33     0.73  pattern_search`
pub(super) struct FlatRow {
    pub(super) name: String,
    pub(super) own: i64,
    pub(super) calls: Option<i64>,
}

impl FlatRow {
    /// Costs are multiplied by `10^shift`, here and below.
    pub(super) fn of(line: &str, shift: i32) -> Option<Self> {
        let mut fields = Fields(line);
        let [_percent, _cumulative, own] = [(); 3].map(|()| fields.cost(shift));
        let calls = fields.next_if(count);
        if calls.is_some() {
            fields.cost(0).and(fields.cost(0))?;
        }
        Some(Self { own: own?, calls, name: fields.name().name? })
    }
}

/// `[8]     26.6    0.04    0.05     120+421     pattern_search [8]`
pub(super) struct Primary {
    pub(super) label: Label,
    pub(super) own: i64,
    pub(super) children: i64,
    /// Without the function's calls of itself.
    pub(super) calls: Option<i64>,
    pub(super) recursive_calls: Option<i64>,
}

impl Primary {
    pub(super) fn of(line: &str, shift: i32) -> Option<Self> {
        let mut fields = Fields(line);
        fields.next_if(|field| count(field.strip_prefix('[')?.strip_suffix(']')?))?;
        let [_percent, own, children] = [(); 3].map(|()| fields.cost(shift));
        let (calls, recursive_calls) = fields.next_if(|field| pair(field, '+')).unzip();
        let (label, recursive_calls) = (fields.name(), recursive_calls.flatten());
        let row = Self { own: own?, children: children?, calls, recursive_calls, label };
        (row.label.name.is_some() || row.label.cycle.is_some()).then_some(row)
    }
}

/// A caller or a callee: `0.03    0.00   12980/23480       find_char_unquote [10]`.
/// Within a cycle there is only a count: `37             eval_makefile <cycle 2> [64]`.
pub(super) struct Relative {
    pub(super) name: String,
    pub(super) count: i64,
    /// All calls of the callee, or of its cycle from outside.
    pub(super) out_of: Option<i64>,
    pub(super) cost: Option<i64>,
}

impl Relative {
    pub(super) fn of(line: &str, shift: i32) -> Option<Self> {
        let mut fields = Fields(line);
        let cost = fields.cost(shift).zip(fields.cost(shift));
        let (count, out_of) = fields.next_if(|field| pair(field, '/'))?;
        let Label { name, is_indexed, .. } = fields.name();
        let cost = cost.map(|(own, children)| own.saturating_add(children));
        Some(Self { name: name.filter(|_| is_indexed)?, count, out_of, cost })
    }
}

/// `eval <cycle 2> [4]`, or `<cycle 2 as a whole> [3]`, which has no name.
pub(super) struct Label {
    pub(super) name: Option<String>,
    pub(super) cycle: Option<i64>,
    pub(super) is_indexed: bool,
}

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

    fn name(self) -> Label {
        let text = self.0.trim();
        // The index of a function that has no entry is in round brackets, or left out.
        let indexed = text.strip_suffix("[not printed]").or_else(|| {
            let (name, index) = text.strip_suffix([']', ')'])?.rsplit_once(['[', '('])?;
            count(index).and(name.strip_suffix(' '))
        });
        let text = indexed.unwrap_or(text).trim_end();
        let in_cycle = text.strip_suffix('>').and_then(|text| {
            let (name, cycle) = text.rsplit_once("<cycle ")?;
            Some((name.trim_end(), count(cycle.trim_end_matches(" as a whole"))?))
        });
        let name = in_cycle.map_or(text, |(name, _)| name);
        Label {
            name: (!name.is_empty()).then(|| name.to_owned()),
            cycle: in_cycle.map(|(_, cycle)| cycle),
            is_indexed: indexed.is_some(),
        }
    }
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
