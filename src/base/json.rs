//! JSON that is safe to show in a terminal.

use std::io::{self, Write};

/// serde_json leaves the controls above ASCII bare, and a terminal would act on them.
pub(crate) struct ControlsEscaped<W>(pub(crate) W);

impl<W: Write> Write for ControlsEscaped<W> {
    /// serde_json never splits a character between two writes.
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        if let [code @ 0x7f, rest @ ..] | [0xc2, code @ 0x80..=0x9f, rest @ ..] = text {
            write!(self.0, "\\u{code:04x}")?;
            return Ok(text.len() - rest.len());
        }
        let plain = text.iter().skip(1).position(|byte| matches!(byte, 0x7f | 0xc2));
        let plain = &text[..plain.map_or(text.len(), |at| at + 1)];
        self.0.write_all(plain).map(|()| plain.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// For `#[serde(skip_serializing_if)]`, where zero stands for an unknown line or column.
pub(crate) fn is_zero(number: &u32) -> bool {
    *number == 0
}
