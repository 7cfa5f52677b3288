//! Names, stored once and end to end.

use std::ops::{Index, Range};

use super::interner::{Interner, both_ends};
use super::table::{Id, Table, id};

id!(
    /// The default id is the empty string.
    pub(crate) StringId
);

#[derive(Clone, Debug)]
pub(crate) struct Strings {
    text: String,
    bounds: Vec<usize>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0, 0] }
    }
}

impl Strings {
    /// Every string in the order of the ids, so the empty one first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.bounds.windows(2).map(|bounds| &self.text[bounds[0]..bounds[1]])
    }

    /// A copy that has just the strings of these ids, in their order. The ids are changed to match.
    pub(super) fn only<'a>(&self, ids: impl Iterator<Item = &'a mut StringId>) -> Self {
        let mut new_ids = Table::filled(StringId::default(), self.len());
        let mut kept = Vec::new();
        ids.filter(|id| **id != StringId::default()).for_each(|id| {
            if new_ids[*id] == StringId::default() {
                kept.push(*id);
                new_ids[*id] = StringId::from_index(kept.len());
            }
            *id = new_ids[*id];
        });
        let ranges: Vec<Range<usize>> = kept.into_iter().map(|id| self.range(id)).collect();
        let mut copy = Self::default();
        copy.text.reserve_exact(ranges.iter().map(Range::len).sum());
        for range in ranges {
            copy.push(&self.text[range]);
        }
        copy
    }

    /// The number of strings, the empty one included.
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    fn range(&self, id: StringId) -> Range<usize> {
        self.bounds[id.index()]..self.bounds[id.index() + 1]
    }

    #[inline]
    pub(super) fn bytes(&self, id: StringId) -> &[u8] {
        &self.text.as_bytes()[self.range(id)]
    }

    fn push(&mut self, text: &str) -> StringId {
        self.text.push_str(text);
        self.bounds.push(self.text.len());
        StringId::from_index(self.bounds.len() - 2)
    }
}

impl Index<StringId> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, id: StringId) -> &str {
        &self.text[self.range(id)]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StringInterner(Interner<StringId>);

impl StringInterner {
    pub(crate) fn intern(&mut self, strings: &mut Strings, text: &str) -> StringId {
        if text.is_empty() {
            return StringId::default();
        }
        self.0
            .find(text.as_bytes(), |id| strings.bytes(id) == text.as_bytes())
            .unwrap_or_else(|hash| self.0.insert(hash, strings.push(text)))
    }

    /// See [`Interner::expect`].
    pub(crate) fn expect<'a>(&self, strings: &Strings, texts: impl Iterator<Item = &'a [u8]>) {
        self.0.expect(texts, |id| both_ends(strings.bytes(id)));
    }
}
