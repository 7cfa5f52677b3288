//! Judging the text that follows a document.

use crate::base::warning::Warning;

/// The text after a document, which arrives in pieces.
///
/// A prompt or a program's last words are harmless. More JSON is not: it is a second document, or
/// the rest of this one, which damage has closed too early.
#[derive(Default)]
pub(super) struct Trailer {
    /// The last byte that was not white space.
    previous: Option<u8>,
    may_hold_data: bool,
}

impl Trailer {
    pub(super) fn extend(&mut self, text: &[u8]) {
        for &byte in text.iter().filter(|byte| !byte.is_ascii_whitespace()) {
            let continues_document = self.previous.is_none() && matches!(byte, b',' | b']' | b'}');
            let ends_key = self.previous == Some(b'"') && byte == b':';
            self.may_hold_data |= continues_document || ends_key || byte == 0;
            self.previous = Some(byte);
        }
    }

    /// The warning occurs no times if there was only white space.
    pub(super) fn warning(&self) -> Warning {
        if self.may_hold_data {
            return Warning::skipped("skipped a second document or other data after the JSON");
        }
        let has_text = self.previous.is_some();
        Warning::surrounding("skipped text after the end of the JSON").times(has_text.into())
    }
}
