//! Replaying a log. An address means the code that was there at that point of the log.
//!
//! ```text
//! shared-library,PATH,START,END,SLIDE
//! code-creation,KIND,NUMBER,MICROSECONDS,START,SIZE,NAME[,FUNCTION,TIER]
//! code-move,FROM,TO
//! tick,PC,MICROSECONDS,IS_CALLBACK,TOP_OF_STACK_OR_CALLBACK,STATE[,overflow][,CALLER...]
//! ```

use super::code::Code;
use super::fields::{Fields, Quoting};
use super::ticks::Ticks;
use crate::base::error::Result;
use crate::base::text;
use crate::base::warning::{Warning, WarningKind};
use crate::formats::api::ReaderOptions;
use crate::formats::shared::code_map::{CodeMap, extent};
use crate::input::lines::{self, Line, Lines};
use crate::input::{Input, log_prefix};
use crate::model::{Address, FrameId, Mapping, Period, ProfileBuilder, Site, Unit};

/// Whether only a log of V8 has such a line. Those before version 6 do not start with a version.
pub(super) fn is_signature(line: &[u8]) -> bool {
    let mut fields = Fields(line.trim_ascii_start());
    match fields.raw() {
        b"v8-version" => fields.decimal().and(fields.decimal()).is_some(),
        b"profiler" => matches!(fields.raw(), b"begin" | b"\"begin\""),
        _ => false,
    }
}

pub(super) fn read(
    input: &mut Input,
    options: &ReaderOptions,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let mut log = Log {
        isolate: Isolate::default(),
        ticks: Ticks::new(profile),
        keeps_addresses: options.addresses,
        origin: 0,
        latest: 0,
    };
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        log.take(line, profile).map_err(|error| error.at(line.position))?;
    }
    Ok(())
}

struct Library {
    code: Code,
    mapping: Mapping,
}

/// What the log has said so far of one instance of V8.
#[derive(Default)]
struct Isolate {
    quoting: Quoting,
    code: CodeMap<Code>,
    /// The built-in code is within a library, and has the better name.
    libraries: CodeMap<Library>,
    has_ended: bool,
}

struct Log {
    isolate: Isolate,
    ticks: Ticks,
    keeps_addresses: bool,
    /// Where the current log starts in microseconds, if several were joined.
    origin: i64,
    /// The time of the latest tick.
    latest: i64,
}

impl Log {
    fn take(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.bytes.trim_ascii_start();
        if text.is_empty() {
            return Ok(());
        }
        let is_whole = line.terminated || self.isolate.has_ended || text.starts_with(b"profiler,");
        if !is_whole && !log_prefix::is_prompt(text) {
            let message = "skipped the last record, which is cut off";
            profile.warn(Warning::cut_off(message).at(line.position));
            return Ok(());
        }
        let mut fields = Fields(text);
        let outcome = match fields.raw() {
            b"tick" => self.tick(fields, line, profile).transpose()?,
            b"code-creation" => self.isolate.create_code(fields, profile),
            b"code-move" => self.isolate.move_code(fields),
            b"code-delete" => fields.address().map(|start| _ = self.isolate.code.remove(start)),
            b"shared-library" => self.isolate.add_library(fields, profile),
            b"profiler" => self.isolate.note_profiler(fields, profile),
            b"v8-version" => {
                self.isolate = Isolate::default();
                self.origin = self.latest;
                Some(())
            }
            kind if is_other_record(kind, text) => Some(()),
            _ => {
                let warning = Warning::skipped("skipped a line that is no record of V8");
                profile.note_stray(warning.at(line.position));
                return Ok(());
            }
        };
        match outcome {
            Some(()) => profile.note_record(),
            None => profile.warn(Warning::skipped("skipped a broken record").at(line.position)),
        }
        Ok(())
    }

