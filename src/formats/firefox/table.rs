//! Tables of numbers, packed by column.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::input::number;
use crate::model::Varints;

/// Numbers are held in millionths, which for milliseconds are nanoseconds.
pub(super) const ONE: i128 = 1_000_000;
const DIGITS: i32 = 6;

/// The columns that are read, from whichever table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Key {
    Category,
    ColumnNumber,
    FileName,
    #[serde(rename = "filename")]
    SourceName,
    Flags,
    Frame,
    Func,
    Implementation,
    InlineDepth,
    #[serde(rename = "isJS")]
    IsJs,
    Lib,
    Line,
    LineNumber,
    Location,
    Name,
    Prefix,
    PrefixOffset,
    Resource,
    Source,
    Stack,
    Subcategory,
    Time,
    TimeDeltas,
    Type,
    Weight,
}

impl Key {
    pub(super) fn named(name: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name))
            .ok()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Cell {
    /// A whole number, or a boolean as 0 or 1.
    Whole(i64),
    Millionths(i64),
    /// `null`, or anything else that is no number.
    Absent,
    TooLarge,
}

impl Cell {
    /// A cell is packed as one number, of which this many low bits tell its variant.
    const TAG_BITS: u32 = 2;
    const LARGEST: i128 = (i64::MAX >> Self::TAG_BITS) as i128;

    /// `None` unless the text is `null`, a boolean or a number of moderate size.
    #[inline]
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        if text.len() < 18 && number::is_digits(text) {
            return number::weight(text).ok()?.map(Self::Whole);
        }
        Some(match text {
            b"null" => Self::Absent,
            b"false" => Self::Whole(0),
            b"true" => Self::Whole(1),
            _ => match number::shifted(text, DIGITS)? {
                millionths if millionths.abs() > Self::LARGEST => Self::TooLarge,
                millionths => Self::Millionths(millionths as i64),
            },
        })
    }

    fn pack(self) -> i64 {
        match self {
            Self::Whole(number) => number << Self::TAG_BITS,
            Self::Millionths(number) => number << Self::TAG_BITS | 1,
            Self::Absent => 2,
            Self::TooLarge => 3,
        }
    }

    fn unpack(packed: i64) -> Self {
        match packed & 3 {
            0 => Self::Whole(packed >> Self::TAG_BITS),
            1 => Self::Millionths(packed >> Self::TAG_BITS),
            2 => Self::Absent,
            _ => Self::TooLarge,
        }
    }

    pub(super) fn millionths(self) -> Result<Option<i128>> {
        match self {
            Self::Whole(number) => Ok(Some(i128::from(number) * ONE)),
            Self::Millionths(number) => Ok(Some(number.into())),
            Self::Absent => Ok(None),
            Self::TooLarge => Err(Error::overflow()),
        }
    }

    /// A row, a line or a set of flags. Both `null` and -1 stand for none.
    pub(super) fn index(self) -> Option<u32> {
        let number = match self {
            Self::Whole(number) => number,
            Self::Millionths(number) => number.div_euclid(ONE as i64),
            Self::Absent => return None,
            Self::TooLarge => i64::MAX,
        };
        (number >= 0).then(|| number.try_into().unwrap_or(u32::MAX))
    }
}

#[derive(Default)]
pub(super) struct Column {
    cells: Varints,
    len: usize,
    /// How many bytes of the cells have been counted against the budget.
    counted: usize,
}

impl Column {
    #[inline]
    pub(super) fn push(&mut self, cell: Cell, budget: &Budget) -> Result<()> {
        self.cells.push(cell.pack());
        self.len += 1;
        if self.len.is_multiple_of(1 << 12) { self.count_against(budget) } else { Ok(()) }
    }

    fn count_against(&mut self, budget: &Budget) -> Result<()> {
        let counted = std::mem::replace(&mut self.counted, self.cells.bytes());
        budget.hold(self.counted - counted)
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }
}

#[derive(Default)]
pub(super) struct Table {
    columns: BTreeMap<Key, Column>,
    /// The number of rows that the table says it has.
    pub(super) stated_length: Option<u64>,
    pub(super) weight_type: Option<String>,
}

impl Table {
    pub(super) fn insert(&mut self, key: Key, mut column: Column, budget: &Budget) -> Result<()> {
        column.cells.shrink_to_fit();
        column.count_against(budget)?;
        budget.hold(size_of::<Column>())?;
        self.columns.insert(key, column);
        Ok(())
    }

    /// The number of rows that a column has, which is zero if it is not there.
    pub(super) fn len(&self, key: Key) -> usize {
        self.columns.get(&key).map_or(0, Column::len)
    }

    pub(super) fn cells(&self, key: Key) -> impl Iterator<Item = Cell> {
        self.columns.get(&key).into_iter().flat_map(|column| column.cells.iter()).map(Cell::unpack)
    }

    /// The table in a form that is larger, and in which any row can be looked up.
    pub(super) fn unpack(&self) -> Result<IndexTable> {
        // One thread's tables are unpacked at a time, so they are not added to what stays held.
        let cell_count: usize = self.columns.values().map(Column::len).sum();
        Budget::default().hold(cell_count.saturating_mul(size_of::<Option<u32>>()))?;
        let column = |&key| (key, self.cells(key).map(Cell::index).collect());
        Ok(IndexTable(self.columns.keys().map(column).collect()))
    }
}

/// A table whose cells are all [indexes](Cell::index).
pub(super) struct IndexTable(BTreeMap<Key, Vec<Option<u32>>>);

impl IndexTable {
    pub(super) fn len(&self, key: Key) -> usize {
        self.0.get(&key).map_or(0, Vec::len)
    }

    pub(super) fn get(&self, key: Key, row: usize) -> Option<usize> {
        self.0.get(&key)?.get(row)?.map(|index| index as usize)
    }
}
