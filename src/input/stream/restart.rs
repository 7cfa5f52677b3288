//! Reading an input a second time: a file is opened again, and a pipe is copied as it is read.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

use super::{Input, Settings, Source};
use crate::base::error::{Error, Result};
use crate::input::clean::Cleaner;
use crate::input::decode::Decoded;

/// A pipe's copy moves from memory to a temporary file at this size.
const SPILL_BYTES: usize = 8 << 20;

impl Input {
    /// Marks the place for [`Self::restart`], which for a pipe means keeping a copy from here on.
    pub(crate) fn allow_restart(&mut self) -> Result<()> {
        self.restart_offset = self.consumed as usize;
        if self.path.is_none() {
            let mut spill = SpooledTempFile::new(SPILL_BYTES);
            // Blank lines stand in for what has been consumed, so that positions stay the same.
            let (line, column) = self.line_and_column();
            let padding = "\n".repeat(line as usize - 1) + &" ".repeat(column as usize - 1);
            spill
                .write_all(padding.as_bytes())
                .and_then(|()| spill.write_all(self.buffered()))
                .map_err(spill_error)?;
            self.spill = Some(spill);
        }
        Ok(())
    }

    /// Gives up the copy that a restart would need.
    pub(crate) fn forgo_restart(&mut self) {
        self.spill = None;
    }

    /// Goes back to the marked place, after reading as far as will be needed again.
    pub(crate) fn restart(&mut self) -> Result<()> {
        let settings = Settings { progress: None, ..self.settings.clone() };
        let breakage = self.breakage.take();
        let first_nul = self.cleaner.as_ref().and_then(|cleaner| cleaner.first_nul);
        *self = match (self.spill.take(), self.path.take()) {
            (Some(mut spill), _) => {
                spill.rewind()?;
                Self::over(
                    Decoded { stream: Box::new(spill), packing: self.packing },
                    None,
                    settings,
                )
            }
            (None, Some(path)) => {
                let mut reopened = Self::open(Source::File(path), settings)?;
                reopened.cleaner = self.cleaner.as_ref().map(|_| Cleaner::default());
                reopened.peek(self.restart_offset)?;
                reopened.advance(self.restart_offset.min(reopened.buffered().len()));
                reopened
            }
            (None, None) => return Err(Error::unsupported("the input cannot be read twice")),
        };
        self.breakage = breakage;
        if first_nul.is_some() {
            self.cleaner.get_or_insert_default().first_nul = first_nul;
        }
        Ok(())
    }
}

pub(super) fn spill_error(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot keep a temporary copy of the pipe: {error}"))
}
