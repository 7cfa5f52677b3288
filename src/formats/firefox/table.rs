//! Tables of numbers. Gecko stores them by row, `{"schema": {"stack": 0}, "data": [[4], [7]]}`,
//! and processed profiles by column, `{"stack": [4, 7]}`.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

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
    // These are members of a table, but no columns.
    Data,
    Schema,
    WeightType,
    #[serde(other)]
    Unused,
}

#[derive(Default)]
pub(super) struct Table {
    columns: BTreeMap<Key, Vec<Cell>>,
    schema: BTreeMap<Key, usize>,
    rows: Vec<Box<[Cell]>>,
    pub(super) weight_type: Option<String>,
}

impl Table {
    /// The number of rows that a column has. The table's own `length` is not trusted.
    pub(super) fn len(&self, key: Key) -> usize {
        let by_row = if self.schema.contains_key(&key) { self.rows.len() } else { 0 };
        self.columns.get(&key).map_or(by_row, Vec::len)
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.len(key) > 0
    }

    pub(super) fn number(&self, key: Key, row: usize) -> Option<f64> {
        let &Cell(number) = match self.columns.get(&key) {
            Some(column) => column.get(row)?,
            None => self.rows.get(row)?.get(*self.schema.get(&key)?)?,
        };
        number.is_finite().then_some(number)
    }

    /// An index, a line or a set of flags. Both `null` and -1 stand for none.
    pub(super) fn index(&self, key: Key, row: usize) -> Option<usize> {
        self.number(key, row).filter(|&number| number >= 0.0).map(|number| number as usize)
    }
}

/// A number, a boolean as 0 or 1, or NaN for anything else.
#[derive(Clone, Copy)]
struct Cell(f64);

impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match <&RawValue>::deserialize(deserializer)?.get() {
            "false" => 0.0,
            "true" => 1.0,
            text => text.parse().unwrap_or(f64::NAN),
        }))
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table, as in Gecko profiles from version 3 on")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key()? {
            match key {
                Key::Data => self.rows = map.next_value()?,
                Key::Schema => self.schema = map.next_value()?,
                Key::WeightType => self.weight_type = map.next_value()?,
                Key::Unused => drop(map.next_value::<IgnoredAny>()?),
                _ => self.columns.extend(map.next_value::<Option<_>>()?.map(|cells| (key, cells))),
            }
        }
        Ok(self)
    }
}
