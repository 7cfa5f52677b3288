//! Following the elements of each row as they open and close, and finding where they are damaged.

use super::samples::{Samples, is_weight};
use super::values::{OpenElement, Values};
use super::xml::{Element, Tag};
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::model::ProfileBuilder;

/// xctrace numbers its elements 1, 2, 3 and so on, so a jump shows that some are lost. A file whose
/// first ids are not like that, up to this one, was numbered by something else.
const PROOF_OF_NUMBERING: u64 = 64;

#[derive(Default)]
struct Numbering {
    last: u64,
    is_foreign: bool,
}

impl Numbering {
    /// Takes the next id, and says whether any before it are missing.
    fn jumps_to(&mut self, id: u64) -> bool {
        let last = std::mem::replace(&mut self.last, id);
        let jumps = id.saturating_sub(last) > 1;
        self.is_foreign |= jumps && last < PROOF_OF_NUMBERING;
        jumps && !self.is_foreign
    }
}

#[derive(Default)]
pub(super) struct Rows {
    /// The current row and the elements that are open within it.
    open: Vec<OpenElement>,
    values: Values,
    samples: Samples,
    numbering: Numbering,
    /// Whether a table's schema is being read. It is the only text outside the rows.
    is_in_schema: bool,
    /// Whether the schema of the current table lists no weight. Such a table, as `time-sample` is,
    /// holds the raw form of another's samples.
    is_weightless: bool,
}

impl Rows {
    pub(super) fn open(
        &mut self,
        element: Element,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if matches!(element.tag, Tag::Root | Tag::Row | Tag::Schema) && !self.open.is_empty() {
            self.drop_row(position, profile);
        }
        if element.id.is_some_and(|id| self.numbering.jumps_to(id)) {
            let message = "skipped elements that are missing, as a jump in their ids shows";
            profile.warn(Warning::skipped(message).at(position));
        }
        match element.tag {
            Tag::Root => profile.note_record(),
            Tag::Schema => {
                self.is_in_schema = true;
                self.is_weightless = true;
            }
            Tag::Row => self.is_in_schema = false,
            _ => {}
        }
        // Later rows may refer to what a row defines even if that row has lost its start tag.
        if element.tag == Tag::Row || element.id.is_some() || !self.open.is_empty() {
            profile.budget().reserve(&mut self.open, 1)?;
            self.open.push(OpenElement::new(element));
        }
        Ok(())
    }

    pub(super) fn text(
        &mut self,
        text: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match self.open.last_mut() {
            Some(open) if !matches!(open.element.tag, Tag::Row | Tag::Backtrace) => {
                open.text.push_str(text);
                limits::RECORD_BYTES.check(open.text.len())?;
            }
            _ if text.trim().is_empty() => {}
            Some(_) => self.drop_row(position, profile),
            None if self.is_in_schema => {
                self.is_weightless &= !is_weight(Tag::named(text.as_bytes()));
            }
            None => {
                let warning = Warning::skipped("skipped text that is no part of the XML");
                profile.note_stray(warning.at(position));
            }
        }
        Ok(())
    }

    pub(super) fn close(
        &mut self,
        tag: Tag,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if self.open.is_empty() && tag != Tag::Row {
            self.is_in_schema &= tag != Tag::Schema;
            if tag == Tag::Root {
                profile.note_record();
            }
            return Ok(());
        }
        let Some(closed) = self.open.pop().filter(|closed| closed.element.tag == tag) else {
            self.drop_row(position, profile);
            return Ok(());
        };
        if tag == Tag::Row {
            return self.close_row(&closed, position, profile);
        }
        let value = self.values.of(&closed, position, profile)?;
        if let (Some(value), Some(parent)) = (value, self.open.last_mut()) {
            parent.children.push(value);
            limits::RECORD_BYTES.check(size_of_val(&*parent.children))?;
        }
        Ok(())
    }

    fn close_row(
        &mut self,
        row: &OpenElement,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        profile.note_record();
        if self.samples.add(row, profile)? {
            return Ok(());
        }
        let warning = if self.is_weightless {
            Warning::note("a row is in a table that has no weights, and is not read")
        } else {
            Warning::skipped("skipped a row that has no weight")
        };
        profile.warn(warning.at(position));
        Ok(())
    }

    pub(super) fn drop_row(&mut self, position: Position, profile: &mut ProfileBuilder) {
        self.open.clear();
        profile.warn(super::values::damage().at(position));
    }

    pub(super) fn finish(self, profile: &mut ProfileBuilder) -> Result<()> {
        self.samples.finish(profile)
    }
}
