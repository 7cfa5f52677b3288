//! The events of MOJO: a byte for the kind, then integers and strings that end in NUL.
//!
//! ```text
//! 02 83 12  00  31 32 63 00    a sample of process 1155, interpreter 0, thread "12c"
//! 05 2a                        a frame, by its key
//! 09 9a 10                     1050 microseconds
//! ```

/// The newest version whose events are known.
pub(super) const LAST_VERSION: u8 = 4;

/// The key of a string or a frame within its process.
pub(super) type Key = u64;

pub(super) enum Event<'a> {
    Metadata {
        key: &'a [u8],
        value: &'a [u8],
    },
    Sample {
        pid: i64,
        interpreter: i64,
        thread: &'a [u8],
    },
    String {
        key: Key,
        text: &'a [u8],
    },
    Frame {
        key: Key,
        file: Key,
        function: Key,
        line: i64,
    },
    FrameReference(Key),
    InvalidFrame,
    KernelFrame(&'a [u8]),
    /// The Python frames are those of the thread's previous sample.
    Repeat,
    Gc,
    Idle,
    Time(i64),
    Memory(i64),
    /// So many frame references follow that are an asyncio task's, and not the thread's.
    TaskFrames(u64),
    /// An event that bears on no figure.
    Other,
}

/// Why bytes are no event.
pub(super) enum Flaw {
    /// They end within it.
    Short,
    Garbled,
}

/// Takes events off the front of some bytes.
pub(super) struct Events<'a> {
    pub(super) rest: &'a [u8],
    pub(super) version: u8,
}

impl<'a> Events<'a> {
    #[inline]
    pub(super) fn next(&mut self) -> Result<Event<'a>, Flaw> {
        Ok(match self.byte()? {
            1 => Event::Metadata { key: self.string()?, value: self.string()? },
            2 => Event::Sample {
                pid: self.integer()?,
                interpreter: if self.version >= 3 { self.integer()? } else { 0 },
                thread: self.string()?,
            },
            3 => {
                let frame = Event::Frame {
                    key: self.key()?,
                    file: self.key()?,
                    function: self.key()?,
                    // Austin writes the line -1 as an unsigned number.
                    line: self.key()?.try_into().unwrap_or(0),
                };
                // The last line, and the first and last columns.
                self.skip(if self.version >= 2 { 3 } else { 0 }, frame)?
            }
            4 => Event::InvalidFrame,
            5 => Event::FrameReference(self.key()?),
            6 => Event::KernelFrame(self.string()?),
            7 => Event::Gc,
            8 => Event::Idle,
            9 => Event::Time(self.key()?.try_into().map_err(|_| Flaw::Garbled)?),
            10 => Event::Memory(self.integer()?),
            11 => Event::String { key: self.key()?, text: self.string()? },
            13 => Event::Repeat,
            14 => {
                self.skip(2, ())?;
                Event::TaskFrames(self.key()?)
            }
            // A reference to a string, the task that awaits another, and the task that is running.
            12 | 16 => self.skip(1, Event::Other)?,
            15 => self.skip(2, Event::Other)?,
            _ => return Err(Flaw::Garbled),
        })
    }

    #[inline]
    fn byte(&mut self) -> Result<u8, Flaw> {
        self.rest.split_off_first().copied().ok_or(Flaw::Short)
    }

    /// The first byte has six bits of the magnitude and the sign, and the others have seven bits.
    /// In each, the highest bit says that another follows.
    #[inline]
    fn magnitude_and_sign(&mut self) -> Result<(u64, bool), Flaw> {
        let first = self.byte()?;
        let mut byte = first;
        let mut magnitude = u64::from(first & 0x3f);
        let mut shift = 6;
        while byte & 0x80 != 0 {
            byte = self.byte()?;
            magnitude |= u64::from(byte & 0x7f).checked_shl(shift).ok_or(Flaw::Garbled)?;
            shift += 7;
        }
        Ok((magnitude, first & 0x40 != 0))
    }

    #[inline]
    fn key(&mut self) -> Result<Key, Flaw> {
        let (magnitude, is_negative) = self.magnitude_and_sign()?;
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    fn integer(&mut self) -> Result<i64, Flaw> {
        let (magnitude, is_negative) = self.magnitude_and_sign()?;
        let magnitude = i64::try_from(magnitude).map_err(|_| Flaw::Garbled)?;
        Ok(if is_negative { -magnitude } else { magnitude })
    }

    fn string(&mut self) -> Result<&'a [u8], Flaw> {
        let length = memchr::memchr(0, self.rest).ok_or(Flaw::Short)?;
        let text = &self.rest[..length];
        self.rest = &self.rest[length + 1..];
        Ok(text)
    }

    /// Moves past some integers, and gives `outcome`.
    fn skip<T>(&mut self, integers: usize, outcome: T) -> Result<T, Flaw> {
        (0..integers).try_for_each(|_| self.key().map(drop)).map(|()| outcome)
    }
}
