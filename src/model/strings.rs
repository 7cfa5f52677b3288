//! Names, stored once and end to end.

use std::ops::Index;

use super::table::{Id, Interner, id};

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
}

impl Index<StringId> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, id: StringId) -> &str {
        &self.text[self.bounds[id.index()]..self.bounds[id.index() + 1]]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StringInterner(Interner<StringId>);

impl StringInterner {
    pub(crate) fn intern(&mut self, strings: &mut Strings, text: &str) -> StringId {
        if text.is_empty() {
            return StringId::default();
        }
        self.0.find(text, |id| &strings[id] == text).unwrap_or_else(|hash| {
            strings.text.push_str(text);
            strings.bounds.push(strings.text.len());
            self.0.insert(hash, StringId::from_index(strings.bounds.len() - 2))
        })
    }
}