    /// `None` if the fields are not those of a tick.
    fn tick(
        &mut self,
        mut fields: Fields<'_>,
        line: Line<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<Result<()>> {
        let counter = fields.address()?;
        let time = self.origin.saturating_add(fields.decimal()?);
        let is_callback = fields.decimal()? != 0;
        let top_or_callback = fields.address()?;
        let state = fields.decimal()?;
        self.ticks.frames.clear();
        // The counter of a callback may be anywhere in what the callback has called.
        self.push(if is_callback { top_or_callback } else { counter }, profile);
        // Code that has no frame yet has its return address on top of the stack.
        let top = self.isolate.code.find(top_or_callback).filter(|_| !is_callback);
        self.ticks.frames.extend(top.filter(|code| code.is_javascript).map(|it| Some(it.frame)));
        while !fields.is_empty() {
            match fields.address() {
                Some(address) => self.push(address, profile),
                None if fields.raw() == b"overflow" => {
                    let message = "V8 lost one tick or more, since it could not log them in time";
                    profile.warn(Warning::new(WarningKind::Lost, message).at(line.position));
                }
                None => return None,
            }
        }
        self.latest = time;
        Some(self.ticks.add(time, state, profile))
    }

    #[inline]
    fn push(&mut self, address: u64, profile: &mut ProfileBuilder) {
        let frame = self.isolate.code.find(address).map(|code| code.frame).or_else(|| {
            let library = self.isolate.libraries.find(address)?;
            Some(if self.keeps_addresses {
                library.frame_at(address, profile)
            } else {
                library.code.frame
            })
        });
        self.ticks.frames.push(frame);
    }
}

/// V8 has dozens of other records, each named by one word, such as `code-deopt` and `LoadIC`.
fn is_other_record(kind: &[u8], line: &[u8]) -> bool {
    let is_word = kind.first().is_some_and(u8::is_ascii_alphabetic)
        && kind.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    is_word && (line.len() > kind.len() || kind == b"shared-library-end") && !lines::is_binary(line)
}

impl Library {
    fn frame_at(&self, value: u64, profile: &mut ProfileBuilder) -> FrameId {
        let function = profile.so_far().frames[self.code.frame].function;
        let address = Address { mapping: Some(&self.mapping), value, ..Address::default() };
        profile.frame_at(function, Site { address: Some(address), ..Site::default() })
    }
}

/// Each method gives `None` if the fields are not those of its record.
impl Isolate {
    fn create_code(&mut self, mut fields: Fields<'_>, profile: &mut ProfileBuilder) -> Option<()> {
        let kind = text::from_bytes(fields.raw());
        fields.raw();
        // The time was added in version 6.
        if !fields.0.starts_with(b"0x") {
            fields.raw();
        }
        let range = extent(fields.address()?, fields.decimal()?.unsigned_abs());
        let name = fields.text(self.quoting)?;
        let has_function = fields.address().is_some();
        let code = match &*kind {
            "Script" | "Eval" => Code::script(&name, profile),
            kind if has_function && kind != "RegExp" => Code::javascript(&name, profile),
            kind => Code::of_engine(kind, &name, profile),
        };
        self.code.insert(range, code);
        Some(())
    }

    fn move_code(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let from = fields.address()?;
        let to = fields.address()?;
        if let Some((size, code)) = self.code.remove(from) {
            self.code.insert(extent(to, size), code);
        }
        Some(())
    }

    fn add_library(&mut self, mut fields: Fields<'_>, profile: &mut ProfileBuilder) -> Option<()> {
        self.note_quoting(fields);
        let file = fields.text(self.quoting)?.into_owned();
        let start = fields.address()?;
        let limit = fields.address()?;
        let code = Code::of_library(&file, profile);
        let mapping = Mapping { start, limit, file, ..Mapping::default() };
        self.libraries.insert(start..limit, Library { code, mapping });
        Some(())
    }

    fn note_profiler(
        &mut self,
        mut fields: Fields<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<()> {
        self.note_quoting(fields);
        let event = fields.text(self.quoting)?;
        self.has_ended = event == "end";
        // Old versions write a 1 here, whatever the interval is.
        if let Some(value @ 2..) = fields.decimal() {
            let period = Period { event: "wall".into(), unit: Unit::Microseconds, value };
            profile.about().period = Some(period);
        }
        Some(())
    }

    /// Takes fields whose first, unlike the name of code, starts with a quote only if it is quoted.
    fn note_quoting(&mut self, fields: Fields<'_>) {
        if fields.0.starts_with(b"\"") {
            self.quoting = Quoting::Quotes;
        }
    }
}
