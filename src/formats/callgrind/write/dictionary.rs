//! Name compression: `(7) name` the first time, and `(7)` from then on.

use crate::model::{Table, id};

id!(pub(super) NameEntry);

#[derive(Default)]
pub(super) struct Dictionary {
    /// Each name, and its number, which is zero until it is used.
    entries: Table<NameEntry, (String, u32)>,
    /// Numbers are dense, because KCachegrind sizes arrays by them.
    last_number: u32,
}

impl Dictionary {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn add(&mut self, name: String) -> NameEntry {
        self.entries.push((name, 0))
    }

    pub(super) fn name(&self, entry: NameEntry) -> &str {
        &self.entries[entry].0
    }

    #[inline]
    pub(super) fn push_reference(&mut self, entry: NameEntry, text: &mut Vec<u8>) {
        let (name, number) = &mut self.entries[entry];
        let is_new = *number == 0;
        if is_new {
            self.last_number += 1;
            *number = self.last_number;
        }
        text.push(b'(');
        push_number(text, *number);
        text.push(b')');
        if is_new {
            text.push(b' ');
            text.extend_from_slice(name.as_bytes());
        }
    }
}

#[inline]
pub(super) fn push_number(text: &mut Vec<u8>, number: impl itoa::Integer) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
