//! The strings of a file that is being written, numbered in the order of their first use.

use std::io;
use std::ops::Range;

use super::proto;
use crate::input::protobuf::start_field;
use crate::model::{Profile, StringId, StringInterner, Strings, Table};

/// The profile's own strings are distinct already, so they are neither hashed nor copied. Another
/// text that equals one of them is listed again, which the format allows.
#[derive(Clone, Copy)]
enum Source {
    Profile,
    Other,
}

pub(super) struct StringTable<'a> {
    profile: &'a Strings,
    others: Strings,
    interner: StringInterner,
    list: Vec<(Source, StringId)>,
    /// For each source, the number of each of its strings, or zero if it has none yet.
    numbers: [Table<StringId, u32>; 2],
}

impl<'a> StringTable<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        Self {
            profile: &profile.strings,
            others: Strings::default(),
            interner: StringInterner::default(),
            list: vec![(Source::Other, StringId::default())],
            numbers: Default::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// The number of one of the profile's strings.
    #[inline]
    pub(super) fn of_id(&mut self, id: StringId) -> u32 {
        self.number(Source::Profile, id)
    }

    pub(super) fn of_text(&mut self, text: &str) -> u32 {
        let id = self.interner.intern(&mut self.others, text);
        self.number(Source::Other, id)
    }

    #[inline]
    fn number(&mut self, source: Source, id: StringId) -> u32 {
        let number = self.numbers[source as usize].grown_to(id);
        if *number == 0 && id != StringId::default() {
            *number = self.list.len() as u32;
            self.list.push((source, id));
        }
        *number
    }

    pub(super) fn encode(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        for &(source, id) in &self.list[rows] {
            let text = match source {
                Source::Profile => &self.profile[id],
                Source::Other => &self.others[id],
            };
            start_field(proto::STRING_FIELD, text.len(), &mut *out)?;
            out.extend_from_slice(text.as_bytes());
        }
        Ok(())
    }
}
