//! Putting samples together from MOJO's events. A file is `MOJ`, a version, and the events.

use hashbrown::HashMap;

use super::frame::{self, GC, INVALID, KERNEL, Runner, UNREAD};
use super::metrics::{Metrics, Mode, Values, add_duration};
use super::mojo_event::{Event, Events, Flaw, Key, LAST_VERSION};
use crate::base::error::{Error, Position, Result};
use crate::base::limits::{self, NameBudget};
use crate::base::text;
use crate::base::warning::Warning;
use crate::input::{Input, number};
use crate::model::{FrameId, LabelSetId, ProfileBuilder, SampleKey, StackId, ThreadId};

const MAGIC: &[u8] = b"MOJ";
/// The string that every process has without defining it.
const UNREAD_KEY: Key = 1;

/// The version tells it from text that starts with the same letters.
pub(super) fn has_magic(bytes: &[u8]) -> bool {
    matches!(bytes.strip_prefix(MAGIC), Some([1..=8, ..]))
}

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    let version = input.advance(MAGIC.len() + 1)[MAGIC.len()];
    if version > LAST_VERSION {
        return Err(Error::unsupported(format!(
            "this is version {version} of MOJO, and the last that can be read is {LAST_VERSION}"
        )));
    }
    let mut recording = Recording::default();
    loop {
        let offset = input.offset();
        let bytes = input.buffered();
        let mut events = Events { rest: bytes, version };
        let (length, flaw) = loop {
            let start = bytes.len() - events.rest.len();
            let position = Position::Byte(offset + start as u64);
            match events.next() {
                Ok(event) => {
                    recording.take(event, position, profile).map_err(|it| it.at(position))?
                }
                Err(flaw) => break (start, flaw),
            }
        };
        input.advance(length);
        let position = Position::Byte(input.offset());
        if let Flaw::Garbled = flaw {
            let message = "skipped the rest of the file, which starts with no event of MOJO";
            profile.warn(Warning::skipped(message).at(position));
            return recording.end_sample(profile);
        }
        if !input.extend_record().map_err(|error| error.at(position))? {
            if !input.buffered().is_empty() || recording.lacks_values() {
                profile.warn(Warning::cut_off("the recording is cut off").at(position));
            }
            return recording.end_sample(profile);
        }
    }
}

#[derive(Clone, Copy)]
struct Frame {
    id: FrameId,
    is_python: bool,
}

/// A sample, which lasts until the next one starts.
#[derive(Default)]
struct Sample {
    /// `None` before the first sample.
    key: Option<SampleKey>,
    repeats: bool,
    is_collecting: bool,
    is_idle: bool,
    microseconds: Option<i64>,
    bytes: Option<i64>,
    task_frames_left: u64,
}

/// The stack of a thread's latest sample.
#[derive(Clone, Copy, Default)]
struct Latest {
    whole: StackId,
    /// The latest stack, up to its innermost Python frame.
    python: StackId,
}

#[derive(Default)]
struct Recording {
    mode: Option<Mode>,
    interval: Option<i64>,
    /// Declared with the first sample.
    metrics: Option<Metrics>,
    /// The process of the current sample, to which keys refer.
    pid: i64,
    strings: HashMap<(i64, Key), Box<str>>,
    names: NameBudget,
    frames: HashMap<(i64, Key), Frame>,
    latest: HashMap<(ThreadId, LabelSetId), Latest>,
    sample: Sample,
    /// The frames of the current sample, outermost first.
    chain: Vec<Frame>,
}

