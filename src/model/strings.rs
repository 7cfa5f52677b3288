//! Names, stored once and end to end.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::table::{Id, id};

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
pub(crate) struct StringInterner {
    ids: HashTable<StringId>,
    hasher: DefaultHashBuilder,
}

impl StringInterner {
    pub(crate) fn intern(&mut self, strings: &mut Strings, text: &str) -> StringId {
        if text.is_empty() {
            return StringId::default();
        }
        let hash = self.hasher.hash_one(text);
        if let Some(&id) = self.ids.find(hash, |&id| &strings[id] == text) {
            return id;
        }
        let id = StringId::from_index(strings.bounds.len() - 1);
        strings.text.push_str(text);
        strings.bounds.push(strings.text.len());
        self.ids.insert_unique(hash, id, |&id| self.hasher.hash_one(&strings[id]));
        id
    }
}
