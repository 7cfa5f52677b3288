//! The text that gives a trace's records their meaning.

use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::base::error::{Position, Result};
use crate::base::text::{from_bytes, offset_in};
use crate::base::warning::Warning;
use crate::input::number::integer;
use crate::model::{FrameId, Measure, ProfileBuilder, Symbol};

#[derive(Default)]
pub(super) struct Key {
    /// What the time of a trace with one clock measures.
    pub(super) clock: Measure,
    pub(super) pid: Option<i64>,
    /// The length of the recording, which no time in it can pass.
    pub(super) elapsed_nanoseconds: Option<i64>,
    /// A streamed trace does not state this.
    pub(super) record_count: Option<u64>,
    pub(super) has_overflowed: bool,
    /// Whether its last line has been read.
    pub(super) is_whole: bool,
    pub(super) threads: HashMap<u32, String>,
    pub(super) methods: HashMap<u64, FrameId>,
}

impl Key {
    /// Reads the sections of a text that starts at about this position.
    pub(super) fn read(
        &mut self,
        text: &[u8],
        start: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut section: &[u8] = b"";
        for line in text.lines() {
            if line.starts_with(b"*") {
                section = line;
            } else if !self.read_line(section, line, profile)? {
                let at = match start {
                    Position::Byte(0) => Position::Byte(offset_in(text, line) as u64),
                    later => later,
                };
                profile.warn(Warning::skipped("skipped an unreadable line of the key").at(at));
            }
        }
        self.is_whole = section == b"*end";
        Ok(())
    }

    /// False if the line does not fit its section.
    fn read_line(
        &mut self,
        section: &[u8],
        line: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        match section {
            b"*version" => {
                if let Some((name, value)) = line.split_once_str("=") {
                    self.set(name, value);
                }
            }
            // A thread's name may hold line feeds, so any line can stand here.
            b"*threads" => {
                if let Some((id, name)) = line.split_once_str("\t")
                    && let Some(id) = integer(id)
                {
                    self.name_thread(id, name, profile)?;
                }
            }
            b"*methods" => match split_method_line(line) {
                Some((id, description)) => self.define_method(id, description, profile)?,
                None => return Ok(line.is_empty()),
            },
            _ => {}
        }
        Ok(true)
    }

    fn set(&mut self, name: &[u8], value: &[u8]) {
        match (name, value) {
            (b"clock", b"thread-cpu") => self.clock = Measure::CpuTime,
            (b"clock", b"wall" | b"global") => self.clock = Measure::WallTime,
            (b"pid", _) => self.pid = integer(value),
            (b"elapsed-time-usec", _) => {
                self.elapsed_nanoseconds = integer(value).and_then(|it: i64| it.checked_mul(1_000));
            }
            (b"elapsed-time-nsec", _) => self.elapsed_nanoseconds = integer(value),
            (b"num-method-calls", _) => self.record_count = integer(value),
            (b"data-file-overflow", _) => self.has_overflowed = value == b"true",
            _ => {}
        }
    }

    pub(super) fn name_thread(
        &mut self,
        id: u32,
        name: &[u8],
        profile: &ProfileBuilder,
    ) -> Result<()> {
        profile.budget().hold(size_of::<(u32, String)>() + name.len())?;
        self.threads.insert(id, from_bytes(name.trim_ascii_end()).into_owned());
        Ok(())
    }

    /// Takes `CLASS NAME SIGNATURE FILE`, with tabs between them. Dalvik writes slashes in the
    /// class, and adds the line of the method's first instruction.
    pub(super) fn define_method(
        &mut self,
        id: u64,
        description: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        profile.budget().hold(size_of::<(u64, FrameId)>())?;
        let description = from_bytes(description);
        let mut columns = description.trim_end_matches('\n').split('\t');
        let class = columns.next().unwrap_or_default().replace('/', ".");
        let name = format!("{class}.{}", columns.next().unwrap_or_default());
        let file = columns.nth(1).filter(|&file| file != "(null)").unwrap_or_default();
        self.methods.insert(id, profile.frame(Symbol::native(&name).defined_at(file, 0)));
        Ok(())
    }
}

/// Takes the id off a method's line. C's `%#x` writes zero without `0x`.
pub(super) fn split_method_line(line: &[u8]) -> Option<(u64, &[u8])> {
    let (id, description) = line.split_once_str("\t")?;
    let digits = id.strip_prefix(b"0x").unwrap_or(id).to_str().ok()?;
    Some((u64::from_str_radix(digits, 16).ok()?, description))
}