impl Recording {
    #[inline]
    fn take(&mut self, event: Event<'_>, at: Position, profile: &mut ProfileBuilder) -> Result<()> {
        match event {
            Event::FrameReference(_) if self.sample.task_frames_left > 0 => {
                self.sample.task_frames_left -= 1;
            }
            Event::FrameReference(key) => match self.frames.get(&(self.pid, key)) {
                Some(&frame) => self.push(frame)?,
                None => {
                    profile.warn(Warning::skipped("skipped a frame that is never defined").at(at));
                    self.push_special("", INVALID, profile)?;
                }
            },
            Event::InvalidFrame => self.push_special("", INVALID, profile)?,
            Event::KernelFrame(name) => {
                self.push_special(KERNEL, &text::from_bytes(name), profile)?
            }
            Event::Sample { pid, interpreter, thread } => {
                self.end_sample(profile)?;
                let name = text::from_bytes(thread);
                let thread = i64::from_str_radix(&name, 16).map_err(|_| &*name);
                self.sample.key = Some(Runner { pid, interpreter, thread }.intern(profile));
                self.pid = pid;
            }
            Event::String { key, text } => {
                let text = text::from_bytes(text);
                if self.strings.insert((self.pid, key), text.as_ref().into()).is_none() {
                    profile.budget().hold(text.len() + 2 * size_of::<(i64, Key, Box<str>)>())?;
                }
            }
            Event::Frame { key, file, function, line } => {
                self.define_frame(key, [file, function], line, at, profile)?;
            }
            Event::Metadata { key, value } => self.note_metadata(key, value, profile)?,
            Event::Repeat => self.sample.repeats = true,
            Event::Gc => self.sample.is_collecting = true,
            Event::Idle => self.sample.is_idle = true,
            Event::Time(microseconds) => self.sample.microseconds = Some(microseconds),
            Event::Memory(bytes) => self.sample.bytes = Some(bytes),
            Event::TaskFrames(count) => self.sample.task_frames_left = count,
            Event::Other => {}
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, frame: Frame) -> Result<()> {
        self.chain.push(frame);
        limits::STACK_DEPTH.check(self.chain.len())
    }

    fn push_special(&mut self, file: &str, name: &str, profile: &mut ProfileBuilder) -> Result<()> {
        self.push(Frame { id: frame::intern(file, name, 0, profile), is_python: false })
    }

    fn define_frame(
        &mut self,
        key: Key,
        strings: [Key; 2],
        line: i64,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let [file, name] = strings.map(|key| match self.strings.get(&(self.pid, key)) {
            Some(text) => &**text,
            None if key == UNREAD_KEY => UNREAD,
            None if key == 0 => "",
            None => {
                profile.warn(Warning::skipped("skipped a name that is never defined").at(at));
                UNREAD
            }
        });
        self.names.spend(file.len() + name.len())?;
        let is_python = file.ends_with(".py") || file.starts_with('<') && file.ends_with('>');
        let frame = Frame { id: frame::intern(file, name, line, profile), is_python };
        match self.frames.insert((self.pid, key), frame) {
            Some(_) => Ok(()),
            None => profile.budget().hold(2 * size_of::<(i64, Key, Frame)>()),
        }
    }

    fn note_metadata(
        &mut self,
        key: &[u8],
        value: &[u8],
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match (key, self.mode) {
            (b"mode", Some(mode)) => mode.require(value)?,
            (b"mode", None) => self.mode = Some(Mode::named(value)?),
            (b"interval", _) => self.interval = number::integer(value),
            (b"duration", _) => {
                self.end_sample(profile)?;
                add_duration(number::integer(value).unwrap_or(0), profile);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether a sample has begun, and has not yet had all that its mode measures.
    fn lacks_values(&self) -> bool {
        let lacks_time = self.sample.microseconds.is_none() && self.mode != Some(Mode::Memory);
        let lacks_memory =
            self.sample.bytes.is_none() && matches!(self.mode, Some(Mode::Memory | Mode::Full));
        self.sample.key.is_some() && (lacks_time || lacks_memory)
    }

    fn end_sample(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        // Austin gives no values to a sample that it could not finish.
        let is_whole = !self.lacks_values();
        let sample = std::mem::take(&mut self.sample);
        let Some(key) = sample.key.filter(|_| is_whole) else {
            self.chain.clear();
            return Ok(());
        };
        let latest = self.latest.entry((key.thread, key.labels)).or_default();
        if !sample.repeats {
            *latest = Latest::default();
        } else if !self.chain.is_empty() {
            // Native frames that are sampled anew take the place of the old ones.
            latest.whole = latest.python;
        }
        for frame in self.chain.drain(..) {
            latest.whole = profile.stack(latest.whole, frame.id);
            if frame.is_python {
                latest.python = latest.whole;
            }
        }
        let gc = sample.is_collecting.then(|| frame::intern("", GC, 0, profile));
        let stack = profile.extend_stack(latest.whole, gc);
        let values = Values {
            microseconds: sample.microseconds.unwrap_or(0),
            is_idle: sample.is_idle,
            bytes: sample.bytes.unwrap_or(0),
        };
        let mode = self.mode.ok_or_else(Mode::missing)?;
        let metrics =
            self.metrics.get_or_insert_with(|| Metrics::declare(mode, self.interval, profile));
        metrics.add(SampleKey { stack, ..key }, values, profile)
    }
}
